// The bar under the grid, in which the server describes the selected cell, or sums up several.

import { isEstimate, isProvisional } from "../grid/draft.js";
import { MOST_RUNS, queryFor } from "../grid/saved.js";
import { activeIds, activeName, hasSelection, selectedIds } from "../grid/selection.js";
import { contentAt, draft, filters } from "../grid/view.js";
import { $, LABELS, SIDES, bySide, element, urls } from "../page.js";
import { isSaved } from "./outbox.js";
import { oneAtATime, send } from "./requests.js";

const AFTER_SAVE_MS = 150; // A save and its estimates go first.
const PATIENCE_MS = 300;
const source = $("#get-cell");
let asked;
let described;
let waiting;

const isBlock = () => selectedIds("rows").length * selectedIds("columns").length > 1;

function question() {
  if (!isBlock()) return { row: activeIds().rows, column: activeIds().columns };
  const lines = bySide(selectedIds);
  // Many lines are asked for as one run, from which the filters must take the hidden ones again.
  return { ...queryFor(lines), ...(SIDES.some((side) => lines[side].length > MOST_RUNS) && filters()) };
}

/** Where the server is slow, away or behind the page, the bar must not go on speaking of another cell or value. */
function describeLocally() {
  const line = element("p");
  if (isBlock()) line.append(`${SIDES.map((side) => selectedIds(side).length.toLocaleString("en")).join(" × ")} cells`);
  else if (hasSelection()) {
    const cell = contentAt(activeIds());
    line.append(element("strong", { textContent: activeName() }));
    if (cell.text && cell.kind !== "label") line.append(`: ${isEstimate(cell) ? "about " : ""}${cell.text}`);
    if (isProvisional(cell)) line.append(" (provisional)");
  } else line.append("No cell is selected.");
  $("#selection").replaceChildren(line);
}

function isAheadOfServer() {
  if (isBlock()) return !isSaved();
  const { rows, columns } = activeIds();
  return (
    !hasSelection() || draft.isUnsent(rows, columns) || draft.isUnsent(rows, LABELS) || draft.isUnsent(LABELS, columns)
  );
}

const describe = oneAtATime(async () => {
  if (isAheadOfServer()) return describeLocally();
  asked = question();
  const answer = await send(source, "GET", urls.cell, { target: "#selection", values: asked });
  if (!answer.ok) describeLocally();
});

source.addEventListener("htmx:before:swap", ({ detail: { tasks } }) => {
  if (JSON.stringify(asked) !== JSON.stringify(question())) return void tasks.splice(0);
  clearTimeout(waiting);
});

export function describeSoon() {
  const cell = JSON.stringify(question());
  if (cell !== described) {
    clearTimeout(waiting);
    waiting = setTimeout(describeLocally, PATIENCE_MS);
  }
  described = cell;
  setTimeout(describe, isSaved() ? 0 : AFTER_SAVE_MS);
}
