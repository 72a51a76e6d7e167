// Keyboard shortcuts.

import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "core/html.js";

/**
 * Handle the keys of `shortcuts` while no field or dialog has the focus.
 * A shortcut is `{ key, label, run, isDisabled }`. Only one that `repeats` runs again while its key is held down.
 */
export function useShortcuts(shortcuts) {
  const currentShortcuts = useRef();
  currentShortcuts.current = shortcuts;
  useLayoutEffect(() => {
    function handleKeyDown(event) {
      const isTyping = event.target.closest("input:not([type=checkbox]), select, dialog, .label-editor");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const shortcut = currentShortcuts.current.find(({ key }) => key === event.key);
      if (!shortcut) return;
      event.preventDefault();
      if (!shortcut.isDisabled && (shortcut.repeats || !event.repeat)) shortcut.run();
    }
    document.addEventListener("keydown", handleKeyDown);
    return () => document.removeEventListener("keydown", handleKeyDown);
  }, []);
}

/** Lists `hints`, which are `[keys, description]` pairs with the keys separated by spaces. */
export function KeyHints({ hints }) {
  const renderHint = ([keys, description]) => html`
    <li>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)} ${description}</li>
  `;
  return html`<ul class="key-hints" aria-label="Keyboard shortcuts">${hints.map(renderHint)}</ul>`;
}

/** A button that runs a shortcut, and shows its key. */
export function ShortcutButton({ shortcut: { key, keyLabel = key, label, run, isDisabled } }) {
  return html`
    <button type="button" aria-keyshortcuts=${key} disabled=${isDisabled} onClick=${run}>
      ${label}<kbd aria-hidden="true">${keyLabel}</kbd>
    </button>
  `;
}
