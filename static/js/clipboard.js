// Copy, cut and paste, through clipboard events: `navigator.clipboard` does not exist over plain HTTP.

import { clear } from "./commands.js";
import { editor, isEditing } from "./editor.js";
import { markAsOurs, pasted } from "./flavours.js";
import { filters } from "./live.js";
import { $, LABELS, SIDES, bySide, canEdit, urls } from "./page.js";
import { notify } from "./requests.js";
import { activeIds, isRange, range } from "./selection.js";
import { change } from "./undo.js";
import { cellAt, ids, positionOf, view } from "./view.js";

const ESTIMATE_STYLE = "font-style: italic; color: #2b55c7; background: #edf2ff";

/** The selected cells as lines of elements, or null if they cannot all be had. */
function selectedCells() {
  const [rows, columns] = SIDES.map((side) => {
    const { first, last } = range()[side];
    return Array.from(
      { length: Math.max(Math.min(last, ids(side).length - 1) - first + 1, 1) },
      (_, step) => first + step,
    );
  });
  const from = (table, first) => {
    const lines = rows.map((i) => columns.map((j) => cellAt({ rows: i, columns: j }, table, first)));
    return lines.every((line) => line.every(Boolean)) ? lines : null;
  };
  return from($("#grid"), view.first) ?? fetchWindow(rows, columns, from);
}

/** Synchronous, because the clipboard can be written only during its event. */
function fetchWindow(rows, columns, read) {
  const url = new URL(urls.window, location);
  const wanted = {
    top: Math.max(rows[0], 0),
    height: rows.length,
    left: Math.max(columns[0], 0),
    width: columns.length,
  };
  for (const [name, value] of Object.entries({ ...wanted, ...filters(), axes: view.axes }))
    url.searchParams.set(name, value);
  const request = new XMLHttpRequest();
  try {
    request.open("GET", url, false);
    request.send();
  } catch {
    return null;
  }
  const table = new DOMParser().parseFromString(request.responseText, "text/html").querySelector("#grid");
  const state = table && JSON.parse(table.dataset.state);
  return state?.axes === view.axes ? read(table, state.first) : null;
}

const isNumber = (cell) => cell.matches(".entered, .suspect, [data-estimate], td.pending");

/** An apostrophe keeps a spreadsheet from running text as a formula. */
const safeText = (cell) => (/^[=+\-@]/.test(cell.textContent) && !isNumber(cell) ? "'" : "") + cell.textContent;
const quoted = (text) => (/["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
const tabSeparated = (lines, text) => lines.map((line) => line.map((cell) => quoted(text(cell))).join("\t")).join("\n");

function copy(event) {
  event.preventDefault();
  const lines = selectedCells();
  if (!lines) {
    notify("Those cells could not be copied. For so many, use Export.");
    return false;
  }
  const table = document.createElement("table");
  for (const line of lines) {
    const row = table.insertRow();
    for (const cell of line) {
      const copied = Object.assign(row.insertCell(), { textContent: safeText(cell) });
      if (!cell.dataset.estimate) continue;
      copied.setAttribute("style", ESTIMATE_STYLE);
      copied.dataset.estimate = "";
    }
  }
  markAsOurs(
    table,
    tabSeparated(lines, (cell) => (cell.dataset.estimate ? "" : cell.textContent)) + "\n",
    view.decimal,
  );
  event.clipboardData.setData("text/plain", tabSeparated(lines, safeText));
  event.clipboardData.setData("text/html", `<meta charset="utf-8">${table.outerHTML}`);
  return true;
}

function paste(event) {
  event.preventDefault();
  const { text, decimal } = pasted(event.clipboardData);
  if (!canEdit || !text) return;
  const box = range();
  const targets = bySide((side) => {
    const id = activeIds()[side];
    const isUnrendered = id && !isRange() && positionOf(side, id) === undefined;
    const onward = ids(side).slice(Math.max(box[side].first, 0));
    return isUnrendered ? [id] : box[side].first < 0 ? [LABELS, ...onward] : onward;
  });
  const [height, width] = SIDES.map((side) => box[side].last - box[side].first + 1);
  change({ kind: "paste", ...targets, text, height, width, decimal });
}

const whenSelecting = (listener) => (event) => isEditing() || listener(event);
editor.addEventListener("copy", whenSelecting(copy));
editor.addEventListener(
  "cut",
  whenSelecting((event) => copy(event) && canEdit && clear()),
);
editor.addEventListener("paste", whenSelecting(paste));
// Safari sends no copy event for an empty field unless it is asked to.
for (const type of ["beforecopy", "beforecut"])
  editor.addEventListener(
    type,
    whenSelecting((event) => event.preventDefault()),
  );
