"""Conversion of annotation offsets to code points.

Tools in .NET and JavaScript count UTF-16 units, so an emoji moves every later offset by one.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Literal

import regex

from slotscout.data.dataset import Annotation, Location, create_data_error
from slotscout.text.words import find_word_offsets

# Returns the offset in code points of every valid offset into a text.
_OffsetMapper = Callable[[str], dict[int, int]]
OffsetUnit = Literal["code_point", "utf16", "grapheme"]


def convert_offsets(
    location: Location, text: str, annotations: list[Annotation], unit: OffsetUnit
) -> list[Annotation]:
    """Convert offsets that count `unit`. Raise `InvalidInputError` if one is not a position in `text`."""
    if not annotations or text.isascii():
        return annotations
    mapper = {"code_point": _map_code_points, "utf16": _map_utf16_units, "grapheme": _map_graphemes}[unit]
    candidates = _convert_offsets(text, annotations, [mapper])
    if not candidates:
        raise create_data_error(location, "a label's offset is outside the text or within a character")
    return candidates[0]


def convert_quoted_offsets(
    location: Location, text: str, annotations: list[Annotation], quoted_texts: Sequence[str | None]
) -> list[Annotation]:
    """Convert offsets from the unit in which every annotation covers its entry of `quoted_texts`, if it has one.

    Label Studio counts code points, but older versions count UTF-16 units, or a CRLF as one character. Raise
    `InvalidInputError` if no unit fits.
    """

    def covers_quoted_texts(candidate: Sequence[Annotation]) -> bool:
        return all(
            quoted_text is None or _is_same_text(text[annotation.start : annotation.end], quoted_text)
            for annotation, quoted_text in zip(candidate, quoted_texts, strict=True)
        )

    if covers_quoted_texts(annotations):
        return annotations
    candidates = _convert_offsets(text, annotations, (_map_utf16_units, _map_graphemes))
    for candidate in filter(covers_quoted_texts, candidates):
        return candidate
    raise create_data_error(
        location, "a label's offsets do not cover the `text` that it quotes; label it again"
    )


def _is_same_text(text: str, quoted_text: str) -> bool:
    """Compare without whitespace. Label Studio quotes a line break as a backslash and an n."""
    return text.replace("\\n", " ").split() == quoted_text.replace("\\n", " ").split()


def convert_doccano_offsets(text: str, annotations: list[Annotation]) -> list[Annotation]:
    """Convert offsets that count UTF-16 units, as doccano's editor does.

    doccano exports imported labels unchanged, and has an option to count grapheme clusters. Therefore
    another unit is used if it aligns the labels with words and UTF-16 does not.
    """
    candidates = _convert_offsets(text, annotations, (_map_utf16_units, _map_code_points, _map_graphemes))
    return next(iter(_select_word_aligned(text, candidates) or candidates), annotations)


def convert_luis_offsets(location: Location, text: str, annotations: list[Annotation]) -> list[Annotation]:
    """Convert offsets that count code points or UTF-16 units.

    LUIS labels whole words, so the right unit is the one that aligns with word boundaries. Raise
    `InvalidInputError` if both do, with different results.
    """
    candidates = _convert_offsets(text, annotations, (_map_code_points, _map_utf16_units))
    aligned_candidates = _select_word_aligned(text, candidates)
    if len(aligned_candidates) > 1:
        raise create_data_error(
            location,
            "the label offsets are ambiguous: they align with words whether an emoji counts once or twice; "
            "remove the emoji before the labels",
        )
    return next(iter(aligned_candidates or candidates), annotations)


def _convert_offsets(
    text: str, annotations: Sequence[Annotation], mappers: Sequence[_OffsetMapper]
) -> list[list[Annotation]]:
    """Return the distinct conversions of `annotations`, for the units in which all offsets are valid."""
    candidates = []
    for map_offsets in mappers:
        offsets = map_offsets(text)
        if all(annotation.start in offsets and annotation.end in offsets for annotation in annotations):
            candidate = [
                replace(annotation, start=offsets[annotation.start], end=offsets[annotation.end])
                for annotation in annotations
            ]
            if candidate not in candidates:
                candidates.append(candidate)
    return candidates


def _select_word_aligned(text: str, candidates: Sequence[list[Annotation]]) -> list[list[Annotation]]:
    word_offsets = find_word_offsets(text)
    word_starts = {start for start, _ in word_offsets}
    word_ends = {end for _, end in word_offsets}
    return [
        candidate
        for candidate in candidates
        if all(annotation.start in word_starts and annotation.end in word_ends for annotation in candidate)
    ]


def _map_code_points(text: str) -> dict[int, int]:
    return {offset: offset for offset in range(len(text) + 1)}


def _map_utf16_units(text: str) -> dict[int, int]:
    unit_counts = (len(character.encode("utf-16-le", "replace")) // 2 for character in text)
    return {utf16_offset: offset for offset, utf16_offset in enumerate(accumulate(unit_counts, initial=0))}


def _map_graphemes(text: str) -> dict[int, int]:
    return dict(enumerate(accumulate(map(len, regex.findall(r"\X", text)), initial=0)))
