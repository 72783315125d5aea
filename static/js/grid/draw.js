// Lays the view's cells into the grid's elements, and marks the selection and colleagues' changes on them.
// The elements are changed in place, in the markup of templates/parts/grid.html.

import { $, LABELS, SIDES, bySide, element } from "../page.js";
import { labelParts } from "./labels.js";
import { factOf, saved } from "./saved.js";
import { activePlace, hasSelection, isRange, range } from "./selection.js";
import { contentAt, draft, idAt, ids, inView, lastPosition, measure, positionOf, startsGroup } from "./view.js";
import { chosenWidth } from "./widths.js";

const WHOLE_UP_TO_CELLS = 2500;
const HIGHLIGHT_MS = 2500;
const grid = $("#grid");
const looks = new WeakMap(); // What each element was last made to show.
const marked = [];
let drawn;
let highlights = [];

/** Whether scrolling has come near the edge of what is drawn. */
export function needsDrawing() {
  const wanted = inView(0.15);
  return SIDES.some((side) => wanted[side].start < drawn[side].start || wanted[side].end > drawn[side].end);
}

export function drawCells() {
  const isWhole = saved.isWhole && ids("rows").length * ids("columns").length <= WHOLE_UP_TO_CELLS;
  drawn = isWhole ? bySide((side) => ({ start: 0, end: lastPosition(side) + 1 })) : inView(0.6);
  const [rows, columns] = SIDES.map((side) => {
    const { start, end } = drawn[side];
    return [-1, ...Array.from({ length: end - start }, (_, step) => start + step)];
  });
  const { labels, line, startOf } = measure().columns;
  const widths = { rows: labels - parseFloat(getComputedStyle(grid).getPropertyValue("--facts")), columns: line };
  const body = grid.tBodies[0];
  while (grid.rows.length > rows.length) body.deleteRow(-1);
  while (grid.rows.length < rows.length) body.insertRow().setAttribute("role", "row");
  const placed = columns.map(placedColumn);
  [...grid.rows].forEach((row, place) => drawRow(row, rows[place], placed, widths));

  grid.style.setProperty("--top", drawn.rows.start);
  grid.style.setProperty("--left", `${startOf(drawn.columns.start)}px`);
  grid.setAttribute("aria-rowcount", lastPosition("rows") + 2);
  grid.setAttribute("aria-colcount", lastPosition("columns") + 2);
  grid.setAttribute("aria-busy", saved.fit === "running");
  grid.dataset.state = JSON.stringify({ revision: saved.revision, fit: saved.fit });
  const missing = SIDES.find((side) => lastPosition(side) < 0);
  Object.assign($("#no-lines"), { hidden: !missing, textContent: missing ? `No ${missing} to show.` : "" });
  explainProvisional();
  markHighlights();
}

/** The words are put in, and not just shown, since a screen reader announces only that. */
function explainProvisional() {
  const note = $("#provisional");
  const isDue = saved.fit === "running" && Boolean(grid.querySelector("[data-provisional]"));
  if (isDue !== note.hasChildNodes())
    note.replaceChildren(...(isDue ? [$("#provisional-note").content.cloneNode(true)] : []));
}

function drawRow(row, position, columns, widths) {
  if (row.getAttribute("aria-rowindex") !== String(position + 2)) row.setAttribute("aria-rowindex", position + 2);
  while (row.cells.length > columns.length) row.deleteCell(-1);
  const rowId = idAt("rows", position);
  let cell = row.firstElementChild;
  for (const { id, index, style } of columns) {
    const look = lookOf(rowId, id, widths);
    look.attributes["aria-colindex"] = index;
    look.attributes.style = style;
    cell = drawCell(cell ?? row.insertCell(), look).nextElementSibling;
  }
}

function placedColumn(position) {
  const id = idAt("columns", position);
  const width = position >= 0 && chosenWidth(id);
  return { id, index: String(position + 2), style: width && `--column: ${width}px` };
}

