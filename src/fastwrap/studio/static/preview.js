// The rows as a table: one line for each record of the first list of records.

import { element } from "./dom.js";

const MOST_LINES = 200;
const isRecord = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

function cells(record, prefix = "") {
  return Object.entries(record).flatMap(([key, value]) => (isRecord(value) ? cells(value, `${prefix}${key}.`) : [[prefix + key, value]]));
}

function lines(record) {
  const own = cells(record);
  const list = own.find(([, value]) => Array.isArray(value) && (own.length === 1 || value.some(isRecord)));
  if (!list) return [own];
  const others = own.filter((cell) => cell !== list);
  return list[1].flatMap((item) => (isRecord(item) ? lines(item) : [[[list[0], item]]])).map((line) => [...line, ...others]);
}

function cell(value) {
  const text = [value ?? []].flat().map((item) => (isRecord(item) ? JSON.stringify(item) : item)).join(" · ");
  return element("td", { title: text, className: text ? "" : "none" }, text || "–");
}

export function table(rows) {
  const all = rows.flatMap(lines).map((line) => new Map(line));
  const columns = [...new Set(all.flatMap((line) => [...line.keys()]))];
  if (!columns.length) return [element("p", {}, rows.length ? "Nothing matches on this page." : "The records appear here.")];
  const header = element("tr", {}, columns.map((name) => element("th", {}, name)));
  const body = all.slice(0, MOST_LINES).map((line) => element("tr", {}, columns.map((name) => cell(line.get(name)))));
  const rest = all.length > MOST_LINES ? [element("p", {}, `and ${all.length - MOST_LINES} more`)] : [];
  return [element("table", {}, header, body), ...rest];
}
