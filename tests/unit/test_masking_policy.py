"""Masking by slot type, and the bound on stored requested slots."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.domain.traffic import truncate_requested_slots
from slotscout.settings import Settings
from slotscout.text.spans import Span
from slotscout.values.kept_spans import create_masking_policy
from tests.support.factories import parse_example

POLICY = create_masking_policy(Settings(sensitive_slot_types={"Person"}))


@pytest.mark.parametrize(
    "name", ["person", "PIN", "card_pin", "newPassword", "pass-code", "cvv2", "secret_word"]
)
def test_is_sensitive_type_with_listed_or_secret_name_returns_true(name):
    assert POLICY.is_sensitive_type(name)


@pytest.mark.parametrize("name", ["shipping", "topping", "passenger", "secretary", "person_count"])
def test_is_sensitive_type_with_similar_name_returns_false(name):
    assert not POLICY.is_sensitive_type(name)


def test_mask_utterance_replaces_sensitive_slot_and_overlapping_novel_slot():
    example = parse_example("pay [Zofia](person) Kowalska in [Oslo](city)")
    words = POLICY.mask_utterance(
        example.text, example.slots, novel_slots=[Span(4, 18), Span(22, 26)]
    ).split()
    assert {"pay", "in", "Oslo"} == set(words) & set(example.text.split())


@pytest.mark.parametrize(
    ("introduction", "answer"),
    [("", "blue falcon"), ("sure, it's ", "falcon"), ("my card PIN is ", "1999"), ("", "my new")],
)
def test_mask_utterance_with_requested_sensitive_type_replaces_answer(introduction, answer):
    masked_text = POLICY.mask_utterance(introduction + answer, requested_slots=["city", "card_pin"])
    assert masked_text.startswith(introduction)
    assert set(masked_text[len(introduction) :].split()).isdisjoint(answer.split())


def test_mask_example_with_labeled_requested_value_keeps_other_words():
    example = replace(parse_example("call me [Zofia](person) please"), requested_slots=("person",))
    masked_example = POLICY.mask_example(example)
    assert replace(masked_example, text=example.text) == example
    assert set(masked_example.text.split()) & set(example.text.split()) == {"call", "me", "please"}


@given(st.text())
def test_mask_utterance_with_requested_sensitive_type_keeps_length(text):
    assert len(POLICY.mask_utterance(text, requested_slots=["pin"])) == len(text)


@given(st.lists(st.text(max_size=200), max_size=50))
def test_truncate_requested_slots_returns_bounded_prefix(names):
    stored_names = truncate_requested_slots(names)
    assert list(stored_names) == list(dict.fromkeys(names))[: len(stored_names)]
    assert len(json.dumps(stored_names)) <= 512
