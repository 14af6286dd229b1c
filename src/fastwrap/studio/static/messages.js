// What the studio says: what to do next, what a click would do, and what a change did.

export const selectedIn = (view) => view.patterns.find(({ name }) => name === view.pattern);
const labelOf = ({ label }) => label;

export function hint(view, mode, last) {
  const selected = selectedIn(view);
  if (mode?.new) return `Click an example of ${mode.new.name}, or drag over part of a text.`;
  if (mode) return { condition: "Click the landmark, or drag over its words.", follow: "Click the link to follow.", next: "Click the link to the next page." }[mode.do];
  if (selected.isPage) return "Name what you want on the left, such as product or title, then click an example of it.";
  if (!selected.isPointable) return `${labelOf(selected)} is computed from other fields. The Elog tab can change that.`;
  if (last?.action.new && view.record) return `It lies in one of ${view.record.count} records.`;
  if (last?.action.new) return "Too small? Go to its parent, or shift-click its end.";
  if (selected.directives.one) return `If ${labelOf(selected)} is wrong or missing, click the right one.`;
  return `Click a missed ${labelOf(selected)} to add it, or a wrong one to drop it.`;
}

export function foretold(view, mode, { isOnAMatch, isAllOfIt }) {
  const selected = selectedIn(view);
  if (mode) return mode.new ? `Use as ${mode.new.name}` : mode.do === "condition" ? "Use as the landmark" : "Follow this link";
  if (selected.isPage || !selected.isPointable) return "";
  if (selected.directives.one) return isAllOfIt ? `This is ${labelOf(selected)}; Alt-click if it is wrong` : `Use as ${labelOf(selected)}`;
  return `${isOnAMatch ? "This is no" : "Add to"} ${labelOf(selected)}`;
}

const matches = (count) => `${count ?? "no"} match${count === 1 ? "" : "es"}`;
const MOST_NAMED = 6;
const DONE = { undo: "Undone.", redo: "Redone.", save: "Saved.", recover: "Restored. Undo goes back to what was here.", load: "Loaded. Undo goes back to your work.", discard: "Discarded.", look: "", text: "" };

export const changesAField = (action) => !(action.do in DONE) && action.do !== "remove pattern";

export function report(action, before, view) {
  const hasNewLocale = view.locale && !before.locale && changesAField(action) && action.do !== "locale";
  return change(action, before, view) + (hasNewLocale ? ` The language is now ${view.locale}, as this page says.` : "");
}

function change(action, before, view) {
  if (action.do in DONE) return DONE[action.do];
  const [now, was] = [selectedIn(view), before.patterns.find(({ name }) => name === view.pattern)];
  const gone = before.patterns.filter(({ name }) => view.patterns.every((each) => each.name !== name));
  if (gone.length && !action.amends) return `Deleted ${gone.length > MOST_NAMED ? `${gone.length} fields` : gone.map(labelOf).join(", ")}.`;
  if (action.do === "locale") return view.locale ? `The language is now ${view.locale}.` : "The wrapper has no language now.";
  if (action.do === "teach" && view.text === before.text) return `That is ${labelOf(now)} already. Alt-click it if it is wrong.`;
  if (action.do === "next") return "The next page is followed.";
  if (now.isPage) return was ? "Changed." : `Added ${labelOf(now)}, the linked page.`;
  const parent = view.patterns.find(({ name }) => name === now.parent);
  if (!was || action.new) return `Added ${labelOf(now)}${parent.isPage ? "" : ` in each ${labelOf(parent)}`}: ${matches(now.count)} here.`;
  if (action.name === "aux" && action.values && !was.directives.one) return `Left out ${labelOf(now)}; its parts are lists now.`;
  if (was.directives.one && !now.directives.one && !now.directives.aux) return `${labelOf(now)} is a list now.`;
  if (action.do === "kind" && `${was.directives.type}` !== `${now.directives.type}`) return `Changed ${labelOf(now)}, and its type with it.`;
  return was.count === now.count ? `Changed ${labelOf(now)}.` : `${labelOf(now)} has ${matches(now.count)} here, and had ${was.count ?? "none"}.`;
}
