// The Import dialog, which a file dropped on the sheet also opens.

import { saved } from "../grid/saved.js";
import { onDrop, startUpload } from "../home/upload.js";
import { $, canEdit, delegate, viewQuery } from "../page.js";
import { sender } from "./author.js";
import { refresh } from "./live.js";
import { hint } from "./notices.js";
import { record } from "./undo.js";

function startImport(dialog, form) {
  const upload = startUpload(form, () => (form.elements.text.value = ""));
  const showPreview = () => form.requestSubmit(form.querySelector("button[name=previewing]"));

  dialog.addEventListener("paste", (event) => {
    if (event.target.matches?.(".preview input")) return;
    const wasPreviewed = upload.isPreviewed();
    if (upload.takePaste(event) && wasPreviewed) showPreview();
  });
  delegate("click", "[data-opens=import]", () => ($("#append-choice").hidden = !saved.hasLines));
  // A preview is of the sheet as it was, so it does not wait for the next opening.
  dialog.addEventListener("close", () => dialog.open || (upload.isPreviewed() && upload.forget()));
  form.addEventListener("change", ({ target }) => target.name === "mode" && upload.isPreviewed() && showPreview());

  onDrop(document.body, async (file) => {
    for (const other of document.querySelectorAll("dialog[open]:not(#import)")) other.close();
    if (!dialog.open) $("[data-opens=import]").click();
    form.elements.text.value = "";
    if (await upload.takeFile(file)) showPreview();
  });
}

if (canEdit) startImport($("#import"), $("#import-form"));
else
  onDrop(document.createElement("i"), () => hint("This link cannot change the sheet. Drop the file on the home page."));

delegate("htmx:config:request", "#import-form", (_, { detail }) => {
  for (const [name, value] of Object.entries(sender())) detail.ctx.request.body.set(name, value);
  detail.ctx.request.action += `?${new URLSearchParams(viewQuery())}`;
});

delegate("htmx:after:request", "#import-form", (form, { detail }) => {
  const outcome = JSON.parse(detail.ctx.response.headers.get("X-Outcome"));
  if (!outcome) return;
  for (const id of outcome.effective) record(id);
  form.reset();
  $("#import").close();
  refresh();
});
