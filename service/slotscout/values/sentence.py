"""A text with its tokens and its chart, and the questions about a match's context that they answer."""

from bisect import bisect_left
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from slotscout.text.folding import FoldedText
from slotscout.text.spans import Span
from slotscout.text.words import get_word_indices
from slotscout.values.chart import Chart
from slotscout.values.tokens import is_within_word

# The length of the longest phrase that is looked for before a match.
_MAX_CUE_TOKENS = 4
_BOUNDARY_SYMBOLS = frozenset(("FOLLOWER", "date", "period", "time", "date_range"))
_CUE_SYMBOLS = frozenset(("tense", "RECORD", "CLAUSE_BREAK", "CHANGE"))
# The words that only introduce a value, or join the date and the time of one event.
CONNECTORS = frozenset(
    ("AT", "CLOCK_AT", "ON", "FOR", "BY", "OF", "IN", "DURING", "THE", "ABOUT", "COMMA", "DOT")
)
RANGE_LINKS = frozenset(("TO", "UNTIL", "DASH", "AND"))


class Cue(NamedTuple):
    """A word that affects the values after it, however far away."""

    token_index: int
    symbol: str
    value: Any


@dataclass
class Sentence:
    """The analysis of one text. Indices count tokens, and offsets count the characters of `folded.text`."""

    folded: FoldedText
    tokens: list[str]
    offsets: list[tuple[int, int]]
    chart: Chart

    def get_span(self, start: int, end: int) -> Span:
        """Return the span of the source text that has the tokens `[start, end)`."""
        [(start_offset, end_offset)] = self.folded.restore_offsets(
            [(self.offsets[start][0], self.offsets[end - 1][1])]
        )
        return Span(start_offset, end_offset)

    def get_token_range(self, span: Span) -> range:
        """Return the indices of the tokens that overlap a span of the source text."""
        return get_word_indices(self._source_offsets, span)

    @cached_property
    def _source_offsets(self) -> list[tuple[int, int]]:
        return self.folded.restore_offsets(self.offsets)

    def has_symbol_at(self, index: int, symbols: Set[str]) -> bool:
        """Return whether one of `symbols` starts at token `index`."""
        for symbol, _, _ in self.chart[index]:  # noqa: SIM110  # `any` takes twice as long.
            if symbol in symbols:
                return True
        return False

    def has_symbol_before(self, index: int, symbols: Set[str]) -> bool:
        """Return whether one of `symbols` ends before token `index`."""
        for edges in self.chart[max(index - _MAX_CUE_TOKENS, 0) : index]:
            for symbol, end, _ in edges:
                if end == index and symbol in symbols:
                    return True
        return False

    def has_edge(self, start: int, end: int, symbols: Set[str]) -> bool:
        for symbol, edge_end, _ in self.chart[start]:  # noqa: SIM110
            if edge_end == end and symbol in symbols:
                return True
        return False

    def is_attached(self, index: int) -> bool:
        """Return whether no space is between token `index` and the one before it."""
        return 0 < index < len(self.tokens) and self.offsets[index - 1][1] == self.offsets[index][0]

    def splits_word(self, index: int) -> bool:
        """Return whether token `index` continues a run of letters and digits, as "12" does in "B12"."""
        return self.is_attached(index) and is_within_word(self.folded.text, self.offsets[index][0])

    def is_boundary(self, index: int) -> bool:
        """Return whether token `index` cannot be a noun that the number before it counts."""
        if index == len(self.tokens):
            return True
        token = self.tokens[index]
        if token in "-/":
            return not self.is_attached(index)
        return not (token[0].isalnum() or token in "%°$€£") or self.has_symbol_at(index, _BOUNDARY_SYMBOLS)

    def is_covered_by(self, start: int, end: int, symbols: Set[str]) -> bool:
        """Return whether the tokens `[start, end)` are a sequence of `symbols`. The last one may extend further."""
        while start < end:
            start = max(
                (edge_end for symbol, edge_end, _ in self.chart[start] if symbol in symbols), default=-1
            )
            if start < 0:
                return False
        return True

    @cached_property
    def cues(self) -> list[Cue]:
        """The cues in text order. Of those at one token, a longer phrase comes later."""
        return [
            Cue(index, symbol, value)
            for index, edges in enumerate(self.chart)
            for symbol, _, value in edges
            if symbol in _CUE_SYMBOLS
        ]

    def count_cues_before(self, index: int) -> int:
        return bisect_left(self.cues, index, key=lambda cue: cue.token_index)

    @cached_property
    def first_change_index(self) -> int:
        """The index of the first word such as "move", or the number of tokens."""
        return next((cue.token_index for cue in self.cues if cue.symbol == "CHANGE"), len(self.tokens))
