// The server holds the work. This sends it what the user does, one thing at a time, and shows what comes back.

import { button, byId, checkbox, element, menu, once, redraw } from "./dom.js";
import { Editor } from "./editor.js";
import { Frame } from "./frame.js";
import { conceptEditor, inspector } from "./inspector.js";
import { changesAField, foretold, hint, report, selectedIn } from "./messages.js";
import { makePanelsResizable } from "./panels.js";
import { table } from "./preview.js";
import { suggestions } from "./suggestions.js";
import { branch } from "./tree.js";

const MOST_CRUMBS = 6;
const LONGEST_PRESS = 2000; // milliseconds; a release over the sample page is not seen here

let view = JSON.parse(sessionStorage.getItem(location.pathname)) ?? { page: 0, pattern: "document" };
let [fill, preview, rows, tab] = [{}, {}, { columns: [], lines: [] }, "Table"];
let mode = null; // what the next click on the page is for, if not to widen or narrow
let last = null; // the last pointing, which can still be moved: its action, and the nodes that it came up from
let [shown, startPage, resultsAreOld, said] = [{}, 0, false, ""];
let [queue, waiting, released] = [Promise.resolve(), 0, null];
let needsEffect = false; // the last action changed a field, and what that did on the other pages is not yet said
let refusedSetting = null; // why the last typed setting was not taken
let chosenView = null; // whether the user wants the plain view, once they have said
let chosen = new Set(); // further selected fields
let isParentChosen = false; // for the new field; if not, the click decides

const editor = new Editor(() => later(sendText));
const frame = new Frame(byId("page"), {
  onPoint: (pointed, keys) => later(() => point(pointed, keys)),
  onHover: foretell,
  onKey: shortcut,
  onSettled: (hasPopUps) => (byId("overlays-label").hidden = !hasPopUps),
});

async function request(path, action) {
  const response = await fetch(path, action && { method: "POST", body: JSON.stringify(action) }).catch(() => null);
  if (!response?.ok) throw new Error(response ? `The studio failed (${response.status}); see its terminal.` : "The studio has stopped. Start it again, and it offers your work up to then. Copy what you have typed since.");
  const answer = await response.json();
  if (typeof answer.refused !== "string") return answer;
  if (answer.isStale) await send({ do: "look" });
  throw new Error(answer.refused);
}

function later(task) {
  document.body.ariaBusy = Boolean((waiting += 1));
  queue = queue
    .then(task)
    .catch((error) => Promise.resolve(released).then(() => guide(error.message)))
    .then(() => waiting === 1 && resultsAreOld && fetchResults())
    .catch((error) => guide(error.message))
    .finally(() => (document.body.ariaBusy = Boolean((waiting -= 1))));
}

async function send(action, pointing = null) {
  const before = view;
  const sent = { page: view.page, pattern: view.pattern, version: view.version, ...action };
  const answer = await request("act", sent);
  await released;
  view = answer;
  const meant = view.meantNode === undefined ? sent : { ...sent, pointed: { node: view.meantNode } };
  const isStillNaming = mode?.new && action.do === "look" && view.pattern === before.pattern; // on another page
  [mode, last, said] = [isStillNaming ? mode : null, pointing && { ...pointing, action: meant }, report(action, before, view)];
  needsEffect = changesAField(action);
  if (action.do !== "save") refusedSetting = null;
  if (action.do !== "look") chosen.clear();
  if (action.do === "text") editor.settle(action.text);
  sessionStorage.setItem(location.pathname, JSON.stringify({ page: view.page, pattern: view.pattern }));
  if (!view.isLinked) startPage = view.page;
  const isAnotherPage = shown.number !== view.page;
  if (isAnotherPage) {
    shown = { ...(await request(`page/${view.page}`)), number: view.page };
    await showPage((byId("plain").checked = chosenView ?? shown.lacksStyles));
  }
  resultsAreOld = true;
  if (view.pattern !== before.pattern || isAnotherPage) offerParents();
  render();
}

const showPage = (isPlain) => frame.show(shown, isPlain);
const isInConflict = () => editor.typed && editor.typed.base !== view.text && editor.typed.text !== view.text;

async function sendText() {
  if (!editor.typed || isInConflict()) return;
  await (editor.typed.text === view.text ? editor.settle(view.text) : send({ do: "text", text: editor.typed.text }));
}

