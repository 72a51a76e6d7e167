"""Built-in values as the entities of Rasa's DucklingEntityExtractor.

Duckling differs from `builtin_entities` in two ways. A date and its time are one entity, and an ambiguous time
gets its most likely value, with the others in `values`.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from math import isclose
from typing import NamedTuple
from urllib.parse import urlsplit

from slotscout.api.rasa.conversion import JsonObject
from slotscout.domain.parses import DialogueContext
from slotscout.values.analysis import Analysis
from slotscout.values.calendar import ONE_DAY, DateRange
from slotscout.values.forms import Kind
from slotscout.values.grammar import Grammar
from slotscout.values.quantities import MONTHS_BY_UNIT, SECONDS_BY_UNIT, Duration, Unit
from slotscout.values.resolution import Amount, Candidate, MatchResolver
from slotscout.values.selection import Match

_DIMENSIONS: dict[Kind, str] = {
    "number": "number",
    "ordinal": "ordinal",
    "money": "amount-of-money",
    "duration": "duration",
    "email": "email",
    "phone": "phone-number",
    "url": "url",
    **dict.fromkeys(("date", "date_range", "time", "period"), "time"),
}
_SYMBOLS_BY_CURRENCY = {"USD": "$", "GBP": "£"}
_PLAIN_DOLLAR_PATTERN = re.compile(r"(?<![a-z])\$|\d\s*dollar", re.IGNORECASE)
_DURATION_GRAINS: tuple[Unit, ...] = ("year", "month", "week", "day", "hour", "minute", "second")
_SECONDS_BY_GRAIN = SECONDS_BY_UNIT | {"month": 30 * 86_400, "year": 365 * 86_400}
_GRAIN_LENGTHS = {"second": timedelta(seconds=1), "minute": timedelta(minutes=1), "hour": timedelta(hours=1)}
_MAX_TIME_VALUES = 3


class _TimeSpan(NamedTuple):
    """The time from `start` to before `end`. It is an interval unless it is one `grain` long."""

    start: datetime
    end: datetime
    grain: str
    is_interval: bool = False


def extract_entities(
    grammar: Grammar, text: str, dimensions: Collection[str], now: datetime
) -> list[JsonObject]:
    """Return the entities of `dimensions`. The time zone of `now` is that of the results."""
    # An ordinal is always looked for, so that "twenty third" is not the number 20.
    kinds = [kind for kind, dimension in _DIMENSIONS.items() if dimension in (*dimensions, "ordinal")]
    analysis = Analysis(grammar, text, DialogueContext(reference_time=now), kinds)
    entities = []
    for matches in _group_matches(analysis.resolver):
        span = analysis.sentence.get_span(matches[0].start, matches[-1].end)
        dimension, body = _DIMENSIONS[matches[0].kind], span.get_text(text)
        if dimension in dimensions and (info := _describe_matches(analysis.resolver, matches, body)):
            is_interval = info["type"] == "interval"
            value = (
                {end: info.get(end, {}).get("value") for end in ("to", "from")}
                if is_interval
                else info["value"]
            )
            entities.append(
                {
                    "start": span.start,
                    "end": span.end,
                    "text": body,
                    "value": value,
                    "confidence": 1.0,
                    "additional_info": info,
                    "entity": dimension,
                    "extractor": "DucklingEntityExtractor",
                }
            )
    return entities


def _group_matches(resolver: MatchResolver) -> Iterator[list[Match]]:
    """Yield each match alone, except for the parts of one time, such as "tomorrow evening from 7 to 9"."""
    group: list[Match] = []
    for match in resolver.matches:
        if group and not _continues_time(resolver, group, match):
            yield group
            group = []
        group.append(match)
    if group:
        yield group


def _continues_time(resolver: MatchResolver, group: Sequence[Match], match: Match) -> bool:
    last, kinds = group[-1], [other.kind for other in group]
    if not {last.kind, match.kind} <= {"date", "time", "period"}:
        return False
    if match.kind == last.kind == "time":
        return kinds.count("time") == 1 and resolver.is_range(last, match)
    starts_range = match.kind == "time" and match.start == last.end + 1
    starts_range &= resolver.sentence.has_symbol_at(last.end, {"FROM", "BETWEEN"})
    return match.kind not in kinds and (starts_range or resolver.is_linked(last, match))


def _describe_matches(resolver: MatchResolver, matches: Sequence[Match], body: str) -> JsonObject | None:
    """Return what Duckling reports as the `value` of a match, or None if it has no candidate."""
    kind = matches[0].kind
    if _DIMENSIONS[kind] == "time":
        with suppress(OverflowError):  # The end is after the year 9999.
            return _describe_time(resolver, matches)
        return None
    if kind == "email":
        return {"type": "value", "value": body}
    if kind == "url":
        with suppress(ValueError):  # The host is a malformed IPv6 address.
            host = urlsplit(body if "://" in body else f"//{body}").hostname or ""
            return {"type": "value", "value": body, "domain": host.removeprefix("www.")}
        return None
    match resolver.list_candidates(matches[0]):
        case [Amount(amount, currency)]:
            return {"type": "value", "value": amount, "unit": _get_currency_unit(currency, body)}
        case [Duration() as duration]:
            return _describe_duration(duration)
        case [value]:
            return {"type": "value", "value": value}
    return None


def _get_currency_unit(currency: str | None, body: str) -> str:
    """Return Duckling's name of a currency, which is its symbol unless the text says which dollar or pound it is."""
    if currency is None:
        return "unknown"
    if currency in body.upper():
        return currency
    return "$" if _PLAIN_DOLLAR_PATTERN.search(body) else _SYMBOLS_BY_CURRENCY.get(currency, currency)


