// A label that is too long for its room gives up the start that it shares with others, and keeps what tells it apart.

import { $, SIDES } from "../page.js";
import { saved } from "./saved.js";

const SHORTEST_START = 6;
const END_PIXELS = 125;
const PADDING = { rows: 20, columns: 13 };
const HEADER_FILL = 0.8; // Wrapped lines are never full.
const HEADER_LINES = 3;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `500 13px ${getComputedStyle($("#grid")).fontFamily}`;
let known = {};

/** The label whole, or its shared start and the rest. `width` is that of its cell. */
export function labelParts(side, label, width) {
  if (known.labels !== saved.labels) known = { labels: saved.labels, widths: new Map() };
  if (!known.widths.has(label)) known.widths.set(label, ruler.measureText(label).width);
  const room = (width - PADDING[side]) * (side === "rows" ? 1 : HEADER_LINES * HEADER_FILL);
  if (known.widths.get(label) <= room) return [label];
  const cut = withFittingWords(label, withOwnEnd(label, sharedStart(label), room), room);
  return cut < SHORTEST_START ? [label] : [label.slice(0, cut), label.slice(cut)];
}

/** Move the cut back to the start of its phrase, as far as there is room: "Santa Cruz", and not "Cruz". */
function withFittingWords(label, cut, room) {
  const earlier = label.slice(0, cut).replace(/[\p{L}\p{N}]+\.? $/u, "").length;
  const fits = ruler.measureText(label.slice(earlier)).width <= Math.min(room, END_PIXELS);
  return earlier < cut && earlier >= SHORTEST_START && fits ? withFittingWords(label, earlier, room) : cut;
}

/** Move the cut back if another label ends the same: "Grilled Chicken Sandwich" beside "Crispy Chicken Sandwich". */
function withOwnEnd(label, cut, room) {
  known.reversed ??= sortedLabels(reversed);
  const earlier = wordStart(label, label.length - sharedLength(known.reversed, reversed(label)) - 1);
  return earlier < cut && ruler.measureText(label.slice(earlier, cut)).width <= room / 2 ? earlier : cut;
}

/** Where it parts from the label that starts most like it. */
function sharedStart(label) {
  known.sorted ??= sortedLabels(String);
  return wordStart(label, sharedLength(known.sorted, label));
}

const reversed = (text) => [...text].reverse().join("");

function sortedLabels(turn) {
  const long = SIDES.flatMap((side) => saved.labels[side].filter(({ length }) => length > SHORTEST_START));
  return [...new Set(long)].map(turn).sort();
}

/** The start of the word at a place, if that is near. */
function wordStart(label, place) {
  return label.slice(0, place).replace(/(?<=^|[^\p{L}\p{N}])[\p{L}\p{N}]{1,14}$|\p{Cs}$/u, "").length;
}

/** How many of its first characters, short of all, a text has in common with the one most like it. */
function sharedLength(sorted, text) {
  const place = firstNotBefore(sorted, text);
  const neighbours = sorted.slice(Math.max(place - 1, 0), place + 2).filter((other) => other !== text);
  const letters = [...text].slice(0, -1);
  const common = (other) => {
    const theirs = [...other];
    const differs = letters.findIndex((letter, index) => letter !== theirs[index]);
    return letters.slice(0, differs < 0 ? undefined : differs).join("").length;
  };
  return Math.max(0, ...neighbours.map(common));
}

function firstNotBefore(sorted, label) {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < label) low = middle + 1;
    else high = middle;
  }
  return low;
}
