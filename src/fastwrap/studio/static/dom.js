export const byId = (id) => document.getElementById(id);

/** Children that are strings become text, so nothing from a page is ever read as markup. */
export function element(name, properties = {}, ...children) {
  const made = document.createElement(name);
  made.append(...children.flat().filter((child) => child || child === 0));
  return Object.assign(made, properties);
}

export const button = (text, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, text);

/** The second click of a double click would hit whatever has taken the first one's place. */
export const once = (onclick) => (event) => event.detail < 2 && onclick();

/** Returns a key handler that confirms with Enter. */
export const onEnter = (confirm) => (event) => event.key === "Enter" && confirm();

export const row = (...children) => element("div", { className: "row" }, ...children);

export const checkbox = (text, checked, change) =>
  element("label", {}, element("input", { type: "checkbox", checked, onchange: (event) => change(event.target.checked) }), ` ${text}`);

/** `choices` are the text for each value. */
export function menu(ariaLabel, choices, value, change) {
  const options = Object.entries(choices).map(([value, text]) => element("option", { value }, text));
  return element("select", { ariaLabel, value, className: "grow", onchange: (event) => change(event.target.value) }, options);
}

const controlsOf = (holder) => [...holder.querySelectorAll("input, select, button")];
const nameOf = (control) => control.ariaLabel ?? (control.closest("label") ?? control).textContent;

/** While the `subject` stays, the control that has the focus keeps it, and what was typed into it. */
export function redraw(holder, subject, children) {
  const focused = holder.dataset.subject === subject && holder.contains(document.activeElement) && document.activeElement;
  const namesakes = () => controlsOf(holder).filter((each) => nameOf(each) === nameOf(focused));
  const number = focused && namesakes().indexOf(focused);
  const { isTypedIn } = focused;
  if (focused) focused.onchange = focused.onblur = null; // removing it would count as the end of the typing
  holder.dataset.subject = subject;
  holder.replaceChildren(...children);
  const heir = focused && namesakes()[number];
  if (!heir) return;
  if (isTypedIn) {
    Object.assign(heir, { value: focused.value, isTypedIn: true });
    heir.onblur = () => heir.isTypedIn && heir.isConnected && heir.dispatchEvent(new Event("change"));
    heir.onkeydown = ({ key }) => key === "Enter" && heir.onblur();
  }
  heir.focus({ preventScroll: true });
  if (heir.type === "text") heir.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  else if (heir.type === "number" && !heir.isTypedIn) heir.select();
}

addEventListener("input", ({ target }) => (target.isTypedIn = ["text", "number"].includes(target.type)), true);
addEventListener("change", ({ target }) => (target.isTypedIn = false), true);

const HUES = [215, 25, 145, 290, 350, 180, 50, 255, 100, 320];
const hues = new Map(); // a field keeps its colour when another is deleted

export function colour(name, opacity = 1) {
  if (!hues.has(name)) hues.set(name, HUES[hues.size % HUES.length]);
  return `hsl(${hues.get(name)} 80% 45% / ${opacity})`;
}
