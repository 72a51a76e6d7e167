"""Finds the examples that are nearly identical, but have different intents.

One word often is the difference between two intents, as in "turn it on" and "turn it off". Two texts therefore
count as nearly identical only if they differ in punctuation, articles, courtesies, contractions or rare
misspellings.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from slotscout.data.dataset import Dataset, Location
from slotscout.domain.examples import Example
from slotscout.text.words import normalize_text

# In English, German, Spanish and French.
ARTICLES = frozenset(
    {"a", "an", "the", "der", "die", "das", "ein", "eine", "el", "la", "una", "le", "les", "une"}
)
_COURTESIES = frozenset({"please", "pls", "plz", "kindly", "just", "hey", "um", "uh", "bitte"})
_CONTRACTIONS = {"s": "is", "m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}
_PUNCTUATION_PATTERN = regex.compile(r"\p{P}")
_MIN_MISSPELLED_CHARACTERS = 5
_MAX_MISSPELLED_CHARACTERS = 30
# A word that occurs once is a misspelling only of a word that is at least this frequent.
_MIN_CORRECT_WORD_COUNT = 3


def check_near_duplicates(dataset: Dataset) -> None:
    """Add a warning for every example that nearly repeats an earlier one of another intent.

    Identical texts are left to the check for conflicting labels.
    """
    normalized_texts = [normalize_text(example.text) for example in dataset.examples]
    corrections = _find_corrections(Counter(word for text in normalized_texts for word in text.split()))
    first_occurrences: dict[tuple[str, tuple[str, ...]], tuple[Example, Location]] = {}
    seen_inputs = set()
    for example, location, text in zip(dataset.examples, dataset.locations, normalized_texts, strict=True):
        if example.intent is None or (text, example.requested_slots) in seen_inputs:
            continue
        seen_inputs.add((text, example.requested_slots))
        words = [corrections.get(word, word) for word in _select_content_words(text.split())]
        first_example, first_location = first_occurrences.setdefault(
            (" ".join(words) or text, example.requested_slots), (example, location)
        )
        if first_example.intent != example.intent:
            message = (
                f"nearly identical examples have different intents: {example.text!r} is {example.intent!r}, but "
                f"{first_example.text!r} is {first_example.intent!r} in {first_location}"
            )
            dataset.add_warning(location, message)


def _select_content_words(words: Sequence[str]) -> list[str]:
    words = [
        _CONTRACTIONS.get(word, word) if previous_word == "'" else word
        for previous_word, word in pairwise(("", *words))
    ]
    # A final article is another word, as in "plan a" or the German "schalte das Licht an".
    words = [word for word in words if word not in _COURTESIES and not _PUNCTUATION_PATTERN.fullmatch(word)]
    return [word for word in words[:-1] if word not in ARTICLES] + words[-1:]


def _find_corrections(word_counts: Counter[str]) -> dict[str, str]:
    """Map each word that occurs once to a frequent word with one letter more, one less, or two swapped."""
    words = [
        word
        for word in word_counts
        if word.isalpha() and _MIN_MISSPELLED_CHARACTERS <= len(word) <= _MAX_MISSPELLED_CHARACTERS
    ]
    frequent_words = {word: word for word in words if word_counts[word] >= _MIN_CORRECT_WORD_COUNT}
    words_by_deletion = {variant: word for word in frequent_words for variant in _iter_deletions(word)}
    corrections = {}
    for word in words:
        if word_counts[word] == 1:
            variants = (*_iter_deletions(word), *_iter_transpositions(word))
            if correction := words_by_deletion.get(word) or next(filter(frequent_words.get, variants), None):
                corrections[word] = correction
    return corrections


def _iter_deletions(word: str) -> Iterator[str]:
    """Yield `word` without one of its letters. The first stays, since it can be a prefix, as in "atypical"."""
    return (word[:index] + word[index + 1 :] for index in range(1, len(word)))


def _iter_transpositions(word: str) -> Iterator[str]:
    return (
        word[:index] + word[index + 1] + word[index] + word[index + 2 :] for index in range(len(word) - 1)
    )
