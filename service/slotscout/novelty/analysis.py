"""The word-level view of a batch of predictions, which feature extraction and masking share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from slotscout.domain.labels import Labels
from slotscout.inference.graph import GRAPH_FEATURE_COLUMNS
from slotscout.inference.lexicon import BOUNDARY_HASH, Lexicon, hash_word
from slotscout.inference.predictor import Prediction
from slotscout.novelty.frequency_table import SlotWords
from slotscout.text.folding import fold_case_and_typography
from slotscout.text.masking import MASK_CHARACTER
from slotscout.text.stop_words import FILLER_WORDS, FUNCTION_WORDS
from slotscout.text.words import get_word_indices

# Sentence punctuation, in ASCII and in its CJK forms, and the character that replaces masked text.
_FILLER_MARKS = frozenset((MASK_CHARACTER, *".,!?\u3001\u3002"))


class WordAttributes(NamedTuple):
    """What follows from a word's spelling alone."""

    word_hash: int
    is_function_word: bool
    is_number: bool
    is_punctuation: bool
    is_filler: bool
    """Whether it is a filler word such as "um", sentence punctuation or a mask character."""


# Stands between the words of two predictions, where it is the missing neighbor of both.
_SEPARATOR = WordAttributes(
    BOUNDARY_HASH, is_function_word=False, is_number=False, is_punctuation=False, is_filler=False
)


@dataclass(frozen=True, slots=True)
class PredictedSlot(SlotWords):
    """A known slot that the network predicted."""

    confidence: float
    mean_distance: float
    """The mean `distance` feature of its words. In the validation set, a word's median is 0 and its 95th
    percentile is 1."""


class AnalyzedPredictions(NamedTuple):
    """The words of several predictions as one sequence, so that each array operation serves all of them.

    A separator word stands between two predictions. The word indices of `slots` refer to the whole sequence.
    """

    predictions: Sequence[Prediction]
    word_slices: list[slice]
    """The words of each prediction."""
    words: list[WordAttributes]
    word_hashes: list[int]
    slots: list[PredictedSlot]

    def has_unseen_word(self, slot: PredictedSlot, lexicon: Lexicon) -> bool:
        """Return whether `slot` has a word that no training example has in a slot of its type."""
        word_hashes = self.word_hashes[slot.word_indices.start : slot.word_indices.stop]
        return not lexicon.word_hashes_by_class[slot.class_id].issuperset(word_hashes)


def analyze_predictions(predictions: Sequence[Prediction], labels: Labels) -> AnalyzedPredictions:
    """Return the word-level view of `predictions`, of which one at least must have a word."""
    words: list[WordAttributes] = []
    word_slices: list[slice] = []
    slots = []
    for prediction in predictions:
        if word_slices:
            words.append(_SEPARATOR)
        first_index, text = len(words), prediction.text
        words += [_get_word_attributes(text[start:end]) for start, end in prediction.word_offsets]
        word_slices.append(slice(first_index, len(words)))
        distances = prediction.novelty_features[:, GRAPH_FEATURE_COLUMNS.distance].tolist()
        for entity in prediction.entities:
            indices = get_word_indices(prediction.word_offsets, entity)
            mean_distance = sum(distances[indices.start : indices.stop]) / len(indices)
            shifted_indices = range(first_index + indices.start, first_index + indices.stop)
            class_id = labels.slot_type_to_id[entity.entity]
            slots.append(PredictedSlot(shifted_indices, class_id, entity.confidence, mean_distance))
    return AnalyzedPredictions(predictions, word_slices, words, [word.word_hash for word in words], slots)


@lru_cache(maxsize=2**14)
def _get_word_attributes(word: str) -> WordAttributes:
    word = fold_case_and_typography(word) or word  # an invisible character folds to nothing
    return WordAttributes(
        word_hash=hash_word(word),
        is_function_word=word in FUNCTION_WORDS,
        is_number=word.isdigit(),
        is_punctuation=not word[0].isalnum(),
        is_filler=word in FILLER_WORDS or word in _FILLER_MARKS,
    )
