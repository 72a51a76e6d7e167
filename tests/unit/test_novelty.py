"""Novelty detection on constructed predictions: the CRF, features, threshold and detector."""

import math
from collections import Counter
from itertools import groupby, pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from slotscout.domain.labels import Labels
from slotscout.domain.parses import Entity
from slotscout.inference.graph import GRAPH_FEATURE_COLUMNS
from slotscout.inference.lexicon import hash_value
from slotscout.inference.predictor import Prediction
from slotscout.novelty.analysis import analyze_predictions
from slotscout.novelty.crf import BinaryCRF, compute_max_span_logit
from slotscout.novelty.detector import NoveltyDetector
from slotscout.novelty.feature_names import (
    COLD_FEATURE_NAMES,
    FEATURE_NAMES,
    GRAPH_FEATURE_NAMES,
    WORD_FEATURE_NAMES,
)
from slotscout.novelty.features import FeatureExtractor
from slotscout.novelty.frequency_table import FrequencyTable, serialize_frequency_table
from slotscout.novelty.scorer import ScorerWeights
from slotscout.novelty.threshold import ThresholdCalibration
from slotscout.text.words import find_word_offsets, get_word_indices
from slotscout_training.novelty.lexicon import build_lexicon
from slotscout_training.novelty.scorer_weights import load_scorer_weights
from tests.support.factories import parse_example

EXAMPLES = [parse_example("a ticket to [Oslo](city)", "book")] * 3
LABELS = Labels().extend_labels(EXAMPLES)
LEXICON = build_lexicon(EXAMPLES, LABELS, rejected_value_hashes=[hash_value("whatever")])


def enumerate_span_probabilities(scores, masked_indices):
    """Return the probability of each span, by summing over all labelings."""
    span_weights, total_weight = Counter(), 0
    for labeling in product((False, True), repeat=len(scores)):
        if any(labeling[index] for index in masked_indices):
            continue
        runs = [
            list(run) for is_inside, run in groupby(range(len(scores)), labeling.__getitem__) if is_inside
        ]
        weight = math.exp(sum(scores[run, 0].sum() + scores[run[0], 1] + scores[run[-1], 2] for run in runs))
        total_weight += weight
        for run in runs:
            span_weights[range(run[0], run[-1] + 1)] += weight
    return {span: weight / total_weight for span, weight in span_weights.items()}


@given(
    st.lists(st.tuples(*[st.floats(-4, 4)] * 3), min_size=1, max_size=6).map(np.array),
    st.sets(st.integers(0, 5), max_size=2),
)
def test_crf_with_random_scores_matches_enumeration_of_labelings(scores, masked_indices):
    masked_indices = {index for index in masked_indices if index < len(scores)}
    crf = BinaryCRF(scores, masked_indices)
    span_probabilities = enumerate_span_probabilities(scores, masked_indices)

    for index, odds in enumerate(crf.inside_odds):
        expected = sum(probability for span, probability in span_probabilities.items() if index in span)
        assert odds / (1 + odds) == pytest.approx(expected, abs=1e-6)
    spans = crf.find_spans(0.01)
    for span, odds in spans:
        assert odds / (1 + odds) == pytest.approx(span_probabilities[span], abs=1e-6)
    ordered_spans = sorted((span for span, _ in spans), key=lambda span: span.start)
    assert all(left.stop < right.start for left, right in pairwise(ordered_spans))


@given(
    st.lists(st.tuples(*[st.floats(-4, 4) | st.floats(-60, 60)] * 3), min_size=1, max_size=6).map(np.array),
    st.sets(st.integers(0, 5), max_size=2),
)
def test_compute_max_span_logit_with_random_scores_bounds_every_span(scores, masked_indices):
    masked_indices = {index for index in masked_indices if index < len(scores)}
    max_logit = compute_max_span_logit(scores, masked_indices)
    for _, odds in BinaryCRF(scores, masked_indices).find_spans(0):
        assert math.log(odds) <= max_logit + 1e-6


def test_compute_max_span_logit_returns_score_of_best_unmasked_span():
    scores = np.array([[2, -1, -1], [3, -1, -1], [9, 0, 0], [4, -1, -1]], np.float32)
    assert compute_max_span_logit(scores, {2}) == 3


def test_crf_with_long_run_of_extreme_scores_finds_one_span():
    [(span, odds)] = BinaryCRF(np.array([[900.0, 0, 0]] * 3_000)).find_spans(1)
    assert span == range(3_000)
    assert odds > 1e6


