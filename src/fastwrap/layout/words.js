// Collects the visible words of a rendered page. html.py runs this in the browser, and reads the JSON that it returns:
// [width, height, styles, words, cells], in pixels. A style is [size, isBold, isItalic, colour, background, angle], and
// a word is [text, left, top, right, bottom, index of its style, isSpaced, block, line, isInCell]. A cell is the
// [left, top, right, bottom] of a table's cell.
// The DOM is walked in order. A frame holds what an element passes on to its content, such as its background and clip.
export default (mostWords) => {
  const range = document.createRange();
  const styles = [];
  const words = [];
  const cells = [];
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const colours = new Map();
  let blocks = 0;
  let line = 0; // counts the breaks in the source, not those where the browser wraps
  let isSpaced = true;

  // Return [0xRRGGBB, alpha from 0 to 255]. The colour is painted, since it can be in any of CSS's colour spaces.
  function rgba(colour) {
    if (!colours.has(colour)) {
      paint.clearRect(0, 0, 1, 1);
      paint.fillStyle = colour;
      paint.fillRect(0, 0, 1, 1);
      const [red, green, blue, alpha] = paint.getImageData(0, 0, 1, 1).data;
      colours.set(colour, [(red << 16) | (green << 8) | blue, alpha]);
    }
    return colours.get(colour);
  }

  // Return the [left, top, right, bottom] in which the element's content shows, given its parent's.
  function clipped(clip, element, css) {
    const isRoot = element === document.documentElement || element === document.body;
    const hides = (overflow) => !isRoot && css.display !== "inline" && ["hidden", "clip"].includes(overflow);
    if (css.clip === "rect(0px, 0px, 0px, 0px)" || css.clip === "rect(1px, 1px, 1px, 1px)") return [0, 0, 0, 0];
    if (css.position === "fixed") clip = [0, 0, Infinity, Infinity];
    if (!hides(css.overflowX) && !hides(css.overflowY)) return clip;
    const box = element.getBoundingClientRect();
    // Text that is only cut off with an ellipsis is still meant to be read.
    const across = hides(css.overflowX) && css.textOverflow !== "ellipsis";
    const down = hides(css.overflowY);
    return [
      across ? Math.max(clip[0], box.left) : clip[0],
      down ? Math.max(clip[1], box.top) : clip[1],
      across ? Math.min(clip[2], box.right) : clip[2],
      down ? Math.min(clip[3], box.bottom) : clip[3],
    ];
  }

  // Return the element's frame, given its parent's.
  function inside(outer, element, css) {
    const [background, opacity] = rgba(css.backgroundColor);
    const isInline = css.display === "inline" || css.display === "contents";
    const matrix = css.transform === "none" || isInline ? null : new DOMMatrix(css.transform);
    return {
      element,
      css,
      isInline: isInline && css.float === "none",
      block: isInline ? outer.block : ++blocks,
      isInCell: outer.isInCell || css.display === "table-cell",
      background: opacity > 127 ? background : outer.background,
      isOnImage: css.backgroundImage !== "none" || (opacity <= 127 && outer.isOnImage),
      turn: outer.turn - (matrix ? (Math.atan2(matrix.b, matrix.a) * 180) / Math.PI : 0),
      clip: clipped(outer.clip, element, css),
    };
  }

  // Add the style of the frame's text to `styles` and return its index, or -1 if the text cannot be seen.
  function styleOf(frame) {
    const { css, background, element } = frame;
    const [colour, opacity] = rgba(css.color);
    const size = parseFloat(css.fontSize);
    const isShown = css.visibility === "visible" && (css.display === "contents" || element.checkVisibility());
    if (!isShown || !opacity || size < 2 || (colour === background && !frame.isOnImage)) return -1;
    const angle = frame.turn - (css.writingMode === "horizontal-tb" ? 0 : 90);
    return styles.push([size, css.fontWeight >= 600, css.fontStyle !== "normal", colour, background, angle]) - 1;
  }

  function readText(node, frame) {
    const keepsLines = !["collapse", undefined].includes(frame.css.whiteSpaceCollapse);
    for (const found of node.data.matchAll(/\s+|\S+/g)) {
      if (!found[0].trim()) {
        isSpaced = true;
        if (keepsLines && found[0].includes("\n")) line++;
        continue;
      }
      frame.style ??= styleOf(frame);
      if (frame.style < 0) continue;
      range.setStart(node, found.index);
      range.setEnd(node, found.index + found[0].length);
      const [box] = range.getClientRects();
      const [x, y] = box ? [(box.left + box.right) / 2, (box.top + box.bottom) / 2] : [-1, -1];
      const [left, top, right, bottom] = frame.clip;
      if (box?.width && x > left && x < right && y > top && y < bottom) {
        const edges = [box.left, box.top, box.right, box.bottom];
        words.push([found[0], ...edges, frame.style, isSpaced, frame.block, line, frame.isInCell]);
        isSpaced = false;
      }
    }
  }

  // A table that holds another table only lays out the page. A cell's box takes in half of the spacing around it.
  function readCells(table, css) {
    if (table.querySelector("table")) return;
    const [across, down = across] = css.borderSpacing.split(" ").map((length) => parseFloat(length) / 2);
    const [x, y] = css.borderCollapse === "collapse" ? [0, 0] : [across, down];
    for (const cell of table.querySelectorAll("td, th")) {
      const box = cell.getBoundingClientRect();
      if (box.width) cells.push([box.left - x, box.top - y, box.right + x, box.bottom + y]);
    }
  }

  // Return the children that are rendered, through slots and shadow roots.
  function childrenOf(element) {
    const assigned = element.assignedNodes?.() ?? [];
    if (element.localName === "details" && !element.open) return [...element.querySelectorAll(":scope > summary")];
    return assigned.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
  }

  scrollTo(0, 0);
  const page = { block: 0, isInCell: false, background: 0xffffff, turn: 0, clip: [0, 0, Infinity, Infinity] };
  const stack = [[document.documentElement, page]];
  while (stack.length && words.length <= mostWords) {
    const [node, outer] = stack.pop();
    if (!node) line++;
    else if (node.nodeType === Node.TEXT_NODE) readText(node, outer);
    else if (node.nodeType === Node.ELEMENT_NODE) {
      const css = getComputedStyle(node);
      if (css.display === "none" || css.opacity === "0") continue;
      const frame = inside(outer, node, css);
      if (node.localName === "table") readCells(node, css);
      if (!frame.isInline || node.localName === "br") {
        line++;
        stack.push([null]); // ends the line again after the element's content
      }
      for (const child of childrenOf(node).reverse()) stack.push([child, frame]);
    }
  }
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return JSON.stringify([scrollWidth, scrollHeight, styles, words, cells]);
};
