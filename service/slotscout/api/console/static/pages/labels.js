// The slot types and intents: which are served, which are pending, and changes to the approved types.

import { useState } from "preact/hooks";
import { findNameProblem, handleSubmit, NameField } from "components/controls.js";
import { ConfirmDialog } from "components/dialogs.js";
import { ErrorMessage, NoModelState, PageHeader } from "components/layout.js";
import { IntentChip, TypeChip } from "components/utterance.js";
import { submitChange, useAction } from "core/actions.js";
import { useDraft } from "core/drafts.js";
import { html } from "core/html.js";
import { useResource } from "core/resources.js";
import { useModelVersion } from "core/status.js";

function ServingState({ label }) {
  if (label.withdrawn) {
    const change = label.new_name ? `which replaces it with ${label.new_name}` : "which removes it";
    return html`<span class="badge warning">served until the next retrain, ${change}</span>`;
  }
  return label.live
    ? html`<span class="badge success">served</span>`
    : html`<span class="badge">served after the next retrain</span>`;
}

function TypeActions({ name, typeNames }) {
  const [newName = name, setNewName] = useDraft(`type ${name}`);
  const [isMerging, setIsMerging] = useState(false);
  const { run, error } = useAction();
  const path = `/types/${encodeURIComponent(name)}`;
  const otherNames = typeNames.filter((other) => other !== name);

  async function rename(merge) {
    const problem = findNameProblem(newName.trim(), otherNames);
    if (problem) throw new Error(problem);
    try {
      await submitChange("POST", `${path}/rename`, { name: newName.trim(), merge });
      setNewName(undefined);
    } catch (renameError) {
      // The service detects a merge, because another admin may have just added that type.
      if (renameError.code !== "slot_type_exists") throw renameError;
      setIsMerging(true);
    }
  }
  return html`
    <form class="row" onSubmit=${handleSubmit(() => run(() => rename(false)))}>
      <${NameField} label="New name for ${name}" value=${newName}
        knownNames=${newName === name ? typeNames : otherNames}
        onChange=${setNewName} />
      <button disabled=${newName.trim() === name}>Rename</button>
      <button type="button" onClick=${() => run(() => submitChange("POST", `${path}/retire`))}>Retire</button>
    </form>
    <${ErrorMessage} error=${error} />
    ${
      isMerging &&
      html`
      <${ConfirmDialog} title="Merge ${name} into ${newName}?" confirmLabel="Merge" onConfirm=${() => rename(true)}
        onClose=${() => setIsMerging(false)}>
        <p>${newName} already exists. Every label of ${name} would become one of ${newName}.</p>
      <//>
    `
    }
  `;
}

/** `Chip` displays a label's name, and `renderActions` the controls of an approved one. */
function LabelSection({ title, collection, Chip, renderActions }) {
  const { data, error } = useResource(`/${collection}`);
  const labels = data?.items ?? [];
  const names = labels.filter((label) => !label.withdrawn).map((label) => label.name);
  const isChanged = (label) => label.approved || label.withdrawn;
  const fileLabels = labels.filter((label) => !isChanged(label));
  const renderLabel = (label) => html`
    <li key=${label.name} class="label-item">
      <p class="row spread"><${Chip} name=${label.name} /><${ServingState} label=${label} /></p>
      ${
        label.approved &&
        html`
        ${renderActions?.(label.name, names)}
        <details>
          <summary>Lines for a Rasa bot's domain.yml</summary>
          <pre>${label.domain_lines}</pre>
        </details>
      `
      }
    </li>
  `;
  return html`
    <section class="card" aria-label=${title}>
      <h2>${title}</h2>
      <${ErrorMessage} error=${error} />
      ${
        data &&
        !labels.some(isChanged) &&
        html`<p class="muted">Approve a <a href="/console/proposals">proposal</a> to add one.</p>`
      }
      <ul>${labels.filter(isChanged).map(renderLabel)}</ul>
      ${
        fileLabels.length > 0 &&
        html`
        <h3>From the training data</h3>
        <p class="chips">${fileLabels.map((label) => html`<${Chip} name=${label.name} />`)}</p>
      `
      }
    </section>
  `;
}

export function LabelsPage() {
  const hasModel = useModelVersion() !== null;
  return html`
    <${PageHeader} title="Types and intents"
      description="Renaming or retiring a slot type rebuilds the model, and can be undone." />
    ${!hasModel && html`<${NoModelState} />`}
    <div class="columns">
      <${LabelSection} title="Slot types" collection="types" Chip=${TypeChip}
        renderActions=${(name, typeNames) => html`<${TypeActions} name=${name} typeNames=${typeNames} />`} />
      <${LabelSection} title="Intents" collection="intents" Chip=${IntentChip} />
    </div>
  `;
}
