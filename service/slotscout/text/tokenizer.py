"""Subword tokenization of utterances into encoder windows, and padding of windows into batches."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final, NamedTuple

import numpy as np
import tokenizers
from numpy.typing import NDArray

from slotscout.text.folding import fold_with_offsets
from slotscout.text.unigram import UnigramEncoding, UnigramModel
from slotscout.text.words import find_case_changes, find_folded_word_offsets, split_words

# The word ids of tokens that belong to no word. Words are numbered from 1.
SPECIAL_WORD_ID: Final = 0
PADDING_WORD_ID: Final = -1

_MAX_REQUESTED_SLOT_TOKENS = 10
# The context on either side of a window's owned range is this fraction of the window: one sixth.
_MARGIN_DIVISOR = 6


@dataclass(frozen=True, slots=True)
class Window:
    """A part of an utterance that fits the encoder. Nearly every utterance is a single window."""

    token_ids: list[int]
    word_ids: list[int]
    """For every token, the 1-based index of its word in `word_offsets`, or `SPECIAL_WORD_ID`."""
    word_offsets: list[tuple[int, int]]
    """The `(start, end)` offsets of the window's words in the whole utterance."""
    owned_range: range
    """The character offsets for which this window has more context than its neighbors."""


class PaddedWindows(NamedTuple):
    """The network inputs for a batch of windows. Every array has shape [window, token]."""

    token_ids: NDArray[np.int64]
    attention_mask: NDArray[np.int64]
    word_ids: NDArray[np.int64]


class Tokenizer:
    """Splits utterances into windows of at most `window_tokens` tokens, including special tokens.

    `definition` is the content of a `tokenizer.json` file. Typography never affects the tokens or the words.
    Neither does letter case if the definition's normalizer is a sequence that starts with `Lowercase`. The
    definitions of older models have none, and their words also end at a change of case.
    """

    def __init__(self, definition: str, window_tokens: int) -> None:
        # A string with one emoji takes four bytes for every character.
        self._encoded_definition = definition.encode()
        self.window_tokens = window_tokens
        document = json.loads(definition)
        self._added_token_ids = {token["id"] for token in document["added_tokens"]}
        self._unigram = UnigramModel(document) if UnigramModel.is_supported(document) else None
        self._tokenizer = (
            self._unigram.character_tokenizer if self._unigram else tokenizers.Tokenizer.from_str(definition)
        )
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A literal "[SEP]" in an utterance is plain text.
        self._ignores_case = _starts_with_lowercase(self._tokenizer.normalizer)
        special_token_ids = self._tokenizer.encode("").ids
        self._start_token_id: int = special_token_ids[0]
        self._separator_token_id: int = special_token_ids[-1]

    @property
    def definition(self) -> str:
        return self._encoded_definition.decode()

    def is_single_token(self, word: str) -> bool:
        """Return whether `word` is encoded as one token, as the common words of a language are."""
        folded = fold_with_offsets(f" {word}", ignore_case=self._ignores_case)
        return len(self._encode_subwords(folded.text).ids) == 1

    def iter_readable_tokens(self) -> Iterator[tuple[int, str]]:
        """Yield the id and the text of each token that has a letter or a digit, except the special tokens."""
        library_tokens = map(self._tokenizer.id_to_token, range(self._tokenizer.get_vocab_size()))
        for token_id, token in enumerate(self._unigram.pieces if self._unigram else library_tokens):
            if token and token_id not in self._added_token_ids and any(map(str.isalnum, token)):
                yield token_id, token

    def encode_windows(self, text: str, requested_slots: Sequence[str] = ()) -> list[Window]:
        """Tokenize `text` into one or more windows, each prefixed with the names of `requested_slots`.

        Neighboring windows overlap by a third, so that a span is complete in one of them.
        """
        prefix_token_ids = self._encode_prefix(requested_slots)
        max_text_tokens = self.window_tokens - len(prefix_token_ids) - 1  # One for the final separator.
        windows = _split_window(self._encode_text(text), max_text_tokens)
        return [self._add_special_tokens(window, prefix_token_ids) for window in windows]

    def _encode_subwords(self, text: str) -> tokenizers.Encoding | UnigramEncoding:
        if self._unigram:
            return self._unigram.encode_text(text)
        encoding: tokenizers.Encoding = self._tokenizer.encode(text, add_special_tokens=False)
        return encoding

    def _encode_text(self, text: str) -> Window:
        """Return the whole of `text` as one window, without special tokens."""
        folded = fold_with_offsets(text, ignore_case=self._ignores_case)
        encoding = self._encode_subwords(folded.text)
        token_offsets = encoding.offsets
        if self._ignores_case:
            split_offsets = _find_split_letters(folded.text, token_offsets, encoding.word_ids)
            boundaries = [start for start, _ in folded.restore_offsets(split_offsets)]
        else:
            boundaries = find_case_changes(text)
        word_offsets, word_ids = _align_tokens_to_words(
            split_words(find_folded_word_offsets(folded), boundaries), folded.restore_offsets(token_offsets)
        )
        return Window(encoding.ids, word_ids, word_offsets, owned_range=range(len(text)))

    def _encode_prefix(self, requested_slots: Sequence[str]) -> list[int]:
        """Return the ids of the tokens that precede the text: `[CLS]`, or `[CLS] slot names [SEP]`."""
        if not requested_slots:
            return [self._start_token_id]
        slot_names = " ".join(requested_slots).replace("_", " ")
        name_token_ids = self._encode_subwords(slot_names).ids
        return [self._start_token_id, *name_token_ids[:_MAX_REQUESTED_SLOT_TOKENS], self._separator_token_id]

    def _add_special_tokens(self, window: Window, prefix_token_ids: list[int]) -> Window:
        token_ids = [*prefix_token_ids, *window.token_ids, self._separator_token_id]
        word_ids = [SPECIAL_WORD_ID] * len(prefix_token_ids) + window.word_ids + [SPECIAL_WORD_ID]
        return Window(token_ids, word_ids, window.word_offsets, window.owned_range)


