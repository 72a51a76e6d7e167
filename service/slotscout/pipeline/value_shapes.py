"""The shapes of slot values, such as numbers and dates, and which of them a slot type had in training."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, Self, TypeVar

from text_to_num import alpha2digit

from slotscout.inference.lexicon import Lexicon, hash_word
from slotscout.novelty.frequency_table import (
    TEMPLATE_COLUMNS,
    FrequencyTable,
    SlotWords,
    compute_template_keys,
)

Shape = Literal["number", "date", "time", "money", "email", "url"]
KeyT = TypeVar("KeyT")

_MAX_DIGIT_COUNT = 24
# `hash_word` gives all numbers with the same digit count one hash.
_NUMERALS = tuple("0" * digit_count for digit_count in range(1, _MAX_DIGIT_COUNT + 1))
_NUMBER_WORDS = """
zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
"""
_DATE_WORDS = """
today tomorrow yesterday weekend monday tuesday wednesday thursday friday saturday sunday
january february march april may june july august september october november december
heute morgen übermorgen gestern montag dienstag mittwoch donnerstag freitag samstag sonntag
demain lundi mardi mercredi jeudi vendredi samedi dimanche hoy mañana lunes martes miércoles jueves viernes sábado
"""
_WORDS_BY_SHAPE: dict[Shape, frozenset[str]] = {
    "number": frozenset((*_NUMERALS, *_NUMBER_WORDS.split())),
    "date": frozenset(_DATE_WORDS.split()),
    "time": frozenset(
        (":", "am", "pm", "a.m", "p.m", "a.m.", "p.m.", "clock", "noon", "midday", "midnight", "uhr")
    ),
    "money": frozenset(("$", "€", "£", "¥", "₹", "dollar", "dollars", "euro", "euros", "pounds", "bucks")),
    "email": frozenset(("@",)),
    "url": frozenset(("http", "https", "www")),
}
_SHAPE_BY_WORD = {word: shape for shape, words in _WORDS_BY_SHAPE.items() for word in words}
# Words that change the meaning of a date or a time next to them.
_TEMPORAL_MODIFIERS = frozenset(
    ("next", "last", "ago", "after", "before", "half", "quarter", "morning", "afternoon", "evening", "night")
)
_BARE_NUMBER_HASHES = frozenset(map(hash_word, (*_WORDS_BY_SHAPE["number"], *".,+-")))
_ADDRESS_SHAPES = frozenset(("email", "url"))
_NUMBER_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")

# These are fractions of a slot type's training examples.
_MIN_SHAPE_FREQUENCY = 0.1
_MAX_FREE_TEXT_SHAPE_FREQUENCY = 0.25
_MIN_TYPICAL_WORD_FREQUENCY = 0.05
# Two slot types are similar if they share this fraction of the smaller one's words.
_MIN_SHARED_WORD_RATIO = 0.1
# A plausible number has at most this many digits fewer, or more, than those of the training examples.
_MAX_MISSING_DIGITS = 2
_MAX_EXTRA_DIGITS = 3


def find_shapes(words: Iterable[str]) -> frozenset[Shape]:
    """Return the shapes that the folded `words` indicate. An ordinary word or a name indicates none."""
    return frozenset(shape for word in words if (shape := _find_word_shape(word)))


def _find_word_shape(word: str) -> Shape | None:
    if word in _SHAPE_BY_WORD:
        return _SHAPE_BY_WORD[word]
    is_number = word.isdecimal() or any(
        alpha2digit(word, language, threshold=0).isdecimal() for language in _NUMBER_LANGUAGES
    )
    return "number" if is_number else None


@dataclass(frozen=True)
class TypeProfile:
    """What the values of one slot type looked like in training. It is derived from the lexicon's hashes."""

    word_hashes: frozenset[int]
    typical_word_hashes: frozenset[int]
    shapes: frozenset[Shape]
    digit_counts: range
    """The plausible lengths of a run of digits."""
    is_free_text: bool
    """Whether most values have no shape, as is the case for names."""

    @classmethod
    def from_lexicon(cls, lexicon: Lexicon, table: FrequencyTable, class_id: int) -> Self:
        """Describe the class `class_id`. `table` is the frequency table of `lexicon`."""
        word_hashes = lexicon.word_hashes_by_class[class_id]
        frequencies = _compute_word_frequencies(word_hashes, table, class_id)
        shape_frequencies = {
            shape: sum(frequencies.get(hash_word(word), 0) for word in words)
            for shape, words in _WORDS_BY_SHAPE.items()
        }
        digit_counts = [len(numeral) for numeral in _NUMERALS if hash_word(numeral) in word_hashes] or [1]
        return cls(
            word_hashes=word_hashes,
            typical_word_hashes=frozenset(_select_keys(frequencies, _MIN_TYPICAL_WORD_FREQUENCY)),
            shapes=frozenset(_select_keys(shape_frequencies, _MIN_SHAPE_FREQUENCY)),
            digit_counts=range(
                digit_counts[0] - _MAX_MISSING_DIGITS, digit_counts[-1] + _MAX_EXTRA_DIGITS + 1
            ),
            is_free_text=sum(shape_frequencies.values()) < _MAX_FREE_TEXT_SHAPE_FREQUENCY,
        )

    @property
    def has_only_numbers(self) -> bool:
        """Whether no value had a unit or any other word besides its number."""
        return self.word_hashes <= _BARE_NUMBER_HASHES

    @property
    def is_temporal(self) -> bool:
        """Whether the values are dates or times."""
        return not self.shapes.isdisjoint(("date", "time"))

    @property
    def is_address(self) -> bool:
        """Whether the values are email addresses or URLs."""
        return not self.shapes.isdisjoint(_ADDRESS_SHAPES)

    @property
    def builtin_kind(self) -> Shape | None:
        """The kind of the values, unless they are of several kinds or may be codes."""
        if self.is_free_text:
            return None
        shapes = self.shapes - {"number"}
        if shapes:
            return next(iter(shapes)) if len(shapes) == 1 else None
        return "number" if self.has_only_numbers and 1 in self.digit_counts else None

    def is_similar(self, other: "TypeProfile") -> bool:
        """Return whether two types have the same kind of value, as an origin and a destination do."""
        own_hashes, other_hashes = (
            self.word_hashes - _BARE_NUMBER_HASHES,
            other.word_hashes - _BARE_NUMBER_HASHES,
        )
        min_shared_count = _MIN_SHARED_WORD_RATIO * min(len(own_hashes), len(other_hashes))
        return len(own_hashes & other_hashes) >= max(min_shared_count, 1)

    def is_modifier(self, word: str) -> bool:
        """Return whether the folded `word` belongs to an adjacent value, as "next" does in "next friday"."""
        return self.is_temporal and word in _TEMPORAL_MODIFIERS

    def accepts_shapes(self, shapes: frozenset[Shape]) -> bool:
        """Return whether a value with `shapes` is plausible."""
        if self.is_address:  # An address may contain any other word.
            return bool(self.shapes & shapes & _ADDRESS_SHAPES)
        # A date or a time may be given as a number, even if the examples had only "tomorrow" or "noon".
        implied_shapes = {"number"} if self.is_temporal else set()
        return bool(shapes) and shapes <= self.shapes | implied_shapes


