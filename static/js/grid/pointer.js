// Mouse and touch on the grid: select, drag a range, drag a selected label to move its line, open the menu.

import { $, SIDES, bySide, canEdit, clamp } from "../page.js";
import { openMenu } from "../sheet/menus.js";
import { change } from "../sheet/undo.js";
import { cellAt } from "./draw.js";
import { amend, commit, focusGrid } from "./editor.js";
import { activePlace, extendTo, hasSelection, range, select, selectedIds } from "./selection.js";
import { grabRange, tap } from "./touch.js";
import { idAt, ids, lastPosition, measure, reveal, scroller } from "./view.js";

const AUTOSCROLL_MS = 60;
const HANDLE_OFFSET = 12;
const surface = $("#window");
let isTouch = false;

/** While dragging, the labels are see-through on the sides in `through`, so that the grid scrolls back. */
function placeAt({ clientX, clientY }, through = []) {
  const box = scroller.getBoundingClientRect();
  const offsets = { rows: clientY - box.top, columns: clientX - box.left };
  const sizes = measure();
  return bySide((side) => {
    const { labels, line, scroll, room, positionAt } = sizes[side];
    if (offsets[side] < labels && !(scroll && through.includes(side))) return -1;
    const offset = clamp(offsets[side], labels - line, room + line);
    return clamp(positionAt(offset + scroll - labels), 0, lastPosition(side));
  });
}

const isActive = (place) => hasSelection() && SIDES.every((side) => place[side] === activePlace()[side]);
const isSelected = (place) =>
  hasSelection() && SIDES.every((side) => range()[side].first <= place[side] && place[side] <= range()[side].last);

function drag(onMove, onDrop) {
  const dragging = new AbortController();
  let last;
  const timer = setInterval(() => last && onMove(last), AUTOSCROLL_MS);
  const finish = (event) => {
    dragging.abort();
    clearInterval(timer);
    onDrop?.(event);
  };
  document.addEventListener(
    "pointermove",
    (event) => (event.buttons ? onMove((last = event)) : finish(event)),
    dragging,
  );
  for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, finish, dragging);
}

/** `offset` is how far the pointer is past the middle of the cell that it stands for. */
function dragRange(offset = 0) {
  drag(({ clientX, clientY }) => {
    const place = placeAt({ clientX: clientX - offset, clientY: clientY - offset }, SIDES);
    extendTo(place);
    reveal(place);
  });
}

function dragLines(side, from) {
  const target = (event) => ({ ...from, [side]: clamp(placeAt(event, [side])[side], 0, ids(side).length - 1) });
  const unmark = () => $(".drop-target")?.classList.remove("drop-target");
  const hover = (event) => {
    unmark();
    if (!isSelected(target(event))) cellAt(target(event))?.classList.add("drop-target");
    reveal(target(event));
  };
  drag(hover, (event) => {
    const to = target(event);
    unmark();
    if (isSelected(to)) select(from);
    else
      change({
        kind: "move",
        side,
        ids: selectedIds(side),
        beside: idAt(side, to[side]),
        after: to[side] > from[side],
      });
  });
}

surface.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));

// A tap arrives as a mousedown too. The first selects, and only the second brings up the keyboard.
surface.addEventListener("mousedown", (event) => {
  event.preventDefault();
  commit();
  if (!event.target.closest("#grid")) return isTouch || focusGrid();
  const place = placeAt(event);
  if (isTouch) return tap(place);
  focusGrid();
  if (event.button) return isSelected(place) || select(place);
  if (event.detail > 1 && isActive(place) && !event.shiftKey) return amend();
  const lineSides = SIDES.filter((side) => place[side] >= 0);
  const isLabelOfLine = lineSides.length === 1 && idAt(lineSides[0], place[lineSides[0]]) > 0;
  if (canEdit && isLabelOfLine && isSelected(place) && !event.shiftKey) return dragLines(lineSides[0], place);
  if (event.shiftKey && hasSelection()) extendTo(place);
  else select(place);
  dragRange();
});

// Or a quick drag would count as a fling, and the browser would spend the next tap on stopping it.
$("#range-handle").addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
$("#range-handle").addEventListener("pointerdown", (event) => {
  event.preventDefault();
  grabRange();
  dragRange(HANDLE_OFFSET);
});

scroller.addEventListener("contextmenu", (event) => {
  if (!canEdit || event.target.matches(".editing")) return;
  event.preventDefault();
  if (isTouch && !isSelected(placeAt(event))) select(placeAt(event));
  const open = () => setTimeout(() => openMenu($("#cell-menu"), event.clientX, event.clientY));
  // Where the menu comes with the button still down, its release would close a popover at once.
  if (event.buttons) document.addEventListener("pointerup", open, { once: true });
  else open();
});
