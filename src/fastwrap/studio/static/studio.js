// The server holds the work. This sends it what the user does, one thing at a time, and shows what comes back.

import { button, byId, checkbox, element, menu } from "./dom.js";
import { Frame } from "./frame.js";
import { conceptEditor, inspector } from "./inspector.js";
import { table } from "./preview.js";
import { branch } from "./tree.js";

let view = JSON.parse(sessionStorage.getItem(location.pathname)) ?? { page: 0, pattern: "document" };
let [fill, preview, tab] = [{}, { rows: [] }, "Table"];
let mode = null; // what the next click on the page is for, if not to widen or narrow
let last = null; // the last pointing, which can still be moved: its action, and the nodes that it came up from
let [shownPage, startPage, typing, resultsAreOld] = [null, 0, null, false];
let [queue, waiting, released] = [Promise.resolve(), 0, null];

const frame = new Frame(byId("page"), (pointed, isFarEnd) => later(() => point(pointed, isFarEnd)), shortcut);

async function request(path, action) {
  const response = await fetch(path, action && { method: "POST", body: JSON.stringify(action) }).catch(() => null);
  if (!response?.ok) throw new Error(response ? `The studio failed (${response.status}); see its terminal.` : "The studio has stopped. Your wrapper is still in the Elog tab.");
  const answer = await response.json();
  if (typeof answer.refused === "string") throw new Error(answer.refused);
  return answer;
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
  const sent = { page: view.page, pattern: view.pattern, ...action };
  view = await request("act", sent);
  [mode, last] = [null, pointing && { ...pointing, action: sent }];
  sessionStorage.setItem(location.pathname, JSON.stringify({ page: view.page, pattern: view.pattern }));
  if (!view.isLinked) startPage = view.page;
  if (shownPage !== view.page) await frame.show(await request(`page/${view.page}`));
  [shownPage, resultsAreOld] = [view.page, true];
  if (view.pattern !== before.pattern || !before.patterns) offerParents();
  render();
}

/** This runs when all that the user did has been answered, so it overwrites nothing that they typed. */
async function fetchResults() {
  resultsAreOld = false;
  if (!typing && byId("elog").value !== view.text) byId("elog").value = view.text;
  preview = await request(`preview/${startPage}`);
  renderOutput();
  fill = await request("fill");
  renderTree();
}

const act = (action) => later(() => send(action));
/** Leaving the patterns of a linked page goes back to the page that had the link. */
const look = (where, isLinked = true) => act({ do: "look", ...(isLinked ? {} : { page: startPage }), ...where });
const amend = (changes, below = []) => send({ ...last.action, ...changes, amends: true }, { below });

function ask(action) {
  later(() => {
    [mode, last] = [action, null];
    render();
  });
}

function point(pointed, isFarEnd) {
  if (view.error) return guide(view.error.split("\n")[0]);
  if (isFarEnd && last?.action.do === "teach" && "node" in last.action.pointed && "node" in pointed) {
    return amend({ pointed: { node: last.action.pointed.node, until: pointed.node } });
  }
  if (!mode && view.patterns.find(({ name }) => name === view.pattern).isPage) return guide("Name a pattern first, on the left.");
  return send({ do: "teach", ...mode, pointed }, { below: [] });
}

/** If no rule gives a node, the selection still moves, so that its parent can be reached. */
function move(node, below) {
  later(() =>
    amend({ pointed: { node }, exact: true }, below).catch((error) => {
      last = { action: { ...last.action, pointed: { node } }, below };
      throw error;
    }),
  );
}

function tools() {
  if (mode) {
    const concept = mode.new && menu("Concept to find", ["or find a concept…", ...view.concepts], "", (concept) => act({ ...mode, do: "concept", concept }));
    return [concept, button("Cancel", () => ask(null))];
  }
  const { node, until } = last?.action.pointed ?? {};
  if (node === undefined || until !== undefined || !["teach", "condition"].includes(last.action.do)) return [];
  const { name, parent } = frame.described[node];
  const child = last.below.at(-1) ?? node + 1;
  return [
    last.action.do === "condition" && checkbox("With this text", last.action.byText, (byText) => later(() => amend({ byText }, last.below))),
    element("code", {}, name ? `<${name}>` : "text"),
    button("↑ Parent", () => move(parent, [...last.below, node]), { disabled: parent <= 0 }),
    button("↓ Child", () => move(child, last.below.slice(0, -1)), { disabled: frame.described[child]?.parent !== node }),
  ];
}

