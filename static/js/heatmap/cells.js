// The cells of an area: Plotly's trace of their colours and numbers, and the marks that go over it.

import { TOP_LEVEL, placesIn } from "./model.js";
import { FONT } from "./shorten.js";

export const THEMES = {
  light: { name: "light", page: "#ffffff", ink: "#1a1e2a", muted: "#5c6475" },
  dark: { name: "dark", page: "#171a21", ink: "#e7e9ef", muted: "#9ba3b5" },
};
const NUMBER_PIXELS = 11;
const LETTER_PIXELS = 6.3;
const SMALLEST_DOTTED = 6;
const SMALLEST_RULED = 9;
const HATCH_PIXELS = 4;
const [WHITE, BLACK] = [
  [255, 255, 255],
  [16, 19, 28],
];

/** Text that Plotly draws as it stands, and not as tags, links or %{variables}. */
export const escaped = (text) => text.replace(/[&<>{]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export const numberWidth = (map) => map.letters * LETTER_PIXELS + 4;
export const hasRoomForNumbers = (map, cell) => map.letters > 0 && cell.rows >= 14 && cell.columns >= numberWidth(map);

/** How estimates are told apart in cells of this size, where they show no numbers. */
export const markFor = (cell) => (Math.min(cell.rows, cell.columns) >= SMALLEST_DOTTED ? "dots" : "hatching");

/** A figure that is all cells, with lines counted from 0 on both axes. */
export function cellsFigure(map, area, theme, withNumbers) {
  const [rows, columns] = [area.rows, area.columns].map(placesIn);
  const grid = (value) => rows.map((row) => columns.map((column) => value(row, column)));
  const colours = map.palette[theme.name];
  const trace = {
    type: "heatmap",
    z: grid((row, column) => map.level(row, column)),
    x0: area.columns.start,
    dx: 1,
    y0: area.rows.start,
    dy: 1,
    zmin: 0,
    zmax: TOP_LEVEL,
    colorscale: colours.map((colour, k) => [k / (colours.length - 1), colour]),
    showscale: false,
  };
  if (withNumbers) {
    const inks = inksOn(colours);
    const text = grid((row, column) => {
      const shown = escaped(map.text("shown", row, column));
      return shown && inks[map.level(row, column)] === WHITE ? `<span style="color:#fff">${shown}</span>` : shown;
    });
    Object.assign(trace, { text, texttemplate: "%{text}", textfont: { size: NUMBER_PIXELS, color: "#10131c" } });
  }
  const layout = {
    xaxis: { visible: false, range: [area.columns.start - 0.5, area.columns.end - 0.5] },
    yaxis: { visible: false, range: [area.rows.end - 0.5, area.rows.start - 0.5] },
    margin: { l: 0, r: 0, t: 0, b: 0 },
    font: { family: FONT },
    paper_bgcolor: theme.page,
    plot_bgcolor: theme.page,
  };
  return { data: [trace], layout };
}

/** For each level, black or white: whichever stands out from its colour. */
function inksOn(colours) {
  const lightness = colours.map((hex) =>
    [0.299, 0.587, 0.114].reduce((sum, weight, k) => sum + weight * parseInt(hex.slice(1 + 2 * k, 3 + 2 * k), 16), 0),
  );
  return Array.from({ length: TOP_LEVEL + 1 }, (_, level) => {
    const at = (level / TOP_LEVEL) * (colours.length - 1);
    const below = Math.min(Math.floor(at), colours.length - 2);
    return lightness[below] + (at - below) * (lightness[below + 1] - lightness[below]) < 128 ? WHITE : BLACK;
  });
}

function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
}

/**
 * Paint the marks of estimates, and the lines between cells. As Plotly's markers, 100,000 marks would take seconds.
 * `mark` is "numbers", "dots" or "hatching", and `scale` is the canvas's pixels to one of the page's.
 */
export function paintMarks(canvas, map, area, cell, theme, mark, scale) {
  const [rows, columns] = [area.rows, area.columns].map(placesIn);
  canvas.width = Math.max(Math.round(columns.length * cell.columns * scale), 1);
  canvas.height = Math.max(Math.round(rows.length * cell.rows * scale), 1);
  const [width, height] = [canvas.width / columns.length, canvas.height / rows.length];
  const pen = canvas.getContext("2d");
  const inks = inksOn(map.palette[theme.name]);
  const eachEstimate = (paint) =>
    rows.forEach((row, i) =>
      columns.forEach((column, j) => map.isEstimate(row, column) && paint(i, j, inks[map.level(row, column)])),
    );

  if (mark === "dots") {
    const radius = Math.min(Math.max(Math.min(width, height) * 0.125, 1.3 * scale), 3 * scale);
    pen.globalAlpha = 0.8;
    eachEstimate((i, j, ink) => {
      pen.fillStyle = ink === WHITE ? "#fff" : "#10131c";
      pen.beginPath();
      pen.arc(Math.round((j + 0.5) * width), Math.round((i + 0.5) * height), radius, 0, 2 * Math.PI);
      pen.fill();
    });
  } else if (mark === "hatching") {
    const inked = new ImageData(columns.length, rows.length);
    eachEstimate((i, j, ink) => inked.data.set([...ink, 150], 4 * (i * columns.length + j)));
    hatch(pen, inked, scale);
  }

  pen.globalAlpha = 1;
  pen.globalCompositeOperation = "source-over";
  pen.fillStyle = theme.page;
  if (Math.min(cell.rows, cell.columns) < SMALLEST_RULED) return;
  const thickness = Math.max(Math.floor(scale), 1);
  const edge = (k, size) => Math.round(k * size - thickness / 2);
  for (let i = 1; i < rows.length; i++) pen.fillRect(0, edge(i, height), canvas.width, thickness);
  for (let j = 1; j < columns.length; j++) pen.fillRect(edge(j, width), 0, thickness, canvas.height);
}

/** Stretch an image of one pixel a cell over the canvas, and keep only diagonal stripes of it. */
function hatch(pen, image, scale) {
  const { width, height } = pen.canvas;
  const small = newCanvas(image.width, image.height);
  small.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(small.canvas, 0, 0, width, height);
  const period = Math.round(HATCH_PIXELS * scale);
  const stripe = newCanvas(period, period);
  for (let y = 0; y < period; y++)
    for (let x = 0; x < Math.round(scale); x++) stripe.fillRect((period - y + x) % period, y, 1, 1);
  pen.globalCompositeOperation = "destination-in";
  pen.fillStyle = pen.createPattern(stripe.canvas, "repeat");
  pen.fillRect(0, 0, width, height);
}
