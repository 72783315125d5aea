// The preview of a file, on the home page and in Import. The form keeps the file, and posts it again with each choice.

const SIDES = ["row_labels", "column_labels"];
const NEEDED = [...SIDES, "values"];
const DIMENSIONS = [...SIDES, "layers"];
const COLUMN_CHOICES = [...NEEDED, "layers", "count", "errors", "facts", "skip_columns"];
const WORKSHEETS = "worksheets"; // Among the layers.
// A choice makes these earlier answers meaningless.
const OUTDATES = {
  worksheet: ["header_row", "body_rows", "skip_rows", "layout", ...COLUMN_CHOICES],
  delimiter: COLUMN_CHOICES,
  layout: COLUMN_CHOICES,
};
const ABOVE_HEADER_PIXELS = 150;

export function startPreview(form) {
  const preview = form.querySelector(".preview");
  const close = () => preview.replaceChildren();
  let scrolled;
  let isPressingAccept = false;
  let isAccepting = false;

  const listIn = (name) => form.elements[name].value.split(",").filter(Boolean);

  /** Give a column a role. If it is to have the role `alone`, it trades places with the column that has it now. */
  function assign(column, role, alone) {
    const { layout, roles: current } = preview.firstElementChild.dataset;
    const roles = { ...JSON.parse(current), skip_columns: listIn("skip_columns") };
    const former = COLUMN_CHOICES.find((name) => roles[name].includes(column));
    const sides = () =>
      SIDES.map((name) => roles[name])
        .flat()
        .sort()
        .join();
    const sidesBefore = sides();
    if (former) roles[former] = roles[former].filter((each) => each !== column);
    const displaced = alone ? roles[role].splice(0) : [];
    const trades = NEEDED.includes(former) || (DIMENSIONS.includes(former) && DIMENSIONS.includes(role));
    if (trades && former !== role) roles[former].push(...displaced);
    if (column) roles[role]?.push(column);
    for (const name of COLUMN_CHOICES) form.elements[name].value = roles[name].sort(inOrder).join(",");
    if (layout === "wide") form.elements.row_labels.value ||= "none";
    // Other rows or columns have other facts, which the server proposes if none are named.
    else if (sides() !== sidesBefore && role !== "facts") form.elements.facts.value = "";
    else form.elements.facts.value ||= "none";
    form.elements.layout.value = layout;
  }

  function take({ dataset, value, type, checked }) {
    const isLong = preview.firstElementChild.dataset.layout === "long";
    if ("stacks" in dataset) {
      const others = listIn("layers").filter((each) => each !== WORKSHEETS);
      form.elements.layers.value = [...others, ...(checked ? [WORKSHEETS] : [])].join(",");
    } else if (dataset.column) {
      const takesOne = ["count", "errors", ...(isLong ? ["column_labels", "values"] : [])];
      assign(dataset.column, value, takesOne.includes(value));
    } else if (type === "checkbox") assign(value, checked ? dataset.role : "spare", false);
    else if (dataset.role) assign(value, dataset.role, true);
  }

  preview.addEventListener("toggle", ({ target }) => (form.elements.parsing.value = target.open ? "open" : ""), true);

  preview.addEventListener("change", ({ target }) => {
    take(target);
    for (const name of OUTDATES[target.name] ?? []) form.elements[name].value = "";
    if (!isPressingAccept) form.requestSubmit();
  });

  // Pressing the button ends a typed choice. A new preview then would take the button from under the pointer.
  preview.addEventListener("pointerdown", ({ target }) => {
    isPressingAccept = target.matches("[name=accept]:enabled");
  });
  preview.addEventListener("keydown", () => (isPressingAccept = false));

  preview.addEventListener("click", ({ target }) => {
    isPressingAccept = false;
    if (target.matches("[data-start-over]")) {
      form.elements.file.value = "";
      close();
      form.elements.text.focus();
    } else if (target.dataset.answers) {
      const field = form.elements[target.dataset.answers];
      field.value = target.value;
      field.dispatchEvent(new Event("change", { bubbles: true }));
    } else if (target.dataset.headerRow) {
      form.elements.header_row.value = target.dataset.headerRow;
      form.requestSubmit();
    }
  });

  // Enter in a field would press the form's first button.
  preview.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    form.requestSubmit();
  });

  // A later request replaces one under way, which must not happen to the one that makes the change.
  const holdWhileAccepting = (event) => {
    if (!isAccepting) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  form.addEventListener("submit", holdWhileAccepting, { capture: true });
  form.addEventListener("submit", ({ submitter }) => {
    isAccepting = Boolean(submitter?.matches(".primary"));
    scrolled = preview.querySelector("#file-excerpt")?.scrollLeft;
    form.ariaBusy = "true";
  });
  form.addEventListener("htmx:finally:request", ({ detail }) => {
    if (detail.ctx.request.signal?.aborted) return; // The one that replaced it is still under way.
    isAccepting = Boolean(detail.ctx.response?.headers.get("HX-Redirect"));
    form.ariaBusy = String(isAccepting);
  });
  preview.addEventListener("htmx:after:settle", () => {
    const excerpt = preview.querySelector("#file-excerpt");
    if (scrolled === undefined) preview.querySelector("h2")?.focus();
    excerpt?.scrollTo(scrolled ?? 0, (excerpt.querySelector(".header")?.offsetTop ?? 0) - ABOVE_HEADER_PIXELS);
  });
  window.addEventListener("pageshow", () => (isAccepting = false));
  return { close, isOpen: () => Boolean(preview.querySelector("section")) };
}

const inOrder = (one, other) => one.length - other.length || one.localeCompare(other);
