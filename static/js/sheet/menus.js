// Popover menus: where they open, and the arrow keys inside them.

import { returnFocus } from "../grid/editor.js";
import { clamp, delegate } from "../page.js";

const MARGIN = 8;

export function openMenu(menu, x, y, source) {
  returnFocus(); // Closing gives the focus back to what had it.
  menu.showPopover({ source });
  menu.style.left = `${clamp(x, MARGIN, innerWidth - menu.offsetWidth - MARGIN)}px`;
  menu.style.top = `${clamp(y, MARGIN, innerHeight - menu.offsetHeight - MARGIN)}px`;
  menu.querySelector("a, button, select").focus({ preventScroll: true, focusVisible: false });
}

delegate("click", "[popovertarget]", (button, event) => {
  const menu = button.popoverTargetElement;
  if (menu.matches(":popover-open")) return;
  event.preventDefault();
  const box = button.getBoundingClientRect();
  openMenu(menu, box.left, box.bottom + 4, button);
});

delegate("click", ".menu :is(a, [data-opens])", (item) => item.closest(".menu").hidePopover());

delegate("keydown", ".menu", (menu, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.target.matches("select")) return;
  event.preventDefault();
  const items = [...menu.querySelectorAll("a, button")];
  items.at((items.indexOf(document.activeElement) + step) % items.length).focus();
});
