// The selected pattern's filters and output settings.

import { button, checkbox, element, menu, once, onEnter, row } from "./dom.js";

// What the user says of the match, and what Elog says of the landmark.
const CONDITIONS = { after: "before", before: "after", "not after": "notbefore", "not before": "notafter", contains: "contains", lacks: "notcontains" };
const TYPES = { "": "text", number: "number", integer: "whole number", price: "price and currency", date: "date", datetime: "date and time", duration: "duration", boolean: "yes or no", url: "web address" };
const STEPS = { "": "choose…", replace: "replace or remove a text", split: "split into a list", lower: "lower case", upper: "upper case" };
const TEXTS_OF = { replace: 2, split: 1 };

let showsRules = false;

const heading = (text) => element("h2", {}, text);
const label = (text) => element("label", {}, text);
const chips = (...children) => element("div", { className: "row wrap" }, ...children);
const remove = (what, onclick) => button("✕", once(onclick), { className: "plain", ariaLabel: `Remove ${what}`, title: `Remove ${what}` });
const field = (ariaLabel, value, placeholder, change) =>
  element("input", { ariaLabel, defaultValue: value, placeholder, className: "grow", onchange: (event) => change(event.target.value.trim()) });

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
  const change = (action) => act({ rule: rule.number, ...(action.do.startsWith("remove") && { version: view.version }), ...action });
  const ends = ["First match", "Last match"].map((ariaLabel, at) => element("input", { type: "number", ariaLabel, defaultValue: rule.range[at] }));
  for (const end of ends) {
    end.onchange = () => {
      let [first, last] = [ends[0].valueAsNumber || 1, ends[1].valueAsNumber || -1];
      // The end that is typed takes the other along, so 4 to 4 can become 5 to 5 in either order.
      if (first > last && first * last > 0) first = last = end.valueAsNumber;
      change({ do: "range", first, last, found: rule.text, isTyped: true });
    };
  }
  const pointers = Object.entries(CONDITIONS).map(([text, kind]) =>
    button(text, () => ask({ do: "condition", rule: rule.number, kind, byText: !kind.endsWith("contains") }), {
      ariaPressed: mode?.rule === rule.number && mode.kind === kind,
    }),
  );
  const telling = view.attributes.telling.map(([name, value, count]) => button(`${name}=${value} (${count})`, () => change({ do: "attribute", name, value })));
  return element(
    "div",
    { className: "rule" },
    row(element("span", { className: "grow found-by" }, rule.text), remove("this way", () => change({ do: "remove rule" }))),
    rule.conditions.flatMap((each) => condition(each, change)),
    chips(pointers),
    rule.testsAttributes && telling.length > 0 && chips("Only with", telling),
    row(menu("Must contain", { "": "must contain…", ...view.concepts }, "", (concept) => change({ do: "concept", concept }))),
    row(label("Matches"), ends[0], "to", ends[1], element("span", { className: "none" }, "-1: last")),
  );
}

function cleaning({ steps }, view, act) {
  const texts = ["Text to look for", "Its replacement"].map((ariaLabel) => element("input", { ariaLabel, placeholder: ariaLabel, className: "grow", onkeydown: onEnter(() => add(chooser.value)) }));
  const details = row(texts, button("Apply", () => add(chooser.value)));
  const add = (name) => act({ do: "add step", function: name, texts: texts.slice(0, TEXTS_OF[name] ?? 0).map(({ value }) => value) });
  const chooser = menu("Clean up", STEPS, "", (name) => {
    [details.hidden, texts[1].hidden] = [!TEXTS_OF[name], TEXTS_OF[name] < 2];
    if (TEXTS_OF[name]) texts[0].focus();
    else if (name) add(name);
  });
  details.hidden = true;
  const done = steps.map((text, step) => row(element("span", { className: "grow" }, text), remove("this step", () => act({ do: "remove step", step, version: view.version }))));
  return [row(label("Clean up"), chooser), details, ...done];
}

