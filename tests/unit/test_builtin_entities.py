"""The built-in entities that the grammar finds in running text."""

import calendar
from datetime import UTC, date, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import orjson
import pytest
from babel.dates import format_date, format_time
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from slotscout.domain.parses import DialogueContext
from slotscout.values.analysis import Analysis
from slotscout.values.chart import MAX_EDGE_TOKENS
from slotscout.values.grammar import load_grammar
from slotscout.values.languages.english import ENGLISH
from slotscout.values.vocabulary import iter_entries

WEDNESDAY = datetime(2031, 3, 5, 10, tzinfo=UTC)
LOCALES = ("en_US", "en_GB", "de_DE", "es_ES", "es_MX", "fr_FR")
DAYS = st.dates(date(1950, 1, 1), date(2099, 12, 31))
NUMERALS = [
    "7",
    "12",
    "30",
    "2031",
    "3/4",
    "7:30",
    "1,5",
    "9" * 12,
    "-",
    "0",
    ",",
    "a@b.de",
    "\uff14",
    "ﬁ",
    "我",
]
PHRASES = sorted({phrase for _, phrase, _ in iter_entries(ENGLISH.words) if "-" not in phrase})
seeded = settings(derandomize=True, deadline=None)


def find_entities(text, locale="en_US", now=WEDNESDAY, **context):
    return Analysis(load_grammar(locale), text, DialogueContext(reference_time=now, **context)).entities


def list_values(text, locale="en_US", now=WEDNESDAY, **context):
    return [(entity.entity, entity.resolved) for entity in find_entities(text, locale, now, **context)]


def create_money(amount, currency="USD"):
    return {"amount": amount, "currency": currency}


def create_range(first, last):
    return {"from": first, "to": last}


# Each text is one entity of that kind, apart from a leading article.
ENGLISH_VALUES = {
    "number": {
        "negative five": -5,
        "point five": 0.5,
        "three quarters": 0.75,
        "two and a half": 2.5,
        "one thousand three hundred and seventy": 1370,
        "half a dozen": 6,
        "2.5 million": 2_500_000,
        "1,00,000": 100_000,
        "\u221218": -18,
        "a few hundred": None,
        "9007199254740993": None,
    },
    "money": {
        "$45.99": create_money(45.99),
        "7 dollars and 25 cents": create_money(7.25),
        "thirteen dollars forty five": create_money(13.45),
        "80 cents": create_money(0.8),
        "$1.5m": create_money(1_500_000),
        "-$5": create_money(-5),
        "C$40": create_money(40, "CAD"),
        "$20 CAD": create_money(20, "CAD"),
        "40 Canadian dollars": create_money(40, "CAD"),
        "half a million pounds": create_money(500_000, "GBP"),
        "20 pesos": create_money(20, None),
        "$5 euros": None,
        "$1,5": None,
        "two fifty dollars": None,
    },
    "date": {
        "a week from today": "2031-03-12",
        "3 days from today": "2031-03-08",
        "two days ago": "2031-03-03",
        "the 15th": "2031-03-15",
        "friday the 13th": "2031-06-13",
        "the second tuesday of april": "2031-04-08",
        "the last day of next month": "2031-04-30",
        "next Friday": "2031-03-14",
        "last Friday": "2031-02-28",
        "friday after next": "2031-03-14",
        "Thursday in two weeks": "2031-03-20",
        "Monday next week": "2031-03-10",
        "Thu, 6 Mar 2031": "2031-03-06",
        "march twentieth two thousand and seventeen": "2017-03-20",
        "4-Jul-95": "1995-07-04",
        "12/25": "2031-12-25",
        "feb 29": "2032-02-29",
        "Easter 2019": "2019-04-21",
        "black friday": "2031-11-28",
        "2031-03-07T10:00:00Z": "2031-03-07",
        "Friday March 6": None,
        "last Monday": None,
        "wednesday": None,
        "03/04/2031": None,
        "February 30": None,
        "every Monday": None,
        "in a few days": None,
        "in 99999 years": None,
    },
    "date_range": {
        "last month": create_range("2031-02-01", "2031-02-28"),
        "next week": create_range("2031-03-10", "2031-03-16"),
        "this weekend": create_range("2031-03-08", "2031-03-09"),
        "the last 5 days": create_range("2031-02-28", "2031-03-05"),
        "from May 3 to 7": create_range("2031-05-03", "2031-05-07"),
        "between the 3rd and 7th of May": create_range("2031-05-03", "2031-05-07"),
        "March 1-10": create_range("2031-03-01", "2031-03-10"),
        "march 16-19": create_range("2031-03-16", "2031-03-19"),
        "Dec 28 - Jan 3": create_range("2031-12-28", "2032-01-03"),
        "2/28 - 3/1": create_range("2032-02-28", "2032-03-01"),
        "Monday to Friday": create_range("2031-03-10", "2031-03-14"),
        "Q3 2030": create_range("2030-07-01", "2030-09-30"),
        "from March 20 to March 10": None,
        "mid May": None,
    },
    "time": {
        "12 in the evening": "00:00",
        "1 at night": "01:00",
        "quarter to 12 pm": "11:45",
        "seven thirty p.m.": "19:30",
        "07:45 pm": "19:45",
        "07:45": "07:45",
        "12 noon": "12:00",
        "in an hour and a half": "11:30",
        "15 minutes ago": "09:45",
        "5 to 7 pm": None,
        "7:30": None,
        "14 am": None,
    },
    "duration": {
        "an hour and a half": 5400,
        "three quarters of an hour": 2700,
        "1h30": 5400,
        "2 nights": 172_800,
        "a fortnight": 1_209_600,
        "3 months": None,
        "a few days": None,
        "2-3 days": None,
    },
    "email": {"Jo.Lee+x@example.co.uk": "Jo.Lee+x@example.co.uk"},
    "url": {
        "https://example.com/A?b=2031-03-05": "https://example.com/A?b=2031-03-05",
        "example.org": "example.org",
    },
    "phone": {"+1 (415) 555-2671": "+14155552671", "020 7946 0958": "02079460958"},
}


