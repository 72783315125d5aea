// The answer form works without this. It makes each list of labels searchable by any word, and big enough to tap.

const MOST_LISTED = 100;
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

function makeSearchable(input) {
  const labels = [...input.list.options].map(({ value }) => ({ value, key: folded(value) }));
  const list = Object.assign(document.createElement("ul"), { id: `${input.id}-list`, role: "listbox", hidden: true });
  const mayAdd = "mayAdd" in input.dataset;
  let active = -1;
  list.tabIndex = -1; // Or, as it scrolls, Tab would stop at it.
  list.ariaLabel = input.labels[0].textContent;
  input.list.replaceWith(list);
  input.removeAttribute("list");
  input.setAttribute("aria-controls", list.id);
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });

  function option(value, textContent, place) {
    const item = Object.assign(document.createElement("li"), {
      id: `${list.id}-${place}`,
      role: "option",
      textContent,
    });
    item.dataset.value = value;
    return item;
  }

  function open(text) {
    const words = folded(text).split(/\s+/);
    const found = labels.filter(({ key }) => words.every((word) => key.includes(word)));
    const exact = found.findIndex(({ key }) => key === folded(text));
    if (exact > 0) found.unshift(...found.splice(exact, 1));
    const items = found.slice(0, MOST_LISTED).map(({ value }, place) => option(value, value, place));
    if (mayAdd && text.trim() && exact < 0) items.push(option(text.trim(), `Add “${text.trim()}”`, "new"));
    list.replaceChildren(...items);
    setOpen(true);
    activate(text.trim() && items.length ? 0 : -1);
  }

  function setOpen(isOpen) {
    list.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((item, at) => (item.ariaSelected = String(at === place)));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
    list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  function choose(item) {
    if (item) input.value = item.dataset.value;
    setOpen(false);
    const fields = [...input.form.querySelectorAll("input:not([type=hidden])")];
    if (input.value) fields[fields.indexOf(input) + 1].focus();
  }

  input.addEventListener("focus", () => input.ariaInvalid || open(""));
  input.addEventListener("click", () => list.hidden && open(""));
  input.addEventListener("input", () => open(input.value));
  input.addEventListener("blur", () => setOpen(false));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (event.key === "Escape") setOpen(false);
    else if (event.key === "Enter") choose(!list.hidden && list.children[active]);
    else if (list.hidden) open("");
    else activate(Math.max(0, Math.min(active + step, list.children.length - 1)));
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The field keeps the focus.
  list.addEventListener("click", ({ target }) => target.matches("li") && choose(target));
}

document.querySelectorAll("input[list]").forEach(makeSearchable);

// With the link down, posting would swap the form for the browser's error page. So the server is tried first.
let isReached = false;
document.addEventListener("submit", async (event) => {
  if (isReached) return;
  event.preventDefault();
  const { target: form, submitter } = event;
  form.querySelector(".unsent")?.remove();
  try {
    await fetch(`${location.pathname}?another`, { method: "HEAD", cache: "no-store" });
  } catch {
    const textContent = "Not sent: the server cannot be reached. Check your connection, and try again.";
    form.querySelector(".unsent")?.remove();
    form.append(
      Object.assign(document.createElement("p"), { className: "problem unsent", role: "alert", textContent }),
    );
    return;
  }
  isReached = true;
  form.requestSubmit(submitter);
  isReached = false;
});
