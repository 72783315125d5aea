// The heatmap as a PNG or an SVG: whole labels, its own title and key, and at least the size of a slide.

import { SIDES, bySide, clamp } from "../page.js";
import { THEMES, cellsFigure, escaped, hasRoomForNumbers, markFor, numberWidth, paintMarks } from "./cells.js";
import { BAND, LEGIBLE, LINE_HEIGHT, SLANT, flatLines, labelStep } from "./frame.js";
import { TOP_LEVEL, placesIn, printable } from "./model.js";
import { FONT, LABEL_PIXELS, widthOf, wrapped } from "./shorten.js";

const SLIDE = { rows: 720, columns: 1280 };
const ROOMY = { rows: 64, columns: 220 };
const LONGEST_SIDE = 15_000; // Browsers draw no larger canvas.
const MOST_PIXELS = 48e6;
const MOST_NUMBERS = 2500;
const PAD = 36;
const BAR_WIDTH = 320;
const TITLE = { size: 22, weight: 600, height: 30 };
const SUBTITLE = { size: 13, weight: 400, height: 19 };
const FOOT = 58;
const KEYS = { numbers: "≈ marks an estimate.", dots: "A dot marks an estimate.", hatching: "Estimates are hatched." };
const { light } = THEMES;

/** The sizes of the picture's parts, in pixels. */
function measure(map, area, lines, notes) {
  const count = bySide((side) => lines[side].length);
  const isSmall = count.rows <= 24 && count.columns <= 18;
  const type = isSmall ? 13 : LABEL_PIXELS;
  const longest = bySide((side) =>
    lines[side].reduce((most, { label }) => Math.max(most, widthOf(label, type, 500)), 0),
  );
  const share = (side, taken) => {
    const least = Math.min(LEGIBLE[side], LONGEST_SIDE / count[side]);
    return clamp((SLIDE[side] - taken) / count[side], least, ROOMY[side]);
  };
  let left = PAD + longest.rows + 8;
  let across = share("columns", left + PAD);
  if (isSmall && map.letters) across = Math.max(across, numberWidth(map));
  const flat = flatLines(lines.columns, (across * LABEL_PIXELS) / type);
  if (!flat) {
    const overhang = ({ label }, k) =>
      widthOf(label, type, 500) * SLANT - (k + 0.5) * Math.min(across, LEGIBLE.columns);
    left = lines.columns.reduce((most, line, k) => Math.max(most, PAD + overhang(line, k)), left);
    across = Math.max(share("columns", left + PAD), isSmall ? numberWidth(map) : 0);
  }
  const width = Math.max(Math.ceil(left + count.columns * across + PAD), SLIDE.columns);
  const fitted = (text, font) =>
    wrapped(text, width - 2 * PAD, font.size, font.weight).map((line) => ({ line, ...font }));
  const heading = [...fitted(printable(map.title), TITLE), ...notes.flatMap((note) => fitted(note, SUBTITLE))];
  const band = map.groups.columns.length ? BAND : 0;
  const labels = flat ? flat * (LINE_HEIGHT + 4) : longest.columns * SLANT + type;
  const top = Math.ceil(heading.reduce((sum, { height }) => sum + height, PAD + 16) + labels + band);
  const cell = { rows: share("rows", top + FOOT + PAD), columns: across };
  const size = bySide((side) => Math.round(count[side] * cell[side]));
  const height = Math.max(top + size.rows + FOOT + PAD, SLIDE.rows);
  return { type, flat, heading, band, cell, size, width, height, top, left: Math.round(left), area };
}

function axis(map, side, { area, cell, flat, type, band }) {
  const step = labelStep(side, cell[side]);
  const places = placesIn(area[side]).filter((place, k) => k % step === 0 && map.lines[side][place].label);
  const text = (place) => {
    const { id, label } = map.lines[side][place];
    const parts = side === "columns" && flat ? wrapped(label, (cell.columns * LABEL_PIXELS) / type - 4) : [label];
    return id ? parts.map(escaped).join("<br>") : `<b>${escaped(label)}</b>`;
  };
  return {
    visible: true,
    tickvals: places,
    ticktext: places.map(text),
    tickfont: { size: type, color: light.ink },
    ticklabeloverflow: "allow",
    ticklabelstandoff: side === "columns" ? band + 2 : 5,
    ticks: "",
    showgrid: false,
    zeroline: false,
    ...(side === "columns" && { side: "top", tickangle: flat ? 0 : 45 }),
  };
}

/** Text whose top left corner is at these pixels of the picture. */
function caption({ left, top }, x, y, text, font) {
  const anchor = { xref: "paper", yref: "paper", x: 0, y: 1, xanchor: "left", yanchor: "top" };
  return { ...anchor, xshift: x - left, yshift: top - y, text: escaped(text), font, showarrow: false, borderpad: 0 };
}

