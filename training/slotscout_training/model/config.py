"""Hyperparameters of network training."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    # Step count: see `compute_step_count`.
    batch_size: int = 16
    min_step_count: int = 300
    max_epoch_count: int = 20
    steps_per_sqrt_example_count: int = 40

    # Optimizer. The encoder's rate is for a MiniLM-sized encoder, and is scaled down for larger ones.
    encoder_learning_rate: float = 3e-4
    head_learning_rate: float = 2e-3
    # Multiplies the encoder's rate when training continues from a teacher model.
    incremental_learning_rate_factor: float = 0.5
    warmup_ratio: float = 0.08
    max_gradient_norm: float = 1.0
    # The `threshold_ratio` of `sample_window_gradients`. With 0, the backward pass computes every window.
    gradient_sampling_ratio: float = 1.0

    # Loss weights. The intent loss and the query loss have weight 1.
    word_weight: float = 3.0
    contrastive_weight: float = 0.1
    contrastive_temperature: float = 0.1
    distillation_weight: float = 0.5
    # Within the query loss, the weight of a query without a gold span. A matched query has weight 1.
    unmatched_query_weight: float = 0.1

    # Standard deviation of the Gaussian noise that is added to the slot queries at each step.
    query_noise: float = 0.1

    # Augmentation: the probability of swapping a slot's value, and of adding filler words to an example.
    value_swap_rate: float = 0.25
    filler_rate: float = 0.06

    # Examples that are generated from lookup values. A ratio is relative to the other examples in a batch.
    examples_per_lookup_value: int = 16
    max_examples_per_lookup: int = 2_000
    # The ratio if every slot's type has a lookup table. It falls with the share of such slots.
    lookup_sampling_ratio: float = 0.4
    # The ratio for each ambiguous value, and the limit for all of them.
    ambiguous_value_sampling_ratio: float = 0.025
    max_ambiguous_sampling_ratio: float = 0.2


DEFAULT_TRAINING_CONFIG = TrainingConfig()