@pytest.mark.parametrize("kind", ENGLISH_VALUES)
def test_entities_with_english_expression_is_one_entity_with_its_value(kind):
    for text, expected_value in ENGLISH_VALUES[kind].items():
        [entity] = find_entities(f"it is {text}.")
        assert (entity.entity, entity.resolved) == (kind, expected_value), text
        assert entity.value.removeprefix("the ").rstrip(".") == text.removeprefix("the ").rstrip(".")


@pytest.mark.parametrize(
    ("locale", "text", "kind", "expected_value"),
    [
        ("de_DE", "heute Morgen", "date", "2031-03-05"),
        ("de_DE", "ein Dutzend", "number", 12),
        ("de_DE", "zweihundertdreißig Euro", "money", create_money(230, "EUR")),
        ("de_DE", "um halb acht abends", "time", "19:30"),
        ("de_DE", "um 10:30", "time", "10:30"),
        ("de_DE", "um 3 Uhr", "time", None),
        ("de_DE", "vom 3. bis 7. Mai", "date_range", create_range("2031-05-03", "2031-05-07")),
        ("de_DE", "am 03.04.", "date", "2031-04-03"),
        ("de_DE", "eine halbe Stunde", "duration", 1800),
        ("fr_FR", "15 sept", "date", "2031-09-15"),
        ("fr_FR", "dix sept", "number", 17),
        ("fr_FR", "quatre-vingt-quinze", "number", 95),
        ("fr_FR", "12 500 €", "money", create_money(12_500, "EUR")),
        ("fr_FR", "à 14h30", "time", "14:30"),
        ("fr_FR", "pendant 1h30", "duration", 5400),
        ("fr_FR", "apres demain", "date", "2031-03-07"),
        ("es_MX", "$1,200.50", "money", create_money(1200.5, "MXN")),
        ("es_MX", "20 dólares", "money", create_money(20)),
        ("es_ES", "pasado mañana", "date", "2031-03-07"),
        ("es_ES", "a las siete y media de la mañana", "time", "07:30"),
        ("es_ES", "hace 3 días", "date", "2031-03-02"),
        ("en_CA", "send us $50", "money", create_money(50, "CAD")),
        ("it_IT", "3 maggio 2031", "date", "2031-05-03"),
        ("it_IT", "12,50 €", "money", create_money(12.5, "EUR")),
        ("pt_BR", "em 3 dias", "date", "2031-03-08"),
        ("ja_JP", "2031年3月7日に", "date", "2031-03-07"),
    ],
)
def test_entities_in_other_locale_uses_its_words_and_conventions(locale, text, kind, expected_value):
    assert list_values(text, locale) == [(kind, expected_value)]


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        *(
            ("en_US", text)
            for text in ("no one came", "the second one", "I want the red one", "the next one")
        ),
        *(("en_US", text) for text in ("may I ask", "this may help", "I sat in the sun", "send it to April")),
        *(("en_US", text) for text in ("wait a second", "a third card", "twice a week", "good morning")),
        *(
            ("en_US", text)
            for text in ("gate B12", "AB-123", "123-45-6789", "version 1.2.3", "thanks.it works")
        ),
        *(
            ("en_US", text)
            for text in ("the 5th floor", "Christmas music", "for the one in town", "how many days")
        ),
        ("de_DE", "guten Morgen, ein Tisch bitte"),
        ("es_ES", "un cuarto por favor"),
        ("fr_FR", "une table"),
    ],
)
def test_entities_with_homograph_or_code_is_empty(locale, text):
    assert find_entities(text, locale) == []


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [
        ("send $250 to Priya tomorrow", [create_money(250), "2031-03-06"]),
        ("a $1 fee, it's $5", [create_money(1), create_money(5)]),
        ("2 $50 tickets", [2, create_money(50)]),
        ("$5-$10", [create_money(5), create_money(10)]),
        ("the 3rd or 4th of May", ["2031-05-03", "2031-05-04"]),
        ("arrive on May 3 and leave on the 7th", ["2031-05-03", None]),
        ("table for 2 August 6th", [2, "2031-08-06"]),
        ("Friday 2 people", ["2031-03-07", 2]),
        ("3 May 7 pm", ["2031-05-03", "19:00"]),
        ("from 5 to 7 pm", ["17:00", "19:00"]),
        ("9am to 5", ["09:00", "17:00"]),
        ("tomorrow evening at 7", ["2031-03-06", "19:00"]),
        ("at one tonight", ["01:00", "2031-03-05"]),
        ("a table for one tonight", [1, "2031-03-05"]),
        ("for 3 days from Monday", [259_200, "2031-03-10"]),
        ("move it from Friday to Thursday", ["2031-03-07", "2031-03-06"]),
        ("between one hundred and five hundred dollars", [100, create_money(500)]),
    ],
)
def test_entities_with_adjacent_values_splits_words_between_them(text, expected_values):
    assert [entity.resolved for entity in find_entities(text)] == expected_values


