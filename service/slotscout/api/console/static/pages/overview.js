// The home page: how much traffic the bot does not understand, and the decisions that would recover the most.

import { JobButton } from "components/controls.js";
import { Bar, ErrorMessage, NoModelState, NoTrafficState, PageHeader } from "components/layout.js";
import { buildUrl } from "core/api.js";
import { divide, formatCount, formatNumber, formatPercent } from "core/format.js";
import { html } from "core/html.js";
import { useResource } from "core/resources.js";
import { useModelVersion } from "core/status.js";
import { ProposalSummary } from "./proposals/summary.js";

const LISTED_PROPOSAL_COUNT = 6;

function Understanding({ overview }) {
  const getFraction = (count) => divide(count, overview.parsed);
  const missedCount = overview.out_of_scope + overview.low_confidence;
  const threshold = formatPercent(overview.low_confidence_threshold);
  const groups = [
    ["out_of_scope", overview.out_of_scope, "Out of scope", "fit no intent"],
    ["low_confidence", overview.low_confidence, "Low confidence", `got an intent below ${threshold}`],
    ["has_novel_slots", overview.with_novel_slots, "Novel slots", "have a value of no known type"],
  ];
  const renderGroup = ([view, count, title, description]) => html`
    <a class="statistic" href=${buildUrl("/console/inbox", { view })}>
      <span class="muted">${title}</span>
      <strong>${formatPercent(getFraction(count), 1)}</strong>
      <${Bar} fraction=${getFraction(count)} tone="warning" />
      <span class="muted">${formatNumber(count)} ${description}</span>
    </a>
  `;
  return html`
    <section class="card understanding" aria-label="Understanding">
      <p class="statistic headline">
        <span class="muted">Not understood</span>
        <strong>${formatPercent(getFraction(missedCount), 1)}</strong>
        <span class="muted">${formatNumber(missedCount)} of ${formatCount(overview.parsed, "message")}</span>
      </p>
      ${groups.map(renderGroup)}
    </section>
  `;
}

function TopProposals({ kind, title, description, parsedCount }) {
  const { data, error } = useResource("/review-queue", { kind, sort: "size", limit: LISTED_PROPOSAL_COUNT });
  const describeShare = ({ volume }) =>
    volume && parsedCount ? `${formatPercent(volume / parsedCount, 1)} of traffic` : null;
  const renderItem = (item) => html`
    <li>
      <a href=${buildUrl("/console/proposals", { kind, sort: "size", id: item.id })}>
        <${ProposalSummary} item=${item} sizeText=${describeShare(item)} />
      </a>
    </li>
  `;
  return html`
    <section class="card">
      <header class="row spread">
        <h2>${title}</h2>
        ${data?.total > 0 && html`<a href=${buildUrl("/console/proposals", { kind })}>Review all ${data.total}</a>`}
      </header>
      <p class="muted">${data?.total === 0 ? "Discovery has no open proposal." : description}</p>
      <${ErrorMessage} error=${error} />
      <ul class="proposal-list">${data?.items.map(renderItem)}</ul>
    </section>
  `;
}

function Summary({ overview }) {
  return html`
    ${
      overview.parsed
        ? html`<${Understanding} overview=${overview} />`
        : html`<p class="callout">No model has parsed the stored utterances yet. Discovery does that.</p>`
    }
    <div class="columns">
      <${TopProposals} kind="intent" title="Intents to decide" parsedCount=${overview.parsed}
        description="The decisions that would recover the most traffic." />
      <${TopProposals} kind="slot" title="Slot types to decide"
        description="The values that the bot drops most often." />
    </div>
  `;
}

export function OverviewPage() {
  const modelVersion = useModelVersion();
  const { data: overview, error } = useResource("/overview");
  const hasTraffic = modelVersion && overview?.utterances > 0;
  const description = hasTraffic
    ? `Model version ${modelVersion} is live, and ${formatCount(overview.utterances, "distinct utterance")} are stored.`
    : "What the bot does not understand, and what to do about it.";
  return html`
    <${PageHeader} title="Overview" description=${description}>
      ${hasTraffic && html`<${JobButton} kind="discover">Run discovery<//>`}
    <//>
    <${ErrorMessage} error=${error} />
    ${!modelVersion && html`<${NoModelState} />`}
    ${modelVersion && overview?.utterances === 0 && html`<${NoTrafficState} />`}
    ${hasTraffic && html`<${Summary} overview=${overview} />`}
  `;
}
