// The widths that a person has given to columns, and where lines then start. They are kept in this browser alone.

import { emit, storageKey } from "../page.js";
import { local } from "../storage.js";

const STORED = `gapsheet:widths:${storageKey}`;
let chosen = local.get(STORED) ?? {};
let known = {};

/** In pixels, by a column's id or LABELS. Undefined for one of the usual width. */
export const chosenWidth = (id) => chosen[id];

/** Without an argument, every column gets its usual width back. */
export function chooseWidths(widths) {
  chosen = widths ? { ...chosen, ...widths } : {};
  if (widths) local.set(STORED, chosen);
  else local.remove(STORED);
  emit("resized");
}

/** From a position to the pixel at which its line starts, and back, for lines of one size. */
export const evenOffsets = (size) => ({
  startOf: (position) => position * size,
  positionAt: (pixel) => Math.floor(pixel / size),
});

/** The same for the columns with these ids. Any before or after them have the usual width. */
export function columnOffsets(ids, usual) {
  if (!Object.keys(chosen).length) return evenOffsets(usual);
  if (known.ids !== ids || known.usual !== usual || known.chosen !== chosen) {
    const starts = [0];
    for (const id of ids) starts.push(starts.at(-1) + (chosen[id] ?? usual));
    known = { ids, usual, chosen, starts };
  }
  const { starts } = known;
  const inside = (position) => Math.max(Math.min(position, ids.length), 0);
  return {
    startOf: (position) => starts[inside(position)] + (position - inside(position)) * usual,
    positionAt(pixel) {
      const position = inside(starts.findLastIndex((start) => start <= pixel));
      return pixel < 0 || position === ids.length
        ? position + Math.floor((pixel - starts[position]) / usual)
        : position;
    },
  };
}
