// What the controls inside the tabs do: make a choice, go to a cell, or mark one.

import { commit, returnFocus } from "../grid/editor.js";
import { activeIds, goToIds } from "../grid/selection.js";
import { clearFilters, idAt, positionOf } from "../grid/view.js";
import { $, SIDES, bySide, delegate, emit, on, remember } from "../page.js";
import { isSaved } from "../sheet/outbox.js";
import { change } from "../sheet/undo.js";

const HOLD_MS = 700;
const body = $("#tab-body");
const cellOf = ({ dataset }) => ({ rows: Number(dataset.row), columns: Number(dataset.column) });
let hasMarked = false;
let holding;

/** A line that the link leaves open, such as the labels, becomes the first. */
function goToCell(ids) {
  const wanted = bySide((side) => (ids[side] > 0 ? ids[side] : idAt(side, 0)));
  commit();
  if (SIDES.some((side) => positionOf(side, wanted[side]) === undefined)) clearFilters();
  goToIds(wanted);
}

/** A morph leaves alone the state of a control that the user has touched. */
function resetControls() {
  for (const menu of body.querySelectorAll("select")) menu.value = menu.querySelector("[selected]")?.value;
  for (const input of body.querySelectorAll("input")) {
    input.checked = input.defaultChecked;
    if (input.type === "text" && input.value !== input.defaultValue) input.value = input.defaultValue;
  }
}

/** When a marked item leaves its list, the next one slides under the pointer, and must not take a second click. */
function holdMarkers() {
  if (!hasMarked) return;
  const hold = (disabled) => body.querySelectorAll("[data-marks]").forEach((button) => (button.disabled = disabled));
  hold(true);
  clearTimeout(holding);
  holding = setTimeout(() => {
    hasMarked = Boolean(body.querySelector("[data-pending]")) || !isSaved();
    hold(false);
  }, HOLD_MS);
}

export function startControls(reload) {
  const choose = ({ name, value }) => {
    remember(name, value);
    reload();
  };
  delegate("click", "button[data-choice]", choose);
  delegate("change", "select[data-choice]", choose);
  delegate("change", "[data-picks]", (menu) => goToCell({ ...activeIds(), [menu.dataset.picks]: Number(menu.value) }));
  delegate("click", ".goes[data-row]", (link) => {
    goToCell(cellOf(link));
    // The question stays as it was asked, though the click has moved the selection.
    const list = link.closest("[data-rank]");
    if (list) for (const name of ["rank", "of"]) remember(name, list.dataset[name]);
    returnFocus();
    if ("goesToAnswers" in link.dataset) emit("answersWanted");
  });
  for (const name of ["selected", "filtered"]) on(name, () => remember("of", ""));
  delegate("click", "[data-marks]", (button, { detail: clicks }) => {
    if (clicks > 1) return;
    button.disabled = true;
    hasMarked = true;
    const { rows, columns } = cellOf(button);
    const { marks: mark, answer } = button.dataset;
    if (answer) change({ kind: "mark_answers", answers: [Number(answer)], mark });
    else change({ kind: "mark_cells", rows: [rows], columns: [columns], mark });
  });
  delegate("click", "[data-puts-back]", () => change({ kind: "put_back_gaps" }));
  body.addEventListener("htmx:after:settle", resetControls);
  body.addEventListener("htmx:after:settle", holdMarkers);
}
