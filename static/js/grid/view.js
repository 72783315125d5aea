// What the grid shows, and where: the draft's lines that pass the filters. A place is { rows, columns }, and
// position -1 is the labels. Cells have fixed sizes, so pixels follow from positions.

import { $, LABELS, SIDES, SPARE, bySide, canEdit, emit, remember } from "../page.js";
import { Draft } from "./draft.js";
import { factOf, positionsIn, saved, savedLabel } from "./saved.js";
import { compareLabels } from "./text.js";
import { chosenWidth, columnOffsets, evenOffsets } from "./widths.js";

export const scroller = $("#scroller");
export let draft;
let shown;
let passed = new Set(); // A line that has passed the filters stays in view until they change, whatever is typed in it.

export const filters = () => Object.fromEntries(new FormData($("#filters")));
const sought = (side) => filters()[`find_${side}`].trim().toLowerCase();
const factsAbout = (side) => saved.facts.filter((fact) => fact.side === side);
const groupingOf = (side) => factsAbout(side).find(({ name }) => name === filters().group);
const requiredOf = (side) =>
  factsAbout(side)
    .map((fact) => [fact, filters()[`fact.${fact.name}`]])
    .filter(([, value]) => value);
export const isFiltered = (side) =>
  Boolean(sought(side) || filters().hide_empty || requiredOf(side).length || groupingOf(side));

/** The position of the line whose whole label is what Find looks for, if one is shown. */
export function exactMatch(side) {
  const text = sought(side);
  const position = text ? ids(side).findIndex((id) => draft.label(id).toLowerCase() === text) : -1;
  return position < 0 ? undefined : position;
}

/** Start again from the saved table. */
export function replay(edits) {
  draft = new Draft();
  for (const edit of edits) draft.play(edit);
  applyFilters();
}

export function play(edit) {
  draft.play(edit);
  applyFilters();
}

function applyFilters() {
  shown = bySide((side) => {
    if (!isFiltered(side)) return { ids: draft.ids[side], hasSpare: canEdit };
    const text = sought(side);
    const hidesEmpty = filters().hide_empty;
    const isHidden = (id) => hidesEmpty && saved.emptyLines.has(id) && !draft.written.has(id);
    const required = requiredOf(side);
    const hasFacts = (id) => required.every(([fact, value]) => factOf(fact, id) === value);
    const passes = (id) => draft.label(id).toLowerCase().includes(text) && !isHidden(id) && hasFacts(id);
    const ids = draft.ids[side].filter((id) => passed.has(id) || passes(id));
    for (const id of ids) passed.add(id);
    const grouping = groupingOf(side);
    return { ids: grouping ? grouped(ids, grouping) : ids, hasSpare: false, grouping };
  });
}

/** The lines of which the fact is not known come last. */
function grouped(ids, fact) {
  const groups = Map.groupBy(ids, (id) => factOf(fact, id));
  return [...groups.keys()]
    .sort((one, other) => !one - !other || compareLabels(one, other))
    .flatMap((value) => groups.get(value));
}

export function startsGroup(side, id) {
  const { ids, grouping } = shown[side];
  const before = grouping && ids[positionsIn(ids).get(id) - 1];
  return Boolean(before) && factOf(grouping, before) !== factOf(grouping, id);
}

/** Show lines that this page is about to add, whatever the filters. */
export const letPass = (ids) => ids.forEach((id) => passed.add(id));

export function filtersChanged() {
  for (const { name } of $("#filters").elements) remember(name, filters()[name]);
  passed = new Set();
  applyFilters();
  emit("filtered");
}

export function clearFilters() {
  if (!SIDES.some(isFiltered)) return;
  for (const input of $("#filters").elements)
    Object.assign(input, input.type === "checkbox" ? { checked: false } : { value: "" });
  filtersChanged();
}

export const ids = (side) => shown[side].ids;
export const lastPosition = (side) => ids(side).length - (shown[side].hasSpare ? 0 : 1);
export const idAt = (side, position) => (position < 0 ? LABELS : (ids(side)[position] ?? SPARE));

/** Undefined for a line that is not shown. */
export function positionOf(side, id) {
  if (id === LABELS) return -1;
  if (id === SPARE) return shown[side].hasSpare ? ids(side).length : undefined;
  return positionsIn(ids(side)).get(id);
}

