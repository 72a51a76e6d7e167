"""Feature templates, which describe a word in its context, and the table of their frequencies."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Final, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from slotscout.domain.labels import NO_SLOT_CLASS
from slotscout.inference.lexicon import BOUNDARY_HASH, hash_bigrams

T = TypeVar("T")


class FeatureTemplates(NamedTuple, Generic[T]):
    """One value for each feature template, in the order of the columns of `compute_template_keys`.

    A template whose name starts with `class_` combines the word's class with something else. For a word in a
    slot, "previous", "next" and "unseen" refer to the whole slot.
    """

    word: T
    left_bigram: T
    right_bigram: T
    class_word: T
    class_intent: T
    class_previous_word: T
    class_next_word: T
    class_unseen: T  # whether any word is missing from the training examples
    class_only: T
    non_slot_word: T  # the `class_word` key that the word would have outside a slot


# The column of each template.
TEMPLATE_COLUMNS: Final = FeatureTemplates(*range(len(FeatureTemplates._fields)))
# The columns to count when a table is built. `non_slot_word` only looks up what `class_word` has counted.
COUNTED_TEMPLATE_COLUMNS: Final = slice(TEMPLATE_COLUMNS.non_slot_word)

# A key is stored in bundles. Bits 0-31 hold a value such as a word hash, bits 32-35 a namespace that keeps
# templates apart, and the higher bits the class id.
_NAMESPACE_SHIFT = 32
_CLASS_SHIFT = 36
_NAMESPACES = FeatureTemplates(
    word=0,
    left_bigram=0,
    right_bigram=0,
    class_word=1,
    class_intent=2,
    class_previous_word=3,
    class_next_word=4,
    class_unseen=5,
    class_only=6,
    non_slot_word=1,
)
_INCLUDES_CLASS = FeatureTemplates(
    word=False,
    left_bigram=False,
    right_bigram=False,
    class_word=True,
    class_intent=True,
    class_previous_word=True,
    class_next_word=True,
    class_unseen=True,
    class_only=True,
    non_slot_word=False,
)
_NAMESPACE_BITS = np.array(_NAMESPACES, np.int64) << _NAMESPACE_SHIFT
_CLASS_MULTIPLIERS = np.array(_INCLUDES_CLASS, np.int64) << _CLASS_SHIFT

# One row of a serialized table.
_ROW_DTYPE = np.dtype([("key", "<i8"), ("inverse_frequency", "<f2"), ("log_ratio", "<f2")])


@dataclass(frozen=True, slots=True)
class SlotWords:
    """The words of one slot, and the slot's class."""

    word_indices: range
    class_id: int


class Frequencies(NamedTuple):
    """What a `FrequencyTable` holds for some keys. Both arrays have the shape of the keys."""

    inverse_frequencies: NDArray[np.float32]
    """1 / sqrt(1 + the number of training examples with the key). 1 if no example has it."""
    log_ratios: NDArray[np.float32]
    """The log of how much more frequent the key is in the traffic than in the examples. Never negative."""


def compute_template_keys(
    word_hashes: Sequence[int],
    intent_ids: int | Sequence[int],
    slots: Sequence[SlotWords],
    vocabulary: Container[int],
) -> NDArray[np.int64]:
    """Return the table key of every word under every template, with shape [word, template].

    `intent_ids` is the intent of all words, or that of each. `vocabulary` holds the hashes of the words that count
    as seen in training.
    """
    word_count = len(word_hashes)
    class_ids = [NO_SLOT_CLASS] * word_count
    previous_hashes = [BOUNDARY_HASH, *word_hashes][:word_count]
    next_hashes = [*word_hashes, BOUNDARY_HASH][1:]
    is_unseen = [word_hash not in vocabulary for word_hash in word_hashes]
    for slot in slots:
        indices = slot.word_indices
        has_unseen_word = any(is_unseen[indices.start : indices.stop])
        for index in indices:
            class_ids[index] = slot.class_id
            previous_hashes[index] = previous_hashes[indices[0]]
            next_hashes[index] = next_hashes[indices[-1]]
            is_unseen[index] = has_unseen_word

    bigram_hashes = hash_bigrams(word_hashes)
    values: FeatureTemplates[Sequence[int]] = FeatureTemplates(
        word=word_hashes,
        left_bigram=bigram_hashes[:-1],
        right_bigram=bigram_hashes[1:],
        class_word=word_hashes,
        class_intent=[intent_ids] * word_count if isinstance(intent_ids, int) else intent_ids,
        class_previous_word=previous_hashes,
        class_next_word=next_hashes,
        class_unseen=is_unseen,
        class_only=[0] * word_count,
        non_slot_word=word_hashes,
    )
    class_bits = np.array(class_ids, np.int64)[:, None] * _CLASS_MULTIPLIERS
    keys: NDArray[np.int64] = class_bits + _NAMESPACE_BITS + np.array(values, np.int64).T
    return keys


def serialize_frequency_table(
    keys: NDArray[np.int64], inverse_frequencies: NDArray[np.floating], log_ratios: NDArray[np.floating]
) -> bytes:
    """Return the content of a `FrequencyTable` with one row for each of the distinct `keys`."""
    rows = np.empty(len(keys), _ROW_DTYPE)
    rows["key"] = keys
    rows["inverse_frequency"] = inverse_frequencies
    rows["log_ratio"] = log_ratios
    return rows[keys.argsort()].tobytes()


class FrequencyTable:
    """Looks up template keys by binary search in the output of `serialize_frequency_table`."""

    def __init__(self, content: bytes) -> None:
        rows = np.frombuffer(content, _ROW_DTYPE)
        # A sentinel row sorts after every key, and holds the values of a key that is not in the table.
        self._keys = np.append(rows["key"], np.iinfo(np.int64).max)
        self._inverse_frequencies = np.append(rows["inverse_frequency"], 1).astype(np.float32)
        self._log_ratios = np.append(rows["log_ratio"], 0).astype(np.float32)

    def get_frequencies(self, keys: NDArray[np.int64]) -> Frequencies:
        """Return new arrays with the values of `keys`."""
        row_indices = self._keys.searchsorted(keys)
        row_indices[self._keys[row_indices] != keys] = -1  # the sentinel row
        return Frequencies(self._inverse_frequencies[row_indices], self._log_ratios[row_indices])
