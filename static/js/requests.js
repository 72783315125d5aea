// Requests that this page makes by itself, through htmx, and what it says when they fail.

import { $, delegate } from "./page.js";

/** Resolves to htmx's record of the request. A failure is not swapped in: the caller decides what to say. */
export async function send(source, verb, url, { target, values }) {
  const listening = new AbortController();
  const listen = (name, listener) => source.addEventListener(name, listener, { signal: listening.signal });
  let record = {};
  listen("htmx:config:request", ({ detail }) => (record = detail.ctx));
  listen("htmx:before:swap", (event) => record.response.status >= 400 && event.preventDefault());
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

const troubles = { saving: "", loading: "" };

/** A message that stays for as long as it is true. */
export function setTrouble(kind, message) {
  troubles[kind] = message;
  const shown = troubles.saving || troubles.loading;
  if ($("#trouble").textContent !== shown) Object.assign($("#trouble"), { textContent: shown, hidden: !shown });
}

/** A message that goes by itself. Those from the server stay until they are dismissed. */
export function notify(message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice passing", textContent: message });
  $("#notices").append(notice);
  setTimeout(() => notice.remove(), 8000);
}

delegate("mousedown", "[data-dismiss]", (_, event) => event.preventDefault());
delegate("click", "[data-dismiss]", (button) => button.parentElement.remove());
