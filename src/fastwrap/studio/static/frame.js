// The sample page, in a frame that runs no scripts. Its nodes are numbered as the engine numbers them.

import { colour } from "./dom.js";

const XHTML = "http://www.w3.org/1999/xhtml";
const NAMESPACES = { svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };

export class Frame {
  #nodes = [];
  #numbers = new Map();
  #lit = [];

  constructor(iframe, onPoint, onKey) {
    Object.assign(this, { iframe, onPoint, onKey, described: [] });
  }

  async #open(address) {
    await new Promise((onload) => Object.assign(this.iframe, { onload, src: address }));
    this.window = this.iframe.contentWindow;
    this.page = this.iframe.contentDocument;
    this.styles = new this.window.CSSStyleSheet();
    this.page.adoptedStyleSheets = [this.styles];
    for (const type of ["click", "auxclick", "submit", "dragstart"]) {
      this.page.addEventListener(type, (event) => event.preventDefault(), true);
    }
    this.page.addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault(), true);
    this.page.addEventListener("mouseup", (event) => event.button === 0 && this.#point(event), true);
    this.page.addEventListener("mouseover", (event) => event.target.setAttribute?.("data-studio-hover", ""));
    this.page.addEventListener("mouseout", (event) => event.target.removeAttribute?.("data-studio-hover"));
    this.page.addEventListener("keydown", this.onKey);
  }

  #make({ name, attributes, text, css }, parent) {
    if (!name) return this.page.createTextNode(text);
    const made = this.page.createElementNS(NAMESPACES[name] ?? parent?.namespaceURI ?? XHTML, name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    if (css) made.append(css);
    return made;
  }

  async show({ frame, nodes }) {
    if (!this.page) await this.#open(frame);
    this.described = nodes;
    this.#nodes = [];
    for (const node of nodes) {
      const parent = this.#nodes[node.parent];
      this.#nodes.push(this.#make(node, parent));
      parent?.append(...(node.gap ? [node.gap] : []), this.#nodes.at(-1));
    }
    this.#numbers = new Map(this.#nodes.map((node, number) => [node, number]));
    this.leaves = nodes.flatMap((node, number) => (node.name ? [] : [number]));
    this.page.documentElement.replaceWith(this.#nodes[0]);
    this.window.scrollTo(0, 0);
  }

  /** The engine counts code points, and the browser counts UTF-16 units. */
  #offset(leaf, units) {
    const { start, text } = this.described[leaf];
    return start + Array.from(text.slice(0, units)).length;
  }

  #position(offset) {
    let [low, high] = [0, this.leaves.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.described[this.leaves[middle]].start <= offset) low = middle;
      else high = middle - 1;
    }
    const { start, text } = this.described[this.leaves[low]];
    return [this.#nodes[this.leaves[low]], [...text].slice(0, offset - start).join("").length];
  }

  #selectedText() {
    const selection = this.window.getSelection();
    if (selection.isCollapsed) return null;
    const range = selection.getRangeAt(0);
    const leaves = this.leaves.filter((leaf) => range.intersectsNode(this.#nodes[leaf]));
    const [first, last] = [leaves[0], leaves.at(-1)];
    const span = leaves.length && {
      start: this.#offset(first, range.startContainer === this.#nodes[first] ? range.startOffset : 0),
      end: this.#offset(last, range.endContainer === this.#nodes[last] ? range.endOffset : Infinity),
    };
    selection.removeAllRanges();
    return span;
  }

  /** Bare text beside other nodes is a node of its own. */
  #nodeAt({ target, clientX: x, clientY: y }) {
    const children = [...target.childNodes].filter((child) => this.#numbers.has(child));
    const leaf = children.find((child) => {
      const range = this.page.createRange();
      range.selectNodeContents(child);
      const isHit = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
      return children.length > 1 && child.nodeType === Node.TEXT_NODE && [...range.getClientRects()].some(isHit);
    });
    return this.#numbers.get(leaf ?? target);
  }

  #point(event) {
    const pointed = this.#selectedText() || { node: this.#nodeAt(event) };
    if (pointed.start !== undefined || pointed.node !== undefined) this.onPoint(pointed, event.shiftKey);
  }

  #light({ node, last, start, end }, mark, highlight) {
    const range = this.page.createRange();
    if (start !== undefined) {
      range.setStart(...this.#position(start));
      range.setEnd(...this.#position(end));
      highlight.add(range);
    }
    for (let at = node; at <= last; at += 1) {
      const part = this.#nodes[at];
      if (this.described[at].parent >= node) continue;
      if (part.nodeType === Node.TEXT_NODE) {
        highlight.add(new this.window.StaticRange({ startContainer: part, startOffset: 0, endContainer: part, endOffset: part.length }));
      } else {
        part.setAttribute("data-studio", mark);
        this.#lit.push(part);
      }
    }
  }

  highlight(patterns, selected) {
    for (const part of this.#lit.splice(0)) part.removeAttribute("data-studio");
    this.window.CSS.highlights.clear();
    const rules = ["* { cursor: crosshair !important; user-select: text !important; -webkit-user-drag: none; }"];
    const numbered = [...patterns.entries()].filter(([, pattern]) => !pattern.isPage);
    for (const [number, { name, places }] of numbered.sort(([, a], [, b]) => (a.name === selected) - (b.name === selected))) {
      const [highlight, isSelected] = [new this.window.Highlight(), name === selected];
      for (const place of places) this.#light(place, number, highlight);
      this.window.CSS.highlights.set(`studio${number}`, highlight);
      rules.push(
        `::highlight(studio${number}) { background: ${colour(number, isSelected ? 0.4 : 0.22)}; }`,
        `[data-studio="${number}"] { outline: ${isSelected ? 2 : 1}px solid ${colour(number)} !important; outline-offset: -1px !important;
           box-shadow: inset 0 0 0 999px ${colour(number, isSelected ? 0.18 : 0.08)} !important; }`,
      );
    }
    rules.push("[data-studio-hover]:not(html, body) { outline: 2px dashed #667180 !important; }");
    this.styles.replaceSync(rules.join("\n"));
  }
}
