"""The candidates of all the traffic, embedded beside the spans of the labeled examples."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import numpy as np

from slotscout.domain.examples import Example
from slotscout.domain.proposals import Mention
from slotscout.domain.traffic import Utterance
from slotscout.text.words import normalize_text
from slotscout_training.discovery.analysis import Analysis, LabeledSpans, SpanAnalyzer
from slotscout_training.discovery.candidates import CandidateSpan
from slotscout_training.discovery.embeddings import SpanEmbedder, SpanStates
from slotscout_training.discovery.example_selection import select_examples
from slotscout_training.discovery.vectors import Vectors

# Each labeled example costs a pass through the model and the tagger in every job.
_MAX_EXAMPLE_COUNT = 800
# A type that a random sample would miss is represented by this many more examples.
_MIN_EXAMPLES_PER_TYPE = 8
# The number of characters before a span in which its previous word is searched.
_PREVIOUS_WORD_RANGE = 100
_NON_LETTER_PATTERN = re.compile(r"[\W\d_]+")


@dataclass(frozen=True)
class SpanRow:
    """A candidate in a stored utterance."""

    utterance: Utterance
    candidate: CandidateSpan
    scope_probability: float
    intent_id: int

    @cached_property
    def mention(self) -> Mention:
        text, span = self.utterance.text, self.candidate
        previous_words = normalize_text(text[max(span.start - _PREVIOUS_WORD_RANGE, 0) : span.start])
        value = normalize_text(span.get_text(text))
        return Mention(span.start, span.end, self.utterance.id, value, previous_words.rpartition(" ")[2])

    @cached_property
    def text_key(self) -> str:
        """Equal for utterances that differ only in case, spacing, punctuation or digits outside the span."""
        return f"{_NON_LETTER_PATTERN.sub('', self.utterance.text).casefold()} {self.mention.normalized_text}"


@dataclass(frozen=True)
class SpanTable:
    rows: Sequence[SpanRow]
    states: SpanStates
    vectors: Vectors  # [row, dimension]
    labeled_spans: LabeledSpans
    labeled_vectors: Vectors  # [labeled span, dimension]
    embedder: SpanEmbedder
    mean_scope_probability: float
    """Over all utterances, with or without a candidate."""

    def add_labeled_spans(self, spans: LabeledSpans) -> "SpanTable":
        """Return a table that also has `spans`, in the same embedding space."""
        labeled_spans = LabeledSpans(
            self.labeled_spans.slot_types + spans.slot_types,
            np.concatenate([self.labeled_spans.span_states, spans.span_states]),
        )
        return replace(
            self,
            labeled_spans=labeled_spans,
            labeled_vectors=self.embedder.embed_spans(labeled_spans.span_states),
        )

    def get_detector_confidence(self, row: SpanRow) -> float:
        """Return the detector's confidence, discounted as far as the utterance and all traffic are out of scope."""
        return row.candidate.detector_confidence * row.scope_probability * self.mean_scope_probability**2


def build_span_table(
    analyzer: SpanAnalyzer,
    utterances: Sequence[Utterance],
    analyses: Iterable[Analysis],
    examples: Sequence[Example],
) -> SpanTable | None:
    """Return the candidates of `utterances`, or None if there are none. `examples` must be a person's labels."""
    rows, states, scope_probabilities = [], [], []
    for utterance, analysis in zip(utterances, analyses, strict=True):
        scope_probabilities.append(analysis.scope_probability)
        if analysis.candidates:
            states.append(analysis.span_states)
            rows += [
                SpanRow(utterance, candidate, analysis.scope_probability, analysis.intent_id)
                for candidate in analysis.candidates
            ]
    if not rows:
        return None
    traffic_states = np.concatenate(states)
    labeled_spans = (
        analyzer.analyze_examples(_sample_examples(examples))
        if examples
        else LabeledSpans([], traffic_states[:0])
    )
    embedder = SpanEmbedder(traffic_states, labeled_spans.span_states)
    return SpanTable(
        rows=rows,
        states=traffic_states,
        vectors=embedder.embed_spans(traffic_states),
        labeled_spans=labeled_spans,
        labeled_vectors=embedder.embed_spans(labeled_spans.span_states),
        embedder=embedder,
        mean_scope_probability=float(np.mean(scope_probabilities)),
    )


def _sample_examples(examples: Sequence[Example]) -> list[Example]:
    shuffled_examples = Random(0).sample(examples, len(examples))
    return select_examples(shuffled_examples, _MIN_EXAMPLES_PER_TYPE, first_count=_MAX_EXAMPLE_COUNT)
