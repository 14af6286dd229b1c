// The selected pattern's filters and output settings.

import { button, checkbox, element, menu, row } from "./dom.js";

// What the user says of the match, and what Elog says of the landmark.
const CONDITIONS = { after: "before", before: "after", "not after": "notbefore", "not before": "notafter", contains: "contains", lacks: "notcontains" };

const heading = (text) => element("h2", {}, text);
const label = (text) => element("label", {}, text);
const chips = (...children) => element("div", { className: "row wrap" }, ...children);
const remove = (what, onclick) => button("✕", onclick, { className: "plain", ariaLabel: `Remove ${what}`, title: `Remove ${what}` });
const field = (ariaLabel, value, placeholder, change) =>
  element("input", { ariaLabel, value, placeholder, className: "grow", onchange: (event) => change(event.target.value.trim()) });

function condition({ number, text, distance, unit, isNeeded }, change) {
  const own = row(element("span", { className: "grow" }, text), !isNeeded && remove("this condition", () => change({ do: "remove condition", condition: number })));
  if (distance === undefined) return [own];
  const shown = element("span", {}, `${distance}${unit}`);
  const slider = element("input", { type: "range", ariaLabel: "Distance", max: Math.max(100, distance), value: distance });
  slider.oninput = () => (shown.textContent = `${slider.value}${unit}`);
  slider.onchange = () => change({ do: "distance", condition: number, distance: slider.valueAsNumber });
  return [own, row(label("within"), slider, shown)];
}

function filter(rule, view, { act, ask, mode }) {
  const change = (action) => act({ rule: rule.number, ...action });
  const ends = ["First match", "Last match"].map((ariaLabel, at) => element("input", { type: "number", ariaLabel, value: rule.range[at] }));
  for (const end of ends) end.onchange = () => change({ do: "range", first: ends[0].valueAsNumber || 1, last: ends[1].valueAsNumber || -1 });
  const pointers = Object.entries(CONDITIONS).map(([text, kind]) =>
    button(text, () => ask({ do: "condition", rule: rule.number, kind, byText: !kind.endsWith("contains") }), {
      ariaPressed: mode?.rule === rule.number && mode.kind === kind,
    }),
  );
  const telling = view.attributes.telling.map(([name, value, count]) => button(`${name}=${value} (${count})`, () => change({ do: "attribute", name, value })));
  return element(
    "div",
    { className: "rule" },
    row(element("code", { className: "grow" }, rule.text), remove("this filter", () => change({ do: "remove rule" }))),
    rule.conditions.flatMap((each) => condition(each, change)),
    chips(pointers),
    rule.testsAttributes && telling.length > 0 && chips("Only with", telling),
    row(menu("Concept", ["contains a concept…", ...view.concepts], "", (concept) => change({ do: "concept", concept }))),
    row(label("Matches"), ends[0], "to", ends[1], element("span", { className: "none" }, "-1: last")),
  );
}

function output({ name: pattern, directives }, view, act) {
  const set = (name, values) => act({ do: "directive", name, values });
  const kept = directives.attr ?? [];
  const attributes = [...new Set([...kept, ...view.attributes.names])].map((name) =>
    checkbox(name, kept.includes(name), (isOn) => {
      const names = isOn ? [...kept, name] : kept.filter((other) => other !== name);
      set("attr", names.length ? names : null);
    }),
  );
  return [
    heading("Output"),
    row(label("Name"), field("Name in the output", directives.rename?.[0] ?? "", pattern, (key) => set("rename", key ? [key] : null))),
    view.attributes.names.length > 0 && row(label("Value"), menu("Value", ["its text", ...view.attributes.names], "", (name) => act({ do: "take attribute", name }))),
    row(label("Type"), menu("Type", ["text", "integer", "number", "date", "url"], directives.type?.[0] ?? "", (type) => set("type", type ? [type] : null))),
    chips(
      checkbox("Only the first", Boolean(directives.one), (isOn) => set("one", isOn ? [] : null)),
      checkbox("Leave out, but not its children", Boolean(directives.aux), (isOn) => set("aux", isOn ? [] : null)),
    ),
    attributes.length > 0 && chips(label("Attributes"), attributes),
  ];
}

export function conceptEditor(act) {
  const name = element("input", { className: "grow", ariaLabel: "Name of the concept", placeholder: "isColour" });
  const kind = element("select", { ariaLabel: "Kind of concept" }, ["words", "regex"].map((text) => element("option", {}, text)));
  const text = element("textarea", { rows: 3, ariaLabel: "Its words", placeholder: "A word on each line, or a regular expression" });
  const define = button("Define", () => act({ do: "define concept", name: name.value, kind: kind.value, text: text.value }));
  return element("details", {}, element("summary", {}, "New concept"), row(name, kind), text, row(define));
}

export function inspector(view, controls) {
  const { act, ask } = controls;
  const pattern = view.patterns.find(({ name }) => name === view.pattern);
  return [
    !pattern.isPage && [heading(`Filters of ${pattern.name}`), pattern.rules.map((rule) => filter(rule, view, controls))],
    pattern.parent && output(pattern, view, act),
    heading("Wrapper"),
    row(label("Locale"), field("Locale", view.locale, "for numbers and dates: en, de, …", (locale) => act({ do: "locale", locale }))),
    chips(
      button("Follow a link", () => ask({ do: "follow" })),
      !view.isLinked && button("Next-page link", () => ask({ do: "next" })),
      pattern.parent && button("Delete pattern", () => act({ do: "remove pattern" })),
    ),
  ]
    .flat(2)
    .filter(Boolean);
}
