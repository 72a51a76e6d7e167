"""The values of amounts, durations and clock times."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Literal, NamedTuple, Self

Number = int | Decimal
Unit = Literal["second", "minute", "hour", "night", "day", "weekend", "week", "month", "quarter", "year"]
# The ISO 4217 codes that a symbol or a name may stand for. The first one applies unless the locale's currency is
# among them. It is None if there is no such default, as for "pesos".
Currencies = tuple[str | None, ...]

SECONDS_PER_DAY = 86_400
SECONDS_BY_UNIT: dict[Unit, int] = {
    "second": 1,
    "minute": 60,
    "hour": 3_600,
    "night": SECONDS_PER_DAY,
    "day": SECONDS_PER_DAY,
    "week": 7 * SECONDS_PER_DAY,
}
MONTHS_BY_UNIT: dict[Unit, int] = {"month": 1, "quarter": 3, "year": 12}
# In writing, "7 Uhr" is 07:00. Few appointments are before that hour, so "3 Uhr" is as likely to be 15:00.
_MIN_LITERAL_HOUR = 7
_NOMINAL_SECONDS_PER_MONTH = 30 * SECONDS_PER_DAY


class Unresolved:
    """The value of an expression that is vague or contradicts itself, such as "a few days" or "$5 euros"."""


UNRESOLVED = Unresolved()


class Money(NamedTuple):
    """An amount in one of `currencies`."""

    amount: Number
    currencies: Currencies


class Duration(NamedTuple):
    """A length of time. Months are counted apart, because they have no fixed length."""

    months: Number
    seconds: Number
    unit: Unit
    """The smallest unit that the text names."""
    is_vague: bool = False

    @classmethod
    def from_count(cls, count: Number, unit: Unit) -> Self:
        return cls(count * MONTHS_BY_UNIT.get(unit, 0), count * SECONDS_BY_UNIT.get(unit, 0), unit)

    @property
    def nominal_seconds(self) -> Number:
        """The length if a month has 30 days."""
        return self.months * _NOMINAL_SECONDS_PER_MONTH + self.seconds

    @property
    def is_in_days(self) -> bool:
        """Whether it leads from one date to another. "3 nights from Friday" is a stay, and not a date."""
        return self.unit not in ("second", "minute", "hour", "night")

    def add_duration(self, other: "Duration") -> "Duration":
        return Duration(self.months + other.months, self.seconds + other.seconds, other.unit)


class DayPeriod(NamedTuple):
    """The hours `[start_hour, end_hour)` of a part of the day. Hours from 24 on are in the night that follows."""

    start_hour: int
    end_hour: int
    is_meridiem: bool = False
    """Whether it describes the named hour and not the time: "a quarter to 12 pm" is 11:45."""
    typical_hours: tuple[int, int] = (0, 24)
    """The hours that the period means without a clock time."""


AM = DayPeriod(0, 12, is_meridiem=True)
PM = DayPeriod(12, 24, is_meridiem=True)
MORNING = DayPeriod(1, 12, typical_hours=(4, 12))
MIDDAY = DayPeriod(11, 15, typical_hours=(12, 14))
AFTERNOON = DayPeriod(12, 21, typical_hours=(12, 19))
EVENING = DayPeriod(15, 25, typical_hours=(18, 24))
TONIGHT = DayPeriod(17, 29, typical_hours=(18, 24))
NIGHT = DayPeriod(17, 30, typical_hours=(18, 24))


@dataclass(frozen=True, slots=True)
class ClockTime:
    """A time of day that may be ambiguous: `minutes` after one of `hours`. `minutes` may be negative."""

    hours: tuple[int, ...]
    minutes: int = 0
    literal_hour: int | None = None
    """The hour unless the text names a part of the day: "07:45" is in the morning, but "07:45 pm" is not."""

    @classmethod
    def from_hour(cls, hour: int, minutes: int = 0, *, is_24_hour: bool = False) -> Self:
        hours = (hour % 12, hour % 12 + 12) if 1 <= hour <= 12 else (hour,)
        return cls(hours, minutes, hour if is_24_hour else None)

    def prefer_24_hour(self) -> "ClockTime":
        """Return the time as a 24-hour clock shows it, unless that is in the small hours."""
        hour = self.hours[0] or self.hours[-1]
        return ClockTime(self.hours, self.minutes, hour) if hour >= _MIN_LITERAL_HOUR else self

    def add_minutes(self, minutes: int) -> "ClockTime":
        return ClockTime(self.hours, self.minutes + minutes, self.literal_hour)

    def restrict_hours(self, period: DayPeriod) -> "ClockTime":
        """Return the time with only the hours that are in `period`. No hour remains if the two contradict."""
        shift = 0 if period.is_meridiem else self.minutes / 60
        hours = (day_start + hour % 24 for hour in self.hours for day_start in (0, 24))
        return ClockTime(
            tuple(hour for hour in hours if period.start_hour <= hour + shift < period.end_hour), self.minutes
        )

    def list_offsets(self) -> list[timedelta]:
        """Return the candidates as times after midnight. One in the following night is 24 hours or more."""
        hours = self.hours if self.literal_hour is None else (self.literal_hour,)
        return [timedelta(hours=hour, minutes=self.minutes) for hour in hours]


class RelativeTime(NamedTuple):
    """A time that is `seconds` after the reference time."""

    seconds: Number