def _describe_duration(duration: Duration) -> JsonObject:
    """Express `duration` as a whole number of the largest grain that is at most its own unit."""
    grains = _DURATION_GRAINS[_DURATION_GRAINS.index("day" if duration.unit == "night" else duration.unit) :]
    for grain in grains:
        is_in_months = grain in MONTHS_BY_UNIT
        count = (
            duration.months / MONTHS_BY_UNIT[grain]
            if is_in_months
            else duration.nominal_seconds / SECONDS_BY_UNIT[grain]
        )
        value = round(count)
        if isclose(count, value) and not (is_in_months and duration.seconds):
            break
    normalized = {"value": value * _SECONDS_BY_GRAIN[grain], "unit": "second"}
    return {"type": "value", "value": value, "unit": grain, grain: value, "normalized": normalized}


def _describe_time(resolver: MatchResolver, matches: Sequence[Match]) -> JsonObject | None:
    sentence, start = resolver.sentence, matches[0].start
    time_spans = _list_time_spans(resolver, matches)[:_MAX_TIME_VALUES]
    if sentence.has_symbol_before(start, {"SINCE", "AFTER"}):
        values = [
            {"type": "interval", "from": _format_instant(span.start, span.grain)} for span in time_spans
        ]
    elif sentence.has_symbol_before(start, {"BEFORE", "UNTIL"}):
        values = [{"type": "interval", "to": _format_instant(span.start, span.grain)} for span in time_spans]
    else:
        values = list(map(_format_time_span, time_spans))
    return {"values": values, **values[0]} if values else None


def _list_time_spans(resolver: MatchResolver, matches: Sequence[Match]) -> list[_TimeSpan]:
    """Return the candidates of a group of dates, times and parts of the day, the most likely first."""
    now = resolver.now
    day_match = next((match for match in matches if match.kind in ("date", "date_range")), None)
    candidates = resolver.list_candidates(day_match) if day_match else []
    ranges = [days for days in candidates if isinstance(days, DateRange)]
    times = [resolver.list_candidates(match) for match in matches if match.kind == "time"]
    period = next(filter(None, map(resolver.get_period, matches)), None)
    if not times and not period:
        return [
            _TimeSpan(
                _get_midnight(first, now), _get_midnight(last + ONE_DAY, now), unit or "day", unit is None
            )
            for first, last, unit in ranges
        ]

    days = [days.first for days in ranges] if day_match else [now.date(), now.date() + ONE_DAY]
    if not times and period:
        start_hour, end_hour = period.typical_hours
        times = [[timedelta(hours=start_hour)], [timedelta(hours=end_hour - 1)]]
    spans = [
        span
        for day in days
        for first in times[0]
        if (span := _create_time_span(_get_midnight(day, now), first, times[1] if len(times) > 1 else None))
    ]
    if day_match is None and not any(isinstance(candidate, datetime) for candidate in times[0]):
        return sorted(span for span in spans if span.end > now)
    # Of "today at 7", the time that has passed is the less likely one.
    return sorted(dict.fromkeys(spans), key=lambda span: span.start.date() == now.date() and span.end <= now)


def _create_time_span(
    midnight: datetime, first: Candidate, last: Sequence[Candidate] | None
) -> _TimeSpan | None:
    """Return the time `first` on one day, or the interval up to and including the earliest of `last` after it."""
    if isinstance(first, datetime):
        start = first.replace(microsecond=0)
        return _TimeSpan(start, start + _GRAIN_LENGTHS["second"], "second")
    if not isinstance(first, timedelta):
        return None
    lengths = [(offset - first) % ONE_DAY for offset in last or () if isinstance(offset, timedelta)]
    if last is not None and not lengths:
        return None
    length = min(lengths, default=timedelta())
    grain = "minute" if first % _GRAIN_LENGTHS["hour"] or length % _GRAIN_LENGTHS["hour"] else "hour"
    return _TimeSpan(
        midnight + first, midnight + first + length + _GRAIN_LENGTHS[grain], grain, last is not None
    )


def _get_midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo or UTC)


def _format_time_span(span: _TimeSpan) -> JsonObject:
    start = _format_instant(span.start, span.grain)
    if span.is_interval:
        return {"type": "interval", "from": start, "to": _format_instant(span.end, span.grain)}
    return {"type": "value", **start}


def _format_instant(instant: datetime, grain: str) -> JsonObject:
    return {"value": instant.isoformat(timespec="milliseconds"), "grain": grain}
