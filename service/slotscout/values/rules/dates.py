"""Rules for single days.

An `annual_day` lacks its year, like "May 3" or "Christmas". A `calendar_date` is one with or without a year.
"""

from dataclasses import replace

from slotscout.values.calendar import (
    FUTURE,
    PAST,
    DateExpression,
    DayOfMonth,
    DayOfYear,
    Month,
    Part,
    PartOfMonth,
    Weekday,
    is_valid_day,
)
from slotscout.values.chart import RuleSet
from slotscout.values.date_expressions import (
    AnyOf,
    Enclosing,
    Nearest,
    OnWeekday,
    PartOfRange,
    RelativeUnit,
    Shifted,
    Within,
    Year,
)
from slotscout.values.quantities import DayPeriod, Duration, Number, Unit

rules = RuleSet()

TODAY = RelativeUnit("day", 0)
UNKNOWN_DATE = AnyOf()
# An earlier "year" is rather a time, as in "May 3 1830".
MIN_YEAR = 1900
_ONE_WEEK = Duration.from_count(1, "week")

rules.alias("offset", "offset_prefix|week_offset")
rules.alias("any_month", "month|weak_month")
rules.alias("any_weekday", "weekday|weak_weekday")
rules.alias("SEPARATOR", "DASH|SLASH|DOT")
rules.alias("LINK", "COMMA? OF|ON? THE", "DOT? COMMA", "OF|ON|SEPARATOR|PARENTHESIS", "COMMA|DOT ON")
rules.alias("annual_day", "dotted_day ORDINAL_DOT")
rules.alias("any_annual_day", "annual_day|holiday|weak_annual_day")
rules.alias("calendar_date", "annual_day")
rules.alias("anchor", "calendar_date|holiday|any_weekday|qualified_weekday")
rules.alias("date", "calendar_date|relative_day|weekday|qualified_weekday|offset_date")


@rules.add("day_number", "number=digits|cardinal DAY_SUFFIX?", "DAY_WORD number=digits|cardinal")
@rules.add("day_ordinal", "number=ordinal DAY_WORD?", "number=digits ORDINAL_DOT")
def read_day(number: int | str) -> DayOfMonth | None:
    return DayOfMonth(int(number)) if 1 <= int(number) <= 31 else None


@rules.add(
    "annual_day",
    "day=day_number|day_ordinal OF|DASH|SLASH? any_month",
    "any_month SEPARATOR|COMMA|OF? THE? day=day_number|day_ordinal",
)
def combine_day_and_month(day: DayOfMonth, any_month: Month) -> DateExpression:
    return DayOfYear(any_month.number, day.day) if is_valid_day(any_month.number, day.day) else UNKNOWN_DATE


@rules.add(
    "annual_day",
    "day=day_ordinal SLASH? number=month_ordinal",
    "day=day_ordinal SLASH? number=digits ORDINAL_DOT",
)
def add_month_number(day: DayOfMonth, number: int | str) -> DayOfYear | None:
    """Read the German "27. 11." or "dritter vierter"."""
    return DayOfYear(int(number), day.day) if is_valid_day(int(number), day.day) else None


@rules.add("open_ended_date", "day_number any_month day_number")
def reject_month_between_numbers() -> DateExpression:
    """Read "2 August 6", in which either number may be the day."""
    return UNKNOWN_DATE


@rules.add("spelled_year", "century=cardinal number=cardinal", "century=cardinal zero_letter digit=cardinal")
def read_spoken_year(century: int, number: int | None = None, digit: int = 0) -> Year | None:
    """Read "nineteen eighty six" or "twenty oh five"."""
    is_valid = century in (19, 20) and (digit < 10 if number is None else number >= 10)
    return Year(century * 100 + (number or digit)) if is_valid else None


@rules.add("spelled_year", "spelled_number")
def read_spelled_year(spelled_number: Number) -> Year | None:
    return Year(int(spelled_number)) if 1000 <= spelled_number < 2200 else None


