"""Expressions that denote a day or a range of days relative to today or to another expression."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

from slotscout.values.calendar import (
    FUTURE,
    PAST,
    DateExpression,
    DateRange,
    DayOfYear,
    Direction,
    Part,
    Recurrence,
    Weekday,
    add_months,
)
from slotscout.values.quantities import SECONDS_PER_DAY, DayPeriod, Duration, Unit

# A two-digit year is at most this far in the future.
_MAX_YEARS_AHEAD = 20
# "From March 20 to March 10" is rather a change of date or a mistake than a range.
_MAX_IMPLIED_RANGE = timedelta(days=335)
# "2/28 to 3/1" does not end on January 3.
_MAX_AMBIGUOUS_RANGE = timedelta(days=180)
_CYCLE_RANKS: dict[Unit, int] = {"week": 0, "month": 1, "year": 2}


@dataclass(frozen=True)
class PartOfRange(DateExpression):
    """A part of a range that does not recur, such as "the last day of next month"."""

    part: Part
    whole: DateExpression

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        return list(filter(None, map(self.part.select_part, self.whole.evaluate(today, direction))))


@dataclass(frozen=True)
class Year(DateExpression):
    """A year of two or four digits."""

    number: int

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        max_year = today.year + _MAX_YEARS_AHEAD
        year = self.number if self.number >= 100 else max_year - (max_year - self.number) % 100
        return [DateRange(date(year, 1, 1), date(year, 12, 31), "year")]


@dataclass(frozen=True)
class RelativeUnit(DateExpression):
    """The `unit` that is `offset` units after the current one, such as "tomorrow" or "last month"."""

    unit: Unit
    offset: int
    period: DayPeriod | None = None
    """The part of the day that the text also names, as "tonight" does."""

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        return [DateRange.from_unit(self.unit, today, self.offset)]


@dataclass(frozen=True)
class AnyOf(DateExpression):
    """An ambiguous expression. Without options, it is one that names no particular day."""

    options: tuple[DateExpression, ...] = ()

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        return [candidate for option in self.options for candidate in option.evaluate(today, direction)]


@dataclass(frozen=True)
class Nearest(DateExpression):
    """The nearest occurrence, starting today. With a `direction`, it is the nearest one that excludes today."""

    expression: DateExpression
    direction: Direction | None = None

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        if isinstance(self.expression, AnyOf):
            options = tuple(Nearest(option, self.direction) for option in self.expression.options)
            return AnyOf(options).evaluate(today, direction)
        if not isinstance(self.expression, Recurrence):
            return self.expression.evaluate(today, direction)
        for occurrence in self.expression.iter_occurrences(today, self.direction or direction):
            if self.direction is None or not occurrence.first <= today <= occurrence.last:
                return [occurrence]
        return []


@dataclass(frozen=True)
class Within(DateExpression):
    """The occurrence of `expression` in `whole`, such as "May 3, 2031" or "Friday next week"."""

    expression: DateExpression
    whole: DateExpression

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        return [
            occurrence
            for whole in self.whole.evaluate(today, direction)
            for occurrence in Nearest(self.expression).evaluate(whole.first, FUTURE)
            if occurrence.first <= whole.last
        ]


@dataclass(frozen=True)
class Enclosing(DateExpression):
    """The `unit` that has a given day, such as "the week of May 3"."""

    unit: Unit
    day: DateExpression

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        return [DateRange.from_unit(self.unit, day.first) for day in self.day.evaluate(today, direction)]


@dataclass(frozen=True)
class Shifted(DateExpression):
    """The day that is `duration` before or after another one."""

    day: DateExpression
    duration: Duration
    sign: int

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        months, seconds, _, is_vague = self.duration
        if is_vague or months != int(months) or seconds != int(seconds) or int(seconds) % SECONDS_PER_DAY:
            return []
        shift = self.sign * timedelta(seconds=int(seconds))
        return [
            DateRange.from_day(add_months(day.first, self.sign * int(months)) + shift)
            for day in self.day.evaluate(today, direction)
        ]


@dataclass(frozen=True)
class OnWeekday(DateExpression):
    """A date that the text also gives the weekday of. It has no candidate that contradicts the weekday."""

    day: DateExpression
    weekday: Weekday

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        days = self.day.evaluate(today, direction)
        if matches := self._select_matches(days):
            return matches[:1]  # The weekday confirms the locale's order of day and month.
        # The weekday overrides `direction` only for a nearer day. A year earlier, it would match any date
        # that is wrong by one day.
        max_distance = min((abs(day.first - today) for day in days), default=timedelta())
        opposite_days = self.day.evaluate(today, PAST if direction == FUTURE else FUTURE)
        return self._select_matches([day for day in opposite_days if abs(day.first - today) < max_distance])

    def _select_matches(self, days: list[DateRange]) -> list[DateRange]:
        return [day for day in days if day.first.weekday() == self.weekday.index]


@dataclass(frozen=True)
class Interval(DateExpression):
    """The days from `first` to `last`. The more complete end supplies the month or year that the other lacks."""

    first: DateExpression
    last: DateExpression

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        first, last = _get_recurring_part(self.first), _get_recurring_part(self.last)
        if _get_cycle_rank(first) < _get_cycle_rank(last) and not isinstance(first, Weekday):
            ends = self.last.evaluate(today, direction)
            return self._join_ends(
                (start, end) for end in ends for start in self.first.evaluate(end.last, PAST)
            )
        if direction == FUTURE and _get_cycle_rank(first) == _CYCLE_RANKS["year"]:
            # On March 5, "March 1 to 10" has already begun.
            begun_ranges = self._extend_starts(self.first.evaluate(today, PAST), today, direction)
            if current_ranges := [days for days in begun_ranges if days.last >= today]:
                return current_ranges
        return self._extend_starts(self.first.evaluate(today, direction), today, direction)

    def _extend_starts(self, starts: list[DateRange], today: date, direction: Direction) -> list[DateRange]:
        if not isinstance(_get_recurring_part(self.last), Recurrence):
            return self._join_ends(product(starts, self.last.evaluate(today, direction)))
        last = Nearest(self.last, FUTURE if isinstance(self.last, Weekday) else None)
        return self._join_ends((start, end) for start in starts for end in last.evaluate(start.first, FUTURE))

    def _join_ends(self, pairs: Iterable[tuple[DateRange, DateRange]]) -> list[DateRange]:
        """Return the ranges that are not reversed, nor so long that a day without a year is rather a mistake."""
        ends = (self.first, self.last)
        max_length = timedelta.max
        if any(isinstance(end, AnyOf) and len(end.options) > 1 for end in ends):
            max_length = _MAX_AMBIGUOUS_RANGE
        elif any(isinstance(_get_recurring_part(end), DayOfYear) for end in ends):
            max_length = _MAX_IMPLIED_RANGE
        ranges = (DateRange(start.first, end.last) for start, end in pairs)
        return [days for days in ranges if timedelta() <= days.last - days.first <= max_length]


def _get_recurring_part(expression: DateExpression) -> DateExpression:
    """Return the part of `expression` that says whether and how it recurs."""
    if isinstance(expression, OnWeekday):
        return _get_recurring_part(expression.day)
    if isinstance(expression, AnyOf) and expression.options:
        return _get_recurring_part(expression.options[0])
    return expression


def _get_cycle_rank(expression: DateExpression) -> int:
    """Return a number that is higher the more of its date `expression` specifies."""
    return _CYCLE_RANKS[expression.cycle] if isinstance(expression, Recurrence) else len(_CYCLE_RANKS)
