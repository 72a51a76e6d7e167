"""The details of an evaluation, its minimums, its three output formats and the folds of a cross-validation."""

import json
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.domain.evaluation import SpanScore
from slotscout.domain.evaluation_report import EvaluationReport
from slotscout.domain.examples import Example
from slotscout.domain.folds import split_into_folds
from slotscout.domain.labels import Labels
from slotscout.domain.parses import Intent
from slotscout.domain.rules import Rules
from slotscout.errors import InvalidInputError
from slotscout.reports.html_report import format_html_report
from slotscout.reports.json_report import format_json_report
from slotscout.reports.plots import build_matrix_plot
from slotscout.reports.text_report import format_text_report
from slotscout.services.evaluation import cross_validate
from tests.support.factories import parse_example
from tests.unit.test_evaluation import create_parse, create_rejection

LABELS = Labels(intents=("go", "greet"), slot_types=("city", "day"))


def create_report(*pairs, labels=LABELS):
    """Evaluate `(example, parse)` pairs."""
    examples, parses = zip(*pairs, strict=True)
    return replace(EvaluationReport.from_parses(examples, parses, labels), model_version=1)


REPORT = create_report(
    (parse_example("to [Oslo](city)", "go"), create_parse("to [Oslo](day)")),
    (parse_example("hello", "greet"), replace(create_parse("hello"), intent=Intent("go", 0.35))),
    (parse_example("hi", "greet"), create_parse("hi", "go")),
    (parse_example("hey", "greet"), create_parse("hey", "greet")),
    (parse_example("[rain](sky)", "weather"), create_rejection("go")),
)


def test_analyze_errors_scores_every_intent_and_out_of_scope():
    assert REPORT.analysis.scores_by_intent == {
        "go": SpanScore(true_positives=1, predicted_count=3, gold_count=1),
        "greet": SpanScore(true_positives=1, predicted_count=1, gold_count=3),
        "out_of_scope": SpanScore(true_positives=1, predicted_count=1, gold_count=1),
    }
    assert REPORT.analysis.confusions == [("greet", "go", 2)]


def test_json_report_lists_confident_intent_errors_first_and_bins_confidences():
    document = json.loads(format_json_report(REPORT))
    assert [error["text"] for error in document["errors"]] == ["hi", "hello", "to Oslo"]
    assert document["errors"][2] == {
        "text": "to Oslo",
        "intent": "go",
        "predicted_intent": "go",
        "confidence": 1,
        "intent_is_wrong": False,
        "missed_slots": [{"start": 3, "end": 7, "type": "city", "value": "Oslo"}],
        "spurious_slots": [{"start": 3, "end": 7, "type": "day", "value": "Oslo"}],
    }
    assert [row for row in document["confidence_histogram"] if row["right"] or row["wrong"]] == [
        {"from": 0.3, "to": 0.4, "right": 0, "wrong": 1},
        {"from": 0.9, "to": 1, "right": 2, "wrong": 1},
    ]
    assert (document["unknown_intents"], document["unknown_slot_types"]) == ({"weather": 1}, {"sky": 1})


def test_text_report_shows_worst_confusion_and_labels_that_model_lacks():
    text = format_text_report(REPORT)
    assert "2  greet -> go: 'hi'" in text
    assert "scored as out of scope: weather (1)" in text


def test_analyze_errors_with_intent_labels_only_lists_no_slot_error():
    report = create_report((parse_example("to Oslo", "go"), create_parse("to [Oslo](city)")))
    assert report.analysis.errors == []


@pytest.mark.parametrize(
    ("min_intent_accuracy", "min_slot_f1", "expected_count"), [(None, None, 0), (0.6, 0, 0), (0.61, 0.1, 2)]
)
def test_find_failed_minimums_fails_only_below_minimum(min_intent_accuracy, min_slot_f1, expected_count):
    assert len(list(REPORT.find_failed_minimums(min_intent_accuracy, min_slot_f1))) == expected_count


def test_find_failed_minimums_without_labels_fails_and_reports_still_render():
    report = create_report((parse_example("hello"), create_parse("hello")))
    assert ["cannot be measured" in message for message in report.find_failed_minimums(0, 0)] == [True, True]
    assert "on 1 example\n" in format_text_report(report)
    assert "<svg" not in format_html_report(report, ["tests.yml"])


def test_reports_with_markup_and_control_characters_keep_them_as_text():
    name = "<img src=x>"
    markup = f"\x1b</script>{name} [{name}]({name})"
    labels = Labels(intents=(name, "go"), slot_types=(name,))
    report = create_report((parse_example(markup, name), create_parse("hello")), labels=labels)
    page = format_html_report(report, [name])
    assert "<img" not in page
    assert page.count("</script>") == page.count("<script>")
    assert "\x1b" not in format_text_report(report)


def test_build_matrix_plot_with_too_many_intents_keeps_largest_confusions():
    intents = tuple("abcdef")
    pairs = [("a", "b"), ("e", "f"), ("e", "f"), ("e", "e"), ("c", "c"), ("d", "d")]
    report = create_report(
        *((Example("hi", expected), create_parse("hi", predicted)) for expected, predicted in pairs),
        labels=Labels(intents),
    )
    plot = build_matrix_plot(report.analysis, max_intent_count=3)
    assert plot.intents == ["e", "f"]
    assert [(cell.row, cell.column, cell.confusion.example_count) for cell in plot.cells] == [
        (0, 1, 2),
        (0, 0, 1),
    ]


@given(st.lists(st.tuples(st.integers(0, 30), st.booleans(), st.sampled_from("abc"))), st.integers(2, 5))
def test_split_into_folds_partitions_examples_and_keeps_duplicates_together(rows, fold_count):
    examples = [
        Example(f"{'Text' if is_upper else 'text'} {index}", intent) for index, is_upper, intent in rows
    ]
    distinct_count = len({example.text.lower() for example in examples})
    if distinct_count < fold_count:
        with pytest.raises(InvalidInputError, match="distinct texts"):
            split_into_folds(examples, fold_count)
        return
    folds = split_into_folds(examples, fold_count)
    assert all(folds)
    assert sum(map(Counter, folds), Counter()) == Counter(examples)
    assert sum(len({example.text.lower() for example in fold}) for fold in folds) == distinct_count


def test_split_into_folds_spreads_every_intent_evenly():
    examples = [
        Example(f"{intent} {index}", intent)
        for intent, count in (("a", 9), ("b", 3))
        for index in range(count)
    ]
    for fold in split_into_folds(examples, 3):
        assert Counter(example.intent for example in fold) == {"a": 3, "b": 1}


def test_cross_validate_with_intent_of_one_fold_counts_its_rejection_as_error():
    examples = [Example("to Oslo", "go"), Example("to Rome", "go"), Example("hi", "greet")]

    def train_fold(_, training_data):
        def parse_utterances(fold):
            assert sorted([*fold, *training_data.train], key=examples.index) == examples
            return [
                create_parse("to") if example.intent == "go" else create_rejection("go") for example in fold
            ]

        return SimpleNamespace(parse_utterances=parse_utterances)

    report = cross_validate(examples, Rules(), fold_count=2, seed=0, train_fold=train_fold)
    assert report.evaluation.intent_accuracy == 2 / 3
    assert sorted(fold.intent_accuracy for fold in report.fold_evaluations) == [1 / 2, 1]
