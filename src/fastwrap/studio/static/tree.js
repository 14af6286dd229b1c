// The fields, each with its matches on this page and its fill rate on all.

import { button, colour, element, once } from "./dom.js";

let lastVisited = -1; // the number of the record that lacked a value

function fillRate({ filled, parents, empty }, page, jump) {
  const next = empty.find(([own, number]) => own > page || (own === page && number > lastVisited)) ?? empty[0];
  return button(`${Math.floor((100 * filled) / (parents || 1))}%`, () => jump(next[0], (lastVisited = next[1])), {
    className: `plain fill ${empty.length ? "gaps" : ""}`,
    disabled: !empty.length,
    title: empty.length ? `${parents - filled} of ${parents} have no value. Click to see the next one.` : "All have a value",
  });
}

export function branch(pattern, view, fill, controls) {
  const { look, remove, selectMore, chosen } = controls;
  const { name, label, count, directives } = pattern;
  const select = ({ ctrlKey, metaKey, shiftKey }) => (ctrlKey || metaKey || shiftKey ? selectMore(name, shiftKey) : look({ pattern: name }, { isLinked: pattern.isLinked }));
  const line = element(
    "div",
    { className: `pattern ${name === view.pattern ? "selected current" : chosen.has(name) ? "selected" : ""} ${directives.aux ? "aux" : ""}` },
    button(label, select, { className: "name" }),
    element("span", { className: "count", title: "Matches on this page" }, pattern.isPage ? "" : count),
    Object.hasOwn(fill, name) ? fillRate(fill[name], view.page, (page, number) => look({ pattern: name, page }, { match: [pattern.parent, number] })) : element("span", { className: "fill" }),
    button("✕", once(() => remove([name])), { className: "plain delete", ariaLabel: `Delete ${label}`, title: `Delete ${label}`, disabled: name === "document" }),
  );
  line.dataset.name = name;
  line.style.setProperty("--colour", pattern.isPage ? "#9aa4b0" : colour(name));
  const children = view.patterns.filter(({ parent }) => parent === name).map((child) => branch(child, view, fill, controls));
  return element("li", {}, line, children.length > 0 && element("ul", {}, children));
}
