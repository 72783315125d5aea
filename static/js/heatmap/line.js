// Under the heatmap of a sequence: the selected row as a line, with its ranges as a band.

import { activeIds } from "../grid/selection.js";
import { $ } from "../page.js";
import { oneAtATime } from "../sheet/requests.js";
import { escaped } from "./cells.js";
import { printable } from "./model.js";
import { hideTip, showTip } from "./pointer.js";
import { FONT, LABEL_PIXELS, widthOf } from "./shorten.js";
import { map, theme } from "./view.js";

const COLOURS = {
  light: { line: "#2f55d0", band: "#3358d42e", grid: "#eef0f4" },
  dark: { line: "#93adff", band: "#93adff38", grid: "#262b36" },
};

const [figure, plot] = ["#line", "#line-plot"].map($);
let loaded = {};

export const showLine = (isShown) => (figure.hidden = !isShown);

export const drawLine = oneAtATime(async () => {
  if (figure.hidden || !plot.offsetWidth) return;
  const { rows: row, columns: column } = activeIds();
  const wanted = { map, line: map.sequence === "columns" ? row : column };
  if (loaded.map !== map || loaded.line !== wanted.line) {
    const chart = await map.ask(map.lineUrl, { row, column });
    loaded = chart ? { ...wanted, ...chart } : { label: "", points: [], ticks: [] };
  }
  figure.querySelector("b").textContent =
    loaded.label || `Select a ${map.sequence === "rows" ? "column" : "row"} to see its line`;
  figure.querySelector("span").hidden = !loaded.points.some(({ low, high }) => high > low);
  if (plot.offsetWidth) await Plotly.react(plot, traces(loaded.points), layout(loaded), { staticPlot: true });
});

function traces(points) {
  const { line, band } = COLOURS[theme().name];
  const along = (value) => ({ x: points.map(({ step }) => step), y: points.map(value) });
  const edge = { mode: "lines", line: { width: 0 } };
  const size = points.length > 60 ? 4 : 6;
  const fills = points.map(({ isEstimate }) => (isEstimate ? theme().page : line));
  return [
    { ...edge, ...along(({ low, value }) => low ?? value) },
    { ...edge, ...along(({ high, value }) => high ?? value), fill: "tonexty", fillcolor: band },
    {
      ...along(({ value }) => value),
      mode: "lines+markers",
      line: { color: line, width: 1.5 },
      marker: { size, color: fills, line: { color: line, width: 1.2 } },
      cliponaxis: false,
    },
  ];
}

function layout({ points, ticks }) {
  const labelWidth = Math.max(0, ...points.map(({ label }) => widthOf(label)));
  const left = Math.max(labelWidth / 2 + 12, ...ticks.map(([, text]) => widthOf(text) + 22));
  const right = labelWidth / 2 + 12;
  const [first, last] = [points[0]?.step ?? 0, points.at(-1)?.step ?? 1];
  const stepsApart = ((labelWidth + 16) * (last - first)) / (plot.offsetWidth - left - right);
  const named = [];
  for (const point of points) if (!named.length || point.step - named.at(-1).step >= stepsApart) named.push(point);
  const axis = { visible: points.length > 0, zeroline: false, gridcolor: COLOURS[theme().name].grid };
  return {
    width: plot.offsetWidth,
    height: plot.offsetHeight,
    margin: { l: left, r: right, t: 6, b: 22, pad: 5 },
    xaxis: {
      ...axis,
      showgrid: false,
      range: first < last ? [first, last] : [first - 1, first + 1],
      tickangle: 0,
      tickvals: named.map(({ step }) => step),
      ticktext: named.map(({ label }) => escaped(printable(label))),
    },
    yaxis: { ...axis, tickvals: ticks.map(([tick]) => tick), ticktext: ticks.map(([, text]) => escaped(text)) },
    font: { family: FONT, size: LABEL_PIXELS, color: theme().muted },
    paper_bgcolor: theme().page,
    plot_bgcolor: theme().page,
    showlegend: false,
  };
}

function describeNearest(event) {
  if (!loaded.points?.length || !plot.layout) return;
  const { width, margin, xaxis } = plot.layout;
  const share = (event.clientX - plot.getBoundingClientRect().left - margin.l) / (width - margin.l - margin.r);
  const distance = ({ step }) => Math.abs(step - xaxis.range[0] - share * (xaxis.range[1] - xaxis.range[0]));
  const nearest = loaded.points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  showTip([loaded.label, nearest.label], nearest.hover, event);
}

plot.addEventListener("pointermove", describeNearest);
plot.addEventListener("click", describeNearest);
plot.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || hideTip());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawLine);
