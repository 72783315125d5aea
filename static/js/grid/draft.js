// The saved table with this page's unsent edits played over it. Each edit is foreseen as the server will plan it
// (core/sheets/edits). Edits name lines by id, so a wrong guess here can misplace a line for a moment, never a value.

import { LABELS, SIDES, bySide, otherSide, shownLayers } from "../page.js";
import { CellMap, isSameChoice, positionsIn, saved, savedLabel } from "./saved.js";
import { compareLabels, numberIn, splitBlock } from "./text.js";

const BLANK = { kind: "blank", text: "" };
const UNKNOWN = { kind: "unknown", text: "" };
const NOUNS = { rows: "Row", columns: "Column" };
const NUMBERS = ["entered", "suspect", "left-out"];

// For each edit played, by its id, what takes it back. It outlives the edit's wait, so that Undo shows at once too.
const inverses = new Map();
export const forgetInverse = (editId) => inverses.delete(editId);

/** Whether its text is an estimate. A limit has one too, but its text is what was written. */
export const isEstimate = (cell) => Boolean(cell.estimate) && cell.kind !== "limit";
export const isProvisional = (cell) => isEstimate(cell) && Boolean(cell.isProvisional);
export const isEntered = (cell) => cell.text !== "" && !isEstimate(cell);

export class Draft {
  ids = { ...saved.ids };
  texts = { ...saved.texts };
  written = new Set(); // The lines that an unsent edit has put something in.
  #savedLines = { ids: saved.ids, labels: saved.labels };
  #labels = new Map();
  #cells = new CellMap();
  #inverse = [];
  #isInOtherLayer = false; // Of the edit that is being played.

  sideOf(id) {
    return SIDES.find((side) => positionsIn(this.ids[side]).has(id));
  }

  label(id) {
    return this.#labels.get(id) ?? savedLabel(id, this.#savedLines) ?? "";
  }

  /** Of kind "unknown" if it has not been fetched. */
  cell(row, column) {
    const isNew = () => savedLabel(row) === undefined || savedLabel(column) === undefined;
    return this.#cells.get(row, column) ?? saved.cells.get(row, column) ?? (isNew() ? BLANK : UNKNOWN);
  }

  isUnsent(row, column) {
    return row === LABELS || column === LABELS
      ? this.#labels.has(row || column)
      : Boolean(this.#cells.get(row, column));
  }

  /** The ids of a row and a column, by which an edit can tell later whether the table has been transposed. */
  corner() {
    return SIDES.map((side) => this.ids[side][0] ?? LABELS);
  }

  isTransposedSince(corner = []) {
    const place = corner.findIndex((id) => this.sideOf(id));
    return place >= 0 && this.sideOf(corner[place]) !== SIDES[place];
  }

  play(edit) {
    const inverse = edit.kind === "undo" && inverses.get(edit.change);
    const isTransposed = this.isTransposedSince(inverse ? inverse.corner : edit.corner);
    const steps = [];
    const { layers } = inverse || edit;
    this.#isInOtherLayer = !isSameChoice(layers, shownLayers());
    this.#inverse = [];
    if (isTransposed && edit.kind !== "transpose") this.transpose();
    this.#inverse = steps;
    if (inverse) for (const step of inverse.steps.toReversed()) step(this);
    else if (!(isTransposed && edit.kind === "transpose")) this.#playNew(edit);
    inverses.set(edit.id, { steps, layers, corner: this.corner() });
    this.#inverse = [];
    if (isTransposed && edit.kind !== "transpose") this.transpose();
  }

  #playNew(edit) {
    for (const side of SIDES) this.add(side, this.ids[side].length, [edit[`new_${side}`] ?? []].flat());
    EFFECTS[edit.kind]?.(this, edit);
  }

  /** `cells` is a list of [row, column, cell]. */
  setCells(cells) {
    if (this.#isInOtherLayer) return;
    const old = cells.map(([row, column]) => [row, column, this.cell(row, column)]);
    for (const [row, column, cell] of cells) {
      this.#cells.set(row, column, cell);
      this.written.add(row).add(column);
    }
    this.#inverse.push((draft) => draft.setCells(old));
  }

  /** Change each known cell where these lines cross. `change` returns nothing to leave one alone. */
  changeCells(rows, columns, change) {
    const inRows = new Set(rows);
    const inColumns = new Set(columns);
    const isSmall = rows.length * columns.length < saved.cells.size + this.#cells.size + 10_000;
    const keys = isSmall
      ? rows.flatMap((row) => columns.map((column) => [row, column]))
      : [...saved.cells.keys(), ...this.#cells.keys()].filter(
          ([one, other]) => (inRows.has(one) && inColumns.has(other)) || (inRows.has(other) && inColumns.has(one)),
        );
    this.setCells(keys.map((key) => [...key, change(this.cell(...key))]).filter(([, , cell]) => cell));
  }

  setText(name, text) {
    const old = this.texts[name];
    this.texts[name] = text;
    this.#inverse.push((draft) => draft.setText(name, old));
  }

  rename(id, label) {
    const old = this.label(id);
    this.#labels.set(id, label);
    this.#inverse.push((draft) => draft.rename(id, old));
  }

  /** Add empty lines, named as the server will name them. */
  add(side, position, ids) {
    if (!ids.length) return;
    const taken = new Set(this.ids[side].map((id) => this.label(id)));
    let number = this.ids[side].length;
    const nextLabel = () => (taken.has(`${NOUNS[side]} ${++number}`) ? nextLabel() : `${NOUNS[side]} ${number}`);
    this.insert(
      side,
      ids.map((id, place) => ({ id, position: position + place, label: nextLabel() })),
    );
  }

  /** `lines` is a list of { id, position, label }, by rising position. */
  insert(side, lines) {
    const added = lines.filter(({ id }) => !this.sideOf(id));
    const old = this.ids[side];
    const ids = [];
    let kept = 0;
    for (const { id, position, label } of added) {
      while (ids.length < position && kept < old.length) ids.push(old[kept++]);
      ids.push(id);
      this.#labels.set(id, label);
    }
    this.ids[side] = ids.concat(old.slice(kept));
    this.#inverse.push((draft) =>
      draft.remove(
        side,
        added.map(({ id }) => id),
      ),
    );
  }

