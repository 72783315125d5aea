// One floating field. It keeps the focus and lies unseen over the selected cell, so that an input method can
// begin composing in it, and no drawing of the grid can disturb it.

import { $, SIDES, SPARE, bySide, canEdit, emit, hasMouse, randomId, shownLayers } from "../page.js";
import { tell } from "../sheet/notices.js";
import { change } from "../sheet/undo.js";
import { saved } from "./saved.js";
import { isEstimate } from "./draft.js";
import { activeIds, activeName, activePlace, deletedSide, hasSelection, holdIds } from "./selection.js";
import { shortened } from "./text.js";
import { boxOf, contentAt, reveal, scroller } from "./view.js";

export const editor = $("#editor");
let editing = null;

export const isEditing = () => editing !== null;

/** Whether the arrow keys should move the caret, as they do after F2 or a double click. */
export const isAmending = () => editing?.original !== undefined;

export const focusGrid = () => editor.focus({ preventScroll: true });

/** After a button or a dialog has had the focus. On a phone, that would bring up the keyboard. */
export const returnFocus = () => hasMouse() && focusGrid();

function begin(original) {
  // The field hides the cell from here on, so a colleague's later value in it counts as unseen.
  editing = { original, seen: saved.revision };
  editor.classList.add("editing");
  reveal(activePlace());
  placeEditor();
  emit("editing");
}

/** Whether a figure typed there would take the place of answers that the cell does not show, or belong to no one layer. */
function isAmbiguous({ kind, lines, estimate }) {
  const isPooled = saved.layers.some(([name, labels]) => labels.length > 1 && !shownLayers()[name]);
  return !["label", "spare"].includes(kind) && (lines > (estimate ? 0 : 1) || (isPooled && !lines));
}

export function amend() {
  if (!canEdit || editing || !hasSelection()) return;
  const cell = contentAt(activeIds());
  if (isAmbiguous(cell)) return emit("answersWanted", "");
  editor.value = isEstimate(cell) ? "" : cell.text;
  begin(editor.value);
  focusGrid();
}

export function cancel() {
  editing = null;
  editor.value = "";
  editor.classList.remove("editing");
  emit("editing");
}

export function commit() {
  if (!editing) return;
  const { original, seen } = editing;
  const text = editor.value;
  cancel();
  if (text !== original) typeIn(text, seen);
}

/** Put text in the selected cell or label. In the spare row or column, that adds a line. */
export function typeIn(text, seen = saved.revision) {
  if (!hasSelection()) return text && refuse(text);
  const spare = SIDES.filter((side) => activeIds()[side] === SPARE);
  if (spare.length && !text.trim()) return;
  if (text.trim() && isAmbiguous(contentAt(activeIds()))) return emit("answersWanted", text);
  const target = bySide((side) => (spare.includes(side) ? randomId() : activeIds()[side]));
  const newLines = Object.fromEntries(spare.map((side) => [`new_${side}`, [target[side]]]));
  const where = activeName();
  holdIds(target);
  change({ kind: "type", row: target.rows, column: target.columns, text, seen, where, ...newLines });
}

/** Say why what was typed or pasted has landed nowhere. */
export function refuse(text) {
  const reason = deletedSide() ? `its ${deletedSide().slice(0, -1)} has been deleted` : "no cell is selected";
  tell(`“${shortened(text, 200)}” was not saved: ${reason}.`);
}

export function placeEditor() {
  const { rows, columns } = boxOf(activePlace());
  editor.classList.toggle("lost", !hasSelection());
  Object.assign(editor.style, {
    top: `${rows.start}px`,
    left: `${columns.start}px`,
    minHeight: `${rows.size}px`,
    minWidth: `${columns.size}px`,
  });
}

for (const type of ["compositionstart", "input"]) editor.addEventListener(type, () => editing || begin());
// A dialog that is closed by a click hands back the focus and not the caret, without which no text goes in.
editor.addEventListener("focus", () => editing || editor.select());
// Switching to another window keeps the half-typed value; going elsewhere in the page, or away, saves it.
editor.addEventListener("blur", () => document.activeElement === editor || commit());
window.addEventListener("pagehide", commit);
scroller.addEventListener("scroll", placeEditor, { passive: true });
