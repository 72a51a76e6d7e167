// Every action of every admin, each with its undo.

import { Age, EmptyState, ListFooter, PageHeader } from "components/layout.js";
import { undoEntry } from "core/actions.js";
import { html, joinClasses } from "core/html.js";
import { dataVersion, pageById, usePagedList } from "core/resources.js";
import { useStore } from "core/store.js";

function HistoryRow({ entry }) {
  const summaryId = `entry-${entry.id}`;
  return html`
    <li class=${joinClasses({ "list-row": true, undone: entry.undone })}>
      <p>
        <span id=${summaryId} class="summary">${entry.summary}</span>
        ${entry.example_text && html`<bdi class="samples muted">${entry.example_text}</bdi>`}
      </p>
      <p class="row">
        <${Age} timestamp=${entry.at} />
        <button class="quiet" aria-describedby=${summaryId} disabled=${entry.undone} onClick=${() => undoEntry(entry)}>
          ${entry.undone ? "Undone" : "Undo"}
        </button>
      </p>
    </li>
  `;
}

export function HistoryPage() {
  const list = usePagedList("/history", {}, { getCursor: pageById, version: useStore(dataVersion) });
  return html`
    <${PageHeader} title="History" description="What every admin has decided, labeled and changed." />
    ${
      list.items?.length === 0
        ? html`<${EmptyState} title="Nothing has been decided yet">Each decision appears here, and can be undone.<//>`
        : html`
          <section class="card flush" aria-label="Actions">
            <ul>${list.items?.map((entry) => html`<${HistoryRow} key=${entry.id} entry=${entry} />`)}</ul>
            <${ListFooter} list=${list} />
          </section>
        `
    }
  `;
}
