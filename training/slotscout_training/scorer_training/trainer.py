"""The training loop of the novelty scorer."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import torch
from torch import Tensor
from torch.nn import functional

from slotscout.novelty.feature_names import (
    FEATURE_NAMES,
    TRAFFIC_FEATURE_NAMES,
    WORD_FEATURE_NAMES,
    get_required_feature_names,
)
from slotscout.novelty.scorer import CONTEXT_SIZE, SCORE_COUNT, ScorerWeights
from slotscout_training.novelty.scorer_network import (
    ScorerParameters,
    compute_crf_loss,
    merge_ensemble,
    round_rows,
    score_words,
)
from slotscout_training.scorer_training.config import SEED, ScorerConfig
from slotscout_training.scorer_training.dataset import MAX_WORD_COUNT, ScorerDataset, concatenate_datasets

# A batch has utterances whose word counts lie between two consecutive bounds.
_LENGTH_BUCKET_BOUNDS = (0, 7, 10, 14, MAX_WORD_COUNT)
# Log ratios have a wider range than the other features, so training divides them by this.
_TRAFFIC_FEATURE_SCALE = 2.0
_FEATURE_WEIGHT_INIT_STD = 0.05
_HIDDEN_WEIGHT_INIT_STD = 0.1
_INITIAL_BIAS = -1.5


def train_scorer(datasets: Sequence[ScorerDataset], config: ScorerConfig) -> ScorerWeights:
    """Train an ensemble of scorers, and merge it into one.

    Features that `config` omits get zero weights. The confidence scaling is the identity: see
    `fit_confidence_scaling`.
    """
    dataset = concatenate_datasets(datasets)
    columns = [FEATURE_NAMES.index(name) for name in config.feature_names]
    scales = torch.tensor(
        [_TRAFFIC_FEATURE_SCALE if name in TRAFFIC_FEATURE_NAMES else 1.0 for name in config.feature_names]
    )
    scaled_dataset = dataset._replace(features=dataset.features[..., columns] / scales)
    members = [_train_member(scaled_dataset, config, SEED + index) for index in range(config.ensemble_size)]
    merged = merge_ensemble(members)
    unscaled = merged._replace(feature_weights=merged.feature_weights / scales[:, None])
    return convert_to_scorer_weights(unscaled, config.feature_names)


def convert_to_scorer_weights(parameters: ScorerParameters, feature_names: Sequence[str]) -> ScorerWeights:
    """Round `parameters`, whose rows are those of `feature_names`, and add zero rows for omitted features."""
    rows = dict(zip(feature_names, round_rows(parameters.feature_weights), strict=True))
    zero_row = (0.0,) * parameters.feature_weights.shape[1]
    return ScorerWeights(
        feature_weights={
            name: rows.get(name, zero_row) for name in get_required_feature_names(feature_names)
        },
        hidden_weights=round_rows(parameters.hidden_weights),
        confidence_slope=1,
        confidence_bias=0,
    )


def _train_member(dataset: ScorerDataset, config: ScorerConfig, seed: int) -> ScorerParameters:
    """Train one scorer. The features of `dataset` must be those of `config.feature_names`."""
    torch.manual_seed(seed)
    bias_index = config.feature_names.index(WORD_FEATURE_NAMES.bias)
    parameters = _initialize_parameters(config, bias_index)
    optimizer = torch.optim.AdamW(list(parameters), config.learning_rate, weight_decay=config.weight_decay)
    scheduler = torch.optim.lr_scheduler.LinearLR(
        optimizer, start_factor=1, end_factor=0, total_iters=config.step_count
    )
    for rows, words in islice(_sample_batches(dataset, config.batch_size), config.step_count):
        # A feature is dropped for all words of an utterance. The bias is never dropped.
        mask_shape = (config.batch_size, 1, len(config.feature_names))
        dropout_mask = functional.dropout(torch.ones(mask_shape), config.feature_dropout)
        dropout_mask[..., bias_index] = 1
        scores = score_words(dataset.features[rows, words] * dropout_mask, parameters)
        losses = compute_crf_loss(scores, dataset.score_offsets[rows, words], dataset.is_novel[rows, words])
        optimizer.zero_grad()
        losses.mean().backward()
        optimizer.step()
        scheduler.step()
    return ScorerParameters(parameters.feature_weights.detach(), parameters.hidden_weights.detach())


def _initialize_parameters(config: ScorerConfig, bias_index: int) -> ScorerParameters:
    row_length = SCORE_COUNT + CONTEXT_SIZE * config.hidden_unit_count
    feature_weights = torch.randn(len(config.feature_names), row_length) * _FEATURE_WEIGHT_INIT_STD
    feature_weights[bias_index, :SCORE_COUNT] = _INITIAL_BIAS
    hidden_weights = torch.randn(config.hidden_unit_count, SCORE_COUNT) * _HIDDEN_WEIGHT_INIT_STD
    return ScorerParameters(feature_weights.requires_grad_(), hidden_weights.requires_grad_())


def _sample_batches(dataset: ScorerDataset, batch_size: int) -> Iterator[tuple[Tensor, slice]]:
    """Yield batches of utterances of similar length endlessly, as row indices and a slice of the word axis."""
    rows_by_bucket = [
        ((lower_bound < dataset.word_counts) & (dataset.word_counts <= upper_bound)).nonzero()[:, 0]
        for lower_bound, upper_bound in pairwise(_LENGTH_BUCKET_BOUNDS)
    ]
    bucket_weights = torch.stack([dataset.sampling_weights[rows].sum() for rows in rows_by_bucket])
    while True:
        bucket_index = int(bucket_weights.multinomial(1))
        rows = rows_by_bucket[bucket_index]
        sampled_indices = dataset.sampling_weights[rows].multinomial(batch_size, replacement=True)
        yield rows[sampled_indices], slice(_LENGTH_BUCKET_BOUNDS[bucket_index + 1])
