"""Finds the novel slots of a prediction: the spans whose odds exceed a calibrated threshold."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slotscout.domain.labels import Labels
from slotscout.domain.parses import NovelSlot
from slotscout.inference.lexicon import Lexicon, hash_value, hash_word
from slotscout.inference.predictor import Prediction
from slotscout.novelty.analysis import AnalyzedPredictions, WordAttributes, analyze_predictions
from slotscout.novelty.crf import BinaryCRF, compute_max_span_logit
from slotscout.novelty.features import FeatureExtractor
from slotscout.novelty.scorer import Scorer, ScorerWeights
from slotscout.novelty.threshold import ThresholdCalibration
from slotscout.text.tokenizer import Tokenizer

_KNOWN_VALUE_MIN_CONFIDENCE = 0.9


class ScoredSpan(NamedTuple):
    """A novel slot, and the log-odds that its span is exactly right."""

    span: NovelSlot
    logit: float


class NoveltyDetector:
    """Detects novel slots in one model's predictions. A `false_alarm_rate` of 0 disables detection."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        labels: Labels,
        lexicon: Lexicon,
        scorer_weights: ScorerWeights,
        threshold_calibration: ThresholdCalibration,
        false_alarm_rate: float,
    ) -> None:
        self._tokenizer = tokenizer
        self._labels = labels
        self._lexicon = lexicon
        self._scorer_weights = scorer_weights
        self._feature_extractor = FeatureExtractor(lexicon)
        self._scorer = Scorer(scorer_weights)
        self._min_logit = threshold_calibration.compute_threshold(false_alarm_rate)

    def find_novel_slots(self, prediction: Prediction) -> list[NovelSlot]:
        """Return the novel slots in text order."""
        [novel_slots] = self.find_batch_novel_slots([prediction])
        return novel_slots

    def find_batch_novel_slots(self, predictions: Sequence[Prediction]) -> list[list[NovelSlot]]:
        """Return the result of `find_novel_slots` for each prediction, faster than separate calls do."""
        return [
            sorted([span for span, _ in scored_spans], key=lambda span: span.start)
            for scored_spans in self._score_batch(predictions)
        ]

    def score_spans(self, prediction: Prediction) -> list[ScoredSpan]:
        """Return the novel slots with their log-odds, highest first."""
        [scored_spans] = self._score_batch([prediction])
        return scored_spans

    def _score_batch(self, predictions: Sequence[Prediction]) -> list[list[ScoredSpan]]:
        if self._min_logit == math.inf or not any(prediction.word_offsets for prediction in predictions):
            return [[] for _ in predictions]
        analysis = analyze_predictions(predictions, self._labels)
        features = self._feature_extractor.extract_features(analysis)
        is_masked = [False] * len(features)
        for index in find_masked_words(analysis, self._lexicon):
            is_masked[index] = True
        return [
            list(self._iter_scored_spans(prediction, analysis.words[rows], features[rows], is_masked[rows]))
            for prediction, rows in zip(predictions, analysis.word_slices, strict=True)
        ]

    def _iter_scored_spans(
        self,
        prediction: Prediction,
        words: Sequence[WordAttributes],
        features: NDArray[np.float32],
        is_masked: Sequence[bool],
    ) -> Iterator[ScoredSpan]:
        # Each prediction has its own matrix product, because the rounding of a product depends on its shape.
        scores = self._scorer.score_words(self._scorer.add_state_features(features, prediction))
        masked_indices = set(compress(range(len(words)), is_masked))
        if compute_max_span_logit(scores, masked_indices) < self._min_logit:
            return
        for word_indices, odds in BinaryCRF(scores, masked_indices).find_spans(math.exp(self._min_logit)):
            logit = math.log(odds)
            if span := self._create_novel_slot(prediction, words, word_indices, logit):
                yield ScoredSpan(span, logit)

    def _create_novel_slot(
        self, prediction: Prediction, words: Sequence[WordAttributes], word_indices: range, logit: float
    ) -> NovelSlot | None:
        """Return the span without leading and trailing punctuation.

        Returns None if nothing remains, or if the value is a typo or has been rejected by the admin.
        """
        offsets = [
            prediction.word_offsets[index] for index in word_indices if not words[index].is_punctuation
        ]
        if not offsets:
            return None
        start, end = offsets[0][0], offsets[-1][1]
        value = prediction.text[start:end]
        if len(offsets) == 1 and self._is_typo(value):
            return None
        if hash_value(value) in self._lexicon.rejected_value_hashes:
            return None
        return NovelSlot(start, end, value, round(self._scorer_weights.compute_confidence(logit), 4))

    def _is_typo(self, word: str) -> bool:
        """Return whether `word` is unknown to the lexicon and the tokenizer, but close to a training word."""
        if hash_word(word) in self._lexicon.word_hashes or self._tokenizer.is_single_token(word):
            return False
        return self._lexicon.has_similar_word(word)


def find_masked_words(analysis: AnalyzedPredictions, lexicon: Lexicon) -> list[int]:
    """Return the indices of the words that are never part of a novel slot."""
    return [*find_unseen_fillers(analysis, lexicon), *_find_known_value_words(analysis, lexicon)]


def find_unseen_fillers(analysis: AnalyzedPredictions, lexicon: Lexicon) -> list[int]:
    """Return the indices of filler words and marks that training lacked. They are new, but are no slots."""
    return [
        index
        for index, word in enumerate(analysis.words)
        if word.is_filler and word.word_hash not in lexicon.word_hashes
    ]


def _find_known_value_words(analysis: AnalyzedPredictions, lexicon: Lexicon) -> list[int]:
    """Return the word indices of the confident slots whose words all occur in the examples of their type."""
    indices: list[int] = []
    for slot in analysis.slots:
        if slot.confidence >= _KNOWN_VALUE_MIN_CONFIDENCE and not analysis.has_unseen_word(slot, lexicon):
            indices += slot.word_indices
    return indices