def test_frequency_table_with_unknown_keys_returns_unseen_values():
    content = serialize_frequency_table(np.array([9, 3]), np.array([0.5, 0.25]), np.array([2.0, 1.0]))
    frequencies = FrequencyTable(content).get_frequencies(np.array([[1, 3], [9, 12]]))
    assert frequencies.inverse_frequencies.tolist() == [[1, 0.25], [0.5, 1]]
    assert frequencies.log_ratios.tolist() == [[0, 1], [2, 0]]


@pytest.mark.parametrize(("false_alarm_rate", "expected_rank"), [(0.001, 1), (0.05, 5), (0.2, 20), (0.5, 50)])
def test_compute_threshold_with_99_examples_returns_peak_at_rank(false_alarm_rate, expected_rank):
    peak_logits = tuple(range(99, 0, -1))
    assert (
        ThresholdCalibration(peak_logits).compute_threshold(false_alarm_rate)
        == peak_logits[expected_rank - 1]
    )


@pytest.mark.parametrize("peak_logits", [(), (-9.0,) * 99])
def test_compute_threshold_with_low_or_no_peaks_returns_minimum_odds(peak_logits):
    assert math.exp(ThresholdCalibration(peak_logits).compute_threshold(0.05)) == pytest.approx(1 / 5)


def test_compute_threshold_with_zero_rate_is_infinite():
    assert ThresholdCalibration((1.0,)).compute_threshold(0) == math.inf


def create_prediction(markup, confidence=0.5, distance=2.0):
    """Predict the slots of `markup` with `confidence`. Their words and all unseen words have `distance`."""
    example = parse_example(markup)
    word_offsets = find_word_offsets(example.text)
    features = np.zeros((len(word_offsets), len(GRAPH_FEATURE_COLUMNS)), np.float32)
    for index, (start, end) in enumerate(word_offsets):
        if example.text[start:end] not in ("a", "ticket", "to"):
            features[index, GRAPH_FEATURE_COLUMNS.distance] = distance
    entities = []
    for slot in example.slots:
        features[get_word_indices(word_offsets, slot), GRAPH_FEATURE_COLUMNS.distance] = distance
        entities.append(Entity(slot.start, slot.end, slot.type, slot.get_text(example.text), confidence))
    return Prediction(example.text, word_offsets, np.array([0.75], np.float32), entities, features)


def extract_columns(prediction, lexicon=LEXICON):
    features = FeatureExtractor(lexicon).extract_features(analyze_predictions([prediction], LABELS))
    return dict(zip(FEATURE_NAMES, features.T.tolist(), strict=True))


def test_extract_features_with_known_slot_fills_columns_by_stored_name():
    columns = extract_columns(create_prediction("to [Oslo 3](city)!", confidence=0.875))
    expected_columns = {
        "own_distance": [0, 2, 2, 2],
        "own_function_word": [1, 0, 0, 0],
        "own_number": [0, 0, 1, 0],
        "own_punctuation": [0, 0, 0, 1],
        "own_unseen": [0, 0, 1, 1],
        "own_unexpected": [0, 0, math.log(5), math.log(11)],
        "word": [1, 1, 1, 1],
        "attached": [0, 0, 0, 1],
        "unsure_intent": [0.25] * 4,
        "in_slot": [0, 1, 1, 0],
        "slot_begins": [0, 1, 0, 0],
        "slot_ends": [0, 0, 1, 0],
        "unsure_slot": [0, 0.125, 0.125, 0],
        "word_rarity": [0.5, 0.5, 1, 1],
        "left_rarity": [1, 0.5, 1, 1],
        "right_rarity": [0.5, 1, 1, 1],
        "class_cue_rarity": [0.5, 0.5, 0.5, 1],
        "ordinary_word_rarity": [0.5, 1, 1, 1],
        "number": [0, 0.5, 0.5, 0],
        "unseen": [0, 0.5, 0.5, 1],
    }
    for name, expected_values in expected_columns.items():
        assert columns[name] == pytest.approx(expected_values), name


@pytest.mark.parametrize(("distance", "expected_scale"), [(0.5, 0), (1.1, 0.5), (2.0, 1)])
def test_extract_features_for_frequent_slot_value_scales_log_ratio_by_distance(distance, expected_scale):
    lexicon = build_lexicon(EXAMPLES, LABELS, [create_prediction("to [Bern](city)")] * 50)
    [_, full_log_ratio] = extract_columns(create_prediction("to Bern"), lexicon)["own_word_contrast"]
    columns = extract_columns(create_prediction("to [Bern](city)", distance=distance), lexicon)
    assert full_log_ratio > 1
    assert columns["own_word_contrast"][1] == pytest.approx(expected_scale * full_log_ratio)


