// Fields that the studio has found by itself, to rename and accept.

import { button, element, onEnter } from "./dom.js";

export function suggestions(found, accept, close) {
  const cards = found.map(({ name, sample, parts }, number) => {
    const add = () => (card.remove(), accept(number, input.value));
    const input = element("input", { defaultValue: name, ariaLabel: `Name for ${name}`, onkeydown: onEnter(add) });
    const samples = parts.length ? parts.map(([part, text]) => element("p", {}, element("b", {}, part), ` ${text}`)) : [element("p", {}, sample)];
    const kind = element("span", { className: "none" }, parts.length ? "a list of records" : "");
    const card = element("div", { className: "suggestion" }, input, kind, button("Add", add, { ariaLabel: `Add ${name}` }), samples);
    return card;
  });
  const none = element("p", { className: "none" }, "Nothing repeats on this page, and it states no data of its own.");
  return [...(cards.length ? cards : [none]), button("Close the suggestions", close, { className: "plain" })];
}
