"""Splits a text into words, numerals and punctuation marks."""

import re

from slotscout.text.folding import FoldedText, fold_with_offsets

# Thai to Myanmar, Khmer, kana and Han. Each character is a token, because these scripts have no spaces.
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Combining marks and the Indic scripts, whose vowel signs `\w` does not match.
_MARKS = r"\u0300-\u036f\u0900-\u0963\u0970-\u0dff"
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|(?!\d)[{_MARKS}])"
_ALPHANUMERIC_PAIR = re.compile(rf"[^\W_{_UNSPACED}]{{2}}")
# For these characters, `str.lower` does all the folding that is needed, many times faster.
_PLAIN_TEXT = re.compile(r"[\x00-\x7f¡£¥°º¿À-ÿ€]*+")


def compile_token_pattern(has_space_groups: bool) -> re.Pattern[str]:
    """Return the pattern of a token. With `has_space_groups`, "12 500" is one numeral, as "12 000" always is."""
    first_group = r"\d{3}" if has_space_groups else r"0\d\d"
    return re.compile(
        rf"""
          (?<!') (?: [acrs]\$ | us\$ | (?:us|c)\ \$(?!\S) )    # "a$5" and "c $ 5", but not "a $5 fee"
        | [a-z]++ (?!{_LETTER})                     # the commonest case of the next line
        | {_LETTER}++
        | \d{{4}}-\d\d-\d\d t \d\d:\d\d [\d:.]*+ (?:z|[+-]\d\d:?\d\d)?    # ISO 8601
        | \d++ (?:-\d++){{2,}}+ (?![.,:/]\d)        # a date or an identifier, unlike the range "3-7"
        | [1-9]\d?\d? \ {first_group} (?:\ \d{{3}}){{0,4}} (?:[.,]\d++)? (?![.,:/-]?\d)
        | (?<!\d\ ) (?: \d\d?\ \d\d?\ (?:19|20)\d\d | (?:19|20)\d\d\ [01]\d\ [0-3]\d ) (?![.,:/\ -]?\d)
        | (?:(?<![\w.])\.)? \d++ (?:(?:[.,:/']|\^[-+]*+|e[-+])\d++)*+
        | \S
        """,
        re.VERBOSE,
    )


def fold_text(text: str) -> FoldedText:
    """Fold the case and the typography of `text`. The letter ß may remain."""
    if text.isascii() or _PLAIN_TEXT.fullmatch(text):
        return FoldedText(text.lower())
    return fold_with_offsets(text, ignore_case=True)


def is_within_word(text: str, offset: int) -> bool:
    """Return whether `offset` is between two letters or digits of a script that has spaces."""
    return offset > 0 and _ALPHANUMERIC_PAIR.match(text, offset - 1) is not None