function lookOf(row, column, widths) {
  const { kind, text, estimate, about, n, title, rounded, range, isProvisional } = contentAt({
    rows: row,
    columns: column,
  });
  if (kind === "spare") {
    const invitation = row === LABELS ? "New column" : column === LABELS ? "New row" : undefined;
    return { tag: "TD", attributes: { class: kind, "aria-label": invitation }, text };
  }
  const unsent = draft.isUnsent(row, column) ? " unsent" : "";
  if (kind !== "label") {
    const attributes = {
      role: "gridcell",
      class: kind + unsent,
      title: rounded && rounded !== text ? text : title,
      "data-estimate": estimate,
      "data-provisional": isProvisional && "true",
      "aria-description": isProvisional && "Provisional estimate",
      "data-about": about,
      "data-n": n,
      "data-range": range,
    };
    if (kind === "unreadable") attributes["aria-invalid"] = "true";
    if (kind === "unknown") attributes["aria-label"] = "Not loaded";
    return { tag: "TD", attributes, text: rounded ?? text };
  }
  if (row === column && !text) return { tag: "TD", attributes: {}, text };
  const side = column === LABELS ? "rows" : "columns";
  const parts = labelParts(side, text, (side === "columns" && chosenWidth(column)) || widths[side]);
  const role = row === LABELS ? "columnheader" : "rowheader";
  const facts = saved.facts
    .map((fact) => factOf(fact, row || column))
    .filter(Boolean)
    .join(" · ");
  const classes = `${parts.length > 1 ? "parted" : ""}${unsent}${startsGroup(side, row || column) ? " group-start" : ""}`;
  const attributes = { role, title: facts ? `${text}\n${facts}` : text, class: classes, "data-facts": facts };
  return { tag: "TH", attributes, parts };
}

/** Touches only what differs from its last look, as every touch costs style and layout. Returns the element. */
function drawCell(found, look) {
  const cell = found.tagName === look.tag ? found : element(look.tag);
  if (cell !== found) found.replaceWith(cell);
  const last = looks.get(cell) ?? lookFromServer(cell);
  for (const name in last.attributes) if (!(name in look.attributes)) cell.removeAttribute(name);
  for (const name in look.attributes) {
    const value = look.attributes[name];
    if (value === last.attributes[name]) continue;
    if (value) cell.setAttribute(name, value);
    else cell.removeAttribute(name);
  }
  if (look.parts) {
    if (look.parts.join("\0") !== last.parts?.join("\0"))
      cell.replaceChildren(...look.parts.map((textContent) => element("span", { textContent })));
  } else if (look.text !== last.text) cell.textContent = look.text;
  looks.set(cell, look);
  return cell;
}

const lookFromServer = (cell) => ({
  attributes: Object.fromEntries(cell.getAttributeNames().map((name) => [name, cell.getAttribute(name)])),
  text: cell.childElementCount ? undefined : cell.textContent,
});

/** The element at a place, if it is drawn. */
export function cellAt(place) {
  const [i, j] = SIDES.map((side) => {
    const { start } = drawn[side];
    return place[side] < 0 ? 0 : place[side] >= start ? place[side] - start + 1 : -1;
  });
  return grid.rows[i]?.cells[j];
}

/** The ids may come in either order. */
function cellOf(one, other) {
  const isSwapped = draft.sideOf(one) === "columns" || draft.sideOf(other) === "rows";
  const lines = isSwapped ? { rows: other, columns: one } : { rows: one, columns: other };
  return cellAt(bySide((side) => positionOf(side, lines[side])));
}

function markHighlights() {
  for (const cell of grid.querySelectorAll(".changed")) cell.classList.remove("changed");
  for (const [one, other] of highlights.flat()) cellOf(one, other)?.classList.add("changed");
}

/** Highlights outlive the drawing that brought them, since a second one soon brings the estimates. */
export function highlight(keys) {
  if (!keys.length) return;
  highlights.push(keys);
  setTimeout(() => {
    highlights = highlights.filter((each) => each !== keys);
    markHighlights();
  }, HIGHLIGHT_MS);
}

export function drawSelection() {
  for (const cell of marked.splice(0)) {
    cell.removeAttribute("aria-selected");
    cell.removeAttribute("id");
    cell.classList.remove("in-line");
  }
  // Set afresh each time, or a screen reader would not notice that the id has moved.
  $("#editor").removeAttribute("aria-activedescendant");
  if (!hasSelection()) return;
  const [rows, columns] = SIDES.map((side) => {
    const { first, last } = range()[side];
    const start = Math.max(first, drawn[side].start);
    const inside = Array.from({ length: Math.min(last + 1, drawn[side].end) - start }, (_, step) => start + step);
    return first < 0 ? [-1, ...inside] : inside;
  });
  for (const i of rows) for (const j of columns) mark(i, j).setAttribute("aria-selected", "true");
  if (columns[0] !== -1) for (const i of rows) if (i >= 0) mark(i, -1).classList.add("in-line");
  if (rows[0] !== -1) for (const j of columns) if (j >= 0) mark(-1, j).classList.add("in-line");
  grid.classList.toggle("ranged", isRange());
  const active = cellAt(activePlace());
  if (!active) return;
  active.id = "active";
  $("#editor").setAttribute("aria-activedescendant", "active");
}

function mark(rows, columns) {
  marked.push(cellAt({ rows, columns }));
  return marked.at(-1);
}
