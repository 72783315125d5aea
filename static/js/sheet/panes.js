// How the table and the tabs share the window.

import { $, clamp, remember, remembered } from "../page.js";
import { local } from "../storage.js";

const STORED = "gapsheet:split";
const USUAL = 55; // The table's share, in percent.

const [panes, splitter, views, fill] = [".panes", "#splitter", "#views", "#fill-window"].map($);

function split(share) {
  splitter.ariaValueNow = Math.round(clamp(share, 10, 90) * 10) / 10;
  panes.style.setProperty("--split", `${splitter.ariaValueNow}%`);
  local.set(STORED, Number(splitter.ariaValueNow));
}

/** What lies underneath takes no keys meanwhile, or they would land in a cell that cannot be seen. */
function fillWindow(fills) {
  views.classList.toggle("fills-window", fills);
  fill.ariaPressed = String(fills);
  for (const covered of document.querySelectorAll(".bar, main > :not(.panes), .panes > :not(#views), #selection"))
    covered.inert = fills;
  remember("full", fills && "1");
}

splitter.addEventListener("pointerdown", (event) => {
  event.preventDefault();
  splitter.setPointerCapture(event.pointerId);
});
splitter.addEventListener("pointermove", ({ pointerId, clientX }) => {
  const { left, width } = panes.getBoundingClientRect();
  if (splitter.hasPointerCapture(pointerId)) split((100 * (clientX - left - splitter.offsetWidth / 2)) / width);
});
splitter.addEventListener("dblclick", () => split(USUAL));
fill.addEventListener("click", () => fillWindow(fill.ariaPressed !== "true"));
document.addEventListener("keydown", ({ key }) => key === "Escape" && fill.ariaPressed === "true" && fillWindow(false));

split(local.get(STORED) ?? USUAL);
if (remembered("full")) fillWindow(true);
