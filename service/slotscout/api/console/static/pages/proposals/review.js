// The state of a review: what the admin was shown of a proposal, the edits to it, and the requests that follow.

import { lastUndo } from "core/actions.js";
import { fetchJson } from "core/api.js";
import { drafts, setDraft, updateDraft } from "core/drafts.js";

const MAX_PAGE_SIZE = 200;

export function getProposalPath(kind, proposalId) {
  return `${kind === "slot" ? "/proposals" : "/intent-proposals"}/${encodeURIComponent(proposalId)}`;
}

/** The draft of a proposal has its `name` and its `excludedValues`. */
function getProposalKey(proposalId) {
  return `proposal ${proposalId}`;
}

/**
 * The draft of an example has `isExcluded` and a corrected `span`. A span keeps its id in a merge or a split, so its
 * edits follow it. An utterance is excluded from one intent proposal only.
 */
function getExampleKeyPrefix(kind, proposalId) {
  return kind === "slot" ? "span " : `member ${proposalId} `;
}

// The undo of an approval restores its name and its exclusions, even if it was made in another tab.
lastUndo.subscribe(({ history_entry: entry, exclude, exclude_values }) => {
  if (entry.action !== "approve") return;
  updateDraft(getProposalKey(entry.proposal_id), { name: entry.name, excludedValues: exclude_values });
  const keyPrefix = getExampleKeyPrefix(entry.proposal_kind, entry.proposal_id);
  for (const exampleId of exclude) updateDraft(keyPrefix + exampleId, { isExcluded: true });
});

/** Return the proposal's examples that have a draft. Only the service knows where a span is now. */
async function fetchEditedExamples(path, keyPrefix) {
  const keys = Object.keys(drafts.get()).filter((key) => key.startsWith(keyPrefix));
  const ids = keys.map((key) => key.slice(keyPrefix.length));
  const examples = [];
  while (ids.length)
    examples.push(...(await fetchJson(`${path}/examples`, { id: ids.splice(0, MAX_PAGE_SIZE) })).items);
  return examples;
}

/** Return those of `values` that the proposal still has. */
async function filterExistingValues(path, values = []) {
  const hasValue = async (value) => {
    const { items } = await fetchJson(`${path}/values`, { query: [...value].slice(0, MAX_PAGE_SIZE).join("") });
    return items.length === MAX_PAGE_SIZE || items.some(({ text }) => text === value);
  };
  const results = await Promise.all(values.map(hasValue));
  return values.filter((_value, index) => results[index]);
}

/** Load what a `Review` is made of. */
export async function fetchReview(kind, proposalId) {
  const path = getProposalPath(kind, proposalId);
  // The proposal is loaded first, so that any later change makes its revision stale.
  const proposal = await fetchJson(path);
  const otherExamples = await fetchEditedExamples(path, getExampleKeyPrefix(kind, proposalId));
  const proposalKey = getProposalKey(proposalId);
  const excludedValues = drafts.get()[proposalKey]?.excludedValues;
  if (excludedValues) updateDraft(proposalKey, { excludedValues: await filterExistingValues(path, excludedValues) });
  return { kind, proposal, otherExamples };
}

/** One revision of a proposal, together with the admin's drafts. */
export class Review {
  /** `otherExamples` may have been edited although they are not among the proposal's displayed examples. */
  constructor({ kind, proposal, otherExamples }, onExampleEdited) {
    this.kind = kind;
    this.proposal = proposal;
    this.path = getProposalPath(kind, proposal.id);
    this.existingName = proposal.known_type ?? proposal.existing_intent;
    this.proposalKey = getProposalKey(proposal.id);
    this.onExampleEdited = onExampleEdited;
    const examplesById = new Map([...proposal.examples, ...otherExamples].map((example) => [example.id, example]));
    /** The examples that a decision covers. */
    this.examples = [...examplesById.values()].filter(
      (example, index) => index < proposal.examples.length || drafts.get()[this.getExampleKey(example)],
    );
  }

  get name() {
    return drafts.get()[this.proposalKey]?.name ?? this.existingName ?? this.proposal.suggested_name;
  }

  get excludedValues() {
    return drafts.get()[this.proposalKey]?.excludedValues ?? [];
  }

  get excludedExamples() {
    return this.examples.filter((example) => drafts.get()[this.getExampleKey(example)]?.isExcluded);
  }

  get hasExclusions() {
    return this.excludedValues.length + this.excludedExamples.length > 0;
  }

  getExampleKey(example) {
    return getExampleKeyPrefix(this.kind, this.proposal.id) + example.id;
  }

  getSpan(example) {
    return drafts.get()[this.getExampleKey(example)]?.span ?? { start: example.start, end: example.end };
  }

  isExcluded(example) {
    return (
      Boolean(drafts.get()[this.getExampleKey(example)]?.isExcluded) || this.excludedValues.includes(example.value)
    );
  }

  setName(name) {
    updateDraft(this.proposalKey, { name });
  }

  editExample(example, fields) {
    this.onExampleEdited(example);
    updateDraft(this.getExampleKey(example), fields);
    const { isExcluded, span } = drafts.get()[this.getExampleKey(example)];
    if (!isExcluded && !span) setDraft(this.getExampleKey(example), undefined);
  }

  toggleValue(value) {
    const otherValues = this.excludedValues.filter((other) => other !== value);
    const wasExcluded = this.excludedValues.includes(value);
    updateDraft(this.proposalKey, { excludedValues: wasExcluded ? otherValues : [...otherValues, value] });
  }

  /** Return the body of an approval, or throw an error if it would approve no example. */
  buildApproval() {
    const approvedExamples = this.examples.filter((example) => !this.isExcluded(example));
    if (approvedExamples.length === 0) throw new Error("Check at least one example, or reject the proposal.");
    const approval = { name: this.name.trim(), exclude: this.excludedExamples.map(({ id }) => id) };
    if (this.kind === "intent") return approval;
    const examples = approvedExamples.map((example) => ({ id: example.id, ...this.getSpan(example) }));
    return { ...approval, examples, exclude_values: this.excludedValues };
  }

  buildSplit() {
    return { examples: this.excludedExamples.map(({ id }) => id), values: this.excludedValues };
  }

  clearExclusions() {
    for (const example of this.excludedExamples) this.editExample(example, { isExcluded: false });
    updateDraft(this.proposalKey, { excludedValues: [] });
  }

  /** The examples' drafts need no copy, because they are stored by span id. */
  copyExcludedValuesTo(proposalId) {
    const targetKey = getProposalKey(proposalId);
    const targetValues = drafts.get()[targetKey]?.excludedValues ?? [];
    updateDraft(targetKey, { excludedValues: [...new Set([...targetValues, ...this.excludedValues])] });
  }

  clearDrafts() {
    for (const example of this.examples) setDraft(this.getExampleKey(example), undefined);
    setDraft(this.proposalKey, undefined);
  }
}
