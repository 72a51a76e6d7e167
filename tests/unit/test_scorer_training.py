"""Training of the novelty scorer, and the agreement of its PyTorch and NumPy implementations."""

import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

from slotscout.domain.labels import Labels
from slotscout.domain.parses import Entity
from slotscout.errors import InvalidInputError
from slotscout.inference.graph import GRAPH_FEATURE_COLUMNS
from slotscout.inference.predictor import Prediction
from slotscout.novelty.crf import BinaryCRF
from slotscout.novelty.feature_names import (
    COLD_FEATURE_NAMES,
    FEATURE_NAMES,
    GRAPH_FEATURE_NAMES,
    WORD_FEATURE_NAMES,
)
from slotscout.novelty.scorer import Scorer
from slotscout.text.words import find_word_offsets
from slotscout_training.novelty.lexicon import build_lexicon
from slotscout_training.novelty.scorer_network import (
    MASKED_SCORE,
    ScorerParameters,
    compute_crf_loss,
    merge_ensemble,
    score_words,
)
from slotscout_training.novelty.scorer_weights import (
    SCORER_WEIGHTS_FILE,
    read_scorer_weights_file,
    write_scorer_weights_file,
)
from slotscout_training.scorer_training.config import SCORER_CONFIGS
from slotscout_training.scorer_training.dataset import build_scorer_dataset
from slotscout_training.scorer_training.episodes import EPISODE_SPLITS, Episode
from slotscout_training.scorer_training.noise import add_typo
from slotscout_training.scorer_training.splits import Split, draw_novel_types, load_split
from slotscout_training.scorer_training.trainer import convert_to_scorer_weights, train_scorer
from tests.support.factories import parse_example


def create_random_tensor(*shape, seed):
    """Return normal values with two decimal places, which survive the rounding of stored weights."""
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).round(decimals=2)


def create_random_parameters(feature_count, hidden_unit_count, seed=0):
    return ScorerParameters(
        feature_weights=create_random_tensor(feature_count, 3 + 3 * hidden_unit_count, seed=seed),
        hidden_weights=create_random_tensor(hidden_unit_count, 3, seed=seed + 100),
    )


@pytest.mark.parametrize("word_count", [1, 6])
@pytest.mark.parametrize(
    ("feature_names", "hidden_unit_count"), [(COLD_FEATURE_NAMES, 0), (FEATURE_NAMES, 4)]
)
def test_score_words_in_torch_matches_numpy_scorer(feature_names, hidden_unit_count, word_count):
    parameters = create_random_parameters(len(feature_names), hidden_unit_count)
    features = create_random_tensor(word_count, len(FEATURE_NAMES), seed=1)
    columns = [FEATURE_NAMES.index(name) for name in feature_names]

    [torch_scores] = score_words(features[None, :, columns], parameters)
    numpy_scores = Scorer(convert_to_scorer_weights(parameters, feature_names)).score_words(features.numpy())

    assert numpy_scores == pytest.approx(torch_scores.numpy(), abs=1e-3)


@pytest.mark.parametrize("masked_indices", [[], [2]])
def test_compute_crf_loss_over_all_labelings_matches_numpy_marginals(masked_indices):
    word_count = 5
    scores = create_random_tensor(word_count, 3, seed=2)
    labelings = torch.cartesian_prod(*[torch.tensor([0.0, 1.0])] * word_count)
    score_offsets = torch.zeros_like(labelings)
    score_offsets[:, masked_indices] = MASKED_SCORE

    probabilities = (-compute_crf_loss(scores.expand(len(labelings), -1, -1), score_offsets, labelings)).exp()

    inside_odds = np.array(BinaryCRF(scores.numpy(), masked_indices).inside_odds)
    assert probabilities.sum().item() == pytest.approx(1, abs=1e-4)
    assert (probabilities @ labelings).numpy() == pytest.approx(inside_odds / (1 + inside_odds), abs=1e-4)


def test_merge_ensemble_computes_mean_of_member_scores():
    members = [create_random_parameters(5, hidden_unit_count=2, seed=seed) for seed in range(3)]
    features = create_random_tensor(2, 6, 5, seed=3)
    expected_scores = torch.stack([score_words(features, member) for member in members]).mean(0)
    torch.testing.assert_close(score_words(features, merge_ensemble(members)), expected_scores)


