import { SearchField, Select, Tabs } from "components/controls.js";
import { html } from "core/html.js";
import { useLabelNames, useResource } from "core/resources.js";
import { setParameters } from "core/router.js";

// Each view but the first is named after its flag in `/admin/utterances`.
const VIEWS = [
  ["", "All"],
  ["out_of_scope", "Out of scope"],
  ["low_confidence", "Low confidence"],
  ["has_novel_slots", "Novel slots"],
];
const LABEL_STATES = [
  ["", "To label"],
  ["labeled", "Labeled"],
  ["any", "Labeled or not"],
];
const ORDERS = [
  ["", "Most worth labeling"],
  ["count", "Most frequent"],
  ["last_seen", "Most recent"],
];

/** Return the parameters of `/admin/utterances` for those of the page's URL. */
export function convertFilters({ query, view, intent, model_version, state = "", sort = "priority" }) {
  const labeled = { "": false, labeled: true }[state];
  return { query, intent, model_version, sort, labeled, ...(view && { [view]: true }) };
}

export function InboxFilters({ parameters }) {
  const intents = [["", "Any intent"], ...useLabelNames("intents").map((name) => [name, name])];
  const models = useResource("/models").data?.items ?? [];
  const versions = [["", "Any model"], ...models.map(({ version }) => [String(version), `Version ${version}`])];
  const bindParameter = (name) => ({ value: parameters[name], onChange: (value) => setParameters({ [name]: value }) });
  return html`
    <div class="row filters">
      <${SearchField} label="Search utterances" value=${parameters.query}
        onSearch=${(query) => setParameters({ query }, { replace: true })} />
      <${Tabs} label="View" options=${VIEWS} ...${bindParameter("view")} />
    </div>
    <div class="row filters">
      <${Select} label="Predicted intent" options=${intents} ...${bindParameter("intent")} />
      <${Select} label="Model version" options=${versions} ...${bindParameter("model_version")} />
      <${Select} label="Label state" options=${LABEL_STATES} ...${bindParameter("state")} />
      <${Select} label="Order" options=${ORDERS} ...${bindParameter("sort")} />
    </div>
  `;
}
