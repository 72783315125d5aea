// The sheet page: starts each part, and says what follows from what.

import "./clipboard.js";
import "./keys.js";
import "./pointer.js";
import "./settings.js";
import { openRequestedDialog } from "./dialogs.js";
import { focusGrid, placeEditor } from "./editor.js";
import { startLive } from "./live.js";
import { flush } from "./outbox.js";
import { canEdit, on, pinned, storageKey, urls } from "./page.js";
import { paintChanges, paintPending, paintSelection } from "./paint.js";
import { noteVisit } from "./recent.js";
import { describe, followIds, rememberSelection, startSelection } from "./selection.js";
import { startTabs } from "./tabs.js";
import { readGrid, view } from "./view.js";

const AT_REST_MS = 300;
let resting;

function paint() {
  paintPending();
  paintSelection();
  placeEditor();
}

function noteTitle() {
  document.title = `${view.title} · Gapsheet`;
  if (!pinned) noteVisit(storageKey, { url: urls.sheet, title: view.title, canEdit });
}

on("posted", paint);
on("failed", paint);
on("selected", paint);
on("rendered", ({ isNews }) => {
  followIds();
  paint();
  paintChanges(view.changed);
  if (!isNews) return;
  describe();
  noteTitle();
});

readGrid();
startSelection();
on("selected", () => {
  clearTimeout(resting);
  resting = setTimeout(rememberSelection, AT_REST_MS);
});
if (matchMedia("(pointer: fine)").matches) focusGrid();
noteTitle();
flush();
startLive();
startTabs();
openRequestedDialog();
