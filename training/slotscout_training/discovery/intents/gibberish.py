"""Tells language from keyboard mashing, numbers and punctuation, without a dictionary of the language.

The words of a language recur across utterances, and random strings do not. The strings that do recur, such as
"asdf" and "aaaa", follow the keyboard's layout or repeat themselves.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from slotscout.text.stop_words import FILLER_WORDS, FUNCTION_WORDS
from slotscout_training.discovery.intents.terms import Terms, is_unspaced
from slotscout_training.discovery.vectors import Vectors

_KEYBOARD_ROWS = (
    *("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    *("qwertzu", "yxcv", "azert", "qsdf", "wxcv"),  # where QWERTZ and AZERTY differ
    *("йцукенгшщзх", "фывапролджэ", "ячсмитьбю"),
)
_ADJACENT_KEYS = frozenset(
    pair for row in _KEYBOARD_ROWS for keys in (row, row[::-1]) for pair in pairwise(keys)
)
_MIN_ADJACENT_KEY_RATIO = 0.7
_MASHING_PATTERN = regex.compile(
    r"""(?x)
      (.)\1{2,}                     # one character, repeated
    | (..+?)\2{2,}.?                # a few characters, repeated
    | [b-df-hj-np-tv-xz]{4,}        # no vowel
    | (?=.*[sdfghjkl]{3}) [asdfghjkl]{6,}    # only the home row
    """
)
# A shorter term is no evidence of language in an alphabetic script, because it recurs by chance.
_MIN_TERM_LENGTH = 3


def compute_language_scores(
    candidate_terms: Sequence[Terms], occurrence_counts: Sequence[int], example_terms: Sequence[Terms]
) -> Vectors:
    """Return a score from 0 to 1 for each candidate, which grows with its letters in words of a language.

    A term is such a word if a labeled example has it, or if it recurs in the traffic and is not keyboard mashing.
    Slot values are ignored, and a candidate without other letters scores 0.
    """
    term_counts: Counter[str] = Counter()
    for terms, occurrence_count in zip(candidate_terms, occurrence_counts, strict=True):
        term_counts.update(dict.fromkeys(terms.request_terms, occurrence_count))
    vocabulary = {
        term for term, term_count in term_counts.items() if term_count > 1 and _is_plausible_word(term)
    }
    vocabulary.update(FUNCTION_WORDS, FILLER_WORDS, *(terms.request_terms for terms in example_terms))
    return np.array([_score_terms(terms.request_terms, vocabulary) for terms in candidate_terms])


def _score_terms(terms: Sequence[str], vocabulary: set[str]) -> float:
    # Most longer n-grams of a real sentence are unique, so only bigrams count.
    words = [term for term in terms if len(term) <= 2 or not is_unspaced(term)]
    letter_count = sum(map(len, words))
    known_letter_count = sum(len(word) for word in words if word in vocabulary)
    # A sentence has more rare words than a short answer, so the requirement grows more slowly than the length.
    return min(known_letter_count / max(2 * math.sqrt(letter_count), 1), 1)


def _is_plausible_word(term: str) -> bool:
    if len(term) < _MIN_TERM_LENGTH:
        return not term.isascii() and len(set(term)) == len(term)
    adjacent_count = sum(
        first == second or (first, second) in _ADJACENT_KEYS for first, second in pairwise(term)
    )
    return adjacent_count < _MIN_ADJACENT_KEY_RATIO * (len(term) - 1) and not _MASHING_PATTERN.fullmatch(term)
