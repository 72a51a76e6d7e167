"""Converts an episode's traffic to the tensors that the scorer is trained on."""

from collections import Counter
from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
import torch
from torch import Tensor

from slotscout.domain.examples import Example
from slotscout.inference.lexicon import Lexicon
from slotscout.novelty.analysis import AnalyzedPredictions, analyze_predictions
from slotscout.novelty.detector import find_unseen_fillers
from slotscout.novelty.feature_names import FEATURE_NAMES, WORD_FEATURE_NAMES
from slotscout.novelty.features import FeatureExtractor
from slotscout.text.words import get_word_indices
from slotscout_training.novelty.scorer_network import MASKED_SCORE
from slotscout_training.novelty.scorer_weights import ScorerMode
from slotscout_training.scorer_training.episodes import Episode

# Longer utterances are not trained on.
MAX_WORD_COUNT: Final = 24

# The margin by which an unseen value of a known type must score as "no novel slot".
_NEW_VALUE_MARGIN = 1.0
# An utterance has sampling weight 1 if it has no novel slot, or if its novel type has this many utterances.
_REFERENCE_TYPE_UTTERANCE_COUNT = 120
_MAX_SAMPLING_WEIGHT = 2.5

# The words of a confidently predicted slot are excluded from the loss. An outlier needs a higher confidence: a
# slot that is far from the training words, and has a word that the examples of its type lack.
_MIN_EXCLUDED_CONFIDENCE = 0.9
_MIN_EXCLUDED_OUTLIER_CONFIDENCE = 0.999
_MIN_OUTLIER_DISTANCE = 1.0

_IS_UNSEEN_COLUMN = FEATURE_NAMES.index(WORD_FEATURE_NAMES.is_unseen)


class ScorerDataset(NamedTuple):
    """Labeled utterances, padded to `MAX_WORD_COUNT` words."""

    features: Tensor  # [utterance, word, feature], in the order of `FEATURE_NAMES`
    is_novel: Tensor  # [utterance, word]: 1 for a word in a novel slot, else 0
    score_offsets: Tensor  # [utterance, word]: a margin or `MASKED_SCORE`, added to the inside score
    word_counts: Tensor  # [utterance]
    sampling_weights: Tensor  # [utterance]


def build_scorer_dataset(episode: Episode, mode: ScorerMode) -> ScorerDataset:
    """Extract the features and labels of the episode's traffic, with the lexicon of `mode`."""
    lexicon = episode.lexicons[mode]
    feature_extractor = FeatureExtractor(lexicon)
    traffic = [
        (example, prediction)
        for example, prediction in episode.traffic
        if 0 < len(prediction.word_offsets) <= MAX_WORD_COUNT
    ]
    features = np.zeros((len(traffic), MAX_WORD_COUNT, len(FEATURE_NAMES)), np.float32)
    is_novel = np.zeros((len(traffic), MAX_WORD_COUNT), np.float32)
    score_offsets = np.zeros_like(is_novel)
    for row, (example, prediction) in enumerate(traffic):
        analysis = analyze_predictions([prediction], episode.labels)
        word_count = len(analysis.words)
        features[row, :word_count] = feature_extractor.extract_features(analysis)

        predicted_slots = {entity.slot for entity in prediction.entities}
        for slot in example.slots:
            word_indices = get_word_indices(prediction.word_offsets, slot)
            is_novel[row, word_indices] = slot.type in episode.novel_types
            if slot in predicted_slots and features[row, word_indices, _IS_UNSEEN_COLUMN].any():
                score_offsets[row, word_indices] = _NEW_VALUE_MARGIN

        masked_indices = find_unseen_fillers(analysis, lexicon)  # as in the detector
        masked_indices += _find_confident_slot_words(analysis, lexicon)
        masked_indices += range(word_count, MAX_WORD_COUNT)  # padding
        is_novel[row, masked_indices] = 0
        score_offsets[row, masked_indices] = MASKED_SCORE
    return ScorerDataset(
        features=torch.as_tensor(features),
        is_novel=torch.as_tensor(is_novel),
        score_offsets=torch.as_tensor(score_offsets),
        word_counts=torch.as_tensor([len(prediction.word_offsets) for _, prediction in traffic]),
        sampling_weights=_compute_sampling_weights(episode, [example for example, _ in traffic]),
    )


def concatenate_datasets(datasets: Sequence[ScorerDataset]) -> ScorerDataset:
    return ScorerDataset(*(torch.cat(tensors) for tensors in zip(*datasets, strict=True)))


def _find_confident_slot_words(analysis: AnalyzedPredictions, lexicon: Lexicon) -> list[int]:
    indices: list[int] = []
    for slot in analysis.slots:
        is_outlier = slot.mean_distance >= _MIN_OUTLIER_DISTANCE and analysis.has_unseen_word(slot, lexicon)
        if slot.confidence >= (_MIN_EXCLUDED_OUTLIER_CONFIDENCE if is_outlier else _MIN_EXCLUDED_CONFIDENCE):
            indices += slot.word_indices
    return indices


def _compute_sampling_weights(episode: Episode, examples: Sequence[Example]) -> Tensor:
    """Weight each example by its rarest novel type, so that rare types are sampled more often."""
    types_by_example = [{slot.type for slot in episode.get_novel_slots(example)} for example in examples]
    utterance_counts = Counter(slot_type for slot_types in types_by_example for slot_type in slot_types)
    weight_by_type = {
        slot_type: min((_REFERENCE_TYPE_UTTERANCE_COUNT / count) ** 0.5, _MAX_SAMPLING_WEIGHT)
        for slot_type, count in utterance_counts.items()
    }
    weights = [
        max(map(weight_by_type.__getitem__, slot_types), default=1.0) for slot_types in types_by_example
    ]
    return torch.as_tensor(weights)
