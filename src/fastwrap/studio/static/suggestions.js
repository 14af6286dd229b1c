// Fields that the studio has found by itself, to rename and accept.

import { button, element } from "./dom.js";

export function suggestions(found, accept, close) {
  const cards = found.map(({ name, sample, parts }, number) => {
    const input = element("input", { value: name, ariaLabel: `Name for ${name}` });
    const shown = parts.length ? `A list, each with ${parts.join(", ")}` : sample;
    const card = element("div", { className: "suggestion" }, input, element("span", { title: shown }, shown));
    card.append(button("Add", () => (card.remove(), accept(number, input.value)), { ariaLabel: `Add ${name}` }));
    return card;
  });
  const none = element("p", { className: "none" }, "Nothing repeats on this page, and it states no data of its own.");
  return [...(cards.length ? cards : [none]), button("Close the suggestions", close, { className: "plain" })];
}
