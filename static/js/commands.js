// What the toolbar, the menus and their shortcuts do to the selection.

import { commit, focusGrid, typeInto } from "./editor.js";
import { clearFilters } from "./live.js";
import { LABELS, SIDES, delegate, randomId } from "./page.js";
import { notify } from "./requests.js";
import { activeIds, expect, isRange, range, selectedIds } from "./selection.js";
import { change, redo, undo } from "./undo.js";
import { idAt, ids } from "./view.js";

const other = (side) => SIDES.find((name) => name !== side);
const askFor = (side) => notify(`Select a cell in the ${side.slice(0, -1)} first.`);

export function clear() {
  const [rows, columns] = SIDES.map(selectedIds);
  if (rows.length && columns.length) change({ kind: "clear", rows, columns });
  else if (!isRange()) typeInto(activeIds(), "");
}

function insert(side, after) {
  const selected = selectedIds(side);
  const added = Array.from({ length: selected.length || 1 }, randomId);
  const edge = range()[side].first < 0 ? LABELS : (ids(side).at(-1) ?? LABELS);
  const beside = selected.at(after ? -1 : 0) ?? edge;
  clearFilters();
  change({ kind: "insert", side, beside, after: after || !selected.length, ids: added });
  expect(side, added[0]);
}

export function move(side, after) {
  const { first, last } = range()[side];
  const beside = idAt(side, after ? last + 1 : first - 1);
  if (!selectedIds(side).length) askFor(side);
  else if (beside) change({ kind: "move", side, ids: selectedIds(side), beside, after });
}

function remove(side) {
  if (selectedIds(side).length) change({ kind: "delete", side, ids: selectedIds(side) });
  else askFor(side);
}

function sort(side, _after, options) {
  const by = "byLabel" in options ? LABELS : activeIds()[other(side)];
  if (by === undefined) askFor(other(side));
  else change({ kind: "sort", side, by, descending: "descending" in options });
}

function markLines(side, _after, options) {
  if (!selectedIds(side).length) return askFor(side);
  change({ kind: "mark_lines", side, ids: selectedIds(side), left_out: "leftOut" in options });
}

function markCells(_side, _after, { mark }) {
  const [rows, columns] = SIDES.map(selectedIds);
  if (rows.length && columns.length) change({ kind: "mark_cells", rows, columns, mark });
  else notify("Select some cells first.");
}

const COMMANDS = {
  undo,
  redo,
  insert,
  move,
  sort,
  markLines,
  markCells,
  delete: remove,
  transpose: () => change({ kind: "transpose" }),
};

delegate("click", "[data-command]", (button) => {
  commit();
  button.closest("[popover]")?.hidePopover();
  COMMANDS[button.dataset.command](
    button.closest("[data-side]")?.dataset.side,
    "after" in button.dataset,
    button.dataset,
  );
  if (matchMedia("(pointer: fine)").matches) focusGrid();
});
