"""Rules for clock times.

A `clock` cannot be anything else, like "7:30" or "half past six". A `bare_clock` can, like "7" or "7.30".
"""

from slotscout.values.chart import RuleSet
from slotscout.values.numerals import read_clock
from slotscout.values.quantities import UNRESOLVED, ClockTime, DayPeriod, Duration, RelativeTime, Unresolved

rules = RuleSet()

rules.alias("bare_clock", "hour|numeric_clock|minutes_to_hour")
rules.alias("clock", "digital_clock|named_time", "bare_clock|digital_clock DASH? OCLOCK")
rules.alias("clock", "digital_clock|numeric_clock CLOCK_SUFFIX")
rules.alias("time", "clock")
rules.alias("period", "period_noun|period_adverb")


@rules.add("hour", "digits")
def read_hour_digits(digits: str) -> ClockTime | None:
    return read_clock(digits, "0")


@rules.add("hour", "cardinal")
def read_hour_word(cardinal: int) -> ClockTime | None:
    return ClockTime.from_hour(cardinal) if cardinal <= 24 else None


@rules.add("minute_number", "digits")
def read_minute_digits(digits: str) -> int | None:
    return int(digits) if len(digits) == 2 and int(digits) < 60 else None


@rules.add("minute_number", "cardinal", "zero=zero_letter|cardinal cardinal")
def read_minute_words(cardinal: int, zero: int | None = None) -> int | None:
    """Read "thirty" or "oh five"."""
    is_valid = 10 <= cardinal < 60 if zero is None else zero == 0 and cardinal < 10
    return cardinal if is_valid else None


@rules.add("bare_clock", "clock=hour DASH|DOT? minutes=minute_number")
@rules.add("clock", "clock=hour COLON minutes=minute_number")
def add_spoken_minutes(clock: ClockTime, minutes: int) -> ClockTime:
    return clock.add_minutes(minutes)


@rules.add("marked_hour", "digits HOUR_MARK")
def read_marked_hour(digits: str) -> ClockTime | None:
    """Read "19 Uhr" or "8h"."""
    clock = read_clock(digits, "0")
    return clock.prefer_24_hour() if clock and int(digits) < 24 else None


@rules.add("marked_hour", "cardinal HOUR_MARK")
def read_marked_hour_word(cardinal: int) -> ClockTime | None:
    return ClockTime.from_hour(cardinal) if cardinal < 24 else None


@rules.add("clock", "clock=digital_clock|numeric_clock HOUR_MARK")
def read_marked_clock(clock: ClockTime) -> ClockTime:
    """Read "10:30 Uhr"."""
    return clock.prefer_24_hour()


@rules.add(
    "clock",
    "clock=marked_hour minutes=minute_number",
    "clock=marked_hour|named_time|meridiem_time CLOCK_AND minutes=minute_fraction|minute_duration|cardinal|numeral",
)
@rules.add("bare_clock", "clock=hour CLOCK_AND minutes=minute_fraction|cardinal|numeral")
@rules.add(
    "clock", "minutes=minute_fraction|minute_duration DASH? CLOCK_PAST clock=bare_clock|marked_hour|clock"
)
@rules.add("clock", "minutes=cardinal|numeral DASH? CLOCK_PAST clock=hour|marked_hour|clock")
@rules.add("clock", "minutes=minute_fraction|minute_duration AFTER clock=bare_clock|clock")
@rules.add("bare_clock", "minutes=cardinal|numeral AFTER clock=hour")
@rules.add("clock", "minutes=clock_prefix clock=hour")
def add_minutes(clock: ClockTime, minutes: int) -> ClockTime | None:
    """Read "14h30", "siete y media", "ten past six" or "halb acht"."""
    return clock.add_minutes(minutes) if isinstance(minutes, int) and minutes < 60 else None


@rules.add(
    "clock",
    "minutes=minute_fraction|minute_duration DASH? CLOCK_TO|BEFORE clock=bare_clock|marked_hour|clock",
)
@rules.add(
    "clock",
    "clock=marked_hour|named_time|meridiem_time CLOCK_MINUS THE? minutes=minute_fraction|cardinal|numeral",
)
@rules.add("bare_clock", "clock=hour CLOCK_MINUS minutes=minute_fraction|cardinal|numeral")
def subtract_minutes(clock: ClockTime, minutes: int) -> ClockTime | None:
    """Read "quarter to nine" or "ocho menos diez"."""
    return clock.add_minutes(-minutes) if isinstance(minutes, int) and minutes < 60 else None


@rules.add("minutes_to_hour", "minutes=cardinal|numeral CLOCK_TO clock=hour|marked_hour|clock")
def read_minutes_to_hour(minutes: int, clock: ClockTime) -> ClockTime | None:
    """Read "twenty to eight". "5 to 7" may as well be a range of hours, and "2 to 4" is one."""
    if minutes not in (5, 10, 15, 20, 25) or clock.minutes not in (0, -30, 30):
        return None
    return clock.add_minutes(-minutes)


@rules.add("time", "first=cardinal|numeral TO hour period|meridiem")
def reject_hour_range(first: int) -> Unresolved | None:
    """Read "5 to 7 pm", which may be 18:55 or a range of hours."""
    return UNRESOLVED if first in (5, 10) else None


@rules.add("minute_duration", "any_duration")
def convert_to_minutes(any_duration: Duration) -> int | None:
    is_valid = any_duration.unit == "minute" and any_duration.seconds % 60 == 0 and not any_duration.is_vague
    return int(any_duration.seconds) // 60 if is_valid and any_duration.seconds < 3_600 else None


@rules.add(
    "time",
    "clock=clock|bare_clock|marked_hour period=meridiem|period_adverb",
    "clock=clock|numeric_clock period=period_noun",
    "clock=time period=period_adverb",
    "period=period_prefix clock=clock|marked_hour",
)
@rules.add("meridiem_time", "clock=hour period=meridiem")
@rules.add("bare_time", "clock=bare_clock period=period_noun|meridiem_letter")
@rules.add("time", "clock=digital_clock period=meridiem_letter")
def restrict_to_period(clock: ClockTime | RelativeTime | Unresolved, period: DayPeriod) -> ClockTime | None:
    return clock.restrict_hours(period) if isinstance(clock, ClockTime) else None


@rules.add("time", "hour named_time", "hour OCLOCK named_time")
def confirm_named_time(hour: ClockTime, named_time: ClockTime) -> ClockTime | None:
    """Read "12 noon"."""
    return named_time if 12 in hour.hours else None


@rules.add("time", "any_duration BEFORE|AFTER bare_clock|clock meridiem|period_adverb")
def reject_shifted_time(any_duration: Duration) -> Unresolved | None:
    """Read "an hour before 6 pm", which may name a time or a duration with its limit."""
    return UNRESOLVED if any_duration.unit == "hour" else None


@rules.add("time", "IN ABOUT? any_duration TIME_SUFFIX?", "IN? any_duration FROM NOW")
def add_delay(any_duration: Duration) -> RelativeTime | Unresolved | None:
    if any_duration.is_in_days or any_duration.unit == "night" or any_duration.months:
        return None
    return UNRESOLVED if any_duration.is_vague else RelativeTime(any_duration.seconds)


@rules.add("time", "any_duration AGO", "AGO_PREFIX ABOUT? any_duration")
def subtract_delay(any_duration: Duration) -> RelativeTime | Unresolved | None:
    return add_delay(any_duration._replace(seconds=-any_duration.seconds))


@rules.add("current_time", "NOW")
def get_current_time() -> RelativeTime:
    return RelativeTime(0)
