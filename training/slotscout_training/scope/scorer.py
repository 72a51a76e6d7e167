"""Scores how well a text fits each intent, by kernel ridge regression on sentence vectors.

The regression's target is 1 for an example's own intent and 0 for the others. Unlike a softmax, all of its
outputs fall to 0 far from the examples.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from statistics import median
from typing import Self

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import Tensor, nn

from slotscout.domain.examples import Example
from slotscout.text.spans import Span
from slotscout.text.tokenizer import Tokenizer
from slotscout.text.words import find_word_offsets
from slotscout_training.model.network import NetworkInputs, NetworkOutputs, SlotNetwork
from slotscout_training.scope.config import DEFAULT_SCOPE_CONFIG, ScopeConfig
from slotscout_training.scope.random_texts import generate_random_examples
from slotscout_training.scope.sampling import sample_by_intent
from slotscout_training.scope.sentence_vectors import (
    SentencePooler,
    collect_sentence_views,
    normalize_vectors,
)

# The ONNX exporter names each node after the path of its module. This comes from `InferenceModule.intent_scorer`.
INTENT_SCORER_NODE_SCOPE = "/intent_scorer/"

# Subtracted from the log odds that a text is in scope, if the encoder can read none of it.
_UNREADABLE_PENALTY = 16.0
# Keeps the normal equations solvable if two landmarks are equal.
_JITTER = 1e-6
_K_MEANS_ITERATION_COUNT = 10


class IntentScorer(nn.Module):
    """Outputs, for each intent, the probability that a text is in scope and has that intent."""

    def __init__(
        self,
        pooler: SentencePooler,
        view_vectors: Tensor,
        targets: Tensor,
        boundary: float,
        config: ScopeConfig,
    ) -> None:
        """Fit `view_vectors` [example, view, hidden] to `targets` [example, intent]. See `ScopeConfig.boundaries`."""
        super().__init__()
        self.pooler = pooler
        self.boundary = boundary
        self._config = config
        self.view_means = nn.Buffer(view_vectors.mean(0))
        self.view_scales = nn.Buffer(
            torch.tensor([[config.lexical_weight], [1 - config.lexical_weight]]).sqrt()
        )

        vectors = self._join_views(view_vectors)
        landmark_count = int(
            np.clip(config.landmarks_per_intent * targets.shape[1], *config.landmark_count_range)
        )
        landmarks = _select_landmarks(vectors, targets, landmark_count)
        self.landmarks = nn.Buffer(config.kernel_sharpness * landmarks.T.contiguous())
        # The Nyström approximation, which is exact if every example is a landmark.
        kernel = self._compute_kernel(vectors).double()
        regularizer = config.ridge * self._compute_kernel(landmarks).double() + _JITTER * torch.eye(
            len(landmarks)
        )
        coefficients = torch.linalg.solve(kernel.T @ kernel + regularizer, kernel.T @ targets.double())
        self.coefficients = nn.Buffer(coefficients.float().contiguous())

    @classmethod
    def from_examples(
        cls,
        network: SlotNetwork,
        tokenizer: Tokenizer,
        examples: Iterable[Example],
        validation_examples: Sequence[Example] = (),
        config: ScopeConfig = DEFAULT_SCOPE_CONFIG,
    ) -> Self | None:
        """Fit a scorer to `examples`, of which those with an intent that `network` lacks are out of scope.

        Returns None if no example has one of the network's intents.
        """
        intents = network.labels.intents
        examples_by_intent = sample_by_intent(examples, config.max_example_count)
        in_scope_groups = [examples_by_intent[intent] for intent in intents if intent in examples_by_intent]
        if not in_scope_groups:
            return None
        sample = [example for group in examples_by_intent.values() for example in group]
        sample += generate_random_examples(tokenizer, sample, config.random_example_count, seed=0)
        pooler = SentencePooler(network, tokenizer)
        views = collect_sentence_views(network, pooler, tokenizer, sample)
        targets = torch.tensor([[example.intent == intent for intent in intents] for example in sample])
        boundary = _compute_boundary(in_scope_groups, config)
        scorer = cls(pooler, views.vectors, targets.float(), boundary, config)
        in_scope_examples = [example for example in validation_examples if example.intent in intents]
        if in_scope_examples:
            validation_views = collect_sentence_views(network, pooler, tokenizer, in_scope_examples)
            intent_ids = torch.tensor([intents.index(example.intent) for example in in_scope_examples])
            scorer.limit_rejections(validation_views.vectors, intent_ids)
        return scorer

    def limit_rejections(self, view_vectors: Tensor, intent_ids: Tensor) -> None:
        """Lower the boundary if it rejects too many of these held-out examples, as with many overlapping intents."""
        top_scores, top_ids = self._compute_scores(view_vectors).max(-1)
        correct_scores = top_scores[top_ids == intent_ids]
        if len(correct_scores) >= self._config.min_validation_count:
            self.boundary = min(
                self.boundary, correct_scores.quantile(self._config.max_validation_rejection_rate).item()
            )

    def forward(self, inputs: NetworkInputs, outputs: NetworkOutputs) -> Tensor:
        """Return the confidences [window, intent]."""
        config = self._config
        views = self.pooler(inputs, outputs)
        scores = self._compute_scores(views.vectors)
        scope_logits = config.scope_slope * (scores.amax(-1, keepdim=True) - self.boundary)
        scope_logits = scope_logits + _UNREADABLE_PENALTY * (views.is_readable - 1)
        intent_logits = config.score_weight * scores + config.head_weight * outputs.intent_logits
        confidences: Tensor = intent_logits.softmax(-1) / (1 + (-scope_logits).exp())
        return confidences

    def _compute_scores(self, view_vectors: Tensor) -> Tensor:
        """Return the regression's outputs [window, intent]."""
        return self._compute_kernel(self._join_views(view_vectors)) @ self.coefficients

    def _join_views(self, view_vectors: Tensor) -> Tensor:
        """Return unit vectors [window, view * hidden]. Centering removes what all of a bot's texts have in common."""
        return (normalize_vectors(view_vectors - self.view_means) * self.view_scales).flatten(1)

    def _compute_kernel(self, vectors: Tensor) -> Tensor:
        """Return the kernel [vector, landmark]."""
        return (vectors @ self.landmarks - self._config.kernel_sharpness).exp()


