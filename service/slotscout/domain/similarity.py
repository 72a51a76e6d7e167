"""Ranking of utterances by their similarity to one of them, without running a model."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import regex

from slotscout.text.words import UNSPACED_SCRIPTS

_TERM_PATTERN = regex.compile(rf"(?V1)[{UNSPACED_SCRIPTS}]|[\w--[{UNSPACED_SCRIPTS}]]+")
# Words are cut to this length, so that inflected forms match.
_STEM_LENGTH = 5
_MAX_CHARACTERS = 300
# The usual constant of reciprocal rank fusion.
_RANK_OFFSET = 60


def rank_by_words(text: str, texts_by_id: Mapping[int, str], limit: int) -> list[int]:
    """Return the ids of the texts that share a word with `text`, by descending TF-IDF cosine similarity."""
    query_terms = _find_terms(text)
    terms_by_id = {text_id: _find_terms(other_text) for text_id, other_text in texts_by_id.items()}
    text_counts = Counter(chain(query_terms, *terms_by_id.values()))
    weights = {term: math.log((len(terms_by_id) + 2) / count) ** 2 for term, count in text_counts.items()}
    scores = {
        text_id: sum(map(weights.__getitem__, shared_terms)) / math.sqrt(sum(map(weights.__getitem__, terms)))
        for text_id, terms in terms_by_id.items()
        if (shared_terms := terms & query_terms)
    }
    return heapq.nlargest(limit, scores, key=scores.__getitem__)


def rank_by_embedding(utterance_id: int, embeddings_by_id: Mapping[int, bytes], limit: int) -> list[int]:
    """Return ids by the descending similarity of their unit float16 embeddings to that of `utterance_id`."""
    if utterance_id not in embeddings_by_id:
        return []
    ids = list(embeddings_by_id)
    embeddings = np.frombuffer(b"".join(embeddings_by_id.values()), np.float16).reshape(len(ids), -1)
    vectors = embeddings.astype(np.float32)
    return [ids[index] for index in np.argsort(-(vectors @ vectors[ids.index(utterance_id)]))[:limit]]


def fuse_rankings(*rankings: Sequence[int]) -> list[int]:
    """Merge rankings of ids by reciprocal rank fusion."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item_id in enumerate(ranking):
            scores[item_id] += 1 / (_RANK_OFFSET + rank)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _find_terms(text: str) -> set[str]:
    return {word[:_STEM_LENGTH] for word in _TERM_PATTERN.findall(text[:_MAX_CHARACTERS].casefold())}
