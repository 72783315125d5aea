// One floating field. It keeps the focus and lies unseen over the selected cell, so that an input method can
// begin composing in it, and no swap of the grid can disturb it.

import { $, SIDES, bySide, canEdit, randomId } from "./page.js";
import { activeIds, activePlace, select } from "./selection.js";
import { change } from "./undo.js";
import { cellAt, measure, positionOf, reveal, scroller } from "./view.js";

export const editor = $("#editor");
let editing = null;

export const isEditing = () => editing !== null;

/** Whether the arrow keys should move the caret, as they do after F2 or a double click. */
export const isAmending = () => editing?.original !== undefined;

export const focusGrid = () => editor.focus({ preventScroll: true });

function begin(original) {
  // The ids are kept from here on: the value is for this cell, even if a colleague moves or deletes it.
  editing = { ids: activeIds(), original };
  editor.classList.add("editing");
  reveal(activePlace());
  placeEditor();
}

export function amend() {
  if (!canEdit || editing) return;
  const cell = cellAt(activePlace());
  editor.value = !cell || cell.dataset.estimate ? "" : cell.textContent;
  begin(editor.value);
  focusGrid();
}

export function cancel() {
  editing = null;
  editor.value = "";
  editor.classList.remove("editing");
}

export function commit() {
  if (!editing) return;
  const { ids, original } = editing;
  const text = editor.value;
  cancel();
  if (text !== original) typeInto(ids, text);
}

export function typeInto(ids, text) {
  const spare = SIDES.filter((side) => ids[side] === undefined);
  if (spare.length && !text.trim()) return;
  const target = bySide((side) => ids[side] ?? randomId());
  const newLines = Object.fromEntries(spare.map((side) => [`new_${side}`, target[side]]));
  change({ kind: "type", row: target.rows, column: target.columns, text, ...newLines });
  if (spare.length) select(bySide((side) => positionOf(side, target[side]) ?? activePlace()[side]));
}

export function placeEditor() {
  const sizes = measure();
  const [down, across] = SIDES.map((side) => {
    const { labels, line, scroll } = sizes[side];
    const position = activePlace()[side];
    return position < 0 ? { start: scroll, size: labels } : { start: labels + position * line, size: line };
  });
  Object.assign(editor.style, {
    top: `${down.start}px`,
    left: `${across.start}px`,
    minHeight: `${down.size}px`,
    minWidth: `${across.size}px`,
  });
}

for (const type of ["compositionstart", "input"]) editor.addEventListener(type, () => editing || begin());
// Switching to another window keeps the half-typed value; going elsewhere in the page, or away, saves it.
editor.addEventListener("blur", () => document.activeElement === editor || commit());
window.addEventListener("pagehide", commit);
scroller.addEventListener("scroll", placeEditor, { passive: true });
