// The server holds the work. This sends it what the user does, one thing at a time, and shows what comes back.

import { button, byId, checkbox, element, menu, redraw } from "./dom.js";
import { Editor } from "./editor.js";
import { Frame } from "./frame.js";
import { conceptEditor, inspector } from "./inspector.js";
import { foretold, hint, labelOf, report, selectedIn } from "./messages.js";
import { makePanelsResizable } from "./panels.js";
import { table } from "./preview.js";
import { suggestions } from "./suggestions.js";
import { branch } from "./tree.js";

const MOST_CRUMBS = 6;

let view = JSON.parse(sessionStorage.getItem(location.pathname)) ?? { page: 0, pattern: "document" };
let [fill, preview, rows, tab] = [{}, {}, { columns: [], lines: [] }, "Table"];
let mode = null; // what the next click on the page is for, if not to widen or narrow
let last = null; // the last pointing, which can still be moved: its action, and the nodes that it came up from
let [shown, startPage, resultsAreOld, said] = [{}, 0, false, ""];
let [queue, waiting, released] = [Promise.resolve(), 0, null];

const editor = new Editor(() => later(sendText));
const frame = new Frame(byId("page"), {
  onPoint: (pointed, isFarEnd) => later(() => point(pointed, isFarEnd)),
  onHover: foretell,
  onKey: shortcut,
  onSettled: (hasPopUps) => (byId("overlays-label").hidden = !hasPopUps),
});

async function request(path, action) {
  const response = await fetch(path, action && { method: "POST", body: JSON.stringify(action) }).catch(() => null);
  if (!response?.ok) throw new Error(response ? `The studio failed (${response.status}); see its terminal.` : "The studio has stopped. Start it again, and it offers your work.");
  const answer = await response.json();
  if (typeof answer.refused !== "string") return answer;
  if (answer.isStale) await send({ do: "look" });
  throw new Error(answer.refused);
}

function later(task) {
  document.body.ariaBusy = Boolean((waiting += 1));
  queue = queue
    .then(task)
    .catch((error) => guide(error.message))
    .then(() => waiting === 1 && resultsAreOld && fetchResults())
    .catch((error) => guide(error.message))
    .finally(() => (document.body.ariaBusy = Boolean((waiting -= 1))));
}

