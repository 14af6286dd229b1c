// The sample page, in a frame that runs no scripts. Its nodes are numbered as the engine numbers them.

import { colour } from "./dom.js";
import { ALWAYS, markPopUps, PLAIN, WITHOUT_POP_UPS } from "./legibility.js";

const XHTML = "http://www.w3.org/1999/xhtml";
const NAMESPACES = { svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };
const HIDING = /display:\s*none/i;
const SHORTEST_DRAG = 8; // pixels
const LARGEST_BLANK = 0.3; // of the window, for the padding of a box to count as that box

export class Frame {
  #nodes = [];
  #numbers = new Map();
  #lit = [];
  #hovered = null;
  #selected = [];
  #isOnAScrollbar = false;
  #found = 0;
  #pressed = null; // where the button went down

  constructor(iframe, handlers) {
    Object.assign(this, { iframe, ...handlers, described: [] });
  }

  async #open(address) {
    await new Promise((onload) => Object.assign(this.iframe, { onload, src: address }));
    this.window = this.iframe.contentWindow;
    this.page = this.iframe.contentDocument;
    [this.looks, this.popUps, this.styles] = this.page.adoptedStyleSheets = [0, 1, 2].map(() => new this.window.CSSStyleSheet());
    this.showPopUps(false);
    this.page.addEventListener("load", ({ target }) => target.localName === "link" && this.#settle(), true);
    for (const type of ["click", "auxclick", "submit", "dragstart"]) {
      this.page.addEventListener(type, (event) => event.preventDefault(), true);
    }
    this.page.addEventListener("mousedown", (event) => this.#press(event), true);
    this.page.addEventListener("mouseup", (event) => event.button === 0 && this.#point(event), true);
    this.page.addEventListener("mousemove", (event) => this.#hover(event));
    this.iframe.onmouseleave = () => this.#hover(null);
    this.page.addEventListener("keydown", this.onKey);
  }

  #make({ name, attributes, text, css }, parent, isPlain) {
    if (!name) return this.page.createTextNode(text);
    if (isPlain && ["style", "link"].includes(name)) return this.page.createElement("span");
    if (isPlain && attributes.style) attributes = { ...attributes, style: HIDING.test(attributes.style) ? "display: none" : "" };
    const made = this.page.createElementNS(NAMESPACES[name] ?? parent?.namespaceURI ?? XHTML, name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    if (css) made.append(css);
    return made;
  }

  async show({ frame, nodes }, isPlain) {
    if (!this.page) await this.#open(frame);
    this.described = nodes;
    this.#nodes = [];
    for (const node of nodes) {
      const parent = this.#nodes[node.parent];
      this.#nodes.push(this.#make(node, parent, isPlain));
      parent?.append(...(node.gap ? [node.gap] : []), this.#nodes.at(-1));
    }
    this.#numbers = new Map(this.#nodes.map((node, number) => [node, number]));
    this.leaves = nodes.flatMap((node, number) => (node.name ? [] : [number]));
    this.page.documentElement.replaceWith(this.#nodes[0]);
    this.looks.replaceSync(ALWAYS + (isPlain ? PLAIN : ""));
    this.#settle();
    this.window.scrollTo(0, 0);
    const headline = [...this.page.querySelectorAll("h1")].find((each) => each.innerText?.trim() && each.checkVisibility());
    if (headline?.getBoundingClientRect().bottom > this.window.innerHeight * 0.6) headline.scrollIntoView({ block: "center" });
  }

  #settle() {
    const isBoilerplate = (node) => this.described[this.#numbers.get(node)].isBoilerplate;
    this.onSettled(markPopUps(this.#nodes.filter((node) => node.matches), isBoilerplate, this.window) || Boolean(this.page.querySelector("[data-studio-pop-up]")));
  }

  showPopUps(areShown) {
    this.popUps.replaceSync(areShown ? "" : WITHOUT_POP_UPS);
  }

  #elementOf({ node, start }) {
    const own = start === undefined ? this.#nodes[node] : this.#position(start)[0];
    return own?.matches ? own : own?.parentNode;
  }

  shows(place) {
    const box = this.#elementOf(place)?.getBoundingClientRect();
    return box?.bottom > 0 && box.top < this.window.innerHeight;
  }

  reveal(place) {
    const element = place && this.#elementOf(place);
    element?.scrollIntoView({ block: "center" });
    element?.animate([{ backgroundColor: "#ffe37a" }, {}], 1200);
  }

  /** Goes that many steps on, or to the first for none. Returns where it is, in words. */
  search(words, steps) {
    const wanted = words.trim().toLowerCase();
    const holds = (node) => (node.data ?? node.alt ?? "").toLowerCase().includes(wanted);
    const found = wanted ? this.#nodes.filter((node) => holds(node) && (node.matches ? node : node.parentNode).checkVisibility()) : [];
    this.#found = steps && found.length ? (this.#found + steps + found.length) % found.length : 0;
    this.reveal(found.length && { node: this.#numbers.get(found[this.#found]) });
    return found.length ? `${this.#found + 1} of ${found.length}` : wanted && "Not found";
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

  /** The browser starts no selection on some links, so a drag there is made into one. */
  #selectDragged({ clientX: x, clientY: y }) {
    const start = this.#pressed;
    if (!start || Math.abs(x - start.x) < SHORTEST_DRAG) return;
    const [from, to] = [this.page.caretPositionFromPoint?.(start.x, start.y), this.page.caretPositionFromPoint?.(x, y)];
    if (from?.offsetNode.data && to?.offsetNode.data) this.window.getSelection().setBaseAndExtent(from.offsetNode, from.offset, to.offsetNode, to.offset);
  }

  #selectedText(event) {
    const selection = this.window.getSelection();
    if (selection.isCollapsed) this.#selectDragged(event);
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
  #textIn(element, x, y) {
    const children = [...element.childNodes].filter((child) => this.#numbers.has(child));
    const isHit = (box) => box.left - 2 <= x && x <= box.right + 2 && box.top - 2 <= y && y <= box.bottom + 2;
    const leaf = children.find((child) => {
      const range = this.page.createRange();
      range.selectNodeContents(child);
      return child.nodeType === Node.TEXT_NODE && [...range.getClientRects()].some(isHit);
    });
    return leaf && (children.length > 1 ? leaf : element);
  }

  /** It sees through empty layers. Blank space is nothing, unless it is inside a small box. */
  #nodeAt({ clientX: x, clientY: y }) {
    const stack = this.page.elementsFromPoint(x, y).filter((each) => this.#numbers.has(each) && !each.matches("html, body"));
    for (const each of stack) {
      const hit = each.matches("img, input, select") ? each : this.#textIn(each, x, y);
      if (hit) return this.#numbers.get(hit);
    }
    const box = stack[0]?.getBoundingClientRect();
    return box?.width * box?.height < LARGEST_BLANK * this.window.innerWidth * this.window.innerHeight ? this.#numbers.get(stack[0]) : undefined;
  }

  #press(event) {
    const { target, clientX, clientY } = event;
    this.#pressed = { x: clientX, y: clientY };
    const { left, top } = target === this.page.documentElement ? { left: 0, top: 0 } : target.getBoundingClientRect();
    const isPastWidth = target.scrollHeight > target.clientHeight && clientX - left - target.clientLeft >= target.clientWidth;
    const isPastHeight = target.scrollWidth > target.clientWidth && clientY - top - target.clientTop >= target.clientHeight;
    this.#isOnAScrollbar = target.clientWidth > 0 && (isPastWidth || isPastHeight);
    if (event.shiftKey || event.detail > 1 || target.matches("select")) event.preventDefault();
  }

  #point(event) {
    if (this.#isOnAScrollbar || event.detail > 1) return; // a double click counts as one click
    const [span, node] = [this.#selectedText(event), this.#nodeAt(event)];
    this.onPoint(span || (node !== undefined && { node }), { isFarEnd: event.shiftKey, isAgainst: event.altKey });
  }

  #hover(event) {
    const node = event && !event.buttons ? this.#nodeAt(event) : undefined;
    const element = node !== undefined && this.#elementOf({ node });
    if (element !== this.#hovered) {
      this.#hovered?.removeAttribute?.("data-studio-hover");
      (this.#hovered = element).setAttribute?.("data-studio-hover", "");
    }
    const isOnAMatch = this.#selected.some((place) => !place.isSpare && place.node <= node && node <= place.last);
    const isAllOfIt = isOnAMatch && this.#selected.some((place) => place.node <= node && node <= place.last && this.#nodes[place.node].textContent === this.#nodes[node].textContent);
    this.onHover(element && { x: event.clientX, y: event.clientY, isOnAMatch, isAllOfIt });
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
    this.#selected = patterns.find(({ name }) => name === selected).places;
    const rules = [];
    const numbered = [...patterns.entries()].filter(([, pattern]) => !pattern.isPage);
    for (const [number, { name, places }] of numbered.sort(([, a], [, b]) => (a.name === selected) - (b.name === selected))) {
      const [highlight, isSelected] = [new this.window.Highlight(), name === selected];
      for (const place of places.filter(({ isSpare }) => !isSpare)) this.#light(place, number, highlight);
      for (const place of places.filter(({ isSpare }) => isSpare && isSelected)) this.#light(place, "spare", new this.window.Highlight());
      this.window.CSS.highlights.set(`studio${number}`, highlight);
      rules.push(
        `::highlight(studio${number}) { background: ${colour(name, isSelected ? 0.4 : 0.22)}; }`,
        `[data-studio="${number}"] { outline: ${isSelected ? 2 : 1}px solid ${colour(name)} !important; outline-offset: -1px !important;
           box-shadow: inset 0 0 0 999px ${colour(name, isSelected ? 0.18 : 0.08)} !important; }`,
      );
    }
    rules.push("[data-studio=spare] { outline: 1px dotted #667180 !important; }", "[data-studio-hover]:not(html, body) { outline: 2px dashed #667180 !important; }");
    this.styles.replaceSync(rules.join("\n"));
  }
}
