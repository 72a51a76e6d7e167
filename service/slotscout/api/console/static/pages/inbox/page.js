// The inbox: the stored traffic, to read and to label.

import { focusSearchField } from "components/controls.js";
import { EmptyState, ErrorMessage, NoModelState, NoTrafficState, PageHeader } from "components/layout.js";
import { KeyHints, useShortcuts } from "components/shortcuts.js";
import { lastUndo } from "core/actions.js";
import { html } from "core/html.js";
import { usePagedList, useResource } from "core/resources.js";
import { useParameters } from "core/router.js";
import { useModelVersion } from "core/status.js";
import { useStore } from "core/store.js";
import { convertFilters, InboxFilters } from "./filters.js";
import { InboxList } from "./list.js";

const KEY_HINTS = [
  ["j k", "move"],
  ["x", "select"],
  ["a", "select all"],
  ["/", "search"],
  ["u", "undo"],
];

function NoMatches() {
  const hasModel = useModelVersion() !== null;
  const anyUtterances = useResource("/utterances", { limit: 1 }).data?.items;
  if (!anyUtterances) return null;
  if (anyUtterances.length === 0) return hasModel ? html`<${NoTrafficState} />` : html`<${NoModelState} />`;
  return html`<${EmptyState} title="No utterance matches">Change the search or the filters.<//>`;
}

export function InboxPage() {
  const parameters = useParameters();
  const { like } = parameters;
  const filters = like ? {} : convertFilters(parameters);
  // The list is loaded again only after an undo. New traffic must not reorder the rows while they are labeled.
  const list = usePagedList(like ? `/utterances/${encodeURIComponent(like)}/similar` : "/utterances", filters, {
    version: useStore(lastUndo),
    // Rows that were labeled here are still displayed, but no longer count in the list of unlabeled ones.
    getCursor: (items) => ({ offset: items.filter((item) => filters.labeled !== false || !item.label).length }),
  });
  useShortcuts([{ key: "/", isDisabled: Boolean(like), run: focusSearchField }]);
  return html`
    <${PageHeader} title="Inbox"
      description="What users said. Confirming or setting an intent says nothing about the slots.">
      <${KeyHints} hints=${KEY_HINTS} />
    <//>
    ${
      like
        ? html`
          <p class="callout row spread">
            These are the utterances that are most similar to the first one.
            <a href="/console/inbox">Show all utterances</a>
          </p>
        `
        : html`<${InboxFilters} parameters=${parameters} />`
    }
    ${
      list.items?.length > 0
        ? html`<${InboxList} key=${list.url} list=${{ ...list, hasMore: list.hasMore && !like }} />`
        : html`<${ErrorMessage} error=${list.error} />${list.items && html`<${NoMatches} />`}`
    }
  `;
}
