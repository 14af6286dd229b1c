// The Elog tab. What is typed there is never overwritten, and it survives a reload.

import { byId, element } from "./dom.js";

const PAUSE = 500; // milliseconds without a key, after which the text is sent
const KEY = `${location.pathname} typed`;

const TOKEN = /(?<comment>%.*)|(?<string>"(?:[^"\\\n]|\\.)*")|(?<directive>^\s*@\w+)|(?<head>^\w+(?=\())|(?<predicate>\w+(?=\())|\w+|[^%"@\w]+?|./gmu;

/** The colours lie under the text area, whose own text is transparent. */
function coloured(text) {
  return Array.from(text.matchAll(TOKEN), ({ 0: token, groups }) => {
    const className = Object.keys(groups).find((kind) => groups[kind]);
    return className ? element("span", { className }, token) : token;
  });
}

export class Editor {
  #area = byId("elog");
  #timer = null;
  #typed = JSON.parse(sessionStorage.getItem(KEY)); // the text that the server lacks, and the one that it was typed over
  #base = this.#typed?.base ?? "";

  constructor(onText) {
    this.onText = onText;
    this.#area.oninput = () => {
      this.#remember({ text: this.#area.value, base: this.#base });
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.flush(), PAUSE);
      this.#decorate();
    };
    this.#area.onblur = () => this.flush();
    this.#area.onscroll = () => {
      byId("numbers").scrollTop = this.#area.scrollTop;
      byId("colours").style.translate = `${-this.#area.scrollLeft}px ${-this.#area.scrollTop}px`;
    };
    if (this.#typed) this.#area.value = this.#typed.text;
  }

  get typed() {
    return this.#typed;
  }

  #remember(typed) {
    this.#typed = typed;
    sessionStorage.setItem(KEY, JSON.stringify(typed));
  }

  #decorate() {
    const colours = document.createDocumentFragment();
    for (const token of coloured(this.#area.value)) colours.append(token);
    colours.normalize();
    byId("colours").replaceChildren(colours);
    byId("numbers").textContent = this.#area.value.split("\n").map((_, at) => `${at + 1}\n`).join("") + "\n";
  }

  flush() {
    clearTimeout(this.#timer);
    if (this.#typed) this.onText();
  }

  /** The server has that text now, or it is given up. More may have been typed since. */
  settle(text) {
    this.#base = text;
    this.#remember(this.#typed?.text === text ? null : this.#typed && { ...this.#typed, base: text });
  }

  show(text) {
    if (!this.#typed) {
      const caret = this.#area.selectionStart;
      this.#base = text;
      if (this.#area.value !== text) Object.assign(this.#area, { value: text, selectionStart: caret, selectionEnd: caret });
    }
    this.#decorate();
  }
}
