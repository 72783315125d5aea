// The dialogs: Share, History, Delete, and the list of unsent edits.

import { commit, returnFocus } from "../grid/editor.js";
import { rememberSelection } from "../grid/selection.js";
import { shortened } from "../grid/text.js";
import { $, canEdit, delegate, element, on } from "../page.js";
import { sender } from "./author.js";
import { hint } from "./notices.js";
import { discard, isSaved, unsentEdits } from "./outbox.js";
import { failure } from "./requests.js";
import { change } from "./undo.js";

export function showProblem(dialog, message) {
  Object.assign(dialog.querySelector("[data-problem]"), { textContent: message, hidden: !message });
}

export function openDialog(dialog) {
  dialog.querySelector("[data-loaded]")?.replaceChildren();
  showProblem(dialog, "");
  commit();
  $(":popover-open")?.hidePopover();
  returnFocus(); // Closing gives the focus back to what had it.
  outlastClick(dialog);
  dialog.showModal();
}

/** A dialog may open while the button is down. The end of that click, outside it, must not close it. */
function outlastClick(dialog) {
  if (dialog.getAttribute("closedby") !== "any") return;
  dialog.setAttribute("closedby", "closerequest");
  document.addEventListener("pointerdown", () => dialog.setAttribute("closedby", "any"), { once: true, capture: true });
}

delegate("click", "[data-opens]", (button) => openDialog($(`#${button.dataset.opens}`)));

// An open dialog covers the page's notices, so it shows its own failures.
for (const type of ["htmx:response:error", "htmx:error"]) {
  delegate(type, "dialog, [data-opens]", (_, { detail }) => {
    detail.ctx.status = "failed";
    if ($("dialog[open]")) showProblem($("dialog[open]"), failure(detail.ctx));
  });
}

function holdUntilSaved(button, event) {
  if (isSaved()) return;
  event.preventDefault();
  const message = "Your latest edits are not saved yet. Try again when the page says Saved.";
  if (button.closest("dialog")) showProblem(button.closest("dialog"), message);
  else hint(message);
}

delegate("click", "[data-needs-saved]", holdUntilSaved);

delegate("htmx:after:settle", "#share-body", (body) => {
  rememberSelection();
  for (const input of body.querySelectorAll("[data-link]:not(#answer-link)")) {
    const link = new URL(input.value);
    for (const [name, value] of new URLSearchParams(location.search))
      if (name !== "at") link.searchParams.set(name, value);
    input.value = link;
  }
});

delegate("click", "[data-copies]", (button) => {
  const source = $(`#${button.dataset.copies}`);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = "Copy"), 2000);
});

delegate("htmx:after:settle", "#history-body", (list) => {
  for (const time of list.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
});

// The page of one version has no outbox, so its forms are posted as they are.
delegate("submit", "[data-restores]", (form, event) => {
  if (!canEdit) return form.append(element("input", { type: "hidden", name: "author", value: sender().author }));
  event.preventDefault();
  $("#history").close();
  change({ kind: "restore", revision: Number(form.dataset.restores) });
});

delegate("click", "[data-removes-arrivals]", ({ dataset }) => {
  $("#history").close();
  change({ kind: "remove_arrivals", ...JSON.parse(dataset.removesArrivals) });
});

delegate("click", "[data-undoes]", (button) => {
  $("#history").close();
  change({ kind: "undo", change: button.dataset.undoes });
});

function summaryOf({ kind, text, side, name, rows, columns, where, isRedo }) {
  const excerpt = text && shortened(text, 60);
  const count = rows && columns && `${rows.length.toLocaleString("en")} × ${columns.length.toLocaleString("en")} cells`;
  const at = where ? ` at ${where}` : "";
  return {
    type: `Typed “${excerpt}”${at}`,
    paste: `Pasted ${count}${at}`,
    clear: `Cleared ${count}`,
    insert: `Added ${side}`,
    delete: `Deleted ${side}`,
    move: `Moved ${side}`,
    sort: `Sorted the ${side}`,
    transpose: "Swapped rows and columns",
    mark_cells: `Marked ${count}`,
    limit_gaps: `Marked the gaps in ${count} as “${excerpt}”`,
    put_back_gaps: "Put back the gaps that were marked as not existing",
    mark_lines: `Marked ${side}`,
    setting: `Set the ${name} to “${excerpt}”`,
    put_answer: `Added the answer “${excerpt}”${at}`,
    correct_answer: `Corrected an answer to “${excerpt}”`,
    remove_answers: "Removed an answer",
    mark_answers: "Marked an answer",
    remove_arrivals: "Removed answers that came through the link",
    show_afresh: "Brought viewers’ figures up to date",
    add_layer: `Added the layer “${name}”`,
    set_label: `Changed a label of “${name}”`,
    rename_dimension: `Renamed “${name}” to “${excerpt}”`,
    pivot: "Pivoted the table",
    add_fact: `Added the fact “${name}”`,
    remove_fact: `Removed the fact “${name}”`,
    set_facts: `Typed the fact “${name}”`,
    undo: isRedo ? "Redid a change" : "Undid a change",
    restore: "Restored a version",
  }[kind];
}

/** The ids of an edit and of the later ones that need it: those in the lines that it adds, and its undoing. */
function withDependents(edit) {
  const editIds = [edit.id];
  const addedBy = (each) =>
    [each.new_rows, each.new_columns, each.kind === "insert" && each.ids].flat().filter(Boolean);
  const lines = new Set(addedBy(edit));
  for (const later of unsentEdits().slice(unsentEdits().indexOf(edit) + 1)) {
    const named = later.kind === "clear" ? [] : [later.row, later.column, later.rows, later.columns].flat();
    if (!editIds.includes(later.change) && !named.some((id) => lines.has(id))) continue;
    editIds.push(later.id);
    for (const id of addedBy(later)) lines.add(id);
  }
  return editIds;
}

function listUnsent() {
  if (isSaved()) return $("#unsent").close();
  const items = unsentEdits().map((edit) => {
    const editIds = withDependents(edit);
    const textContent = editIds.length > 1 ? `Discard, with the ${editIds.length - 1} that depend on it` : "Discard";
    const button = element("button", { className: "button", textContent });
    button.addEventListener("click", ({ detail: clicks }) => clicks > 1 || discard(editIds));
    const item = element("li");
    item.append(element("div", { textContent: summaryOf(edit) }), button);
    return item;
  });
  $("#unsent ol").replaceChildren(...items);
}

delegate("click", "[data-opens=unsent]", listUnsent);
delegate("click", "[data-discards-all]", () => discard(unsentEdits().map(({ id }) => id)));
for (const name of ["answered", "discarded"]) on(name, () => $("#unsent").open && listUnsent());

// What the Share dialog says of a survey follows from its edits.
on("answered", () => $("#share[open] #survey") && htmx.trigger("#survey", "saved"));

export function openRequestedDialog() {
  if (location.hash !== "#share") return;
  history.replaceState(null, "", location.pathname + location.search);
  htmx.process(document.body);
  $("[data-opens=share]").click();
}
