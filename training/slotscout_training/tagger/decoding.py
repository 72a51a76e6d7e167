"""Turns the tag probabilities of single words into the probabilities of spans."""

from typing import NamedTuple

from slotscout_training.tagger.network import Tag

_MAX_SPAN_WORD_COUNT = 12
# Keeps the product over a window's words from underflowing.
_MIN_OUTSIDE_PROBABILITY = 1e-4
_MIN_PREFIX_PROBABILITY = 1e-6


class Marginals(NamedTuple):
    span_probabilities: dict[range, float]
    """By word indices, the probability that these words are exactly one value. Negligible spans are omitted."""
    value_probabilities: list[float]
    """For each word, the probability that it is part of a value."""


def compute_marginals(tag_probabilities: list[list[float]]) -> Marginals:
    """Sum over the well-formed tag sequences, given each word's probability [word][tag]."""
    word_count = len(tag_probabilities)
    outside = [max(row[Tag.OUTSIDE], _MIN_OUTSIDE_PROBABILITY) for row in tag_probabilities]
    potentials = [_score_spans(tag_probabilities, start) for start in range(word_count)]

    # The total probabilities of the sequences that have a span boundary at each index, before and after it.
    forward = [1.0] + [0.0] * word_count
    for start in range(word_count):
        forward[start + 1] += forward[start] * outside[start]
        for stop, potential in potentials[start].items():
            forward[stop] += forward[start] * potential
    backward = [0.0] * word_count + [1.0]
    for start in reversed(range(word_count)):
        backward[start] = outside[start] * backward[start + 1]
        backward[start] += sum(potential * backward[stop] for stop, potential in potentials[start].items())

    total = backward[0]
    return Marginals(
        span_probabilities={
            range(start, stop): forward[start] * potential * backward[stop] / total
            for start in range(word_count)
            for stop, potential in potentials[start].items()
        },
        value_probabilities=[
            1 - forward[index] * outside[index] * backward[index + 1] / total for index in range(word_count)
        ],
    )


def _score_spans(tag_probabilities: list[list[float]], start: int) -> dict[int, float]:
    """Return the product of the tag probabilities of each span that begins at `start`, by its stop index."""
    potentials = {start + 1: tag_probabilities[start][Tag.SINGLE]}
    prefix_probability = tag_probabilities[start][Tag.BEGIN]
    for index in range(start + 1, min(start + _MAX_SPAN_WORD_COUNT, len(tag_probabilities))):
        if prefix_probability < _MIN_PREFIX_PROBABILITY:
            break
        potentials[index + 1] = prefix_probability * tag_probabilities[index][Tag.END]
        prefix_probability *= tag_probabilities[index][Tag.INSIDE]
    return potentials
