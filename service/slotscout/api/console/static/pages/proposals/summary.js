import { formatCount } from "core/format.js";
import { html } from "core/html.js";

/** An item of `/admin/review-queue`, as it is shown in a list. `sizeText` replaces its size. */
export function ProposalSummary({ item, sizeText }) {
  const size = formatCount(item.size, item.kind === "slot" ? "span" : "utterance");
  return html`
    <span class="proposal-summary">
      <strong>
        <bdi>${item.existing_name ?? item.suggested_name}</bdi>
        ${item.existing_name && html` <small class="badge">existing</small>`}
      </strong>
      <span class="muted">${sizeText ?? size}</span>
      <bdi class="samples muted">${item.samples.join(" · ")}</bdi>
    </span>
  `;
}
