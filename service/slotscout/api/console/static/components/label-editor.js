// The form that labels one utterance with an intent and slots. The inbox, Examples and "Try it" share it.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { findNameProblem, handleSubmit, NameField } from "components/controls.js";
import { ErrorMessage } from "components/layout.js";
import { KeyHints } from "components/shortcuts.js";
import { ClickableUtterance, getHueClass } from "components/utterance.js";
import { useAction } from "core/actions.js";
import { html } from "core/html.js";
import { useLabelNames } from "core/resources.js";
import { createArrowHandler, findWords, getSpanText, overlaps, toggleWord } from "core/spans.js";

const KEY_HINTS = [
  ["← →", "move the end of a slot; with Shift, its start"],
  ["Enter", "save"],
];

/** Return the editor's `labels` for an intent, which may be null, and spans, of which the novel ones have no type. */
export function createLabels(intent, spans) {
  const slots = spans?.map(({ start, end, type = "", role, group }) => ({ start, end, type, role, group }));
  return { intent: intent ?? "", slots: slots?.sort((first, second) => first.start - second.start) ?? null };
}

/** Return `labels` as the API takes them, or throw an error that says what is missing. */
function convertLabels(text, labels, intentNames, typeNames) {
  const intent = labels.intent.trim() || null;
  const slots = labels.slots?.map((slot) => ({ ...slot, type: slot.type.trim() })) ?? null;
  const findSlotProblem = (slot) => {
    const value = `“${getSpanText(text, slot)}”`;
    if (!slot.type) return `Enter a slot type for ${value}, or remove that slot.`;
    if (slots.some((other) => other !== slot && overlaps(other, slot))) return `${value} overlaps another slot.`;
    return findNameProblem(slot.type, typeNames);
  };
  const problem = [intent && findNameProblem(intent, intentNames), ...(slots ?? []).map(findSlotProblem)].find(Boolean);
  if (problem) throw new Error(problem);
  return { intent, slots };
}

function SlotRow({ text, slot, typeNames, isActive, onActivate, onChange, onRemove }) {
  const valueButton = useRef();
  const value = getSpanText(text, slot);
  useLayoutEffect(() => {
    if (isActive && !valueButton.current.parentNode.contains(document.activeElement)) valueButton.current.focus();
  }, [isActive]);
  // A role and a group belong to their slot type.
  const setType = (type) => onChange({ start: slot.start, end: slot.end, type });
  return html`
    <li class="row" onFocusIn=${onActivate}>
      <button ref=${valueButton} type="button" class="slot-value ${getHueClass(slot.type)}"
        aria-label="${value}. The arrow keys move its boundaries."
        onKeyDown=${createArrowHandler(text, slot, onChange)}>
        <bdi>${value}</bdi>${slot.role && html`<small>${slot.role}</small>`}
      </button>
      <${NameField} label="Slot type" value=${slot.type} knownNames=${typeNames} onChange=${setType} />
      <button type="button" class="quiet" aria-label="Remove the slot ${value}" onClick=${onRemove}>Remove</button>
    </li>
  `;
}

function SlotsEditor({ text, slots, typeNames, onChange }) {
  const [activeIndex, setActiveIndex] = useState(-1);
  const words = findWords(text);
  const freeWord = words.find((word) => !slots.some((slot) => overlaps(slot, word)));

  function addSlot(word) {
    setActiveIndex(slots.length);
    onChange([...slots, { ...word, type: "" }]);
  }
  function removeSlot(index) {
    setActiveIndex(-1);
    onChange(slots.toSpliced(index, 1));
  }
  /** A word in or beside the active slot changes that slot, as does any word with Shift. Another word starts a slot. */
  function handleWordClick(word, event) {
    const activeSlot = slots[activeIndex];
    const slotIndex = slots.findIndex((slot) => overlaps(slot, word));
    const wordIndex = words.findIndex((other) => other.start === word.start);
    const nearbyWords = words.slice(Math.max(wordIndex - 1, 0), wordIndex + 2);
    if (slotIndex >= 0 && slotIndex !== activeIndex) {
      setActiveIndex(slotIndex);
    } else if (activeSlot && (event.shiftKey || nearbyWords.some((other) => overlaps(other, activeSlot)))) {
      onChange(slots.with(activeIndex, toggleWord(words, activeSlot, word)));
    } else {
      addSlot(word);
    }
  }
  const renderSlot = (slot, index) => html`
    <${SlotRow} text=${text} slot=${slot} typeNames=${typeNames} isActive=${index === activeIndex}
      onActivate=${() => setActiveIndex(index)} onChange=${(newSlot) => onChange(slots.with(index, newSlot))}
      onRemove=${() => removeSlot(index)} />
  `;
  return html`
    <p class="editable-words"><${ClickableUtterance} text=${text} spans=${slots} onWordClick=${handleWordClick} /></p>
    <ul class="slot-rows">${slots.map(renderSlot)}</ul>
    <p class="row">
      <button type="button" disabled=${!freeWord} onClick=${() => addSlot(freeWord)}>Add a slot</button>
      <span class="muted">or click a word. Words that you leave unmarked are learned as no slot.</span>
    </p>
  `;
}

/**
 * `labels` is `{ intent, slots }`, where `slots` is null while they are unknown.
 * `onSave` is an async function of the valid labels. `children` are further fields.
 */
export function LabelEditor({ text, labels, onChange, onSave, onCancel, saveLabel = "Save", hasFocus, children }) {
  const intentNames = useLabelNames("intents");
  const typeNames = useLabelNames("types");
  const intentInput = useRef();
  const { run, error } = useAction();
  useLayoutEffect(() => {
    if (hasFocus) intentInput.current.select();
  }, []);

  const save = () => run(() => onSave(convertLabels(text, labels, intentNames, typeNames)));
  function handleKeyDown({ key, target }) {
    if (key === "Escape") onCancel?.();
    if (key === "Enter" && target.matches(".slot-value")) save();
  }
  const setSlots = (slots) => onChange({ ...labels, slots });
  return html`
    <form class="label-editor" onSubmit=${handleSubmit(save)} onKeyDown=${handleKeyDown}>
      ${children}
      <${NameField} label="Intent" inputRef=${intentInput} value=${labels.intent} knownNames=${intentNames}
        onChange=${(intent) => onChange({ ...labels, intent })} />
      ${
        labels.slots
          ? html`<${SlotsEditor} text=${text} slots=${labels.slots} typeNames=${typeNames} onChange=${setSlots} />`
          : html`<p><button type="button" onClick=${() => setSlots([])}>Label the slots too</button></p>`
      }
      <${ErrorMessage} error=${error} />
      <footer class="row">
        <button class="primary">${saveLabel}</button>
        ${onCancel && html`<button type="button" onClick=${onCancel}>Cancel</button>`}
        <${KeyHints} hints=${KEY_HINTS} />
      </footer>
    </form>
  `;
}
