// Copy, cut and paste, through clipboard events: `navigator.clipboard` does not exist over plain HTTP.

import { markAsOurs, pasted } from "../flavours.js";
import { LABELS, SIDES, bySide, canEdit, element, randomId } from "../page.js";
import { fetchCellsNow } from "../sheet/live.js";
import { hint } from "../sheet/notices.js";
import { change } from "../sheet/undo.js";
import { clear } from "./commands.js";
import { isEstimate, isProvisional } from "./draft.js";
import { cancel, editor, isEditing, refuse } from "./editor.js";
import { isCurrent, saved } from "./saved.js";
import { activeName, activePlace, hasSelection, range, select } from "./selection.js";
import { isPlaceholder, isWord, joinBlock, numberIn, splitBlock } from "./text.js";
import { contentAt, draft, idAt, ids, isFiltered } from "./view.js";

const ESTIMATE_STYLE = "font-style: italic; color: #2b55c7; background: #edf2ff";
const MOST_CELLS_COPIED = 200_000;

/** The selected cells and labels, line by line, or null if they cannot all be had. */
function selectedCells() {
  const lines = bySide((side) => {
    const { first } = range()[side];
    return Array.from({ length: selectedCount(side) }, (_, step) => idAt(side, first + step));
  });
  const [height, width] = SIDES.map((side) => lines[side].filter((id) => id !== LABELS).length);
  if (height * width > MOST_CELLS_COPIED) return null;
  const read = () => lines.rows.map((rows) => lines.columns.map((columns) => contentAt({ rows, columns })));
  const has = (test) => read().some((line) => line.some(test));
  const isUnknown = (cell) => cell.kind === "unknown";
  if (has((cell) => isUnknown(cell) || (cell.era && !isCurrent(cell)))) fetchCellsNow(lines);
  return has(isUnknown) ? null : read();
}

/** An apostrophe keeps a spreadsheet from running text as a formula. */
function safeText({ text }) {
  const wouldRun = /^[=+\-@]/.test(text) && isNaN(numberIn(text, saved.decimal));
  return wouldRun ? `'${text}` : text;
}

/** Says whether it could. */
function copy(event) {
  event.preventDefault();
  if (!hasSelection()) return false;
  const selected = selectedCells();
  if (!selected) {
    hint("Those cells could not be copied: they are too many, or the server is out of reach. Export takes any number.");
    return false;
  }
  // Outside the page, nothing would tell a provisional estimate from a settled one.
  const lines = selected.map((line) => line.map((cell) => (isProvisional(cell) ? { text: "" } : cell)));
  if (selected.some((line) => line.some(isProvisional)))
    hint("Provisional estimates were copied as gaps. Copy again when the fit is done.");
  const table = element("table");
  for (const line of lines) {
    const row = table.insertRow();
    for (const cell of line) {
      const copied = Object.assign(row.insertCell(), { textContent: safeText(cell) });
      if (cell.exact) copied.dataset.exact = cell.exact;
      if (!isEstimate(cell)) continue;
      copied.setAttribute("style", ESTIMATE_STYLE);
      copied.dataset.estimate = "";
    }
  }
  const asText = (textOf) => joinBlock(lines.map((line) => line.map(textOf)));
  markAsOurs(table, `${asText((cell) => (isEstimate(cell) ? "" : cell.text))}\n`, saved.decimal);
  event.clipboardData.setData("text/plain", asText(safeText));
  event.clipboardData.setData("text/html", `<meta charset="utf-8">${table.outerHTML}`);
  return true;
}

function paste(event) {
  if (!canEdit) return;
  const { text, ...source } = pasted(event.clipboardData);
  const block = splitBlock(text);
  const isOneValue = block.length === 1 && block[0].length === 1;
  event.preventDefault();
  // Through a command, so that the field's own undo has it.
  if (isEditing() && isOneValue) return document.execCommand("insertText", false, block[0][0]);
  if (!text) return;
  cancel();
  if (!hasSelection()) return refuse(text);
  if (isBlankSheet() && hasLabels(block)) select({ rows: -1, columns: -1 });
  const sizes = { rows: block.length, columns: block.reduce((most, line) => Math.max(most, line.length), 0) };
  if (isOneValue) for (const side of SIDES) sizes[side] = selectedCount(side);
  const existing = bySide((side) => linesFromSelection(side).slice(0, sizes[side]));
  const short = SIDES.find((side) => isFiltered(side) && existing[side].length < sizes[side]);
  if (short) {
    const shown = `only ${existing[short].length} can be seen from the selection on`;
    return hint(
      `Nothing was pasted: it takes ${sizes[short]} ${short}, and ${shown}. Clear Find and Hide empty first.`,
    );
  }
  const added = bySide((side) => Array.from({ length: sizes[side] - existing[side].length }, randomId));
  const corner = bySide((side) => range()[side].first);
  const targets = bySide((side) => existing[side].concat(added[side]));
  const newLines = { new_rows: added.rows, new_columns: added.columns };
  const wasInSpare = SIDES.some((side) => activePlace()[side] === ids(side).length);
  change({
    kind: "paste",
    ...targets,
    ...newLines,
    text,
    height: sizes.rows,
    width: sizes.columns,
    ...source,
    where: activeName(),
  });
  if (wasInSpare) select(corner);
}

function selectedCount(side) {
  const { first, last } = range()[side];
  return Math.max(Math.min(last, ids(side).length - 1) - first + 1, 1);
}

function linesFromSelection(side) {
  const { first } = range()[side];
  return first < 0 ? [LABELS, ...ids(side)] : ids(side).slice(first);
}

function isBlankSheet() {
  const isEmpty = (id) => !draft.ids.columns.some((column) => draft.cell(id, column).text);
  const isUnnamed = (side) => draft.ids[side].every((id) => isPlaceholder(draft.label(id)));
  return saved.isWhole && SIDES.every(isUnnamed) && draft.ids.rows.every(isEmpty);
}

function hasLabels([header, ...body]) {
  const isHeader = header.length > 1 && (!header[0].trim() || header.slice(1).some(isWord));
  return isHeader && body.some((line) => isWord(line[0]));
}

const whenSelecting = (listener) => (event) => isEditing() || listener(event);
editor.addEventListener("copy", whenSelecting(copy));
editor.addEventListener(
  "cut",
  whenSelecting((event) => copy(event) && canEdit && clear()),
);
editor.addEventListener("paste", paste);
// Safari sends no copy event for an empty field unless it is asked to.
for (const type of ["beforecopy", "beforecut"])
  editor.addEventListener(
    type,
    whenSelecting((event) => event.preventDefault()),
  );
