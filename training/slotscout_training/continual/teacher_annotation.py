"""Annotates stored traffic with the teacher's predictions, as the input of pseudo-labeling."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from slotscout.domain.decisions import ReviewedSpan, group_by_utterance
from slotscout.domain.examples import Example
from slotscout.domain.parses import DialogueContext
from slotscout.domain.traffic import Utterance
from slotscout.text.spans import Slot, Span
from slotscout_training.continual.config import IncrementalConfig
from slotscout_training.continual.intent_labels import IntentLabels
from slotscout_training.continual.propagation import Propagation, propagate_decisions
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.discovery.config import MIN_SCOPE_PROBABILITY
from slotscout_training.discovery.traffic_reader import TrafficReader
from slotscout_training.progress import ProgressCallback


@dataclass(frozen=True, slots=True)
class AnnotatedUtterance(Utterance):
    """A stored utterance with the teacher's predictions and the admin's decisions."""

    intent: str | None
    """The approved intent, or else the teacher's. None if the utterance is out of scope."""
    teacher_slots: Sequence[Slot]
    propagation: Propagation
    reviewed_spans: Sequence[ReviewedSpan]

    @property
    def novel_spans(self) -> list[Span]:
        """The spans that may be values of a type that the teacher lacks."""
        return [*self.propagation.uncertain_spans, *self.propagation.other_values]

    def create_example(self, slots: Iterable[Slot], ignored_spans: Iterable[Span] = ()) -> Example:
        """Return the utterance as an example with its intent and the given slots."""
        return Example(
            text=self.text,
            intent=self.intent,
            slots=tuple(slots),
            ignored_spans=tuple(ignored_spans),
            requested_slots=self.requested_slots,
        )


def annotate_traffic(
    teacher: TrafficReader,
    snapshot: Snapshot,
    intent_labels: IntentLabels,
    progress: ProgressCallback,
    config: IncrementalConfig,
) -> list[AnnotatedUtterance]:
    """Select the utterances to pseudo-label, and annotate them with the teacher's outputs."""
    utterances = _select_utterances(snapshot, intent_labels, config.max_pseudo_labeled_utterances)
    propagations = propagate_decisions(teacher, snapshot, utterances, progress, config)
    teacher_parser = teacher.parser.without_memorized_examples().without_novelty_detection()
    reviewed_spans_by_id = group_by_utterance(snapshot.reviewed_spans)
    annotated_utterances = []
    for utterance, prediction in zip(utterances, teacher.predict_utterances(utterances), strict=True):
        parse = teacher_parser.postprocess_prediction(prediction, DialogueContext(utterance.requested_slots))
        is_decided = (
            utterance.id in intent_labels.training_examples or utterance.id in intent_labels.held_out_examples
        )
        annotated_utterances.append(
            AnnotatedUtterance(
                id=utterance.id,
                text=utterance.text,
                model_version=utterance.model_version,
                requested_slots=utterance.requested_slots,
                intent=intent_labels.get_approved_intent(utterance.id)
                if is_decided
                else parse.intent.name or None,
                teacher_slots=[entity.slot for entity in teacher_parser.trim_entities(prediction.entities)],
                propagation=propagations[utterance.id],
                reviewed_spans=reviewed_spans_by_id.get(utterance.id, ()),
            )
        )
    return annotated_utterances


def iter_spread_candidates(
    teacher: TrafficReader, snapshot: Snapshot, config: IncrementalConfig
) -> Iterator[Utterance]:
    """Yield the recent traffic that the teacher rejects or gives an approved intent, oldest first."""
    approved_intents = snapshot.get_approved_intents()
    if not approved_intents or not teacher.parser.labels.intents:
        return
    utterances = snapshot.utterances[-config.max_pseudo_labeled_utterances :]
    for utterance, prediction in zip(utterances, teacher.predict_utterances(utterances), strict=True):
        confidences = prediction.intent_confidences
        nearest_intent = teacher.parser.labels.intents[confidences.argmax()]
        if confidences.sum() < MIN_SCOPE_PROBABILITY or nearest_intent in approved_intents:
            yield utterance


def _select_utterances(snapshot: Snapshot, intent_labels: IntentLabels, max_count: int) -> list[Utterance]:
    """Return the `max_count` utterances of highest priority, because training would never sample more.

    Utterances that the admin reviewed come first, even if they exceed `max_count`. Next come those that are in a
    decided proposal or that were pseudo-labeled before, and then the newest.
    """
    reviewed_ids = {span.utterance_id for span in snapshot.reviewed_spans if span.status}
    reviewed_ids.update(intent_labels.verified_ids)
    decided_ids = {span.utterance_id for span in snapshot.reviewed_spans}.union(
        intent_labels.training_examples
    )

    def get_priority(utterance: Utterance) -> tuple[bool, bool, int]:
        reflects_decision = utterance.id in decided_ids or utterance.id in snapshot.pseudo_labeled_examples
        return utterance.id in reviewed_ids, reflects_decision, utterance.id

    selected_count = max(max_count, len(reviewed_ids))
    return sorted(snapshot.utterances, key=get_priority)[-selected_count:]
