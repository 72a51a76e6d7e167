"""Built-in values widen and resolve declared slots, fill requested ones, and give approved types their kind."""

from datetime import UTC, datetime

import numpy as np
import pytest

from slotscout.domain.labels import Labels
from slotscout.domain.parses import DialogueContext, Entity
from slotscout.domain.rules import RasaOptions, Rules
from slotscout.pipeline.rule_matcher import RuleMatcher
from slotscout.pipeline.short_answers import ShortAnswerMatcher
from slotscout.pipeline.slot_values import fill_requested_slots, resolve_entities, retype_durations
from slotscout.settings import Settings
from slotscout.values.resolver import Resolver, select_locale
from slotscout_training.export.rule_selection import add_value_kinds
from slotscout_training.novelty.lexicon import build_lexicon
from tests.support.factories import parse_example

VALUE_KINDS = {
    "count": "number",
    "amount": "money",
    "day": "date",
    "end": "date",
    "time": "time",
    "length": "duration",
}
RESOLVER = Resolver(VALUE_KINDS, "en_US")
CONTEXT = DialogueContext(reference_time=datetime(2031, 3, 5, 10, tzinfo=UTC))


def analyze_markup(markup):
    """Return the analysis of the text of `markup`, and its annotations as predicted entities."""
    example = parse_example(markup)
    entities = [
        Entity(slot.start, slot.end, slot.type, slot.get_text(example.text), 0.9) for slot in example.slots
    ]
    return RESOLVER.analyze_text(example.text, CONTEXT), entities


def resolve_markup(markup, should_widen=True):
    matcher = RuleMatcher(Rules(synonyms={"2": ["a pair"]}))
    entities = resolve_entities(*analyze_markup(markup), RESOLVER, matcher, should_widen=should_widen)
    return [(entity.value, entity.resolved) for entity in entities]


def create_money(amount, currency="USD"):
    return {"amount": amount, "currency": currency}


@pytest.mark.parametrize(
    ("markup", "expected_values"),
    [
        ("send $[45](amount).99", [("$45.99", create_money(45.99))]),
        ("[7 dollars](amount) and [25 cents](amount)", [("7 dollars and 25 cents", create_money(7.25))]),
        ("for [an hour](length) and a half", [("an hour and a half", 5400)]),
        ("to minus [eighteen](count) degrees", [("minus eighteen", -18)]),
        ("at [5](time) in the evening", [("5 in the evening", "17:00")]),
        ("[on friday](day) after next", [("on friday after next", "2031-03-14")]),
        ("[<mailto:jo@example.com|jo@example.com>](email)", [("jo@example.com", None)]),
        ("[a pair](count)", [("a pair", 2)]),
        ("[3](count) nights", [("3", 3)]),
        ("in [3 days](length)", [("3 days", 259_200)]),
        ("[tomorrow](day) evening at [7](time)", [("tomorrow", "2031-03-06"), ("7", "19:00")]),
        ("from [May 3](day) to [7](end)", [("May 3", "2031-05-03"), ("7", "2031-05-07")]),
        ("the [first](day) week of May", [("first", None)]),
        ("[50](amount) [euros](currency)", [("50", create_money(50, "EUR")), ("euros", None)]),
        ("[Saturday](day) [7](count)", [("Saturday", "2031-03-08"), ("7", 7)]),
        ("for [5](count) to [7 pm](time)", [("5", 5), ("7 pm", "19:00")]),
    ],
)
def test_resolve_entities_widens_span_to_value_unless_another_slot_has_a_part(markup, expected_values):
    assert resolve_markup(markup) == expected_values


def test_resolve_entities_without_widening_keeps_span_and_resolves_whole_value():
    assert resolve_markup("[2](amount) million euros", should_widen=False) == [
        ("2", create_money(2e6, "EUR"))
    ]


@pytest.mark.parametrize(
    ("markup", "requested_slots", "expected_values"),
    [
        ("I think that it would suit all of us best on May 3 or so", ["day"], {"day": "May 3"}),
        ("we arrive on Friday and leave on May 3", ["day", "end"], {"day": "Friday", "end": "May 3"}),
        ("make it 250 please", ["amount"], {"amount": "250"}),
        ("I need 2 tickets", ["amount"], {}),
        ("Friday or Saturday", ["day"], {}),
        ("on May [3](count)", ["day"], {"day": "May 3"}),
        ("not on Friday", ["day"], {}),
        ("no, Friday", ["day"], {"day": "Friday"}),
        ("[2](pizzas) pizzas", ["count"], {"pizzas": "2"}),
    ],
)
def test_fill_requested_slots_takes_free_values_of_their_kind(markup, requested_slots, expected_values):
    entities = fill_requested_slots(*analyze_markup(markup), requested_slots, VALUE_KINDS.get)
    assert {entity.entity: entity.value for entity in entities} == expected_values


@pytest.mark.parametrize(
    ("markup", "intent", "expected_type"),
    [
        ("in [3 days](length)", "fly", "day"),
        ("in [3 days](length)", "remind", "length"),
        ("for [3 days](length)", "fly", "length"),
    ],
)
def test_retype_durations_within_date_uses_date_type_of_intent_without_durations(
    markup, intent, expected_type
):
    examples = [
        parse_example("fly on [friday](day)", "fly"),
        parse_example("remind me on [friday](day) or in [an hour](length)", "remind"),
    ]
    labels = Labels().extend_labels(examples)
    matcher = ShortAnswerMatcher(labels, build_lexicon(examples, labels), RESOLVER)
    [entity] = retype_durations(
        *analyze_markup(markup), np.array([name == intent for name in labels.intents], float), matcher
    )
    assert entity.entity == expected_type


@pytest.mark.parametrize(
    ("values", "expected_kinds"),
    [
        (["May 3", "the 15th", "next Friday", "tomorrow"], {"new": "date"}),
        (["$5", "20 euros", "300"], {"new": "money"}),
        (["two", "14"], {"new": "number"}),
        (["884412", "120034"], {}),
        (["May 3", "tomorrow", "the patio"], {}),
    ],
)
def test_add_value_kinds_gives_added_type_the_kind_of_nearly_all_its_slots(values, expected_kinds):
    examples = [parse_example(f"[7 pm](time), and make it [{value}](new)") for value in values]
    assert add_value_kinds(Rules(), examples, ["new"], Settings()).value_kinds == expected_kinds


@pytest.mark.parametrize(
    ("bot_locale", "settings", "expected_locale"),
    [
        ("de_DE", {}, "de_DE"),
        ("de_DE", {"locale": "en_US"}, "en_US"),
        ("en_EN", {}, "en"),
        ("zz", {}, "en_US"),
    ],
)
def test_select_locale_prefers_explicit_setting_to_duckling_locale(bot_locale, settings, expected_locale):
    assert select_locale(Rules(rasa=RasaOptions(locale=bot_locale)), Settings(**settings)) == expected_locale
