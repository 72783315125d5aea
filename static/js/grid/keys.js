// The keyboard, as in a spreadsheet.

import { $, SPARE, bySide, canEdit, hasMouse, on, otherSide } from "../page.js";
import { redo, undo } from "../sheet/undo.js";
import { clear, move } from "./commands.js";
import { amend, cancel, commit, editor, focusGrid, isAmending, isEditing } from "./editor.js";
import { activePlace, extendTo, farPlace, goTo, hasSelection, select } from "./selection.js";
import { isPlaceholder } from "./text.js";
import { draft, idAt, ids, inView, lastPosition, positionOf, reveal } from "./view.js";

const ARROWS = {
  ArrowUp: { side: "rows", step: -1 },
  ArrowDown: { side: "rows", step: 1 },
  ArrowLeft: { side: "columns", step: -1 },
  ArrowRight: { side: "columns", step: 1 },
};
const COMPOSING = 229; // Safari's key code for the Enter that confirms a composition, which has by then ended.
const TAKES_TEXT = "textarea, select, input:not([type=checkbox], [type=radio])";
let tabbedFrom = null; // The id of the line where a run of Tabs began, to which Enter returns.
let across = "columns"; // The side along which Tab moves. Enter moves along the other.
let mayLeave = false;

on("selected", () => {
  tabbedFrom = null;
  across = "columns";
});

/** After a colleague's transpose, someone in the middle of typing goes on through the same lines. Says if they do. */
export function turnKeys() {
  const isTyping = isEditing() || tabbedFrom !== null || across === "rows";
  if (isTyping) across = otherSide(across);
  return across === "rows";
}

/** Go to a place as part of a run of Tabs and Enters. */
function stepTo(place, runStart) {
  const side = across;
  goTo(place);
  across = side;
  tabbedFrom = runStart;
}

const end = (side) => ids(side).length - 1;

/** Where a key that moves leads from `from`, or undefined for any other key. */
function destination({ key }, from, toEdge) {
  if (key in ARROWS) {
    const { side, step } = ARROWS[key];
    return { ...from, [side]: toEdge ? (step > 0 ? end(side) : 0) : from[side] + step };
  }
  if (key === "Home") return { rows: toEdge ? 0 : from.rows, columns: 0 };
  if (key === "End") return { rows: toEdge ? end("rows") : from.rows, columns: end("columns") };
  if (key !== "PageUp" && key !== "PageDown") return undefined;
  const { start, end: stop } = inView().rows;
  const page = Math.max(stop - start - 2, 1);
  return { ...from, rows: key === "PageUp" ? Math.max(from.rows - page, 0) : Math.min(from.rows + page, end("rows")) };
}

/** Says whether the focus stays in the grid. */
export function tab(back) {
  const wasEditing = isEditing();
  commit();
  if (!hasSelection()) return true;
  const down = otherSide(across);
  const place = activePlace();
  const step = back ? -1 : 1;
  const isAtEdge = (side) => place[side] === (back ? -1 : lastPosition(side));
  if (!isAtEdge(across)) {
    stepTo({ ...place, [across]: place[across] + step }, back ? null : (tabbedFrom ?? idAt(across, place[across])));
    return true;
  }
  if (isAtEdge(down)) return wasEditing;
  stepTo({ [down]: place[down] + step, [across]: back ? end(across) : 0 }, null);
  return true;
}

function enter(back) {
  const returnTo = tabbedFrom;
  if (canEdit && !isEditing() && !back && returnTo === null) return amend();
  commit();
  if (!hasMouse()) return editor.blur(); // On a phone it says Done, and the next row may be someone else's.
  if (!hasSelection()) return;
  const down = otherSide(across);
  const place = activePlace();
  const start = positionOf(across, returnTo) ?? place[across];
  const endsHeader = place[down] < 0 && !back && returnTo !== null && start === 0 && needsLabel(idAt(down, 0));
  stepTo({ [down]: place[down] + (back ? -1 : 1), [across]: endsHeader ? -1 : start }, null);
}

const needsLabel = (line) => line === SPARE || isPlaceholder(draft.label(line));

