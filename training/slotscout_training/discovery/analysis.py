"""Runs the model and the span tagger on utterances, and keeps what discovery needs of their outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slotscout.domain.examples import Example, UtteranceLike
from slotscout.domain.parses import DialogueContext
from slotscout.inference.predictor import Prediction
from slotscout.pipeline.parser import Parser
from slotscout.system.iteration import iter_chunks
from slotscout.text.spans import Span
from slotscout_training.discovery.candidates import CandidateSpan, find_candidates
from slotscout_training.discovery.embeddings import SpanStates, extract_span_states
from slotscout_training.discovery.vectors import Indices
from slotscout_training.tagger.tagger import SpanTagger, TaggedText

# Higher than the service's rate, because scattered false positives do not form a cluster.
_FALSE_ALARM_RATE = 0.15
# The number of utterances whose word states are in memory at a time.
_CHUNK_SIZE = 256


@dataclass(frozen=True, slots=True)
class Analysis:
    """The candidates of one utterance. It depends on other traffic only through the detector's word counts."""

    scope_probability: float
    intent_id: int
    """The most probable intent, even if the utterance is out of scope."""
    candidates: list[CandidateSpan]
    span_states: SpanStates
    """One row for each candidate."""


class LabeledSpans(NamedTuple):
    """Spans whose type a person has given."""

    slot_types: list[str | None]
    """None for a candidate in a part of an example that is labeled as no slot."""
    span_states: SpanStates

    def group_by_type(self) -> dict[str, Indices]:
        """Return the indices of each type's spans, sorted by type name."""
        slot_types = np.array(self.slot_types, object)
        return {
            name: np.flatnonzero(slot_types == name) for name in sorted(set(filter(None, self.slot_types)))
        }


class _Outputs(NamedTuple):
    prediction: Prediction
    tagged: TaggedText | None
    scope_probability: float
    candidates: list[CandidateSpan]


class SpanAnalyzer:
    """Finds candidates with `parser` and `tagger`. Without a tagger, it has only the model's view of the text."""

    def __init__(self, parser: Parser, tagger: SpanTagger | None) -> None:
        self.parser = parser
        self.tagger = tagger
        self._high_recall_parser = replace(parser, false_alarm_rate=_FALSE_ALARM_RATE)
        self._predictor = replace(parser.predictor, with_hidden_states=True)

    def analyze_utterances(self, utterances: Sequence[UtteranceLike]) -> Iterator[Analysis]:
        return (analysis for _, analysis in self.predict_and_analyze(utterances))

    def predict_and_analyze(
        self, utterances: Sequence[UtteranceLike]
    ) -> Iterator[tuple[Prediction, Analysis]]:
        for prediction, tagged, scope_probability, candidates in self._run_models(utterances):
            intent_id = int(prediction.intent_probabilities.argmax())
            span_states = extract_span_states(prediction, tagged, candidates)
            yield prediction, Analysis(scope_probability, intent_id, candidates, span_states)

    def analyze_examples(self, examples: Sequence[Example]) -> LabeledSpans:
        """Return the slots of `examples`, which must not be empty, and the candidates that are no slots."""
        slot_types: list[str | None] = []
        span_states: list[NDArray[np.int8]] = []
        for example, (prediction, tagged, _, candidates) in zip(
            examples, self._run_models(examples), strict=True
        ):
            annotated_spans = [*example.slots, *example.ignored_spans]
            non_slots: list[Span] = [span for span in candidates if not span.overlaps_any(annotated_spans)]
            slot_types += [*(slot.type for slot in example.slots), *[None] * len(non_slots)]
            span_states.append(extract_span_states(prediction, tagged, [*example.slots, *non_slots]))
        return LabeledSpans(slot_types, np.concatenate(span_states))

    def _run_models(self, utterances: Sequence[UtteranceLike]) -> Iterator[_Outputs]:
        for chunk in iter_chunks(utterances, _CHUNK_SIZE):
            texts = [utterance.text for utterance in chunk]
            tagged_texts = list(self.tagger.tag_texts(texts)) if self.tagger else [None] * len(chunk)
            predictions = list(self._predictor.predict_utterances(chunk))
            contexts = [DialogueContext(tuple(utterance.requested_slots)) for utterance in chunk]
            parses = self._high_recall_parser.postprocess_predictions(predictions, contexts)
            for prediction, parse, tagged in zip(predictions, parses, tagged_texts, strict=True):
                # Rules, requested slots and memorized examples can raise the network's confidence.
                scope_probability = max(float(prediction.intent_confidences.sum()), parse.intent.confidence)
                yield _Outputs(
                    prediction, tagged, scope_probability, find_candidates(parse, scope_probability, tagged)
                )