@rules.add("short_year", "digits")
def read_short_year(digits: str) -> Year | None:
    return Year(int(digits)) if len(digits) == 2 else None


rules.alias("any_year", "YEAR_WORD? year|spelled_year YEAR_SUFFIX?", "APOSTROPHE short_year")


@rules.add(
    "calendar_date",
    "day=any_annual_day LINK|IN? year=any_year|year_range",
    "year=year SEPARATOR|YEAR_SUFFIX day=annual_day",
    "year=year_range COMMA|ON? THE? day=annual_day",
)
def add_year(day: DateExpression, year: DateExpression) -> DateExpression:
    return UNKNOWN_DATE if isinstance(year, Year) and 100 <= year.number < MIN_YEAR else Within(day, year)


@rules.add("open_ended_date", "annual_day COMMA? short_year")
def add_short_year(annual_day: DateExpression, short_year: Year) -> DateExpression | None:
    """Read "May 3, 86". In "May 3, 18", the last number may be a year, an hour or a count."""
    if short_year.number <= 12:
        return None
    return Within(annual_day, short_year) if short_year.number > 31 else UNKNOWN_DATE


@rules.add(
    "calendar_date",
    "day=day_number DASH|SLASH any_month DASH|SLASH year=short_year",
    "any_month DASH|SLASH day=day_number DASH|SLASH year=short_year",
    "any_month SEPARATOR year SEPARATOR day=day_number",
    "day=day_number SEPARATOR year SEPARATOR any_month",
)
def combine_fields(any_month: Month, year: Year, day: DayOfMonth) -> DateExpression:
    """Read "4-Jul-95"."""
    return add_year(combine_day_and_month(day, any_month), year)


@rules.add(
    "calendar_date",
    "day=day_ordinal OF|IN? THE? whole=relative_month",
    "day=day_number OF THE? whole=relative_month",
    "whole=relative_month COMMA|ON? THE day=day_ordinal",
)
@rules.add("date", "day=any_weekday LINK? whole=week_range", "whole=week_range LINK? day=any_weekday")
def select_day_in_range(day: DateExpression, whole: DateExpression) -> DateExpression:
    """Read "the 15th of next month" or "Friday next week"."""
    return Within(day, whole)


@rules.add("date", "day_ordinal OF THE MONTH_WORD")
def select_day_of_any_month(day_ordinal: DayOfMonth) -> DateExpression:
    return day_ordinal


@rules.add("relative_day", "THIS_PERIOD period=period_noun")
def select_period_of_today(period: DayPeriod) -> RelativeUnit:
    return RelativeUnit("day", 0, period)


@rules.add("relative_day", "day=relative_day period=period_homograph")
@rules.add("weekday", "day=weekday period=period_homograph")
def add_period(day: RelativeUnit | Weekday, period: DayPeriod) -> DateExpression | None:
    """Read "heute Morgen", in which "Morgen" is not tomorrow."""
    return None if day.period else replace(day, period=period)


@rules.add("qualified_weekday", "offset=offset_prefix any_weekday", "any_weekday offset=offset_suffix")
def qualify_weekday(offset: int, any_weekday: Weekday) -> DateExpression:
    """Read "this Friday" or "last Friday". The latest Friday and that of last week may be different days."""
    if offset == 0:
        return Nearest(any_weekday)
    direction = FUTURE if offset > 0 else PAST
    if abs(offset) > 1:  # "Friday after next"
        return Shifted(Nearest(any_weekday, direction), _ONE_WEEK, direction)
    return AnyOf((Nearest(any_weekday, direction), Within(any_weekday, RelativeUnit("week", offset))))


@rules.add("qualified_weekday", "week_offset any_weekday")
def select_weekday_of_week(week_offset: int, any_weekday: Weekday) -> DateExpression:
    """Read "next Friday", which is that of next week."""
    return Within(any_weekday, RelativeUnit("week", week_offset))


