"""Generalizes the admin's decisions on a few examples to all candidates, by kernel ridge regression."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from slotscout.domain.decisions import APPROVED_STATUSES, ReviewedSpan, group_by_utterance
from slotscout.domain.examples import Example
from slotscout.domain.traffic import Utterance
from slotscout.text.spans import Slot
from slotscout_training.discovery.analysis import LabeledSpans, SpanAnalyzer
from slotscout_training.discovery.kernel_ridge import predict_kernel_ridge
from slotscout_training.discovery.span_table import SpanTable
from slotscout_training.discovery.vectors import Vectors, find_neighbors, sample_indices

# The class of the spans of rejected proposals. No slot type can have this name.
REJECTED_CLASS = ""
# The class of the spans that were excluded from an approval. It has no column, as they may be anything else.
_EXCLUDED_CLASS = " "
# A candidate belongs to a class above this score.
MIN_CLASS_SCORE = 0.4

_RIDGE = 0.1
# The weights of the fitted points. A span that the admin reviewed has weight 1.
_EXAMPLE_WEIGHT = 0.5
_MEMBER_WEIGHT = 0.3
# A member of an approved proposal that the admin did not see is fitted if the reviewed spans give it this score.
_MIN_MEMBER_SCORE = 0.25
_MAX_REVIEWED_SPANS_PER_CLASS = 80
_MAX_MEMBERS_PER_CLASS = 60
_MAX_EXAMPLE_SPAN_COUNT = 1_500
_MIN_NEGATIVE_COUNT = 200
_MAX_BACKGROUND_SIMILARITY = 0.3


@dataclass(frozen=True)
class DecidedTypes:
    """For each row of a span table, the approved type or `REJECTED_CLASS` that fits best, and how well."""

    classes: Sequence[str]
    scores: Sequence[float]
    """About 1 for a typical value of the class, and about 0 for a span that is unlike all decided ones."""
    approved_spans: LabeledSpans | None = None
    """The latest approved spans of each type."""


class _Points(NamedTuple):
    vectors: Vectors
    classes: Sequence[str | None]
    weight: float


def classify_candidates(
    table: SpanTable,
    analyzer: SpanAnalyzer,
    reviewed_spans: Sequence[ReviewedSpan],
    utterances_by_id: Mapping[int, Utterance],
) -> DecidedTypes:
    """Classify the rows of `table` by `reviewed_spans`, which are ordered latest decision first."""
    examples = _create_reviewed_examples(reviewed_spans, utterances_by_id)
    class_names = sorted({slot.type for example in examples for slot in example.slots} - {_EXCLUDED_CLASS})
    if not class_names:
        return DecidedTypes([REJECTED_CLASS] * len(table.rows), [0.0] * len(table.rows))

    reviewed = analyzer.analyze_examples(examples)
    example_indices = sample_indices(np.arange(len(table.labeled_vectors)), _MAX_EXAMPLE_SPAN_COUNT)
    points = [
        _Points(table.embedder.embed_spans(reviewed.span_states), reviewed.slot_types, 1),
        _Points(
            table.labeled_vectors[example_indices],
            [table.labeled_spans.slot_types[index] for index in example_indices],
            _EXAMPLE_WEIGHT,
        ),
    ]
    points.append(_sample_background(table, points[0].vectors))
    reviewed_only = _predict_classes(points, class_names, table.vectors)
    for slot_type, indices in _find_agreeing_members(table, reviewed_spans, reviewed_only).items():
        members = sample_indices(np.array(indices), _MAX_MEMBERS_PER_CLASS)
        points.append(_Points(table.vectors[members], [slot_type] * len(members), _MEMBER_WEIGHT))
    is_approved = [name not in (None, REJECTED_CLASS, _EXCLUDED_CLASS) for name in reviewed.slot_types]
    approved_spans = LabeledSpans(
        list(compress(reviewed.slot_types, is_approved)), reviewed.span_states[is_approved]
    )
    return replace(_predict_classes(points, class_names, table.vectors), approved_spans=approved_spans)


def _sample_background(table: SpanTable, reviewed_vectors: Vectors) -> _Points:
    """Return candidates that are unlike all reviewed spans, if the examples have too few spans to be negatives."""
    _, similarities = find_neighbors(table.vectors, reviewed_vectors, 1)
    unlike_indices = np.flatnonzero(similarities[:, 0] < _MAX_BACKGROUND_SIMILARITY)
    indices = sample_indices(unlike_indices, max(_MIN_NEGATIVE_COUNT - len(table.labeled_vectors), 0))
    return _Points(table.vectors[indices], [None] * len(indices), _MEMBER_WEIGHT)


def _create_reviewed_examples(
    reviewed_spans: Sequence[ReviewedSpan], utterances_by_id: Mapping[int, Utterance]
) -> list[Example]:
    """Return an example for each of the latest reviewed spans, with that span as its only label."""
    approved_spans_by_id = group_by_utterance(
        span for span in reviewed_spans if span.status in APPROVED_STATUSES
    )
    examples_by_class: dict[str, list[Example]] = defaultdict(list)
    for span in reviewed_spans:
        if span.status in APPROVED_STATUSES and span.slot_type:
            class_name = span.slot_type
        elif span.status in ("excluded", "rejected"):
            if span.overlaps_any(approved_spans_by_id.get(span.utterance_id, ())):
                continue
            class_name = _EXCLUDED_CLASS if span.status == "excluded" else REJECTED_CLASS
        else:
            continue
        if utterance := utterances_by_id.get(span.utterance_id):
            slot = Slot(span.start, span.end, class_name)
            examples_by_class[class_name].append(Example.from_partial_labels(utterance, [slot]))
    return [
        example
        for examples in examples_by_class.values()
        for example in examples[:_MAX_REVIEWED_SPANS_PER_CLASS]
    ]


def _find_agreeing_members(
    table: SpanTable, reviewed_spans: Collection[ReviewedSpan], decided_types: DecidedTypes
) -> dict[str, list[int]]:
    """Return the rows that are unseen members of a proposal that was approved as their best class, by class."""
    members_by_id = group_by_utterance(span for span in reviewed_spans if span.slot_type and not span.status)
    indices_by_type = defaultdict(list)
    for index, row in enumerate(table.rows):
        slot_type = decided_types.classes[index]
        members = (span for span in members_by_id.get(row.utterance.id, ()) if span.slot_type == slot_type)
        if decided_types.scores[index] >= _MIN_MEMBER_SCORE and row.candidate.overlaps_any(members):
            indices_by_type[slot_type].append(index)
    return indices_by_type


def _predict_classes(points: Sequence[_Points], class_names: Sequence[str], queries: Vectors) -> DecidedTypes:
    """Fit one column for each of `class_names`. A point of any other class is a negative of all columns."""
    targets = [
        [name == class_name for name in class_names] for group in points for class_name in group.classes
    ]
    ridges = [_RIDGE / group.weight for group in points for _ in group.classes]
    vectors = np.concatenate([group.vectors for group in points])
    scores = predict_kernel_ridge(vectors, np.array(targets), np.array(ridges), queries)
    return DecidedTypes([class_names[index] for index in scores.argmax(axis=1)], scores.max(axis=1).tolist())
