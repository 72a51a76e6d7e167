"""Finds the spans of an utterance that may be slot values, by a vote among four sources.

The sources are the span tagger, the value grammar, the model's slots and its novelty detector. The last two are
trusted only as far as the utterance is in scope, because most words of any other utterance are unusual to them.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from slotscout.domain.parses import Parse
from slotscout.text.masking import MASK_CHARACTER
from slotscout.text.spans import Span, remove_overlaps
from slotscout.text.words import get_word_indices
from slotscout_training.tagger.tagger import TaggedText

# The weight of each source's vote. A vote of the tagger has its probability as its weight.
_BUILTIN_WEIGHT = 0.6
_BARE_NUMBER_WEIGHT = 0.2
# Each pair is the weight of a confidence of 1 out of scope and in scope.
_ENTITY_WEIGHTS = (0.35, 1.1)
_NOVEL_SLOT_WEIGHTS = (0.1, 1.2)
_NOVEL_SLOT_WEIGHTS_WITHOUT_TAGGER = (0.7, 1.4)
_MAX_VOTE_PROBABILITY = 0.95

_MIN_BOUNDARY_SUPPORT = 0.15
_MIN_VALUE_PROBABILITY = 0.3
# Bounds the memory and the storage that a long text takes.
_MAX_CANDIDATE_COUNT = 16

# Marks a redacted value. A single mask character can be the user's punctuation.
_MASK_SEQUENCE = 2 * MASK_CHARACTER


@dataclass(frozen=True, slots=True)
class CandidateSpan(Span):
    """A span that may be a slot value, of a known type or of a new one."""

    value_probability: float
    """That it overlaps a value, if the votes are independent."""
    boundary_support: float
    """The total weight of the votes for exactly these boundaries."""
    detector_confidence: float
    """The confidence of the novel slot that it overlaps, or 0."""
    predicted_type: str | None
    """The type of the entity that it overlaps."""
    entity_confidence: float
    """The confidence of the entity that has exactly its boundaries, or 0."""
    builtin_kind: str | None = None
    """The kind of the built-in value that it overlaps."""


def find_candidates(parse: Parse, scope_probability: float, tagged: TaggedText | None) -> list[CandidateSpan]:
    """Return non-overlapping candidates in text order. Of two that overlap, the one with more support is kept."""
    votes = _collect_votes(parse, scope_probability, has_tagger=tagged is not None)
    support_by_span: dict[Span, float] = defaultdict(float, tagged.span_probabilities if tagged else {})
    for span, weight in votes:
        support_by_span[span] += weight
    ranked_spans = sorted(support_by_span, key=support_by_span.__getitem__, reverse=True)
    spans = remove_overlaps(span for span in ranked_spans if support_by_span[span] > _MIN_BOUNDARY_SUPPORT)

    candidates = []
    for span in sorted(spans, key=support_by_span.__getitem__, reverse=True)[:_MAX_CANDIDATE_COUNT]:
        value_probability = _compute_value_probability(span, votes, tagged)
        if value_probability > _MIN_VALUE_PROBABILITY and _MASK_SEQUENCE not in span.get_text(parse.text):
            candidates.append(_create_candidate(span, parse, value_probability, support_by_span[span]))
    return sorted(candidates, key=lambda candidate: candidate.start)


def _collect_votes(parse: Parse, scope_probability: float, *, has_tagger: bool) -> list[tuple[Span, float]]:
    """Return the span and the weight of each vote of the three sources other than the tagger."""

    def interpolate(weights: tuple[float, float]) -> float:
        out_of_scope_weight, in_scope_weight = weights
        return out_of_scope_weight + (in_scope_weight - out_of_scope_weight) * scope_probability**2

    entity_weight = interpolate(_ENTITY_WEIGHTS)
    novel_slot_weight = interpolate(_NOVEL_SLOT_WEIGHTS if has_tagger else _NOVEL_SLOT_WEIGHTS_WITHOUT_TAGGER)
    votes: list[tuple[Span, float]] = [
        (value, _BARE_NUMBER_WEIGHT if value.entity == "number" else _BUILTIN_WEIGHT)
        for value in parse.builtin_entities
    ]
    votes += [(entity, entity_weight * entity.confidence) for entity in parse.entities]
    votes += [(slot, novel_slot_weight * slot.confidence) for slot in parse.novel_slots]
    return [(Span(span.start, span.end), weight) for span, weight in votes]


def _compute_value_probability(
    span: Span, votes: Sequence[tuple[Span, float]], tagged: TaggedText | None
) -> float:
    """Combine the votes by noisy-or, each in proportion to the part of `span` that it covers."""
    probabilities = [
        min(
            weight * (min(vote.end, span.end) - max(vote.start, span.start)) / (span.end - span.start),
            _MAX_VOTE_PROBABILITY,
        )
        for vote, weight in votes
        if vote.overlaps(span)
    ]
    if tagged and (word_indices := get_word_indices(tagged.word_offsets, span)):
        probabilities.append(fmean(tagged.value_probabilities[index] for index in word_indices))
    return 1 - math.prod(1 - probability for probability in probabilities)


def _create_candidate(span: Span, parse: Parse, value_probability: float, support: float) -> CandidateSpan:
    entity = next((entity for entity in parse.entities if entity.overlaps(span)), None)
    is_entity = entity is not None and (entity.start, entity.end) == (span.start, span.end)
    return CandidateSpan(
        span.start,
        span.end,
        value_probability=value_probability,
        boundary_support=support,
        detector_confidence=max(
            (slot.confidence for slot in parse.novel_slots if slot.overlaps(span)), default=0
        ),
        predicted_type=entity.entity if entity else None,
        builtin_kind=next((value.entity for value in parse.builtin_entities if value.overlaps(span)), None),
        entity_confidence=entity.confidence if entity and is_entity else 0,
    )