@pytest.mark.parametrize(
    ("text", "date_direction", "expected_day"),
    [
        ("what did I spend on Friday", None, "2031-02-28"),
        ("on Friday I paid", None, "2031-02-28"),
        ("since Friday", None, "2031-02-28"),
        ("book it for Friday", None, "2031-03-07"),
        ("I was hoping to come on Friday", None, "2031-03-07"),
        ("I paid for Friday", None, None),
        ("I lost my card and I travel on Friday", None, None),
        ("Friday", "past", "2031-02-28"),
        ("what did I order for Friday", "future", "2031-03-07"),
    ],
)
def test_entities_with_incomplete_date_follows_tense_or_direction(text, date_direction, expected_day):
    assert list_values(text, date_direction=date_direction) == [("date", expected_day)]


def test_entities_with_delay_across_daylight_saving_change_counts_elapsed_time():
    now = datetime(2031, 3, 30, 1, 30, tzinfo=ZoneInfo("Europe/Berlin"))
    assert list_values("in 2 hours", now=now) == [("time", "04:30")]


@seeded
@given(DAYS, st.sampled_from((*LOCALES, "it_IT", "ru_RU", "zh_CN")), st.sampled_from(("long", "y-MM-dd")))
def test_entities_with_formatted_date_returns_that_date(day, locale, date_format):
    assert list_values(format_date(day, date_format, locale), locale) == [("date", day.isoformat())]


