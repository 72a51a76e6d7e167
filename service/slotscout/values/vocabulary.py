"""Finds the phrases of a language among a text's tokens."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from slotscout.text.folding import fold_case_and_typography
from slotscout.values.chart import Chart, ChartParser, Edge
from slotscout.values.languages.language import Words

_GERMAN_TRANSCRIPTIONS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]")
# Every value has a digit or a phrase of another symbol than these.
_DEPENDENT_SYMBOLS = frozenset(
    (
        "tense",
        "offset_prefix",
        "offset_suffix",
        "week_offset",
        "nearest",
        "rolling",
        "final_position",
        "zero_letter",
    )
) | {
    "currency_code",
    "scaled_currency",
    "currency_symbol",
    "meridiem",
    "meridiem_letter",
    "money_scale",
    "unit_letter",
}
_INDEPENDENT_WORD_CLASSES = ("PLURAL_WEEKDAY", "DOZEN", "NOW", "SEASON")


@dataclass(slots=True)
class _Node:
    """A node of the trie of all phrases."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    symbols: list[tuple[str, Any]] = field(default_factory=list)
    derived_symbols: list[tuple[str, Any]] | None = None
    """A cache of `ChartParser.derive_symbols`."""
    is_idiom: bool = False


class Vocabulary:
    """The phrases of one locale, each with its symbols and their values."""

    def __init__(
        self, entries: Iterable[tuple[str, str, Any]], token_pattern: re.Pattern[str], parser: ChartParser
    ) -> None:
        """Index `entries`, which are triples of a symbol, a phrase and a value."""
        self._parser = parser
        self._root = _Node({",": _Node(symbols=[("COMMA", True), ("CLAUSE_BREAK", True)])})
        self.trigger_words: set[str] = set()
        """A text without digits has a value only if it has one of these tokens."""
        for symbol, phrase, value in entries:
            is_trigger = symbol in _INDEPENDENT_WORD_CLASSES or (
                symbol.islower() and symbol not in _DEPENDENT_SYMBOLS
            )
            for spelling in _list_spellings(phrase):
                if tokens := token_pattern.findall(spelling):
                    self._insert_phrase(tokens, symbol, value)
                    if is_trigger:
                        self.trigger_words.add(max(reversed(tokens), key=len))

    def _insert_phrase(self, tokens: Sequence[str], symbol: str, value: Any) -> None:
        node = self._root
        for token in tokens:
            node = node.children.get(token) or node.children.setdefault(token, _Node())
        node.is_idiom |= symbol == "IDIOM"
        if not any(known_symbol == symbol for known_symbol, _ in node.symbols):  # The first entry wins.
            node.symbols.append((symbol, value))

    def match_phrases(self, tokens: Sequence[str]) -> tuple[Chart, set[int]]:
        """Return an edge list for each token and for the end of the text, and the indices of the idioms' tokens."""
        chart: Chart = []
        idiom_indices: set[int] = set()
        first_nodes, token_count = self._root.children, len(tokens)
        for end, token in enumerate(tokens, 1):
            edges: list[Edge] = []
            node, start = first_nodes.get(token), end - 1
            while node:
                if node.derived_symbols is None:
                    node.derived_symbols = self._parser.derive_symbols(node.symbols)
                for symbol, value in node.derived_symbols:
                    edges.append((symbol, end, value))
                if node.is_idiom:
                    idiom_indices.update(range(start, end))
                node = node.children.get(tokens[end]) if end < token_count else None
                end += 1
            chart.append(edges)
        chart.append([])
        return chart, idiom_indices


def iter_entries(words: Words) -> Iterator[tuple[str, str, Any]]:
    """Yield the symbol, the phrase and the value of each phrase. The value of a function word is True."""
    for symbol, phrase_lists in words.items():
        values = {phrase_lists: True} if isinstance(phrase_lists, str) else phrase_lists
        for phrases, value in values.items():
            for phrase in phrases.split(","):
                yield symbol, phrase.strip(), value


def _list_spellings(phrase: str) -> set[str]:
    """Return the folded forms in which users type `phrase`."""
    spellings = {phrase.lower()}
    if not phrase.isascii():
        folded_phrase = fold_case_and_typography(phrase)
        unaccented_phrase = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", folded_phrase))
        spellings |= {
            folded_phrase,
            folded_phrase.translate(_GERMAN_TRANSCRIPTIONS),
            unicodedata.normalize("NFC", unaccented_phrase),
        }
    if "-" not in phrase[1:]:
        return spellings
    return {variant for spelling in spellings for variant in _iter_hyphen_variants(spelling)}


def _iter_hyphen_variants(phrase: str) -> Iterator[str]:
    first_word, *other_words = phrase.split("-")
    for separators in product("- ", repeat=len(other_words)):
        yield first_word + "".join(map(str.__add__, separators, other_words))
