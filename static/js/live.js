// Keeps the page current: after a save, on a scroll or a filter, and by polling for colleagues' edits.

import { isSaved, sender } from "./outbox.js";
import { $, SIDES, emit, on, pinned, remember, urls } from "./page.js";
import { failure, oneAtATime, send, setTrouble } from "./requests.js";
import { inView, readGrid, renderedCount, scroller, view } from "./view.js";

const IDLE_AFTER_MS = 300_000;
const source = $("#get-live");
let mustRedraw = false;
let lastActive = Date.now();
let timer;

export const filters = () => Object.fromEntries(new FormData($("#filters")));

const refresh = oneAtATime(async () => {
  clearTimeout(timer);
  const { rows, columns } = inView(0.6);
  const frame = {
    top: rows.start,
    height: rows.end - rows.start,
    left: columns.start,
    width: columns.end - columns.start,
  };
  const shown = { since: view.revision, fit: mustRedraw || !coversView() ? "" : view.fit, axes: view.axes };
  const redrawing = mustRedraw;
  mustRedraw = false;
  const answer = await send(source, "GET", urls.live, {
    target: "#progress",
    values: { ...shown, ...frame, ...filters(), page: sender().page },
  });
  mustRedraw ||= redrawing && !answer.ok;
  setTrouble("loading", answer.ok ? "" : `This page may be out of date. ${failure(answer)}`);
  if (!pinned || !answer.ok || view.fit === "running") timer = setTimeout(refresh, pause());
});

function pause() {
  if (document.hidden) return 10_000;
  if (view.fit === "running") return 250;
  return Date.now() - lastActive > IDLE_AFTER_MS ? 1500 : 900;
}

function coversView() {
  const wanted = inView(0.15);
  return SIDES.every(
    (side) =>
      view.first[side] <= Math.min(wanted[side].start, renderedCount(side)) &&
      view.end[side] >= Math.min(wanted[side].end, renderedCount(side)),
  );
}

export function redraw() {
  mustRedraw = true;
  refresh();
}

/** Whether swapping `container` would take away something that the user has typed and the server does not have. */
export function holdsTyping(container) {
  const field = document.activeElement;
  if (!container.querySelector("[data-setting]")) return false;
  return (
    !isSaved() ||
    (container.contains(field) &&
      ["text", "textarea"].includes(field.type) &&
      field.value !== field.defaultValue &&
      !field.dataset.posted)
  );
}

source.addEventListener("htmx:before:swap", ({ detail: { tasks } }) => {
  const targetOf = ({ target }) => (typeof target === "string" ? $(target) : target);
  const state = tasks.map(({ fragment }) => fragment.querySelector("#grid")?.dataset.state).find(Boolean);
  const isOlder = state && JSON.parse(state).revision < view.revision;
  tasks.splice(0, tasks.length, ...tasks.filter((task) => !isOlder && !holdsTyping(targetOf(task))));
  if (state && !isOlder) emit("rendering");
});

// At once, before any key can be read against the old positions.
$("#window").addEventListener("htmx:after:settle", () => {
  const before = `${view.revision} ${view.fit} ${view.axes}`;
  readGrid();
  emit("rendered", { isNews: before !== `${view.revision} ${view.fit} ${view.axes}` });
});

export function clearFilters() {
  if (!Object.values(filters()).some(Boolean)) return;
  for (const input of $("#filters").elements)
    Object.assign(input, input.type === "search" ? { value: "" } : { checked: false });
  filtersChanged();
}

function filtersChanged() {
  for (const { name } of $("#filters").elements) remember(name, filters()[name]);
  scroller.scrollTo(0, 0);
  redraw();
}

export function startLive() {
  // Even at the same revision: a poll may have outrun the answer, and the edit is still painted over its cell.
  on("saved", redraw);
  $("#filters").addEventListener("input", filtersChanged);
  $("#filters").addEventListener("submit", (event) => event.preventDefault());
  scroller.addEventListener("scroll", () => coversView() || refresh(), { passive: true });
  new ResizeObserver(() => coversView() || refresh()).observe(scroller);
  document.addEventListener("visibilitychange", refresh);
  for (const type of ["keydown", "pointerdown"]) document.addEventListener(type, () => (lastActive = Date.now()));
  timer = setTimeout(refresh, pause());
}
