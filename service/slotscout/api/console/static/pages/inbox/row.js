import { useLayoutEffect, useRef } from "preact/hooks";
import { createLabels, LabelEditor } from "components/label-editor.js";
import { Age, Bar } from "components/layout.js";
import { getPredictedSpans, IntentChip, Utterance } from "components/utterance.js";
import { setDraft, useDraft } from "core/drafts.js";
import { formatNumber, formatPercent } from "core/format.js";
import { html, joinClasses } from "core/html.js";

const getDraftKey = (utterance) => `utterance ${utterance.id}`;

/** Return the admin's slots if there are any for this text, and else the predicted spans. */
function getSpans(utterance) {
  const { label, text } = utterance;
  return label?.slots && label.text === text ? label.slots : getPredictedSpans(utterance);
}

/** A row shows its editor for as long as it has a draft. */
export function openEditor(utterance) {
  const intent = utterance.label ? utterance.label.intent : utterance.intent?.name;
  setDraft(getDraftKey(utterance), createLabels(intent, getSpans(utterance)));
}

function Prediction({ utterance: { intent, nearest_intent, out_of_scope, model_version } }) {
  if (!intent) return html`<span class="muted">not parsed yet</span>`;
  const confidence = nearest_intent?.confidence;
  return html`
    <${IntentChip} name=${intent.name} />
    <span class="confidence muted" title="Predicted by model version ${model_version}">
      ${out_of_scope ? html`<bdi>near ${nearest_intent?.name}</bdi>` : html`<${Bar} fraction=${confidence} />`}
      <span>${formatPercent(confidence)}</span>
    </span>
  `;
}

function Label({ label }) {
  return html`
    ${(label.intent || label.out_of_scope) && html`<${IntentChip} name=${label.intent} />`}
    <span class="success">✓ ${label.slots ? "labeled with slots" : "labeled"}</span>
  `;
}

export function InboxRow({ utterance, isCurrent, isSelected, onActivate, onToggle, onConfirm, onPickIntent, onSave }) {
  const [draft, setLabels] = useDraft(getDraftKey(utterance));
  const { label } = utterance;
  const row = useRef();
  const textId = `utterance-${utterance.id}`;
  useLayoutEffect(() => {
    const isTyping = document.activeElement.matches("input:not([type=checkbox]), select");
    if (!isCurrent || isTyping || row.current.contains(document.activeElement)) return;
    row.current.focus({ preventScroll: true });
    row.current.scrollIntoView({ block: "nearest" });
  }, [isCurrent, Boolean(draft)]);

  const closeEditor = () => setLabels(undefined);
  const classes = joinClasses({
    "inbox-row": true,
    current: isCurrent,
    selected: isSelected,
    labeled: label,
  });
  return html`
    <li ref=${row} class=${classes} tabindex="-1" onFocusIn=${onActivate}>
      <input type="checkbox" checked=${isSelected} aria-labelledby=${textId} onClick=${onToggle} />
      <p id=${textId}><${Utterance} text=${utterance.text} spans=${getSpans(utterance)} /></p>
      <button class="intent-cell" title="Change the intent" onClick=${onPickIntent}>
        ${label ? html`<${Label} label=${label} />` : html`<${Prediction} utterance=${utterance} />`}
      </button>
      <p class="occurrences">
        <span>${formatNumber(utterance.count)}×</span>
        <${Age} timestamp=${utterance.last_seen} />
      </p>
      <button class="confirm" aria-label="Confirm this intent" aria-describedby=${textId} title="Confirm this intent"
        disabled=${!onConfirm} onClick=${onConfirm}>✓</button>
      ${
        draft &&
        html`
        <${LabelEditor} text=${utterance.text} labels=${draft} onChange=${setLabels} onCancel=${closeEditor}
          onSave=${(labels) => onSave(labels).then(closeEditor)} hasFocus=${isCurrent} />
      `
      }
    </li>
  `;
}
