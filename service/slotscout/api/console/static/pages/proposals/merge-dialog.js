import { useState } from "preact/hooks";
import { PickerDialog } from "components/dialogs.js";
import { html } from "core/html.js";
import { useResource } from "core/resources.js";
import { ProposalSummary } from "./summary.js";

const MAX_OPTION_COUNT = 50;

/** Picks the slot proposal that receives the spans of `sourceId`. None is preselected. */
export function MergeDialog({ sourceId, onPick, onClose }) {
  const [query, setQuery] = useState("");
  const { data, error } = useResource("/review-queue", { kind: "slot", query, limit: MAX_OPTION_COUNT });
  const options = (data?.items ?? [])
    .filter((item) => item.id !== sourceId)
    .map((item) => ({ item, content: html`<${ProposalSummary} item=${item} />` }));
  return html`
    <${PickerDialog} title="Merge into" query=${query} onQuery=${setQuery} options=${options} error=${error}
      onPick=${(option) => onPick(option.item)} onClose=${onClose} />
  `;
}
