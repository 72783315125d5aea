// What the page lays over the server's grid: edits on their way, colleagues' changes, the selection.

import { pendingAfter } from "./outbox.js";
import { $, SIDES } from "./page.js";
import { activePlace, isRange, range } from "./selection.js";
import { cellAt, ids, positionOf, renderedCount, view } from "./view.js";

const HIGHLIGHT_MS = 2500;
let highlights = [];
const marked = [];

function cellWithIds(row, column) {
  const place = { rows: positionOf("rows", row), columns: positionOf("columns", column) };
  return SIDES.every((side) => place[side] !== undefined) ? cellAt(place) : undefined;
}

/** Calls `visit` with each rendered cell and its place. */
function eachCell(visit) {
  [...$("#grid").rows].forEach((line, i) => {
    const rows = i ? view.first.rows + i - 1 : -1;
    [...line.cells].forEach((cell, j) => visit(cell, rows, j ? view.first.columns + j - 1 : -1));
  });
}

export function paintPending() {
  growForPendingLines();
  for (const edit of pendingAfter(view.revision)) {
    if (edit.kind === "type") overwrite(cellWithIds(edit.row, edit.column), edit.text, edit.failing);
    if (edit.kind !== "clear") continue;
    const [rows, columns] = SIDES.map((side) => {
      const cleared = new Set(edit[side]);
      return ids(side).map((id) => cleared.has(id));
    });
    eachCell((cell, i, j) => rows[i] && columns[j] && !cell.dataset.estimate && overwrite(cell, "", edit.failing));
  }
}

function overwrite(cell, text, failing) {
  if (!cell) return;
  for (const name of ["data-estimate", "title", "aria-invalid", "aria-label"]) cell.removeAttribute(name);
  cell.className = failing ? "pending unsent" : "pending";
  cell.textContent = text;
}

/** Typing in the spare line makes it real, and there must be another to type in before the server answers. */
function growForPendingLines() {
  const grid = $("#grid");
  const spareCell = () => Object.assign(document.createElement("td"), { className: "spare" });
  const lacks = (side, shown) =>
    view.end[side] === renderedCount(side) &&
    view.first[side] + shown - 2 < ids(side).length &&
    ids(side).length > renderedCount(side);
  while (lacks("rows", grid.rows.length)) {
    grid.tBodies[0].insertRow().append(...[...grid.rows[0].cells].map(spareCell));
    grid.style.setProperty("--rows", ids("rows").length + 1);
  }
  while (lacks("columns", grid.rows[0].cells.length)) {
    for (const line of grid.rows) line.append(spareCell());
    grid.style.setProperty("--columns", ids("columns").length + 1);
  }
}

/** Highlights outlive the swap that brought them, since a second one soon brings the estimates. */
export function paintChanges(changed = []) {
  if (changed.length) {
    highlights.push(changed);
    setTimeout(() => {
      highlights = highlights.filter((keys) => keys !== changed);
      for (const cell of document.querySelectorAll("#grid .changed")) cell.classList.remove("changed");
      paintChanges();
    }, HIGHLIGHT_MS);
  }
  for (const [row, column] of highlights.flat()) cellWithIds(row, column)?.classList.add("changed");
}

export function eraseSelection() {
  for (const cell of marked.splice(0)) {
    cell.removeAttribute("aria-selected");
    cell.removeAttribute("id");
    cell.classList.remove("in-line");
  }
}

export function paintSelection() {
  eraseSelection();
  const { rows, columns } = range();
  const within = ({ first, last }, position) => first <= position && position <= last;
  const mark = (cell, isSelected) => {
    if (isSelected) cell.ariaSelected = "true";
    else cell.classList.add("in-line");
    marked.push(cell);
  };
  eachCell((cell, i, j) => {
    const [inRows, inColumns] = [within(rows, i), within(columns, j)];
    if ((inRows && inColumns) || (inRows && j < 0 && i >= 0) || (inColumns && i < 0 && j >= 0))
      mark(cell, inRows && inColumns);
  });
  $("#grid").classList.toggle("ranged", isRange());
  const active = cellAt(activePlace());
  if (active) active.id = "active";
  // Set afresh each time, or a screen reader would not notice that the id has moved.
  $("#editor").removeAttribute("aria-activedescendant");
  if (active) $("#editor").setAttribute("aria-activedescendant", "active");
}
