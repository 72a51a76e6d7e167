"""Reads a token that consists of digits and separators, which may be a number, a clock time or a date."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from slotscout.values.calendar import DateExpression, DayOfYear, Month, is_valid_day
from slotscout.values.date_expressions import AnyOf, Within, Year
from slotscout.values.quantities import ClockTime, Number

_MAX_CHARACTERS = 40
_MAX_FRACTION_DENOMINATOR = 10

_NUMBER_PATTERNS = {
    decimal_symbol: re.compile(
        rf"""(?P<integer> [1-9]\d{{0,2}} (?P<group>[{group_symbol}'\ ]) (?:\d{{2,3}}(?P=group))* \d{{3}} | \d*)
        (?:[{decimal_symbol}](?P<decimals>\d+))?""",
        re.VERBOSE,
    )
    for decimal_symbol, group_symbol in (".,", ",.")
}
_SEPARATED_DIGITS_PATTERN = re.compile(r"[\d.,']+")
_CLOCK_PATTERN = re.compile(r"(\d\d?)(?::([0-5]\d)(?::[0-5]\d(?:\.\d+)?)?|\.([0-5]\d))")
_DATE_PATTERN = re.compile(r"(\d{1,4})([-/. ])(\d{1,4})(?:\2(\d{4}|\d\d))?")
_YEAR_FIRST_PATTERN = re.compile(r"(\d{4})([-/. ])(\d\d?)\2(\d\d?)(?:t.+)?")
_COMPACT_DATE_PATTERN = re.compile(r"20[0-4]\d")


@dataclass(frozen=True)
class NumeralReader:
    """Reads numerals by the conventions of one locale."""

    decimal_symbol: str
    is_month_first: bool
    has_fixed_date_order: bool
    """False if the language's speakers use both orders, so that "03/04" is ambiguous."""
    has_24_hour_clock: bool

    def iter_symbols(self, token: str) -> Iterator[tuple[str, Any]]:
        """Yield each symbol that `token` may be, with its value."""
        if len(token) > _MAX_CHARACTERS:
            return
        if token.isdecimal():
            yield from self._iter_integer_symbols(token)
            return
        if (number := self._read_number(token)) is not None:
            yield "numeral", number
        elif _SEPARATED_DIGITS_PATTERN.fullmatch(token):
            yield "INVALID_NUMERAL", True
        if (match := _CLOCK_PATTERN.fullmatch(token)) and (
            clock := read_clock(match[1], match[2] or match[3])
        ):
            yield (
                "digital_clock" if match[2] else "numeric_clock",
                clock.prefer_24_hour() if self.has_24_hour_clock else clock,
            )
        if match := _YEAR_FIRST_PATTERN.fullmatch(token):
            if is_valid_day(int(match[3]), int(match[4])):
                day = DayOfYear(int(match[3]), int(match[4]))
                yield "spaced_date" if match[2] == " " else "calendar_date", Within(day, Year(int(match[1])))
        elif match := _DATE_PATTERN.fullmatch(token):
            yield from self._iter_date_symbols(*match.groups())

    def _iter_integer_symbols(self, digits: str) -> Iterator[tuple[str, Any]]:
        value, length = int(digits), len(digits)
        if length <= 2:
            yield "digits", digits
        if length <= 2 or int(digits[0]) != 0:  # "007" is a code.
            yield "numeral", value
        if length in (3, 4) and (clock := read_clock(digits[:-2], digits[-2:])):
            yield "numeric_clock", clock
        if length == 4 and 1000 <= value < 2200:
            yield "year", Year(value)
        if length >= 6:
            yield from self._iter_compact_dates(digits)

    def _iter_compact_dates(self, digits: str) -> Iterator[tuple[str, Any]]:
        """Yield the dates that digits without separators may be."""
        value, length = int(digits), len(digits)
        if length == 6 and (day := self.read_day(digits[:2], digits[2:4])):
            yield "six_digit_date", Within(day, Year(value % 100))
        if length == 7 and _COMPACT_DATE_PATTERN.match(digits, 3):  # The day or the month has one digit.
            days = filter(None, (self.read_day(digits[:index], digits[index:3]) for index in (1, 2)))
            if options := tuple(Within(day, Year(value % 10_000)) for day in days):
                yield "unpadded_date", AnyOf(options)
        if length == 8:
            if _COMPACT_DATE_PATTERN.match(digits) and is_valid_day(int(digits[4:6]), int(digits[6:])):
                yield (
                    "compact_date",
                    Within(DayOfYear(int(digits[4:6]), int(digits[6:])), Year(value // 10_000)),
                )
            elif _COMPACT_DATE_PATTERN.match(digits, 4) and (day := self.read_day(digits[:2], digits[2:4])):
                yield "compact_date", Within(day, Year(value % 10_000))

    def _read_number(self, token: str) -> Number | None:
        """Read a number with the locale's separators, or with the opposite ones if that leaves no doubt."""
        match = _NUMBER_PATTERNS[self.decimal_symbol].fullmatch(token)
        if match is None:
            match = _NUMBER_PATTERNS["." if self.decimal_symbol == "," else ","].fullmatch(token)
            if match is None or (self.decimal_symbol == "." and not match["group"]):  # "1,5" may be a list.
                return None
        integer = match["integer"].replace(match["group"] or " ", "") or "0"
        return Decimal(f"{integer}.{match['decimals']}") if match["decimals"] else int(integer)

    def _iter_date_symbols(
        self, first: str, separator: str, second: str, year: str | None
    ) -> Iterator[tuple[str, Any]]:
        is_fraction = separator == "/" and not year and 0 < int(first) < int(second) and int(first[0]) != 0
        if is_fraction:
            yield "numeric_fraction", Decimal(first) / int(second)
        if day := self.read_day(first, second):
            if year:
                yield "spaced_date" if separator == " " else "calendar_date", Within(day, Year(int(year)))
            elif separator == ".":
                yield "dotted_day", day
            else:
                is_likely_fraction = is_fraction and int(second) <= _MAX_FRACTION_DENOMINATOR
                yield "weak_annual_day" if is_likely_fraction else "annual_day", day
        elif separator == "/" and not year and 1 <= int(first) <= 12 and 1900 <= int(second) < 2200:
            yield "month_range", Within(Month(int(first)), Year(int(second)))

    def read_day(self, first: str, second: str) -> DateExpression | None:
        """Read a day and a month in either order. The locale's order is the first candidate."""
        if len(first) > 2 or len(second) > 2:
            return None
        orders = [(int(first), int(second)), (int(second), int(first))]
        if not self.is_month_first:
            orders.reverse()
        days = [DayOfYear(month, day) for month, day in orders if is_valid_day(month, day)]
        return AnyOf(tuple(days[:1] if self.has_fixed_date_order else days)) if days else None


def read_clock(hour_digits: str, minute_digits: str) -> ClockTime | None:
    """Read a clock time. A leading zero marks the 24-hour clock."""
    hour, minute = int(hour_digits), int(minute_digits)
    if minute >= 60 or hour * 60 + minute > 24 * 60:
        return None
    return ClockTime.from_hour(hour, minute, is_24_hour=int(hour_digits[0]) == 0)