@rules.add("qualified_weekday", "direction=nearest any_weekday")
def select_nearest_weekday(direction: int, any_weekday: Weekday) -> DateExpression:
    """Read "this coming Friday" or "this past Friday"."""
    return Nearest(any_weekday, FUTURE if direction > 0 else PAST)


@rules.add("date", "offset|nearest day=any_annual_day", "day=holiday offset=offset_suffix")
@rules.add("month_range", "offset|nearest day=any_month", "day=any_month offset=offset_suffix")
def qualify_annual(offset: int, day: DateExpression) -> DateExpression:
    """Read "last Easter" or "next May". In June, "this May" is ambiguous."""
    if offset == 0:
        return AnyOf((day, Within(day, RelativeUnit("year", 0))))
    return Nearest(day, FUTURE if offset > 0 else PAST) if abs(offset) == 1 else UNKNOWN_DATE


@rules.add(
    "date",
    "offset|nearest? any_weekday LINK? day=calendar_date|weak_annual_day|dotted_day",
    "any_weekday offset_suffix LINK? day=calendar_date",
    "day=calendar_date|relative_day LINK? any_weekday",
    "any_weekday day=relative_day",
)
@rules.add("open_ended_date", "day=day_ordinal LINK? any_weekday", "THE day=day_number any_weekday")
def check_weekday(any_weekday: Weekday, day: DateExpression) -> DateExpression:
    return OnWeekday(day, any_weekday)


@rules.add("open_ended_date", "any_weekday COMMA? THE? day=day_number")
def add_day_number(any_weekday: Weekday, day: DayOfMonth) -> DateExpression:
    """Read "Friday 13". A smaller number may be an hour, so it must be that of the nearest such day."""
    return DayOfMonth(day.day, any_weekday) if day.day > 12 else OnWeekday(day, any_weekday)


@rules.add("date", "offset|nearest? any_weekday LINK? number=digit_ordinal")
@rules.add("open_ended_date", "offset|nearest? any_weekday LINK? THE? day=day_ordinal")
def find_weekday_with_number(
    any_weekday: Weekday, number: int = 0, day: DayOfMonth | None = None, offset: int | None = None
) -> DateExpression | None:
    """Read "Friday the 13th". "Next Friday the 13th" must be the next or the last 13th."""
    day = day or read_day(number)
    if day is None:
        return None
    if offset is None:
        return DayOfMonth(day.day, any_weekday)
    return OnWeekday(Nearest(day, PAST) if offset < 0 else day, any_weekday)


@rules.add("offset_date", "IN ABOUT? any_duration TIME_SUFFIX?", "IN? any_duration FROM NOW")
@rules.add("offset_date", "IN? any_duration FROM|AFTER day=relative_day", "day=relative_day IN any_duration")
@rules.add("shifted_date", "any_duration FROM|AFTER THE? day=anchor")
def add_duration(any_duration: Duration, day: DateExpression = TODAY) -> DateExpression | None:
    return Shifted(day, any_duration, 1) if any_duration.is_in_days else None


@rules.add("offset_date", "any_duration AGO", "AGO_PREFIX ABOUT? any_duration")
@rules.add("offset_date", "any_duration BEFORE day=relative_day", "any_duration AGO day=relative_day")
@rules.add("offset_date", "day=relative_day AGO_PREFIX any_duration")
@rules.add("shifted_date", "any_duration BEFORE THE? day=anchor")
def subtract_duration(any_duration: Duration, day: DateExpression = TODAY) -> DateExpression | None:
    return Shifted(day, any_duration, -1) if any_duration.is_in_days else None


@rules.add("shifted_date", "any_duration ON? day=relative_day", "any_duration ON day=weekday")
def add_weeks(any_duration: Duration, day: DateExpression) -> DateExpression | None:
    """Read "a week tomorrow" or "two weeks on Friday", which may also name a duration and its start."""
    return UNKNOWN_DATE if any_duration.unit == "week" else None


@rules.add("open_ended_date", "weekday unit=calendar_unit")
def reject_weekday_week(unit: Unit) -> DateExpression | None:
    """Read "Tuesday week", which is a week after a Tuesday in Britain."""
    return UNKNOWN_DATE if unit == "week" else None


