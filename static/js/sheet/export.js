// Downloads. The page fetches them itself, so that it can show progress, and stays open if one is refused.

import { $, delegate, element, viewQuery } from "../page.js";
import { tell } from "./notices.js";

const RETRY_MS = 2000;
const KEPT_MS = 60_000; // For the browser to save the file.

async function download(url) {
  const stop = new AbortController();
  const words = element("span", { textContent: "Preparing the export…" });
  const bar = element("progress", { ariaLabel: "Export" });
  const cancel = element("button", { className: "button quiet", textContent: "Cancel", onclick: () => stop.abort() });
  const notice = element("div", { className: "notice exporting", role: "status" });
  notice.append(words, bar, cancel);
  $("#export-menu").hidePopover();
  $(".toasts").append(notice);
  try {
    const response = await whenReady(url, stop.signal, words);
    if (!response.ok) return tell(`Nothing was exported. ${await reasonIn(response)}`);
    words.textContent = "Downloading…";
    save(await bodyOf(response, bar), nameIn(response));
  } catch {
    if (!stop.signal.aborted) tell("Nothing was exported: the server cannot be reached.");
  } finally {
    notice.remove();
  }
}

async function whenReady(url, signal, words) {
  for (;;) {
    const response = await fetch(url, { signal });
    if (response.status !== 503 || !response.headers.has("Retry-After")) return response;
    words.textContent = "Waiting for the estimates…";
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function reasonIn(response) {
  const body = await response.json().catch(() => null);
  return body?.error ?? `The server answered ${response.status}.`;
}

async function bodyOf(response, bar) {
  const length = Number(response.headers.get("Content-Length"));
  const reader = response.body.getReader();
  const parts = [];
  if (length) Object.assign(bar, { max: length, value: 0 });
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    parts.push(part.value);
    if (length) bar.value += part.value.length;
  }
  return new Blob(parts, { type: response.headers.get("Content-Type") });
}

function nameIn(response) {
  const header = response.headers.get("Content-Disposition");
  const encoded = /filename\*=UTF-8''([^;]+)/.exec(header);
  return encoded ? decodeURIComponent(encoded[1]) : /filename="?([^";]+)/.exec(header)[1];
}

function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MS);
}

/** The address of a download, for the layer and the figures that the page shows. */
function inView(address) {
  const url = new URL(address);
  // The report also follows Find and the chosen ranking.
  if (url.pathname.endsWith("/report.html")) url.search = location.search;
  const kept = [...url.searchParams].filter(([name]) => !/^(show$|decimals$|ranges$|layer\.)/.test(name));
  url.search = new URLSearchParams([...kept, ...Object.entries(viewQuery())]);
  return url.href;
}

// Before any way of following a link: a click, Enter or the context menu.
for (const type of ["pointerdown", "focusin"]) {
  delegate(
    type,
    "#export-menu a, a[download]",
    (link) => link.href.startsWith("http") && (link.href = inView(link.href)),
  );
}

// On the window, to come after the check that every edit is saved. With a key held, a link does what it always does.
window.addEventListener("click", (event) => {
  const link = event.target.closest?.("#export-menu a");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  download(inView(link.href));
});

// The page holds only the cells in view, so it is the report that gets printed.
window.addEventListener("keydown", (event) => {
  if (event.key !== "p" || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
  event.preventDefault();
  open(inView($("#export-menu a[href*='report.html']").href), "_blank", "noopener");
});

delegate("submit", "#export-menu form", (form, event) => {
  event.preventDefault();
  download(inView(`${form.action}?${new URLSearchParams(new FormData(form))}`));
});
