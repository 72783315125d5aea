// This page's own changes, to undo and redo. The server works out how; redo is the undoing of an undo.

import { post } from "./outbox.js";
import { $, on } from "./page.js";
import { activeIds, goToIds } from "./selection.js";

const stacks = { undo: [], redo: [] };

export function change(edit) {
  record(post(edit));
}

export function record(id) {
  stacks.undo.push({ id, at: activeIds() });
  stacks.redo = [];
  showButtons();
}

function turnRound(from, to) {
  if (!stacks[from].length) return;
  const { id, at } = stacks[from].pop();
  stacks[to].push({ id: post({ kind: "undo", change: id }), at });
  goToIds(at); // So that what is undone is seen.
  showButtons();
}

export const undo = () => turnRound("undo", "redo");
export const redo = () => turnRound("redo", "undo");

function showButtons() {
  for (const name in stacks) $(`[data-command="${name}"]`).disabled = !stacks[name].length;
}

// An edit that changed nothing must not use up a press of Undo.
on("saved", ({ sent, effective }) => {
  for (const name in stacks) stacks[name] = stacks[name].filter(({ id }) => effective.includes(id) || !sent.includes(id));
  showButtons();
});