@rules.add("date", "unit=calendar_unit AFTER THE? day=date|holiday")
def select_unit_after(unit: Unit, day: DateExpression) -> DateExpression | None:
    """Read "the day after Christmas"."""
    return Shifted(day, Duration.from_count(1, unit), 1) if unit == "day" else UNKNOWN_DATE


@rules.add("date", "unit=calendar_unit BEFORE THE? day=date|holiday")
def select_unit_before(unit: Unit, day: DateExpression) -> DateExpression | None:
    return Shifted(day, Duration.from_count(1, unit), -1) if unit == "day" else UNKNOWN_DATE


@rules.add("date", "any_weekday AFTER|BEFORE THE? calendar_date|holiday")
@rules.add("date", "IN any_duration FROM THE? any_month|month_range|bare_year|digit_ordinal")
@rules.add("date", "EVERY any_weekday|annual_day", "PLURAL_WEEKDAY", "day_ordinal OF? EVERY MONTH_WORD")
@rules.add("date", "part OF|IN? EVERY MONTH_WORD")
def reject_unclear_day() -> DateExpression:
    """Read a day that recurs, or that counts from something other than one day."""
    return UNKNOWN_DATE


@rules.add("date", "any_weekday COMMA? day=offset_date", "day=offset_date ON? any_weekday")
def select_weekday_near_offset(any_weekday: Weekday, day: Shifted) -> DateExpression:
    """Read "Thursday in two weeks". In "in 3 days on Friday", the two must agree."""
    if day.duration.unit == "day":
        return OnWeekday(day, any_weekday)
    return Within(any_weekday, Enclosing("week", day)) if day.duration.unit == "week" else UNKNOWN_DATE


@rules.add("part", "position=ordinal|final_position kind=any_weekday|calendar_unit")
def select_part(position: int, kind: Weekday | Unit) -> Part | None:
    """Read "second Tuesday" or "last week"."""
    if kind in ("month", "quarter", "year") or position == 0:
        return None
    return Part(kind, position - 1 if position > 0 else position)


def _locate_part(part: Part, whole: DateExpression) -> DateExpression:
    return PartOfMonth(part, whole) if isinstance(whole, Month) else PartOfRange(part, whole)


def _is_single_day(part: Part) -> bool:
    return part.kind not in ("week", "weekend")


@rules.add("date", "part OF|IN THE? whole=any_month|month_range|year_range|year|current_range")
def select_day_of_range(part: Part, whole: DateExpression) -> DateExpression | None:
    return _locate_part(part, whole) if _is_single_day(part) else None


@rules.add("week_range", "part OF|IN THE? whole=any_month|month_range|year_range|year|current_range")
def select_week_of_range(part: Part, whole: DateExpression) -> DateExpression | None:
    return None if _is_single_day(part) else _locate_part(part, whole)


@rules.add("date", "END_OF OF? THE? whole=any_month|month_range|year_range|year|current_range")
def select_last_day(whole: DateExpression) -> DateExpression:
    """Read "the end of the month". The end of a week may be its Friday or its Sunday."""
    is_week = isinstance(whole, RelativeUnit) and whole.unit not in ("day", "month", "quarter", "year")
    return UNKNOWN_DATE if is_week else _locate_part(Part("day", -1), whole)


# The CLDR describes "in 3 days" and "3 days ago" as a number with the text around it.
@rules.add(
    "date", "count=unsigned unit=future_unit", "FUTURE_PREFIX count=unsigned unit=future_unit_after_prefix"
)
def add_units(count: Number, unit: Unit) -> DateExpression | None:
    return add_duration(Duration.from_count(count, unit))


@rules.add("date", "count=unsigned unit=past_unit", "PAST_PREFIX count=unsigned unit=past_unit_after_prefix")
def subtract_units(count: Number, unit: Unit) -> DateExpression | None:
    return subtract_duration(Duration.from_count(count, unit))
