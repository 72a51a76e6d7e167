"""Filling a requested slot from a short answer."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.domain.examples import Example
from slotscout.domain.labels import Labels
from slotscout.domain.parses import Entity
from slotscout.pipeline.short_answers import ShortAnswerMatcher
from slotscout.values.resolver import Resolver
from slotscout_training.novelty.lexicon import build_lexicon
from tests.support.factories import parse_example

EXAMPLES = [
    parse_example(markup)
    for markup in (
        "a table for [2](guests) people",
        "we will be [four](guests)",
        "my name is [Ingrid](name)",
        "book it under [Omar Haddad](name)",
        "fly to [Bergen](city) on [friday](day)",
        "fly to [New York](city) on [3 May](day)",
        "come at [6 pm](time)",
        "come at [18:30](time)",
        "send [$40](amount)",
        "send [9 euros](amount)",
        "write to [kim@mail.example](email)",
        "track parcel [KL-884412](parcel_id)",
        "show my balance",
    )
]
LABELS = Labels().extend_labels(EXAMPLES)
LEXICON = build_lexicon(EXAMPLES, LABELS)
NO_VALUE_KINDS = Resolver({}, "en")
MATCHER = ShortAnswerMatcher(LABELS, LEXICON, NO_VALUE_KINDS)


@pytest.mark.parametrize(
    ("text", "slot_type", "expected_value"),
    [
        ("15", "guests", "15"),
        ("seven", "guests", "seven"),
        ("Twenty one.", "guests", "Twenty one"),
        ("sieben", "guests", "sieben"),
        ("for 15 please", "guests", "15"),
        ("15 adults", "guests", "15"),
        ("12 of us", "guests", "12"),
        ("no, 15", "guests", "15"),
        ("how about \uff11\uff15?", "guests", "\uff11\uff15"),
        ("Zofia", "name", "Zofia"),
        ("it\u2019s Zofia 🙂", "name", "Zofia"),
        ("I am Zofia O'Neil, thanks", "name", "Zofia O'Neil"),
        ("Will", "name", "Will"),
        ("to Tromsø please", "city", "Tromsø"),
        ("next wednesday", "day", "next wednesday"),
        ("the 21st", "day", "21st"),
        ("I am at 7 am", "time", "7 am"),
        ("7 a.m.", "time", "7 a.m."),
        ("8 in the evening", "time", "8 in the evening"),
        ("300 kroner", "amount", "300 kroner"),
        ("it is z.k@post.example.", "email", "z.k@post.example"),
        ("PQ-120034", "parcel_id", "PQ-120034"),
    ],
)
def test_match_answer_with_plausible_shape_fills_requested_slot(text, slot_type, expected_value):
    answer = MATCHER.match_answer(text, [], [slot_type])
    assert (answer.entity, answer.value, answer.get_text(text)) == (slot_type, expected_value, expected_value)


@pytest.mark.parametrize("slot_type", LABELS.slot_types)
@pytest.mark.parametrize(
    "text",
    [
        "no",
        "cancel",
        "what do you mean",
        "one moment",
        "not 15",
        "I don't know",
        "balance",
        "a joke",
        "?",
        "",
    ],
)
def test_match_answer_with_non_answer_returns_none(text, slot_type):
    assert MATCHER.match_answer(text, [], [slot_type]) is None


@pytest.mark.parametrize(
    ("text", "slot_types"),
    [
        ("Zofia", ["guests", "day", "time", "amount", "email", "parcel_id"]),
        ("15", ["name", "city", "email", "parcel_id"]),
        ("seven", ["name", "city", "parcel_id"]),
        ("mail", ["email"]),
        ("B12", ["guests", "day", "time", "amount"]),
        ("20 euros", ["guests"]),
        ("7 pm", ["guests", "name", "amount"]),
        ("$15", ["guests", "time"]),
        ("1234567890", ["guests", "time"]),
        ("tuesday", ["name", "guests"]),
        ("Bergen", ["name"]),
        ("Zofia Kowalska", ["name", "city"]),
    ],
)
def test_match_answer_with_other_shape_or_ambiguous_type_returns_none(text, slot_types):
    assert MATCHER.match_answer(text, [], slot_types) is None


@pytest.mark.parametrize(("text", "expected_type"), [("15", "guests"), ("Zofia", "name"), ("Bergen", "city")])
def test_match_answer_with_several_requested_slots_selects_fitting_type(text, expected_type):
    assert MATCHER.match_answer(text, [], ["name", "guests", "city"]).entity == expected_type


def test_match_answer_with_requested_type_predicted_returns_none():
    assert MATCHER.match_answer("15", [Entity(0, 2, "guests", "15", 0.9)], ["guests"]) is None


def test_match_answer_with_other_type_predicted_fills_requested_slot():
    assert MATCHER.match_answer("15", [Entity(0, 2, "time", "15", 0.9)], ["guests"]).entity == "guests"


def test_match_answer_with_value_kind_accepts_only_words_that_resolve():
    matcher = ShortAnswerMatcher(LABELS, LEXICON, Resolver({"day": "date"}, "de"))
    assert matcher.match_answer("Mittwoch", [], ["day"]).value == "Mittwoch"
    assert matcher.match_answer("Zofia", [], ["day"]) is None


def test_get_builtin_kind_returns_kind_of_examples_or_of_name():
    names = ["guests", "day", "time", "amount", "email", "name", "parcel_id", "phone", "misspelled"]
    kinds = ["number", "date", "time", "money", "email", None, None, "phone", None]
    assert list(map(MATCHER.get_builtin_kind, names)) == kinds


def test_match_answer_without_frequency_table_uses_vocabulary():
    matcher = ShortAnswerMatcher(LABELS, LEXICON.model_copy(update={"frequency_table": b""}), NO_VALUE_KINDS)
    assert matcher.match_answer("15", [], ["name", "guests"]).entity == "guests"
    assert matcher.match_answer("Zofia", [], ["guests", "name"]).entity == "name"


@given(
    st.lists(
        st.sampled_from(["15", "am", "the", "Zofia", "next", "$", "…", "ß", "我", ",", " ", " "]), max_size=7
    ),
    st.sampled_from(LABELS.slot_types),
)
def test_match_answer_for_any_text_returns_span_of_that_text(parts, slot_type):
    text = "".join(parts)
    answer = MATCHER.match_answer(text, [], [slot_type])
    assert answer is None or (
        answer.strip_whitespace(text) == answer and answer.get_text(text) == answer.value
    )


@pytest.mark.parametrize("uses_requested_slots", [False, True])
def test_extend_for_retraining_with_requested_slots_only_in_added_example_does_not_use_them(
    uses_requested_slots,
):
    labels = replace(LABELS, uses_requested_slots=uses_requested_slots)
    relabeled_example = Example("15", requested_slots=("guests",))
    assert not labels.extend_for_retraining(EXAMPLES, [relabeled_example]).uses_requested_slots
    assert labels.extend_for_retraining([relabeled_example], []).uses_requested_slots
