// The patterns, each with its matches on this page and its fill rate on all.

import { button, colour, element } from "./dom.js";

function fillRate({ filled, parents, empty }, page, jump) {
  const next = empty.find((number) => number > page) ?? empty[0];
  return button(`${Math.floor((100 * filled) / (parents || 1))}%`, () => jump(next), {
    className: `plain fill ${empty.length ? "gaps" : ""}`,
    disabled: !empty.length,
    title: empty.length ? `Missing on ${empty.length} of the pages. Click to see the next one.` : "Found on every page",
  });
}

export function branch(pattern, view, fill, look) {
  const { name, count, directives } = pattern;
  const line = element(
    "div",
    { className: `pattern ${name === view.pattern ? "selected" : ""} ${directives.aux ? "aux" : ""}` },
    button(directives.rename?.[0] ?? name, () => look({ pattern: name }, pattern.isLinked), { className: "name" }),
    element("span", { className: "count", title: "Matches on this page" }, pattern.isPage ? "page" : count),
    Object.hasOwn(fill, name) ? fillRate(fill[name], view.page, (page) => look({ pattern: name, page })) : element("span", { className: "fill" }),
  );
  line.style.setProperty("--colour", pattern.isPage ? "#9aa4b0" : colour(view.patterns.indexOf(pattern)));
  const children = view.patterns.filter(({ parent }) => parent === name).map((child) => branch(child, view, fill, look));
  return element("li", {}, line, children.length > 0 && element("ul", {}, children));
}
