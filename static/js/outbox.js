// Every edit waits here, and in the browser's storage, until the server has it on disk.

import { $, canEdit, emit, randomId, storageKey, urls } from "./page.js";
import { failure, notify, oneAtATime, send, setTrouble } from "./requests.js";
import { local, session } from "./storage.js";

const PREFIX = `outbox:${storageKey}:`;
const BATCH = 50;
const LARGE = 100_000;
const RETRY_MS = 1500;
const WORDS = { saved: "Saved", saving: "Saving…", failed: "Not saved" };

const pageId = session.get("page") ?? randomId().toString(36);
session.set("page", pageId);
export const sender = () => ({ page: pageId, author: local.get("author") ?? "" });

// One key an edit, in time order, so that two tabs never overwrite each other's.
const unsent = canEdit ? local.keys(PREFIX).map((key) => ({ key, edit: local.get(key), kept: true })) : [];
let acknowledged = [];
let lastStamp = Number(unsent.at(-1)?.key.slice(PREFIX.length).split(":")[0] ?? 0);
let failing = false;
let retry;

export function post(fields) {
  const edit = { id: randomId().toString(36) + randomId().toString(36), ...fields };
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  const key = `${PREFIX}${lastStamp}:${edit.id}`;
  unsent.push({ key, edit, kept: local.set(key, edit) });
  flush();
  showStatus();
  emit("posted", edit);
  return edit.id;
}

export const isSaved = () => !unsent.length;

/** The edits that a fragment of this revision does not show yet, oldest first. */
export function pendingAfter(revision) {
  acknowledged = acknowledged.filter((item) => item.revision > revision);
  return [...acknowledged.map(({ edit }) => edit), ...unsent.map(({ edit }) => ({ ...edit, failing }))];
}

export const flush = oneAtATime(async () => {
  clearTimeout(retry);
  while (unsent.length) {
    const batch = nextBatch();
    const edits = batch.map(({ edit }) => edit);
    const answer = await send($("#send-edits"), "POST", urls.edits, {
      values: { edits: JSON.stringify(edits), ...sender() },
    });
    const tooLarge = answer.response?.status === 413;
    const outcome = answer.ok && JSON.parse(answer.response.headers.get("X-Outcome"));
    failing = !outcome && !tooLarge;
    setTrouble("saving", failing ? `Not saved. ${failure(answer)} ${whereEditsAre()}` : "");
    if (failing) {
      showStatus();
      retry = setTimeout(flush, RETRY_MS);
      return emit("failed");
    }
    for (const { key } of unsent.splice(0, batch.length)) local.remove(key);
    if (tooLarge) notify("That paste is too large to save, so nothing was changed.");
    else acknowledged.push(...edits.map((edit) => ({ edit, revision: outcome.revision })));
    showStatus();
    emit("saved", { sent: edits.map(({ id }) => id), effective: outcome ? outcome.effective : [] });
  }
});

/** A large edit travels alone, so that its refusal takes no other with it. */
function nextBatch() {
  const batch = unsent.slice(0, BATCH);
  const large = batch.findIndex(({ edit }) => edit.text?.length > LARGE);
  return large < 0 ? batch : batch.slice(0, Math.max(large, 1));
}

function whereEditsAre() {
  const allKept = unsent.every(({ kept }) => kept);
  return `${allKept ? "Your edits are kept in this browser" : "Keep this page open: your edits are here"}, and will be sent when they can be.`;
}

function showStatus() {
  const state = isSaved() ? "saved" : failing ? "failed" : "saving";
  const status = $("#saving");
  if (status.dataset.state !== state) status.textContent = WORDS[(status.dataset.state = state)];
}

if (canEdit) {
  showStatus();
  window.addEventListener("online", flush);
  window.addEventListener("beforeunload", (event) => unsent.some(({ kept }) => !kept) && event.preventDefault());
}
