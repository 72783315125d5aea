// The selected cell, and the range from it to `far`. Both hold on to ids, so they stay put when lines move.

import { SIDES, SPARE, bySide, canEdit, clamp, emit, otherSide, remember, remembered } from "../page.js";
import { isPlaceholder } from "./text.js";
import { draft, exactMatch, idAt, ids, lastPosition, positionOf, reveal } from "./view.js";

const inside = (place) => bySide((side) => clamp(place[side], -1, lastPosition(side)));
const pin = (place) => ({ place: inside(place), ids: bySide((side) => idAt(side, inside(place)[side])) });
const pinIds = (wanted) => ({ place: bySide((side) => positionOf(side, wanted[side])), ids: wanted });
const isShown = (wanted) => SIDES.every((side) => positionOf(side, wanted[side]) !== undefined);

let active;
let far;
let members; // The ids in the range, to tell when it would take in other lines.
let beforeFind; // Where the selection goes back to when Find stops hiding it.
let isLost = false;

export const activePlace = () => active.place;
export const farPlace = () => far.place;
export const activeIds = () => active.ids;

/** As in "North / Law". */
export const activeName = () =>
  SIDES.map((side) => draft.label(active.ids[side]))
    .filter(Boolean)
    .join(" / ");

/** False when its line has been deleted or hidden. Keys then land nowhere, until a cell is chosen. */
export const hasSelection = () => !isLost;

/** The side on which the selected line has been deleted, if it has. */
export const deletedSide = () => SIDES.find((side) => active.ids[side] > 0 && !draft.sideOf(active.ids[side]));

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
  return isLost ? [] : ids(side).slice(Math.max(first, 0), last + 1);
}

function set(newActive, newFar) {
  active = newActive;
  far = newFar;
  isLost = false;
  members = bySide(selectedIds);
}

export function select(place, until = place) {
  if (active && SIDES.some((side) => lastPosition(side) < 0)) return;
  set(pin(place), pin(until));
  beforeFind = undefined;
  emit("selected");
}

export function extendTo(place) {
  select(active.place, place);
}

export function goTo(place) {
  select(place);
  reveal(active.place);
}

/** Does nothing if either line is not shown. */
export function goToIds(wanted) {
  if (isShown(wanted)) goTo(pinIds(wanted).place);
}

/** An import gives every line a new id, so a selected line that has gone is looked for by the label that it had. */
export function followLabels(labelOf) {
  const heir = (side, id) => {
    if (id <= 0 || draft.sideOf(id) || isPlaceholder(labelOf(id))) return id;
    return draft.ids[side].find((each) => draft.label(each) === labelOf(id)) ?? id;
  };
  active = { ...active, ids: bySide((side) => heir(side, active.ids[side])) };
}

/**
 * Find the selected lines again, after the grid's lines have changed. If one has gone, the selection moves to its
 * neighbour only where `maySlide` says that the person knows of it: otherwise their next keys would overwrite that.
 */
export function followLines(maySlide) {
  if (SIDES.some((side) => draft.sideOf(active.ids[side]) === otherSide(side))) {
    [active, far] = [active, far].map((end) => ({ ...end, ids: swapped(end.ids) }));
    members = swapped(members);
  }
  if (isShown(active.ids)) {
    const wanted = members;
    set(pinIds(active.ids), pinIds(isShown(far.ids) ? far.ids : active.ids));
    if (!SIDES.every((side) => haveSameIds(wanted[side], members[side]))) set(active, active);
  } else if ((maySlide || !canEdit) && SIDES.every((side) => lastPosition(side) >= 0)) {
    const neighbour = (side) => clamp(range()[side].first, 0, Math.max(ids(side).length - 1, 0));
    const end = pin(bySide((side) => positionOf(side, active.ids[side]) ?? neighbour(side)));
    set(end, end);
  } else isLost = true;
}

/** Under a new filter it takes an exact match, or else the first line if its own is hidden. It goes back afterwards. */
export function followFilters() {
  const wanted = beforeFind ?? active.ids;
  beforeFind = wanted;
  if (SIDES.some((side) => lastPosition(side) < 0)) return void (isLost = true);
  const end = pin(bySide((side) => exactMatch(side) ?? positionOf(side, wanted[side]) ?? 0));
  if (SIDES.every((side) => end.ids[side] === wanted[side])) beforeFind = undefined;
  set(end, end);
}

const swapped = (pair) => bySide((side) => pair[otherSide(side)]);

function haveSameIds(one, other) {
  const known = new Set(one);
  return one.length === other.length && other.every((id) => known.has(id));
}

export function startSelection() {
  const [row, column] = (remembered("cell") ?? "").split("-").map((id) => (id ? Number(id) : undefined));
  const wanted = { rows: row, columns: column };
  goTo(bySide((side) => positionOf(side, wanted[side]) ?? exactMatch(side) ?? 0));
  isLost = SIDES.some((side) => lastPosition(side) < 0);
}

/** Browsers limit how often the address may change, so this is called when the selection has come to rest. */
export function rememberSelection() {
  const { rows, columns } = active.ids;
  remember("cell", rows !== SPARE && columns !== SPARE && `${rows}-${columns}`);
}

/** Select lines that the edit about to be posted will add. */
export function holdIds(wanted) {
  active = far = { ...active, ids: wanted };
}
