// The rows of all sample pages. A click on a line goes to its record, and shows its values in full.

import { element } from "./dom.js";

function cell([value, oddity]) {
  if (!value.length) return element("td", { className: "empty" }, "–");
  if (Array.isArray(value)) return element("td", {}, element("ul", { className: "members" }, value.map((member) => element("li", {}, member))));
  return element("td", { title: oddity ?? "", className: oddity ? "odd" : "" }, value);
}

let opened = null; // the line whose values are shown in full

export function table({ columns, lines, more, rows }, shownPage, goTo, labelOfRows) {
  if (!columns.length) return [element("p", {}, lines.length ? "Nothing matches." : "The records appear here.")];
  const header = element("tr", {}, ["page", ...columns].map((name) => element("th", {}, name)));
  const body = lines.map(({ page, record, cells }) => {
    const key = `${page} ${record}`;
    const onclick = () => {
      opened = opened === key ? null : key;
      goTo(page, rows, record);
    };
    const number = element("td", { className: "none" }, record === null ? `${page + 1} (no ${labelOfRows})` : page + 1);
    return element("tr", { className: `${page === shownPage ? "here" : ""} ${opened === key ? "opened" : ""}`, onclick }, number, cells.map(cell));
  });
  return [element("table", {}, header, body), more > 0 && element("p", {}, `and ${more} more, which the CSV has`)].filter(Boolean);
}
