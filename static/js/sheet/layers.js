// The bar above the grid: which layer is shown, as measured or as best estimates, and the facts that filter it.

import { commit, returnFocus } from "../grid/editor.js";
import { forgetCells, saved } from "../grid/saved.js";
import { filtersChanged } from "../grid/view.js";
import { $, delegate, emit, on, remember, remembered, shownLayers, viewQuery } from "../page.js";
import { refresh } from "./live.js";
import { hint } from "./notices.js";

let shown = JSON.stringify(viewQuery());

/** The cells go at once, so that nobody types into one layer while they look at another's. */
function followAddress() {
  showControls();
  if (shown === JSON.stringify(viewQuery())) return;
  shown = JSON.stringify(viewQuery());
  forgetCells();
  emit("viewed");
  refresh();
}

function showControls() {
  for (const control of $("#layers").querySelectorAll("select, [name=show]")) {
    const value = remembered(control.name) ?? "";
    if (!control.options) control.ariaPressed = String(control.value === value);
    else control.value = [...control.options].some((option) => option.value === value) ? value : "";
  }
  const isInUse = [...$("#layers").querySelectorAll("[form=filters]")].some(({ value }) => value);
  $("#facts-button")?.classList.toggle("in-use", isInUse);
}

function dropGoneLayers() {
  const known = new Map(saved.layers);
  for (const [name, label] of Object.entries(shownLayers())) {
    if (known.get(name)?.includes(label)) continue;
    remember(`layer.${name}`, "");
    if (known.has(name)) hint(`“${name}” has no “${label}” now, so this shows all of it.`);
  }
  if (!$("#layers [name=show]")) remember("show", "");
  followAddress();
}

function choose({ name, value }) {
  commit();
  remember(name, value);
  followAddress();
  if (name === "show") returnFocus();
}

/** Show the layer that some parameters of the address name. */
export function showLayers(query) {
  for (const [name, value] of Object.entries(query)) choose({ name, value });
}

export function startLayers() {
  delegate("change", "[data-view]", choose);
  delegate("click", "#layers [name=show]", choose);
  delegate("change", "[name=ranges]", ({ name, checked }) => choose({ name, value: checked && "1" }));
  // The bar comes again with every change of the lines, which must not close an open list.
  let html = $("#layers").innerHTML.trim();
  $("#get-live").addEventListener("htmx:before:swap", ({ detail: { tasks } }) => {
    const task = tasks.find(({ target }) => target === "#layers" || target === $("#layers"));
    if (!task) return;
    const arriving = task.fragment.firstElementChild?.outerHTML ?? "";
    if (arriving === html) tasks.splice(tasks.indexOf(task), 1);
    html = arriving;
  });
  delegate("change", "#layers [form=filters]", () => {
    filtersChanged();
    showControls();
  });
  delegate("htmx:after:settle", "#layers", () => {
    dropGoneLayers();
    filtersChanged();
  });
  window.addEventListener("popstate", followAddress);
  on("filtered", showControls);
  dropGoneLayers();
  if ($("#facts-button.in-use")) filtersChanged();
}
