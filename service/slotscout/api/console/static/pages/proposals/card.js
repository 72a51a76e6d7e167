// The card on which one proposal is reviewed and decided.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { findNameProblem, handleSubmit, NameField, Tabs } from "components/controls.js";
import { ErrorMessage } from "components/layout.js";
import { ShortcutButton, useShortcuts } from "components/shortcuts.js";
import { IntentChip, TypeChip } from "components/utterance.js";
import { submitChange, useAction } from "core/actions.js";
import { drafts } from "core/drafts.js";
import { formatCount, formatNumber } from "core/format.js";
import { html } from "core/html.js";
import { useAsync, useLabelNames } from "core/resources.js";
import { useStore } from "core/store.js";
import { AllExamples, AllValues, ExampleList, ValueChips } from "./examples.js";
import { MergeDialog } from "./merge-dialog.js";
import { fetchReview, Review } from "./review.js";

const KINDS = {
  slot: { noun: "span", nameLabel: "Slot type", collection: "types", rejectLabel: "Reject" },
  intent: { noun: "utterance", nameLabel: "Intent", collection: "intents", rejectLabel: "Out of scope" },
};
// After these errors, the card no longer shows the proposal as it is.
const OUTDATED_CODES = ["stale_proposal", "already_decided", "unknown_example", "unknown_value"];
const MAX_CONTEXT_COUNT = 5;

function Trend({ dailyCounts }) {
  const maxCount = Math.max(...dailyCounts, 1);
  const weekCount = dailyCounts.slice(-7).reduce((sum, count) => sum + count);
  const renderBar = (count, index) => {
    const height = 1 + (23 * count) / maxCount;
    return html`<rect x=${6 * index} y=${24 - height} width="4" height=${height} rx="1" />`;
  };
  return html`
    <figure class="trend">
      <svg viewBox="0 0 84 24" role="img" aria-label="New spans per day: ${dailyCounts.join(", ")}">
        ${dailyCounts.map(renderBar)}
      </svg>
      <figcaption class="muted">${formatNumber(weekCount)} this week</figcaption>
    </figure>
  `;
}

function CardHeader({ review: { kind, proposal, existingName } }) {
  const relation = existingName ? "new values of" : "nearest type";
  return html`
    <header class="row spread">
      <div>
        <h2 id="proposal-title"><bdi>${proposal.suggested_name}</bdi></h2>
        <p class="muted">
          ${formatCount(proposal.size, KINDS[kind].noun)}
          ${proposal.volume > proposal.size && `, said ${formatCount(proposal.volume, "time")}`}
          ${proposal.nearest_type && html` · ${relation} <${TypeChip} name=${existingName ?? proposal.nearest_type} />`}
          ${proposal.existing_intent && html` · new wording of <${IntentChip} name=${existingName} />`}
        </p>
      </div>
      ${proposal.trend && html`<${Trend} dailyCounts=${proposal.trend} />`}
    </header>
  `;
}

/** The most frequent values and context words. A value that is excluded is always listed. */
function Terms({ review }) {
  const { values, contexts } = review.proposal;
  const topContexts = contexts.slice(0, MAX_CONTEXT_COUNT);
  const otherValues = review.excludedValues.filter((text) => !values.some((value) => value.text === text));
  const renderContext = ({ text, count }) =>
    html`<span class="chip"><bdi>${text}</bdi> <small>${formatNumber(count)}</small></span>`;
  return html`
    <dl class="properties">
      <dt>Values</dt>
      <dd><${ValueChips} review=${review} values=${[...values, ...otherValues.map((text) => ({ text }))]} /></dd>
      ${contexts.length > 0 && html`<dt>After</dt><dd class="chips">${topContexts.map(renderContext)}</dd>`}
    </dl>
  `;
}

function Evidence({ review }) {
  const [tab, setTab] = useState("sample");
  const tabs = [
    ["sample", "Sample"],
    ["examples", "All examples"],
    ...(review.kind === "slot" ? [["values", "All values"]] : []),
  ];
  return html`
    ${review.kind === "slot" && html`<${Terms} review=${review} />`}
    <${Tabs} label="Examples" options=${tabs} value=${tab} onChange=${setTab} />
    ${tab === "sample" && html`<${ExampleList} review=${review} examples=${review.examples} />`}
    ${tab === "examples" && html`<${AllExamples} review=${review} />`}
    ${tab === "values" && html`<${AllValues} review=${review} />`}
  `;
}

