"""Computes the candidates of a match from the reference time and the words around it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from slotscout.domain.parses import DialogueContext, ResolvedValue
from slotscout.values.calendar import (
    FUTURE,
    ONE_DAY,
    PAST,
    DateExpression,
    DateRange,
    DayOfMonth,
    Direction,
    Weekday,
)
from slotscout.values.contacts import normalize_phone
from slotscout.values.date_expressions import RelativeUnit
from slotscout.values.forms import Kind
from slotscout.values.quantities import (
    UNRESOLVED,
    ClockTime,
    DayPeriod,
    Duration,
    Money,
    Number,
    RelativeTime,
)
from slotscout.values.selection import Match
from slotscout.values.sentence import CONNECTORS, RANGE_LINKS, Sentence

# JSON clients that read numbers as doubles would round larger values.
_MAX_EXACT_MAGNITUDE = 2**53
_MAX_TIME_RANGE = timedelta(hours=12)
# A tense is taken from this many cues before a date, or from this many tokens after it.
_MAX_PRECEDING_CUES = 8
_MAX_FOLLOWING_TOKENS = 3
_LIST_LINKS = frozenset(("AND", "OR", "COMMA", "THE"))
_DIRECTIONS: dict[str, Direction] = {"past": PAST, "future": FUTURE}


class Amount(NamedTuple):
    """An amount of money with its ISO 4217 code, which is None if the text leaves the currency open."""

    amount: int | float
    currency: str | None


# A clock time is a `timedelta` after midnight, and a time such as "in an hour" is a `datetime`.
Candidate = int | float | str | Amount | Duration | DateRange | timedelta | datetime


@dataclass
class MatchResolver:
    """Resolves the matches of one sentence."""

    sentence: Sentence
    matches: Sequence[Match]
    """The selected matches, in text order."""
    context: DialogueContext
    local_currency: str | None

    @cached_property
    def now(self) -> datetime:
        return self.context.reference_time or datetime.now(UTC)

    def resolve_match(self, match: Match) -> ResolvedValue:
        """Return the value of `match` as the API reports it, or None unless all candidates agree."""
        return format_candidates(match.kind, self.list_candidates(match))

    def list_candidates(self, match: Match) -> list[Candidate]:
        """Return the distinct candidates of `match`, the most likely first."""
        meanings = match.list_meanings(self.sentence)
        if UNRESOLVED not in meanings:
            with suppress(OverflowError, ValueError):  # A date is beyond the years 1 to 9999.
                candidates = [
                    candidate for meaning in meanings for candidate in self._evaluate(match, meaning)
                ]
                return candidates if len(candidates) < 2 else list(dict.fromkeys(candidates))
        return []

    def _evaluate(self, match: Match, meaning: Any) -> Sequence[Candidate]:
        match match.kind:
            case "number" | "ordinal":
                return [_convert_number(meaning)] if abs(meaning) < _MAX_EXACT_MAGNITUDE else []
            case "money":
                return self._evaluate_money(meaning)
            case "duration":
                return (
                    [] if meaning.is_vague or meaning.nominal_seconds >= _MAX_EXACT_MAGNITUDE else [meaning]
                )
            case "date" | "date_range":
                return self._evaluate_date(match, meaning)
            case "time":
                return self._evaluate_time(match, meaning)
            case "phone":
                return [normalize_phone(meaning)]
        return []

    def _evaluate_money(self, money: Money) -> list[Amount]:
        currency = self.local_currency if self.local_currency in money.currencies else money.currencies[0]
        return (
            [Amount(_convert_number(money.amount), currency)]
            if -_MAX_EXACT_MAGNITUDE < money.amount < _MAX_EXACT_MAGNITUDE
            else []
        )

    def _evaluate_date(self, match: Match, expression: DateExpression) -> list[DateRange]:
        """Evaluate `expression`. A day without its month takes it from the other date in "the 3rd or 4th of May"."""
        candidates = self._evaluate_alone(match, expression)
        if not isinstance(expression, DayOfMonth):
            return candidates
        for side, direction in ((FUTURE, PAST), (PAST, FUTURE)):
            other = self._get_neighbor(match, side)
            if other and other.kind == "date":
                first, last = sorted((match, other))
                is_listed = first.end < last.start and self.sentence.is_covered_by(
                    first.end, last.start, _LIST_LINKS
                )
                other_expression = other.list_meanings(self.sentence)[0]
                if not isinstance(other_expression, DayOfMonth) and (is_listed or side == PAST):
                    other_days = self._evaluate_alone(other, other_expression)
                    days = [
                        day for anchor in other_days for day in expression.evaluate(anchor.first, direction)
                    ]
                    # In "arrive on May 3 and leave on the 7th", it is only likely to be in the same month.
                    return days if is_listed else [*days, *candidates]
        return candidates

    def _evaluate_alone(self, match: Match, expression: DateExpression) -> list[DateRange]:
        today = self.now.date()
        return [
            days
            for direction in self._list_directions(match)
            for days in expression.evaluate(today, direction)
        ]

    def _list_directions(self, match: Match) -> tuple[Direction, ...]:
        """Return where an incomplete date is searched. It is both directions if the words disagree."""
        sentence = self.sentence
        if self.context.date_direction:
            return (_DIRECTIONS[self.context.date_direction],)
        if sentence.has_symbol_before(match.start, {"SINCE"}):
            return (PAST,)
        cue_count = sentence.count_cues_before(match.start)
        is_in_other_clause = False
        for cue in reversed(sentence.cues[max(cue_count - _MAX_PRECEDING_CUES, 0) : cue_count]):
            if cue.symbol == "CLAUSE_BREAK":
                is_in_other_clause = True
            elif cue.symbol == "RECORD" or (cue.symbol == "tense" and cue.value == PAST):
                is_deadline = cue.symbol == "tense" and sentence.has_symbol_before(
                    match.start, {"FOR", "BY", "UNTIL"}
                )
                return (FUTURE, PAST) if is_in_other_clause or is_deadline else (PAST,)
            elif cue.symbol == "tense":
                return (FUTURE,)
        following_cues = sentence.cues[
            cue_count : sentence.count_cues_before(match.end + _MAX_FOLLOWING_TOKENS)
        ]
        tenses = [cue for cue in following_cues if cue.symbol == "tense"]
        is_past = tenses and all(
            cue.value == PAST for cue in tenses if cue.token_index == tenses[0].token_index
        )
        return (PAST,) if is_past else (FUTURE,)

    def _evaluate_time(self, match: Match, time: ClockTime | RelativeTime) -> Sequence[timedelta | datetime]:
        if isinstance(time, RelativeTime):
            delay = timedelta(seconds=float(time.seconds))
            # Adding to a local time would ignore a change to or from daylight saving time.
            return [
                (self.now.astimezone(UTC) + delay).astimezone(self.now.tzinfo)
                if self.now.tzinfo
                else self.now + delay
            ]
        offsets = self._list_clock_offsets(match, time)
        if len(offsets) > 1:
            for sign in (1, -1):
                if (other_end := self._find_other_end(match, sign)) is not None:
                    return [
                        offset
                        for offset in offsets
                        if timedelta() < sign * (other_end - offset) % ONE_DAY <= _MAX_TIME_RANGE
                    ]
        return offsets

    def _list_clock_offsets(self, match: Match, time: ClockTime) -> list[timedelta]:
        """Apply an adjacent part of the day, as in "tomorrow evening at 7"."""
        for neighbor in self.iter_linked_matches(match):
            if period := self.get_period(neighbor):
                return time.restrict_hours(period).list_offsets()
        return time.list_offsets()

    def get_period(self, match: Match) -> DayPeriod | None:
        """Return the part of the day that `match` is or names."""
        meaning = match.list_meanings(self.sentence)[0]
        if isinstance(meaning, RelativeUnit | Weekday):
            return meaning.period
        return meaning if isinstance(meaning, DayPeriod) else None

    def _find_other_end(self, match: Match, sign: int) -> timedelta | None:
        """Return the unambiguous time that ends (`sign` 1) or starts (-1) a range with `match`: "from 5 to 7 pm"."""
        other = self._get_neighbor(match, sign)
        if other is None or other.kind != "time" or not self.is_range(*sorted((match, other))):
            return None
        time = other.list_meanings(self.sentence)[0]
        offsets = self._list_clock_offsets(other, time) if isinstance(time, ClockTime) else []
        return offsets[0] if len(offsets) == 1 else None

    def is_range(self, first: Match, last: Match) -> bool:
        """Return whether the words between two matches make them the ends of a range."""
        sentence = self.sentence
        if first.end == last.start or first.start > sentence.first_change_index:
            return False
        links = RANGE_LINKS if sentence.has_symbol_before(first.start, {"BETWEEN"}) else RANGE_LINKS - {"AND"}
        return sentence.has_symbol_at(first.end, links) and sentence.is_covered_by(
            first.end, last.start, links | {"THE"}
        )

    def iter_linked_matches(self, match: Match) -> Iterator[Match]:
        """Yield the dates and the parts of the day that only connectors separate from `match`, two on each side."""
        for sign in (-1, 1):
            current = match
            for _ in range(2):
                neighbor = self._get_neighbor(current, sign)
                if (
                    neighbor is None
                    or neighbor.kind not in ("date", "period")
                    or not self.is_linked(*sorted((current, neighbor)))
                ):
                    break
                yield neighbor
                current = neighbor

    def is_linked(self, first: Match, last: Match) -> bool:
        """Return whether only words such as "at" and "on" are between two matches."""
        return self.sentence.is_covered_by(first.end, last.start, CONNECTORS)

    def _get_neighbor(self, match: Match, sign: int) -> Match | None:
        """Return the selected match after (`sign` 1) or before (-1) `match`, which need not be selected itself."""
        if sign > 0:
            index = bisect_left(self.matches, match.end, key=lambda other: other.start)
        else:
            index = bisect_right(self.matches, match.start, key=lambda other: other.end) - 1
        return self.matches[index] if 0 <= index < len(self.matches) else None


def format_candidates(kind: Kind, candidates: Sequence[Candidate]) -> ResolvedValue:
    """Return the JSON value of the only candidate, or None."""
    if len(candidates) != 1:
        return None
    match candidates[0]:
        case Amount(amount, currency):
            return {"amount": amount, "currency": currency}
        case Duration(months, seconds):
            return None if months else _convert_number(seconds)
        case DateRange(first, last):
            return (
                first.isoformat() if kind == "date" else {"from": first.isoformat(), "to": last.isoformat()}
            )
        case timedelta(seconds=seconds):
            return f"{seconds // 3_600:02}:{seconds // 60 % 60:02}"
        case datetime(hour=hour, minute=minute):
            return f"{hour:02}:{minute:02}"
        case int() | float() | str() as value:
            return value


def _convert_number(number: Number) -> int | float:
    # A third of an hour is 1199.999..., which the conversion to a double rounds.
    value = float(number) if isinstance(number, Decimal) else number
    return int(value) if value == int(value) else value
