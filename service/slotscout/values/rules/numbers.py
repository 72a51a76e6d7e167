"""Rules for numbers and ordinals."""

from decimal import Decimal
from math import gcd
from typing import NamedTuple

from slotscout.values.chart import RuleSet
from slotscout.values.quantities import UNRESOLVED, Number, Unresolved

rules = RuleSet()


class Multiple(NamedTuple):
    """A number such as "two hundred", to which a number below `scale` may be added."""

    value: Number
    scale: int


rules.alias("spelled_number", "cardinal|compound_number")
rules.alias("unsigned", "spelled_number|numeral|fraction")
rules.alias("number", "PLUS_SIGN? unsigned")
rules.alias("fraction", "numeric_fraction")
rules.alias("any_fraction", "fraction|weak_fraction")
rules.alias("weak_fraction", "ARTICLE? fraction_noun")
rules.alias("ordinal", "ordinal_word|digit_ordinal")


@rules.add("digit_ordinal", "numeral ORDINAL_SUFFIX")
def read_ordinal(numeral: Number) -> int | None:
    return numeral if isinstance(numeral, int) else None


@rules.add("number", "MINUS_SIGN|MINUS unsigned")
def negate_number(unsigned: Number) -> Number:
    return -unsigned


@rules.add(
    "multiple",
    "ARTICLE? scale",
    "factor=unsigned DASH? scale|bound_scale",
    "factor=any_fraction OF? ARTICLE? scale",
)
def multiply_by_scale(scale: int, factor: Number = 1) -> Multiple | None:
    """Read "a hundred", "2.5 million" or "half a million"."""
    return Multiple(factor * scale, scale) if 0 < factor < scale else None


@rules.add("unsigned", "factor=unsigned|any_fraction? ARTICLE? DOZEN")
def count_dozens(factor: Number = 1) -> Number | None:
    return factor * 12 if factor < 100 else None


@rules.add("spelled_number", "multiple", "multiple AND|DASH? addend=spelled_number")
def add_to_multiple(multiple: Multiple, addend: Number = 0) -> Number | None:
    return multiple.value + addend if addend < multiple.scale else None


@rules.add("spelled_number", "multiple AND digits")
def add_digits_to_hundreds(multiple: Multiple, digits: str) -> Number | None:
    return multiple.value + int(digits) if multiple.scale == 100 else None


@rules.add("fraction", "cardinal DASH? denominator")
@rules.add("weak_fraction", "ARTICLE denominator OF")
@rules.add("unit_fraction", "ARTICLE denominator")
def invert_denominator(denominator: int, cardinal: int = 1) -> Decimal | None:
    """Read "one third". "Twenty third" and "a third card" are no fractions."""
    return Decimal(1) / denominator if cardinal == 1 else None


@rules.add("fraction", "cardinal DASH? denominator=plural_denominator")
def divide_numbers(cardinal: int, denominator: int) -> Decimal | None:
    """Read "three quarters". Two quarters are rather two things than a half."""
    return (
        Decimal(cardinal) / denominator
        if cardinal < denominator and gcd(cardinal, denominator) == 1
        else None
    )


@rules.add("number", "spelled_number DASH? plural_denominator")
def reject_improper_fraction(spelled_number: Number, plural_denominator: int) -> Unresolved | None:
    """Read "twenty three fifths", which may be 23/5 or 20 3/5."""
    return UNRESOLVED if spelled_number > max(plural_denominator, 20) else None


@rules.add(
    "unsigned",
    "whole=spelled_number|numeral AND|WITH any_fraction|unit_fraction",
    "whole=numeral any_fraction=numeric_fraction",
)
def add_fraction(whole: Number, any_fraction: Decimal) -> Number | None:
    return whole + any_fraction if whole < 1_000 and whole == int(whole) else None


@rules.add("unsigned", "multiple AND any_fraction|unit_fraction")
def add_fraction_of_scale(multiple: Multiple, any_fraction: Decimal) -> Number | None:
    """Read "a million and a half"."""
    return multiple.value + any_fraction * multiple.scale if multiple.scale >= 1_000 else None


@rules.add("number", "FEW OF? scale|DOZEN")
def reject_vague_number() -> Unresolved:
    return UNRESOLVED


@rules.add("decimals", "POINT number=cardinal|zero_letter|digits", "decimals number=cardinal|zero_letter")
def append_digits(number: int | str, decimals: str = "") -> str | None:
    """Read "point seven five" or "point seventy five"."""
    return f"{decimals}{number}" if not decimals or int(number) < 10 else None


@rules.add("unsigned", "whole=spelled_number|numeral? decimals")
def add_decimals(decimals: str, whole: Number = 0) -> Number | None:
    return whole + Decimal(f"0.{decimals}") if whole == int(whole) else None
