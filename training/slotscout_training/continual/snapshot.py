"""The immutable input of a training or discovery job."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from slotscout.domain.decisions import APPROVED_STATUSES, ReviewedSpan
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.intent_proposals import ReviewedUtterance
from slotscout.domain.traffic import Utterance
from slotscout.text.words import normalize_text


@dataclass(frozen=True)
class Snapshot:
    """The project's examples, traffic and review decisions at the start of a job.

    Decision ids increase over time, so a model records the last one that it was trained on.
    """

    training_data: TrainingData
    pseudo_labeled_examples: Mapping[int, Example] = field(default_factory=dict)
    """The traffic that the latest retrain was trained on, by utterance id."""
    utterances: Sequence[Utterance] = ()
    """Oldest first."""
    reviewed_spans: Sequence[ReviewedSpan] = ()
    """Latest decision first."""
    admin_examples: Mapping[int, Example] = field(default_factory=dict)
    """The admin-created examples, by the id of the decision that added them."""
    last_decision_id: int = 0
    reviewed_utterances: Sequence[ReviewedUtterance] = ()
    """The members of the decided intent proposals, latest decision first."""

    @property
    def rejected_values(self) -> set[str]:
        """The normalized values of the rejected proposals, except those that a person has labeled as a slot.

        A label in the training files protects only a value that the admin did not see when rejecting it.
        """
        texts_by_id = {utterance.id: utterance.text for utterance in self.utterances}
        shown_values, hidden_values, approved_values = set[str](), set[str](), set[str]()
        for span in self.reviewed_spans:
            value = span.get_text(texts_by_id.get(span.utterance_id, ""))
            if span.slot_type is None:
                (shown_values if span.provenance == "admin" else hidden_values).add(normalize_text(value))
            elif span.provenance == "admin" and span.status in APPROVED_STATUSES:
                approved_values.add(normalize_text(value))
        hidden_values -= _collect_slot_values([*self.training_data.train, *self.training_data.validation])
        approved_values |= _collect_slot_values(self.admin_examples.values())
        return (shown_values | hidden_values) - approved_values

    def get_added_types(self, after_decision_id: int = 0) -> set[str]:
        """Return the slot types that the training data lacks and that have a decision after `after_decision_id`."""
        approved_types = {
            span.slot_type
            for span in self.reviewed_spans
            if span.slot_type and span.decision_id > after_decision_id
        }
        admin_example_types = _collect_slot_types(
            example for decision_id, example in self.admin_examples.items() if decision_id > after_decision_id
        )
        return (approved_types | admin_example_types) - _collect_slot_types(self.training_data.train)

    def has_decisions_after(self, decision_id: int) -> bool:
        """Return whether a decided proposal or an admin-created example is newer than `decision_id`."""
        has_new_example = any(example_id > decision_id for example_id in self.admin_examples)
        has_new_span = any(span.decision_id > decision_id for span in self.reviewed_spans)
        has_new_intent = any(review.decision_id > decision_id for review in self.reviewed_utterances)
        return has_new_example or has_new_span or has_new_intent

    def get_approved_intents(self, after_decision_id: int = 0) -> set[str]:
        """Return the intents, new or not, under which a proposal was approved after `after_decision_id`."""
        return {
            review.intent
            for review in self.reviewed_utterances
            if review.intent and review.decision_id > after_decision_id
        }

    def get_unedited_utterances(self) -> list[Utterance]:
        """Return the traffic without the texts of the admin-created examples, which override it."""
        if not self.admin_examples:
            return list(self.utterances)
        admin_texts = {normalize_text(example.text) for example in self.admin_examples.values()}
        return [
            utterance for utterance in self.utterances if normalize_text(utterance.text) not in admin_texts
        ]

    def exclude_intents(self, intents: Container[str | None]) -> "Snapshot":
        """Return a copy without the approvals of `intents`."""
        reviews = [review for review in self.reviewed_utterances if review.intent not in intents]
        return replace(self, reviewed_utterances=reviews)

    def exclude_types(self, slot_types: Container[str | None]) -> "Snapshot":
        """Return a copy without the approvals of `slot_types`, and without the added examples that have them."""

        def filter_examples(examples: Mapping[int, Example]) -> dict[int, Example]:
            return {
                example_id: example
                for example_id, example in examples.items()
                if not any(slot.type in slot_types for slot in example.slots)
            }

        return replace(
            self,
            pseudo_labeled_examples=filter_examples(self.pseudo_labeled_examples),
            reviewed_spans=[span for span in self.reviewed_spans if span.slot_type not in slot_types],
            admin_examples=filter_examples(self.admin_examples),
        )

    def get_labeled_examples(self) -> list[Example]:
        """Return the training examples that a person labeled: those of the files and those of the admin."""
        return [*self.training_data.train, *self.admin_examples.values()]

    def get_training_examples(self, slot_types: Sequence[str]) -> list[Example]:
        """Return the examples that a model with `slot_types` was trained on.

        After a rollback, stored examples can have types that the active model lacks. Those are left out.
        """
        known_types = set(slot_types)
        added_examples = [
            example
            for example in (*self.pseudo_labeled_examples.values(), *self.admin_examples.values())
            if all(slot.type in known_types for slot in example.slots)
        ]
        return [*self.training_data.train, *added_examples]


def _collect_slot_types(examples: Iterable[Example]) -> set[str]:
    return {slot.type for example in examples for slot in example.slots}


def _collect_slot_values(examples: Iterable[Example]) -> set[str]:
    return {normalize_text(slot.get_text(example.text)) for example in examples for slot in example.slots}