def _compute_boundary(example_groups: Collection[Sequence[Example]], config: ScopeConfig) -> float:
    """Return the score that separates in-scope from out-of-scope texts. Each group has one intent's examples."""
    phrasing_groups = [list(map(_remove_slot_values, group)) for group in example_groups]
    phrasing_count = median(len(set(phrasings)) for phrasings in phrasing_groups)
    boundary = np.interp(math.log(phrasing_count), np.log(config.phrasing_counts), config.boundaries)

    word_count = sum(len(find_word_offsets(example.text)) for group in example_groups for example in group)
    non_slot_count = sum(len(phrasing) for phrasings in phrasing_groups for phrasing in phrasings)
    return float(boundary) - config.slot_word_discount * (1 - non_slot_count / max(word_count, 1))


def _remove_slot_values(example: Example) -> tuple[str, ...]:
    words = (Span(start, end) for start, end in find_word_offsets(example.text))
    return tuple(
        word.get_text(example.text).casefold() for word in words if not word.overlaps_any(example.slots)
    )


def _select_landmarks(vectors: Tensor, targets: Tensor, max_count: int) -> Tensor:
    """Return `vectors` if there are at most `max_count`, or else the k-means centroids of each intent's vectors.

    An intent's share of the landmarks grows with the square root of its example count.
    """
    if len(vectors) <= max_count:
        return vectors
    masks = [mask for mask in (*targets.bool().T, ~targets.bool().any(-1)) if mask.any()]
    groups = [vectors[mask].unique(dim=0) for mask in masks]
    scale = max_count / sum(math.sqrt(len(group)) for group in groups)
    centroids = []
    for group in groups:
        cluster_count = min(max(round(scale * math.sqrt(len(group))), 1), len(group))
        k_means = KMeans(cluster_count, n_init=1, max_iter=_K_MEANS_ITERATION_COUNT, random_state=0)
        centroids.append(torch.from_numpy(k_means.fit(group.numpy()).cluster_centers_))
    return normalize_vectors(torch.cat(centroids))
