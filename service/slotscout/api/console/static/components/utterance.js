// The display of utterances and their labels. A span here has a `type`, or none if it is a novel slot.

import { html, joinClasses } from "core/html.js";
import { findWords, overlaps, splitText } from "core/spans.js";

// The number of `.hue-N` classes in the style sheet.
const HUE_COUNT = 6;

/** Return the class that gives a slot type the same color on every page. */
export function getHueClass(slotType) {
  if (!slotType) return "novel";
  const hash = [...slotType].reduce((sum, character) => (31 * sum + character.codePointAt(0)) % 1009, 0);
  return `hue-${hash % HUE_COUNT}`;
}

/** Return the entities and novel slots of a parse as spans. A novel slot that overlaps an entity is left out. */
export function getPredictedSpans({ entities, novel_slots }) {
  const slots = entities.map(({ entity, ...fields }) => ({ ...fields, type: entity }));
  return [...slots, ...novel_slots.filter((span) => !slots.some((slot) => overlaps(slot, span)))];
}

export function TypeChip({ name }) {
  return html`<bdi class="chip ${getHueClass(name)}">${name}</bdi>`;
}

/** An intent, or the lack of one if `name` is empty. */
export function IntentChip({ name }) {
  return name ? html`<bdi class="chip">${name}</bdi>` : html`<span class="chip warning">out of scope</span>`;
}

const getDefaultCaption = (span) => span.type ?? "novel";

export function Utterance({ text, spans = [], getCaption = getDefaultCaption }) {
  const renderSegment = ({ text: segmentText, span }) =>
    span
      ? html`<mark class=${getHueClass(span.type)}>${segmentText}<small>${getCaption(span)}</small></mark>`
      : segmentText;
  return html`<bdi class="utterance">${splitText(text, spans).map(renderSegment)}</bdi>`;
}

/** An utterance whose words can be clicked. `onWordClick` receives the word's span and the event. */
export function ClickableUtterance({ id, text, spans, onWordClick }) {
  const renderSegment = ({ text: segmentText, span, word }) => html`
    <span class=${joinClasses({ word, "in-span": span, [getHueClass(span?.type)]: span })}
      onClick=${word && ((event) => onWordClick(word, event))}>${segmentText}</span>
  `;
  return html`<bdi id=${id} class="utterance">${splitText(text, spans, findWords(text)).map(renderSegment)}</bdi>`;
}
