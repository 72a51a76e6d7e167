"""The words that the Unicode CLDR supplies for a locale."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from babel import Locale
from babel.localedata import load

from slotscout.values.calendar import Month, Weekday
from slotscout.values.date_expressions import RelativeUnit
from slotscout.values.languages.language import COMMON_CURRENCY_CODES, Language, Words
from slotscout.values.quantities import Money, Unit

_RANGE_SYMBOLS: dict[Unit, str] = {
    "day": "relative_day",
    "week": "week_range",
    "month": "relative_month",
    "year": "year_range",
}
# The text after a field of a date pattern, as in "y年M月d日" or "d 'de' MMMM".
_FIELD_SUFFIX_PATTERN = re.compile(r"([dy])+\s*(?:'([^']+)'|([^\sA-Za-z,']+))")


def load_currency_words(locale: Locale) -> Words:
    """Return the ISO 4217 codes, and the full names of the currencies, such as "Canadian dollars"."""
    names_by_code = load(str(locale))["currency_names_plural"]
    codes = Locale("en").currencies if locale.language != "en" else locale.currencies
    return {
        "currency_symbol": {code: (code,) for code in COMMON_CURRENCY_CODES.split()},
        "scaled_currency": {
            prefix + code: Money(scale, (code,))
            for prefix, scale in (("k", 10**3), ("m", 10**6))
            for code in COMMON_CURRENCY_CODES.split()
            if code not in ("ARS", "SAR")  # "Mars" is a month.
        },
        "currency_code": {str(code): (code,) for code in codes},
        "currency_name": {
            name: (code,)
            for code, names in names_by_code.items()
            for name in names.values()
            if " " in name and "(" not in name and "," not in name
        },
    }


def derive_language(locale: Locale) -> Language:
    """Return a language without a module of its own. It has the names of months, weekdays and relative dates."""
    words: dict[str, dict[str, Any]] = defaultdict(dict)
    for symbol, phrase, value in (*_iter_calendar_names(locale), *_iter_relative_words(locale)):
        words[symbol][phrase] = value
    return Language(dict(words), has_24_hour_clock="H" in locale.time_formats["short"].pattern)


def _iter_calendar_names(locale: Locale) -> Iterator[tuple[str, str, Any]]:
    for context in ("format", "stand-alone"):
        for prefix, width in (("", "wide"), ("weak_", "abbreviated")):
            for number, name in locale.months[context][width].items():
                yield f"{prefix}month", name.rstrip("."), Month(number)
            for index, name in locale.days[context][width].items():
                yield f"{prefix}weekday", name.rstrip("."), Weekday(index)
                if "-" in name:  # The Portuguese "sexta-feira" is usually just "sexta".
                    yield "weak_weekday", name.partition("-")[0], Weekday(index)
    for field, quoted_text, text in _FIELD_SUFFIX_PATTERN.findall(locale.date_formats["long"].pattern):
        if text == ".":
            yield "ORDINAL_DOT", text, True
        else:
            yield "DAY_SUFFIX" if field == "d" else "YEAR_SUFFIX", quoted_text or text, True
            yield "OF", quoted_text, True


def _iter_relative_words(locale: Locale) -> Iterator[tuple[str, str, Any]]:
    """Yield the words of "tomorrow", "next week", "in 3 days" and "3 days ago"."""
    fields = load(str(locale))["date_fields"]
    for unit, range_symbol in _RANGE_SYMBOLS.items():
        for offset, phrase in fields[unit].get("relative", {}).items():
            yield range_symbol, phrase, RelativeUnit(unit, offset)
        for symbol, tense in (("future_unit", "future"), ("past_unit", "past")):
            for prefix, suffix in _split_templates(fields[unit].get(tense, {}).values()):
                yield (f"{symbol}_after_prefix" if prefix else symbol), suffix, unit
                yield f"{tense.upper()}_PREFIX", prefix, True


def _split_templates(templates: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the text before and after the number in templates such as "in {0} days"."""
    for template in templates:
        prefix, placeholder, suffix = template.partition("{0}")
        if placeholder:
            yield prefix.strip(), suffix.strip()