  remove(side, ids) {
    const gone = new Set(ids);
    const lines = this.ids[side].flatMap((id, position) =>
      gone.has(id) ? { id, position, label: this.label(id) } : [],
    );
    this.changeCells(ids, this.ids[otherSide(side)], (cell) => cell !== UNKNOWN && BLANK);
    this.ids[side] = this.ids[side].filter((id) => !gone.has(id));
    this.#inverse.push((draft) => draft.insert(side, lines));
  }

  /** These lines trade places among themselves. */
  reorder(side, order) {
    const old = this.ids[side];
    const arriving = order.filter((id) => positionsIn(old).has(id));
    const moved = new Set(arriving);
    let next = 0;
    this.ids[side] = old.map((id) => (moved.has(id) ? arriving[next++] : id));
    const displaced = old.filter((id, position) => id !== this.ids[side][position]);
    this.#inverse.push((draft) => draft.reorder(side, displaced));
  }

  transpose() {
    this.ids = bySide((side) => this.ids[otherSide(side)]);
    this.#inverse.push((draft) => draft.transpose());
  }
}

function writeBlock(draft, rows, columns, block) {
  const cells = [];
  block.slice(0, rows.length).forEach((line, i) => {
    line.slice(0, columns.length).forEach((written, j) => {
      const text = written.trim();
      if (rows[i] !== LABELS && columns[j] !== LABELS)
        cells.push([rows[i], columns[j], { kind: "entered", text, lines: 1 }]);
      else if (rows[i] === columns[j]) draft.setText("corner", text);
      else draft.rename(rows[i] || columns[j], text);
    });
  });
  draft.setCells(cells);
}

function paste(draft, { rows, columns, text }) {
  const block = splitBlock(text);
  const isOneValue = block.length === 1 && block[0].length === 1;
  writeBlock(draft, rows, columns, isOneValue ? rows.map(() => columns.map(() => block[0][0])) : block);
}

function insert(draft, { side, beside, after, ids }) {
  const position = positionsIn(draft.ids[side]).get(beside);
  const edge = beside === LABELS ? 0 : draft.ids[side].length;
  draft.add(side, position === undefined ? edge : position + after, ids);
}

function move(draft, { side, ids, beside, after }) {
  const moved = new Set(ids);
  const rest = draft.ids[side].filter((id) => !moved.has(id));
  if (!rest.includes(beside)) return;
  const position = rest.indexOf(beside) + after;
  draft.reorder(side, rest.slice(0, position).concat(ids, rest.slice(position)));
}

/** A sort by values that have not all been fetched shows only when the server has done it. */
function sort(draft, { side, by, descending }) {
  const ids = draft.ids[side];
  const sign = descending ? -1 : 1;
  if (by === LABELS) {
    const byLabel = (one, other) => sign * compareLabels(draft.label(one), draft.label(other));
    return draft.reorder(side, ids.toSorted(byLabel));
  }
  const cells = ids.map((id) => draft.cell(id, by));
  if (cells.includes(UNKNOWN)) return;
  const values = cells.map((cell) => (NUMBERS.includes(cell.kind) ? numberIn(cell.text, saved.decimal) : NaN));
  const value = (id) => values[positionsIn(ids).get(id)];
  const byValue = (one, other) => isNaN(value(one)) - isNaN(value(other)) || sign * (value(one) - value(other)) || 0;
  draft.reorder(side, ids.toSorted(byValue));
}

function marked(cell, mark) {
  if (mark === "absent") return cell !== UNKNOWN && !isEntered(cell) && { kind: "absent", text: "does not exist" };
  if (cell.kind === "absent") return mark === "none" && BLANK;
  return NUMBERS.includes(cell.kind) && { kind: mark === "left_out" ? "left-out" : "entered", text: cell.text };
}

function markLines(draft, { side, ids, left_out: isLeftOut }) {
  const change = (cell) => NUMBERS.includes(cell.kind) && marked(cell, isLeftOut ? "left_out" : "none");
  draft.changeCells(ids, draft.ids[otherSide(side)], change);
}

// A restore or an import brings a table that only the server knows.
const EFFECTS = {
  type: (draft, { row, column, text }) => writeBlock(draft, [row], [column], [[text]]),
  clear: (draft, { rows, columns }) => draft.changeCells(rows, columns, (cell) => isEntered(cell) && BLANK),
  paste,
  insert,
  delete: (draft, { side, ids }) => draft.remove(side, ids),
  move,
  sort,
  transpose: (draft) => draft.transpose(),
  mark_cells: (draft, { rows, columns, mark }) => draft.changeCells(rows, columns, (cell) => marked(cell, mark)),
  limit_gaps: (draft, { rows, columns, text }) =>
    draft.changeCells(rows, columns, (cell) => cell !== UNKNOWN && !isEntered(cell) && { kind: "limit", text }),
  put_back_gaps: (draft) =>
    draft.changeCells(draft.ids.rows, draft.ids.columns, (cell) => cell.kind === "absent" && BLANK),
  mark_lines: markLines,
  setting: (draft, { name, text }) => draft.setText(name, text),
};
