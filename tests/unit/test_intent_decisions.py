"""The labels that follow from decisions on intent proposals, and the check of suggested names."""

import pytest

from slotscout.domain.intent_proposals import ReviewedUtterance, get_admin_intents, is_name_in_texts


@pytest.mark.parametrize(
    ("later_intent", "later_status", "expected"),
    [
        ("other", "accepted", {1: "other"}),
        ("other", "excluded", {1: "first"}),
        ("other", None, {1: "first"}),
        ("first", "excluded", {}),
        (None, "rejected", {}),
        (None, None, {1: "first"}),
    ],
)
def test_get_admin_intents_with_later_decision_applies_what_the_admin_saw(
    later_intent, later_status, expected
):
    reviews = [
        ReviewedUtterance(1, 2, later_intent, later_status, is_validation=False),
        ReviewedUtterance(1, 1, "first", "accepted", is_validation=False),
    ]
    assert get_admin_intents(reviews) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("call_plan", True),
        ("not_call_plan_b", True),
        ("größe", True),
        ("天气", True),
        ("call_ann", False),
        ("plan_4711", False),
    ],
)
def test_is_name_in_texts_requires_every_whole_word(name, expected):
    assert is_name_in_texts(name, ["I cannot CALL", "Größe, plan?", "今天天气"]) is expected
