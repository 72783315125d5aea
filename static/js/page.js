// What the server told this page, and the events that its modules talk through.

export const { canEdit, pinned, storageKey, urls } = JSON.parse(document.body.dataset.page);
export const SIDES = ["rows", "columns"];
export const LABELS = 0; // The id of the line of labels, whose position is -1.
export const SPARE = -1; // The id of the empty line after the last, where typing adds one.

export const $ = (selector) => document.querySelector(selector);
export const otherSide = (side) => (side === "rows" ? "columns" : "rows");
export const hasMouse = () => !matchMedia("(pointer: coarse)").matches;
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const bySide = (value) => Object.fromEntries(SIDES.map((side) => [side, value(side)]));
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

const bus = new EventTarget();
export const emit = (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, listener) => bus.addEventListener(name, (event) => listener(event.detail));

/** Listen on everything that matches, now or after a swap. */
export function delegate(type, selector, listener, options) {
  const pass = (event) => {
    const match = event.target.closest?.(selector);
    if (match) listener(match, event);
  };
  document.addEventListener(type, pass, options);
}

/** A whole number from 1 to 2^48. `crypto.randomUUID` does not exist over plain HTTP. */
export function randomId() {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  return (high >>> 8) * 2 ** 24 + (low >>> 8) + 1;
}

/** Keep part of the view in the address, so that a link shows what its sender saw. */
export function remember(name, value, { isStep = false } = {}) {
  const url = new URL(location);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  if (url.href !== location.href) history[isStep ? "pushState" : "replaceState"](null, "", url);
  query = url.search;
}

let query = location.search;

// Back and Forward step through the tabs alone: the rest of the address must go on saying what the page shows.
window.addEventListener("popstate", () => {
  const tab = remembered("tab");
  history.replaceState(null, "", location.pathname + query);
  remember("tab", tab);
  emit("stepped");
});

export const remembered = (name) => new URLSearchParams(location.search).get(name);

/** The part of the address that says which layer is shown, and how. Every request for cells carries it. */
export function viewQuery() {
  const pairs = [...new URLSearchParams(location.search)];
  return Object.fromEntries(
    pairs.filter(([name]) => ["show", "decimals", "ranges"].includes(name) || name.startsWith("layer.")).sort(),
  );
}

/** The label that is shown of each layer, by its name. A pooled layer has none. */
export function shownLayers() {
  const pairs = Object.entries(viewQuery()).filter(([name, label]) => label && name.startsWith("layer."));
  return Object.fromEntries(pairs.map(([name, label]) => [name.slice("layer.".length), label]));
}
