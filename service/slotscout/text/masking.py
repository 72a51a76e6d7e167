"""Replaces the identifiers in an utterance with random surrogates, before the utterance is stored.

A surrogate has the length and the shape of the original: digits stay digits, letters keep their case, and
punctuation is unchanged. Offsets therefore stay valid, and a slot type of such values can still be learned.
"""

import hmac
import re
import secrets
import string
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from random import Random

from slotscout.text.identifiers import DIGIT_WORDS, NO_VALUES, ValueSpans, find_identifiers
from slotscout.text.spans import Span

MASK_CHARACTER = "*"

# One service gives a value the same surrogate each time, so a repeated utterance is still stored once. The key
# is never stored, so nobody can test guesses against a stored surrogate.
_surrogate_key = secrets.token_bytes(32)
_TOKEN_PATTERN = re.compile(r"[^\W\d_]+|\d")
_UNICODE_BLOCK_SIZE = 128


def get_surrogate_key() -> bytes:
    return _surrogate_key


def set_surrogate_key(key: bytes) -> None:
    """Create the same surrogates as the process whose `get_surrogate_key` returned `key`."""
    global _surrogate_key
    _surrogate_key = key


def mask_text(
    text: str,
    patterns: Sequence[re.Pattern[str]] = (),
    sensitive_spans: Iterable[Span] = (),
    value_spans: ValueSpans = NO_VALUES,
) -> str:
    """Return `text` with surrogates for its identifiers and for `sensitive_spans`, at the same offsets.

    The digits of `value_spans` are no identifiers. Matches of `patterns` are overwritten with `MASK_CHARACTER`.
    Every search runs on the original text, so one replacement cannot break up another match.
    """
    characters = list(text)
    for span in (*find_identifiers(text, value_spans), *sensitive_spans):
        characters[span.start : span.end] = _create_surrogate(span.get_text(text))
    for pattern in patterns:
        for match in pattern.finditer(text):
            characters[match.start() : match.end()] = MASK_CHARACTER * len(match[0])
    return "".join(characters)


def _create_surrogate(value: str) -> str:
    """Return a random string with the shape of `value`. It differs from `value` if that has a letter or digit."""
    random = Random(hmac.digest(_surrogate_key, value.encode(errors="replace"), "sha256"))
    for _ in range(10):  # a short value can be drawn again by coincidence
        surrogate = _TOKEN_PATTERN.sub(lambda token: _replace_token(token[0], random), value)
        if surrogate != value:
            break
    return surrogate


def _replace_token(token: str, random: Random) -> str:
    """Replace one digit, or one run of letters. A spelled digit becomes a spelled digit."""
    if token.lower() in DIGIT_WORDS:
        word = random.choice([word for word in DIGIT_WORDS if len(word) == len(token)])
        return word if token.islower() else word.upper() if token.isupper() else word.capitalize()
    return "".join(random.choice(_get_alphabet(character)) for character in token)


def _get_alphabet(character: str) -> str:
    """Return the characters that may stand in for `character`: those of its script and its case."""
    if character.isdecimal():
        zero_code_point = ord(character) - int(character)
        return "".join(chr(zero_code_point + digit) for digit in range(10))
    if character.isascii():
        return string.ascii_uppercase if character.isupper() else string.ascii_lowercase
    return _list_block_characters(ord(character) // _UNICODE_BLOCK_SIZE, unicodedata.category(character))


@cache
def _list_block_characters(block_index: int, category: str) -> str:
    code_points = range(block_index * _UNICODE_BLOCK_SIZE, (block_index + 1) * _UNICODE_BLOCK_SIZE)
    return "".join(
        character for character in map(chr, code_points) if unicodedata.category(character) == category
    )
