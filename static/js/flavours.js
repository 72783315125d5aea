// A copy from Gapsheet carries its entered values apart, so that pasted estimates stay gaps.

export function markAsOurs(table, enteredText, decimal) {
  Object.assign(table.dataset, { gapsheet: enteredText, decimal });
}

export function pasted(clipboard) {
  const html = clipboard.getData("text/html");
  const ours =
    html.includes("data-gapsheet") &&
    new DOMParser().parseFromString(html, "text/html").querySelector("[data-gapsheet]");
  if (ours) return { text: ours.dataset.gapsheet, decimal: ours.dataset.decimal ?? "" };
  return { text: clipboard.getData("text/plain"), decimal: "" };
}

/** Paste into a form's `text` field. Says whether the paste is now all that the field holds. */
export function pasteInto(form, event) {
  const field = form.elements.text;
  const { text, decimal } = pasted(event.clipboardData);
  event.preventDefault();
  const isWhole = field.selectionEnd - field.selectionStart === field.value.length;
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  form.elements.copied_decimal.value = isWhole ? decimal : "";
  return isWhole;
}
