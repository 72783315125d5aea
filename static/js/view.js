// The grid as last rendered, plus the lines that unsent edits add. A place is { rows, columns }; -1 is the labels.

import { pendingAfter } from "./outbox.js";
import { $, LABELS, bySide, canEdit, on } from "./page.js";

export const scroller = $("#scroller");
export const view = {};
let rendered;
let lines;

/** Take in the grid that is now in the page. */
export function readGrid() {
  Object.assign(view, JSON.parse($("#grid").dataset.state));
  rendered = view.ids;
  addPendingLines();
}

function addPendingLines() {
  const pending = pendingAfter(view.revision);
  lines = bySide((side) => {
    const added = pending.map((edit) => edit[`new_${side}`]).filter((id) => id && !rendered[side].includes(id));
    return added.length ? [...rendered[side], ...added] : rendered[side];
  });
}

on("posted", addPendingLines);

export const ids = (side) => lines[side];
export const renderedCount = (side) => rendered[side].length;
export const lastPosition = (side) => lines[side].length - (canEdit && view.spare[side] ? 0 : 1);

/** Undefined for the spare line. */
export const idAt = (side, position) => (position < 0 ? LABELS : lines[side][position]);

export function positionOf(side, id) {
  if (id === LABELS) return -1;
  const position = lines[side].indexOf(id);
  return position < 0 ? undefined : position;
}

/** The element at a place, if it is inside the window that `table` holds. */
export function cellAt({ rows, columns }, table = $("#grid"), first = view.first) {
  const index = (position, start) => (position < 0 ? 0 : position < start ? -1 : position - start + 1);
  return table.rows[index(rows, first.rows)]?.cells[index(columns, first.columns)];
}

/** In pixels: the size of the labels, of one line, of the scroller, and how far it is scrolled. */
export function measure() {
  const corner = $("#grid").rows[0].cells[0];
  const style = getComputedStyle($("#grid"));
  const pixels = (name) => parseFloat(style.getPropertyValue(name));
  return {
    rows: {
      labels: corner.offsetHeight,
      line: pixels("--row"),
      room: scroller.clientHeight,
      scroll: scroller.scrollTop,
    },
    columns: {
      labels: corner.offsetWidth,
      line: pixels("--column"),
      room: scroller.clientWidth,
      scroll: scroller.scrollLeft,
    },
  };
}

export function reveal(place) {
  const sizes = measure();
  const scroll = bySide((side) => {
    const { labels, line, room, scroll } = sizes[side];
    const start = place[side] * line;
    return place[side] < 0 ? scroll : Math.min(Math.max(scroll, labels + start + line - room), start);
  });
  scroller.scrollTo(scroll.columns, scroll.rows);
}

/** The positions in view, widened by `margin` screens on each side. */
export function inView(margin = 0) {
  const sizes = measure();
  return bySide((side) => {
    const { labels, line, room, scroll } = sizes[side];
    const span = Math.max(room - labels, line);
    return {
      start: Math.max(Math.floor((scroll - margin * span) / line), 0),
      end: Math.ceil((scroll + (1 + margin) * span) / line),
    };
  });
}
