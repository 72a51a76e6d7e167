"""Unigram (SentencePiece) tokenization with a small memory footprint.

The tokenizers library needs 300 MB for its trie of a multilingual vocabulary. Here it only normalizes a text and
splits it into characters, and the Viterbi search looks pieces up in a dictionary. The tokens are the same.
"""

import json
import math
from array import array
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import tokenizers

# Stands for any character that no piece has. It is a noncharacter, so no vocabulary has it.
_UNKNOWN_CHARACTER = "\uffff"
# SentencePiece scores an unknown character this much lower than its rarest piece.
_UNKNOWN_PENALTY = 10


class UnigramEncoding(NamedTuple):
    """The fields of a `tokenizers.Encoding` that slotscout reads."""

    ids: list[int]
    offsets: list[tuple[int, int]]
    word_ids: list[int | None]


class UnigramModel:
    """Joins the characters that `character_tokenizer` outputs into the most probable sequence of pieces."""

    def __init__(self, definition: dict[str, Any]) -> None:
        """`definition` is a parsed `tokenizer.json` file for which `is_supported` is true."""
        vocabulary = definition["model"]["vocab"]
        self.pieces: list[str] = [piece for piece, _ in vocabulary]
        self._scores = array("d", (score for _, score in vocabulary))
        self._id_by_piece = {piece: token_id for token_id, piece in enumerate(self.pieces)}
        self._max_piece_length = max(map(len, self.pieces))
        self._unknown_id: int = definition["model"]["unk_id"]
        self._unknown_score = min(self._scores) - _UNKNOWN_PENALTY

        characters = {_UNKNOWN_CHARACTER}.union(*self.pieces)
        character_model = {
            "type": "BPE",
            "vocab": {character: index for index, character in enumerate(characters)},
            "merges": [],
            "unk_token": _UNKNOWN_CHARACTER,
        }
        self.character_tokenizer = tokenizers.Tokenizer.from_str(
            json.dumps({**definition, "model": character_model, "added_tokens": []})
        )

    @staticmethod
    def is_supported(definition: dict[str, Any]) -> bool:
        """Return whether `definition` has a Unigram model and no feature that would change its tokens or offsets."""
        model = definition["model"]
        return (
            model.get("type") == "Unigram"
            and model["unk_id"] is not None
            and not model.get("byte_fallback")
            and all(token["special"] for token in definition["added_tokens"])
            and (definition["post_processor"] or {}).get("type") == "TemplateProcessing"
        )

    def encode_text(self, text: str) -> UnigramEncoding:
        """Return the tokens of `text`, without special tokens."""
        character_encoding = self.character_tokenizer.encode(text, add_special_tokens=False)
        characters, character_offsets = "".join(character_encoding.tokens), character_encoding.offsets
        encoding = UnigramEncoding([], [], [])
        start = 0
        for word_id, group in groupby(character_encoding.word_ids):
            word = characters[start : start + len(list(group))]
            for token_id, length in reversed(list(self._iter_tokens_backward(word))):
                encoding.ids.append(token_id)
                encoding.offsets.append(
                    (character_offsets[start][0], character_offsets[start + length - 1][1])
                )
                encoding.word_ids.append(word_id)
                start += length
        return encoding

    def _iter_tokens_backward(self, word: str) -> Iterator[tuple[int, int]]:
        """Yield the id and the length of each token of `word`. Adjacent unknown characters are one token."""
        last_tokens = self._find_last_tokens(word)
        end = len(word)
        while end:
            token_id, start = last_tokens[end]
            while start and token_id == self._unknown_id == last_tokens[start][0]:
                _, start = last_tokens[start]
            yield token_id, end - start
            end = start

    def _find_last_tokens(self, word: str) -> list[tuple[int, int]]:
        """Return, by prefix length, the id and the start of the last token of the prefix's best segmentation."""
        find_id, scores = self._id_by_piece.get, self._scores
        path_scores = [0.0]
        last_tokens = [(self._unknown_id, 0)]
        for end in range(1, len(word) + 1):
            best_score, best_token = -math.inf, (self._unknown_id, end - 1)
            for start in range(max(end - self._max_piece_length, 0), end):
                if (token_id := find_id(word[start:end])) is not None:
                    score = path_scores[start] + scores[token_id]
                elif start == end - 1:
                    token_id, score = self._unknown_id, path_scores[start] + self._unknown_score
                else:
                    continue
                if score > best_score:
                    best_score, best_token = score, (token_id, start)
            path_scores.append(best_score)
            last_tokens.append(best_token)
        return last_tokens
