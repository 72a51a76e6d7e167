"""Rules for ranges of days."""

from slotscout.values.calendar import FUTURE, PAST, DateExpression, DayOfMonth, Month, Weekday
from slotscout.values.chart import RuleSet
from slotscout.values.date_expressions import (
    AnyOf,
    Enclosing,
    Interval,
    Nearest,
    RelativeUnit,
    Shifted,
    Within,
    Year,
)
from slotscout.values.quantities import Duration, Unit
from slotscout.values.rules.dates import MIN_YEAR, TODAY, UNKNOWN_DATE

rules = RuleSet()

rules.alias("date_range", "week_range|month_range|year_range|month")
rules.alias("month_range", "relative_month")
rules.alias("endpoint", "date|holiday|weak_weekday|weak_annual_day|any_month|month_range|open_ended_date")


@rules.add("relative_unit", "offset|nearest unit=calendar_unit", "unit=calendar_unit offset=offset_suffix")
def select_relative_unit(offset: int, unit: Unit) -> RelativeUnit | None:
    """Read "last month". "The next day" refers to an earlier date in the conversation."""
    return None if unit == "day" else RelativeUnit(unit, offset)


@rules.add("week_range", "relative_unit")
def select_week(relative_unit: RelativeUnit) -> DateExpression | None:
    """Read "next week". Until Friday, "next weekend" may be the coming one or the one after it."""
    if relative_unit == RelativeUnit("weekend", 1):
        return AnyOf((Enclosing("weekend", Nearest(Weekday(5), FUTURE)), relative_unit))
    return relative_unit if relative_unit.unit in ("week", "weekend") else None


@rules.add("relative_month", "relative_unit")
def select_month(relative_unit: RelativeUnit) -> RelativeUnit | None:
    return relative_unit if relative_unit.unit in ("month", "quarter") else None


@rules.add("year_range", "relative_unit")
def select_year(relative_unit: RelativeUnit) -> RelativeUnit | None:
    return relative_unit if relative_unit.unit == "year" else None


@rules.add("current_range", "unit=calendar_unit")
def select_current_unit(unit: Unit) -> RelativeUnit:
    """Read the "month" of "the end of the month"."""
    return RelativeUnit(unit, 0)


@rules.add("bare_weekend", "unit=calendar_unit")
def select_nearest_weekend(unit: Unit) -> DateExpression | None:
    return Enclosing("weekend", Nearest(Weekday(6))) if unit == "weekend" else None


@rules.add("bare_year", "any_year")
def check_year(any_year: Year) -> Year | None:
    return any_year if any_year.number >= MIN_YEAR else None


@rules.add("quarter", "QUARTER_LETTER number=numeral", "number=ordinal unit=calendar_unit")
def read_quarter(number: int, unit: Unit = "quarter") -> Month | None:
    return Month(3 * int(number), "quarter") if unit == "quarter" and number in (1, 2, 3, 4) else None


rules.alias("month_range", "quarter")


@rules.add(
    "month_range",
    "month=any_month|quarter LINK|IN? year=bare_year|year_range",
    "year=year YEAR_SUFFIX month=any_month",
)
def add_year_to_month(month: Month, year: DateExpression) -> DateExpression:
    return Within(month, year)


@rules.add(
    "week_range", "unit=calendar_unit OF THE? day=date|holiday|day_ordinal", "day=holiday unit=calendar_unit"
)
def select_enclosing_unit(unit: Unit, day: DateExpression) -> DateExpression | None:
    """Read "the week of May 3" or "Easter weekend"."""
    return Enclosing(unit, day) if unit in ("week", "weekend") else None


@rules.add("date_range", "offset|nearest|rolling duration", "count=cardinal|numeral offset unit")
@rules.add("date_range", "offset=rolling unit")
def select_rolling_range(
    offset: int, duration: Duration | None = None, unit: Unit = "day", count: int = 1
) -> DateExpression | None:
    """Read "the last 5 days" or "the past week", which end today."""
    if duration is None and unit == "day" and count == 1:
        return None
    duration = duration or Duration.from_count(count, unit)
    if abs(offset) != 1 or not duration.is_in_days:
        return None
    other_end = Shifted(TODAY, duration, offset)
    return Interval(other_end, TODAY) if offset == PAST else Interval(TODAY, other_end)


@rules.add("date_range", "REST_OF THE? whole=current_range|relative_unit")
def select_remaining_days(whole: RelativeUnit) -> DateExpression | None:
    return Interval(TODAY, whole) if whole.offset == 0 else None


@rules.add("date_range", "VAGUE_PART OF|DASH? THE? any_month|month_range|week_range|year_range|bare_year")
@rules.add("date_range", "END_OF THE? week_range", "offset SEASON", "SEASON offset_suffix")
def reject_vague_range() -> DateExpression:
    return UNKNOWN_DATE


@rules.add(
    "interval",
    "FROM? THE? first=endpoint TO|UNTIL|DASH THE? last=endpoint",
    "BETWEEN THE? first=endpoint AND THE? last=endpoint",
    "FROM? THE? first=day_number|day_ordinal TO|UNTIL|DASH THE? last=calendar_date",
    "BETWEEN THE? first=day_number|day_ordinal AND THE? last=calendar_date",
)
@rules.add(
    "open_ended_interval",
    "FROM? THE? first=calendar_date|day_ordinal TO|UNTIL|DASH THE? last=day_ordinal",
    "FROM? THE? first=calendar_date TO|UNTIL|DASH THE? last=day_number",
    "FROM THE? first=date TO|UNTIL THE last=day_ordinal",
    "BETWEEN THE? first=calendar_date|day_ordinal AND THE? last=day_number|day_ordinal",
)
@rules.add(
    "year_interval",
    "FROM? first=bare_year TO|UNTIL|DASH last=bare_year",
    "BETWEEN first=bare_year AND last=bare_year",
)
def create_interval(first: DateExpression, last: DateExpression) -> Interval:
    return Interval(first, last)


@rules.add("interval", "FROM? day=annual_day TO|UNTIL|DASH last=day_number|day_ordinal COMMA? year=bare_year")
def create_interval_in_year(day: DateExpression, last: DayOfMonth, year: Year) -> Interval:
    """Read "May 3-7, 2031"."""
    return Interval(Within(day, year), last)