def create_episode(markups, confidence=0.5):
    """Return an episode whose model predicts every `city` slot with `confidence`, and lacks the type `seat`."""
    train = [parse_example("a ticket to [Oslo](city)", "book")]
    labels = Labels().extend_labels(train)
    traffic = []
    for example in map(parse_example, markups):
        word_offsets = find_word_offsets(example.text)
        entities = [
            Entity(slot.start, slot.end, slot.type, slot.get_text(example.text), confidence)
            for slot in example.slots
            if slot.type == "city"
        ]
        features = np.zeros((len(word_offsets), len(GRAPH_FEATURE_COLUMNS)), np.float32)
        traffic.append((example, Prediction(example.text, word_offsets, np.ones(1), entities, features)))
    return Episode(
        name="test",
        novel_types=frozenset(["seat"]),
        labels=labels,
        tokenizer_definition="",
        window_tokens=0,
        lexicons={"cold": build_lexicon(train, labels)},
        validation=[],
        traffic=traffic,
    )


def test_build_scorer_dataset_labels_novel_words_and_masks_fillers_and_padding():
    episode = create_episode(["um [sofa](seat) to [Bern](city)", "to [Oslo](city)", "", "a " * 25])

    dataset = build_scorer_dataset(episode, "cold")

    assert dataset.word_counts.tolist() == [4, 2]
    assert dataset.is_novel.nonzero().tolist() == [[0, 1]]
    assert dataset.score_offsets[0, :5].tolist() == [MASKED_SCORE, 0, 0, 1, MASKED_SCORE]
    assert dataset.score_offsets[1, :3].tolist() == [0, 0, MASKED_SCORE]
    assert dataset.sampling_weights.tolist() == [2.5, 1]


def test_build_scorer_dataset_masks_confident_known_slot():
    dataset = build_scorer_dataset(create_episode(["to [Oslo](city)"], confidence=0.95), "cold")
    assert dataset.score_offsets[0, :2].tolist() == [0, MASKED_SCORE]


def test_train_scorer_learns_predictive_feature_and_zeroes_omitted_ones():
    dataset = build_scorer_dataset(create_episode(["a [sofa](seat) to [Oslo](city)", "a ticket"]), "cold")
    feature_names = (WORD_FEATURE_NAMES.is_unseen, WORD_FEATURE_NAMES.bias)
    config = replace(
        SCORER_CONFIGS["cold"], feature_names=feature_names, step_count=60, batch_size=8, learning_rate=0.3
    )

    weights = train_scorer([dataset], config)

    scores = Scorer(weights).score_words(dataset.features[0, :4].numpy())
    [(word_indices, odds)] = BinaryCRF(scores).find_spans(min_odds=1)
    assert word_indices == range(1, 2)
    assert math.log(odds) > 1
    assert weights.feature_weights[GRAPH_FEATURE_NAMES.distance] == (0, 0, 0)


def test_write_scorer_weights_file_reproduces_shipped_file(tmp_path):
    content = read_scorer_weights_file()
    write_scorer_weights_file(content, tmp_path / "weights.json")
    assert (tmp_path / "weights.json").read_text() == SCORER_WEIGHTS_FILE.read_text()
    assert content.provenance.splits == EPISODE_SPLITS


def test_split_halves_keep_novel_slots_in_traffic_only():
    examples = [parse_example(markup) for markup in ("a", "b", "[c](seat)", "[d](seat)", "[e](city)")]
    split = Split("test", frozenset(["seat"]), examples, dev=(), test=())
    assert [example.text for example in split.labeled_half] == ["a", "e"]
    assert [example.text for example in split.traffic] == ["b", "d"]


@pytest.mark.parametrize("seed", range(5))
def test_draw_novel_types_never_draws_rare_or_dominant_type(seed):
    counts = {"dominant": 100, "frequent": 30, "rare": 29}
    examples = [parse_example(f"[x]({name})") for name, count in counts.items() for _ in range(count)]
    assert draw_novel_types(examples, Random(seed)) == {"frequent"}


def test_load_split_without_dataset_directory_raises(tmp_path):
    with pytest.raises(InvalidInputError, match="massive-en"):
        load_split(tmp_path, "massive-draw1")


@pytest.mark.parametrize("seed", range(5))
def test_add_typo_swaps_letters_of_long_word_outside_slots(seed):
    text, span = add_typo(parse_example("a seat to [Bergen](city)"), Random(seed))
    assert text in ("a saet to Bergen", "a seta to Bergen")
    assert (span.start, span.end) == (2, 6)


def test_add_typo_without_suitable_word_returns_none():
    assert add_typo(parse_example("to [Bergen](city)"), Random(0)) is None
