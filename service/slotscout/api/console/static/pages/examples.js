// The examples and labels that admins have added.

import { focusSearchField, SearchField } from "components/controls.js";
import { createLabels, LabelEditor } from "components/label-editor.js";
import { EmptyState, ListFooter, PageHeader } from "components/layout.js";
import { useShortcuts } from "components/shortcuts.js";
import { IntentChip, Utterance } from "components/utterance.js";
import { showError, submitChange } from "core/actions.js";
import { useDraft } from "core/drafts.js";
import { html } from "core/html.js";
import { dataVersion, usePagedList } from "core/resources.js";
import { setParameters, useParameters } from "core/router.js";
import { adjustSpans } from "core/spans.js";
import { useStore } from "core/store.js";

function ExampleEditor({ path, draft: { text, labels }, setDraft }) {
  const close = () => setDraft(undefined);
  const save = (validLabels) => submitChange("PUT", path, { text, ...validLabels }).then(close);
  const setText = (newText) =>
    setDraft({ text: newText, labels: { ...labels, slots: adjustSpans(text, newText, labels.slots) } });
  return html`
    <${LabelEditor} text=${text} labels=${labels} onChange=${(newLabels) => setDraft({ text, labels: newLabels })}
      onSave=${save} onCancel=${close} hasFocus>
      <input aria-label="Text" dir="auto" value=${text} readonly=${!labels.slots}
        onInput=${(event) => setText(event.target.value)} />
    <//>
  `;
}

function ExampleRow({ example }) {
  const { id, text, intent, slots, intent_only: isIntentOnly } = example;
  const [draft, setDraft] = useDraft(`example ${id}`);
  const path = `/examples/${id}`;
  const textId = `example-${id}`;
  const edit = () => setDraft({ text, labels: createLabels(intent, isIntentOnly ? null : slots) });
  const remove = () => submitChange("DELETE", path).catch(showError);
  return html`
    <li class="list-row">
      <p id=${textId}><${Utterance} text=${text} spans=${slots} /></p>
      <p class="row">
        ${isIntentOnly && html`<small class="muted">slots unknown</small>`}
        ${(intent || isIntentOnly) && html`<${IntentChip} name=${intent} />`}
        <button class="quiet" aria-describedby=${textId} disabled=${Boolean(draft)} onClick=${edit}>Edit</button>
        <button class="quiet" aria-describedby=${textId} onClick=${remove}>Delete</button>
      </p>
      ${draft && html`<${ExampleEditor} path=${path} draft=${draft} setDraft=${setDraft} />`}
    </li>
  `;
}

export function ExamplesPage() {
  const { query } = useParameters();
  const list = usePagedList("/examples", { query, sort: "newest" }, { version: useStore(dataVersion) });
  useShortcuts([{ key: "/", run: focusSearchField }]);
  return html`
    <${PageHeader} title="Examples" description="What you have labeled or typed. Every model is trained on these." />
    <div class="row filters">
      <${SearchField} label="Search texts, intents and slot types" value=${query}
        onSearch=${(text) => setParameters({ query: text }, { replace: true })} />
    </div>
    ${
      list.items?.length === 0
        ? html`
          <${EmptyState} title=${query ? "No example matches" : "You have added no examples yet"}>
            Label utterances in the <a href="/console/inbox">inbox</a>, or type in <a href="/console/try">Try it</a>.
          <//>
        `
        : html`
          <section class="card flush" aria-label="Examples">
            <ul>${list.items?.map((example) => html`<${ExampleRow} key=${example.id} example=${example} />`)}</ul>
            <${ListFooter} list=${list} />
          </section>
        `
    }
  `;
}
