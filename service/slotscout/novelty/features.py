"""Computes the per-word feature matrix that the novelty scorer takes as input."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from slotscout.domain.labels import NO_SLOT_CLASS
from slotscout.inference.lexicon import Lexicon
from slotscout.inference.predictor import Prediction
from slotscout.novelty.analysis import AnalyzedPredictions, PredictedSlot
from slotscout.novelty.feature_names import (
    FEATURE_NAMES,
    GRAPH_FEATURE_NAMES,
    SLOT_MEAN_SOURCES,
    WordFeatures,
)
from slotscout.novelty.frequency_table import TEMPLATE_COLUMNS, FrequencyTable, compute_template_keys
from slotscout.text.words import UNSPACED_SCRIPTS

_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED_SCRIPTS}]")

# A slot's outlier score rises linearly from 0 to 1 between these mean distances.
_INLIER_DISTANCE = 0.8
_OUTLIER_DISTANCE = 1.4
# The templates whose keys include the word itself: `word`, both bigrams and `class_word`.
_LEXICAL_TEMPLATE_COLUMNS = slice(TEMPLATE_COLUMNS.word, TEMPLATE_COLUMNS.class_word + 1)

_SLOT_MEAN_SOURCE_COLUMNS = np.array([FEATURE_NAMES.index(name) for name in SLOT_MEAN_SOURCES.values()])


class FeatureExtractor:
    """Combines the graph's novelty features with those that need the lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._frequency_table = FrequencyTable(lexicon.frequency_table)

    def extract_features(self, analysis: AnalyzedPredictions) -> NDArray[np.float32]:
        """Return the features with shape [word, feature], in the order of `FEATURE_NAMES`.

        A word's row does not depend on the other predictions. The rows of separators have no meaning.
        """
        slots, word_count = analysis.slots, len(analysis.words)
        # The columns that an older graph lacks stay 0. Loading a model checks the feature count.
        graph_features = np.zeros((word_count, len(GRAPH_FEATURE_NAMES)), np.float32)
        intent_ids = [0] * word_count
        intent_uncertainties = [0.0] * word_count
        is_attached = [False] * word_count
        for prediction, rows in zip(analysis.predictions, analysis.word_slices, strict=True):
            row_count, column_count = prediction.novelty_features.shape
            graph_features[rows, :column_count] = prediction.novelty_features
            intent_id = int(prediction.intent_probabilities.argmax())
            intent_ids[rows] = [intent_id] * row_count
            intent_uncertainties[rows] = [1 - prediction.intent_probabilities.item(intent_id)] * row_count
            is_attached[rows] = _find_attached_words(prediction)

        keys = compute_template_keys(analysis.word_hashes, intent_ids, slots, self._lexicon.word_hashes)
        inverse_frequencies, log_ratios = self._frequency_table.get_frequencies(keys)
        if self._lexicon.traffic_size:
            _discount_inlier_slots(log_ratios, slots)

        word_features = self._compute_word_features(analysis, intent_uncertainties, is_attached)
        feature_groups = [
            graph_features,
            np.array(word_features, np.float32).T,
            inverse_frequencies,
            log_ratios,
        ]
        features = np.concatenate(feature_groups, axis=1, dtype=np.float32)
        return np.concatenate([features, _compute_slot_means(features, slots)], axis=1)

    def _compute_word_features(
        self,
        analysis: AnalyzedPredictions,
        intent_uncertainties: Sequence[float],
        is_attached: Sequence[bool],
    ) -> WordFeatures[Sequence[float]]:
        """Return one value per word for each of the `WordFeatures`."""
        words, word_count = analysis.words, len(analysis.words)
        class_ids = [NO_SLOT_CLASS] * word_count
        is_in_slot = [False] * word_count
        is_slot_start = [False] * word_count
        is_slot_end = [False] * word_count
        slot_uncertainties = [0.0] * word_count
        for slot in analysis.slots:
            is_slot_start[slot.word_indices[0]] = True
            is_slot_end[slot.word_indices[-1]] = True
            for index in slot.word_indices:
                class_ids[index] = slot.class_id
                is_in_slot[index] = True
                slot_uncertainties[index] = 1 - slot.confidence

        vocabulary = self._lexicon.word_hashes
        return WordFeatures(
            is_function_word=[word.is_function_word for word in words],
            is_number=[word.is_number for word in words],
            is_punctuation=[word.is_punctuation for word in words],
            is_unseen=[word_hash not in vocabulary for word_hash in analysis.word_hashes],
            surprisal=self._compute_surprisals(analysis.word_hashes, class_ids),
            bias=[1.0] * word_count,
            is_attached=is_attached,
            intent_uncertainty=intent_uncertainties,
            is_in_slot=is_in_slot,
            is_slot_start=is_slot_start,
            is_slot_end=is_slot_end,
            slot_uncertainty=slot_uncertainties,
        )

    def _compute_surprisals(self, word_hashes: Sequence[int], class_ids: Sequence[int]) -> list[float]:
        vocabularies, surprisals = self._lexicon.word_hashes_by_class, self._lexicon.surprisal_by_class
        return [
            0.0 if word_hash in vocabularies[class_id] else surprisals[class_id]
            for word_hash, class_id in zip(word_hashes, class_ids, strict=True)
        ]


def _find_attached_words(prediction: Prediction) -> list[bool]:
    """Return whether each word directly follows the previous one, in a script that uses spaces."""
    is_attached = []
    previous_end = None
    for start, end in prediction.word_offsets:
        is_attached.append(start == previous_end and not _UNSPACED_CHARACTER.match(prediction.text, start))
        previous_end = end
    return is_attached


def _discount_inlier_slots(log_ratios: NDArray[np.float32], slots: Sequence[PredictedSlot]) -> None:
    """Scale the lexical `log_ratios` [word, template] of each slot by its outlier score, in place.

    A new value of a known type can be frequent in the traffic too, so frequency counts as evidence of novelty
    only if the slot is also far from the training words.
    """
    scales = [1.0] * len(log_ratios)
    for slot in slots:
        outlier_score = (slot.mean_distance - _INLIER_DISTANCE) / (_OUTLIER_DISTANCE - _INLIER_DISTANCE)
        indices = slot.word_indices
        scales[indices.start : indices.stop] = [min(max(outlier_score, 0), 1)] * len(indices)
    log_ratios[:, _LEXICAL_TEMPLATE_COLUMNS] *= np.array(scales, np.float32)[:, None]


def _compute_slot_means(features: NDArray[np.float32], slots: Sequence[PredictedSlot]) -> NDArray[np.float32]:
    """Return the features of `SLOT_MEAN_SOURCES`, with shape [word, feature]."""
    sources = features.take(_SLOT_MEAN_SOURCE_COLUMNS, axis=1)
    continuation_indices = {index for slot in slots for index in slot.word_indices[1:]}
    if not continuation_indices:
        return sources
    # A segment is a slot, or a word outside the slots.
    starts = [index for index in range(len(sources)) if index not in continuation_indices]
    lengths = [stop - start for start, stop in pairwise([*starts, len(sources)])]
    means: NDArray[np.float32] = np.add.reduceat(sources, starts)
    means /= np.array(lengths, np.float32)[:, None]
    return means.repeat(lengths, axis=0)
