// The bar under the grid, in which the server describes the selected cell.

import { isEstimate } from "../grid/draft.js";
import { activeIds, activeName, hasSelection } from "../grid/selection.js";
import { contentAt, draft } from "../grid/view.js";
import { $, LABELS, element, urls } from "../page.js";
import { isSaved } from "./outbox.js";
import { oneAtATime, send } from "./requests.js";

const AFTER_SAVE_MS = 150; // A save and its estimates go first.
const PATIENCE_MS = 300;
const source = $("#get-cell");
let asked;
let described;
let waiting;

/** Where the server is slow, away or behind the page, the bar must not go on speaking of another cell or value. */
function describeLocally() {
  const line = element("p");
  if (hasSelection()) {
    const cell = contentAt(activeIds());
    line.append(element("strong", { textContent: activeName() }));
    if (cell.text && cell.kind !== "label") line.append(`: ${isEstimate(cell) ? "about " : ""}${cell.text}`);
  } else line.append("No cell is selected.");
  $("#selection").replaceChildren(line);
}

function isAheadOfServer() {
  const { rows, columns } = activeIds();
  return (
    !hasSelection() || draft.isUnsent(rows, columns) || draft.isUnsent(rows, LABELS) || draft.isUnsent(LABELS, columns)
  );
}

const describe = oneAtATime(async () => {
  if (isAheadOfServer()) return describeLocally();
  asked = activeIds();
  const values = { row: asked.rows, column: asked.columns };
  const answer = await send(source, "GET", urls.cell, { target: "#selection", values });
  if (!answer.ok) describeLocally();
});

source.addEventListener("htmx:before:swap", ({ detail: { tasks } }) => {
  if (JSON.stringify(asked) !== JSON.stringify(activeIds())) return void tasks.splice(0);
  clearTimeout(waiting);
});

export function describeSoon() {
  const cell = JSON.stringify(activeIds());
  if (cell !== described) {
    clearTimeout(waiting);
    waiting = setTimeout(describeLocally, PATIENCE_MS);
  }
  described = cell;
  setTimeout(describe, isSaved() ? 0 : AFTER_SAVE_MS);
}
