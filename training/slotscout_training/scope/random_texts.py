"""Texts of random words or letters, which are out of scope for any bot."""

from collections.abc import Sequence
from itertools import islice
from random import Random
from string import ascii_lowercase

from slotscout.domain.evaluation import REJECTED_INTENT
from slotscout.domain.examples import Example
from slotscout.text.tokenizer import Tokenizer
from slotscout.text.words import normalize_text

# Vocabularies list their words from the most frequent to the rarest.
_FUNCTION_WORD_COUNT = 120
_VOCABULARY_SIZE = 8_000
# The share of function words, which makes a text resemble natural language.
_FUNCTION_WORD_RATIO = 0.6
_GIBBERISH_RATIO = 0.3
_MAX_GIBBERISH_WORD_COUNT = 3
_GIBBERISH_WORD_LENGTHS = range(4, 11)
# SentencePiece and byte-level vocabularies mark the first token of a word with these.
_WORD_START_MARKERS = "▁Ġ"


def generate_random_examples(
    tokenizer: Tokenizer, examples: Sequence[Example], count: int, seed: int
) -> list[Example]:
    """Return `count` out-of-scope examples: gibberish, and texts like `examples` without their content words."""
    all_tokens = (token.lstrip(_WORD_START_MARKERS) for _, token in tokenizer.iter_readable_tokens())
    vocabulary = list(
        islice((word for word in all_tokens if len(word) > 1 and word.isalpha()), _VOCABULARY_SIZE)
    )
    example_words = [normalize_text(example.text).split() for example in examples]
    known_words = set[str]().union(*example_words)
    function_words = vocabulary[:_FUNCTION_WORD_COUNT]
    content_words = [word for word in vocabulary[_FUNCTION_WORD_COUNT:] if word.casefold() not in known_words]
    if not content_words:
        return []

    random = Random(seed)
    content_weights = [rank**-0.5 for rank in range(1, len(content_words) + 1)]
    texts = [_generate_gibberish(random) for _ in range(round(count * _GIBBERISH_RATIO))]
    for template in random.choices(example_words, k=count - len(texts)):
        function_word_count = sum(random.random() < _FUNCTION_WORD_RATIO for _ in template[1:])
        words = random.choices(function_words, k=function_word_count)
        words += random.choices(content_words, content_weights, k=len(template) - function_word_count)
        random.shuffle(words)
        texts.append(" ".join(words))
    return [Example(text, REJECTED_INTENT) for text in texts]


def _generate_gibberish(random: Random) -> str:
    lengths = random.choices(_GIBBERISH_WORD_LENGTHS, k=random.randint(1, _MAX_GIBBERISH_WORD_COUNT))
    return " ".join("".join(random.choices(ascii_lowercase, k=length)) for length in lengths)
