// Form controls.

import { useEffect, useId, useState } from "preact/hooks";
import { showError, submitChange } from "core/actions.js";
import { html } from "core/html.js";

const SEARCH_DELAY_MS = 150;

/** A search field that calls `onSearch` once typing pauses. Enter, Escape and ↓ return to the page's shortcuts. */
export function SearchField({ label, value = "", onSearch }) {
  const [typedText, setTypedText] = useState(null);
  useEffect(() => {
    if (typedText === null) return;
    const timer = setTimeout(() => {
      onSearch(typedText);
      setTypedText(null);
    }, SEARCH_DELAY_MS);
    return () => clearTimeout(timer);
  }, [typedText]);

  function handleKeyDown(event) {
    if (!["Enter", "Escape", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    event.target.blur();
  }
  return html`
    <input type="search" aria-label=${label} placeholder=${label} maxlength="200" dir="auto" value=${typedText ?? value}
      onInput=${(event) => setTypedText(event.target.value)} onKeyDown=${handleKeyDown} />
  `;
}

export function focusSearchField() {
  document.querySelector("input[type=search]").select();
}

/** A drop-down list. `options` has `[value, label]` pairs, of which the first is the default. */
export function Select({ label, options, value = options[0][0], onChange }) {
  return html`
    <select aria-label=${label} value=${value} onChange=${(event) => onChange(event.target.value)}>
      ${options.map(([optionValue, optionLabel]) => html`<option value=${optionValue}>${optionLabel}</option>`)}
    </select>
  `;
}

/** A row of buttons of which one is pressed. The properties are those of `Select`. */
export function Tabs({ label, options, value = options[0][0], onChange }) {
  const renderTab = ([optionValue, optionLabel]) => html`
    <button type="button" aria-pressed=${optionValue === value} onClick=${() => onChange(optionValue)}>
      ${optionLabel}
    </button>
  `;
  return html`<div class="tabs" role="group" aria-label=${label}>${options.map(renderTab)}</div>`;
}

/** Return why `name` cannot be used beside `knownNames`, or undefined if it can. */
export function findNameProblem(name, knownNames) {
  if (!name) return "Enter a name.";
  const variant = knownNames.find((knownName) => knownName.toLowerCase() === name.toLowerCase());
  if (variant && !knownNames.includes(name))
    return `${variant} exists, and differs only in letter case. Use that name.`;
}

/** A field for the name of an intent or a slot type. It completes `knownNames`, and says if a name is new. */
export function NameField({ label, value, knownNames, onChange, inputRef }) {
  const id = useId();
  const name = value.trim();
  const problem = name && findNameProblem(name, knownNames);
  const hint = name && (knownNames.includes(name) ? "existing" : "new");
  return html`
    <span class="name-field">
      <input ref=${inputRef} aria-label=${label} placeholder=${label} list="${id}-names" value=${value} maxlength="200"
        autocomplete="off" spellcheck=${false} aria-invalid=${Boolean(problem)} aria-describedby="${id}-hint"
        onInput=${(event) => onChange(event.target.value)} />
      <small id="${id}-hint" class=${problem ? "error-message" : "hint"}>${problem || hint}</small>
      <datalist id="${id}-names">${knownNames.map((knownName) => html`<option value=${knownName} />`)}</datalist>
    </span>
  `;
}

export function JobButton({ kind, children }) {
  return html`<button onClick=${() => submitChange("POST", "/jobs", { kind }).catch(showError)}>${children}</button>`;
}

/** Return a submit handler that calls `action` instead of loading a page. */
export function handleSubmit(action) {
  return (event) => {
    event.preventDefault();
    action();
  };
}
