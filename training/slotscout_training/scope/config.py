"""Hyperparameters of out-of-scope detection. They were tuned on the dev sets of random draws of intents."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ScopeConfig:
    lexical_weight: float = 0.65
    """The share of the words' own embeddings in a sentence vector. The last layer has the rest."""

    kernel_sharpness: float = 2.0
    """The kernel of two sentence vectors is `exp(kernel_sharpness * (cosine - 1))`."""
    ridge: float = 0.1
    landmarks_per_intent: int = 12
    landmark_count_range: tuple[int, int] = (512, 768)
    """The number of vectors that a text is compared with, which determines the cost of a parse."""
    max_example_count: int = 8_000
    random_example_count: int = 180
    """Out-of-scope random texts. Without them, a bot with few intents gives any text a high score."""

    # The score at which a text is as likely in scope as not. It rises with the log of the number of distinct
    # phrasings per intent, because an in-scope text is then more likely to resemble one of them.
    phrasing_counts: tuple[int, int] = (20, 90)
    boundaries: tuple[float, float] = (0.53, 0.78)
    slot_word_discount: float = 0.28
    """Times the share of words that are in slots, it lowers the boundary: a new value is no sign of a new subject."""
    max_validation_rejection_rate: float = 0.15
    """The boundary is lowered until it rejects at most this share of the correctly classified validation examples."""
    min_validation_count: int = 100
    """With fewer such examples, their scores are too noisy to lower it."""
    scope_slope: float = 10.0
    """The change in the log odds of being in scope for each unit of score."""

    # An intent's logit, given that the text is in scope, is a weighted sum of its score and the intent head's logit.
    score_weight: float = 8.0
    head_weight: float = 0.15


DEFAULT_SCOPE_CONFIG = ScopeConfig()
