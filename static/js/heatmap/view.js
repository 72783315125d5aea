// The heatmap on the page. The browser scrolls it under fixed labels, and Plotly draws a tile: the cells in view and
// some beyond. A point is a place with fractions, where line 0 runs from 0 to 1.

import { $, SIDES, bySide, clamp, element } from "../page.js";
import { oneAtATime } from "../sheet/requests.js";
import { THEMES, cellsFigure, hasRoomForNumbers, markFor, paintMarks } from "./cells.js";
import { LABEL_GAP, LINE_HEIGHT, frameFor, labelStep } from "./frame.js";
import { placesIn } from "./model.js";
import { shortener, widthOf, wrapped } from "./shorten.js";

const BEYOND = 0.75; // How many screens a tile reaches past the view.
const BEYOND_WITH_NUMBERS = 0.3; // Each number is an element, and takes time.
const ZOOM_REST_MS = 90;
const START = { rows: "top", columns: "left" };
const SIZE = { rows: "height", columns: "width" };
const SCROLL = { rows: "scrollTop", columns: "scrollLeft" };

export const scroller = $("#map");
const [sheet, cells, tile, plot, marks] = ["#map-sheet", "#map-cells", "#tile", "#plot", "#plot-marks"].map($);
const labels = bySide((side) => $(`#map-${side}`));
const dark = matchMedia("(prefers-color-scheme: dark)");
export const theme = () => THEMES[dark.matches ? "dark" : "light"];

export let map;
export let frame;
export let zoom; // As `frameFor` takes it.
let shorten;
let painted; // The tile's area, and the size of its cells.
let labelled;
let highlighted = {};
let resting;

const roomNow = () => ({ rows: scroller.offsetHeight, columns: scroller.offsetWidth });
const isSameSize = (one, other) => SIDES.every((side) => Math.abs(one[side] - other[side]) < 0.01);
const covers = (outer, inner) =>
  SIDES.every((side) => outer[side].start <= inner[side].start && outer[side].end >= inner[side].end);

/** The points at which the view starts and ends. */
export const inView = () =>
  bySide((side) => {
    const start = scroller[SCROLL[side]] / frame.cell[side];
    return { start, end: Math.min(start + frame.room[side] / frame.cell[side], map.lines[side].length) };
  });

/** The lines in view, and those within `screens` of it. */
export function areaInView(screens = 0) {
  const view = inView();
  return bySide((side) => {
    const { start, end } = view[side];
    const beyond = screens * (end - start);
    const count = map.lines[side].length;
    return { start: clamp(Math.floor(start - beyond), 0, count - 1), end: clamp(Math.ceil(end + beyond), 1, count) };
  });
}

/** The point under a pointer. On a side where the pointer is over the labels, it is NaN. */
export function pointAt({ clientX, clientY }) {
  const box = scroller.getBoundingClientRect();
  const pixels = { rows: clientY - box.top, columns: clientX - box.left };
  return bySide((side) => {
    const inside = pixels[side] - frame.margin[side];
    return inside < 0 ? NaN : (inside + scroller[SCROLL[side]]) / frame.cell[side];
  });
}

/** Lay an element over an area. */
export function lay(box, area) {
  for (const side of SIDES) {
    box.style[START[side]] = `${area[side].start * frame.cell[side]}px`;
    box.style[SIZE[side]] = `${(area[side].end - area[side].start) * frame.cell[side]}px`;
  }
}

function layOut() {
  frame = frameFor(map, roomNow(), zoom);
  for (const side of SIDES) {
    sheet.style.setProperty(`--${side}-margin`, `${frame.margin[side]}px`);
    sheet.style.setProperty(`--${side}-cell`, `${frame.cell[side]}px`);
    cells.style[SIZE[side]] = `${map.lines[side].length * frame.cell[side]}px`;
  }
  sheet.style.setProperty("--band", `${frame.band}px`);
  sheet.classList.toggle("slanted", !frame.flat);
  labelled = undefined;
  const fits = (size) => isSameSize(frame.cell, size);
  $("#panel").toggleAttribute("data-zoomed", !fits(frame.usual));
  $("#panel").toggleAttribute("data-fits", fits(frame.fit));
}

function scrollToPoint(point) {
  for (const side of SIDES) scroller[SCROLL[side]] = Math.round(point[side] * frame.cell[side]);
}

/** Show a heatmap, or the same one in a new room, from the point `start`. */
export function show(newMap, newZoom, start) {
  if (newMap !== map) shorten = bySide((side) => shortener(newMap.lines[side].map(({ label }) => label)));
  map = newMap;
  zoom = newZoom;
  layOut();
  scrollToPoint(start);
  drawLabels();
  painted = undefined;
  return paint();
}

