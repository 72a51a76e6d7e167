"""Fits a model's novelty scorer to what the worker has found in the traffic.

The worker sees more than the service can: the span tagger's output, and each span's neighbors in the traffic. The
scorer learns to reproduce its result from the word features and from a few projections of the hidden states.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from slotscout.inference.predictor import Prediction
from slotscout.novelty.analysis import analyze_predictions
from slotscout.novelty.detector import find_masked_words
from slotscout.novelty.feature_names import FEATURE_NAMES, WORD_FEATURE_NAMES
from slotscout.novelty.features import FeatureExtractor
from slotscout.novelty.scorer import ScorerWeights, concatenate_states
from slotscout.pipeline.parser import Parser
from slotscout.text.spans import Span
from slotscout.text.words import get_word_indices
from slotscout_training.novelty.scorer_network import (
    MASKED_SCORE,
    ScorerParameters,
    compute_crf_loss,
    round_rows,
    score_words,
)

# The probability that a span is a value of a type that the model lacks. The spans do not overlap.
NovelSpans = Mapping[Span, float]

_STATE_FEATURE_COUNT = 16
_STEP_COUNT = 250
_TRAFFIC_BATCH_SIZE = 52
# Training examples show that in-scope text is not novel, even if the traffic has none.
_EXAMPLE_BATCH_SIZE = 12
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.1
_STATE_DROPOUT_RATE = 0.2
_PROJECTION_INIT_STD = 0.03
# The rest of a longer utterance is not trained on.
_MAX_WORD_COUNT = 32


class _Words(NamedTuple):
    """The words of all utterances as one sequence. The last row is padding."""

    features: Tensor  # [word, feature]
    states: Tensor  # [word, 2 * hidden + 1], centered
    score_offsets: Tensor  # [word]: `MASKED_SCORE` or 0
    targets: Tensor  # [word]: the probability of the word's span
    span_starts: Tensor  # [word]: the row of the first word of its span


def distill_scorer(
    parser: Parser,
    traffic: Sequence[tuple[Prediction, NovelSpans]],
    example_predictions: Sequence[Prediction],
) -> ScorerWeights:
    """Fine-tune the scorer of `parser`, which must be adapted. All predictions must have hidden states."""
    weights = parser.manifest.scorer_weights
    labeled_predictions = [*traffic, *((prediction, {}) for prediction in example_predictions)]
    words, word_rows, mean_state = _collect_words(parser, labeled_predictions)

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        feature_weights = torch.tensor([weights.feature_weights[name] for name in FEATURE_NAMES])
        feature_weights = functional.pad(feature_weights, (0, 0, 0, _STATE_FEATURE_COUNT))
        parameters = ScorerParameters(feature_weights, torch.tensor(weights.hidden_weights))
        projection = _PROJECTION_INIT_STD * torch.randn(len(mean_state), _STATE_FEATURE_COUNT)
        _fit_parameters(
            parameters, projection, words, _sample_batches(word_rows, len(traffic), len(words.targets) - 1)
        )

    named_weights, state_weights = parameters.feature_weights.detach().split(
        [len(FEATURE_NAMES), _STATE_FEATURE_COUNT]
    )
    # The service does not center the states.
    named_weights[FEATURE_NAMES.index(WORD_FEATURE_NAMES.bias)] -= (
        mean_state @ projection.detach() @ state_weights
    )
    return weights.model_copy(
        update={
            "feature_weights": dict(zip(FEATURE_NAMES, round_rows(named_weights), strict=True)),
            "hidden_weights": round_rows(parameters.hidden_weights),
            "state_projection": round_rows(projection.T, decimals=4),
            "state_weights": round_rows(state_weights),
            # The scorer has learned probabilities, so the packaged scaling would inflate them.
            "confidence_slope": 1.0,
            "confidence_bias": 0.0,
        }
    )


def _collect_words(
    parser: Parser, labeled_predictions: Sequence[tuple[Prediction, NovelSpans]]
) -> tuple[_Words, Tensor, Tensor]:
    """Return the words, each utterance's rows [utterance, word] padded with the last row, and the mean state."""
    analysis = analyze_predictions([prediction for prediction, _ in labeled_predictions], parser.labels)
    padding_row = len(analysis.words)
    features = np.pad(FeatureExtractor(parser.lexicon).extract_features(analysis), ((0, 1), (0, 0)))
    states = np.zeros((padding_row + 1, concatenate_states(labeled_predictions[0][0]).shape[1]), np.float32)
    targets = np.zeros(padding_row + 1, np.float32)
    span_starts = np.arange(padding_row + 1)
    word_rows = np.full((len(labeled_predictions), _MAX_WORD_COUNT), padding_row)
    for rows, word_slice, (prediction, spans) in zip(
        word_rows, analysis.word_slices, labeled_predictions, strict=True
    ):
        trained_rows = range(word_slice.start, word_slice.stop)[:_MAX_WORD_COUNT]
        rows[: len(trained_rows)] = trained_rows
        states[word_slice] = concatenate_states(prediction)
        for span, probability in spans.items():
            indices = word_slice.start + np.array(get_word_indices(prediction.word_offsets, span), int)
            targets[indices], span_starts[indices] = probability, indices[:1]

    mean_state = states.sum(0) / sum(len(prediction.word_offsets) for prediction, _ in labeled_predictions)
    states[:padding_row] -= mean_state
    masked_rows = [*find_masked_words(analysis, parser.lexicon), padding_row]
    score_offsets = np.zeros_like(targets)
    score_offsets[masked_rows], targets[masked_rows] = MASKED_SCORE, 0
    words = _Words(*map(torch.from_numpy, (features, states, score_offsets, targets, span_starts)))
    return words, torch.from_numpy(word_rows), torch.from_numpy(mean_state)


def _sample_batches(word_rows: Tensor, traffic_count: int, padding_row: int) -> Iterator[Tensor]:
    """Yield the rows [utterance, word] of each batch. The utterances from `traffic_count` on are examples."""
    for _ in range(_STEP_COUNT):
        traffic_indices = torch.randint(traffic_count, (_TRAFFIC_BATCH_SIZE,))
        example_indices = torch.randint(traffic_count, len(word_rows), (_EXAMPLE_BATCH_SIZE,))
        rows = word_rows[torch.cat([traffic_indices, example_indices])]
        yield rows[:, : max(int((rows != padding_row).sum(1).max()), 1)]


def _fit_parameters(
    parameters: ScorerParameters, projection: Tensor, words: _Words, batches: Iterator[Tensor]
) -> None:
    """Train `parameters` and `projection` in place. Each step draws the spans' labels from their probabilities."""
    tensors = [tensor.requires_grad_() for tensor in (*parameters, projection)]
    optimizer = torch.optim.AdamW(tensors, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    scheduler = torch.optim.lr_scheduler.LinearLR(
        optimizer, start_factor=1, end_factor=0, total_iters=_STEP_COUNT
    )
    for rows in batches:
        # One mask for the whole batch costs far fewer random numbers.
        dropped_projection = projection * functional.dropout(
            torch.ones(len(projection), 1), _STATE_DROPOUT_RATE
        )
        features = torch.cat([words.features[rows], words.states[rows] @ dropped_projection], -1)
        is_novel = torch.rand(len(words.targets))[words.span_starts[rows]] < words.targets[rows]
        losses = compute_crf_loss(
            score_words(features, parameters), words.score_offsets[rows], is_novel.float()
        )
        optimizer.zero_grad()
        losses.mean().backward()
        optimizer.step()
        scheduler.step()
