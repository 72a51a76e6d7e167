"""The decision whether a text is out of scope, from a prediction's confidences."""

import numpy as np
import pytest

from slotscout.domain.labels import Labels
from slotscout.domain.parses import Entity, Intent
from slotscout.inference.predictor import Prediction
from slotscout.pipeline.intent_selection import IntentSelector
from slotscout.text.words import find_word_offsets
from slotscout_training.novelty.lexicon import build_lexicon
from tests.support.factories import parse_example

EXAMPLES = [parse_example("we want to fly to [Oslo](city)", "go")]
LEXICON = build_lexicon(EXAMPLES, Labels().extend_labels(EXAMPLES))


def select_intent(confidences_by_intent, markup="some text", threshold=0.5):
    """Select from these confidences. The slots of `markup` count as requested."""
    example = parse_example(markup)
    confidences = np.array(list(confidences_by_intent.values()), np.float32)
    prediction = Prediction(
        example.text, find_word_offsets(example.text), confidences, [], np.empty((0, 0)), confidences
    )
    entities = [
        Entity(slot.start, slot.end, slot.type, slot.get_text(example.text), 1) for slot in example.slots
    ]
    return IntentSelector(tuple(confidences_by_intent), LEXICON, threshold).select_intent(
        prediction, entities
    )


@pytest.mark.parametrize(("threshold", "expected"), [(0, False), (0.3, False), (0.5, True)])
def test_select_intent_compares_total_confidence_with_threshold(threshold, expected):
    selection = select_intent({"go": 0.15, "stay": 0.25}, threshold=threshold)
    assert selection == ([Intent("stay", 0.25), Intent("go", 0.15)], expected)


def test_select_intent_with_confidences_that_round_to_zero_keeps_their_order():
    ranking, _ = select_intent({"go": 2e-9, "stay": 1e-9})
    assert ranking == [Intent("go", 0), Intent("stay", 0)]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[Tromsø](city)", False),
        ("[Tromsø](city), obviously!", False),
        ("well we want to fly to [Tromsø](city)", False),
        ("what is the weather in [Tromsø](city)", True),
        ("Tromsø", True),
    ],
)
def test_select_intent_keeps_only_short_answer_in_scope(markup, expected):
    ranking, is_out_of_scope = select_intent({"go": 0.03, "stay": 0.01}, markup)
    assert is_out_of_scope == expected
    assert ranking[0] == Intent("go", 0.03 if expected else 0.75)


def test_select_intent_with_own_out_of_scope_intent_first_gives_it_the_remaining_confidence():
    selection = select_intent({"go": 0.05, "out_of_scope": 0.1})
    assert selection == ([Intent("out_of_scope", 0.95), Intent("go", 0.05)], False)


def test_select_intent_with_own_out_of_scope_intent_and_no_evidence_rejects():
    assert select_intent({"go": 1e-8, "out_of_scope": 2e-8}).is_out_of_scope


def test_select_intent_without_words_rejects_unless_model_has_no_intents():
    assert select_intent({"go": 1}, " ") == ([], True)
    assert select_intent({}, " ") == ([], False)
