"""The format of a language's data, and the words that all languages share."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from slotscout.values.calendar import DateExpression, Month, Weekday
from slotscout.values.quantities import AM, PM, Currencies

# The phrases of each symbol, separated by commas. Those of a lowercase symbol are mapped to their value.
# A hyphen in a phrase may be typed as a space, and accents may be left out.
Words = dict[str, str | Mapping[str, Any]]

DOLLARS: Currencies = (
    "USD",
    "CAD",
    "AUD",
    "NZD",
    "SGD",
    "HKD",
    "TWD",
    "JMD",
    "TTD",
    "BSD",
    "BBD",
    "NAD",
    "FJD",
)
PESOS: Currencies = (None, "MXN", "ARS", "CLP", "COP", "UYU", "DOP", "CUP", "PHP")
POUNDS: Currencies = ("GBP", "EGP", "LBP")
FRANCS: Currencies = (None, "CHF", "XOF", "XAF", "XPF")
RUPEES: Currencies = (None, "INR", "PKR", "LKR", "NPR", "MUR")
CROWNS: Currencies = (None, "SEK", "NOK", "DKK", "ISK", "CZK")
CENTS: Currencies = (*DOLLARS, *PESOS[1:], "EUR", "ZAR")


@dataclass(frozen=True)
class Language:
    """What the grammar needs to know about a language, besides the locale data of the CLDR."""

    words: Words
    has_fixed_date_order: bool = True
    """False if its speakers write both day/month and month/day."""
    has_24_hour_clock: bool = False
    """Whether a written "8:30" is in the morning."""
    compound_number_parts: tuple[str, ...] = ()
    """A word that contains one of these may be a number such as "zweihundertzwölf", which text2num reads."""


@dataclass(frozen=True)
class Regional:
    """A holiday whose date depends on the locale's territory. It is unknown in other territories."""

    dates_by_territory: Mapping[str, DateExpression]


def enumerate_phrases(words: str, start: int) -> dict[str, int]:
    """Give consecutive numbers to the space-separated `words`. `|` separates synonyms, and `-` skips a number."""
    return {word.replace("|", ","): number for number, word in enumerate(words.split(), start) if word != "-"}


def map_months(names: str) -> dict[str, Month]:
    """Map twelve names in the format of `enumerate_phrases` to the months."""
    return {name: Month(number) for name, number in enumerate_phrases(names, 1).items()}


def map_weekdays(names: str) -> dict[str, Weekday]:
    """Map seven names to the days from Monday on, like `map_months`."""
    return {name: Weekday(index) for name, index in enumerate_phrases(names, 0).items()}


COMMON_WORDS: Words = {
    "DASH": "-",
    "SLASH": "/",
    "DOT": ".",
    "COLON": ":",
    "APOSTROPHE": "'",
    "PARENTHESIS": "(",
    "PERCENT": "%, °",
    "AT": "@",
    "AND": "&",
    "ABOUT": "~",
    "CLAUSE_BREAK": "., !, ?, ;",
    "QUARTER_LETTER": "q",
    "numeric_fraction": {"½": Decimal("0.5"), "¼": Decimal("0.25"), "¾": Decimal("0.75")},
    "bound_scale": {"k": 1_000},
    "meridiem": {"a.m., a.m": AM, "pm, p.m., p.m": PM},
    "unit": {"min": "minute", "h": "hour"},
    "unit_letter": {"s": "second", "m": "minute", "d": "day"},
    "currency_symbol": {
        "$": (*DOLLARS, *PESOS[1:]),
        "€": ("EUR",),
        "£": POUNDS,
        "¥": ("JPY", "CNY"),
        "us$, us $, u$s, u$d, $us": ("USD",),
        "c$, c $, ca$, can$, cad$, $ca": ("CAD",),
        "a$, au$, aud$": ("AUD",),
        "nz$": ("NZD",),
        "s$": ("SGD",),
        "hk$": ("HKD",),
        "mx$, mex$": ("MXN",),
        "r$": ("BRL",),
        "₹": ("INR",),
        "rs, rs.": RUPEES,
        "kr, kr.": CROWNS,
        "rmb": ("CNY",),
        "₩": ("KRW",),
        "₽": ("RUB",),
        "₺": ("TRY",),
        "₪": ("ILS",),
        "₴": ("UAH",),
        "₦": ("NGN",),
        "₫": ("VND",),
        "₱": ("PHP",),
        "฿": ("THB",),
        "₭": ("LAK",),
        "₮": ("MNT",),
        "₸": ("KZT",),
        "₾": ("GEL",),
        "₡": ("CRC",),
        "₲": ("PYG",),
        "₵": ("GHS",),
        "৳": ("BDT",),
        "៛": ("KHR",),
        "zł": ("PLN",),
        "kč": ("CZK",),
        "₿, btc": (None,),
    },
    "currency_name": {
        "euro, euros": ("EUR",),
        "円, yen": ("JPY",),
        "元, yuan": ("CNY", "TWD"),
        "bitcoin, bitcoins": (None,),
    },
    "subunit": {"¢": CENTS},
}
# Other ISO 4217 codes, such as ALL and TRY, are also words. They are currencies only in a declared slot.
COMMON_CURRENCY_CODES = """
AED ARS AUD BDT BGN BRL CAD CHF CLP CNY CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW KWD LKR MXN MYR
NGN NOK NZD PKR PLN QAR SAR SEK SGD THB TWD UAH USD VND ZAR
"""
