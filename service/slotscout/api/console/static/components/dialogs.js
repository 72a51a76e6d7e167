// Modal dialogs. Each is open for as long as it is rendered.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ErrorMessage } from "components/layout.js";
import { useAction } from "core/actions.js";
import { html } from "core/html.js";

function Dialog({ title, onClose, children }) {
  const dialog = useRef();
  const titleId = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current.showModal();
    return () => queueMicrotask(() => document.activeElement === document.body && opener.focus());
  }, []);
  return html`
    <dialog ref=${dialog} aria-labelledby=${titleId} onClose=${onClose}>
      <h2 id=${titleId}>${title}</h2>
      ${children}
    </dialog>
  `;
}

/** Asks before `onConfirm`, an async function, is run. It closes once that has succeeded. */
export function ConfirmDialog({ title, confirmLabel, onConfirm, onClose, children }) {
  const { run, error } = useAction();
  return html`
    <${Dialog} title=${title} onClose=${onClose}>
      ${children}
      <${ErrorMessage} error=${error} />
      <footer class="row">
        <button onClick=${onClose}>Cancel</button>
        <button class="danger" onClick=${() => run(() => onConfirm().then(onClose))}>${confirmLabel}</button>
      </footer>
    <//>
  `;
}

/**
 * A search field over a list of `options`, each of which has `content` to display.
 * With `hasDefault`, Enter picks the first option. Otherwise one must be chosen with the arrows or the pointer.
 */
export function PickerDialog({ title, query, onQuery, options, hasDefault, onPick, onClose, error }) {
  const id = useId();
  const defaultIndex = hasDefault ? 0 : -1;
  const [activeIndex, setActiveIndex] = useState(defaultIndex);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${activeIndex}`)?.scrollIntoView({ block: "nearest" });
  }, [activeIndex]);

  function handleKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) setActiveIndex(Math.max(0, Math.min(activeIndex + step, options.length - 1)));
    else if (options[activeIndex] && !event.repeat) onPick(options[activeIndex]);
  }
  function handleInput(event) {
    setActiveIndex(defaultIndex);
    onQuery(event.target.value);
  }
  const renderOption = (option, index) => html`
    <button id="${id}-${index}" role="option" tabindex="-1" aria-selected=${index === activeIndex}
      onClick=${() => onPick(option)}>${option.content}</button>
  `;
  return html`
    <${Dialog} title=${title} onClose=${onClose}>
      <input role="combobox" aria-label=${title} aria-controls=${id} aria-expanded="true" placeholder="Type to search"
        aria-activedescendant=${options[activeIndex] && `${id}-${activeIndex}`} autocomplete="off" maxlength="200"
        spellcheck=${false} value=${query} onInput=${handleInput} onKeyDown=${handleKeyDown} />
      <${ErrorMessage} error=${error} />
      <div id=${id} class="options" role="listbox" aria-label="Matches">${options.map(renderOption)}</div>
      <footer class="row"><button onClick=${onClose}>Cancel</button></footer>
    <//>
  `;
}
