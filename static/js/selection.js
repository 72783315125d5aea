// The selected cell, and the range from it to `far`. Both hold on to ids, so they stay put when lines move.

import { isSaved } from "./outbox.js";
import { $, SIDES, bySide, clamp, emit, remember, remembered, urls } from "./page.js";
import { oneAtATime, send } from "./requests.js";
import { idAt, ids, lastPosition, positionOf, reveal } from "./view.js";

const AFTER_SAVE_MS = 150; // A save and its estimates go first.

const pin = (place) => ({ place, ids: bySide((side) => idAt(side, place[side])) });
const inside = (place) => bySide((side) => clamp(place[side], -1, lastPosition(side)));
let active;
let far;

export const activePlace = () => active.place;
export const farPlace = () => far.place;

/** An id is undefined in the spare line. */
export const activeIds = () => active.ids;

export function select(place, until = place) {
  active = pin(inside(place));
  far = pin(inside(until));
  emit("selected");
  setTimeout(describe, isSaved() ? 0 : AFTER_SAVE_MS);
}

export function goTo(place) {
  select(place);
  reveal(active.place);
}

/** Does nothing if either line is not shown. */
export function goToIds(wanted) {
  const place = bySide((side) => positionOf(side, wanted[side]));
  if (SIDES.every((side) => place[side] !== undefined)) goTo(place);
}

export function extendTo(place) {
  far = pin(inside(place));
  emit("selected");
}

/** Select a line that the server has yet to show, so that typing lands in it already. */
export function expect(side, id) {
  far = active = { ...active, ids: { ...active.ids, [side]: id }, expected: id };
}

/** After a swap, find the selected lines again. */
export function followIds() {
  [active, far] = [active, far].map((end) => {
    const found = bySide((side) =>
      end.ids[side] === undefined ? lastPosition(side) : positionOf(side, end.ids[side]),
    );
    if (SIDES.some((side) => found[side] === undefined && end.ids[side] === end.expected)) return end;
    return pin(inside(bySide((side) => found[side] ?? Math.min(end.place[side], ids(side).length - 1))));
  });
}

/** The first and last selected position on each side. */
export const range = () =>
  bySide((side) => ({
    first: Math.min(active.place[side], far.place[side]),
    last: Math.max(active.place[side], far.place[side]),
  }));

export const isRange = () => SIDES.some((side) => active.place[side] !== far.place[side]);

/** Without the labels and the spare line. */
export function selectedIds(side) {
  const { first, last } = range()[side];
  return ids(side).slice(Math.max(first, 0), last + 1);
}

export const describe = oneAtATime(async () => {
  const { rows: row = -1, columns: column = -1 } = active.ids;
  const answer = await send($("#get-cell"), "GET", urls.cell, { target: "#selection", values: { row, column } });
  if (!answer.ok) $("#selection").replaceChildren();
});

export function startSelection() {
  const [row, column] = (remembered("cell") ?? "").split("-").map((id) => (id ? Number(id) : undefined));
  goTo({ rows: positionOf("rows", row) ?? 0, columns: positionOf("columns", column) ?? 0 });
}

/** Browsers limit how often the address may change, so this is called when the selection has come to rest. */
export function rememberSelection() {
  const { rows, columns } = active.ids;
  remember("cell", rows !== undefined && columns !== undefined && `${rows}-${columns}`);
}
