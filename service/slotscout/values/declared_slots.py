"""Finds the value of a slot whose type has a value kind."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slotscout.domain.parses import ResolvedValue
from slotscout.domain.rules import ValueKind
from slotscout.text.spans import Span
from slotscout.values.analysis import Analysis
from slotscout.values.calendar import DateRange
from slotscout.values.chart import MAX_EDGE_TOKENS
from slotscout.values.date_expressions import Interval
from slotscout.values.forms import FORMS
from slotscout.values.resolution import format_candidates
from slotscout.values.selection import PRIORITIES, Match
from slotscout.values.sentence import CONNECTORS, RANGE_LINKS, Sentence

# What a slot may have besides its value.
_COMPANIONS: dict[ValueKind, frozenset[str]] = {
    "number": CONNECTORS,
    "money": CONNECTORS,
    "duration": CONNECTORS,
    "date": CONNECTORS | {"period", "time", "marked_hour"},
    "time": CONNECTORS | {"period", "date"},
}
_UNITS = frozenset(("unit", "currency_name", "currency_symbol", "PERCENT"))


class SlotValue(NamedTuple):
    """The value of a slot, and the span that has both the slot and all of its value."""

    span: Span
    resolved: ResolvedValue


def resolve_slot(
    analysis: Analysis, kind: ValueKind, span: Span, other_spans: Sequence[Span] = ()
) -> SlotValue | None:
    """Return the value of `kind` that accounts for every word of `span`, or None if there is none.

    The value may extend beyond `span`, but takes no number from `other_spans`, which are the neighboring slots.
    """
    sentence = analysis.sentence
    tokens = sentence.get_token_range(span)
    if not tokens or len(tokens) > MAX_EDGE_TOKENS:
        return None
    first_index = bisect_right(analysis.matches, tokens.start, key=lambda match: match.end)
    last_index = bisect_left(analysis.matches, tokens.stop, key=lambda match: match.start)
    selected_matches = analysis.matches[first_index:last_index]
    if kind == "date" and (ranges := [match for match in selected_matches if match.kind == "date_range"]):
        return SlotValue(span, _resolve_range_end(analysis, ranges[0], tokens))

    reserved_indices = {
        other_tokens.start
        for other_tokens in map(sentence.get_token_range, other_spans)
        if other_tokens and sentence.has_symbol_at(other_tokens.start, {"numeral", "cardinal", "time"})
    }
    for match in _iter_matches(sentence, selected_matches, kind, tokens):
        is_available = reserved_indices.isdisjoint(range(match.start, match.end))
        if is_available and _explains_tokens(sentence, match, tokens, kind):
            match_span = sentence.get_span(match.start, match.end)
            widened_span = Span(min(span.start, match_span.start), max(span.end, match_span.end))
            return SlotValue(widened_span, analysis.resolver.resolve_match(match))
    return None


def _iter_matches(
    sentence: Sentence, selected_matches: Sequence[Match], kind: ValueKind, tokens: range
) -> Iterator[Match]:
    """Yield the matches of `kind` that overlap `tokens`: the selected ones, and then the others, longest first."""
    yield from (match for match in selected_matches if match.kind == kind)
    matches = [
        Match(start, end, symbol)
        for start in range(max(tokens.start - MAX_EDGE_TOKENS, 0), tokens.stop)
        for symbol, end, _ in sentence.chart[start]
        if end > tokens.start and symbol in FORMS and FORMS[symbol].kind == kind and symbol != "day_number"
    ]

    def get_rank(match: Match) -> tuple[bool, int, int]:
        # The context has rejected such a longer date, as it does "Friday 2" in "Friday 2 people".
        is_longer = kind in ("date", "time") and (match.start < tokens.start or match.end > tokens.stop)
        return (
            is_longer and not sentence.is_boundary(match.end),
            match.start - match.end,
            PRIORITIES[match.symbol],
        )

    yield from sorted(matches, key=get_rank)


def _explains_tokens(sentence: Sentence, match: Match, tokens: range, kind: ValueKind) -> bool:
    """Return whether the slot's `tokens` outside `match` leave its value unchanged, as in "for two people"."""
    if sentence.splits_word(match.start) or not sentence.is_covered_by(
        tokens.start, match.start, _COMPANIONS[kind]
    ):
        return False
    if sentence.is_covered_by(match.end, tokens.stop, _COMPANIONS[kind]):
        return True
    if kind != "number" or match.end + 1 != tokens.stop:
        return False
    is_unknown_word = sentence.tokens[match.end].isalpha() and not sentence.chart[match.end]
    return (is_unknown_word and not sentence.splits_word(match.end)) or sentence.has_symbol_at(
        match.end, _UNITS
    )


def _resolve_range_end(analysis: Analysis, match: Match, tokens: range) -> ResolvedValue:
    """Resolve a date slot that is one end of a range, such as the "7" of "from May 3 to 7"."""
    sentence = analysis.sentence
    is_interval = isinstance(match.list_meanings(sentence)[0], Interval)
    if not is_interval or sentence.has_edge(
        tokens.start, tokens.stop, {"any_month", "month_range", "bare_year"}
    ):
        return None
    link_indices = [
        index for index in range(match.start + 1, match.end) if sentence.has_symbol_at(index, RANGE_LINKS)
    ]
    if len(link_indices) != 1 or link_indices[0] in tokens:
        return None
    ranges = [days for days in analysis.resolver.list_candidates(match) if isinstance(days, DateRange)]
    ends = {days.first if tokens.start < link_indices[0] else days.last for days in ranges}
    return format_candidates("date", list(map(DateRange.from_day, ends)))
