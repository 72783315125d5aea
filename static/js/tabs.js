// The tabs beside the grid, and handing the heatmap's figure to Plotly.

import { filters, holdsTyping } from "./live.js";
import { $, delegate, on, remember, remembered, urls } from "./page.js";
import { oneAtATime, send } from "./requests.js";
import { goToIds } from "./selection.js";

const SETTLE_MS = 120; // The grid comes first: drawing would hold up the next keystroke.
const RETRY_MS = 3000;
const CONFIG = {
  showSendToCloud: false, // On by default, and it uploads the data.
  displaylogo: false,
  showTips: false,
};

const plot = $("#plot");
const body = $("#tab-body");
const tabs = [...document.querySelectorAll("[role=tab]")];
let current = tabs.find((tab) => tab.dataset.tab === remembered("tab")) ?? tabs[0];
let plotly;
let imageLayout;
let drawnSize;
let timer;

const plotSize = () => `${plot.clientWidth} ${plot.clientHeight}`;

const loadPlotly = () =>
  (plotly ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: urls.plotly, onload, onerror }));
  }).catch((error) => {
    plotly = undefined;
    throw error;
  }));

const load = oneAtATime(async () => {
  const tab = current;
  const size = { width: $("#panel").clientWidth, height: plot.clientHeight || 500 };
  const [answer] = await Promise.all([
    send($("#get-tab"), "GET", tab.dataset.url, { target: "#tab-body", values: { ...size, ...filters() } }),
    tab === tabs[0] && loadPlotly().catch(() => {}),
  ]);
  if (tab !== current) return;
  if (!answer.ok || (tab === tabs[0] && !window.Plotly)) return loadSoon(RETRY_MS);
  plot.hidden = !$("#figure");
  if (!plot.hidden) await draw(JSON.parse($("#figure").textContent));
});

function loadSoon(delay = SETTLE_MS) {
  clearTimeout(timer);
  timer = setTimeout(load, delay);
}

async function draw({ data, layout, image }) {
  const isFirst = plot.hasAttribute("data-loading");
  plot.removeAttribute("data-loading");
  drawnSize = plotSize();
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // A finger must be able to scroll the page.
  Object.assign(layout, { width: plot.clientWidth, height: Math.min(layout.height, plot.clientHeight) });
  imageLayout = image;
  const download = { name: "Download as PNG", icon: Plotly.Icons.camera, click: downloadImage };
  await Plotly.react(plot, data, layout, { ...CONFIG, modeBarButtons: [[download, "resetScale2d"]] });
  if (!isFirst) return;
  plot.on("plotly_click", ({ points: [{ x, y }] }) => {
    goToIds({ rows: Number(y.slice(1)), columns: Number(x.slice(1)) });
  });
}

function downloadImage() {
  const { width, height } = imageLayout;
  const figure = { data: plot.data, layout: { ...plot.layout, ...imageLayout } };
  Plotly.downloadImage(figure, { filename: "heatmap", format: "png", width, height, scale: 2 });
}

function open(tab) {
  current = tab;
  for (const each of tabs) Object.assign(each, { ariaSelected: String(each === tab), tabIndex: each === tab ? 0 : -1 });
  $("#panel").setAttribute("aria-labelledby", tab.id);
  remember("tab", tab === tabs[0] ? "" : tab.dataset.tab);
  body.replaceChildren();
  plot.hidden = tab !== tabs[0];
  load();
}

export function startTabs() {
  $("#get-tab").addEventListener("htmx:before:swap", ({ detail: { tasks } }) => holdsTyping(body) && tasks.splice(0));
  delegate("click", "[role=tab]", (tab) => tab === current || open(tab));
  delegate("keydown", "[role=tab]", (tab, { key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step) return;
    open(tabs.at((tabs.indexOf(tab) + step) % tabs.length));
    current.focus();
  });
  on("rendered", ({ isNews }) => isNews && loadSoon());
  on("saved", () => current !== tabs[0] && loadSoon());
  open(current);
  new ResizeObserver(() => drawnSize && !plot.hidden && plotSize() !== drawnSize && loadSoon()).observe(plot);
}
