"""Propagates the admin's decisions to the rest of the stored traffic as pseudo-labels.

An utterance is labeled from five sources, in descending order of precedence:

1. the spans that the admin approved;
2. the candidates that resemble those spans;
3. gazetteer matches of approved values;
4. the student, for the types that the admin added;
5. the teacher, for the types that it knows.

Any other word that may be part of a slot is excluded from the loss.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from slotscout.domain.decisions import (
    ReviewedSpan,
    get_admin_slots,
    get_approved_slots,
    get_validation_utterance_ids,
)
from slotscout.domain.examples import Example
from slotscout.domain.labels import NO_SLOT_CLASS
from slotscout.domain.parses import Entity
from slotscout.domain.traffic import Utterance
from slotscout.inference.lexicon import hash_word
from slotscout.inference.predictor import Prediction
from slotscout.text.spans import Slot, Span, remove_overlaps
from slotscout.text.words import find_word_offsets, normalize_text
from slotscout_training.continual.config import DEFAULT_INCREMENTAL_CONFIG, IncrementalConfig
from slotscout_training.continual.gazetteer import Gazetteer
from slotscout_training.continual.intent_labels import NO_INTENT_LABELS, IntentLabels
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.continual.teacher_annotation import AnnotatedUtterance, annotate_traffic
from slotscout_training.discovery.traffic_reader import TrafficReader
from slotscout_training.progress import ProgressCallback

PredictUtterances = Callable[[Sequence[Utterance]], Iterable[Prediction]]


class PseudoLabeler:
    """Labels the traffic of `snapshot` for incremental training. Labeled examples are keyed by utterance id.

    Attributes:
        gazetteer: The approved values, without those of the validation approvals.
        validation_approvals: The held-out utterances, with the admin's slots only. They are never labeled for
            training, so the quality gate can score them.
        novel_spans_by_id: The spans that may be values of further types, with their probabilities.
        verified_ids: The ids of the other utterances that have approved slots, or an intent that the admin saw.
    """

    def __init__(
        self,
        teacher: TrafficReader,
        snapshot: Snapshot,
        progress: ProgressCallback,
        *,
        intent_labels: IntentLabels = NO_INTENT_LABELS,
        config: IncrementalConfig = DEFAULT_INCREMENTAL_CONFIG,
    ) -> None:
        self._teacher_parser = teacher.parser
        self.intent_labels = intent_labels
        self._min_confidence = config.pseudo_label_min_confidence
        self._previous_examples = snapshot.pseudo_labeled_examples
        self._added_types = snapshot.get_added_types()
        self._rejected_values = snapshot.rejected_values

        utterances = annotate_traffic(teacher, snapshot, intent_labels, progress, config)
        self.novel_spans_by_id = {utterance.id: utterance.propagation.novel_spans for utterance in utterances}
        validation_ids = get_validation_utterance_ids(snapshot.reviewed_spans)
        training_utterances = [utterance for utterance in utterances if utterance.id not in validation_ids]
        validation_utterances = [utterance for utterance in utterances if utterance.id in validation_ids]

        approved_examples = _create_approved_examples(training_utterances)
        admin_examples = [
            _filter_slots(example, self._added_types) for example in snapshot.admin_examples.values()
        ]
        self.gazetteer = Gazetteer([*admin_examples, *approved_examples.values()])
        self.validation_approvals = [
            Example.from_partial_labels(utterance, get_admin_slots(utterance.reviewed_spans))
            for utterance in validation_utterances
        ]
        self.verified_ids = {*approved_examples, *intent_labels.verified_ids}

        # An admin-created example overrides the traffic that has the same text.
        admin_texts = {normalize_text(example.text) for example in admin_examples}
        self._utterances = [
            utterance
            for utterance in training_utterances
            if normalize_text(utterance.text) not in admin_texts
        ]

    def create_initial_labels(self) -> dict[int, Example]:
        """Label the traffic before there is a student. The previous retrain's labels replace its predictions."""
        entities_by_id = {}
        for utterance_id, example in self._previous_examples.items():
            entities_by_id[utterance_id] = [
                Entity(slot.start, slot.end, slot.type, slot.get_text(example.text), self._min_confidence)
                for slot in example.slots
            ]
        return self._label_utterances(entities_by_id)

    def predict_labels(self, predict_student: PredictUtterances) -> dict[int, Example]:
        """Label the traffic with the help of the student's current predictions."""
        predictions = predict_student(self._utterances)
        entities_by_id = {
            utterance.id: self._teacher_parser.trim_entities(prediction.entities)
            for utterance, prediction in zip(self._utterances, predictions, strict=True)
        }
        return self._label_utterances(entities_by_id)

    def get_unchanged_examples(self, pseudo_labeled_ids: Container[int]) -> list[Example]:
        """Return the traffic in which neither model finds anything new, with the teacher's slots.

        It has no intents: the teacher cannot know whether an utterance has one that was approved since.
        """
        return [
            replace(utterance.create_example(utterance.teacher_slots), intent=None)
            for utterance in self._utterances
            if not (
                utterance.id in pseudo_labeled_ids
                or utterance.propagation.uncertain_spans
                or utterance.reviewed_spans
            )
        ]

    def teach_other_values(self, examples: Mapping[int, Example]) -> dict[int, Example]:
        """Return `examples` with the values of undecided types as "no slot", which keeps new types from absorbing them.

        Only the network is trained on the result. For novelty detection, their label must remain unknown.
        """
        values_by_id = {utterance.id: utterance.propagation.other_values for utterance in self._utterances}
        return {
            utterance_id: replace(
                example,
                ignored_spans=tuple(
                    span
                    for span in example.ignored_spans
                    if not span.overlaps_any(values_by_id[utterance_id])
                ),
            )
            for utterance_id, example in examples.items()
        }

    def _label_utterances(self, student_entities_by_id: Mapping[int, Sequence[Entity]]) -> dict[int, Example]:
        examples = {}
        for utterance in self._utterances:
            example = self._label_utterance(utterance, student_entities_by_id.get(utterance.id, ()))
            if example is not None:
                examples[utterance.id] = example
        return examples

    def _label_utterance(
        self, utterance: AnnotatedUtterance, student_entities: Sequence[Entity]
    ) -> Example | None:
        """Merge the five label sources, or return None if no decision affects `utterance`.

        Such an utterance is skipped because a value that was missed in it would be trained as "no slot".
        """
        added_type_entities = [entity for entity in student_entities if entity.entity in self._added_types]
        rejected_spans = self._find_rejected_spans(utterance)
        inferred_slots = self._infer_slots(utterance, added_type_entities, rejected_spans)
        new_slots = remove_overlaps([*get_approved_slots(utterance.reviewed_spans), *inferred_slots])
        if not (new_slots or rejected_spans or self.intent_labels.get_approved_intent(utterance.id)):
            return None

        proposed_spans = [span for span in utterance.reviewed_spans if span.slot_type]
        uncertain_spans = [
            span
            for span in (*utterance.novel_spans, *proposed_spans, *added_type_entities)
            if not span.overlaps_any(rejected_spans)
        ]
        teacher_slots = self._select_teacher_slots(utterance, student_entities, uncertain_spans)
        slots = remove_overlaps([*new_slots, *teacher_slots])
        possible_slots = [*uncertain_spans, *utterance.teacher_slots]
        return utterance.create_example(
            slots, self._find_ignored_words(utterance.text, possible_slots, slots)
        )

    def _find_rejected_spans(self, utterance: AnnotatedUtterance) -> list[Span]:
        """Return the spans that the admin rejected, and the novel spans whose value was rejected elsewhere."""
        rejected_spans: list[Span] = [span for span in utterance.reviewed_spans if span.status == "rejected"]
        for span in utterance.novel_spans:
            is_rejected = normalize_text(span.get_text(utterance.text)) in self._rejected_values
            if is_rejected and not span.overlaps_any(utterance.propagation.slots):
                rejected_spans.append(span)
        return rejected_spans

    def _infer_slots(
        self,
        utterance: AnnotatedUtterance,
        added_type_entities: Sequence[Entity],
        rejected_spans: Sequence[Span],
    ) -> list[Slot]:
        """Return the propagated slots, the gazetteer's and the student's, without those that contradict the admin."""
        matches = self.gazetteer.find_slots(utterance.text, utterance.intent)
        slots = [*utterance.propagation.slots]
        slots += (match for match in matches if self._is_complete_value(match, utterance))
        for entity in added_type_entities:
            is_confident = entity.confidence >= self._min_confidence
            is_proposed = _overlaps_same_type(entity.slot, utterance.reviewed_spans)
            if (is_confident or is_proposed) and not self._is_overridden(
                entity.slot, utterance.reviewed_spans
            ):
                slots.append(entity.slot)

        excluded_spans = [span for span in utterance.reviewed_spans if span.status == "excluded"]
        return [
            slot
            for slot in slots
            if not slot.overlaps_any(rejected_spans) and not _overlaps_same_type(slot, excluded_spans)
        ]

    def _is_complete_value(self, match: Slot, utterance: AnnotatedUtterance) -> bool:
        """Return whether a gazetteer match is a slot here, rather than a non-slot word or part of a longer value."""
        text = utterance.text
        words = _split_words(text)
        detected_spans = [*utterance.novel_spans, *utterance.reviewed_spans]
        known_word_hashes = self._teacher_parser.lexicon.word_hashes
        has_unknown_word = any(
            hash_word(word.get_text(text)) not in known_word_hashes for word in words if word.overlaps(match)
        )
        if not has_unknown_word and not match.overlaps_any(detected_spans):
            return False

        overlapping_spans = [
            span for span in (*detected_spans, *utterance.teacher_slots) if span.overlaps(match)
        ]
        extra_words = [
            word for word in words if word.overlaps_any(overlapping_spans) and not word.overlaps(match)
        ]
        return all(self._is_non_slot_word(word.get_text(text)) for word in extra_words)

    def _is_overridden(self, slot: Slot, reviewed_spans: Sequence[ReviewedSpan]) -> bool:
        """Return whether `slot` has one of the teacher's types, but its words have since been approved as another.

        A type that is trained first absorbs the values of similar types. Its labels must not contradict a later
        approval of those types.
        """
        if slot.type not in self._teacher_parser.labels.slot_types:
            return False
        last_decision_id = self._teacher_parser.manifest.lineage.last_decision_id
        return slot.overlaps_any(
            span
            for span in reviewed_spans
            if span.decision_id > last_decision_id
            and span.slot_type not in (None, slot.type)
            and span.status != "excluded"
        )

    def _select_teacher_slots(
        self,
        utterance: AnnotatedUtterance,
        student_entities: Sequence[Entity],
        uncertain_spans: Sequence[Span],
    ) -> list[Slot]:
        """Return the teacher's slots that can be trusted.

        One that overlaps an uncertain span is trusted only if the student agrees and no reviewed span overlaps it.
        """
        confident_slots = {
            entity.slot for entity in student_entities if entity.confidence >= self._min_confidence
        }
        trusted_slots = []
        for slot in utterance.teacher_slots:
            is_confirmed = slot in confident_slots and not slot.overlaps_any(utterance.reviewed_spans)
            if is_confirmed or not slot.overlaps_any(uncertain_spans):
                trusted_slots.append(slot)
        return trusted_slots

    def _find_ignored_words(
        self, text: str, possible_slots: Sequence[Span], slots: Sequence[Slot]
    ) -> Iterator[Span]:
        """Yield the words of `possible_slots` that are not in `slots`.

        A detected span often extends past the slot that it found. The known non-slot words in such a span are not
        ignored, so that the model learns the slot's boundaries.
        """
        unlabeled_spans = [span for span in possible_slots if not span.overlaps_any(slots)]
        for word in _split_words(text):
            if word.overlaps_any(slots) or not word.overlaps_any(possible_slots):
                continue
            if word.overlaps_any(unlabeled_spans) or not self._is_non_slot_word(word.get_text(text)):
                yield word

    def _is_non_slot_word(self, word: str) -> bool:
        """Return whether `word` occurs outside a slot in the teacher's training examples."""
        return hash_word(word) in self._teacher_parser.lexicon.word_hashes_by_class[NO_SLOT_CLASS]


def _create_approved_examples(utterances: Iterable[AnnotatedUtterance]) -> dict[int, Example]:
    """Return the utterances that have approved slots, labeled with those slots only."""
    examples = {}
    for utterance in utterances:
        approved_slots = get_approved_slots(utterance.reviewed_spans)
        if approved_slots:
            examples[utterance.id] = utterance.create_example(approved_slots)
    return examples


def _filter_slots(example: Example, slot_types: Container[str]) -> Example:
    return replace(example, slots=tuple(slot for slot in example.slots if slot.type in slot_types))


def _overlaps_same_type(slot: Slot, reviewed_spans: Iterable[ReviewedSpan]) -> bool:
    return slot.overlaps_any(span for span in reviewed_spans if span.slot_type == slot.type)


def _split_words(text: str) -> list[Span]:
    return [Span(start, end) for start, end in find_word_offsets(text)]