async function fetchResults() {
  resultsAreOld = false;
  const address = `table/${startPage}?pattern=${encodeURIComponent(view.pattern)}`;
  [preview, rows, fill] = await Promise.all([`preview/${startPage}`, address, "fill"].map((path) => request(path)));
  const effect = needsEffect && (await request(`effect?pattern=${encodeURIComponent(view.pattern)}`));
  needsEffect = false;
  await released;
  if (effect && said && byId("guide").className !== "refused") byId("hint").firstChild.textContent = said += ` ${effect}`;
  Object.assign(byId("csv"), { href: `${address}&csv`, hidden: !rows.columns.length });
  renderOutput();
  renderTree();
}

/** Typed text comes first. */
function act(action) {
  editor.flush();
  later(() => {
    if (isInConflict() && action.do !== "look") throw new Error("Choose one of the two texts first.");
    return send(action).catch((error) => {
      if (action.isTyped) refusedSetting = error.message;
      throw error;
    });
  });
}

const amend = (changes, below = []) => send({ ...last.action, version: view.version, ...changes, amends: true }, { below });

/** Leaving the fields of a linked page goes back to the page that had the link. `match` is a field's name and a number. */
function look(where, { isLinked = true, match = null } = {}) {
  chosen.clear();
  act({ do: "look", ...(isLinked ? {} : { page: startPage }), ...where });
  later(() => {
    const [wanted, number] = match ?? [view.pattern, 0];
    const places = view.patterns.find(({ name, isPage }) => name === wanted && !isPage)?.places.filter((place) => !place.isSpare);
    if (match || where.page !== undefined || !places?.some((place) => frame.shows(place))) frame.reveal(places?.[number]);
  });
}

function ask(action) {
  later(() => {
    [mode, last, said] = [action, null, ""];
    render();
  });
}

function point(pointed, { isFarEnd, isAgainst }) {
  if (view.error) return guide(view.error.split("\n")[0]);
  if (!pointed) return guide("There is nothing there. Click a text or a picture.");
  if (isFarEnd && last?.action.do === "teach" && "node" in last.action.pointed && "node" in pointed) {
    return amend({ pointed: { node: last.action.pointed.node, until: pointed.node } });
  }
  if (!mode && selectedIn(view).isPage) return guide("Name a field first, on the left.");
  return send({ do: "teach", ...mode, pointed, isAgainst }, { below: [] });
}

function foretell(hovered) {
  const text = hovered && view.patterns && !view.error ? foretold(view, mode, hovered) : "";
  Object.assign(byId("foretold"), { textContent: text, hidden: !text });
  if (text) Object.assign(byId("foretold").style, { left: `${hovered.x + 14}px`, top: `${hovered.y + 16}px` });
}

/** If no rule gives a node, the selection still moves, so that its parent can be reached. */
function move(node, below) {
  later(() =>
    amend({ pointed: { node }, exact: true }, below).catch((error) => {
      if (last) last = { action: { ...last.action, pointed: { node } }, below };
      throw error;
    }),
  );
}

function movableNode() {
  const { node, until } = last?.action.pointed ?? {};
  return until === undefined && ["teach", "condition"].includes(last?.action.do) ? node : undefined;
}

/** The new field is either the repeated record around the click, or one of its parts. */
function recordTools() {
  if (!last?.action.new || !view.record) return [];
  const { node, count } = view.record;
  const whole = { pointed: { node }, exact: true, new: { ...last.action.new, one: false, kind: "text" } };
  const inside = { exact: true, new: { ...last.action.new, one: true, inRecord: true } };
  return [
    button("Whole record", () => later(() => amend(whole)), { title: `Take all ${count} records like the one around your click` }),
    button("Put it in a record", () => later(() => amend(inside)), { title: `Add a list of the ${count} records, with this field in each` }),
  ];
}

function tools() {
  if (mode) {
    const concept = mode.new && menu("What to find", { "": "or find…", ...view.concepts }, "", (concept) => act({ ...mode, do: "concept", concept }));
    return [concept, button("Cancel", () => ask(null))];
  }
  const node = movableNode();
  if (node === undefined) return recordTools();
  const [{ parent }, child] = [frame.described[node], last.below.at(-1) ?? node + 1];
  return [
    ...recordTools(),
    last.action.do === "condition" && checkbox("With this text", last.action.byText, (byText) => later(() => amend({ byText }, last.below))),
    button("↑ Parent", () => move(parent, [...last.below, node]), { disabled: frame.described[parent].name === "body" }),
    button("↓ Child", () => move(child, last.below.slice(0, -1)), { disabled: frame.described[child]?.parent !== node }),
  ];
}