/** Zoom, keeping the point that is `offset` pixels into the scroller there. The old tile stretches until the zoom rests. */
export function zoomTo(newZoom, point, offset) {
  zoom = newZoom;
  layOut();
  if (zoom && zoom !== "all") zoom = isSameSize(frame.cell, frame.usual) ? undefined : frame.cell;
  scrollToPoint(bySide((side) => point[side] - (offset ? offset[side] - frame.margin[side] : 0) / frame.cell[side]));
  drawLabels();
  placeTile();
  clearTimeout(resting);
  resting = setTimeout(() => {
    resting = undefined;
    paint();
  }, ZOOM_REST_MS);
  scroller.dispatchEvent(new Event("moved"));
}

/** The size of a cell at which the view holds just these points. Labels take room that depends on it. */
export function sizeToHold(area, held = map) {
  const sizeIn = ({ room }) => bySide((side) => room[side] / (area[side].end - area[side].start));
  return sizeIn(frameFor(held, roomNow(), sizeIn(frameFor(held, roomNow()))));
}

export function reveal(place) {
  const view = inView();
  scrollToPoint(
    bySide((side) => {
      const { start, end } = view[side];
      return place[side] < 0 ? start : Math.min(Math.max(start, place[side] + 1 - (end - start)), place[side]);
    }),
  );
}

function placeTile() {
  if (!painted) return;
  const stretch = bySide((side) => frame.cell[side] / painted.cell[side]);
  const start = bySide((side) => Math.round(painted.area[side].start * frame.cell[side]));
  tile.style.transform = `translate(${start.columns}px, ${start.rows}px) scale(${stretch.columns}, ${stretch.rows})`;
}

const paint = oneAtATime(async () => {
  const [drawn, { cell }] = [map, frame];
  const wantsNumbers = hasRoomForNumbers(map, cell);
  const area = areaInView(wantsNumbers ? BEYOND_WITH_NUMBERS : BEYOND);
  const withNumbers = wantsNumbers && map.hasTexts(area);
  const mark = withNumbers ? "numbers" : markFor(cell);
  const size = bySide((side) => Math.round((area[side].end - area[side].start) * cell[side]));
  const { data, layout } = cellsFigure(map, area, theme(), withNumbers);
  // Plotly draws nothing under 10 pixels.
  const [width, height] = [size.columns, size.rows].map((pixels) => Math.max(pixels, 10));
  paintMarks(marks, map, area, cell, theme(), mark, devicePixelRatio);
  Object.assign(tile.style, { width: `${size.columns}px`, height: `${size.rows}px` });
  painted = { area, cell };
  placeTile();
  $("#panel").dataset.mark = mark;
  await Plotly.react(plot, data, { ...layout, width, height }, { staticPlot: true });
  if (wantsNumbers && !withNumbers)
    drawn.loadTexts(areaInView(1)).then((isLoaded) => isLoaded && drawn === map && paint());
});

function drawLabels() {
  labelled = areaInView(1);
  for (const side of SIDES) {
    const step = labelStep(side, frame.cell[side]);
    const places = placesIn(labelled[side]).filter((place) => place % step === step >> 1);
    labels[side].replaceChildren(...places.map((place) => labelAt(side, place)).filter(Boolean));
  }
  for (const { name, start, end } of map.groups.columns) {
    const band = element("div", { className: "band" });
    band.append(element("b", { textContent: name }));
    band.style.cssText = `--place: ${start}; --length: ${end - start}`;
    labels.columns.append(band);
  }
  highlight(highlighted);
}

/** A tall row's label takes a second line before it gives up a word. */
function fitted(side, label, room) {
  if (side === "rows" && frame.cell.rows > 2 * LINE_HEIGHT) {
    for (const text of [label, shorten.rows(label, 1.6 * room)]) {
      const lines = wrapped(text, room);
      if (lines.length <= 2 && lines.every((line) => widthOf(line) <= room)) return lines.join(" \n");
    }
  }
  return shorten[side](label, room);
}

function labelAt(side, place) {
  const { id, label } = map.lines[side][place];
  if (!label) return undefined;
  const room = side === "rows" ? frame.margin.columns - 2 * LABEL_GAP + 1 : (frame.slantRoom ?? widthOf(label));
  const made = element(id ? "span" : "b", { textContent: id ? fitted(side, label, room) : label });
  made.dataset.id = id;
  made.style.setProperty("--place", place);
  return made;
}

/** Set off the labels of the lines with these ids. */
export function highlight(ids) {
  highlighted = ids;
  for (const side of SIDES)
    for (const label of labels[side].querySelectorAll("span"))
      label.classList.toggle("chosen", Number(label.dataset.id) === ids[side]);
}

function afterScroll() {
  if (!map || !scroller.offsetWidth) return;
  if (!covers(labelled, areaInView(0.3))) drawLabels();
  if (painted && !resting && !covers(painted.area, areaInView(0.1))) paint();
  scroller.dispatchEvent(new Event("moved"));
}

scroller.addEventListener("scroll", afterScroll, { passive: true });
dark.addEventListener("change", () => map && scroller.offsetWidth && paint());
