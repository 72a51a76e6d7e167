"""A linear-chain conditional random field (CRF) in which each word is inside a span or outside."""

import math
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Scores are clipped to this magnitude, so that products of their exponentials stay finite.
_MAX_ABSOLUTE_SCORE = 25


class SpanOdds(NamedTuple):
    """A span, and the odds that it is exactly right."""

    word_indices: range
    odds: float


class BinaryCRF:
    """Computes word and span marginals with the forward-backward algorithm.

    The score of a labeling is the sum of the inside scores of all words in spans, plus the start and end
    scores of each span. All quantities are odds against the outside state, so they need no normalization.

    Attributes:
        inside_odds: For each word, the odds that it is in a span.
    """

    def __init__(self, scores: NDArray[np.floating], masked_indices: Iterable[int] = ()) -> None:
        """`scores` [word, 3] has the inside, start and end scores. No span contains a masked word."""
        clipped_scores = np.minimum(np.maximum(scores, -_MAX_ABSOLUTE_SCORE), _MAX_ABSOLUTE_SCORE)
        inside_potentials, start_potentials, end_potentials = np.exp(clipped_scores).T.tolist()
        for index in masked_indices:
            inside_potentials[index] = 0
        word_count = len(inside_potentials)
        self.inside_odds = [0.0] * word_count
        # Given that a word is in a span: the odds that the span extends past it to the left, and to the right.
        self._left_extension_odds = [0.0] * word_count
        self._right_extension_odds = [0.0] * word_count

        forward_odds = []
        odds = span_ended_odds = 0.0
        for index in range(word_count):
            self._left_extension_odds[index] = odds / start_potentials[index]
            odds = (start_potentials[index] + odds) * inside_potentials[index] / (1 + span_ended_odds)
            span_ended_odds = odds * end_potentials[index]
            forward_odds.append(odds)

        continuation_odds = span_starts_odds = 0.0
        for index in reversed(range(word_count)):
            self._right_extension_odds[index] = continuation_odds / end_potentials[index]
            backward_odds = (end_potentials[index] + continuation_odds) / (1 + span_starts_odds)
            continuation_odds = backward_odds * inside_potentials[index]
            span_starts_odds = continuation_odds * start_potentials[index]
            self.inside_odds[index] = forward_odds[index] * backward_odds

    def find_spans(self, min_odds: float) -> list[SpanOdds]:
        """Return the most probable span around each peak of `inside_odds`, highest odds first.

        Every span has odds above `min_odds`, and no two spans overlap or are adjacent.
        """
        peak_indices = [index for index, odds in enumerate(self.inside_odds) if odds > min_odds]
        spans = []
        blocked_indices: set[int] = set()
        for peak_index in sorted(peak_indices, key=self.inside_odds.__getitem__, reverse=True):
            if peak_index in blocked_indices:
                continue
            span = self._expand_peak(peak_index)
            if span.odds > min_odds and blocked_indices.isdisjoint(span.word_indices):
                spans.append(span)
            blocked_indices.update(range(span.word_indices.start - 1, span.word_indices.stop + 1))
        return sorted(spans, key=lambda span: -span.odds)

    def _expand_peak(self, peak_index: int) -> SpanOdds:
        """Return the most probable span that contains the word at `peak_index`."""
        first, first_probability = _find_boundary(self._left_extension_odds, peak_index, step=-1)
        last, last_probability = _find_boundary(self._right_extension_odds, peak_index, step=1)
        # The two boundaries are independent, given that the peak is in a span.
        boundary_probability = first_probability * last_probability
        odds = boundary_probability / (1 / self.inside_odds[peak_index] + max(1 - boundary_probability, 0))
        return SpanOdds(range(first, last + 1), odds)


def compute_max_span_logit(scores: NDArray[np.floating], masked_indices: Container[int] = ()) -> float:
    """Return an upper bound on the log-odds of every span of a `BinaryCRF`, in a fraction of the CRF's time.

    Removing a span from a labeling leaves a valid labeling, so a span's log-odds are at most its own score. The
    highest score is that of a maximum subarray. Clipping is skipped where it could only lower a score.
    """
    max_logit = open_span_score = -math.inf
    for index, (inside, start, end) in enumerate(np.maximum(scores, -_MAX_ABSOLUTE_SCORE).tolist()):
        if index in masked_indices:
            open_span_score = -math.inf
            continue
        open_span_score = (start if start > open_span_score else open_span_score) + inside
        if open_span_score + end > max_logit:
            max_logit = open_span_score + end
    return max_logit


def _find_boundary(extension_odds: Sequence[float], index: int, step: int) -> tuple[int, float]:
    """Return the most probable final word of a span that grows from `index` by `step`, and its probability."""
    best_index, best_probability = index, 0.0
    reach_probability = 1.0  # that the span extends at least to `index`
    while reach_probability > best_probability:
        stop_probability = reach_probability / (1 + extension_odds[index])
        if stop_probability > best_probability:
            best_index, best_probability = index, stop_probability
        reach_probability *= extension_odds[index] / (1 + extension_odds[index])
        index += step
    return best_index, best_probability