/** What is written where two lines cross, be it a cell or a label. */
export function contentAt({ rows: row, columns: column }) {
  if (row === SPARE || column === SPARE) return { kind: "spare", text: "" };
  if (row !== LABELS && column !== LABELS) return draft.cell(row, column);
  return { kind: "label", text: row === column ? draft.texts.corner : draft.label(row || column) };
}

/** In pixels: the size of the labels, of a usual line, of the scroller, how far it is scrolled, and the lines' offsets. */
export function measure() {
  const corner = $("#grid").rows[0].cells[0];
  const style = getComputedStyle($("#grid"));
  const pixels = (name) => parseFloat(style.getPropertyValue(name));
  const row = pixels("--row") + pixels("--range");
  return {
    rows: {
      ...evenOffsets(row),
      labels: corner.offsetHeight,
      line: row,
      room: scroller.clientHeight,
      scroll: scroller.scrollTop,
    },
    columns: {
      ...columnOffsets(ids("columns"), pixels("--column")),
      labels: corner.offsetWidth,
      line: pixels("--column"),
      room: scroller.clientWidth,
      scroll: scroller.scrollLeft,
    },
  };
}

/** Where a cell starts on each side, and its size, in pixels from the grid's corner. */
export function boxOf(place) {
  const sizes = measure();
  return bySide((side) => {
    const { labels, scroll, startOf } = sizes[side];
    if (place[side] < 0) return { start: scroll, size: labels };
    return { start: labels + startOf(place[side]), size: startOf(place[side] + 1) - startOf(place[side]) };
  });
}

/** Give the grid the size of its lines, drawn or not, so that any of them can be scrolled to. */
export function sizeGrid() {
  const { style } = $("#grid");
  for (const [name, value] of saved.sizes) style.setProperty(name, value);
  for (const side of SIDES) style.setProperty(`--${side}`, lastPosition(side) + 1);
  const { startOf } = columnOffsets(ids("columns"), parseFloat(style.getPropertyValue("--column")));
  style.setProperty("--across", `${startOf(lastPosition("columns") + 1)}px`);
  style.setProperty("--label-chosen", chosenWidth(LABELS) ? `min(${chosenWidth(LABELS)}px, 75cqw)` : "");
}

export function reveal(place) {
  const sizes = measure();
  const scroll = bySide((side) => {
    const { labels, room, scroll, startOf } = sizes[side];
    const least = labels + startOf(place[side] + 1) - room;
    return place[side] < 0 ? scroll : Math.min(Math.max(scroll, least), startOf(place[side]));
  });
  scroller.scrollTo(scroll.columns, scroll.rows);
}

/** After the scroller has lost height, as to a new note: show the place again if that is what hid it. */
export function keepInView(place, earlierHeight) {
  const { start, size } = boxOf(place).rows;
  const bottom = start + size - scroller.scrollTop;
  if (bottom > scroller.clientHeight && bottom <= earlierHeight + 1) reveal({ rows: place.rows, columns: -1 });
}

/** The positions in view, widened by `margin` screens on each side. */
export function inView(margin = 0) {
  const sizes = measure();
  return bySide((side) => {
    const { labels, line, room, scroll, positionAt } = sizes[side];
    const span = Math.max(room - labels, line);
    const end = Math.min(positionAt(scroll + (1 + margin) * span - 0.01) + 1, lastPosition(side) + 1);
    return { start: Math.min(Math.max(positionAt(scroll - margin * span), 0), end), end };
  });
}

/** The ids of the lines in view that the server knows. */
export function savedInView(margin) {
  const spans = inView(margin);
  const isSaved = (id) => savedLabel(id) !== undefined;
  return bySide((side) => ids(side).slice(spans[side].start, spans[side].end).filter(isSaved));
}

/** Of the lines in view that this page has added, the positions that they will have on the server. */
export function addedInView(side, margin) {
  const { start, end } = inView(margin)[side];
  const added = ids(side)
    .slice(start, end)
    .filter((id) => savedLabel(id) === undefined);
  return added.map((id) => draft.ids[side].indexOf(id));
}
