// The Heatmap tab's drawing: loads Plotly, keeps the view in the address, and follows the grid's selection.

import { commit, returnFocus } from "../grid/editor.js";
import { activeIds, goToIds } from "../grid/selection.js";
import { $, SIDES, bySide, delegate, element, on, remember, remembered, urls } from "../page.js";
import { showLayers } from "../sheet/layers.js";
import { tell } from "../sheet/notices.js";
import { drawLine, showLine } from "./line.js";
import { Heatmap } from "./model.js";
import { download } from "./picture.js";
import { hideTip, startPointer } from "./pointer.js";
import { frame, highlight, inView, lay, map, reveal, scroller, show, sizeToHold, zoom } from "./view.js";

const AT_REST_MS = 250; // Browsers limit how often the address may change.
const TOP_LEFT = { rows: 0, columns: 0 };

const [stage, cursor] = ["#stage", "#plot-cursor"].map($);
const isDrawn = () => map && !stage.hidden && !stage.hasAttribute("data-loading");
const room = () => `${scroller.offsetWidth} ${scroller.offsetHeight}`;
let plotly;
let resting;
let left; // The zoom, the start and the room as they last were. A hidden scroller forgets its place.

/** Resolves to whether it could be loaded. */
export const loadPlotly = () =>
  (plotly ??= new Promise((resolve) => {
    const onerror = () => resolve(Boolean((plotly = undefined)));
    const onload = () => resolve(true);
    document.head.append(element("script", { src: urls.plotly, onload, onerror }));
  }));

export function showPlot(isShown) {
  stage.hidden = !isShown;
  stage.toggleAttribute("data-loading", true);
}

export async function drawPlot(source) {
  stage.hidden = !source;
  if (!source) return;
  const next = new Heatmap(source);
  stage.removeAttribute("data-loading");
  showLine(Boolean(next.sequence));
  hideTip();
  const isKept = map?.zoom === next.zoom;
  const view = !map
    ? viewInAddress(next)
    : isKept
      ? left
      : { zoom: zoom === "all" ? zoom : undefined, start: TOP_LEFT };
  await redraw(next, view);
}

async function redraw(drawn, view) {
  const painting = show(drawn, view.zoom, view.start);
  highlight(activeIds());
  afterMove();
  await painting;
  drawLine();
}

/** `zoom` is "all", or the left, right, bottom and top of the view, with the middle of the first line at 0. */
function viewInAddress(drawn) {
  const numbers = (name) => (remembered(name) ?? "").split("_").map(parseFloat);
  if (remembered("zoom") === "all") return { zoom: "all", start: TOP_LEFT };
  const [x0, x1, y1, y0] = numbers("zoom").map((end) => end + 0.5);
  const area = { rows: { start: y0, end: y1 }, columns: { start: x0, end: x1 } };
  const holdsLines = (side) => area[side].start < Math.min(area[side].end, drawn.lines[side].length);
  if (SIDES.every(holdsLines)) return { zoom: sizeToHold(area, drawn), start: { rows: y0, columns: x0 } };
  const [rows, columns] = numbers("scroll");
  return { start: { rows: rows || 0, columns: columns || 0 } };
}

function afterMove() {
  if (!isDrawn()) return;
  const { rows, columns } = inView();
  left = { zoom, start: { rows: rows.start, columns: columns.start }, room: room() };
  placeCursor();
  const joined = (numbers) => numbers.map((number) => Number(number.toFixed(2))).join("_");
  const ends = joined([columns.start, columns.end, rows.end, rows.start].map((end) => end - 0.5));
  clearTimeout(resting);
  resting = setTimeout(() => {
    remember("zoom", zoom && (zoom === "all" ? zoom : ends));
    remember("scroll", !zoom && rows.start + columns.start > 0 && joined([rows.start, columns.start]));
  }, AT_REST_MS);
}

/** The place of the grid's selected cell; -1 on a side where its line is not drawn. */
function selectedPlace() {
  const ids = activeIds();
  const panel = map.panels.findIndex(isChosen); // While the grid pools the layers, its cell is in none of them.
  const isSelected = (side) => (line, place) =>
    line.id === ids[side] && (side === "rows" || map.panelOf(place) === panel);
  return bySide((side) => (map.extent === "overview" ? -1 : map.lines[side].findIndex(isSelected(side))));
}

const isChosen = (query) => Object.entries(query).every(([name, value]) => remembered(name) === value);

/** An element of our own: a Plotly shape would redraw the figure at every arrow key. */
function placeCursor() {
  const place = selectedPlace();
  cursor.hidden = SIDES.some((side) => place[side] < 0);
  lay(
    cursor,
    bySide((side) => ({ start: place[side], end: place[side] + 1 })),
  );
}

function followSelection() {
  if (!isDrawn()) return;
  placeCursor();
  highlight(activeIds());
  if (map.extent === "whole" && !zoom) reveal(selectedPlace()); // A zoom stays where it was put.
  drawLine();
}

/** A label selects its line, and keeps the selection's other one. */
function choose(place) {
  const before = activeIds();
  const ids = map.idsAt(place);
  commit();
  if (place.columns >= 0) showLayers(map.panels[map.panelOf(place.columns)]);
  goToIds(bySide((side) => ids[side] ?? before[side]));
  returnFocus();
  return () => goToIds(before);
}

/** When zoomed in, the picture is of the cells that are mostly in view. */
async function savePicture(button) {
  const view = inView();
  const isZoomedIn = SIDES.some((side) => frame.cell[side] > frame.usual[side] + 0.01);
  const mostly = (side) => {
    const start = Math.min(Math.round(view[side].start), map.lines[side].length - 1);
    return { start, end: Math.max(Math.round(view[side].end), start + 1) };
  };
  button.disabled = true;
  try {
    await download(map, isZoomedIn ? bySide(mostly) : map.whole, button.dataset.image);
  } catch {
    tell("This browser could not make a picture of that size. Zoom in, or narrow the table with Find.");
  } finally {
    button.disabled = false;
  }
}

export function startPlot() {
  startPointer(choose);
  delegate("click", "[data-image]", savePicture);
  on("selected", followSelection);
  scroller.addEventListener("moved", afterMove);
  new ResizeObserver(() => isDrawn() && left.room !== room() && redraw(map, left)).observe(scroller);
}
