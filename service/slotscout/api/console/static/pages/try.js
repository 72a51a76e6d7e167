// Parses what the admin types, and saves it as an example.

import { useLayoutEffect, useRef } from "preact/hooks";
import { createLabels, LabelEditor } from "components/label-editor.js";
import { Bar, ErrorMessage, NoModelState, PageHeader } from "components/layout.js";
import { getPredictedSpans, IntentChip, Utterance } from "components/utterance.js";
import { submitChange } from "core/actions.js";
import { sendRequest } from "core/api.js";
import { useDraft } from "core/drafts.js";
import { formatPercent } from "core/format.js";
import { html } from "core/html.js";
import { useAsync } from "core/resources.js";
import { adjustSpans } from "core/spans.js";
import { useModelVersion } from "core/status.js";

const LISTED_INTENT_COUNT = 3;

function getCaption({ type = "novel", role, confidence }) {
  return `${type}${role ? ` (${role})` : ""} ${formatPercent(confidence)}`;
}

function formatValue(resolved) {
  return typeof resolved === "object" ? Object.values(resolved ?? ["ambiguous"]).join(" ") : resolved;
}

function ParseResult({ parse }) {
  const renderIntent = ({ name, confidence }) => html`
    <li>
      <bdi>${name}</bdi><${Bar} fraction=${confidence} /><span class="muted">${formatPercent(confidence, 1)}</span>
    </li>
  `;
  const renderConflict = ({ value, conflicts_with }) => html`
    <p class="muted">
      <mark class="novel"><bdi>${value}</bdi></mark> may be a novel slot instead of ${conflicts_with}.
    </p>
  `;
  const renderBuiltin = ({ entity, resolved }) =>
    html`<span class="chip"><small>${entity}</small> ${formatValue(resolved)}</span>`;
  return html`
    <p class="parse-result">
      <${Utterance} text=${parse.text} spans=${getPredictedSpans(parse)} getCaption=${getCaption} />
    </p>
    ${parse.novel_slots.filter((span) => span.conflicts_with).map(renderConflict)}
    ${parse.out_of_scope && html`<p><${IntentChip} /> The text fits none of the intents. These are the nearest.</p>`}
    <ul class="intent-ranking">${parse.intent_ranking.slice(0, LISTED_INTENT_COUNT).map(renderIntent)}</ul>
    ${parse.builtin_entities.length > 0 && html`<p class="chips">${parse.builtin_entities.map(renderBuiltin)}</p>`}
    <p class="muted">Parsed by model version ${parse.model_version}.</p>
  `;
}

function Playground({ modelVersion }) {
  // `labels` is set once the admin corrects the parse. From then on, they follow the edits of the text.
  const [{ text, labels } = { text: "" }, setDraft] = useDraft("try");
  const input = useRef();
  useLayoutEffect(() => input.current.focus(), []);
  const { data: parse, error } = useAsync(
    async () => (text.trim() ? sendRequest("POST", "/console/parse", { text }) : null),
    [text, modelVersion],
  );
  const isParsed = parse && !error;
  // While the next parse is pending, the labels of the previous one are displayed on the new text.
  const currentLabels =
    labels ?? (isParsed && createLabels(parse.intent.name, adjustSpans(parse.text, text, getPredictedSpans(parse))));

  function setText(newText) {
    const keepsLabels = labels && newText.trim();
    setDraft({
      text: newText,
      labels: keepsLabels ? { ...labels, slots: adjustSpans(text, newText, labels.slots) } : undefined,
    });
  }
  async function save(validLabels) {
    await submitChange("POST", "/examples", { examples: [{ text, ...validLabels }] });
    setDraft(undefined);
    input.current.focus();
  }
  return html`
    <section class="card">
      <input ref=${input} class="large" aria-label="Utterance" placeholder="Type what a user might say" dir="auto"
        autocomplete="off" value=${text} onInput=${(event) => setText(event.target.value)} />
      <${ErrorMessage} error=${error} />
      ${isParsed && html`<${ParseResult} parse=${parse} />`}
    </section>
    ${
      currentLabels &&
      text.trim() &&
      html`
      <section class="card">
        <h2>Correct it, and keep it as an example</h2>
        <${LabelEditor} text=${text} labels=${currentLabels}
          onChange=${(newLabels) => setDraft({ text, labels: newLabels })}
          onSave=${save} saveLabel="Save as an example" onCancel=${labels && (() => setDraft({ text }))} />
      </section>
    `
    }
  `;
}

export function TryPage() {
  const modelVersion = useModelVersion();
  return html`
    <${PageHeader} title="Try it" description="What you type here is stored only if you save it as an example." />
    ${modelVersion ? html`<${Playground} modelVersion=${modelVersion} />` : html`<${NoModelState} />`}
  `;
}
