"""Word segmentation and normalization. A word is the smallest unit at which a span may start or end.

Both work on the folded text, so neither depends on letter case or typography.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter

import regex

from slotscout.text.folding import FoldedText, fold_case_and_typography, fold_with_offsets
from slotscout.text.spans import Span

# The scripts that are written without spaces between words, as the contents of a character class.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD_PATTERN = regex.compile(
    rf"""(?V1x)
      # Letters.
      [[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]+
      # Digits.
    | \p{{N}}+ \p{{M}}*
      # Any other visible grapheme cluster: punctuation, an emoji or a character of an unspaced script.
    | (?![\s\p{{Cc}}\p{{Cf}}]) \X
    """
)
# Has the same matches in an ASCII text, and finds them several times faster.
_ASCII_WORD_PATTERN = re.compile(r"[A-Za-z]+|[0-9]+|[!-~]")
# Ends before an uppercase letter that follows another kind of letter.
_CASE_CHANGE_PATTERN = regex.compile(r"[\p{Ll}\p{Lm}\p{Lo}]\p{M}*(?=[\p{Lu}\p{Lt}])")

_get_start = itemgetter(0)
_get_end = itemgetter(1)


def find_word_offsets(text: str) -> list[tuple[int, int]]:
    """Return the `(start, end)` offsets of the words of `text`."""
    return find_folded_word_offsets(fold_with_offsets(text, ignore_case=True))


def find_folded_word_offsets(folded: FoldedText) -> list[tuple[int, int]]:
    """Return the source offsets of the words of `folded`. Words from one source character, as in "℃", merge."""
    folded_offsets = [match.span() for match in iter_word_matches(folded)]
    source_offsets = folded.restore_offsets(folded_offsets)
    if source_offsets == folded_offsets:
        return source_offsets
    word_offsets: list[tuple[int, int]] = []
    for start, end in source_offsets:
        is_overlapping = word_offsets and start < word_offsets[-1][1]
        word_offsets.append((word_offsets.pop()[0] if is_overlapping else start, end))
    return word_offsets


def iter_word_matches(folded: FoldedText) -> Iterator[re.Match[str] | regex.Match[str]]:
    """Yield a match in `folded.text` for each of its words."""
    return _select_word_pattern(folded.text).finditer(folded.text)


def _select_word_pattern(text: str) -> re.Pattern[str] | regex.Pattern[str]:
    return _ASCII_WORD_PATTERN if text.isascii() else _WORD_PATTERN


def find_case_changes(text: str) -> list[int]:
    """Return the offsets at which an uppercase letter follows another kind of letter, as in "gateB12"."""
    return [match.end() for match in _CASE_CHANGE_PATTERN.finditer(text)]


def split_words(word_offsets: Iterable[tuple[int, int]], boundaries: Iterable[int]) -> list[tuple[int, int]]:
    """Return `word_offsets` with every word split at the offsets in `boundaries` that lie within it."""
    sorted_boundaries = sorted(set(boundaries))
    if not sorted_boundaries:
        return list(word_offsets)
    split_offsets: list[tuple[int, int]] = []
    for start, end in word_offsets:
        inner = slice(bisect_right(sorted_boundaries, start), bisect_left(sorted_boundaries, end))
        split_offsets += pairwise([start, *sorted_boundaries[inner], end])
    return split_offsets


def normalize_text(text: str) -> str:
    """Return the folded words of `text` joined by spaces, to compare without case, typography and spacing."""
    folded_text = fold_case_and_typography(text)
    return " ".join(_select_word_pattern(folded_text).findall(folded_text))


def get_word_indices(word_offsets: Sequence[tuple[int, int]], span: Span) -> range:
    """Return the indices of the words that overlap `span`. `word_offsets` must be in text order."""
    start_index = bisect_right(word_offsets, span.start, key=_get_end)
    stop_index = bisect_left(word_offsets, span.end, key=_get_start)
    return range(start_index, stop_index)
