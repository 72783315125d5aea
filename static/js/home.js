import { pasteInto } from "./flavours.js";
import { forget, visits } from "./recent.js";

const form = document.querySelector("#start");
const { text, file } = form.elements;

form.addEventListener("submit", () => (form.ariaBusy = "true"));
file.addEventListener("change", () => file.files.length && form.requestSubmit());

document.addEventListener("paste", (event) => {
  if (pasteInto(form, event) && text.value.trim().includes("\n")) form.requestSubmit();
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", () => form.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  file.files = event.dataTransfer.files;
  form.requestSubmit();
});

function listRecent() {
  const section = document.querySelector("#recent");
  const items = visits().map(({ key, url, title, canEdit, time }) => {
    const item = section.querySelector("template").content.cloneNode(true);
    Object.assign(item.querySelector("a"), { href: url, textContent: title });
    item.querySelector("small").textContent = canEdit ? "" : "View only";
    item.querySelector("time").textContent = new Date(time).toLocaleDateString([], { dateStyle: "medium" });
    item.querySelector("button").addEventListener("click", () => {
      forget(key);
      listRecent();
    });
    return item;
  });
  section.querySelector("ul").replaceChildren(...items);
  section.hidden = !items.length;
}

// Also runs when Back returns to the page as it was left.
window.addEventListener("pageshow", () => {
  form.ariaBusy = "false";
  form.classList.remove("dragging");
  file.value = "";
  forget(new URLSearchParams(location.search).get("deleted"));
  listRecent();
});
