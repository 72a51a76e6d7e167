"""Moves the boundaries of propagated slots to the conventions that the admin's examples follow.

Whether "Ann Lee" is one name, or "in two days" includes its preposition, differs from bot to bot. For each type, a
regression on the frozen layer's word states learns which words are inside and which are just outside.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from slotscout.domain.examples import Example
from slotscout.inference.predictor import Predictor
from slotscout.text.spans import Slot, remove_overlaps
from slotscout.text.words import get_word_indices
from slotscout_training.discovery.example_selection import select_examples
from slotscout_training.discovery.kernel_ridge import predict_kernel_ridge
from slotscout_training.discovery.vectors import Vectors, l2_normalize

# A boundary moves outward by at most this many words.
MARGIN_WORD_COUNT = 3
# A word's target is 0.5 inside a slot and -0.5 outside. Its score starts with this much for its current side.
_PRIOR_SCORE = 0.15
_RIDGE = 0.2
_MAX_REFERENCES_PER_TYPE = 60


class _Window(NamedTuple):
    """The words of a slot, and those of its margins."""

    example_index: int
    word_offsets: Sequence[tuple[int, int]]
    word_states: Vectors
    is_inside: Vectors  # [word]: 1 or 0


def refine_boundaries(
    examples: Sequence[Example], references: Sequence[Example], predictor: Predictor
) -> list[list[Slot]]:
    """Return the slots of each of `examples`, with boundaries like those of their type in `references`."""
    reference_windows = _collect_windows(select_examples(references, _MAX_REFERENCES_PER_TYPE), predictor)
    slots_by_example: list[list[Slot]] = [[] for _ in examples]
    for slot_type, windows in _collect_windows(examples, predictor).items():
        scores_by_window = _score_words(windows, reference_windows.get(slot_type, ()))
        for window, scores in zip(windows, scores_by_window, strict=True):
            first, last = select_words(scores.tolist(), np.flatnonzero(window.is_inside).tolist())
            slot = Slot(window.word_offsets[first][0], window.word_offsets[last][1], slot_type)
            slots_by_example[window.example_index].append(slot)
    # The parts of one value can grow into each other.
    return [
        remove_overlaps(sorted(slots, key=lambda slot: slot.start - slot.end)) for slots in slots_by_example
    ]


def select_words(scores: Sequence[float], current_indices: Sequence[int]) -> tuple[int, int]:
    """Return the first and last index of the run with the highest total score that overlaps `current_indices`."""
    totals = [0, *accumulate(scores)]
    runs = (
        (first, last)
        for first in range(current_indices[-1] + 1)
        for last in range(max(first, current_indices[0]), len(scores))
    )
    return max(runs, key=lambda run: totals[run[1] + 1] - totals[run[0]])


def _collect_windows(examples: Sequence[Example], predictor: Predictor) -> Mapping[str, list[_Window]]:
    windows_by_type = defaultdict(list)
    predictions = replace(predictor, with_hidden_states=True).predict_utterances(examples)
    for example_index, (example, prediction) in enumerate(zip(examples, predictions, strict=True)):
        for slot in example.slots:
            if indices := get_word_indices(prediction.word_offsets, slot):
                words = slice(max(indices.start - MARGIN_WORD_COUNT, 0), indices.stop + MARGIN_WORD_COUNT)
                is_inside = np.array(
                    [index in indices for index in range(len(prediction.word_offsets))[words]], float
                )
                states = prediction.frozen_hidden_states[words].astype(np.float16)
                windows_by_type[slot.type].append(
                    _Window(example_index, prediction.word_offsets[words], states, is_inside)
                )
    return windows_by_type


def _score_words(windows: Sequence[_Window], references: Sequence[_Window]) -> list[Vectors]:
    """Return for each window how much its words are inside a slot, from about -0.5 to 0.5."""
    scores = 2 * _PRIOR_SCORE * (np.concatenate([window.is_inside for window in windows]) - 0.5)
    if references:
        reference_states = np.concatenate([window.word_states for window in references], dtype=np.float32)
        states = np.concatenate([window.word_states for window in windows], dtype=np.float32)
        origin = reference_states.mean(0)
        targets = np.concatenate([window.is_inside for window in references]) - 0.5
        scores += predict_kernel_ridge(
            l2_normalize(reference_states - origin),
            targets,
            np.full(len(targets), _RIDGE),
            l2_normalize(states - origin),
        )
    return np.split(scores, list(accumulate(len(window.is_inside) for window in windows[:-1])))
