// Filters and pages the list of errors. Without scripts, the page shows the whole list.
const PAGE_SIZE = 50;
const [list, query, kind, selectionButton, count, moreButton] =
  ["error-list", "query", "kind", "selection", "count", "more"].map((id) => document.getElementById(id));

const errors = [...list.querySelectorAll("li")].map((element) => ({
  element,
  text: element.querySelector(".utterance").textContent.toLowerCase(),
  expected: element.dataset.expectedIntent,
  predicted: element.dataset.predictedIntent,
  slotTypes: [...element.querySelectorAll("small")].map((label) => label.dataset.name),
}));
let selection = null;

function isSelected(error) {
  if (!selection) return true;
  const { label, expected, predicted } = selection;
  if (label !== undefined) return [error.expected, error.predicted, ...error.slotTypes].includes(label);
  return error.expected === expected && error.predicted === predicted;
}

function hasKind(error) {
  if (kind.value === "intent") return error.expected !== undefined;
  return kind.value !== "slot" || error.slotTypes.length > 0;
}

function showErrors(limit = PAGE_SIZE) {
  const text = query.value.toLowerCase();
  const matches = errors.filter((error) => error.text.includes(text) && hasKind(error) && isSelected(error));
  list.replaceChildren(...matches.slice(0, limit).map((error) => error.element));
  count.textContent = `Showing ${list.children.length.toLocaleString("en")} of ${matches.length.toLocaleString("en")}`;
  moreButton.hidden = matches.length <= limit;
  selectionButton.hidden = !selection;
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-label], [data-expected]");
  if (!target) return;
  selection = target.dataset;
  selectionButton.textContent = `${selection.label ?? `${selection.expected} → ${selection.predicted}`} ×`;
  query.value = kind.value = "";
  showErrors();
  document.getElementById("errors").scrollIntoView();
  selectionButton.focus({ preventScroll: true });
});
selectionButton.addEventListener("click", () => {
  selection = null;
  showErrors();
});
query.addEventListener("input", () => showErrors());
kind.addEventListener("input", () => showErrors());
moreButton.addEventListener("click", () => showErrors(2 * list.children.length));
showErrors();
list.hidden = false;