function captions(map, sizes, key) {
  const { area, cell, left, top, size, heading } = sizes;
  let y = PAD - 6;
  const found = heading.map(({ line, size, weight, height }) => {
    const color = weight > 400 ? light.ink : light.muted;
    return caption(sizes, PAD, (y += height) - height, line, { size, weight, color });
  });
  for (const { name, start, end } of map.groups.columns) {
    const x = left + Math.max(start - area.columns.start, 0) * cell.columns;
    if (end > area.columns.start && start < area.columns.end)
      found.push(caption(sizes, x, top - BAND + 2, name, { size: 12, weight: 600, color: light.ink }));
  }
  return [...found, caption(sizes, PAD + BAR_WIDTH + 48, top + size.rows + 21, key, { size: 13, color: light.muted })];
}

function colourBar(map, { width, height, top, size }) {
  const apart = (Math.max(...map.ticks.map(([, text]) => widthOf(text))) + 10) / BAR_WIDTH;
  const ticks = [];
  for (const tick of map.ticks) if (!ticks.length || tick[0] - ticks.at(-1)[0] >= apart) ticks.push(tick);
  // Plotly centres a label on its tick, so one at either end moves in.
  const inside = ([level, text]) =>
    /\d/.test(text) ? level : clamp(level, widthOf(text) / 2 / BAR_WIDTH, 1 - widthOf(text) / 2 / BAR_WIDTH);
  return {
    orientation: "h",
    xref: "container",
    yref: "container",
    x: PAD / width,
    y: 1 - (top + size.rows + 24) / height,
    xanchor: "left",
    yanchor: "top",
    xpad: 0,
    ypad: 0,
    lenmode: "pixels",
    len: BAR_WIDTH,
    thickness: 12,
    outlinewidth: 0,
    tickangle: 0,
    tickvals: ticks.map((tick) => inside(tick) * TOP_LEVEL),
    ticktext: ticks.map(([, text]) => escaped(text)),
    tickfont: { size: LABEL_PIXELS, color: light.muted },
  };
}

function partShown(map, area) {
  const parts = SIDES.flatMap((side) => {
    const real = (lines) => lines.filter(({ id }) => id).length;
    const [shown, all] = [map.lines[side].slice(area[side].start, area[side].end), map.lines[side]].map(real);
    return shown < all ? [`${shown.toLocaleString("en")} of ${all.toLocaleString("en")} ${side}`] : [];
  });
  return parts.length ? `Showing ${parts.join(" and ")}.` : "";
}

export async function download(map, area, format) {
  const lines = bySide((side) => map.lines[side].slice(area[side].start, area[side].end));
  const sizes = measure(map, area, lines, [map.description, map.subject].filter(Boolean).map(printable));
  const { cell, size, width, height, left, top } = sizes;
  const isFew = lines.rows.length * lines.columns.length <= MOST_NUMBERS;
  const withNumbers = isFew && hasRoomForNumbers(map, cell) && (await map.loadTexts(area));
  const mark = withNumbers ? "numbers" : markFor(cell);
  const scale = Math.min(2, Math.sqrt(MOST_PIXELS / (width * height)), (LONGEST_SIDE + 1000) / Math.max(width, height));
  const marks = document.createElement("canvas");
  paintMarks(marks, map, area, cell, light, mark, scale);
  const columns = placesIn(area.columns);
  const hasEstimates = placesIn(area.rows).some((row) => columns.some((column) => map.isEstimate(row, column)));
  const key = [hasEstimates && KEYS[mark], map.key, partShown(map, area)].filter(Boolean).join(" ");

  const { data, layout } = cellsFigure(map, area, light, withNumbers);
  // With any gap Plotly paints each cell. Otherwise it stretches one pixel a cell, which office programs blur.
  Object.assign(data[0], { xgap: 0.01, ygap: 0.01, showscale: true, colorbar: colourBar(map, sizes) });
  if (withNumbers) data[0].textfont.size = cell.columns > 1.25 * numberWidth(map) && cell.rows > 20 ? 13 : 11;
  const over = { xref: "paper", yref: "paper", x: 0, y: 1, sizex: 1, sizey: 1, sizing: "stretch" };
  Object.assign(layout, {
    xaxis: { ...layout.xaxis, ...axis(map, "columns", sizes) },
    yaxis: { ...layout.yaxis, ...axis(map, "rows", sizes) },
    margin: { l: left, t: top, r: width - left - size.columns, b: height - top - size.rows, autoexpand: false },
    images: [{ ...over, source: marks.toDataURL() }],
    annotations: captions(map, sizes, key),
    font: { family: FONT },
  });
  const name = map.title.replace(/[^\p{L}\p{N}\p{M}_.()-]+/gu, " ").replace(/^[ .]+|[ .]+$/g, "");
  const filename = `${[...name].slice(0, 80).join("") || "sheet"} (heatmap)`;
  await Plotly.downloadImage(
    { data, layout },
    { filename, format, width, height, scale: format === "png" ? scale : 1 },
  );
}
