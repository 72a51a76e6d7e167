"""An oracle reviewer that decides on proposals from the gold labels of the traffic."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from slotscout import Client
from slotscout.client.proposals import IntentProposal, Proposal, ProposalExample
from slotscout.domain.evaluation import OUT_OF_SCOPE_INTENT_NAMES
from slotscout.domain.examples import Example
from slotscout.text.spans import Span

MAX_REVIEWED_EXAMPLES = 10


@dataclass(frozen=True)
class Review:
    """The decision on one proposal. `name` is the slot type or intent under which it was approved."""

    action: Literal["approved", "rejected", "skipped"]
    example_count: int
    name: str | None = None


class SimulatedAdmin:
    """Reviews proposals through the admin API, for the demo, the tests and the benchmarks.

    Without `corrects_examples`, it approves or rejects whole proposals and edits no example.
    `error_rate` is the probability that it misjudges an example that it corrects.
    """

    def __init__(
        self,
        client: Client,
        traffic: Iterable[Example],
        corrects_examples: bool = True,
        error_rate: float = 0,
    ) -> None:
        self._client = client
        self._gold_examples_by_text = {example.text: example for example in traffic}
        self._gold_examples_by_shape: dict[str, list[Example]] = defaultdict(list)
        for text, example in self._gold_examples_by_text.items():
            self._gold_examples_by_shape[_get_shape(text)].append(example)
        self._corrects_examples = corrects_examples
        self._error_rate = error_rate
        self._random = Random(0)

    def review_proposal(self, proposal: Proposal) -> Review:
        """Decide on `proposal` from its first `MAX_REVIEWED_EXAMPLES` examples.

        If at least half overlap gold slots of one type, approve it as that type, move their boundaries to
        the gold boundaries and exclude the rest. If at least half overlap no gold slot, reject it.
        Otherwise, leave it open.
        """
        examples = proposal.examples[:MAX_REVIEWED_EXAMPLES]
        slot_type = self.find_majority_type(proposal)
        if slot_type:
            return self._approve_proposal(proposal, examples, slot_type)
        non_slot_count = sum(not self.find_gold_slots(example) for example in examples)
        if non_slot_count >= len(examples) / 2:
            self._client.reject_proposal(proposal)
            return Review("rejected", len(examples))
        return Review("skipped", len(examples))

    def review_intent_proposal(self, proposal: IntentProposal) -> Review:
        """Decide on `proposal` from its first `MAX_REVIEWED_EXAMPLES` examples.

        If at least half have one gold intent, approve it under that name and exclude the rest. If that intent
        means "out of scope", reject it. Otherwise, leave it open.
        """
        examples = proposal.examples[:MAX_REVIEWED_EXAMPLES]
        intents_by_id = {example.id: self._get_gold_example(example.text).intent for example in examples}
        [(intent, count)] = Counter(intents_by_id.values()).most_common(1)
        if intent is None or count < len(examples) / 2:
            return Review("skipped", len(examples))
        if intent in OUT_OF_SCOPE_INTENT_NAMES:
            self._client.reject_proposal(proposal)
            return Review("rejected", len(examples))
        excluded_ids = [example_id for example_id, other in intents_by_id.items() if other != intent]
        self._client.approve_proposal(
            proposal, intent, exclude=excluded_ids if self._corrects_examples else ()
        )
        return Review("approved", len(examples), intent)

    def find_majority_type(self, proposal: Proposal) -> str | None:
        """Return the gold slot type that at least half of the reviewed examples overlap, if any."""
        examples = proposal.examples[:MAX_REVIEWED_EXAMPLES]
        type_counts: Counter[str] = Counter()
        for example in examples:
            type_counts.update(self.find_gold_slots(example).keys())
        if not type_counts:
            return None
        [(slot_type, count)] = type_counts.most_common(1)
        return slot_type if count >= len(examples) / 2 else None

    def _approve_proposal(
        self, proposal: Proposal, examples: Sequence[ProposalExample], slot_type: str
    ) -> Review:
        """Approve the proposal as `slot_type`, unless every example would be excluded."""
        confirmed_spans = {}
        excluded_ids = []
        if self._corrects_examples:
            for example in examples:
                span = self._correct_span(example, slot_type)
                if span is None:
                    excluded_ids.append(example.id)
                else:
                    confirmed_spans[example.id] = span
        if excluded_ids and not confirmed_spans:
            return Review("skipped", len(examples))
        self._client.approve_proposal(
            proposal, slot_type, exclude=excluded_ids, spans=confirmed_spans or None
        )
        return Review("approved", len(examples), slot_type)

    def _correct_span(self, example: ProposalExample, slot_type: str) -> Span | None:
        """Return the span to confirm for `example`, or None to exclude it.

        A simulated error excludes a correct span, or confirms an incorrect one unchanged.
        """
        gold_span = self.find_gold_slots(example).get(slot_type)
        if self._random.random() >= self._error_rate:
            return gold_span
        proposed_span = Span(example.start, example.end)
        is_correct = gold_span is not None and Span(gold_span.start, gold_span.end) == proposed_span
        return None if is_correct else proposed_span

    def _get_gold_example(self, text: str) -> Example:
        """Return the labels of `text`, or else of a text that differs only in its identifiers, as a masked one does."""
        if example := self._gold_examples_by_text.get(text):
            return example
        return Random(text).choice(self._gold_examples_by_shape.get(_get_shape(text)) or [Example(text)])

    def find_gold_slots(self, example: ProposalExample) -> dict[str, Span]:
        """Return the gold slots that overlap the example's span, by slot type."""
        gold_slots = self._get_gold_example(example.text).slots
        return {slot.type: slot for slot in gold_slots if slot.overlaps(example)}


def _get_shape(text: str) -> str:
    """Return `text` without the characters that a surrogate replaces: single letters, and words with a digit."""
    return re.sub(r"\b(\w|\w*\d\w*)\b", lambda word: "0" * len(word[0]), text)
