"""The rules of the quality gate."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from slotscout.domain.decisions import ReviewedSpan
from slotscout.domain.evaluation import Evaluation, SpanScore
from slotscout.domain.examples import TrainingData
from slotscout.domain.traffic import Utterance
from slotscout_training.continual.config import GateConfig
from slotscout_training.continual.gate import (
    ValidationMetrics,
    find_forgotten_labels,
    find_regressions,
    find_unlearned_types,
    run_quality_gate,
)
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.snapshot import Snapshot
from tests.support.factories import parse_example

SEAT_EXAMPLE = parse_example("a [sofa](seat)")
DIET_EXAMPLE = parse_example("something [vegan](diet)")
EMPTY_SNAPSHOT = Snapshot(TrainingData(train=(), validation=()))


def create_evaluation(
    intent_accuracy=0.98, city_true_positives=195, day_true_positives=1980, false_alarm_rate=0.05
):
    return Evaluation(
        example_count=1000,
        intent_accuracy=intent_accuracy,
        ranking_accuracy=intent_accuracy,
        scores_by_type={
            "city": SpanScore(city_true_positives, predicted_count=200, gold_count=200),
            "day": SpanScore(day_true_positives, predicted_count=2000, gold_count=2000),
        },
        novel_score=SpanScore(),
        false_alarm_rate=false_alarm_rate,
    )


def create_recall_score(recalled_count, gold_count):
    return SpanScore(true_positives=recalled_count, predicted_count=recalled_count, gold_count=gold_count)


@pytest.mark.parametrize(
    ("candidate", "expected_reason"),
    [
        (create_evaluation(intent_accuracy=0.9), "Intent accuracy fell from 98.0% to 90.0%."),
        (create_evaluation(city_true_positives=175), "F1 on city fell from 97.5% to 87.5%."),
        (create_evaluation(day_true_positives=1920), "F1 on the existing types fell from 98.9% to 96.1%."),
        (create_evaluation(false_alarm_rate=0.15), "The false-alarm rate rose from 5.0% to 15.0%."),
    ],
)
def test_find_regressions_with_worse_metric_names_it(candidate, expected_reason):
    assert list(find_regressions(create_evaluation(), candidate)) == [expected_reason]


def test_find_regressions_within_noise_finds_none():
    candidate = create_evaluation(intent_accuracy=0.975, city_true_positives=193, false_alarm_rate=0.055)
    assert list(find_regressions(create_evaluation(), candidate)) == []


def test_find_regressions_above_tolerance_but_not_significant_finds_none():
    baseline, candidate = create_evaluation(intent_accuracy=0.9), create_evaluation(intent_accuracy=0.88)
    assert list(find_regressions(baseline, candidate)) == []
    assert len(list(find_regressions(baseline, candidate, GateConfig(standard_error_count=0)))) == 1


def create_result(found_examples, validation_approvals=()):
    """Return a training result whose parser finds the slots of `found_examples`, and no others."""
    slots_by_text = {example.text: example.slots for example in found_examples}
    parser = SimpleNamespace(
        parse_utterances=lambda examples: [
            SimpleNamespace(slots=slots_by_text.get(example.text, ())) for example in examples
        ]
    )
    return TrainingResult(parser, {}, validation_examples=(), validation_approvals=validation_approvals)


@pytest.mark.parametrize("held_out_count", [1, 2, 8])
def test_find_unlearned_types_with_no_held_out_example_found_names_only_that_type(held_out_count):
    held_out_examples = [DIET_EXAMPLE, *[SEAT_EXAMPLE] * held_out_count, parse_example("to [Oslo](city)")]
    result = create_result([DIET_EXAMPLE], held_out_examples)

    reasons = find_unlearned_types(result, EMPTY_SNAPSHOT, baseline_types={"city"})

    assert reasons == {"seat": f"It found 0 of {held_out_count} held-out examples of seat."}


def test_find_unlearned_types_with_missed_admin_example_names_type():
    snapshot = replace(EMPTY_SNAPSHOT, admin_examples={1: SEAT_EXAMPLE, 2: DIET_EXAMPLE})

    reasons = find_unlearned_types(create_result([DIET_EXAMPLE]), snapshot, baseline_types=())

    assert reasons == {"seat": "It found 0 of 1 training examples of seat."}


@pytest.mark.parametrize(("status", "expected_types"), [("accepted", ["seat"]), ("promoted", []), (None, [])])
def test_find_unlearned_types_with_missed_span_counts_only_admin_approval(status, expected_types):
    span = ReviewedSpan(
        2, 6, utterance_id=1, decision_id=1, slot_type="seat", status=status, is_validation=False
    )
    snapshot = replace(EMPTY_SNAPSHOT, utterances=[Utterance(1, "a sofa", None, ())], reviewed_spans=[span])

    assert list(find_unlearned_types(create_result([]), snapshot, baseline_types=())) == expected_types


def test_to_scores_describes_every_type():
    metrics = ValidationMetrics(create_evaluation(), {"seat": create_recall_score(0, 1)})

    scores = metrics.to_scores(["city", "seat", "diet"])

    assert scores.describe_type("city") == "found 195 of 200 held-out examples"
    assert scores.describe_type("seat") == "found 0 of 1 held-out example"
    assert scores.describe_type("diet") == "not measured, because it has no held-out example"
    assert scores.summary == "intent accuracy 98.0%, slot F1 98.9% on the training data's types"


@pytest.mark.parametrize(("recalled_count", "gold_count"), [(1, 8), (0, 2)])
def test_find_forgotten_labels_with_lost_recall_names_only_that_type(recalled_count, gold_count):
    baseline_recall = {"seat": create_recall_score(gold_count, gold_count), "diet": create_recall_score(8, 8)}
    candidate_recall = {**baseline_recall, "seat": create_recall_score(recalled_count, gold_count)}
    [reason] = find_forgotten_labels(baseline_recall, candidate_recall)
    assert "seat" in reason


def test_run_quality_gate_with_several_failures_reports_all():
    baseline = ValidationMetrics(
        create_evaluation(), {"seat": create_recall_score(8, 8), "diet": create_recall_score(0, 8)}
    )
    candidate = ValidationMetrics(
        create_evaluation(intent_accuracy=0.9),
        {"seat": create_recall_score(0, 8), "diet": create_recall_score(0, 8)},
    )
    assert run_quality_gate(baseline, candidate, unlearned_types={"diet": "It did not learn diet."}) == [
        "Intent accuracy fell from 98.0% to 90.0%.",
        "It found 0 held-out examples of seat; the active model finds 8.",
        "It did not learn diet.",
    ]
