"""Rules for durations."""

from decimal import Decimal

from slotscout.values.chart import RuleSet
from slotscout.values.quantities import Duration, Number, Unit

rules = RuleSet()

rules.alias("any_duration", "duration|single_unit")


@rules.add(
    "duration",
    "count=unsigned DASH|MORE? unit",
    "count=any_fraction DASH? OF? ARTICLE? unit",
)
@rules.add("single_unit", "ARTICLE unit")
@rules.add("weak_duration", "count=numeral unit=unit_letter")
def count_units(unit: Unit, count: Number = 1) -> Duration:
    return Duration.from_count(count, unit)


@rules.add("duration", "count=unsigned length", "ARTICLE length")
def count_lengths(length: Duration, count: Number = 1) -> Duration:
    """Read "two fortnights" or "eine Viertelstunde"."""
    return length._replace(months=count * length.months, seconds=count * length.seconds)


@rules.add("duration", "FEW OF? unit", "first=numeral|cardinal DASH|OR last=numeral|cardinal unit")
def create_vague_duration(unit: Unit, first: Number = 0, last: Number = 1) -> Duration | None:
    """Read "a few days" or "2-3 days"."""
    return Duration.from_count(1, unit)._replace(is_vague=True) if first < last else None


@rules.add("duration", "first=any_duration AND|COMMA? second=any_duration")
@rules.add("duration", "first=duration|weak_duration second=weak_duration")
def add_durations(first: Duration, second: Duration) -> Duration | None:
    """Read "1 hour and 20 minutes". In "1 hour and 90 minutes", the two are alternatives."""
    is_remainder = second.nominal_seconds < Duration.from_count(1, first.unit).nominal_seconds
    return first.add_duration(second) if is_remainder and not first.is_vague and not second.is_vague else None


@rules.add("duration", "any_duration AND any_fraction")
def add_fraction(any_duration: Duration, any_fraction: Decimal) -> Duration:
    """Read "an hour and a half"."""
    return any_duration.add_duration(Duration.from_count(any_fraction, any_duration.unit))


@rules.add("duration", "unit AND any_fraction")
def add_fraction_to_unit(unit: Unit, any_fraction: Decimal) -> Duration:
    """Read "hora y media"."""
    return Duration.from_count(1 + any_fraction, unit)


@rules.add("duration_with_bare_minutes", "any_duration minute_number")
def add_bare_minutes(any_duration: Duration, minute_number: int) -> Duration | None:
    """Read "1h30" or "an hour twenty"."""
    if any_duration.unit != "hour":
        return None
    return any_duration.add_duration(Duration.from_count(minute_number, "minute"))
