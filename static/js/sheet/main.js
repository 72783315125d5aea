// The sheet page: starts each part, and says what follows from what.

import "../grid/clipboard.js";
import "../grid/pointer.js";
import "../grid/resizing.js";
import "./export.js";
import "./import.js";
import "./records.js";
import "./withheld.js";
import "./panes.js";
import { drawCells, drawSelection, highlight, needsDrawing } from "../grid/draw.js";
import { isEditing, placeEditor, returnFocus } from "../grid/editor.js";
import { turnKeys } from "../grid/keys.js";
import { saved, stateOf, takeState } from "../grid/saved.js";
import * as selection from "../grid/selection.js";
import { placeHandle } from "../grid/touch.js";
import { draft, filtersChanged, keepInView, play, replay, reveal, scroller, sizeGrid } from "../grid/view.js";
import { noteVisit } from "../home/recent.js";
import { $, canEdit, on, pinned, storageKey, urls } from "../page.js";
import { startTabs } from "../tabs/tabs.js";
import { startAuthor } from "./author.js";
import { openRequestedDialog } from "./dialogs.js";
import { describeSoon } from "./footer.js";
import { startLayers } from "./layers.js";
import { fillView, startLive } from "./live.js";
import { tell } from "./notices.js";
import { pendingEdits, startOutbox } from "./outbox.js";
import { heading, showTexts } from "./settings.js";

const AT_REST_MS = 300;
let resting;
let isDrawingDue = false;
let haveCellsChanged = true;

function draw() {
  isDrawingDue = false;
  if (haveCellsChanged || needsDrawing()) drawCells();
  haveCellsChanged = false;
  drawSelection();
  placeEditor();
  placeHandle();
}

// One key press may post an edit and move the selection twice; that is drawn once, still within its event.
function drawSoon() {
  if (!isDrawingDue) queueMicrotask(draw);
  isDrawingDue = true;
}

function viewChanged() {
  sizeGrid();
  showTexts();
  haveCellsChanged = true;
  drawSoon();
}

/** The saved table or the outbox has changed under the page. */
function replayEdits(maySlide) {
  const hadSelection = selection.hasSelection();
  const before = draft;
  replay(pendingEdits());
  if (hadSelection) selection.followLabels((id) => before.label(id));
  selection.followLines(maySlide && hadSelection && !isEditing());
  viewChanged();
  if (canEdit && !maySlide && draft.isTransposedSince(before.corner())) tellOfTranspose();
  if (hadSelection === selection.hasSelection()) return;
  describeSoon();
  const side = selection.deletedSide();
  if (!side) return;
  const label = before.label(selection.activeIds()[side]);
  tell(`The selected ${side.slice(0, -1)}, “${label}”, is gone. Select a cell to go on.`);
}

function tellOfTranspose() {
  const keys = turnKeys() ? " Tab and Enter go on through the same lines until you select a cell." : "";
  tell(`Rows and columns have been swapped.${keys}`);
}

function noteTitle() {
  document.title = `${heading()} · Gapsheet`;
  if (!pinned) noteVisit(storageKey, { url: urls.sheet, title: draft.texts.title, canEdit }, saved.labels);
}

takeState($("#grid"), stateOf($("#grid")));
$("#grid").removeAttribute("data-cells");
replay(pendingEdits());
viewChanged();

on("posted", (edit) => {
  play(edit);
  selection.followLines(selection.hasSelection());
  viewChanged();
  queueMicrotask(fillView);
});
on("answered", ({ refused }) => refused.length && replayEdits(false));
on("viewed", () => replayEdits(false));
on("discarded", () => replayEdits(true));
on("received", ({ isNews }) => {
  highlight(saved.highlighted);
  replayEdits(saved.isOwnRemoval);
  if (!isNews) return;
  describeSoon();
  noteTitle();
});
on("filtered", () => {
  selection.followFilters();
  viewChanged();
  reveal(selection.activePlace());
  describeSoon();
  fillView();
});
on("resized", () => {
  viewChanged();
  fillView();
});
on("selected", () => {
  drawSoon();
  describeSoon();
});

selection.startSelection();
for (const name of ["selected", "filtered"]) {
  on(name, () => {
    clearTimeout(resting);
    resting = setTimeout(selection.rememberSelection, AT_REST_MS);
  });
}
$("#filters").addEventListener("input", filtersChanged);
$("#filters").addEventListener("submit", (event) => event.preventDefault());
scroller.addEventListener("scroll", () => (needsDrawing() ? draw() : placeHandle()), { passive: true });
let width = scroller.clientWidth; // The labels' room follows it.
let height = scroller.clientHeight;
new ResizeObserver(() => {
  if (selection.hasSelection()) keepInView(selection.activePlace(), height);
  height = scroller.clientHeight;
  haveCellsChanged ||= width !== scroller.clientWidth;
  width = scroller.clientWidth;
  drawSoon();
}).observe(scroller);
returnFocus();
noteTitle();
startAuthor();
startOutbox();
startLive();
startLayers();
startTabs();
openRequestedDialog();
