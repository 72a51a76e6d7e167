"""The geometry of the report's plots. The template draws them as SVG."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from slotscout.domain.error_analysis import ConfidenceBin, Confusion, ErrorAnalysis

_MIN_CELL_OPACITY = 0.14
_MAX_CELL_OPACITY = 0.6


class MatrixCell(NamedTuple):
    row: int
    column: int
    confusion: Confusion
    opacity: float


@dataclass(frozen=True)
class MatrixPlot:
    """A confusion matrix whose rows are the expected `intents`, and whose columns are the predicted ones."""

    intents: list[str]
    cells: list[MatrixCell]


class HistogramBar(NamedTuple):
    """A bin, with the lengths of its two bars as fractions of the longest of their kind."""

    confidence_bin: ConfidenceBin
    correct_length: float
    incorrect_length: float


def build_matrix_plot(analysis: ErrorAnalysis, max_intent_count: int) -> MatrixPlot:
    """Return the matrix of all intents if they fit, or else of the intents of the largest confusions."""
    intents = set(analysis.scores_by_intent)
    if len(intents) > max_intent_count:
        intents = set()
        for confusion in analysis.confusions:
            if len(intents | {confusion.expected, confusion.predicted}) <= max_intent_count:
                intents |= {confusion.expected, confusion.predicted}
    indices = {intent: index for index, intent in enumerate(sorted(intents))}

    # The diagonal and the errors are shaded on separate scales, because errors are few.
    max_counts: Counter[bool] = Counter()
    for expected, predicted, count in analysis.confusion_matrix:
        max_counts[expected == predicted] = max(max_counts[expected == predicted], count)
    cells = []
    for confusion in analysis.confusion_matrix:
        expected, predicted, count = confusion
        if expected in indices and predicted in indices:
            intensity = math.sqrt(count / max_counts[expected == predicted])
            opacity = _MIN_CELL_OPACITY + intensity * (_MAX_CELL_OPACITY - _MIN_CELL_OPACITY)
            cells.append(MatrixCell(indices[expected], indices[predicted], confusion, round(opacity, 2)))
    return MatrixPlot(list(indices), cells)


def build_histogram_bars(bins: Sequence[ConfidenceBin]) -> list[HistogramBar]:
    """Return a bar for each bin, or none if all are empty."""
    max_correct_count = max(confidence_bin.correct_count for confidence_bin in bins)
    max_incorrect_count = max(confidence_bin.incorrect_count for confidence_bin in bins)
    if not max_correct_count and not max_incorrect_count:
        return []
    return [
        HistogramBar(
            confidence_bin,
            correct_length=confidence_bin.correct_count / max(max_correct_count, 1),
            incorrect_length=confidence_bin.incorrect_count / max(max_incorrect_count, 1),
        )
        for confidence_bin in bins
    ]
