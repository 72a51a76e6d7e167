"""Hyperparameters of discovery."""

from dataclasses import dataclass

# An utterance counts as in scope from this probability on.
MIN_SCOPE_PROBABILITY = 0.5


@dataclass(frozen=True)
class DiscoveryConfig:
    """Hyperparameters of candidate extraction, clustering and proposal selection."""

    max_searched_utterances: int = 30_000
    """Only the newest utterances are searched for slot values. A retrain learns from no more than these."""
    min_confidence: float = 0.12
    """A candidate is clustered only if it is a value of a new type with this probability."""
    max_clustered_spans: int = 4_000
    min_cluster_similarity: float = 0.35
    """Average linkage merges two clusters if the mean cosine similarity of their points is at least this."""

    min_utterance_count: int = 4
    """A cluster is proposed only if it occurs in this many distinct normalized utterances."""
    max_proposal_count: int = 200

    low_intent_confidence: float = 0.7
    """An utterance whose intent has a lower confidence is a candidate for an intent proposal, even if in scope."""
    max_intent_candidate_count: int = 10_000
    """Only the most frequent candidates are clustered, because each needs a pass through the pretrained encoder."""

    auto_approve_min_utterance_count: int = 20
    auto_approve_min_confidence: float = 0.7
    """Applies to the mean confidence of a cluster's mentions."""

    chunk_size: int = 2_000
    """The number of predictions that are held in memory at a time."""


DEFAULT_DISCOVERY_CONFIG = DiscoveryConfig()
