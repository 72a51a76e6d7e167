// The model versions, each compared with its parent.

import { useState } from "preact/hooks";
import { JobButton } from "components/controls.js";
import { ErrorMessage, ListFooter, NoModelState, PageHeader } from "components/layout.js";
import { IntentChip, TypeChip, Utterance } from "components/utterance.js";
import { showNotice, submitChange, useAction } from "core/actions.js";
import { formatCount, formatNumber, formatPercent, formatTime } from "core/format.js";
import { html } from "core/html.js";
import { useResource } from "core/resources.js";
import { getSpanText, overlaps } from "core/spans.js";

const PAGE_SIZE = 5;
const COLUMN_TITLES = ["Metric", "Examples", "Before", "After", "Change"];

/** Return `[name, score, example count]` for every metric. A renamed type has its name in `newNames`. */
function listMetrics(scores, newNames = {}) {
  const listByType = (scoresByType, metric) =>
    Object.entries(scoresByType).map(([type, score]) => {
      const name = Object.hasOwn(newNames, type) ? newNames[type] : type;
      return [`${name}, ${metric}`, score, scores.held_out_by_type[type]];
    });
  return [
    ["Intent accuracy", scores.intent_accuracy, scores.examples],
    ["False-alarm rate", scores.false_alarm_rate, scores.examples],
    ...listByType(scores.recall_by_approved_type, "recall"),
    ...listByType(scores.f1_by_type, "F1"),
  ];
}

function ScoreTable({ model, parent, renamedTypes }) {
  const parentScores = new Map(parent ? listMetrics(parent.scores, renamedTypes) : []);
  const renderRow = ([name, score, exampleCount]) => {
    const parentScore = parentScores.get(name);
    const change = Number.isFinite(parentScore) && score !== null ? 100 * (score - parentScore) : 0;
    return html`
      <tr>
        <th scope="row"><bdi>${name}</bdi></th>
        <td>${exampleCount ?? "–"}</td>
        <td>${formatPercent(parentScore, 1)}</td>
        <td>${formatPercent(score, 1)}</td>
        <td>${Math.abs(change) >= 0.05 && `${change > 0 ? "+" : ""}${change.toFixed(1)}`}</td>
      </tr>
    `;
  };
  return html`
    <details>
      <summary>Scores</summary>
      <table>
        <thead>
          <tr>${COLUMN_TITLES.map((title) => html`<th scope="col">${title}</th>`)}</tr>
        </thead>
        <tbody>${listMetrics(model.scores).map(renderRow)}</tbody>
      </table>
      <p class="muted">
        With few examples, one error moves a score by many points. The gate allows for that.
      </p>
    </details>
  `;
}

function ParseDiff({ diff: { text, before, after } }) {
  const renderConflict = (span) => html` <small class="muted">(novel: <bdi>${getSpanText(text, span)}</bdi>)</small>`;
  const renderParse = (title, { intent, slots, novel_slots }) => {
    const conflicts = novel_slots.filter((span) => slots.some((slot) => overlaps(slot, span)));
    return html`
      <dt>${title}</dt>
      <dd>
        <${Utterance} text=${text} spans=${[...slots, ...novel_slots.filter((span) => !conflicts.includes(span))]} />
        ${conflicts.map(renderConflict)}
        ${before.intent !== after.intent && html` <${IntentChip} name=${intent} />`}
      </dd>
    `;
  };
  return html`<dl class="properties parse-diff">${renderParse("Before", before)}${renderParse("After", after)}</dl>`;
}

function ParseDiffs({ changes: { compared_parses, changed_parses, parse_diffs } }) {
  if (!compared_parses && parse_diffs.length === 0) return null;
  const total = compared_parses
    ? `${formatNumber(changed_parses)} of ${formatCount(compared_parses, "recent utterance")} are parsed differently`
    : "A sample of the utterances that are parsed differently";
  return html`
    <details>
      <summary>${total}${parse_diffs.length < changed_parses && `; ${parse_diffs.length} are shown`}</summary>
      ${parse_diffs.map((diff) => html`<${ParseDiff} diff=${diff} />`)}
    </details>
  `;
}

