// The table as the server last rendered it: every line's id and label, and the cells that have been fetched.

import { SIDES, bySide, viewQuery } from "../page.js";

const MOST_CELLS_KEPT = 400_000;

/** Cells by the ids of their two lines, in either order, so that a transpose moves nothing. */
export class CellMap {
  #lines = new Map();
  size = 0;

  get(one, other) {
    return this.#lines.get(Math.min(one, other))?.get(Math.max(one, other));
  }

  set(one, other, cell) {
    const lower = Math.min(one, other);
    if (!this.#lines.has(lower)) this.#lines.set(lower, new Map());
    const line = this.#lines.get(lower);
    if (!line.has(Math.max(one, other))) this.size++;
    line.set(Math.max(one, other), cell);
  }

  delete(one, other) {
    if (this.#lines.get(Math.min(one, other))?.delete(Math.max(one, other))) this.size--;
  }

  *keys() {
    for (const [one, line] of this.#lines) for (const other of line.keys()) yield [one, other];
  }
}

const positions = new WeakMap();

/** A map from id to position. Lists of ids are never changed in place, so it is made once for each. */
export function positionsIn(ids) {
  if (!positions.has(ids)) positions.set(ids, new Map(ids.map((id, position) => [id, position])));
  return positions.get(ids);
}

/** It also holds the fields of `Grid.for_page`. A cell is { kind, text, estimate, title, era }. */
export const saved = { cells: new CellMap() };

export const stateOf = (grid) => JSON.parse(grid.dataset.state);
const eraOf = ({ revision, fit }) => `${revision} ${fit}`;

/** A viewer's revision of a survey is a digest, so that it does not count the answers. */
export const isOlder = (state) => !state.isScreened && !saved.isScreened && state.revision < saved.revision;

/** Whether a cell came with the latest revision and fit. An older one may hold an outdated estimate. */
export const isCurrent = (cell) => cell?.era === eraOf(saved);

/** Undefined for a line that the server does not have. */
export function savedLabel(id, { ids, labels } = saved) {
  const side = SIDES.find((each) => positionsIn(ids[each]).has(id));
  return side && labels[side][positionsIn(ids[side]).get(id)];
}

export const isOfThisView = ({ view }) => view && isSameChoice(view, viewQuery());

export function isSameChoice(one = {}, other = {}) {
  return Object.keys({ ...one, ...other }).every((name) => one[name] === other[name]);
}

/** When another layer is chosen. */
export const forgetCells = () => Object.assign(saved, { cells: new CellMap(), view: undefined });

/** What the fact says of a line, or "". */
export const factOf = ({ side, values }, id) => values[positionsIn(saved.ids[side]).get(id)] ?? "";

/** Take in the grid of a newer state. */
export function takeState(grid, state) {
  Object.assign(saved, state);
  saved.emptyLines = new Set(
    SIDES.flatMap((side) => state.empty[side].flatMap((run) => saved.ids[side].slice(...run))),
  );
  saved.sizes = ["--column", "--label-wanted", "--head", "--facts", "--count", "--range"].map((name) => [
    name,
    grid.style.getPropertyValue(name),
  ]);
  if (state.isWhole || !state.touched || saved.cells.size > MOST_CELLS_KEPT) saved.cells = new CellMap();
  else for (const [row, column] of state.touched) saved.cells.delete(row, column);
  takeCells(grid, state);
}

/** Take in more cells, unless they are of other lines or an earlier state. */
export function takeCells(grid, state) {
  if (state.axes !== saved.axes || isOlder(state) || !isOfThisView(state)) return;
  const era = eraOf(state);
  const { down, across, kind, text, detail, about, n, lines, rounded, span, provisional } = JSON.parse(
    grid.dataset.cells,
  );
  let place = 0;
  for (const i of down) {
    for (const j of across) {
      const cell = {
        kind: kind[place],
        text: text?.[place] ?? "",
        about: about?.[place],
        n: n?.[place],
        lines: lines?.[place] ?? 0,
        rounded: rounded?.[place] || undefined,
        range: span?.[place],
        isProvisional: provisional?.[place],
        estimate: undefined,
        exact: undefined,
        title: undefined,
        era,
      };
      explain(cell, detail?.[place]);
      saved.cells.set(saved.ids.rows[i], saved.ids.columns[j], cell);
      place++;
    }
  }
}

/** `detail` is an estimate or a rounded number in full, or else a reason. */
function explain(cell, detail) {
  if (typeof detail === "string") return void (cell.title = detail);
  if (cell.n?.[0] === "<") cell.title = `fewer than ${cell.n.slice(1)} answers`;
  if (typeof detail !== "number") return;
  cell[cell.about || cell.kind === "estimate" || cell.kind === "weak" ? "estimate" : "exact"] = String(detail);
}

/** The query that asks the server for these lines, whichever side it has them on. */
export function queryFor(lines) {
  return bySide((side) => {
    const places = positionsIn(saved.ids[side]);
    const wanted = [...lines.rows, ...lines.columns].filter((id) => places.has(id)).map((id) => places.get(id));
    return runsOf(wanted.sort((a, b) => a - b));
  });
}

export const MOST_RUNS = 200; // An address may be only so long. Past this, the lines between them come too.

function runsOf(rising) {
  const firsts = rising.filter((position, place) => rising[place - 1] !== position - 1);
  const lasts = rising.filter((position, place) => rising[place + 1] !== position + 1);
  if (firsts.length > MOST_RUNS) return `${firsts[0]}-${lasts.at(-1)}`;
  return firsts.map((first, place) => `${first}-${lasts[place]}`).join(",");
}