/** As in "Control+Shift+z". On a layout with no Latin letters, a letter goes by its place on the keyboard. */
function nameOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const letter = /^[^\0-\x7f]$/.test(key) && code.startsWith("Key") ? code.slice(3) : key;
  return `${(ctrlKey || metaKey) && !altKey ? "Control+" : ""}${shiftKey ? "Shift+" : ""}${letter.toLowerCase()}`;
}

/** Says whether it dealt with the key. */
function handle(event) {
  const control = event.ctrlKey || event.metaKey;
  if (event.key === "Tab") return !mayLeave && !control && tab(event.shiftKey);
  const action = actionFor(event, control);
  action?.();
  return Boolean(action);
}

function actionFor(event, control) {
  const { key, shiftKey: shift, altKey: alt } = event;
  if (key === "Enter") return () => enter(shift);
  if (key === "Escape") return isEditing() ? cancel : () => hasSelection() && select(activePlace());
  if (nameOf(event) === "Control+f") return find;
  if (isEditing() && (isAmending() || shift || control || alt || !(key in ARROWS))) return undefined;
  if (key in ARROWS && alt)
    return canEdit && shift ? () => move({ side: ARROWS[key].side, after: ARROWS[key].step > 0 }) : undefined;
  if (destination(event, activePlace(), control)) return () => travel(event, control);
  return SHORTCUTS[nameOf(event)] ?? (canEdit ? EDITORS_SHORTCUTS[nameOf(event)] : undefined);
}

function travel(event, toEdge) {
  const wasEditing = isEditing();
  commit();
  if (wasEditing && !hasSelection()) return; // The rest of what they are typing is for the deleted line too.
  if (event.shiftKey && hasSelection()) extendTo(destination(event, farPlace(), toEdge));
  else select(destination(event, activePlace(), toEdge));
  reveal(farPlace());
}

function find() {
  commit();
  $("[name=find_rows]").focus();
  $("[name=find_rows]").select();
}

function selectWhole(side) {
  if (hasSelection()) select({ ...activePlace(), [side]: 0 }, { ...farPlace(), [side]: end(side) });
}

const SHORTCUTS = {
  "Control+a": () => select({ rows: -1, columns: -1 }, bySide(end)),
  "Control+ ": () => selectWhole("rows"),
  "Shift+ ": () => selectWhole("columns"),
};
const EDITORS_SHORTCUTS = {
  f2: amend,
  delete: clear,
  backspace: clear,
  "Control+z": undo,
  "Control+y": redo,
  "Control+Shift+z": redo,
};

function onKey(event) {
  if (event.isComposing || event.keyCode === COMPOSING || event.key === "Shift") return;
  const wasEditing = isEditing();
  if (handle(event)) event.preventDefault();
  mayLeave = event.key === "Escape" && !wasEditing;
}

editor.addEventListener("keydown", onKey);
editor.addEventListener("focus", () => (mayLeave = false));

/** Whether a key that was pressed outside the grid means nothing there, and something in the grid. */
function isForGrid(event) {
  if (event.target.matches(TAKES_TEXT) || $("dialog[open], :popover-open")) return false;
  if (/^Control\+[cx]$/.test(nameOf(event))) return getSelection().isCollapsed;
  if (event.ctrlKey || event.metaKey) return /^Control\+(Shift\+)?[afvyz]$/.test(nameOf(event));
  if (event.target === document.body && (event.key in ARROWS || event.key === "Enter")) return true;
  return canEdit && /^(\S|F2|Delete|Backspace)$/u.test(event.key);
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || !isForGrid(event)) return;
  focusGrid();
  onKey(event);
});

// A phone's keyboard may send its Enter as text, with no key to see.
editor.addEventListener("beforeinput", (event) => {
  if (event.inputType !== "insertLineBreak") return;
  event.preventDefault();
  enter(false);
});

$("#filters").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  goTo({ rows: 0, columns: 0 }); // Also if the selected line was deleted, or the next value would be typed into Find.
  if (!hasSelection()) return;
  if (hasMouse()) focusGrid();
  else event.target.blur();
});