def occurs_with_intent(table: FrequencyTable, class_id: int, intent_id: int) -> bool:
    """Return whether a training example of the intent had a slot of the class."""
    keys = compute_template_keys([0], intent_id, [SlotWords(range(1), class_id)], ())
    return bool(table.get_frequencies(keys).inverse_frequencies[0, TEMPLATE_COLUMNS.class_intent] < 1)


def _compute_word_frequencies(
    word_hashes: Collection[int], table: FrequencyTable, class_id: int
) -> dict[int, float]:
    """Return, for each word of a class, the fraction of the class's examples that have the word in that class."""
    hashes = list(word_hashes)
    if not hashes:
        return {}
    keys = compute_template_keys(hashes, 0, [SlotWords(range(len(hashes)), class_id)], word_hashes)
    # A format 1 bundle has no counts, so each of its words is taken to be in every example.
    counts = (table.get_frequencies(keys).inverse_frequencies ** -2 - 1).clip(1)
    frequencies = counts[:, TEMPLATE_COLUMNS.class_word] / counts[:, TEMPLATE_COLUMNS.class_only]
    return dict(zip(hashes, frequencies.tolist(), strict=True))


def _select_keys(frequencies: dict[KeyT, float], min_frequency: float) -> list[KeyT]:
    return [key for key, frequency in frequencies.items() if frequency >= min_frequency]
