"""Propagates the approved types from the few spans that the admin saw to the candidates of all the traffic."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from slotscout.domain.decisions import (
    ReviewedSpan,
    get_admin_slots,
    get_validation_utterance_ids,
    group_by_utterance,
)
from slotscout.domain.examples import Example
from slotscout.domain.traffic import Utterance
from slotscout.text.spans import Slot, Span
from slotscout_training.continual.boundary_refinement import refine_boundaries
from slotscout_training.continual.config import DEFAULT_INCREMENTAL_CONFIG, IncrementalConfig
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.discovery.confidence import compute_confidences
from slotscout_training.discovery.config import MIN_SCOPE_PROBABILITY
from slotscout_training.discovery.decided_types import MIN_CLASS_SCORE, REJECTED_CLASS, classify_candidates
from slotscout_training.discovery.span_table import SpanRow, build_span_table
from slotscout_training.discovery.traffic_reader import TrafficReader
from slotscout_training.progress import ProgressCallback

# A less novel candidate is a known slot or no value, even if it resembles an approved type.
_MIN_NOVEL_CONFIDENCE = 0.03


@dataclass(frozen=True)
class Propagation:
    """What the decisions imply about the candidates of one utterance."""

    slots: list[Slot] = field(default_factory=list)
    """The values of approved types."""
    uncertain_spans: list[Span] = field(default_factory=list)
    """The spans that may be a value of an approved type, or that the teacher may mistake for a known type."""
    other_values: list[Span] = field(default_factory=list)
    """The spans that may be values, but of no type that the model has or gets."""
    novel_spans: dict[Span, float] = field(default_factory=dict)
    """For each candidate that no decision covers, the probability that it is a value of a further type."""


def propagate_decisions(
    teacher: TrafficReader,
    snapshot: Snapshot,
    utterances: Sequence[Utterance],
    progress: ProgressCallback,
    config: IncrementalConfig = DEFAULT_INCREMENTAL_CONFIG,
) -> Mapping[int, Propagation]:
    """Return the result for each of `utterances`, by id. The spans that are held out for the gate are not used."""
    propagations = {utterance.id: Propagation() for utterance in utterances}
    teacher.adapt_analyzer(
        snapshot.get_training_examples(teacher.parser.labels.slot_types), snapshot.utterances
    )
    analyzer = teacher.analyzer
    table = build_span_table(
        analyzer,
        utterances,
        teacher.analyze_utterances(utterances, progress),
        snapshot.get_labeled_examples(),
    )
    if table is None:
        return propagations
    validation_ids = get_validation_utterance_ids(snapshot.reviewed_spans)
    reviewed_spans = [span for span in snapshot.reviewed_spans if span.utterance_id not in validation_ids]
    reviewed_spans_by_id = group_by_utterance(reviewed_spans)
    utterances_by_id = {utterance.id: utterance for utterance in utterances}
    decided_types = classify_candidates(table, analyzer, reviewed_spans, utterances_by_id)
    added_types = snapshot.get_added_types()

    def can_label(row: SpanRow, slot_type: str, confidence: float) -> bool:
        """A type of the training files is left to the teacher, except in the proposals that extend it."""
        members = (
            span for span in reviewed_spans_by_id.get(row.utterance.id, ()) if span.slot_type == slot_type
        )
        is_novel = confidence >= _MIN_NOVEL_CONFIDENCE or row.candidate.predicted_type in added_types
        return row.candidate.overlaps_any(members) or (slot_type in added_types and is_novel)

    slots_by_id = defaultdict(list)
    for row, confidence, slot_type, score in zip(
        table.rows,
        compute_confidences(table).tolist(),
        decided_types.classes,
        decided_types.scores,
        strict=True,
    ):
        span, propagation = row.candidate, propagations[row.utterance.id]
        if score < MIN_CLASS_SCORE and span.predicted_type not in added_types:
            propagation.novel_spans[span] = confidence
        is_like_approved_type = slot_type != REJECTED_CLASS and score >= config.max_other_value_score
        if is_like_approved_type and can_label(row, slot_type, confidence):
            if score >= MIN_CLASS_SCORE:
                slots_by_id[row.utterance.id].append(Slot(span.start, span.end, slot_type))
            propagation.uncertain_spans.append(span)
        elif confidence >= config.min_ignored_span_confidence:
            if span.predicted_type is None:
                propagation.other_values.append(span)
            elif row.scope_probability >= MIN_SCOPE_PROBABILITY:
                propagation.uncertain_spans.append(span)

    examples = [_create_example(utterances_by_id[key], slots) for key, slots in slots_by_id.items()]
    references = _create_references(reviewed_spans_by_id, utterances_by_id, snapshot)
    for key, slots in zip(
        slots_by_id, refine_boundaries(examples, references, analyzer.parser.predictor), strict=True
    ):
        propagations[key].slots.extend(slots)
    return propagations


def _create_references(
    reviewed_spans_by_id: Mapping[int, Sequence[ReviewedSpan]],
    utterances_by_id: Mapping[int, Utterance],
    snapshot: Snapshot,
) -> list[Example]:
    """Return the examples whose boundaries the admin has set or seen."""
    reviewed_examples = [
        _create_example(utterances_by_id[utterance_id], get_admin_slots(spans))
        for utterance_id, spans in reviewed_spans_by_id.items()
        if utterance_id in utterances_by_id
    ]
    return [*reviewed_examples, *snapshot.admin_examples.values()]


def _create_example(utterance: Utterance, slots: Sequence[Slot]) -> Example:
    return Example(utterance.text, slots=tuple(slots), requested_slots=utterance.requested_slots)
