"""Resolution of the slots whose type has a value kind."""

from datetime import datetime
from typing import get_args
from zoneinfo import ZoneInfo

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotscout.domain.parses import DialogueContext
from slotscout.domain.rules import ValueKind
from slotscout.errors import InvalidInputError
from slotscout.values.resolver import Resolver

# One slot type for every value kind, with the same name.
VALUE_KINDS = {kind: kind for kind in get_args(ValueKind)}
WEDNESDAY_EVENING = datetime(2031, 3, 5, 22, 30, tzinfo=ZoneInfo("Europe/Oslo"))

TEXT_FRAGMENTS = st.text(max_size=4) | st.sampled_from(
    ["in ", "99999999999", " days", " years", "7", "$", ":", "half"]
)

EXPECTED_VALUES = {
    "number": {
        "two": 2,
        "twenty three": 23,
        "1,200": 1200,
        "2.5": 2.5,
        "-4": -4,
        "4 people": 4,
        "zero": 0,
        "2 dozen": 24,
    },
    "money": {
        "$12.50": {"amount": 12.5, "currency": "USD"},
        "ten euros": {"amount": 10, "currency": "EUR"},
        "40": {"amount": 40, "currency": None},
        "5 dollars and 20 cents": {"amount": 5.2, "currency": "USD"},
        "100 NOK": {"amount": 100, "currency": "NOK"},
    },
    "time": {
        "7 pm": "19:00",
        "12 am": "00:00",
        "19:05": "19:05",
        "noon": "12:00",
        "one tonight": "01:00",
        "tonight at 8": "20:00",
        "19 Uhr": "19:00",
        "in two hours": "00:30",
        "half past six in the evening": "18:30",
        "quarter to nine am": "08:45",
        "seven thirty pm": "19:30",
    },
    "date": {
        "today": "2031-03-05",
        "tomorrow": "2031-03-06",
        "on friday": "2031-03-07",
        "this wednesday": "2031-03-05",
        "tonight": "2031-03-05",
        "march 20th": "2031-03-20",
        "in five days": "2031-03-10",
        "25/12/2031": "2031-12-25",
        "2031-04-03": "2031-04-03",
        "tomorrow at 7 pm": "2031-03-06",
        "march 5": "2031-03-05",
        "the third of may": "2031-05-03",
    },
    "duration": {
        "90 minutes": 5400,
        "an hour and a half": 5400,
        "half an hour": 1800,
        "1h 30min": 5400,
        "two and a half days": 216000,
    },
}
UNRESOLVABLE_TEXTS = {
    "number": ["a couple", "1,5", "2 or 3", "no one", "over 5", "B12", "9" * 30],
    "money": ["$1,5", "$5 euros", "5 bananas"],
    "time": [
        "at 7",
        "7:30",
        "half past six",
        "25:00",
        "13 am",
        "2 to 4 pm",
        "5 to 7 pm",
        "lunchtime",
        "after 5 pm",
    ],
    "date": ["two", "at 7", "7 pm", "03/04/2031", "may", "next week", "this weekend", "wednesday"],
    "duration": ["a month", "a while", "5"],
}


def resolve_value(kind, text, locale="en_US"):
    return Resolver(VALUE_KINDS, locale).resolve_text(
        kind, text, DialogueContext(reference_time=WEDNESDAY_EVENING)
    )


@pytest.mark.parametrize("kind", VALUE_KINDS)
def test_resolve_text_with_clear_text_returns_value(kind):
    expected_values = EXPECTED_VALUES[kind]
    assert {text: resolve_value(kind, text) for text in expected_values} == expected_values


@pytest.mark.parametrize("kind", VALUE_KINDS)
def test_resolve_text_with_ambiguous_or_invalid_text_returns_none(kind):
    texts = UNRESOLVABLE_TEXTS[kind]
    assert {text: resolve_value(kind, text) for text in texts} == dict.fromkeys(texts)


@pytest.mark.parametrize(
    ("kind", "text", "expected_value"),
    [
        ("number", "1.200,5", 1200.5),
        ("number", "zwölf", 12),
        ("date", "morgen", "2031-03-06"),
        ("date", "03.04.2031", "2031-04-03"),
        ("time", "19 Uhr", "19:00"),
    ],
)
def test_resolve_text_with_german_locale_uses_its_separators_and_words(kind, text, expected_value):
    assert resolve_value(kind, text, locale="de_DE") == expected_value


@pytest.mark.parametrize(
    ("locale", "kind", "text", "expected_value"),
    [
        ("it_IT", "number", "ventitré", 23),
        ("pt_BR", "money", "vinte e três euros", {"amount": 23, "currency": "EUR"}),
        ("nl_NL", "date", "overmorgen", "2031-03-07"),
        ("ru_RU", "date", "3 мая", "2031-05-03"),
        ("it_IT", "duration", "90 minutes", 5400),
    ],
)
def test_resolve_text_in_language_without_grammar_uses_its_number_and_date_words(
    locale, kind, text, expected_value
):
    assert resolve_value(kind, text, locale) == expected_value


@given(st.sampled_from(list(VALUE_KINDS)), st.lists(TEXT_FRAGMENTS, max_size=6).map("".join))
def test_resolve_text_for_any_text_returns_json_serializable_value(kind, text):
    value = resolve_value(kind, text)
    assert orjson.loads(orjson.dumps(value)) == value


def test_resolver_with_unknown_locale_names_setting():
    with pytest.raises(InvalidInputError, match="SLOTSCOUT_LOCALE"):
        Resolver(VALUE_KINDS, "klingon")
