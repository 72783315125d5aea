// How a heatmap shares its room between labels and cells, at a given zoom.

import { bySide, clamp } from "../page.js";
import { widthOf, wrapped } from "./shorten.js";

export const LEGIBLE = { rows: 15, columns: 18 }; // The least size of a line that has its label, with air.
export const TIGHT = { rows: 11.5, columns: 15 }; // And without.
export const LABEL_GAP = 8;
export const LINE_HEIGHT = 13;
export const BAND = 22; // For the names of groups of columns.
export const SLANT = Math.SQRT1_2;
const ROOMY = { rows: 40, columns: 240 };
const LARGEST = { rows: 56, columns: 240 };
const EDGE = 12; // For a scrollbar.
const LABEL_SHARE = { rows: 0.42, columns: 0.3 };

const longest = (lines) => lines.reduce((most, { label, id }) => Math.max(most, widthOf(label, 11, id ? 400 : 600)), 0);

/** How many lines the column labels take when they lie flat in this width; 0 if they cannot. */
export function flatLines(lines, width) {
  let most = 1;
  for (const { label } of lines) {
    const parts = wrapped(label, width - 4);
    most = Math.max(most, parts.length);
    if (most > 3 || parts.some((part) => widthOf(part) > width - 4)) return 0;
  }
  return most;
}

/**
 * `size` and everything in the answer are pixels by side: along the rows is down, and along the columns is across.
 * `zoom` is "all", a cell's size, or undefined for the size at which every line is labelled.
 *
 * Column labels that cannot lie flat lean to the left, into the corner, so that none runs out of view.
 */
export function frameFor(map, size, zoom) {
  map.longest ??= bySide((side) => Math.ceil(longest(map.lines[side])));
  const count = bySide((side) => map.lines[side].length);
  const band = map.groups.columns.length ? BAND : 0;
  const spare = size.columns - EDGE - count.columns * Math.max(LEGIBLE.columns, 30);
  const widest = Math.max(size.columns * LABEL_SHARE.rows, spare);
  const rowLabels = Math.min(map.longest.rows + 2 * LABEL_GAP, widest);

  const sized = (margin) => {
    const room = bySide((side) => Math.max(size[side] - margin[side] - EDGE, 40));
    const fit = bySide((side) => Math.min(room[side] / count[side], ROOMY[side]));
    const usual = bySide((side) => (fit[side] >= TIGHT[side] ? fit[side] : LEGIBLE[side]));
    const asked = zoom === "all" ? fit : (zoom ?? usual);
    const cell = bySide((side) => clamp(asked[side], fit[side], LARGEST[side]));
    return { margin: bySide((side) => Math.round(margin[side])), room, fit, usual, cell, band };
  };

  const flat = flatLines(map.lines.columns, sized({ rows: 0, columns: rowLabels }).cell.columns);
  if (flat) return { ...sized({ rows: flat * LINE_HEIGHT + 2 * LABEL_GAP + band, columns: rowLabels }), flat };
  const tallest = Math.max(size.rows * LABEL_SHARE.columns, size.rows - EDGE - band - count.rows * 22);
  const reach = Math.min(map.longest.columns * SLANT + 1, tallest - 2 * LABEL_GAP, widest);
  const margin = { rows: reach + 2 * LABEL_GAP + band, columns: Math.max(rowLabels, reach) };
  return { ...sized(margin), flat, slantRoom: reach / SLANT };
}

/** One line in so many is labelled. */
export const labelStep = (side, pixels) => (pixels >= TIGHT[side] - 0.01 ? 1 : Math.ceil(LEGIBLE[side] / pixels));
