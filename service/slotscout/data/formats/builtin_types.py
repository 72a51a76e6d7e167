"""The built-in slot types of Dialogflow, CLU, Lex and Alexa: their value kinds, and values to fill samples with.

The values in `sample_values.json` are model-written.
"""

from functools import cache
from importlib.resources import files
from typing import cast, get_args

import orjson

from slotscout.domain.rules import ValueKind

# A category that is a value kind also resolves the slots. Names are in lowercase, because Lex and Alexa differ.
_NAMES_BY_CATEGORY = {
    "number": "@sys.number @sys.number-integer @sys.cardinal quantity.number amazon.number amazon.percentage",
    "money": "@sys.unit-currency quantity.currency amazon.currency",
    "date": "@sys.date amazon.date",
    "time": "@sys.time amazon.time",
    "duration": "@sys.duration amazon.duration",
    "date_range": "@sys.date-period",
    "email": "@sys.email amazon.emailaddress",
    "phone": "@sys.phone-number amazon.phonenumber amazon.phone_number",
    "url": "@sys.url",
    "digits": "@sys.number-sequence amazon.four_digit_number",
    "code": "amazon.alphanumeric",
    "ordinal": "@sys.ordinal amazon.ordinal",
    "weekday": "amazon.dayofweek",
    "month": "amazon.month",
    "color": "@sys.color amazon.color",
    "confirmation": "amazon.confirmation",
    "first_name": "@sys.given-name amazon.firstname amazon.us_first_name amazon.gb_first_name amazon.de_first_name",
    "last_name": "@sys.last-name amazon.lastname",
    "person": "@sys.person amazon.person",
    "city": "@sys.geo-city amazon.city amazon.us_city amazon.gb_city amazon.de_city amazon.at_city amazon.europe_city",
    "state": "@sys.geo-state amazon.state amazon.us_state amazon.region",
    "country": "@sys.geo-country amazon.country",
    "street": "amazon.streetname",
    "address": "@sys.address amazon.streetaddress amazon.postaladdress",
    "free_text": "@sys.any amazon.searchquery amazon.freeforminput",
}
_CATEGORY_BY_NAME = {
    name: category for category, names in _NAMES_BY_CATEGORY.items() for name in names.split()
}
# The key of the values that every language writes alike.
_ANY_LANGUAGE = "*"


def get_value_kind(type_name: str) -> ValueKind | None:
    """Return the kind of value of a built-in type, or None if `type_name` has none or is not built in."""
    category = _get_category(type_name)
    return cast(ValueKind, category) if category in get_args(ValueKind) else None


def get_sample_values(type_name: str, locale: str) -> list[str]:
    """Return typical texts of a built-in type in the language of `locale`, or none for another type."""
    values_by_language = _load_sample_values().get(_get_category(type_name) or "", {})
    language = locale.replace("-", "_").partition("_")[0].lower()
    return [
        value
        for key in (language, _ANY_LANGUAGE)
        for value in values_by_language.get(key, "").split("|")
        if value
    ]


def _get_category(type_name: str) -> str | None:
    return _CATEGORY_BY_NAME.get(type_name.lower())


@cache
def _load_sample_values() -> dict[str, dict[str, str]]:
    """Return the values of every category and language, separated by vertical bars."""
    return cast(
        dict[str, dict[str, str]],
        orjson.loads(files(__package__).joinpath("sample_values.json").read_bytes()),
    )
