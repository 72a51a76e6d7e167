"""The regression behind out-of-scope detection, on synthetic sentence vectors."""

import pytest
import torch

from slotscout_training.scope.config import DEFAULT_SCOPE_CONFIG
from slotscout_training.scope.scorer import IntentScorer
from slotscout_training.scope.sentence_vectors import normalize_vectors

BOUNDARY = 0.8
INTENT_COUNT = 4
HIDDEN_SIZE = 32


def generate_views(example_count, noise):
    """Return view vectors around one axis for each intent, and their intent ids."""
    intent_ids = torch.arange(example_count) % INTENT_COUNT
    offsets = torch.randn(
        example_count, 2, HIDDEN_SIZE, generator=torch.Generator().manual_seed(example_count)
    )
    return normalize_vectors(torch.eye(HIDDEN_SIZE)[intent_ids, None] + noise * offsets), intent_ids


@pytest.mark.parametrize(
    ("validation_count", "noise", "is_lowered"), [(200, 0.05, False), (200, 0.3, True), (40, 0.3, False)]
)
def test_limit_rejections_lowers_boundary_only_for_many_low_scores(validation_count, noise, is_lowered):
    vectors, intent_ids = generate_views(600, noise=0.05)
    scorer = IntentScorer(None, vectors, torch.eye(INTENT_COUNT)[intent_ids], BOUNDARY, DEFAULT_SCOPE_CONFIG)

    scorer.limit_rejections(*generate_views(validation_count, noise))

    assert scorer.boundary <= BOUNDARY
    assert (scorer.boundary < BOUNDARY) == is_lowered