async function send(action, pointing = null) {
  const before = view;
  const sent = { page: view.page, pattern: view.pattern, version: view.version, ...action };
  view = await request("act", sent);
  [mode, last, said] = [null, pointing && { ...pointing, action: sent }, report(action, before, view)];
  if (action.do === "text") editor.settle(action.text);
  sessionStorage.setItem(location.pathname, JSON.stringify({ page: view.page, pattern: view.pattern }));
  if (!view.isLinked) startPage = view.page;
  const isAnotherPage = shown.number !== view.page;
  if (isAnotherPage) {
    shown = { ...(await request(`page/${view.page}`)), number: view.page };
    await showPage((byId("plain").checked = shown.lacksStyles));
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
  Object.assign(byId("csv"), { href: `${address}&csv`, hidden: !rows.columns.length });
  renderOutput();
  renderTree();
}

/** Typed text comes first. */
function act(action) {
  editor.flush();
  later(() => {
    if (isInConflict() && action.do !== "look") throw new Error("Choose one of the two texts first.");
    return send(action);
  });
}

const amend = (changes, below = []) => send({ ...last.action, version: view.version, ...changes, amends: true }, { below });

/** Leaving the fields of a linked page goes back to the page that had the link. `match` is a field's name and a number. */
function look(where, { isLinked = true, match = null } = {}) {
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

function point(pointed, isFarEnd) {
  if (view.error) return guide(view.error.split("\n")[0]);
  if (!pointed) return guide("There is nothing there. Click a text or a picture.");
  if (isFarEnd && last?.action.do === "teach" && "node" in last.action.pointed && "node" in pointed) {
    return amend({ pointed: { node: last.action.pointed.node, until: pointed.node } });
  }
  if (!mode && selectedIn(view).isPage) return guide("Name a field first, on the left.");
  return send({ do: "teach", ...mode, pointed }, { below: [] });
}

function foretell(hovered) {
  const text = hovered && view.patterns && !view.error ? foretold(view, mode, hovered.isOnAMatch) : "";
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

function tools() {
  if (mode) {
    const concept = mode.new && menu("Concept to find", { "": "or find…", ...view.concepts }, "", (concept) => act({ ...mode, do: "concept", concept }));
    return [concept, button("Cancel", () => ask(null))];
  }
  const node = movableNode();
  if (node === undefined) return [];
  const [{ parent }, child] = [frame.described[node], last.below.at(-1) ?? node + 1];
  return [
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
    return button(text, () => move(node, [...last.below, ...nodes.slice(0, steps)]), { className: "plain", ariaCurrent: !steps });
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
  const choices = [button("Restore it", () => act({ do: "recover" })), button("Discard it", (event) => event.detail < 2 && act({ do: "discard" }))];
  return view.hasRecovered ? ["The last time, work on this wrapper was left unsaved.", ...choices] : [];
}

const renderTree = () => byId("tree").replaceChildren(branch(view.patterns[0], view, fill, look));

/** Pressing a control can end the typing in another. Redrawing before the release would lose that click. */
async function renderInspector() {
  await released;
  redraw(byId("inspector"), view.pattern, inspector(view, { act, ask, mode }));
}

function renderOutput() {
  for (const each of byId("tabs").children) each.ariaSelected = each.textContent === tab;
  [byId("editor").hidden, byId("preview").hidden] = [tab !== "Elog", tab === "Elog"];
  const goTo = (page, name, number) => look({ page, ...(view.isLinked && { pattern: name ?? "document" }) }, { match: name && [name, number] });
  byId("preview").replaceChildren(...(tab === "Table" ? table(rows, startPage, goTo) : [element("pre", {}, preview[tab.toLowerCase()])]));
  byId("preview").querySelector(".here")?.scrollIntoView({ block: "nearest" });
}

const suggestHowMany = () => (byId("how-many").value = byId("inside").value === "document" && !shown.isAboutOne ? "many" : "one");

/** After a single value, the next field is more often its sibling than its part. */
function offerParents() {
  const { name, parent, isPage, directives, value } = selectedIn(view);
  const isComputed = value && (![null, "text"].includes(value.kind) || value.steps.length > 0);
  const names = isPage ? [name] : isComputed ? [parent] : directives.one ? [parent, name] : [name, parent];
  const offered = names.map((each) => view.patterns.find(({ name }) => name === each));
  byId("inside").replaceChildren(...offered.map((each) => element("option", { value: each.name }, labelOf(each))));
  suggestHowMany();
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
  renderInspector();
  guide();
  frame.highlight(view.patterns, view.pattern);
}

function save() {
  const focused = document.activeElement;
  focused.blur(); // a field that is being typed in counts
  focused.focus();
  act({ do: "save" });
  later(() => view.downloads && said && view.isSaved && element("a", { download: view.file, href: URL.createObjectURL(new Blob([view.text])) }).click());
}

function shortcut(event) {
  const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
  const hasItsOwnUndo = event.target.matches("input, textarea:not(#elog)");
  if (event.key === "Escape") ask(null);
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
  if (name) ask({ pattern: byId("inside").value, new: { name, one: byId("how-many").value === "one", kind: byId("kind").value } });
  [byId("name").value, byId("kind").value] = ["", "text"];
};
byId("inspector").onpointerdown = ({ target }) => {
  if (target.matches("select, option")) return;
  released = new Promise((resolve) => {
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(resolve), { once: true });
  });
};
byId("concept").append(conceptEditor(act));
byId("inside").onchange = suggestHowMany;
byId("suggest").onclick = () => later(suggest);
byId("plain").onchange = ({ target }) => later(() => showPage(target.checked).then(render));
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
