import { useLayoutEffect } from "preact/hooks";
import { useShortcuts } from "components/shortcuts.js";
import { notice, undoEntry, undoOwnLastAction } from "core/actions.js";
import { html, joinClasses } from "core/html.js";
import { useLocation } from "core/router.js";
import { useStore } from "core/store.js";

/** The latest notice with its Undo button. It stays in view until it is dismissed or the page changes. */
export function NoticeBar() {
  const { text, isError, entry } = useStore(notice) ?? {};
  const dismiss = () => notice.set(null);
  useLayoutEffect(dismiss, [useLocation().pathname]);
  useShortcuts([{ key: "u", run: undoOwnLastAction }]);
  return html`
    <div class=${joinClasses({ "notice-bar": true, visible: text, error: isError })}>
      <p role="status">${text}</p>
      ${entry && html`<button aria-keyshortcuts="u" onClick=${() => undoEntry(entry)}>Undo</button>`}
      ${text && html`<button aria-label="Dismiss" onClick=${dismiss}>×</button>`}
    </div>
  `;
}
