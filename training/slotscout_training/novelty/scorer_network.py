"""The novelty scorer and its CRF loss in PyTorch. They mirror `Scorer` and `BinaryCRF`, which serve in NumPy."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from slotscout.novelty.scorer import CONTEXT_SIZE, SCORE_COUNT

# An inside score that keeps a word out of every span.
MASKED_SCORE: Final = -1e4
# The decimal places of stored weights.
WEIGHT_DECIMALS: Final = 3


class ScorerParameters(NamedTuple):
    """The scorer's weight matrices, in the layout of the fields of `ScorerWeights`."""

    feature_weights: Tensor  # [feature, 3 + 3 * hidden unit]
    hidden_weights: Tensor  # [hidden unit, 3]


def score_words(features: Tensor, parameters: ScorerParameters) -> Tensor:
    """Map `features` [utterance, word, feature] to the inside, start and end scores [utterance, word, 3]."""
    projections = features @ parameters.feature_weights
    hidden_inputs = projections[..., SCORE_COUNT:].unflatten(
        -1, (CONTEXT_SIZE, len(parameters.hidden_weights))
    )
    to_same_word, to_next_word, to_previous_word = hidden_inputs.unbind(-2)
    # Padding one end of the word axis and cropping the other shifts it by one word.
    from_previous_word = functional.pad(to_next_word, (0, 0, 1, -1))
    from_next_word = functional.pad(to_previous_word, (0, 0, -1, 1))
    hidden = (to_same_word + from_previous_word + from_next_word).relu()
    scores: Tensor = projections[..., :SCORE_COUNT] + hidden @ parameters.hidden_weights
    return scores


def compute_crf_loss(scores: Tensor, score_offsets: Tensor, is_novel: Tensor) -> Tensor:
    """Return the negative log-likelihood [utterance] of the gold spans.

    `scores` has shape [utterance, word, 3]. `score_offsets` [utterance, word] is added to the inside scores,
    and `is_novel` is 1 for a word in a gold span and otherwise 0.
    """
    inside_scores, start_scores, end_scores = scores.unbind(-1)
    inside_scores = inside_scores + score_offsets
    padded_labels = functional.pad(is_novel, (1, 1))
    follows_outside_word = 1 - padded_labels[:, :-2]
    precedes_outside_word = 1 - padded_labels[:, 2:]
    word_scores = inside_scores + follows_outside_word * start_scores + precedes_outside_word * end_scores
    gold_score = (is_novel * word_scores).sum(1)

    # The forward algorithm, in log space. The three totals are over the labelings of a prefix whose last word
    # is outside a span, is inside a span, and ends a span.
    outside = torch.zeros(len(scores))
    inside = ended = outside + MASKED_SCORE
    for inside_score, start_score, end_score in zip(
        inside_scores.T, start_scores.T, end_scores.T, strict=True
    ):
        outside, inside = outside.logaddexp(ended), (outside + start_score).logaddexp(inside) + inside_score
        ended = inside + end_score
    return outside.logaddexp(ended) - gold_score


def merge_ensemble(members: Sequence[ScorerParameters]) -> ScorerParameters:
    """Return one scorer that has the hidden units of all `members`, and computes the mean of their scores."""
    linear_weights = torch.stack([member.feature_weights[:, :SCORE_COUNT] for member in members]).mean(0)
    weights_by_context = [
        member.feature_weights[:, SCORE_COUNT:].unflatten(1, (CONTEXT_SIZE, -1)) for member in members
    ]
    hidden_input_weights = torch.cat(weights_by_context, -1).flatten(1)
    return ScorerParameters(
        feature_weights=torch.cat([linear_weights, hidden_input_weights], 1),
        hidden_weights=torch.cat([member.hidden_weights for member in members]) / len(members),
    )


def round_rows(matrix: Tensor, decimals: int = WEIGHT_DECIMALS) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(round(weight, decimals) for weight in row) for row in matrix.tolist())
