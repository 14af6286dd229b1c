// The rows of all sample pages. A click on a line goes to its record.

import { element } from "./dom.js";

function cell([text, oddity]) {
  return element("td", { title: oddity ? `${oddity}: ${text}` : text, className: oddity ? "odd" : text ? "" : "empty" }, text || "–");
}

export function table({ columns, lines, more, rows }, shownPage, goTo) {
  if (!columns.length) return [element("p", {}, lines.length ? "Nothing matches." : "The records appear here.")];
  const header = element("tr", {}, ["page", ...columns].map((name) => element("th", {}, name)));
  const body = lines.map(({ page, record, cells }) =>
    element(
      "tr",
      { className: page === shownPage ? "here" : "", onclick: () => goTo(page, rows, record) },
      element("td", { className: "none" }, page + 1),
      cells.map(cell),
    ),
  );
  return [element("table", {}, header, body), more > 0 && element("p", {}, `and ${more} more, which the CSV has`)].filter(Boolean);
}
