// Mouse, fingers and keys on the heatmap: pointing, choosing a cell and zooming. Scrolling is the browser's own.

import { $, SIDES, bySide, clamp, delegate, element } from "../page.js";
import { oneAtATime } from "../sheet/requests.js";
import { frame, inView, lay, map, pointAt, scroller, sizeToHold, zoom, zoomTo } from "./view.js";

const ZOOM_STEP = 1.6;
const DRAG_PIXELS = 6;
const DOUBLE_CLICK_MS = 250;

const [stage, tip, box] = ["#stage", "#plot-hover", "#plot-box"].map($);
const viewStart = () => bySide((side) => inView()[side].start);
let pointed;

/** The place under a pointer, with NaN on a side where it is over the labels. Undefined where there is nothing. */
function placeAt(event) {
  const point = pointAt(event);
  if (Number.isNaN(point.rows) && !frame.flat) {
    // A leaning label lies to the left of its column, as far as it lies above it.
    const { top, left } = scroller.getBoundingClientRect();
    const above = Math.max(top + frame.margin.rows - frame.band - 6 - event.clientY, 0);
    point.columns = pointAt({ clientX: Math.max(event.clientX + above, left), clientY: event.clientY }).columns;
  }
  const place = bySide((side) => Math.floor(point[side]));
  const sides = SIDES.filter((side) => !Number.isNaN(place[side]));
  return sides.length && sides.every((side) => map.lines[side][place[side]]?.id) ? place : undefined;
}

/** Show some names, and HTML from the server under them, beside a pointer. */
export function showTip(names, html, { clientX, clientY }) {
  const lines = names.map((name) => element("span", { textContent: name }));
  tip.replaceChildren(...lines, ...(html ? [element("small", { innerHTML: html })] : []));
  tip.hidden = false;
  const { left, top, width, height } = stage.getBoundingClientRect();
  const [x, y] = [clientX - left, clientY - top];
  const beside = x + 14 + tip.offsetWidth > width ? x - tip.offsetWidth - 14 : x + 14;
  const under = y + 14 + tip.offsetHeight > height ? y - tip.offsetHeight - 14 : y + 14;
  tip.style.translate = `${Math.max(beside, 4)}px ${Math.max(under, 0)}px`;
}

export function hideTip() {
  pointed = undefined;
  tip.hidden = true;
}

function describe(event) {
  const place = placeAt(event);
  if (!place) return hideTip();
  pointed = { place, event };
  const sides = SIDES.filter((side) => place[side] >= 0);
  const words = sides.length > 1 ? map.text("hover", place.rows, place.columns) : "";
  const group = map.groups.columns.find(({ start, end }) => start <= place.columns && place.columns < end);
  showTip([...sides.map((side) => map.lines[side][place[side]].label), ...(group ? [group.name] : [])], words, event);
  if (words === undefined) loadPointed();
}

const loadPointed = oneAtATime(async () => {
  if (!pointed || SIDES.some((side) => !(pointed.place[side] >= 0))) return;
  const around = (side) => ({
    start: Math.max(pointed.place[side] - 6, 0),
    end: Math.min(pointed.place[side] + 7, map.lines[side].length),
  });
  if ((await map.loadTexts(bySide(around))) && pointed) describe(pointed.event);
});

/** About the point under `at`, or else the middle. A side that is already legible waits for the other to be. */
function zoomBy(factor, at) {
  const { left, top } = scroller.getBoundingClientRect();
  const asked = at ? { rows: at.clientY - top, columns: at.clientX - left } : {};
  const offset = bySide((side) =>
    Math.max(asked[side] ?? frame.margin[side] + frame.room[side] / 2, frame.margin[side]),
  );
  const point = bySide((side) => viewStart()[side] + (offset[side] - frame.margin[side]) / frame.cell[side]);
  const isSmall = SIDES.some((side) => frame.cell[side] < frame.usual[side] - 0.01);
  const size = bySide((side) => {
    const wanted = frame.cell[side] * factor;
    if (isSmall && factor > 1) return Math.min(wanted, Math.max(frame.usual[side], frame.cell[side]));
    // Numbers need width more than height.
    return side === "rows" && frame.cell.rows >= frame.usual.rows ? frame.cell.rows * factor ** 0.5 : wanted;
  });
  hideTip();
  zoomTo(size, point, offset);
}

