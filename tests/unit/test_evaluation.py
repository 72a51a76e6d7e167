"""Span scores and the evaluation of parses."""

from dataclasses import replace

import pytest

from slotscout.domain.evaluation import SpanScore, evaluate_parses
from slotscout.domain.parses import Entity, Intent, NovelSlot, Parse
from slotscout.text.spans import Slot, Span
from tests.support.factories import parse_example

KNOWN_TYPES = ("city", "day")
KNOWN_INTENTS = ("go", "greet")


def create_parse(markup, intent="go"):
    """Build a parse from markup in which the slot type `novel` marks a novel slot."""
    example = parse_example(markup)
    entities = []
    novel_slots = []
    for slot in example.slots:
        value = slot.get_text(example.text)
        if slot.type == "novel":
            novel_slots.append(NovelSlot(slot.start, slot.end, value, confidence=1))
        else:
            entities.append(Entity(slot.start, slot.end, slot.type, value, confidence=1))
    return Parse(
        text=example.text,
        model_version=1,
        intent=Intent(intent, confidence=1),
        intent_ranking=[Intent(intent, confidence=1)],
        entities=entities,
        novel_slots=novel_slots,
    )


def create_rejection(top_ranked_intent):
    return replace(create_parse("hello", top_ranked_intent), intent=Intent("", 0), out_of_scope=True)


def test_span_score_with_wrong_boundary_or_type_counts_no_true_positive():
    gold = [Slot(0, 4, "city"), Slot(5, 9, "city"), Slot(10, 12, "day")]
    predicted = [Slot(0, 4, "city"), Slot(5, 8, "city"), Slot(10, 12, "time"), Slot(13, 14, "day")]
    score = SpanScore.from_spans(predicted, gold)
    assert (score.precision, score.recall, score.f1) == (1 / 4, 1 / 3, 2 / 7)
    assert score.error_count == 5


def test_evaluate_parses_with_mislabeled_slot_counts_it_against_both_types():
    example = parse_example("to [Oslo](city) on [Monday](day)")
    parse = create_parse("to [Oslo](city) on [Monday](city)")
    evaluation = evaluate_parses([example], [parse], KNOWN_TYPES, KNOWN_INTENTS)
    assert evaluation.scores_by_type == {
        "city": SpanScore(true_positives=1, predicted_count=2, gold_count=1),
        "day": SpanScore(true_positives=0, predicted_count=0, gold_count=1),
    }
    assert evaluation.known_score == SpanScore(true_positives=1, predicted_count=2, gold_count=2)


def test_evaluate_parses_without_gold_intent_excludes_example_from_accuracy():
    examples = [parse_example("hello", "greet"), parse_example("hello", "go"), parse_example("hello")]
    parses = [create_parse("hello", "greet")] * 3
    assert evaluate_parses(examples, parses, KNOWN_TYPES, KNOWN_INTENTS).intent_accuracy == 1 / 2
    assert evaluate_parses(examples[2:], parses[2:], KNOWN_TYPES, KNOWN_INTENTS).intent_accuracy is None


def test_evaluate_parses_with_adjacent_unknown_slots_scores_one_novel_span():
    example = parse_example("a [vegan](diet) [lunch](meal)")
    evaluation = evaluate_parses(
        [example], [create_parse("a [vegan lunch](novel)")], KNOWN_TYPES, KNOWN_INTENTS
    )
    assert evaluation.novel_score == SpanScore(true_positives=1, predicted_count=1, gold_count=1)
    assert evaluation.scores_by_type == {}
    assert evaluation.false_alarm_rate is None


def test_evaluate_parses_computes_false_alarm_rate_over_negative_examples():
    examples = [parse_example("hello"), parse_example("hello"), parse_example("[vegan](diet)")]
    parses = [create_parse("hello"), create_parse("[hello](novel)"), create_parse("[vegan](novel)")]
    assert evaluate_parses(examples, parses, KNOWN_TYPES, KNOWN_INTENTS).false_alarm_rate == 1 / 2


def test_evaluate_parses_with_ignored_span_excludes_predictions_on_it():
    example = replace(parse_example("to Oslo now"), ignored_spans=(Span(3, 11),))
    evaluation = evaluate_parses(
        [example], [create_parse("to [Oslo](city) [now](novel)")], KNOWN_TYPES, KNOWN_INTENTS
    )
    assert evaluation.known_score == evaluation.novel_score == SpanScore()
    assert evaluation.false_alarm_rate == 0


@pytest.mark.parametrize("intent", ["weather", "out_of_scope", "oos", "nlu_fallback"])
def test_evaluate_parses_with_intent_that_model_lacks_expects_rejection(intent):
    parses = [create_rejection("go"), create_parse("hello", "go")]
    evaluation = evaluate_parses([parse_example("hello", intent)] * 2, parses, KNOWN_TYPES, KNOWN_INTENTS)
    assert evaluation.intent_accuracy == evaluation.out_of_scope_recall == 1 / 2
    assert (evaluation.in_scope_count, evaluation.out_of_scope_count) == (0, 2)
    assert evaluation.false_rejection_rate is evaluation.ranking_accuracy is None


def test_evaluate_parses_with_rejected_in_scope_example_counts_error_except_in_ranking():
    parses = [create_rejection("go"), create_parse("hello", "go"), *[create_parse("hello", "greet")] * 2]
    evaluation = evaluate_parses([parse_example("hello", "go")] * 4, parses, KNOWN_TYPES, KNOWN_INTENTS)
    assert evaluation.intent_accuracy == evaluation.false_rejection_rate == 1 / 4
    assert evaluation.ranking_accuracy == 2 / 4
    assert evaluation.out_of_scope_recall is None


def test_evaluate_parses_with_model_out_of_scope_intent_treats_it_as_rejection():
    examples = [
        parse_example("hello", intent) for intent in ("out_of_scope", "weather", "out_of_scope", "go")
    ]
    own_intent_parse = create_parse("hello", "out_of_scope")
    parses = [own_intent_parse, own_intent_parse, create_rejection("go"), own_intent_parse]
    evaluation = evaluate_parses(examples, parses, KNOWN_TYPES, (*KNOWN_INTENTS, "out_of_scope"))
    assert evaluation.out_of_scope_recall == evaluation.false_rejection_rate == 1
    assert evaluation.intent_accuracy == 3 / 4
