// The title, the description and the Methods tab: each field is a setting, saved when it changes.

import { focusGrid } from "./editor.js";
import { delegate } from "./page.js";
import { change } from "./undo.js";

function save(field) {
  const text = field.type === "checkbox" ? String(field.checked) : field.value;
  if (field.dataset.posted === text && field.type !== "radio") return;
  field.dataset.posted = text;
  change({ kind: "setting", name: field.name, text });
}

delegate("change", "[data-setting]", save);
delegate("input", "[data-setting]", (field) => delete field.dataset.posted);
delegate("click", "[data-sets]", ({ dataset, value }) => change({ kind: "setting", name: dataset.sets, text: value }));

delegate("keydown", "[data-setting].inline", (field, event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") field.value = field.defaultValue;
  focusGrid();
});

window.addEventListener("pagehide", () => {
  const field = document.activeElement;
  if (field.matches("[data-setting].inline") && field.value !== field.defaultValue) save(field);
});
