// The dialog which says that gaps were withheld for being below or above a number.

import { isRange, selectedIds } from "../grid/selection.js";
import { $, SIDES, delegate } from "../page.js";
import { change } from "./undo.js";

delegate("click", "[data-opens=withheld]", () => {
  $("#withheld-form").elements.scope.value = isRange() ? "selected" : "all";
  queueMicrotask(() => $("#withheld-form").elements.number.select());
});

delegate("submit", "#withheld-form", ({ elements: { sign, number, scope } }) => {
  const text = sign.value + number.value.trim();
  const [rows, columns] = SIDES.map(selectedIds);
  if (scope.value === "all") change({ kind: "setting", name: "withheld", text });
  else change({ kind: "limit_gaps", rows, columns, text });
});
