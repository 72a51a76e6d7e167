"""Hyperparameters of the span tagger's training."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class TaggerConfig:
    layer_count: int = 4
    """The number of the encoder's layers that are used, starting with the lowest."""

    step_count: int = 2_400
    batch_size: int = 32
    encoder_learning_rate: float = 1.3e-4
    head_learning_rate: float = 1e-3
    warmup_ratio: float = 0.06
    seed: int = 0

    catalog_ratio: float = 0.35
    """The fraction of the examples that is generated from the catalog."""
    token_replacement_rate: float = 0.15
    """The fraction of the values' tokens that is replaced at random, so that context alone identifies a value."""
    type_weight: float = 0.5
    """The weight of the type loss. The tag loss has weight 1."""


DEFAULT_TAGGER_CONFIG = TaggerConfig()