function trail() {
  const nodes = [];
  for (let at = movableNode(); at > 0 && frame.described[at].name !== "body" && nodes.length < MOST_CRUMBS; at = frame.described[at].parent) nodes.push(at);
  const crumbs = nodes.map((node, steps) => {
    const { name, attributes } = frame.described[node];
    const text = name ? [name, attributes.class?.trim().split(/\s/)[0]].filter(Boolean).join(".") : "text";
    return button(text, () => move(node, [...last.below, ...nodes.slice(0, steps)]), { className: "plain", title: text, ariaCurrent: !steps });
  });
  return crumbs.reverse();
}

function guide(refusal = view.warning) {
  byId("guide").className = refusal ? "refused" : "";
  byId("hint").replaceChildren(...(refusal ? [refusal] : [element("b", {}, said), ` ${hint(view, mode, last)}`]));
  byId("tools").replaceChildren(...tools().filter(Boolean));
  byId("trail").replaceChildren(...trail());
  if (refusal && view.patterns) renderInspector();
}

function question() {
  if (isInConflict()) {
    const keepMine = () => (editor.settle(view.text), editor.flush());
    const takeTheirs = () => (editor.settle(editor.typed.text), render());
    return ["Another tab has changed the wrapper since you began to type here.", button("Use my text", keepMine), button("Use the other tab's", takeTheirs)];
  }
  if (view.wouldReplaceNewerFile) {
    const overwrite = button("Overwrite the file", () => act({ do: "save", isConfirmed: true }));
    return ["The file has edits that this work lacks. Saving would lose them.", button("Load the file", () => act({ do: "load" })), overwrite];
  }
  const newer = view.isFileNewerThanRecovered ? " The file has been edited since." : "";
  const choices = [button("Restore it", () => act({ do: "recover" })), button("Discard it", once(() => act({ do: "discard" })))];
  return view.hasRecovered ? [`The last time, work on this wrapper was left unsaved.${newer}`, ...choices] : [];
}

const selectedNames = () => [...new Set([view.pattern, ...chosen])].filter((name) => name !== "document");

function remove(patterns = selectedNames()) {
  if (patterns.length) act({ do: "remove pattern", patterns, version: view.version });
}

/** Ctrl adds one field to the selection, and Shift adds all up to it. */
function selectMore(name, isRange) {
  const names = [...byId("tree").querySelectorAll(".pattern")].map((line) => line.dataset.name);
  const ends = [names.indexOf(view.pattern), names.indexOf(name)];
  if (isRange) chosen = new Set(names.slice(Math.min(...ends), Math.max(...ends) + 1));
  else if (!chosen.delete(name)) chosen.add(name);
  renderTree();
  renderInspector();
}

function renderTree() {
  redraw(byId("tree"), "tree", [branch(view.patterns[0], view, fill, { look, remove, selectMore, chosen })]);
}

function renderInspector() {
  redraw(byId("inspector"), view.pattern, inspector(view, { act, ask, mode, remove, selectedCount: selectedNames().length }));
}

function renderOutput() {
  for (const each of byId("tabs").children) each.ariaSelected = each.textContent === tab;
  [byId("editor").hidden, byId("preview").hidden] = [tab !== "Elog", tab === "Elog"];
  const goTo = (page, name, number) => look({ page, ...(view.isLinked && { pattern: name ?? "document" }) }, { match: name && [name, number] });
  const labelOfRows = view.patterns.find(({ name }) => name === rows.rows)?.label;
  byId("preview").replaceChildren(...(tab === "Table" ? table(rows, view.isLinked ? startPage : view.page, goTo, labelOfRows) : [element("pre", {}, preview[tab.toLowerCase()])]));
  byId("preview").querySelector(byId("preview").querySelector(".opened.here") ? ".opened" : ".here")?.scrollIntoView({ block: "nearest" });
}

/** After a single value, the next field is more often its sibling than its part. */
function offerParents() {
  const { name, parent, isPage, directives, value } = selectedIn(view);
  const isComputed = value && (![null, "text"].includes(value.kind) || value.steps.length > 0);
  const names = isPage ? [name] : isComputed ? [parent] : directives.one ? [parent, name] : [name, parent];
  const offered = names.map((each) => view.patterns.find(({ name }) => name === each));
  byId("inside").replaceChildren(...offered.map((each) => element("option", { value: each.name }, each.label)));
  isParentChosen = false;
}

const pageAt = (step) => view.pages[view.pages.findIndex(({ number }) => number === view.page) + step];