function hint() {
  if (mode?.new) return `Click an example of ${mode.new.name}, or drag over part of a text.`;
  if (mode) return { condition: "Click the landmark, or drag over its words.", follow: `Click a link inside ${view.pattern}.`, next: "Click the link to the next page." }[mode.do];
  if (view.patterns.find(({ name }) => name === view.pattern).isPage) return "Name what you want on the left, such as product or title, then click an example of it.";
  if (last?.action.new) return "Too small? Go to its parent, or shift-click its end. Then click missed or wrong ones.";
  return `Click a missed ${view.pattern} to add it, or a wrong one to drop it.`;
}

function guide(refusal) {
  byId("guide").className = refusal ? "refused" : "";
  byId("hint").textContent = refusal || hint();
  byId("tools").replaceChildren(...tools().filter(Boolean));
  if (refusal && view.patterns) renderInspector();
}

const renderTree = () => byId("tree").replaceChildren(branch(view.patterns[0], view, fill, look));

/** Pressing a control can end the typing in another. Redrawing before the release would lose that click. */
async function renderInspector() {
  await released;
  byId("inspector").replaceChildren(...inspector(view, { act, ask, mode }));
}

function renderOutput() {
  for (const each of byId("tabs").children) each.ariaSelected = each.textContent === tab;
  [byId("elog").hidden, byId("preview").hidden] = [tab !== "Elog", tab === "Elog"];
  byId("preview").replaceChildren(...(tab === "Table" ? table(preview.rows) : [element("pre", {}, preview[tab.toLowerCase()])]));
}

const suggestHowMany = () => (byId("how-many").value = byId("inside").value === "document" ? "many" : "one");

/** After a single value, the next pattern is more often its sibling than its part. */
function offerParents() {
  const { name, parent, isPage, directives } = view.patterns.find(({ name }) => name === view.pattern);
  const names = isPage ? [name] : directives.one ? [parent, name] : [name, parent];
  byId("inside").replaceChildren(...names.map((each) => element("option", {}, each)));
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
  renderTree();
  renderInspector();
  guide();
  frame.highlight(view.patterns, view.pattern);
}

function sendText() {
  if (!typing) return;
  clearTimeout(typing);
  typing = null;
  const text = byId("elog").value;
  act({ do: "text", text });
}

function save() {
  document.activeElement.blur(); // a field that is being typed in counts
  sendText();
  later(async () => {
    await send({ do: "save" });
    if (view.downloads) element("a", { download: view.file, href: URL.createObjectURL(new Blob([view.text])) }).click();
  });
}

function shortcut(event) {
  const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
  if (event.key === "Escape") ask(null);
  else if (key === "s") save();
  else if (key === "z" && !event.target.matches("input, textarea")) act({ do: event.shiftKey ? "redo" : "undo" });
  else return;
  event.preventDefault();
}

for (const name of ["Table", "JSON", "XML", "Elog"]) {
  byId("tabs").append(button(name, () => renderOutput((tab = name)), { role: "tab" }));
}
byId("new").onsubmit = (event) => {
  event.preventDefault();
  const name = byId("name").value.trim();
  if (name) ask({ pattern: byId("inside").value, new: { name, one: byId("how-many").value === "one" } });
  byId("name").value = "";
};
byId("inspector").onpointerdown = ({ target }) => {
  if (target.matches("select, option")) return;
  released = new Promise((resolve) => {
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(resolve), { once: true });
  });
};
byId("concept").append(conceptEditor(act));
byId("inside").onchange = suggestHowMany;
byId("elog").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(sendText, 500);
};
byId("elog").onblur = sendText;
byId("pages").onchange = (event) => look({ page: Number(event.target.value) });
byId("previous").onclick = () => look({ page: pageAt(-1).number });
byId("next").onclick = () => look({ page: pageAt(1).number });
byId("undo").onclick = () => act({ do: "undo" });
byId("redo").onclick = () => act({ do: "redo" });
byId("save").onclick = save;
document.addEventListener("keydown", shortcut);
look({});