const resetZoom = () => zoomTo(undefined, viewStart());

/** A drag with the mouse zooms to the cells under it. A finger's drag scrolls. */
function listenToDrags() {
  let start;
  let area;
  scroller.addEventListener("pointerdown", (event) => {
    area = undefined;
    const place = event.pointerType === "mouse" && event.button === 0 && event.target !== scroller && placeAt(event);
    start = place && SIDES.every((side) => place[side] >= 0) ? { place, event } : undefined;
  });
  scroller.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch") return;
    if (!event.buttons) start = undefined;
    const distance = start ? Math.hypot(event.clientX - start.event.clientX, event.clientY - start.event.clientY) : 0;
    if (!start || (!area && distance < DRAG_PIXELS)) return describe(event);
    scroller.setPointerCapture(event.pointerId);
    const point = pointAt(event);
    area = bySide((side) => {
      const reached = clamp(Math.floor(point[side] || viewStart()[side]), 0, map.lines[side].length - 1);
      return { start: Math.min(start.place[side], reached), end: Math.max(start.place[side], reached) + 1 };
    });
    hideTip();
    box.hidden = false;
    lay(box, area);
  });
  scroller.addEventListener("lostpointercapture", () => {
    box.hidden = true;
    if (start && area)
      zoomTo(
        sizeToHold(area),
        bySide((side) => area[side].start),
      );
    start = undefined;
  });
  // The click that ends a drag chooses no cell.
  scroller.addEventListener("click", (event) => area && event.stopImmediatePropagation());
}

function listenToPinches() {
  let spread;
  const follow = (event) => {
    if (event.touches.length !== 2) return void (spread = undefined);
    if (event.cancelable) event.preventDefault();
    const [one, other] = event.touches;
    const now = Math.max(Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY), 1);
    const middle = { clientX: (one.clientX + other.clientX) / 2, clientY: (one.clientY + other.clientY) / 2 };
    if (spread) zoomBy(now / spread, middle);
    spread = now;
  };
  for (const type of ["touchstart", "touchmove", "touchend"])
    scroller.addEventListener(type, follow, { passive: false });
  // A trackpad's pinch arrives as this.
  const wheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-clamp(event.deltaY, -25, 25) / 100), event);
  };
  scroller.addEventListener("wheel", wheel, { passive: false });
}

/** While zoomed, a click waits to see whether it starts a double click. If that is slower, the choice is taken back. */
function listenToClicks(choose) {
  let waiting;
  let takeBack;
  scroller.addEventListener("click", (event) => {
    const place = placeAt(event);
    if (event.detail > 1 || !place) return;
    takeBack = undefined;
    describe(event);
    waiting = setTimeout(() => (takeBack = choose(place)), zoom ? DOUBLE_CLICK_MS : 0);
  });
  scroller.addEventListener("dblclick", () => {
    if (!zoom) return;
    clearTimeout(waiting);
    takeBack?.();
    takeBack = undefined;
    hideTip();
    resetZoom();
  });
}

/** `choose` selects the cell at a place, and gives a function that takes that back. */
export function startPointer(choose) {
  listenToDrags();
  listenToPinches();
  listenToClicks(choose);
  scroller.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || hideTip());
  scroller.addEventListener("scroll", hideTip, { passive: true });
  document.addEventListener("pointerdown", ({ target }) => stage.contains(target) || hideTip());
  scroller.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    const direction = { "+": 1, "=": 1, "-": -1 }[key];
    if (direction && !ctrlKey && !metaKey) zoomBy(ZOOM_STEP ** direction);
  });
  delegate("click", "[data-zooms]", ({ dataset }) => zoomBy(ZOOM_STEP ** Number(dataset.zooms)));
  delegate("click", "#fit-all", () => zoomTo("all", { rows: 0, columns: 0 }));
  delegate("click", "#reset-zoom", resetZoom);
}