@seeded
@given(st.decimals(0, 10**9, places=2), st.sampled_from(LOCALES), st.sampled_from(("EUR", "GBP", "CHF")))
def test_entities_with_formatted_amount_returns_that_amount(amount, locale, currency):
    expected_value = float(Decimal(amount))
    assert list_values(format_decimal(amount, locale=locale), locale) == [("number", expected_value)]
    text = format_currency(amount, currency, locale=locale)
    assert list_values(text, locale) == [("money", create_money(expected_value, currency))]


@seeded
@given(st.builds(time, st.integers(0, 23), st.integers(0, 59)), st.sampled_from(("en_US", "de_DE", "fr_FR")))
def test_entities_with_formatted_time_returns_that_time(clock_time, locale):
    assert list_values(format_time(clock_time, "short", locale=locale), locale) == [
        ("time", f"{clock_time:%H:%M}")
    ]


@seeded
@given(
    DAYS,
    st.integers(0, 6),
    st.sampled_from(
        ("{}", "next {}", "last {}", "{} the 13th", "{} May 3", "{} in two weeks", "second {} of May")
    ),
    st.sampled_from((None, "past")),
)
def test_entities_with_weekday_resolves_to_that_weekday_or_null(today, weekday, template, date_direction):
    now = datetime.combine(today, time(), UTC)
    [(_, day)] = list_values(
        template.format(calendar.day_name[weekday]), now=now, date_direction=date_direction
    )
    assert day is None or date.fromisoformat(day).weekday() == weekday


@settings(seeded, max_examples=300)
@given(st.lists(st.sampled_from(PHRASES) | st.sampled_from(NUMERALS), max_size=8).map(" ".join))
def test_entities_for_any_text_are_ordered_spans_with_json_values(text):
    previous_end = 0
    for entity in find_entities(text):
        assert previous_end <= entity.start < entity.end
        assert entity.get_text(text) == entity.value == entity.value.strip()
        assert orjson.loads(orjson.dumps(entity.resolved)) == entity.resolved
        previous_end = entity.end


@pytest.mark.parametrize(
    "phrase", ["point one ", "one ", "7 pm in the evening ", "a day after ", "1 ", "may 3 to "]
)
def test_parse_sentence_with_repeated_phrase_bounds_edges_per_token(phrase):
    chart = load_grammar("en_US").parse_sentence(phrase * 100).chart
    assert max(end - start for start, edges in enumerate(chart) for _, end, _ in edges) <= MAX_EDGE_TOKENS
    assert max(map(len, chart)) <= 3 * MAX_EDGE_TOKENS


@pytest.mark.parametrize(
    ("locale", "text", "expected_kinds"),
    [
        ("es_ES", "el 3 de mayo a las cinco de la tarde", ["date", "time"]),
        ("es_ES", "el 3 de mayo a las 17", ["date", "time"]),
        ("fr_FR", "le 3 mai à 17", ["date", "number"]),
        ("es_ES", "del 3 de mayo al 17", ["date_range"]),
        ("fr_FR", "du 3 mai au 17", ["date_range"]),
    ],
)
def test_entities_with_date_and_clock_time_is_no_range(locale, text, expected_kinds):
    assert [kind for kind, _ in list_values(text, locale)] == expected_kinds
