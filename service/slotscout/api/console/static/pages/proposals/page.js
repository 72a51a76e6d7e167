// The open proposals of one kind: a searchable list, beside the card of the selected one.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { focusSearchField, JobButton, SearchField, Select, Tabs } from "components/controls.js";
import { EmptyState, ListFooter, NoModelState, PageHeader } from "components/layout.js";
import { KeyHints, useShortcuts } from "components/shortcuts.js";
import { lastUndo } from "core/actions.js";
import { buildUrl } from "core/api.js";
import { html, joinClasses } from "core/html.js";
import { dataVersion, usePagedList } from "core/resources.js";
import { buildPageUrl, navigate, setParameters, useParameters } from "core/router.js";
import { status, useModelVersion } from "core/status.js";
import { useStore, useSubscription } from "core/store.js";
import { ProposalCard } from "./card.js";
import { SpanMap } from "./span-map.js";
import { ProposalSummary } from "./summary.js";

const FILTERS = [
  ["", "All"],
  ["true", "New"],
  ["false", "Existing"],
];
const ORDERS = [
  ["", "Most useful"],
  ["size", "Largest"],
  ["newest", "Newest"],
  ["name", "By name"],
];
const KEY_HINTS = [
  ["j k", "next, previous"],
  ["a", "name it; Enter approves"],
  ["↑ ↓ Space", "exclude an example"],
  ["u", "undo"],
];
const SPAN_KEY_HINT = ["← →", "move a span's end; with Shift, its start"];

function QueueList({ list, selectedId }) {
  const element = useRef();
  useLayoutEffect(() => {
    const area = element.current;
    const link = area.querySelector("[aria-current=true]");
    if (!link) return;
    // `scrollIntoView` would scroll the page as well.
    const minScrollTop = link.offsetTop + link.offsetHeight - area.clientHeight;
    area.scrollTop = Math.min(Math.max(area.scrollTop, minScrollTop), link.offsetTop);
  }, [selectedId]);
  const renderItem = (item) => html`
    <li key=${item.id}>
      <a href=${buildPageUrl({ id: item.id })} aria-current=${item.id === selectedId}>
        <${ProposalSummary} item=${item} />
      </a>
    </li>
  `;
  return html`
    <div ref=${element} class="scroll-area">
      <ul class="proposal-list">${list.items?.map(renderItem)}</ul>
      <${ListFooter} list=${list} />
    </div>
  `;
}

function NoProposals({ isFiltered }) {
  const hasModel = useModelVersion() !== null;
  if (isFiltered) return html`<${EmptyState} title="No proposal matches">Change the search or the filter.<//>`;
  if (!hasModel) return html`<${NoModelState} />`;
  return html`
    <${EmptyState} title="Nothing to review">
      Discovery runs as new traffic arrives. Meanwhile, label utterances in the <a href="/console/inbox">inbox</a>.
    <//>
  `;
}

/**
 * Return the proposal in the URL, or else the first one of the list. That one stays selected when the list is
 * loaded again, so that the card never changes while it is being read.
 */
function useSelectedId(list, idParameter, decidedIds) {
  const fallback = useRef({});
  const { url, id } = fallback.current;
  if (idParameter || url !== list.url || !id || decidedIds.includes(id)) {
    fallback.current = { url: list.url, id: list.items[0]?.id };
  }
  return idParameter ? Number(idParameter) : fallback.current.id;
}

function Queue({ kind, parameters }) {
  const { query, new: isNew, sort } = parameters;
  const list = usePagedList("/review-queue", { kind, query, new: isNew, sort }, { version: useStore(dataVersion) });
  const [decidedIds, setDecidedIds] = useState([]);
  // A decided proposal leaves the list at once, before the list has been loaded again.
  const items = (list.items ?? []).filter(({ id }) => !decidedIds.includes(id));
  const selectedId = useSelectedId({ ...list, items }, parameters.id, decidedIds);
  const selectedIndex = items.findIndex(({ id }) => id === selectedId);
  const [undoCount, setUndoCount] = useState(0);
  const select = (id) => setParameters({ id }, { replace: true });

  function move(step) {
    const item = items[selectedIndex + step];
    if (item) select(item.id);
    if (list.hasMore && selectedIndex + step >= items.length - 1) list.loadMore();
  }
  function handleDecided(nextId = (items[selectedIndex + 1] ?? items[selectedIndex - 1])?.id) {
    setDecidedIds([...decidedIds, selectedId]);
    select(nextId);
  }
  useSubscription(lastUndo, ({ history_entry: entry }) => {
    if (!entry.proposal_id) return;
    setDecidedIds([]);
    setUndoCount(undoCount + 1);
    setParameters({ kind: entry.proposal_kind, id: entry.proposal_id }, { replace: true });
  });
  useShortcuts([
    { key: "j", repeats: true, run: () => move(1) },
    { key: "k", repeats: true, run: () => move(-1) },
    { key: "/", run: focusSearchField },
  ]);

  const setFilter = (changes) => setParameters({ ...changes, id: "" }, { replace: true });
  return html`
    <div class=${joinClasses({ "master-detail": true, "has-selection": parameters.id })}>
      <section class="card flush master" aria-label="Open proposals">
        <div class="toolbar row">
          <${SearchField} label="Search proposals" value=${query} onSearch=${(text) => setFilter({ query: text })} />
          <${Select} label="Filter" options=${FILTERS} value=${isNew}
            onChange=${(value) => setFilter({ new: value })} />
          <${Select} label="Order" options=${ORDERS} value=${sort} onChange=${(value) => setFilter({ sort: value })} />
        </div>
        <${QueueList} list=${{ ...list, items }} selectedId=${selectedId} />
      </section>
      <div class=${joinClasses({ detail: selectedId })}>
        ${
          selectedId
            ? html`
              <a class="back-link" href=${buildPageUrl({ id: "" })}>‹ All proposals</a>
              <${ProposalCard} key="${selectedId} ${undoCount}" kind=${kind} proposalId=${selectedId}
                onDecided=${handleDecided} />
              <${KeyHints} hints=${kind === "slot" ? KEY_HINTS.toSpliced(3, 0, SPAN_KEY_HINT) : KEY_HINTS} />
              ${kind === "slot" && html`<${SpanMap} items=${items} selectedId=${selectedId} />`}
            `
            : list.items && html`<${NoProposals} isFiltered=${Boolean(query || isNew)} />`
        }
      </div>
    </div>
  `;
}

export function ProposalsPage() {
  const parameters = useParameters();
  const hasModel = useModelVersion() !== null;
  const { intent: intentCount, slot: slotCount } = useStore(status).open_proposals;
  const isKindValid = ["intent", "slot"].includes(parameters.kind);
  useLayoutEffect(() => {
    if (!isKindValid)
      setParameters({ kind: intentCount || !slotCount ? "intent" : "slot" }, { replace: true });
  }, [isKindValid]);
  const kinds = [
    ["intent", html`Intents <small>${intentCount}</small>`],
    ["slot", html`Slot types <small>${slotCount}</small>`],
  ];
  return html`
    <${PageHeader} title="Proposals"
      description="Clusters from the traffic. Uncheck what does not belong, and name the rest.">
      <div class="row">
        <${Tabs} label="Kind" options=${kinds} value=${parameters.kind}
          onChange=${(kind) => navigate(buildUrl("/console/proposals", { kind }))} />
        ${hasModel && html`<${JobButton} kind="discover">Run discovery<//>`}
      </div>
    <//>
    ${isKindValid && html`<${Queue} key=${parameters.kind} kind=${parameters.kind} parameters=${parameters} />`}
  `;
}
