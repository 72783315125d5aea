// Every edit waits here, and in the browser's storage, until the server has it on disk.

import { saved } from "../grid/saved.js";
import { draft } from "../grid/view.js";
import { $, canEdit, emit, randomId, shownLayers, storageKey, urls } from "../page.js";
import { local } from "../storage.js";
import { sender } from "./author.js";
import { setTrouble, tell } from "./notices.js";
import { failure, oneAtATime, send } from "./requests.js";

const PREFIX = `outbox:${storageKey}:`;
const BATCH = 50;
const LARGE = 100_000;
const RETRY_MS = 1500;
const SLOW_MS = 5000;
const PATIENCE_MS = 20_000;
const SLOWEST_BYTES_PER_MS = 8; // 64 kbit/s
const TOO_LARGE = 413;
const WORDS = { saved: "Saved", saving: "Saving…", failed: "Not saved" };

// An entry is { key, edit, isKept }. Its key in storage starts with its time, so two tabs never overwrite each other's.
const entries = (canEdit ? local.keys(PREFIX) : [])
  .map((key) => ({ key, edit: local.get(key), isKept: true }))
  .filter(({ edit }) => edit);
const timeOf = ({ key }) => Number(key.slice(PREFIX.length).split(":")[0]);
let acknowledged = []; // Saved, and not yet in a grid from the server: { edit, revision }.
let lastTime = entries.length ? timeOf(entries.at(-1)) : 0;
let isFailing = false;
let goesSingly = false;
let timeouts = 0;
let sending;
let retry;

/** Returns the edit's id. */
export function post(fields) {
  const context = { page: sender().page, seen: saved.revision, corner: draft.corner(), layers: shownLayers() };
  const edit = { id: randomId().toString(36) + randomId().toString(36), ...context, ...fields };
  lastTime = Math.max(Date.now(), lastTime + 1);
  const key = `${PREFIX}${lastTime}:${edit.id}`;
  entries.push({ key, edit, isKept: local.set(key, edit) });
  flush();
  showStatus();
  emit("posted", edit);
  return edit.id;
}

export const unsentEdits = () => entries.map(({ edit }) => edit).filter(({ kind }) => kind !== "discard");
export const isSaved = () => !unsentEdits().length;

/** The edits that the saved table does not hold yet, oldest first. A poll may bring one before its own answer does. */
export function pendingEdits() {
  const applied = new Set(saved.applied);
  for (const entry of entries) entry.isApplied ||= applied.has(entry.edit.id);
  acknowledged = acknowledged.filter(({ edit, revision }) => revision > saved.revision && !applied.has(edit.id));
  return [...acknowledged, ...entries.filter(({ isApplied }) => !isApplied)].map(({ edit }) => edit);
}

/** Give up edits. The server may have had one already, so its id is still sent, with nothing to do. */
export function discard(editIds) {
  for (const entry of entries.filter(({ edit }) => editIds.includes(edit.id))) {
    entry.edit = { id: entry.edit.id, page: entry.edit.page, kind: "discard" };
    local.set(entry.key, entry.edit);
  }
  sending?.abort();
  flush();
  showStatus();
  emit("discarded", editIds);
}

export const flush = oneAtATime(async () => {
  clearTimeout(retry);
  while (entries.length) {
    if (await sendBatch(nextBatch())) continue;
    retry = setTimeout(flush, RETRY_MS);
    return;
  }
  goesSingly = false;
});

/** A large edit travels alone, and so does each after a refusal, so that no edit can take another down with it. */
function nextBatch() {
  const batch = entries.slice(0, goesSingly ? 1 : BATCH);
  const isApart = ({ edit }) => edit.text?.length > LARGE || edit.page !== batch[0].edit.page;
  const apart = batch.findIndex(isApart);
  return apart < 0 ? batch : batch.slice(0, Math.max(apart, 1));
}

/** Says whether to go on at once. */
async function sendBatch(batch) {
  const sent = batch.map(({ edit }) => edit);
  const edits = JSON.stringify(batch.map((entry) => ({ ...entry.edit, age: Math.max(Date.now() - timeOf(entry), 0) })));
  const slow = setTimeout(() => isFailing || setTrouble("saving", slowness(edits.length)), SLOW_MS);
  sending = new AbortController();
  const answer = await send($("#send-edits"), "POST", urls.edits, {
    values: { edits, ...sender(), page: sent[0].page ?? sender().page },
    timeout: PATIENCE_MS + (edits.length / SLOWEST_BYTES_PER_MS) * 2 ** timeouts,
    signal: sending.signal,
  });
  clearTimeout(slow);
  if (sending.signal.aborted) return true;
  timeouts = answer.request.signal.reason === "timeout" ? Math.min(timeouts + 1, 5) : 0;
  const outcome = answer.ok && JSON.parse(answer.response.headers.get("X-Outcome"));
  if (!outcome && answer.response && batch.length > 1) return (goesSingly = true);
  const isTooLarge = answer.response?.status === TOO_LARGE;
  isFailing = !outcome && !isTooLarge;
  if (isTooLarge) tell("That edit is larger than the server takes, so nothing was changed.");
  if (!isFailing) settle(batch, outcome || { effective: [] });
  showStatus();
  setTrouble("saving", isFailing && !isSaved() ? `Not saved. ${failure(answer)} ${whereEditsAre()}` : "");
  return !isFailing;
}

function settle(batch, { revision, effective }) {
  entries.splice(0, batch.length);
  const refused = [];
  for (const { key, edit, isApplied } of batch) {
    local.remove(key);
    if (!effective.includes(edit.id)) refused.push(edit.id);
    else if (edit.kind === "discard") post({ kind: "undo", change: edit.id });
    // Even a refused one is shown until the next grid: it may be refused because a colleague has just done the same.
    if (revision && !isApplied) acknowledged.push({ edit, revision });
  }
  emit("answered", { refused });
}

function slowness(bytes) {
  return bytes > LARGE
    ? `Still sending a large edit (${(bytes / 1e6).toFixed(1)} MB).`
    : "The server is slow to answer.";
}

function whereEditsAre() {
  const areKept = entries.every(({ isKept }) => isKept);
  const where = areKept ? "Your edits are kept in this browser" : "Keep this page open: your edits are here";
  return `${where}, and will be sent when they can be.`;
}

function showStatus() {
  const state = isSaved() ? "saved" : isFailing ? "failed" : "saving";
  if (state === "saved") setTrouble("saving", "");
  $("#window").toggleAttribute("data-failing", state === "failed");
  if ($("#saving").dataset.state === state) return;
  $("#saving").dataset.state = state;
  $("#saving").textContent = WORDS[state];
}

export function startOutbox() {
  if (!canEdit) return;
  showStatus();
  flush();
  window.addEventListener("online", flush);
  window.addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());
}