function TypeChanges({ model, changes }) {
  const renames = Object.entries(changes.renamed_types);
  const addedTypes = model.new_types.filter(({ name }) => !renames.some(([, newName]) => newName === name));
  const renderRename = ([name, newName]) => html`
    <dt>Renamed</dt>
    <dd><${TypeChip} name=${name} /> to <${TypeChip} name=${newName} /></dd>
  `;
  return html`
    ${addedTypes.map(({ name, summary }) => html`<dt>Added</dt><dd><${TypeChip} name=${name} /> ${summary}</dd>`)}
    ${renames.map(renderRename)}
    ${changes.removed_types.map((name) => html`<dt>Removed</dt><dd><${TypeChip} name=${name} /></dd>`)}
  `;
}

function describeScores({ summary, examples }) {
  if (!summary) return "There were too few examples for a validation set.";
  return `On ${formatCount(examples, "validation example")}: ${summary}.`;
}

function describeGate({ gated, refusals }) {
  if (refusals.length) return refusals.join(" ");
  return gated ? "Passed: no score dropped by more than chance." : "Skipped: this version was trained from files.";
}

function ModelCard({ model, parent, activeVersion }) {
  const { version, scores } = model;
  const { data: changes } = useResource(`/models/${version}/changes`);
  const { run, error } = useAction();
  const activate = () =>
    run(async () => {
      await submitChange("POST", `/models/${version}/activate`);
      showNotice(`Version ${version} is active.`);
    });
  const activateLabel = model.refusals.length ? "Activate anyway" : version < activeVersion ? "Roll back" : "Activate";
  return html`
    <section class="card" aria-label="Version ${version}">
      <header class="row spread">
        <div>
          <h2 class="row">
            Version ${version}
            ${model.active && html`<span class="badge success">active</span>`}
            ${model.pinned && html`<span class="badge">pinned until your next decision or retrain</span>`}
            ${model.refusals.length > 0 && html`<span class="badge warning">rejected by the gate</span>`}
          </h2>
          <p class="muted">${formatTime(model.created_at)}${parent && ` · follows version ${parent.version}`}</p>
        </div>
        ${!model.bundle && html`<span class="muted">Its bundle has been deleted.</span>`}
        ${model.bundle && !model.active && html`<button onClick=${activate}>${activateLabel}</button>`}
      </header>
      <${ErrorMessage} error=${error} />
      <dl class="properties">
        ${changes && html`<${TypeChanges} model=${model} changes=${changes} />`}
        <dt>Scores</dt>
        <dd>${describeScores(scores)}</dd>
        <dt>Gate</dt>
        <dd>${describeGate(model)}</dd>
      </dl>
      <${ScoreTable} model=${model} parent=${parent} renamedTypes=${changes?.renamed_types} />
      ${changes && html`<${ParseDiffs} changes=${changes} />`}
    </section>
  `;
}

export function ModelsPage() {
  const { data, error } = useResource("/models");
  const [shownCount, setShownCount] = useState(PAGE_SIZE);
  const models = data?.items ?? [];
  const activeVersion = models.find((model) => model.active)?.version;
  const loadMore = () => setShownCount(shownCount + PAGE_SIZE);
  const renderModel = (model) => html`
    <${ModelCard} key=${model.version} model=${model} activeVersion=${activeVersion}
      parent=${models.find(({ version }) => version === model.parent)} />
  `;
  return html`
    <${PageHeader} title="Models"
      description="A rollback restores that version's training data, and keeps your approvals and examples.">
      ${models.length > 0 && html`<${JobButton} kind="retrain">Retrain now<//>`}
    <//>
    ${data && models.length === 0 && html`<${NoModelState} />`}
    ${models.slice(0, shownCount).map(renderModel)}
    <${ListFooter} list=${{ error, hasMore: shownCount < models.length, loadMore }} />
  `;
}
