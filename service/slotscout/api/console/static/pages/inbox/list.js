// The rows of the inbox, with the cursor, the selection and the actions on them.

import { useRef, useState } from "preact/hooks";
import { ConfirmDialog } from "components/dialogs.js";
import { ListFooter } from "components/layout.js";
import { ShortcutButton, useShortcuts } from "components/shortcuts.js";
import { Utterance } from "components/utterance.js";
import { lastUndo, showError, showNotice, submitChange } from "core/actions.js";
import { buildUrl } from "core/api.js";
import { html } from "core/html.js";
import { useLabelNames } from "core/resources.js";
import { navigate } from "core/router.js";
import { useSubscription } from "core/store.js";
import { IntentPicker } from "./intent-picker.js";
import { InboxRow, openEditor } from "./row.js";
import { useSelection } from "./selection.js";

// The next page is loaded when the cursor comes this close to the last row.
const PREFETCH_ROW_COUNT = 5;

/** Return the label that confirms the predicted intent, or undefined if there is nothing to confirm. */
function getConfirmation({ label, intent, out_of_scope }) {
  if (label) return undefined;
  return out_of_scope ? { out_of_scope } : intent?.name ? { intent: intent.name } : undefined;
}

export function InboxList({ list }) {
  const utterances = list.items;
  const intentNames = useLabelNames("intents");
  const selection = useSelection(utterances);
  const [currentId, setCurrentId] = useState();
  const [dialog, setDialog] = useState(null);
  const labeledIdsByEntry = useRef(new Map());
  const current = utterances.find(({ id }) => id === currentId) ?? utterances[0];
  const targets = selection.selected.length ? selection.selected : [current];
  const closeDialog = () => setDialog(null);

  useSubscription(lastUndo, ({ history_entry }) =>
    setCurrentId((id) => labeledIdsByEntry.current.get(history_entry.id) ?? id),
  );

  function moveCursor(from, step) {
    const index = Math.max(0, Math.min(utterances.indexOf(from) + step, utterances.length - 1));
    setCurrentId(utterances[index].id);
    if (list.hasMore && index >= utterances.length - PREFETCH_ROW_COUNT) list.loadMore();
  }

  /** A labeled row keeps its position, so that nothing moves under the pointer. */
  async function saveLabels(labels) {
    const response = await submitChange("POST", "/utterances/labels", { labels });
    const updatedById = new Map(response.utterances.map((utterance) => [utterance.id, utterance]));
    list.updateItems((items) => items.map((item) => updatedById.get(item.id) ?? item));
    labeledIdsByEntry.current.set(response.history_entry.id, labels[0].id);
  }

  /** The cursor advances before the response arrives, so that the keyboard never waits. */
  function labelRows(rows, getLabel) {
    const labels = rows.filter(getLabel).map((row) => ({ id: row.id, ...getLabel(row) }));
    closeDialog();
    moveCursor(rows.at(-1), 1);
    if (rows.some((row) => selection.selected.includes(row))) selection.clear();
    if (labels.length) saveLabels(labels).catch(showError);
  }

  async function eraseUtterance(utterance) {
    await submitChange("DELETE", `/utterances/${utterance.id}`);
    moveCursor(utterance, utterance === utterances.at(-1) ? -1 : 1);
    list.updateItems((items) => items.filter(({ id }) => id !== utterance.id));
    showNotice("Erased the utterance.");
  }

  const isMultiple = targets.length > 1;
  const actions = [
    { key: "y", label: "Confirm", run: () => labelRows(targets, getConfirmation) },
    { key: "i", label: "Set intent", run: () => setDialog({ pickFor: targets }) },
    { key: "o", label: "Out of scope", run: () => labelRows(targets, () => ({ out_of_scope: true })) },
    { key: "e", label: "Edit slots", isDisabled: isMultiple, run: () => editRow(targets[0]) },
    {
      key: "f",
      label: "Find similar",
      isDisabled: isMultiple,
      run: () => navigate(buildUrl("/console/inbox", { like: targets[0].id })),
    },
    {
      key: "Delete",
      keyLabel: "Del",
      label: "Erase",
      isDisabled: isMultiple,
      run: () => setDialog({ erase: targets[0] }),
    },
  ];
  function editRow(utterance) {
    setCurrentId(utterance.id);
    openEditor(utterance);
  }
  useShortcuts([
    ...actions,
    ...["j", "ArrowDown"].map((key) => ({ key, repeats: true, run: () => moveCursor(current, 1) })),
    ...["k", "ArrowUp"].map((key) => ({ key, repeats: true, run: () => moveCursor(current, -1) })),
    { key: "x", run: () => selection.toggle(current) },
    { key: "X", run: () => selection.toggle(current, true) },
    { key: "a", run: selection.toggleAll },
    { key: "Escape", run: selection.clear },
  ]);

  const renderRow = (utterance) => html`
    <${InboxRow} key=${utterance.id} utterance=${utterance} isCurrent=${utterance === current}
      isSelected=${selection.selected.includes(utterance)} onActivate=${() => setCurrentId(utterance.id)}
      onToggle=${(event) => selection.toggle(utterance, event.shiftKey)}
      onConfirm=${getConfirmation(utterance) && (() => labelRows([utterance], getConfirmation))}
      onPickIntent=${() => setDialog({ pickFor: [utterance] })}
      onSave=${(labels) => saveLabels([{ id: utterance.id, ...labels }])} />
  `;
  const selectedCount = selection.selected.length;
  return html`
    <section class="card flush" aria-label="Utterances">
      <div class="toolbar row">
        <label class="row">
          <input type="checkbox" checked=${selectedCount > 0} onClick=${selection.toggleAll} />
          ${selectedCount ? `${selectedCount} selected` : "Select all"}
        </label>
        ${actions.map((action) => html`<${ShortcutButton} shortcut=${action} />`)}
      </div>
      <ul>${utterances.map(renderRow)}</ul>
      <${ListFooter} list=${list} />
    </section>
    ${
      dialog?.pickFor &&
      html`
      <${IntentPicker} utterances=${dialog.pickFor} intentNames=${intentNames} onClose=${closeDialog}
        onPick=${(intent) => labelRows(dialog.pickFor, () => ({ intent }))} />
    `
    }
    ${
      dialog?.erase &&
      html`
      <${ConfirmDialog} title="Erase this utterance?" confirmLabel="Erase for good" onClose=${closeDialog}
        onConfirm=${() => eraseUtterance(dialog.erase)}>
        <blockquote><${Utterance} text=${dialog.erase.text} /></blockquote>
        <p class="muted">Every occurrence is deleted, with its label and its spans. This cannot be undone.</p>
      <//>
    `
    }
  `;
}
