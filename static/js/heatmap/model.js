// The heatmap that the server sent, read by place. A place is { rows, columns }, a span is { start, end }, and an area
// is a span on each side. An empty line stands before each group of rows, and between groups of columns.

import { SIDES, bySide } from "../page.js";

export const TOP_LEVEL = 254;
const BLANK = 255;

const bytes = (base64) => {
  const text = atob(base64);
  const found = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) found[k] = text.charCodeAt(k);
  return found;
};

export const placesIn = ({ start, end }) => Array.from({ length: end - start }, (_, k) => start + k);

/** On one line, and without what XML cannot hold. */
export const printable = (text) => text.replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\ufffe\uffff]+/gu, " ");

/** Each line has its `index` in the server's arrays, unless it is an empty one. */
function sideOf({ ids, labels, groups }, side) {
  const named = new Map(groups.map(([name, start, end]) => [start, { name: printable(name), length: end - start }]));
  const lines = [];
  const spans = [];
  ids.forEach((id, index) => {
    const group = named.get(index);
    if (group && (side === "rows" || index > 0)) lines.push({ label: side === "rows" ? group.name : "" });
    if (group) spans.push({ name: group.name, start: lines.length, end: lines.length + group.length });
    lines.push({ id, index, label: printable(labels[index]) });
  });
  return { lines, groups: spans };
}

export class Heatmap {
  #levels;
  #estimates;
  #width;
  #fetched = new Map();

  /** `source` is the script element that holds the figure. */
  constructor(source) {
    const { rows, columns, levels, estimates, ...rest } = JSON.parse(source.textContent);
    const sides = { rows: sideOf(rows, "rows"), columns: sideOf(columns, "columns") };
    Object.assign(this, rest, source.dataset);
    this.lines = bySide((side) => sides[side].lines);
    this.groups = bySide((side) => sides[side].groups);
    this.whole = bySide((side) => ({ start: 0, end: this.lines[side].length }));
    this.query = location.search;
    this.#width = columns.ids.length;
    this.#levels = bytes(levels);
    this.#estimates = bytes(estimates);
  }

  /** NaN on an empty line. */
  #offset(row, column) {
    return this.lines.rows[row].index * this.#width + this.lines.columns[column].index;
  }

  /** From 0 to TOP_LEVEL; null for a blank. */
  level(row, column) {
    const level = this.#levels[this.#offset(row, column)] ?? BLANK;
    return level === BLANK ? null : level;
  }

  isEstimate(row, column) {
    const offset = this.#offset(row, column);
    return offset >= 0 && Boolean(this.#estimates[offset >> 3] & (0x80 >> (offset & 7)));
  }

  idsAt(place) {
    return bySide((side) => this.lines[side][place[side]]?.id);
  }

  /** Which of the layers that stand side by side a column belongs to. */
  panelOf(column) {
    return Math.floor((this.lines.columns[column].index * this.panels.length) / this.#width);
  }

  /** `kind` is "shown" or "hover". Undefined until it has been loaded. */
  text(kind, row, column) {
    const offset = this.#offset(row, column);
    if (Number.isNaN(offset)) return "";
    if (!this.texts) return this.#fetched.get(offset)?.[kind];
    return this.texts[kind][Math.floor(offset / this.#width)]?.[offset % this.#width] ?? "";
  }

  hasTexts(area) {
    const columns = placesIn(area.columns);
    return placesIn(area.rows).every((row) => columns.every((column) => this.text("shown", row, column) !== undefined));
  }

  /** Resolves to whether they could be loaded. */
  async loadTexts(area) {
    if (this.hasTexts(area)) return true;
    const real = bySide((side) => placesIn(area[side]).filter((place) => this.lines[side][place].id));
    const load = async (query, panel) => {
      const places = { ...real, columns: real.columns.filter((column) => this.panelOf(column) === panel) };
      if (SIDES.some((side) => !places[side].length)) return;
      const ids = bySide((side) => places[side].map((place) => this.lines[side][place].id).join("-"));
      const found = await this.ask(this.textsUrl, { ...query, ...ids });
      if (!found) return;
      places.rows.forEach((row, i) =>
        places.columns.forEach((column, j) =>
          this.#fetched.set(this.#offset(row, column), { shown: found.shown[i][j], hover: found.hover[i][j] }),
        ),
      );
    };
    await Promise.all(this.panels.map(load));
    return this.hasTexts(area);
  }

  /** JSON from the server, under the choices that this heatmap was drawn for. Undefined if that fails. */
  async ask(path, values) {
    const url = new URL(path, location);
    for (const [name, value] of [...new URLSearchParams(this.query), ...Object.entries(values)])
      url.searchParams.set(name, value);
    try {
      const answer = await fetch(url);
      return answer.ok ? await answer.json() : undefined;
    } catch {
      return undefined;
    }
  }
}
