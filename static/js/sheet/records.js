// The dialogs for a cell's answers, the facts and the pivot. The server renders them, and they post ordinary edits.

import { saved } from "../grid/saved.js";
import { activeIds, activeName, hasSelection } from "../grid/selection.js";
import { splitBlock } from "../grid/text.js";
import { filters, ids } from "../grid/view.js";
import { $, SIDES, delegate, element, on, randomId, shownLayers } from "../page.js";
import { openDialog, showProblem } from "./dialogs.js";
import { hint } from "./notices.js";
import { isSaved } from "./outbox.js";
import { failure, oneAtATime, send } from "./requests.js";
import { change } from "./undo.js";

let question = {};
let cellName;

const openOne = () => $("dialog[open]:has([data-follows])");
const isHalfTyped = (input) => input.matches("input") && input.value !== input.defaultValue;

const load = oneAtATime(async () => {
  const dialog = openOne();
  if (!dialog) return;
  const body = dialog.querySelector("[data-follows]");
  const answer = await send(body, "GET", body.dataset.follows, { target: body, values: question });
  if (!answer.ok) showProblem(dialog, failure(answer));
});

// What is typed and not yet saved stays. Its saving loads the dialog again.
delegate("htmx:before:swap", "[data-follows]", (body, { detail: { tasks } }) => {
  if (body.childElementCount && (!isSaved() || [...body.querySelectorAll("input")].some(isHalfTyped))) tasks.splice(0);
  const open = [...body.querySelectorAll("details[open]")].map(({ id }) => id);
  for (const task of tasks) {
    for (const id of open) task.fragment.querySelector(`#${id}`)?.toggleAttribute("open", true);
    task.swapSpec = { ...task.swapSpec, style: "innerMorph" };
  }
});

function open(name, values) {
  question = values;
  openDialog($(`#${name}`));
  load();
}

/** `text` was typed over a cell in which it could mean several things, so it waits as a further answer. */
function openAnswers(text = "") {
  const { rows: row, columns: column } = activeIds();
  if (!hasSelection() || row <= 0 || column <= 0) return hint("Select a cell first.");
  const chosen = shownLayers();
  cellName = [activeName(), ...Object.values(chosen)].join(" / ");
  const choices = saved.layers.filter(([name]) => !chosen[name]).map(layerChoice);
  $("#answer-layers").replaceChildren(...choices);
  $("#answers-heading").textContent = `Answers for ${cellName}`;
  const form = $("#add-answer");
  form.reset();
  form.elements.text.value = text;
  open("answers", { row, column });
  (text && choices.length ? choices[0].lastChild : form.elements.text).focus();
}

function layerChoice([name, labels]) {
  const select = element("select", { required: true });
  select.dataset.layer = name;
  if (labels.length > 1) select.add(new Option("Choose…", ""));
  for (const label of labels) select.add(new Option(label, label));
  const field = element("label", { className: "field", textContent: name });
  field.append(select);
  return field;
}

delegate("submit", "#add-answer", (form, event) => {
  event.preventDefault();
  const { text, count } = form.elements;
  const chosen = [...form.querySelectorAll("[data-layer]")].map(({ dataset, value }) => [dataset.layer, value]);
  const layers = { ...shownLayers(), ...Object.fromEntries(chosen) };
  const { row, column } = question;
  const figure = { text: text.value, count: count.value };
  post({ kind: "put_answer", answer: randomId(), row, column, layers, where: cellName, ...figure });
  text.value = count.value = "";
  text.focus();
});

function post(edit) {
  if (openOne()) showProblem(openOne(), "");
  change(edit);
}

function save(form) {
  const inputs = [...form.querySelectorAll("input")];
  if (!inputs.some(isHalfTyped) || !form.reportValidity()) return;
  post({ ...JSON.parse(form.dataset.edit), ...Object.fromEntries(new FormData(form)) });
  if ("savesChanges" in form.dataset) for (const input of inputs) input.defaultValue = input.value;
  else form.reset();
}

delegate("submit", "form[data-edit]", (form, event) => {
  event.preventDefault();
  save(form);
});
delegate("change", "form[data-saves-changes]", save);
// The list moves up after a removal, so a double click must not take the next one too.
delegate(
  "click",
  "button[data-edit]",
  ({ dataset }, { detail: clicks }) => clicks > 1 || post(JSON.parse(dataset.edit)),
);
delegate("click", "[data-start]", ({ dataset }) => {
  question = { ...question, start: dataset.start };
  openOne().querySelector("[data-follows]").replaceChildren();
  load();
});

// Giving a dimension the rows or the columns hands its old role to the one that had them.
delegate("change", "#roles select", (select) => {
  const roles = { [select.name]: select.value };
  const displaced = $(`#roles [data-role=${select.value}]`);
  if (SIDES.includes(select.value)) roles[displaced.name] = select.dataset.role;
  else if (SIDES.includes(select.dataset.role)) {
    const heir = displaced ?? $("#roles [data-role=layer]");
    if (heir) roles[heir.name] = select.dataset.role;
  }
  select.value = select.dataset.role;
  post({ kind: "pivot", roles });
});

function setFacts(input, texts) {
  const lines = ids(question.side);
  const first = lines.indexOf(Number(input.dataset.line));
  const edit = { kind: "set_facts", name: input.dataset.fact, texts };
  post({ ...edit, ids: first < 0 ? [Number(input.dataset.line)] : lines.slice(first, first + texts.length) });
  input.value = input.defaultValue = texts[0];
}

delegate("change", "[data-fact]", (input) => setFacts(input, [input.value]));
delegate("paste", "[data-fact]", (input, event) => {
  const block = splitBlock(event.clipboardData.getData("text/plain"));
  if (block.flat().length < 2) return;
  event.preventDefault();
  const across = [...input.closest("tr").querySelectorAll("[data-fact]")];
  for (const [place, each] of across.slice(across.indexOf(input)).slice(0, block[0].length).entries())
    setFacts(
      each,
      block.map((line) => line[place] ?? ""),
    );
});
delegate("keydown", "[data-fact]", (input, { key, isComposing }) => {
  const cell = input.closest("td");
  if (key === "Enter" && !isComposing) cell.parentElement.nextElementSibling?.cells[cell.cellIndex].firstChild.select();
});

delegate("click", "[data-opens-answers]", () => openAnswers());
delegate("click", "[data-opens-pivot]", () => open("pivot", {}));
delegate("click", "[data-opens-facts]", ({ dataset: { opensFacts: side } }) =>
  open("facts", { ...filters(), side, line: activeIds()[side] }),
);
on("answersWanted", openAnswers);
on("received", ({ isNews }) => isNews && load());
on("told", (message) => openOne() && showProblem(openOne(), message));
