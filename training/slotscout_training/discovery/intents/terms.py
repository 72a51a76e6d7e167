"""Splits an utterance into terms: words, or character n-grams in the scripts that are written without spaces."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from slotscout.text.folding import fold_case_and_typography
from slotscout.text.identifiers import find_identifiers
from slotscout.text.spans import Span
from slotscout.text.words import UNSPACED_SCRIPTS

# Bounds the time and memory for each utterance. A request is nearly always stated by then.
_MAX_TEXT_LENGTH = 300
_MAX_NGRAM_LENGTH = 6

# U+30FC is the Japanese prolonged sound mark, which belongs to no single script.
_RUN_PATTERN = regex.compile(
    rf"""(?V1x)
      (?P<unspaced> [[{UNSPACED_SCRIPTS}\u30fc]&&[\p{{L}}\p{{M}}]]+ )
    | (?: [[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]] | (?<=\p{{L}}) ['\u2019] (?=\p{{L}}) )+
    """
)
# Japanese words rarely cross a change of script.
_SCRIPT_RUN_PATTERN = regex.compile(r"[\p{Katakana}\u30fc]+|\p{Hiragana}+|[^\p{Katakana}\p{Hiragana}\u30fc]+")
_GRAPHEME_PATTERN = regex.compile(r"\X")
_UNSPACED_PATTERN = regex.compile(rf"[{UNSPACED_SCRIPTS}]")
_DIGIT_PATTERN = regex.compile(r"\p{N}")


@dataclass(frozen=True, slots=True)
class Terms:
    """The case-folded terms of one utterance, in text order. No term has a digit."""

    request_terms: tuple[str, ...]
    value_terms: tuple[str, ...]
    """The terms of slot values and of personal identifiers."""
    capitalized_terms: tuple[str, ...]
    """The request terms that are written in title case and are not the first word."""


def extract_terms(text: str, slots: Iterable[Span]) -> Terms:
    """Return the terms of `text`. Those that overlap one of `slots` are value terms."""
    text = text[:_MAX_TEXT_LENGTH]
    value_spans = [*slots, *find_identifiers(text)]
    request_terms: list[str] = []
    value_terms: list[str] = []
    capitalized_terms: list[str] = []
    for index, (term, start, end) in enumerate(_iter_terms(text)):
        if value_spans and Span(start, end).overlaps_any(value_spans):
            value_terms.append(term)
            continue
        request_terms.append(term)
        if index and text[start:end].istitle():
            capitalized_terms.append(term)
    return Terms(tuple(request_terms), tuple(value_terms), tuple(capitalized_terms))


def is_unspaced(term: str) -> bool:
    """Return whether `term` is a character n-gram of a script that is written without spaces."""
    return not term.isascii() and _UNSPACED_PATTERN.search(term) is not None


def _iter_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield `(term, start, end)` for each term of `text`."""
    for run in _RUN_PATTERN.finditer(text):
        if run["unspaced"]:
            offsets = list(_iter_ngram_offsets(text, *run.span()))
        else:
            offsets = [] if _DIGIT_PATTERN.search(run[0]) else [run.span()]
        for start, end in offsets:
            yield sys.intern(fold_case_and_typography(text[start:end])), start, end


def _iter_ngram_offsets(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the `(start, end)` of the n-grams of two or more graphemes in `text[start:end]`."""
    for run in _SCRIPT_RUN_PATTERN.finditer(text, start, end):
        graphemes = [match.span() for match in _GRAPHEME_PATTERN.finditer(text, *run.span())]
        if len(graphemes) == 1:
            yield graphemes[0]
        for index, (ngram_start, _) in enumerate(graphemes):
            for _, ngram_end in graphemes[index + 1 : index + _MAX_NGRAM_LENGTH]:
                yield ngram_start, ngram_end