def test_extract_features_in_batch_equals_single_predictions():
    lexicon = build_lexicon(EXAMPLES, LABELS, [create_prediction("to [Bern](city)")] * 50)
    markups = ["", "to [Bern 3](city)", "[Oslo](city) [Bern](city), um", "", "a ticket to [Bern](city)"]
    predictions = [create_prediction(markup, distance=1.1) for markup in markups]
    analysis = analyze_predictions(predictions, LABELS)
    features = FeatureExtractor(lexicon).extract_features(analysis)
    for prediction, rows in zip(predictions, analysis.word_slices, strict=True):
        assert len(features[rows]) == len(prediction.word_offsets)
        if prediction.word_offsets:
            assert features[rows].T.tolist() == list(extract_columns(prediction, lexicon).values())


def create_weights(feature_weights):
    return ScorerWeights(
        feature_weights=feature_weights, hidden_weights=(), confidence_slope=1, confidence_bias=0
    )


def detect_values(prediction, *, false_alarm_rate=0.05):
    """Return the novel values under a scorer that gives a word at distance 2 the log-odds 5."""
    rows = dict.fromkeys(COLD_FEATURE_NAMES, (0, 0, 0))
    rows[WORD_FEATURE_NAMES.bias] = (-10, 0, 0)
    rows[GRAPH_FEATURE_NAMES.distance] = (7.5, 0, 0)
    tokenizer = SimpleNamespace(is_single_token=lambda word: word == "picket")
    calibration = ThresholdCalibration((-9.0,) * 19)
    detector = NoveltyDetector(
        tokenizer, LABELS, LEXICON, create_weights(rows), calibration, false_alarm_rate
    )
    return [span.value for span in detector.find_novel_slots(prediction)]


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [
        ("window seat to sleeper", ["window seat", "sleeper"]),
        ("a (non-smoking) ticket", ["non-smoking"]),
        ("a picket", ["picket"]),
        ("a tikcet", []),
        ("um a ticket please !", []),
        ("a ticket to Whatever", []),
        ("a ticket to ---", []),
        ("", []),
    ],
)
def test_find_novel_slots_reports_outliers_except_typos_fillers_and_rejected_values(text, expected_values):
    assert detect_values(create_prediction(text)) == expected_values


def test_find_novel_slots_with_zero_false_alarm_rate_finds_none():
    assert detect_values(create_prediction("a sleeper"), false_alarm_rate=0) == []


@pytest.mark.parametrize(("distance", "expected_values"), [(0.5, []), (2.0, ["Bern"])])
def test_find_novel_slots_on_confident_known_slot_depends_only_on_score(distance, expected_values):
    prediction = create_prediction("to [Bern](city)", confidence=1.0, distance=distance)
    assert detect_values(prediction) == expected_values


@pytest.mark.parametrize(("confidence", "expected_values"), [(0.89, ["Oslo"]), (0.9, [])])
def test_find_novel_slots_skips_confident_training_value(confidence, expected_values):
    assert detect_values(create_prediction("to [Oslo](city)", confidence)) == expected_values


@pytest.mark.parametrize(
    ("added_rows", "removed_name", "expected_message"),
    [
        ({"own_uncertainty": (0, 0, 0)}, None, "unknown features.*own_uncertainty"),
        ({}, "own_hesitation", "no weights.*own_hesitation"),
        ({"word_contrast": (0, 0, 0)}, None, "no weights.*left_contrast"),
        ({"word": (0, 0)}, None, "'word' has 2 weights"),
    ],
)
def test_scorer_weights_with_wrong_features_fail_validation(added_rows, removed_name, expected_message):
    rows = {name: (0, 0, 0) for name in COLD_FEATURE_NAMES if name != removed_name}
    with pytest.raises(ValidationError, match=expected_message):
        create_weights(rows | added_rows)


@pytest.mark.parametrize(
    ("mode", "expected_names"), [("cold", COLD_FEATURE_NAMES), ("adapted", FEATURE_NAMES)]
)
def test_shipped_weights_have_the_features_of_their_mode_in_column_order(mode, expected_names):
    assert tuple(load_scorer_weights(mode).feature_weights) == expected_names
