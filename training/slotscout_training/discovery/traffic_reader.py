"""Streams stored utterances through a model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from slotscout.domain.examples import Example
from slotscout.domain.parses import DialogueContext, Parse
from slotscout.domain.traffic import Utterance
from slotscout.inference.predictor import Prediction
from slotscout.pipeline.parser import Parser
from slotscout.system.iteration import iter_chunks
from slotscout_training.discovery.analysis import Analysis, SpanAnalyzer
from slotscout_training.novelty.adaptation import MAX_TRAFFIC_SIZE, adapt_detector, should_adapt_detector
from slotscout_training.novelty.calibration import calibrate_parser
from slotscout_training.novelty.scorer_weights import load_scorer_weights
from slotscout_training.progress import ProgressCallback, ignore_progress
from slotscout_training.tagger.tagger import SpanTagger

DEFAULT_CHUNK_SIZE = 2_000

_ResultT = TypeVar("_ResultT")


class TrafficReader:
    """Yields one result for each utterance, in order, in chunks of `chunk_size`. A subclass may cache them."""

    def __init__(
        self, parser: Parser, tagger: SpanTagger | None, chunk_size: int = DEFAULT_CHUNK_SIZE
    ) -> None:
        self.parser = parser
        self.analyzer = SpanAnalyzer(parser, tagger)
        self._chunk_size = chunk_size

    def adapt_analyzer(self, training_examples: Sequence[Example], utterances: Sequence[Utterance]) -> None:
        """Let the analyzer's detector contrast the traffic with `training_examples`, even if the served one cannot.

        It gets the packaged weights, because the served ones may have been fitted to an earlier analysis.
        """
        parser = self.parser
        if should_adapt_detector(parser, len(utterances)):
            predictions = self.predict_utterances(utterances[-MAX_TRAFFIC_SIZE:])
            parser = adapt_detector(parser, training_examples, (), predictions)
        elif parser.lexicon.traffic_size and not parser.bundle.needs_reexport:
            parser = calibrate_parser(parser, parser.lexicon, load_scorer_weights("adapted"), ())
        self.analyzer = SpanAnalyzer(parser, self.analyzer.tagger)

    def predict_utterances(
        self, utterances: Sequence[Utterance], progress: ProgressCallback = ignore_progress
    ) -> Iterator[Prediction]:
        """Yield predictions, which may lack their hidden states."""
        return self._map_chunks(self._predict_chunk, utterances, progress)

    def parse_utterances(self, utterances: Sequence[Utterance]) -> Iterable[Parse]:
        if self.parser.predictor.with_hidden_states:  # The novelty scorer needs more than a cache holds.
            return self.parser.parse_utterances(utterances)
        contexts = [DialogueContext(utterance.requested_slots) for utterance in utterances]
        return self.parser.postprocess_predictions(self.predict_utterances(utterances), contexts)

    def analyze_utterances(
        self, utterances: Sequence[Utterance], progress: ProgressCallback = ignore_progress
    ) -> Iterator[Analysis]:
        return self._map_chunks(self._analyze_chunk, utterances, progress)

    def _predict_chunk(self, utterances: Sequence[Utterance]) -> Iterable[Prediction]:
        return self.parser.predictor.predict_utterances(utterances)

    def _analyze_chunk(self, utterances: Sequence[Utterance]) -> Iterable[Analysis]:
        return self.analyzer.analyze_utterances(utterances)

    def _map_chunks(
        self,
        read_chunk: Callable[[Sequence[Utterance]], Iterable[_ResultT]],
        utterances: Sequence[Utterance],
        progress: ProgressCallback,
    ) -> Iterator[_ResultT]:
        completed_count = 0
        for chunk in iter_chunks(utterances, self._chunk_size):
            yield from read_chunk(chunk)
            completed_count += len(chunk)
            progress("reading", completed_count / len(utterances))