function render() {
  const options = view.pages.map(({ number, name }, at) => element("option", { value: number, selected: number === view.page }, `${at + 1} of ${view.pages.length}: ${name}`));
  byId("pages").replaceChildren(...options);
  const enabled = { previous: pageAt(-1), next: pageAt(1), undo: view.canUndo, redo: view.canRedo };
  for (const [id, isOn] of Object.entries(enabled)) byId(id).disabled = !isOn;
  byId("file").textContent = view.file.split("/").at(-1) + (view.isSaved ? "" : " (not saved)");
  byId("error").textContent = view.error;
  byId("question").replaceChildren(...question());
  byId("question").hidden = !byId("question").hasChildNodes();
  editor.show(view.text);
  foretell(null);
  renderTree();
  byId("tree").querySelector(".current")?.scrollIntoView({ block: "nearest" });
  renderInspector();
  guide();
  frame.highlight(view.patterns, view.pattern);
}

function save() {
  const focused = document.activeElement;
  focused.blur(); // a field that is being typed in counts
  focused.focus();
  act({ do: "save" });
  later(() => {
    if (refusedSetting && view.isSaved) guide(`Saved, but without your last change. ${refusedSetting}`);
    refusedSetting = null;
  });
  later(() => view.downloads && said && view.isSaved && element("a", { download: view.file, href: URL.createObjectURL(new Blob([view.text])) }).click());
}

/** Escape takes back what is being typed. Otherwise it ends what the studio is waiting for. */
function cancel(control) {
  const isTypedIn = control.matches("input:not([type=checkbox])") && control.value !== control.defaultValue;
  if (isTypedIn) {
    Object.assign(control, { value: control.defaultValue, isTypedIn: false });
    if (control.id === "search") byId("found").textContent = "";
    return;
  }
  chosen.clear();
  byId("suggestions").replaceChildren();
  ask(null);
}

function shortcut(event) {
  const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
  const hasItsOwnUndo = event.target.matches("input, textarea:not(#elog)");
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (event.key === "Escape") cancel(event.target);
  else if (["Delete", "Backspace"].includes(event.key) && !isTyping && !event.repeat) remove();
  else if (key === "s") save();
  else if (key === "f" && event.target.id !== "elog") byId("search").focus();
  else if (["z", "y"].includes(key) && !hasItsOwnUndo) act({ do: event.shiftKey || key === "y" ? "redo" : "undo" });
  else return;
  event.preventDefault();
}

async function suggest() {
  byId("suggestions").replaceChildren(element("p", { className: "none" }, "Looking…"));
  const [from, inside, close] = [view.page, selectedIn(view).root, () => byId("suggestions").replaceChildren()];
  const found = await request(`suggestions/${from}`).finally(close);
  byId("suggestions").append(...suggestions(found, (number, name) => act({ do: "accept", from, inside, number, name }), close));
}

for (const name of ["Table", "JSON", "XML", "Elog"]) {
  byId("tabs").append(button(name, () => renderOutput((tab = name)), { role: "tab" }));
}
byId("new").onsubmit = (event) => {
  event.preventDefault();
  const name = byId("name").value.trim();
  const one = { one: true, many: false, either: null }[byId("how-many").value];
  if (name) ask({ pattern: byId("inside").value, new: { name, one, kind: byId("kind").value, choosesParent: !isParentChosen } });
  [byId("name").value, byId("kind").value, byId("how-many").value] = ["", "text", "either"];
};
// Pressing a control can end the typing in another, which is a change. Redrawing before the release would lose the click.
document.onpointerdown = ({ target }) => {
  if (target.matches("select, option, textarea, .handle")) return;
  released = new Promise((resolve) => {
    setTimeout(resolve, LONGEST_PRESS);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(resolve), { once: true });
  });
};
byId("concept").append(conceptEditor(act));
byId("inside").onchange = () => (isParentChosen = true);
byId("suggest").onclick = () => later(suggest);
byId("plain").onchange = ({ target }) => later(() => showPage((chosenView = target.checked)).then(render));
byId("overlays").onchange = ({ target }) => frame.showPopUps(target.checked);
byId("search").oninput = ({ target }) => (byId("found").textContent = frame.search(target.value, 0));
byId("search").onkeydown = ({ key, shiftKey, target }) => {
  if (key === "Enter") byId("found").textContent = frame.search(target.value, shiftKey ? -1 : 1);
};
byId("pages").onchange = (event) => look({ page: Number(event.target.value) });
byId("previous").onclick = () => look({ page: pageAt(-1).number });
byId("next").onclick = () => look({ page: pageAt(1).number });
byId("undo").onclick = () => act({ do: "undo" });
byId("redo").onclick = () => act({ do: "redo" });
byId("save").onclick = save;
document.addEventListener("keydown", shortcut);
makePanelsResizable();
later(() => send({ do: "look" }));
editor.flush();
