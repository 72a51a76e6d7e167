// The lists in a proposal's card: its sample, all of its examples, and all of its values.

import { useState } from "preact/hooks";
import { SearchField } from "components/controls.js";
import { ListFooter } from "components/layout.js";
import { ClickableUtterance, Utterance } from "components/utterance.js";
import { formatNumber } from "core/format.js";
import { html, joinClasses } from "core/html.js";
import { pageById, usePagedList } from "core/resources.js";
import { createArrowHandler, findWords, toggleWord } from "core/spans.js";

function ExampleRow({ review, example }) {
  const textId = `example-${example.id}`;
  const span = review.kind === "slot" && review.getSpan(example);
  const setSpan = (newSpan) => review.editExample(example, { span: newSpan });
  const isExcluded = review.isExcluded(example);
  const toggle = () =>
    review.excludedValues.includes(example.value)
      ? review.toggleValue(example.value)
      : review.editExample(example, { isExcluded: !isExcluded });
  return html`
    <li class=${joinClasses({ excluded: isExcluded })}
      onKeyDown=${span && createArrowHandler(example.text, span, setSpan)}>
      <input type="checkbox" checked=${!isExcluded} aria-labelledby=${textId} onChange=${toggle} />
      ${
        span
          ? html`
            <${ClickableUtterance} id=${textId} text=${example.text} spans=${[span]}
              onWordClick=${(word) => setSpan(toggleWord(findWords(example.text), span, word))} />
          `
          : html`<span id=${textId} class="utterance"><${Utterance} text=${example.text} /></span>`
      }
      ${example.count > 1 && html`<span class="muted">${formatNumber(example.count)}×</span>`}
    </li>
  `;
}

export function ExampleList({ review, examples }) {
  return html`
    <ul class="examples">
      ${examples.map((example) => html`<${ExampleRow} key=${example.id} review=${review} example=${example} />`)}
    </ul>
  `;
}

/** A searchable, paged list of the proposal's `collection`. `children` is a function that renders the items. */
function Browser({ review, collection, getCursor, children }) {
  const [query, setQuery] = useState("");
  const list = usePagedList(
    `${review.path}/${collection}`,
    { query },
    { getCursor, version: review.proposal.revision },
  );
  return html`
    <${SearchField} label="Search ${collection}" value=${query} onSearch=${setQuery} />
    <div class="scroll-area">
      ${list.items?.length === 0 ? html`<p class="muted">Nothing matches.</p>` : children(list.items ?? [])}
      <${ListFooter} list=${list} />
    </div>
  `;
}

export function AllExamples({ review }) {
  return html`
    <${Browser} review=${review} collection="examples" getCursor=${pageById}>
      ${(examples) => html`<${ExampleList} review=${review} examples=${examples} />`}
    <//>
  `;
}

/** `values` have a `text`, and a `count` if it is known. Pressing one excludes all of its spans. */
export function ValueChips({ review, values }) {
  const renderValue = ({ text, count }) => html`
    <button type="button" class="chip value" aria-pressed=${review.excludedValues.includes(text)}
      title="Exclude this value" onClick=${() => review.toggleValue(text)}>
      <bdi>${text}</bdi> ${count && html`<small>${formatNumber(count)}</small>`}
    </button>
  `;
  return html`<div class="chips" role="group" aria-label="Values to exclude">${values.map(renderValue)}</div>`;
}

export function AllValues({ review }) {
  return html`
    <${Browser} review=${review} collection="values">
      ${(values) => html`<${ValueChips} review=${review} values=${values} />`}
    <//>
  `;
}