function Decisions({ review, onDecided, onChanged, onOutdated }) {
  const { nameLabel, collection, rejectLabel } = KINDS[review.kind];
  const knownNames = useLabelNames(collection);
  const nameInput = useRef();
  const [isMerging, setIsMerging] = useState(false);
  const closeDialog = () => setIsMerging(false);
  const { run, error } = useAction();

  /** Run `action`, which receives the function that sends a decision on the displayed revision. */
  function decide(action) {
    const send = (decision, fields) =>
      submitChange("POST", `${review.path}/${decision}`, { ...fields, revision: review.proposal.revision });
    run(() =>
      action(send).catch((decisionError) => {
        if (OUTDATED_CODES.includes(decisionError.code)) onOutdated();
        throw decisionError;
      }),
    );
  }
  async function approve(send) {
    const problem = findNameProblem(review.name.trim(), knownNames);
    if (problem) throw new Error(problem);
    await send("approve", review.buildApproval());
    onDecided();
    review.clearDrafts();
  }
  async function reject(send) {
    await send("reject");
    onDecided();
  }
  async function split(send) {
    await send("split", review.buildSplit());
    review.clearExclusions();
    onChanged();
  }
  function merge(target) {
    closeDialog();
    decide(async (send) => {
      await send("merge", { into: target.id, into_revision: target.revision });
      review.copyExcludedValuesTo(target.id);
      onDecided(target.id);
    });
  }

  const actions = [{ key: "r", label: rejectLabel, run: () => decide(reject) }];
  if (review.kind === "slot") {
    actions.push(
      { key: "s", label: "Split off excluded", isDisabled: !review.hasExclusions, run: () => decide(split) },
      { key: "m", label: "Merge", run: () => setIsMerging(true) },
    );
  }
  useShortcuts([...actions, { key: "a", run: () => nameInput.current.select() }]);
  return html`
    <form class="decisions row" onSubmit=${handleSubmit(() => decide(approve))}
      onKeyDown=${(event) => event.key === "Escape" && event.target.closest("article").focus()}>
      <${NameField} label=${nameLabel} inputRef=${nameInput} value=${review.name} knownNames=${knownNames}
        onChange=${(name) => review.setName(name)} />
      <button class="primary">Approve</button>
      ${actions.map((action) => html`<${ShortcutButton} shortcut=${action} />`)}
    </form>
    <${ErrorMessage} error=${error} />
    ${isMerging && html`<${MergeDialog} sourceId=${review.proposal.id} onPick=${merge} onClose=${closeDialog} />`}
  `;
}

function DecidedNote({ status }) {
  return html`<p class="callout">This proposal has been ${status}. See the <a href="/console/history">history</a>.</p>`;
}

function ChangeNote({ review: { kind, proposal }, oldSize }) {
  const change = `It had ${formatCount(oldSize, KINDS[kind].noun)} and now has ${formatNumber(proposal.size)}.`;
  return html`<p class="callout warning">This is the current proposal, with your edits. ${change}</p>`;
}

function moveExampleFocus(card, step) {
  const checkboxes = [...card.querySelectorAll(".examples [type=checkbox]")];
  checkboxes[Math.max(checkboxes.indexOf(document.activeElement) + step, 0)]?.focus();
}

function ReviewCard({ review, outdatedSize, ...decisionHandlers }) {
  const card = useRef();
  const { status } = review.proposal;
  useLayoutEffect(() => {
    if (!document.activeElement.matches("input, select")) card.current.focus({ preventScroll: true });
  }, []);
  useShortcuts([
    { key: "ArrowDown", repeats: true, run: () => moveExampleFocus(card.current, 1) },
    { key: "ArrowUp", repeats: true, run: () => moveExampleFocus(card.current, -1) },
  ]);
  const isDecided = !["open", "superseded"].includes(status);
  return html`
    <article ref=${card} class="card proposal" tabindex="-1" aria-labelledby="proposal-title">
      <${CardHeader} review=${review} />
      ${
        isDecided
          ? html`<${DecidedNote} status=${status} />`
          : html`
            ${outdatedSize !== undefined && html`<${ChangeNote} review=${review} oldSize=${outdatedSize} />`}
            <${Evidence} review=${review} />
            <${Decisions} review=${review} ...${decisionHandlers} />
          `
      }
    </article>
  `;
}

/**
 * The card never refreshes on its own, because a decision must cover what the admin has read. It is loaded again
 * after the admin's own split, or once the service has refused a decision because the proposal has changed.
 */
export function ProposalCard({ kind, proposalId, onDecided }) {
  useStore(drafts);
  const [request, setRequest] = useState({});
  const { data, error, setData } = useAsync(
    async () => ({ ...(await fetchReview(kind, proposalId)), ...request }),
    [request],
  );
  if (!data) return html`<${ErrorMessage} error=${error} />`;

  const addExample = (example) => setData((old) => ({ ...old, otherExamples: [...old.otherExamples, example] }));
  return html`
    <${ErrorMessage} error=${error} />
    <${ReviewCard} review=${new Review(data, addExample)} outdatedSize=${data.outdatedSize} onDecided=${onDecided}
      onChanged=${() => setRequest({})} onOutdated=${() => setRequest({ outdatedSize: data.proposal.size })} />
  `;
}
