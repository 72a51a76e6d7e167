"""Finds the listed values of a slot type whose usual meaning is another one, such as the city "Nice"."""

from collections.abc import Iterable, Sequence
from itertools import islice

import torch
from torch import Tensor
from torch.nn import functional

from slotscout.domain.examples import Example
from slotscout.text.spans import Span
from slotscout.text.tokenizer import SPECIAL_WORD_ID, Tokenizer
from slotscout.text.words import find_word_offsets, normalize_text
from slotscout_training.model.network import SlotNetwork
from slotscout_training.model.word_embeddings import get_embedding_matrix

# A value must have a cosine similarity to its type that exceeds that to the non-slot words by this margin.
# A value that an example annotates needs no margin.
_MIN_SIMILARITY_MARGIN = 0.1
_MAX_CENTROID_SIZE = 1_000


class EverydayWordFinder:
    """Compares a word with the values of a slot type, and with the non-slot words of `examples`.

    It uses the encoder's input embeddings. Training does not change them, so every version gets the same result.
    """

    def __init__(self, network: SlotNetwork, tokenizer: Tokenizer, examples: Sequence[Example]) -> None:
        self._tokenizer = tokenizer
        self._embeddings = get_embedding_matrix(network.encoder).detach().cpu()
        self._mean_embedding = self._embeddings.mean(0)
        self._examples = examples
        non_slot_words = (
            example.text[start:end]
            for example in examples
            for start, end in find_word_offsets(example.text)
            if not Span(start, end).overlaps_any((*example.slots, *example.ignored_spans))
        )
        self._non_slot_vectors = self._embed_texts(filter(self._is_common_word, non_slot_words))

    def find_everyday_words(self, slot_type: str, listed_values: Sequence[str]) -> set[str]:
        """Return the normalized `listed_values` that are common words and do not clearly resemble `slot_type`."""
        annotated_values = dict.fromkeys(
            normalize_text(slot.get_text(example.text))
            for example in self._examples
            for slot in example.slots
            if slot.type == slot_type
        )
        value_vectors = self._embed_texts([*annotated_values, *listed_values])
        value_sum, non_slot_sum = self._sum_vectors(value_vectors), self._sum_vectors(self._non_slot_vectors)

        everyday_words = set()
        for word in filter(self._is_common_word, set(map(normalize_text, listed_values))):
            vector = self._embed_text(word)
            # The word itself is left out of both centroids.
            type_similarity = torch.cosine_similarity(vector, value_sum - value_vectors.get(word, 0), dim=0)
            non_slot_similarity = torch.cosine_similarity(
                vector, non_slot_sum - self._non_slot_vectors.get(word, 0), dim=0
            )
            min_margin = 0 if word in annotated_values else _MIN_SIMILARITY_MARGIN
            if type_similarity - non_slot_similarity < min_margin:
                everyday_words.add(word)
        return everyday_words

    def _is_common_word(self, text: str) -> bool:
        return text.isalpha() and self._tokenizer.is_single_token(normalize_text(text))

    def _embed_texts(self, texts: Iterable[str]) -> dict[str, Tensor]:
        """Return the vectors of the first distinct `texts`, by normalized text."""
        distinct_texts = filter(None, dict.fromkeys(map(normalize_text, texts)))
        return {text: self._embed_text(text) for text in islice(distinct_texts, _MAX_CENTROID_SIZE)}

    def _embed_text(self, text: str) -> Tensor:
        """Return the mean [hidden] of the centered unit vectors of the tokens of `text`."""
        window = self._tokenizer.encode_windows(f" {text}")[0]
        token_ids = [
            token_id
            for token_id, word_id in zip(window.token_ids, window.word_ids, strict=True)
            if word_id != SPECIAL_WORD_ID
        ]
        vectors = functional.normalize(self._embeddings[token_ids] - self._mean_embedding, dim=-1)
        return vectors.sum(0) / max(len(token_ids), 1)

    def _sum_vectors(self, vectors: dict[str, Tensor]) -> Tensor:
        return sum(vectors.values(), torch.zeros_like(self._mean_embedding))
