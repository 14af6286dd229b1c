// The Elog tab. What is typed there is never overwritten, and it survives a reload.

import { byId } from "./dom.js";

const PAUSE = 500; // milliseconds without a key, after which the text is sent
const KEY = `${location.pathname} typed`;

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
      this.#number();
    };
    this.#area.onblur = () => this.flush();
    this.#area.onscroll = () => (byId("numbers").scrollTop = this.#area.scrollTop);
    if (this.#typed) this.#area.value = this.#typed.text;
  }

  get typed() {
    return this.#typed;
  }

  #remember(typed) {
    this.#typed = typed;
    sessionStorage.setItem(KEY, JSON.stringify(typed));
  }

  #number() {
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
    this.#number();
  }
}
