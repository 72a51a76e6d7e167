"""Built-in values under Duckling's names and shapes."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from slotscout.api.rasa.duckling import extract_entities
from slotscout.domain.rules import SUPPORTED_DUCKLING_DIMENSIONS
from slotscout.values.grammar import load_grammar

WEDNESDAY = datetime(2031, 3, 5, 10, tzinfo=ZoneInfo("Europe/Berlin"))


def extract(text, dimensions=SUPPORTED_DUCKLING_DIMENSIONS):
    return extract_entities(load_grammar("en_US"), text, dimensions, WEDNESDAY)


def format_instant(day_and_time):
    return f"2031-{day_and_time}:00.000+01:00"


def test_extract_entities_returns_fields_of_rasas_extractor():
    tomorrow = {"type": "value", "value": format_instant("03-06T00:00"), "grain": "day"}
    common_fields = {"confidence": 1.0, "extractor": "DucklingEntityExtractor"}
    assert extract("send $250 to Priya tomorrow") == [
        {
            "entity": "amount-of-money",
            "start": 5,
            "end": 9,
            "text": "$250",
            "value": 250,
            "additional_info": {"type": "value", "value": 250, "unit": "$"},
            **common_fields,
        },
        {
            "entity": "time",
            "start": 19,
            "end": 27,
            "text": "tomorrow",
            "value": tomorrow["value"],
            "additional_info": {**tomorrow, "values": [tomorrow]},
            **common_fields,
        },
    ]


@pytest.mark.parametrize(
    ("text", "expected_instant", "expected_grain"),
    [
        ("tomorrow at 7:30 pm", "03-06T19:30", "minute"),
        ("8 pm on Friday", "03-07T20:00", "hour"),
        ("tonight at 1", "03-06T01:00", "hour"),
        ("at 7", "03-05T19:00", "hour"),
        ("today at 7", "03-05T19:00", "hour"),
        ("9 am", "03-06T09:00", "hour"),
        ("in 2 hours", "03-05T12:00", "second"),
        ("last month", "02-01T00:00", "month"),
        ("03/12", "03-12T00:00", "day"),
    ],
)
def test_extract_entities_with_point_in_time_returns_first_candidate(text, expected_instant, expected_grain):
    [entity] = extract(text)
    assert (entity["value"], entity["additional_info"]["grain"]) == (
        format_instant(expected_instant),
        expected_grain,
    )


@pytest.mark.parametrize(
    ("text", "expected_start", "expected_end"),
    [
        ("from March 10 to 12", "03-10T00:00", "03-13T00:00"),
        ("tomorrow from 5 to 7 pm", "03-06T17:00", "03-06T20:00"),
        ("tomorrow morning", "03-06T04:00", "03-06T12:00"),
        ("since Monday", "03-03T00:00", None),
        ("before 5 pm", None, "03-05T17:00"),
    ],
)
def test_extract_entities_with_interval_returns_exclusive_end(text, expected_start, expected_end):
    [entity] = extract(text)
    assert entity["additional_info"]["type"] == "interval"
    assert entity["value"] == {
        "from": expected_start and format_instant(expected_start),
        "to": expected_end and format_instant(expected_end),
    }


@pytest.mark.parametrize(
    ("text", "value", "unit", "seconds"),
    [
        ("an hour and a half", 90, "minute", 5400),
        ("2 months", 2, "month", 5_184_000),
        ("3 nights", 3, "day", 259_200),
    ],
)
def test_extract_entities_with_duration_returns_whole_number_of_units(text, value, unit, seconds):
    [entity] = extract(text)
    normalized = {"value": seconds, "unit": "second"}
    assert entity["additional_info"] == {
        "type": "value",
        "value": value,
        "unit": unit,
        unit: value,
        "normalized": normalized,
    }


def test_extract_entities_returns_only_requested_dimensions():
    entities = extract("the second of 3 payments of $20 on the twenty third", ["number"])
    assert [(entity["entity"], entity["value"]) for entity in entities] == [("number", 3), ("number", 20)]
    assert [entity["value"] for entity in extract("the second one", ["ordinal"])] == [2]
