// What the page tells its user: trouble while it lasts, hints that go by themselves, and messages that stay.

import { $, delegate, element, emit } from "../page.js";

const HINT_MS = 8000;
const MOST_MESSAGES = 200;
const troubles = { saving: "", loading: "" };
const messageBox = element("div", { className: "notice" });
const hintBox = element("p", { className: "notice passing" });
let hintTimer;
let messages = [];

export const unreadMessages = () => messages;
export const isInTrouble = () => Boolean(troubles.saving || troubles.loading);

/** A message that stays for as long as it is true. */
export function setTrouble(kind, message) {
  troubles[kind] = message;
  const shown = troubles.saving || troubles.loading;
  const text = $("#trouble span");
  if (text.textContent !== shown) text.textContent = shown;
  $("#trouble").hidden = !shown;
  $("#trouble button").hidden = !troubles.saving;
}

export function hint(message) {
  hintBox.textContent = message;
  $("#notices").append(hintBox);
  clearTimeout(hintTimer);
  hintTimer = setTimeout(() => hintBox.remove(), HINT_MS);
}

/** However many there are, they share one box: the latest, and the rest behind a summary. */
export function tell(...news) {
  if (!news.length) return;
  messages = [...messages.filter((message) => !news.includes(message)), ...news].slice(-MOST_MESSAGES);
  const [latest, ...earlier] = messages.toReversed();
  const text = element("div");
  text.append(element("span", { textContent: latest }));
  if (earlier.length) {
    const details = element("details", { open: Boolean(messageBox.querySelector("[open]")) });
    const list = element("ul", { tabIndex: 0 });
    list.append(...earlier.map((textContent) => element("li", { textContent })));
    details.append(element("summary", { textContent: `And ${earlier.length} more` }), list);
    text.append(details);
  }
  messageBox.replaceChildren(text, element("button", { className: "button quiet", textContent: "OK" }));
  $("#notices").append(messageBox);
  emit("told", latest);
}

delegate("mousedown", "#notices :is(button, summary)", (_, event) => event.preventDefault());
delegate("click", "#notices button", () => {
  messages = [];
  messageBox.remove();
});

// The server's notices join the box too.
document.addEventListener("htmx:before:swap", ({ detail: { tasks }, defaultPrevented }) => {
  const task = tasks.find(({ target }) => target === "#notices" || target === $("#notices"));
  if (!task || defaultPrevented) return;
  tasks.splice(tasks.indexOf(task), 1);
  tell(...[...task.fragment.querySelectorAll(".notice span")].map(({ textContent }) => textContent));
});