function valueControls({ value, directives }, view, act) {
  const attributes = [...view.attributes.names.map((name) => `@${name}`), ...(value?.kind?.startsWith("@") ? [value.kind] : [])];
  const kinds = { text: "its text", link: "its link", image: "its image", ...Object.fromEntries(attributes.map((each) => [each, `its ${each.slice(1)} attribute`])) };
  const types = menu("Type", TYPES, directives.type?.[0] ?? "", (type) => act({ do: "directive", name: "type", values: type ? [type] : null }));
  return [
    value?.kind && row(label("Value"), menu("Value", kinds, value.kind, (kind) => act({ do: "kind", kind }))),
    ...(value ? cleaning(value, view, act) : []),
    !view.patterns.some(({ parent }) => parent === view.pattern) && row(label("Type"), types),
  ];
}

function output(selected, view, act) {
  const { name: pattern, directives, value } = selected;
  const isElement = !value || (value.kind === "text" && !value.steps.length);
  const set = (name, values) => act({ do: "directive", name, values });
  const kept = directives.attr ?? [];
  const attributes = [...new Set([...kept, ...view.attributes.names])].map((name) =>
    checkbox(name, kept.includes(name), (isOn) => {
      const names = isOn ? [...kept, name] : kept.filter((other) => other !== name);
      set("attr", names.length ? names : null);
    }),
  );
  return [
    heading(selected.label),
    row(label("Name"), field("Name in the output", directives.rename?.[0] ?? "", pattern, (key) => act({ do: "directive", name: "rename", values: key ? [key] : null, isTyped: true }))),
    ...valueControls(selected, view, act),
    chips(
      checkbox("Only the first", Boolean(directives.one), (isOn) => set("one", isOn ? [] : null)),
      checkbox("Leave out, but keep its parts", Boolean(directives.aux), (isOn) => set("aux", isOn ? [] : null)),
    ),
    isElement && attributes.length > 0 && chips(label("Also keep"), attributes),
  ];
}

export function conceptEditor(act) {
  const name = element("input", { className: "grow", ariaLabel: "Name of the list", placeholder: "isColour" });
  const kind = element("select", { ariaLabel: "Kind of list" }, ["words", "regex"].map((text) => element("option", {}, text)));
  const text = element("textarea", { rows: 3, ariaLabel: "Its words", placeholder: "A word on each line, or a regular expression" });
  const define = button("Define", () => act({ do: "define concept", name: name.value, kind: kind.value, text: text.value }));
  name.onkeydown = onEnter(() => (text.value ? define.click() : text.focus()));
  return element("details", {}, element("summary", {}, "New list of words"), row(name, kind), text, row(define));
}

function rules(pattern, view, controls) {
  const areFallbacks = pattern.directives.one && pattern.rules.length > 1;
  const summary = element("summary", { onclick: () => (showsRules = !showsRules) }, "How it is found");
  const order = areFallbacks && element("p", { className: "none" }, "The first way that finds something is used.");
  return element("details", { open: showsRules }, summary, order, pattern.rules.map((rule) => filter(rule, view, controls)));
}

export function inspector(view, controls) {
  const { act, ask, remove: removeFields, selectedCount } = controls;
  if (selectedCount > 1) return [heading(`${selectedCount} fields`), chips(button("Delete", once(removeFields)))];
  const pattern = view.patterns.find(({ name }) => name === view.pattern);
  return [
    pattern.parent && output(pattern, view, act),
    !pattern.isPage && rules(pattern, view, controls),
    pattern.parent && chips(button("Delete", once(removeFields))),
    heading("Wrapper"),
    row(label("Language"), field("Language", view.locale, "for numbers and dates: en, de, …", (locale) => act({ do: "locale", locale, isTyped: true }))),
    chips(
      button("Follow a link", () => ask({ do: "follow" })),
      !view.isLinked && button("Next-page link", () => ask({ do: "next" })),
    ),
  ]
    .flat(2)
    .filter(Boolean);
}
