"""Ranges of days, and the days and ranges that recur in the calendar."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import ClassVar, Literal, NamedTuple

from slotscout.values.quantities import MONTHS_BY_UNIT, DayPeriod, Unit

Direction = Literal[-1, 1]
PAST: Direction = -1
FUTURE: Direction = 1

_DAYS_BY_MONTH = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
ONE_DAY = timedelta(days=1)
# Friday the 31st recurs within 20 months, and 29 February within 8 years.
_MAX_SEARCHED_CYCLES = 21


class DateRange(NamedTuple):
    """The days from `first` to `last`, inclusive."""

    first: date
    last: date
    unit: Unit | None = None
    """The calendar unit that the range is exactly one of."""

    @classmethod
    def from_day(cls, day: date) -> "DateRange":
        return cls(day, day, "day")

    @classmethod
    def from_unit(cls, unit: Unit, day: date, offset: int = 0) -> "DateRange":
        """Return the `unit` that is `offset` units after the one that has `day`. A week starts on Monday."""
        if month_count := MONTHS_BY_UNIT.get(unit):
            first = add_months(day.replace(day=1), offset * month_count - (day.month - 1) % month_count)
            return cls(first, add_months(first, month_count) - ONE_DAY, unit)
        if unit == "day":
            return cls.from_day(day + offset * ONE_DAY)
        sunday = day + timedelta(days=6 - day.weekday(), weeks=offset)
        return cls(sunday - ONE_DAY, sunday) if unit == "weekend" else cls(sunday - 6 * ONE_DAY, sunday, unit)


def is_valid_day(month: int, day: int) -> bool:
    """Return whether some year has this day."""
    return 1 <= month <= 12 and 1 <= day <= _DAYS_BY_MONTH[month - 1]


def add_months(day: date, month_count: int) -> date:
    """Return the same day of another month, or that month's last day."""
    year, month_index = divmod(day.year * 12 + day.month - 1 + month_count, 12)
    first = date(year, month_index + 1, 1)
    shifted = first + (day.day - 1) * ONE_DAY
    return shifted if shifted.month == first.month else shifted - shifted.day * ONE_DAY


class DateExpression(ABC):
    """A day or a range of days whose value may depend on the current day."""

    @abstractmethod
    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        """Return the candidates, the most likely first. An incomplete date is searched in `direction`."""


class Recurrence(DateExpression):
    """An expression that has at most one occurrence in each `cycle`, such as "Friday" or "May 3"."""

    cycle: ClassVar[Unit] = "year"

    @abstractmethod
    def find_occurrence(self, cycle_range: DateRange) -> DateRange | None:
        """Return the occurrence in one cycle, if it has one."""

    def iter_occurrences(self, day: date, direction: Direction) -> Iterator[DateRange]:
        """Yield the occurrences from `day` on, in `direction`."""
        for cycle_index in range(_MAX_SEARCHED_CYCLES):
            occurrence = self.find_occurrence(DateRange.from_unit(self.cycle, day, cycle_index * direction))
            if occurrence and (occurrence.last >= day if direction == FUTURE else occurrence.first <= day):
                yield occurrence

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        occurrence = next(self.iter_occurrences(today, direction), None)
        return [occurrence] if occurrence else []


@dataclass(frozen=True)
class Weekday(Recurrence):
    """A day of the week, where Monday is 0. On a Monday, "Monday" is ambiguous."""

    index: int
    period: DayPeriod | None = None
    """The part of the day that the text also names, as "Freitagabend" does."""
    cycle = "week"

    def find_occurrence(self, cycle_range: DateRange) -> DateRange:
        return DateRange.from_day(cycle_range.first + self.index * ONE_DAY)

    def evaluate(self, today: date, direction: Direction) -> list[DateRange]:
        occurrences = super().evaluate(today + direction * ONE_DAY, direction)
        return [*occurrences, DateRange.from_day(today)] if today.weekday() == self.index else occurrences


@dataclass(frozen=True)
class DayOfMonth(Recurrence):
    """The day with this number, in the months in which it is `weekday` if that is given."""

    day: int
    weekday: Weekday | None = None
    cycle = "month"

    def find_occurrence(self, cycle_range: DateRange) -> DateRange | None:
        day = cycle_range.first + (self.day - 1) * ONE_DAY
        is_match = day <= cycle_range.last and (self.weekday is None or self.weekday.index == day.weekday())
        return DateRange.from_day(day) if is_match else None


@dataclass(frozen=True)
class DayOfYear(Recurrence):
    month: int
    day: int

    def find_occurrence(self, cycle_range: DateRange) -> DateRange | None:
        day = cycle_range.first.replace(month=self.month) + (self.day - 1) * ONE_DAY
        return DateRange.from_day(day) if day.month == self.month else None


@dataclass(frozen=True)
class Month(Recurrence):
    """The month `number`, or with another `unit`, the quarter that has that month."""

    number: int
    unit: Unit = "month"

    def find_occurrence(self, cycle_range: DateRange) -> DateRange:
        return DateRange.from_unit(self.unit, cycle_range.first.replace(month=self.number))


@dataclass(frozen=True)
class Easter(Recurrence):
    """The day that is `offset` days after Western Easter Sunday."""

    offset: int = 0

    def find_occurrence(self, cycle_range: DateRange) -> DateRange:
        # The Gregorian computus: Easter is the first Sunday after the paschal full moon.
        year = cycle_range.first.year
        century, golden_number = year // 100, year % 19
        moon_offset = (19 * golden_number + 15 + century - century // 4 - (8 * century + 13) // 25) % 30
        moon_offset -= (moon_offset + golden_number // 11) // 29
        full_moon = date(year, 3, 21) + moon_offset * ONE_DAY
        return DateRange.from_day(full_moon + (7 - full_moon.isoweekday() % 7 + self.offset) * ONE_DAY)


@dataclass(frozen=True)
class Part:
    """The day, week, weekend or weekday at `index` in a range. -1 is the last one."""

    kind: Unit | Weekday
    index: int

    def select_part(self, whole: DateRange) -> DateRange | None:
        step, length, first = (1, 1, whole.first) if self.kind == "day" else (7, 7, whole.first)
        if isinstance(self.kind, Weekday) or self.kind == "weekend":
            weekday_index, length = (self.kind.index, 1) if isinstance(self.kind, Weekday) else (5, 2)
            first += (weekday_index - first.weekday()) % 7 * ONE_DAY
        elif self.index < 0:
            first = whole.last - (length - 1) * ONE_DAY
        index = self.index if self.index >= 0 else (whole.last - first).days // step
        first += index * step * ONE_DAY
        if not whole.first <= first <= whole.last:
            return None
        return DateRange.from_day(first) if length == 1 else DateRange(first, first + (length - 1) * ONE_DAY)


@dataclass(frozen=True)
class PartOfMonth(Recurrence):
    """A part of a month in any year, such as "the second Tuesday of April", moved by `offset` days."""

    part: Part
    month: Month
    offset: int = 0

    def find_occurrence(self, cycle_range: DateRange) -> DateRange | None:
        part = self.part.select_part(self.month.find_occurrence(cycle_range))
        shift = self.offset * ONE_DAY
        return part and DateRange(part.first + shift, part.last + shift, part.unit)
