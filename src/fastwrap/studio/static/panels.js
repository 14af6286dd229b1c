// Panels that can be resized, by dragging or with the arrow keys.

import { byId } from "./dom.js";

const STEP = 20;

function resizable(handle, variable, sizeAt, sizeNow, [shrinks, grows], room) {
  const set = (size) => document.body.style.setProperty(variable, `${Math.max(80, Math.min(size, room() - 200))}px`);
  handle.onpointerdown = (event) => (event.preventDefault(), handle.setPointerCapture(event.pointerId));
  handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && set(sizeAt(event));
  handle.onkeydown = ({ key }) => [shrinks, grows].includes(key) && set(sizeNow() + (key === grows ? STEP : -STEP));
}

export function makePanelsResizable() {
  const side = () => document.querySelector("aside").offsetWidth;
  resizable(byId("side-handle"), "--side", ({ x }) => x, side, ["ArrowLeft", "ArrowRight"], () => innerWidth);
  resizable(byId("output-handle"), "--output", ({ y }) => innerHeight - y, () => byId("output").offsetHeight, ["ArrowDown", "ArrowUp"], () => innerHeight);
}
