import { useState } from "preact/hooks";
import { findNameProblem } from "components/controls.js";
import { PickerDialog } from "components/dialogs.js";
import { formatCount } from "core/format.js";
import { html } from "core/html.js";

/** Picks one intent for `utterances`. The first one's nearest intent leads the list, and any new name ends it. */
export function IntentPicker({ utterances, intentNames, onPick, onClose }) {
  const [query, setQuery] = useState("");
  const name = query.trim();
  const nearestName = utterances[0].nearest_intent?.name;
  const getRank = (intent) => (intent === name ? 0 : intent === nearestName ? 1 : 2);
  const createOption = (intent, hint) => ({ intent, content: html`<bdi>${intent}</bdi><small>${hint}</small>` });
  const options = intentNames
    .filter((intent) => intent.toLowerCase().includes(name.toLowerCase()))
    .sort((first, second) => getRank(first) - getRank(second))
    .map((intent) => createOption(intent, intent === nearestName && "nearest"));
  if (!intentNames.includes(name) && !findNameProblem(name, intentNames))
    options.push(createOption(name, "new intent"));
  return html`
    <${PickerDialog} title="Intent of ${formatCount(utterances.length, "utterance")}" query=${query} onQuery=${setQuery}
      options=${options} hasDefault onPick=${(option) => onPick(option.intent)} onClose=${onClose} />
  `;
}
