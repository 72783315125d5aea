// The tabs beside the grid: which one is open, and when it is asked for again.

import { saved } from "../grid/saved.js";
import { activeIds } from "../grid/selection.js";
import { filters, inView, scroller } from "../grid/view.js";
import { $, delegate, on, remember, remembered } from "../page.js";
import { isSaved } from "../sheet/outbox.js";
import { failure, oneAtATime, send } from "../sheet/requests.js";
import { startControls } from "./controls.js";
import { drawPlot, loadPlotly, showPlot, startPlot } from "../heatmap/main.js";

const SETTLE_MS = 120; // The grid comes first: drawing would hold up the next keystroke.
const PENDING_MS = [20, 350]; // Work is asked after ever less often, from the first to the second.
const RETRY_MS = 3000;
const FOLLOW_SELECTION = ["why", "ranking", "checks"];

const [panel, body, trouble] = ["#panel", "#tab-body", "#tab-trouble"].map($);
const tabs = [...document.querySelectorAll("[role=tab]")];
const named = (name) => tabs.find((tab) => tab.dataset.tab === name);
let current = named(remembered("tab")) ?? tabs[0];
let asked;
let timer;
let pendingSince; // When the tab began to wait for work.
let sought; // A selector for what to scroll to, once the tab has come.

function question() {
  const choices = Object.fromEntries(new URLSearchParams(location.search));
  delete choices.at; // The tab's own address has it.
  const { rows: row, columns: column } = activeIds();
  const { rows, columns } = inView();
  return { ...choices, ...filters(), row, column, top: rows.start, left: columns.start };
}

const load = oneAtATime(async () => {
  clearTimeout(timer);
  const tab = (asked = current);
  const [answer, canDraw] = await Promise.all([
    send($("#get-tab"), "GET", tab.dataset.url, { target: "#tab-body", values: question() }),
    tab !== tabs[0] || loadPlotly(),
  ]);
  if (tab !== current) return;
  trouble.hidden = answer.ok && canDraw;
  if (!trouble.hidden) {
    trouble.lastElementChild.textContent = `${failure(answer.ok ? {} : answer)} Trying again…`;
    return loadSoon(RETRY_MS);
  }
  if (sought) $(sought)?.scrollIntoView();
  if (answer.text.includes("data-pending>")) loadSoon(document.hidden ? RETRY_MS : pendingDelay());
  else sought = pendingSince = undefined;
  if (panel.ariaBusy !== "true") await drawPlot($("#figure"));
});

function pendingDelay() {
  const [least, most] = PENDING_MS;
  pendingSince ??= performance.now();
  return Math.min(least + (performance.now() - pendingSince) / 5, most);
}

function loadSoon(delay = SETTLE_MS) {
  clearTimeout(timer);
  timer = setTimeout(load, delay);
}

/** Whether a swap would take away a setting that the user has typed and the server does not have. */
function holdsTyping() {
  if (!body.querySelector("[data-setting]")) return false;
  const field = document.activeElement;
  const isHalfTyped = field.type === "text" && field.value !== field.defaultValue && !field.dataset.posted;
  return !isSaved() || (body.contains(field) && isHalfTyped);
}

/** While new estimates are on their way, what the tab shows stays, dimmed. */
function beforeSwap({ detail: { tasks } }) {
  const isReady = !tasks.some(({ fragment }) => fragment.querySelector("[data-not-ready]"));
  const keeps = !isReady && body.childElementCount > 0 && !body.querySelector("[data-not-ready]");
  panel.ariaBusy = String(keeps);
  if (keeps || asked !== current || holdsTyping()) tasks.splice(0);
  for (const task of tasks) task.swapSpec = { ...task.swapSpec, style: "innerMorph" };
}

function open(tab) {
  const isStep = tab !== current;
  current = tab;
  for (const each of tabs) Object.assign(each, { ariaSelected: String(each === tab), tabIndex: each === tab ? 0 : -1 });
  panel.setAttribute("aria-labelledby", tab.id);
  remember("tab", tab === tabs[0] ? "" : tab.dataset.tab, { isStep });
  body.replaceChildren();
  pendingSince = undefined;
  showPlot(tab === tabs[0]);
  load();
}

export function startTabs() {
  $("#get-tab").addEventListener("htmx:before:swap", beforeSwap);
  for (const type of ["wheel", "touchmove"]) addEventListener(type, () => (sought = undefined), { passive: true });
  delegate("click", "[role=tab]", (tab) => tab === current || open(tab));
  delegate("keydown", "[role=tab]", (tab, { key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step) return;
    open(tabs.at((tabs.indexOf(tab) + step) % tabs.length));
    current.focus();
  });
  delegate("click", "[data-opens-tab]", (link) => {
    sought = link.dataset.shows;
    open(named(link.dataset.opensTab));
    current.focus();
  });
  on("stepped", () => {
    current = named(remembered("tab")) ?? tabs[0];
    open(current);
  });
  // On a narrow screen the tabs lie under the grid, where nobody who follows a link to one would see it.
  if (remembered("tab") && panel.getBoundingClientRect().top > innerHeight / 2) sought = "[role=tablist]";
  startControls(load);
  on("received", ({ isNews }) => isNews && loadSoon());
  on("filtered", () => loadSoon());
  on("answered", () => current.dataset.tab === "methods" && loadSoon());
  on("answered", () => current.dataset.tab === "ranking" && saved.isSlow && load()); // Its provisional answer is ready.
  on("selected", () => FOLLOW_SELECTION.includes(current.dataset.tab) && loadSoon());
  scroller.addEventListener("scroll", () => $("#figure[data-extent=window]") && loadSoon(), { passive: true });
  startPlot();
  open(current);
}
