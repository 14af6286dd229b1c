export const byId = (id) => document.getElementById(id);

/** Children that are strings become text, so nothing from a page is ever read as markup. */
export function element(name, properties = {}, ...children) {
  const made = document.createElement(name);
  made.append(...children.flat().filter((child) => child || child === 0));
  return Object.assign(made, properties);
}

export const button = (text, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, text);

export const row = (...children) => element("div", { className: "row" }, ...children);

export const checkbox = (text, checked, change) =>
  element("label", {}, element("input", { type: "checkbox", checked, onchange: (event) => change(event.target.checked) }), ` ${text}`);

/** The first choice stands for none. */
export function menu(ariaLabel, choices, value, change) {
  const options = choices.map((text, at) => element("option", { value: at ? text : "" }, text));
  return element("select", { ariaLabel, value, className: "grow", onchange: (event) => change(event.target.value) }, options);
}

const HUES = [215, 25, 145, 290, 350, 180, 50, 255, 100, 320];
export const colour = (number, opacity = 1) => `hsl(${HUES[(number + HUES.length - 1) % HUES.length]} 80% 45% / ${opacity})`;
