"""Says which symbols of the chart are values of which kind."""

from typing import Literal, NamedTuple

from slotscout.domain.parses import BuiltinKind
from slotscout.values import conditions
from slotscout.values.conditions import DATE_CUES, RANGE_CUES, TIME_CUES, Condition, Mention, require_cue

# An ordinal and a part of the day are no built-in entities, but they are the context of one, and Duckling has them.
Kind = Literal[BuiltinKind, "ordinal", "period"]


class Form(NamedTuple):
    """How a symbol is a value."""

    kind: Kind
    is_value: Condition | None = None
    """The condition under which it is a value in running text. A declared slot needs none."""
    is_certain: bool = False
    """Whether its digits cannot be an identifier, whatever precedes them."""


# Of two forms that match the same tokens, the earlier one is taken.
FORMS: dict[str, Form] = {
    "email": Form("email"),
    "url": Form("url"),
    "phone": Form("phone"),
    "possible_phone": Form("phone", conditions.is_cued_phone),
    "date": Form("date", conditions.is_date, is_certain=True),
    "open_ended_date": Form("date", Mention.ends_at_boundary, is_certain=True),
    "shifted_date": Form("date", conditions.is_shifted_date, is_certain=True),
    "holiday": Form("date", conditions.is_holiday),
    "weak_weekday": Form("date", require_cue(DATE_CUES)),
    "weak_annual_day": Form("date", require_cue(DATE_CUES - {"FOR", "BY"})),
    "dotted_day": Form("date", require_cue({"DAY_NUMBER_CUE"}, allow_whole_text=False)),
    "compact_date": Form("date", is_certain=True),
    "unpadded_date": Form("date", require_cue(DATE_CUES)),
    "six_digit_date": Form("date", require_cue({"DATE_LABEL"}, allow_whole_text=False)),
    "spaced_date": Form("date"),
    "day_ordinal": Form("date", conditions.is_day_ordinal),
    "day_number": Form("date", require_cue({"DAY_NUMBER_CUE"}, allow_whole_text=False)),
    "date_range": Form("date_range", is_certain=True),
    "interval": Form("date_range", conditions.is_interval, is_certain=True),
    "open_ended_interval": Form("date_range", conditions.is_open_ended_interval, is_certain=True),
    "year_interval": Form("date_range", conditions.is_open_ended_interval),
    "weak_month": Form("date_range", require_cue(RANGE_CUES)),
    "bare_year": Form("date_range", require_cue(RANGE_CUES | {"ON"}, allow_whole_text=False)),
    "bare_weekend": Form("date_range", require_cue({"THE", "ON"})),
    "time": Form("time", conditions.is_time, is_certain=True),
    "marked_hour": Form("time", conditions.is_marked_hour),
    "bare_time": Form("time", require_cue(TIME_CUES | {"date"})),
    "bare_clock": Form("time", conditions.is_bare_clock),
    "current_time": Form("time", require_cue({"FOR"})),
    "duration": Form("duration"),
    "single_unit": Form("duration", conditions.is_single_unit),
    "duration_with_bare_minutes": Form("duration", conditions.has_bare_remainder),
    "weak_duration": Form("duration", conditions.reject_mention),
    "money": Form("money", conditions.is_money, is_certain=True),
    "money_with_bare_cents": Form("money", conditions.has_bare_remainder, is_certain=True),
    "money_before_number": Form("money", conditions.is_money),
    "weak_money": Form("money", conditions.reject_mention),
    "number": Form("number", conditions.is_number),
    "weak_fraction": Form("number", conditions.reject_mention),
    "ordinal": Form("ordinal"),
    "period": Form("period"),
}
