// The keyboard, as in a spreadsheet.

import { clear, move } from "./commands.js";
import { amend, cancel, commit, editor, focusGrid, isAmending, isEditing } from "./editor.js";
import { $, bySide, canEdit, on } from "./page.js";
import { activePlace, extendTo, farPlace, goTo, select } from "./selection.js";
import { redo, undo } from "./undo.js";
import { ids, inView, lastPosition, reveal } from "./view.js";

const ARROWS = {
  ArrowUp: ["rows", -1],
  ArrowDown: ["rows", 1],
  ArrowLeft: ["columns", -1],
  ArrowRight: ["columns", 1],
};
const SAFARI_COMPOSING = 229;
let tabbedFrom = null; // Enter returns to the column where a run of Tabs began.
let mayLeave = false;

on("selected", () => (tabbedFrom = null));

const end = (side) => ids(side).length - 1;

/** Where a key that moves leads from `from`, or undefined for any other key. */
function destination({ key }, from, toEdge) {
  if (key in ARROWS) {
    const [side, step] = ARROWS[key];
    return { ...from, [side]: toEdge ? (step > 0 ? end(side) : 0) : from[side] + step };
  }
  if (key === "Home") return { rows: toEdge ? 0 : from.rows, columns: 0 };
  if (key === "End") return { rows: toEdge ? end("rows") : from.rows, columns: end("columns") };
  if (key !== "PageUp" && key !== "PageDown") return undefined;
  const { start, end: stop } = inView().rows;
  const page = Math.max(stop - start - 2, 1);
  return { ...from, rows: key === "PageUp" ? Math.max(from.rows - page, 0) : Math.min(from.rows + page, end("rows")) };
}

function tab(back) {
  const wasEditing = isEditing();
  commit();
  const { rows, columns } = activePlace();
  const start = tabbedFrom ?? columns;
  const wraps = columns === (back ? -1 : lastPosition("columns"));
  if (wraps && rows === (back ? -1 : lastPosition("rows"))) return wasEditing;
  const step = back ? -1 : 1;
  goTo(wraps ? { rows: rows + step, columns: back ? end("columns") : 0 } : { rows, columns: columns + step });
  tabbedFrom = wraps || back ? null : start;
  return true;
}

function enter(back) {
  const returnTo = tabbedFrom;
  if (canEdit && !isEditing() && !back && returnTo === null) return amend();
  commit();
  const { rows, columns } = activePlace();
  goTo({ rows: rows + (back ? -1 : 1), columns: returnTo ?? columns });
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
  if (key === "Escape") return isEditing() ? cancel : () => select(activePlace());
  if (isEditing() && (isAmending() || shift || control || alt || !(key in ARROWS))) return undefined;
  if (key in ARROWS && alt) return canEdit && shift ? () => move(ARROWS[key][0], ARROWS[key][1] > 0) : undefined;
  if (destination(event, activePlace(), control)) return () => travel(event, control);
  return shortcut(`${control && !alt ? "Control+" : ""}${shift ? "Shift+" : ""}${key.toLowerCase()}`);
}

function travel(event, toEdge) {
  commit();
  if (event.shiftKey) extendTo(destination(event, farPlace(), toEdge));
  else select(destination(event, activePlace(), toEdge));
  reveal(farPlace());
}

function shortcut(name) {
  const selectWhole = (side) => select({ ...activePlace(), [side]: 0 }, { ...farPlace(), [side]: end(side) });
  const anyone = {
    "Control+a": () =>
      select(
        bySide(() => -1),
        bySide(end),
      ),
    "Control+f": () => $("[name=find_rows]").select(),
    "Control+ ": () => selectWhole("rows"),
    "Shift+ ": () => selectWhole("columns"),
  };
  const editors = {
    f2: amend,
    delete: clear,
    backspace: clear,
    "Control+z": undo,
    "Control+y": redo,
    "Control+Shift+z": redo,
  };
  return anyone[name] ?? (canEdit ? editors[name] : undefined);
}

editor.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === SAFARI_COMPOSING || event.key === "Shift") return;
  const wasEditing = isEditing();
  if (handle(event)) event.preventDefault();
  mayLeave = event.key === "Escape" && !wasEditing;
});
editor.addEventListener("focus", () => (mayLeave = false));

// A phone's keyboard may send its Enter as text, with no key to see.
editor.addEventListener("beforeinput", (event) => {
  if (event.inputType !== "insertLineBreak") return;
  event.preventDefault();
  enter(false);
});

$("#filters").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  goTo({ rows: 0, columns: 0 });
  focusGrid();
});
