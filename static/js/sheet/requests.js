// Requests that this page makes by itself, through htmx.

import { viewQuery } from "../page.js";

const TIMEOUT_MS = 30_000;
const OUTLIVES_PAGE_BYTES = 10_000;

/** Resolves to htmx's record of the request. A failure is not swapped in: the caller decides what to say. */
export async function send(source, verb, url, { target, values, timeout = TIMEOUT_MS, signal }) {
  const listening = new AbortController();
  const listen = (name, listener) => source.addEventListener(name, listener, { signal: listening.signal });
  let record = {};
  listen("htmx:config:request", ({ detail }) => {
    record = detail.ctx;
    record.request.timeout = timeout;
    record.request.keepalive = document.hidden && JSON.stringify(values).length < OUTLIVES_PAGE_BYTES;
    signal?.addEventListener("abort", () => record.request.abort());
  });
  listen("htmx:before:swap", (event) => record.response.status >= 400 && event.preventDefault());
  if (verb === "GET") values = { ...values, ...viewQuery() };
  await htmx.ajax(verb, url, { source, target, values, swap: target ? "innerHTML swapEmpty:true" : "none" });
  listening.abort();
  return { ...record, ok: record.status === "swapped" && record.response.status < 400 };
}

/** Why a request failed, in the server's words if it answered. */
export function failure({ response, text }) {
  const said = response && new DOMParser().parseFromString(text ?? "", "text/html").querySelector(".notice span");
  return said?.textContent ?? "The server cannot be reached.";
}

/** Runs `task` now or, if it is running, once more when it ends. */
export function oneAtATime(task) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
}
