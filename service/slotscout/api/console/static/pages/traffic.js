// Charts of the logged requests, and the requests that were refused.

import { Tabs } from "components/controls.js";
import { EmptyState, ErrorMessage, NoModelState, PageHeader } from "components/layout.js";
import { divide, formatNumber, formatTime } from "core/format.js";
import { html } from "core/html.js";
import { useResource } from "core/resources.js";
import { setParameters, useParameters } from "core/router.js";
import { useModelVersion } from "core/status.js";

const PERIODS = ["hour", "day", "month"].map((period) => [period, `Last ${period}`]);
// `getValue` receives a function that returns a field of one step, or its sum over all steps.
const METRICS = [
  { title: "Requests", unit: "", getValue: (get) => get("requests") },
  { title: "Mean latency", unit: " ms", getValue: (get) => 1000 * divide(get("total_latency_s"), get("requests")) },
  { title: "Out of scope", unit: "%", getValue: (get) => 100 * divide(get("out_of_scope"), get("utterances")) },
  {
    title: "With a novel slot",
    unit: "%",
    getValue: (get) => 100 * divide(get("with_novel_slots"), get("utterances")),
  },
];
const REFUSAL_CAUSES = {
  401: "The parse token was missing or wrong",
  413: "The text or the batch was too large",
  422: "The request was malformed",
  429: "Too many requests were waiting",
  503: "There was no model",
};
// The vertical extent of the bars, in pixels. Horizontal positions are percentages of the width.
const PLOT_TOP = 20;
const PLOT_BOTTOM = 120;

/** Return the smallest number of the form 1, 2 or 5 times a power of ten that is at least `maxValue`. */
function roundAxisMax(maxValue) {
  const magnitude = 10 ** Math.floor(Math.log10(maxValue));
  return magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= maxValue);
}

function Chart({ metric: { title, unit, getValue }, traffic: { steps, step_s, activations } }) {
  const values = steps.map((step) => getValue((field) => step[field]));
  const overallValue = getValue((field) => steps.reduce((sum, step) => sum + step[field], 0));
  const axisMax = roundAxisMax(Math.max(...values) || 1);
  const formatValue = (value) => formatNumber(value) + unit;
  const renderBar = (value, index) => {
    const height = ((PLOT_BOTTOM - PLOT_TOP) * value) / axisMax;
    return html`
      <rect x="${(100 * index) / steps.length}%" width="${75 / steps.length}%"
        y=${PLOT_BOTTOM - height} height=${height} rx="1.5">
        <title>${formatTime(steps[index].start)}: ${formatValue(value)}</title>
      </rect>
    `;
  };
  const renderActivation = ({ at, subject }) => {
    const x = `${(100 * (new Date(at) - new Date(steps[0].start))) / (1000 * step_s * steps.length)}%`;
    return html`
      <line class="activation" x1=${x} x2=${x} y1=${PLOT_TOP} y2=${PLOT_BOTTOM}>
        <title>${subject}, ${formatTime(at)}</title>
      </line>
    `;
  };
  return html`
    <section class="card" aria-label=${title}>
      <header class="row spread">
        <h2>${title}</h2>
        <strong class="chart-total">${formatValue(overallValue)}</strong>
      </header>
      <svg class="chart" role="img" aria-label="${title}, at most ${formatValue(Math.max(...values))}">
        ${[PLOT_TOP, PLOT_BOTTOM].map((y) => html`<line x1="0" x2="100%" y1=${y} y2=${y} />`)}
        <text x="0" y=${PLOT_TOP - 6}>${formatValue(axisMax)}</text>
        ${values.map(renderBar)} ${activations.map(renderActivation)}
        <text x="0" y=${PLOT_BOTTOM + 18}>${formatTime(steps[0].start)}</text>
        <text x="100%" y=${PLOT_BOTTOM + 18} text-anchor="end">now</text>
      </svg>
    </section>
  `;
}

function Refusals({ countsByStatus }) {
  const renderRow = ([status, count]) => html`
    <tr>
      <th scope="row">${REFUSAL_CAUSES[status] ?? "The request failed"} (${status})</th>
      <td>${formatNumber(count)}</td>
    </tr>
  `;
  const rows = Object.entries(countsByStatus).map(renderRow);
  if (rows.length === 0) return null;
  return html`
    <section class="card" aria-label="Refused requests"><h2>Refused requests</h2><table>${rows}</table></section>
  `;
}

export function TrafficPage() {
  const { period = "hour" } = useParameters();
  const hasModel = useModelVersion() !== null;
  const { data: traffic, error } = useResource("/traffic", { period });
  const hasRequests = traffic?.steps.some((step) => step.utterances);
  const emptyState = hasModel
    ? html`
        <${EmptyState} title="No requests in the last ${period}">
          Point your bot at <code>/parse</code>. Ingested files are not charted.
        <//>
      `
    : html`<${NoModelState} />`;
  return html`
    <${PageHeader} title="Traffic"
      description="The logged requests of all replicas. A dashed line marks the activation of a model.">
      <${Tabs} label="Period" options=${PERIODS} value=${period}
        onChange=${(value) => setParameters({ period: value })} />
    <//>
    <${ErrorMessage} error=${error} />
    ${
      hasRequests
        ? html`
            <div class="columns">
              ${METRICS.map((metric) => html`<${Chart} metric=${metric} traffic=${traffic} />`)}
            </div>
          `
        : traffic && emptyState
    }
    ${traffic && html`<${Refusals} countsByStatus=${traffic.refused} />`}
  `;
}
