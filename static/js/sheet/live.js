// Keeps the saved table current: after a save, on a scroll or a filter, and by polling for colleagues' edits.

import { isCurrent, isOfThisView, isOlder, queryFor, saved, stateOf, takeCells, takeState } from "../grid/saved.js";
import { addedInView, savedInView, scroller } from "../grid/view.js";
import { $, bySide, emit, on, pinned, urls, viewQuery } from "../page.js";
import { lastRevisionSeen, sender } from "./author.js";
import { isInTrouble, setTrouble } from "./notices.js";
import { failure, oneAtATime, send } from "./requests.js";

const IDLE_AFTER_MS = 300_000;
const EAGER_MS = 1500; // For so long after an edit of its own, the page asks more often whether the fit is done.
const PREFETCH_UP_TO_CELLS = 20_000;
const PREFETCH_AFTER_MS = 1000;
const source = $("#get-live");
let missedSince = lastRevisionSeen;
let lastActive = Date.now();
let lastSaved = 0;
let timer;
let prefetchTimer;

export const refresh = oneAtATime(async () => {
  clearTimeout(timer);
  const { axes } = saved;
  const shown = { since: missedSince ?? saved.revision, fit: coversView() ? saved.fit : "", axes };
  const answer = await send(source, "GET", urls.live, {
    target: "#progress",
    values: { ...shown, ...(saved.isWhole ? {} : queryForView()), page: sender().page },
  });
  if (answer.ok) missedSince = undefined;
  setTrouble("loading", answer.ok ? "" : `This page may be out of date. ${failure(answer)}`);
  if (saved.axes !== axes) fillView(); // The positions that it asked for were other lines'.
  if (!pinned || !answer.ok || saved.fit === "running") timer = setTimeout(refresh, pause());
});

/** With the lines that were just added, which would otherwise show as not loaded until a second answer. */
function queryForView() {
  const runs = queryFor(savedInView(0.6));
  return bySide((side) => [runs[side], ...addedInView(side, 0.6)].join());
}

function pause() {
  if (document.hidden) return 10_000;
  if (saved.fit === "running") return Date.now() - lastSaved < EAGER_MS ? 80 : 250;
  return Date.now() - lastActive > IDLE_AFTER_MS ? 1500 : 900;
}

const holdsAll = ({ rows, columns }, test) =>
  rows.every((row) => columns.every((column) => test(saved.cells.get(row, column))));
const coversView = () => (saved.isWhole && isOfThisView(saved)) || holdsAll(savedInView(0.15), isCurrent);

/** Fetch the cells in view, if any is missing or old. */
export const fillView = () => coversView() || refresh();

// The server's grid is read and not swapped in: the page's own unsent edits may have moved its lines.
source.addEventListener("htmx:before:swap", ({ detail: { tasks } }) => {
  const task = tasks.find(({ fragment }) => fragment.querySelector("#grid"));
  if (!task) return;
  const grid = task.fragment.querySelector("#grid");
  const state = stateOf(grid);
  if (isOlder(state) || !isOfThisView(state)) return void tasks.splice(0);
  tasks.splice(tasks.indexOf(task), 1);
  const isNews = !isOfThisView(saved) || state.revision !== saved.revision || state.fit !== saved.fit;
  takeState(grid, state);
  emit("received", { isNews });
  prefetchSoon();
});

function windowUrl(lines) {
  const url = new URL(urls.window, location);
  for (const [name, value] of Object.entries({ ...queryFor(lines), ...viewQuery(), axes: saved.axes }))
    url.searchParams.set(name, value);
  return url;
}

function takeWindow(html) {
  const grid = new DOMParser().parseFromString(html, "text/html").querySelector("#grid");
  if (grid) takeCells(grid, stateOf(grid));
}

/** Synchronous, because the clipboard can be written only during its event. A dead link would freeze the page. */
export function fetchCellsNow(lines) {
  if (isInTrouble()) return;
  const request = new XMLHttpRequest();
  request.open("GET", windowUrl(lines), false);
  try {
    request.send();
    takeWindow(request.responseText);
  } catch {
    // The caller finds the cells still missing.
  }
}

/** A sheet of moderate size is fetched whole, so that all of it can be seen and sorted when the link fails. */
function prefetchSoon() {
  if (prefetchTimer || saved.ids.rows.length * saved.ids.columns.length > PREFETCH_UP_TO_CELLS) return;
  prefetchTimer = setTimeout(async () => {
    if (!holdsAll(saved.ids, Boolean)) {
      const answer = await fetch(windowUrl(saved.ids)).catch(() => null);
      takeWindow((await answer?.text().catch(() => "")) ?? "");
    }
    prefetchTimer = undefined;
  }, PREFETCH_AFTER_MS);
}

export function startLive() {
  on("answered", () => {
    lastSaved = Date.now();
    refresh();
  });
  scroller.addEventListener("scroll", fillView, { passive: true });
  new ResizeObserver(fillView).observe(scroller);
  document.addEventListener("visibilitychange", refresh);
  for (const type of ["keydown", "pointerdown"]) document.addEventListener(type, () => (lastActive = Date.now()));
  timer = setTimeout(refresh, missedSince < saved.revision ? 0 : pause());
  prefetchSoon();
}