def pad_windows(windows: Sequence[Window], length: int = 0) -> PaddedWindows:
    """Pad `windows` to `length` tokens, or to the length of the longest window if `length` is 0."""
    length = length or max(len(window.token_ids) for window in windows)
    token_ids: list[int] = []
    attention_mask: list[int] = []
    word_ids: list[int] = []
    for window in windows:
        token_count = len(window.token_ids)
        padding_count = length - token_count
        token_ids += window.token_ids + [0] * padding_count
        attention_mask += [1] * token_count + [0] * padding_count
        word_ids += window.word_ids + [PADDING_WORD_ID] * padding_count
    # One conversion for all three inputs is faster than three conversions.
    arrays = np.array([token_ids, attention_mask, word_ids], np.int64).reshape(3, len(windows), length)
    return PaddedWindows(token_ids=arrays[0], attention_mask=arrays[1], word_ids=arrays[2])


def _starts_with_lowercase(normalizer: tokenizers.normalizers.Normalizer | None) -> bool:
    if not isinstance(normalizer, tokenizers.normalizers.Sequence) or len(normalizer) == 0:
        return False
    return isinstance(normalizer[0], tokenizers.normalizers.Lowercase)


def _find_split_letters(
    text: str, token_offsets: Sequence[tuple[int, int]], pre_token_ids: Sequence[int | None]
) -> list[tuple[int, int]]:
    """Return the offsets of the tokens that the pre-tokenizer has split from a preceding letter."""
    return [
        (start, end)
        for (start, end), (previous_id, pre_token_id) in zip(
            token_offsets[1:], pairwise(pre_token_ids), strict=True
        )
        if pre_token_id != previous_id and text[start - 1 : start + 1].isalpha()
    ]


def _align_tokens_to_words(
    all_word_offsets: Sequence[tuple[int, int]], token_offsets: Sequence[tuple[int, int]]
) -> tuple[list[tuple[int, int]], list[int]]:
    """Return the offsets of the words that have tokens, and the word id of every token.

    Words that share a token are merged. A token that covers only whitespace belongs to the previous word.
    """
    word_offsets: list[tuple[int, int]] = []
    word_ids: list[int] = []
    token_count = len(token_offsets)
    token_index = 0
    previous_token_end = 0
    for word_start, word_end in all_word_offsets:
        if word_start < previous_token_end:
            merged_word_start, _ = word_offsets[-1]
            word_offsets[-1] = (merged_word_start, word_end)
        else:
            # Assign the whitespace tokens that end before this word.
            while token_index < token_count and token_offsets[token_index][1] <= word_start:
                word_ids.append(len(word_offsets))
                token_index += 1
            has_token = token_index < token_count and token_offsets[token_index][0] < word_end
            if not has_token:
                continue
            word_offsets.append((word_start, word_end))
        # Assign the tokens that start within this word.
        while token_index < token_count and token_offsets[token_index][0] < word_end:
            word_ids.append(len(word_offsets))
            _, previous_token_end = token_offsets[token_index]
            token_index += 1
    trailing_token_count = token_count - token_index
    word_ids.extend([len(word_offsets)] * trailing_token_count)
    return word_offsets, word_ids


def _split_window(window: Window, max_tokens: int) -> list[Window]:
    """Split a window without special tokens into overlapping windows of at most `max_tokens` tokens.

    The owned ranges of the results partition that of `window`, with boundaries in the middle of the overlaps.
    """
    token_count = len(window.token_ids)
    if token_count <= max_tokens:
        return [window]

    margin = max_tokens // _MARGIN_DIVISOR
    overlap = 2 * margin
    start_indices = range(0, token_count - overlap, max_tokens - overlap)

    # Indexed by word id. Id 0 belongs to whitespace tokens before the first word.
    word_starts = [0] + [start for start, _ in window.word_offsets]
    inner_boundaries = [word_starts[window.word_ids[index + margin]] for index in start_indices[1:]]
    boundaries = [window.owned_range.start, *inner_boundaries, window.owned_range.stop]

    return [
        _slice_window(window, slice(start_index, start_index + max_tokens), range(owned_start, owned_end))
        for start_index, (owned_start, owned_end) in zip(start_indices, pairwise(boundaries), strict=True)
    ]


def _slice_window(window: Window, token_slice: slice, owned_range: range) -> Window:
    """Return the tokens of `window` in `token_slice`, with their words renumbered from 1."""
    word_ids = window.word_ids[token_slice]
    skipped_word_count = max(word_ids[0] - 1, 0)
    return Window(
        token_ids=window.token_ids[token_slice],
        word_ids=[word_id - skipped_word_count for word_id in word_ids],
        word_offsets=window.word_offsets[skipped_word_count : word_ids[-1]],
        owned_range=owned_range,
    )
