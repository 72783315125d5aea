// Changing the columns' widths: drag a heading's edge, double-click it, or fit them all from the menu.

import { $, LABELS, clamp, delegate } from "../page.js";
import { saved } from "./saved.js";
import { boxOf, draft, idAt, ids, measure, scroller } from "./view.js";
import { chooseWidths } from "./widths.js";

const GRIP = 5;
const [NARROWEST, WIDEST] = [44, 900];
const PADDING = 18;
const MOST_MEASURED = 200_000; // Cells

const grid = $("#grid");
const ruler = document.createElement("canvas").getContext("2d");
const pixels = (name) => parseFloat(getComputedStyle(grid).getPropertyValue(name));
const allowed = (width) => Math.ceil(clamp(width, NARROWEST, WIDEST));

/** The position of the column whose heading's right edge is under a pointer; -1 for the labels. */
function edgeAt({ clientX, clientY }) {
  const { left, top } = scroller.getBoundingClientRect();
  const { rows, columns } = measure();
  const past = clientX - left - columns.labels;
  if (clientY - top > rows.labels || past < -GRIP) return undefined;
  if (past <= GRIP) return -1;
  const [before, after] = [-GRIP, GRIP].map((reach) => columns.positionAt(past + columns.scroll + reach));
  return before < after && before < ids("columns").length ? before : undefined;
}

function widest(texts, font) {
  ruler.font = `${font} ${getComputedStyle(grid).fontFamily}`;
  return [...new Set(texts)].reduce((most, text) => Math.max(most, ruler.measureText(text).width), 0);
}

/** The width that holds a column's heading and those of its cells that have been loaded. */
function fitting(id, rows) {
  if (id === LABELS) {
    const labels = [draft.texts.corner, ...ids("rows").map((row) => draft.label(row))];
    return allowed(widest(labels, "500 13px") + PADDING + 6 + pixels("--facts"));
  }
  const cells = rows.map((row) => draft.cell(row, id));
  // The grid's digits and marks are of even width, which a canvas cannot be asked for.
  const figures = cells.map(({ rounded, text, about }) => `${about ? `≈ ${about} ` : ""}${rounded ?? text}`);
  const even = figures.map((text) => text.replace(/[\d$-]/g, "4"));
  const ranges = cells.map(({ range }) => range ?? "");
  const content = Math.max(widest(even, "13px") + pixels("--count"), widest(ranges, "10px"));
  const label = draft.label(id);
  const hasFacts = saved.facts.some(({ side }) => side === "columns");
  const lines = Math.max(Math.floor((pixels("--head") - 18) / 15) - hasFacts, 1);
  const word = widest(label.split(/\s/), "500 12px");
  const whole = widest([label], "500 12px");
  return allowed(Math.max(content, Math.min(whole, Math.max(word, whole / lines + word / 2))) + PADDING);
}

function fit(columns) {
  const rows = ids("rows").slice(0, Math.ceil(MOST_MEASURED / columns.length));
  chooseWidths(Object.fromEntries(columns.map((id) => [id, fitting(id, rows)])));
}

/** It comes before the grid's own listener, which would select the heading. */
function grab(event) {
  const position = event.button || event.sourceCapabilities?.firesTouchEvents ? undefined : edgeAt(event);
  if (position === undefined) return;
  event.preventDefault();
  event.stopPropagation();
  const id = idAt("columns", position);
  if (event.detail > 1) return fit([id]);
  const { size } = boxOf({ rows: -1, columns: position }).columns;
  const dragging = new AbortController();
  const follow = ({ clientX }) => chooseWidths({ [id]: allowed(size + clientX - event.clientX) });
  document.addEventListener("mousemove", follow, dragging);
  document.addEventListener("mouseup", () => dragging.abort(), dragging);
}

$("#window").addEventListener("mousedown", grab, { capture: true });
grid.tHead.addEventListener("mousemove", (event) => grid.toggleAttribute("data-resizes", edgeAt(event) !== undefined));
grid.tHead.addEventListener("mouseleave", () => grid.removeAttribute("data-resizes"));
delegate("click", "[data-widths]", (button) => {
  button.closest(".menu").hidePopover();
  if (button.dataset.widths === "fit") fit([LABELS, ...ids("columns")]);
  else chooseWidths();
});
