"""Turns candidate utterances into ranked intent proposal drafts."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slotscout.domain.examples import Example
from slotscout.domain.intent_proposals import IntentProposalDraft
from slotscout.text.spans import Span
from slotscout.text.words import normalize_text
from slotscout_training.discovery.config import DEFAULT_DISCOVERY_CONFIG, DiscoveryConfig
from slotscout_training.discovery.intents.clustering import Indices, cluster_vectors
from slotscout_training.discovery.intents.features import compute_features
from slotscout_training.discovery.intents.gibberish import compute_language_scores
from slotscout_training.discovery.intents.matching import find_existing_intent
from slotscout_training.discovery.intents.naming import IntentNamer
from slotscout_training.discovery.intents.terms import extract_terms
from slotscout_training.discovery.vectors import Vectors, l2_normalize

_EXAMPLE_COUNT = 10
# The examples of a larger cluster are selected from an even sample of its members.
_MAX_EXAMPLE_POOL_SIZE = 300
# A cluster is gibberish if the mean language score of its members is below this.
_MIN_LANGUAGE_SCORE = 0.4
# A member is an outlier if its similarity to the other members' centroid is below either of these: an absolute
# value, and a fraction of the cluster's median.
_MIN_TYPICALITY = 0.37
_MIN_RELATIVE_TYPICALITY = 0.6
_OUTLIER_ROUND_COUNT = 3
_MAX_ANCHORS_PER_INTENT = 20


@dataclass(frozen=True, slots=True)
class IntentCandidate:
    """An utterance that is out of scope or has a low-confidence intent."""

    utterance_id: int
    text: str
    occurrence_count: int = 1
    nearest_intent: str | None = None
    """The intent that the model finds most probable."""
    slots: Sequence[Span] = ()
    """The spans of the predicted slots."""


def propose_intents(
    candidates: Sequence[IntentCandidate],
    candidate_embeddings: Vectors,
    examples: Sequence[Example],
    example_embeddings: Vectors,
    config: DiscoveryConfig = DEFAULT_DISCOVERY_CONFIG,
) -> list[IntentProposalDraft]:
    """Cluster `candidates` into drafts, ordered by descending total occurrence count.

    The embeddings are unit-length sentence embeddings, [candidate, dimension] and [example, dimension].
    `examples` are the labeled examples of the existing intents. A candidate is in at most one draft.
    """
    groups = _group_duplicates(candidates)
    if len(groups) < max(config.min_utterance_count, 2):
        return []
    utterances = [candidates[group[0]] for group in groups]
    embeddings = candidate_embeddings[[group[0] for group in groups]]
    occurrence_counts = [sum(candidates[index].occurrence_count for index in group) for group in groups]
    terms = [extract_terms(utterance.text, utterance.slots) for utterance in utterances]
    example_terms = [extract_terms(example.text, example.slots) for example in examples]
    example_intents = [example.intent for example in examples]

    language_scores = compute_language_scores(terms, occurrence_counts, example_terms)
    anchors = _select_anchors(example_intents)
    vectors = compute_features(
        np.vstack([embeddings, example_embeddings[anchors]]),
        [*terms, *(example_terms[index] for index in anchors)],
        example_embeddings,
    )
    cluster_ids = cluster_vectors(vectors)[: len(utterances)]
    clusters = _select_clusters(cluster_ids, vectors, language_scores, config)
    clusters.sort(key=lambda members: sum(occurrence_counts[index] for index in members), reverse=True)

    namer = IntentNamer(terms, example_terms, filter(None, example_intents))
    return [
        IntentProposalDraft(
            suggested_name=namer.suggest_name([terms[index] for index in members]),
            existing_intent=find_existing_intent(
                embeddings[members],
                [utterances[index].nearest_intent for index in members],
                example_embeddings,
                example_intents,
            ),
            utterance_ids=tuple(
                candidates[index].utterance_id for member in members for index in groups[member]
            ),
            example_ids=tuple(utterances[index].utterance_id for index in _select_examples(members, vectors)),
        )
        for members in clusters[: config.max_proposal_count]
    ]


def _group_duplicates(candidates: Sequence[IntentCandidate]) -> list[list[int]]:
    """Group the indices of the candidates that have the same letters. Those without a letter are dropped."""
    indices_by_letters = defaultdict(list)
    for index, candidate in enumerate(candidates):
        if letters := "".join(word for word in normalize_text(candidate.text).split() if word[0].isalpha()):
            indices_by_letters[letters].append(index)
    return [
        sorted(indices, key=lambda index: candidates[index].occurrence_count, reverse=True)
        for _, indices in sorted(indices_by_letters.items())
    ]


def _select_anchors(example_intents: Sequence[str | None]) -> list[int]:
    """Return the indices of an even sample of each intent's examples, to be clustered with the candidates.

    They attract the candidates that belong to an existing intent, which would otherwise join a new one.
    """
    indices_by_intent = defaultdict(list)
    for index, intent in enumerate(example_intents):
        if intent is not None:
            indices_by_intent[intent].append(index)
    return [
        index
        for indices in indices_by_intent.values()
        for index in indices[:: math.ceil(len(indices) / _MAX_ANCHORS_PER_INTENT)]
    ]


def _select_clusters(
    cluster_ids: Indices, vectors: Vectors, language_scores: Vectors, config: DiscoveryConfig
) -> list[Indices]:
    """Return the members of each cluster that is large enough and is not gibberish, the most typical first."""
    clusters = []
    for members in np.split(np.argsort(cluster_ids, kind="stable"), np.bincount(cluster_ids).cumsum()[:-1]):
        if len(members) < config.min_utterance_count or language_scores[members].mean() < _MIN_LANGUAGE_SCORE:
            continue
        typical_members = _remove_outliers(members[language_scores[members] > 0], vectors)
        if len(typical_members) >= config.min_utterance_count:
            clusters.append(typical_members)
    return clusters


def _remove_outliers(members: Indices, vectors: Vectors) -> Indices:
    """Return the `members` that are close to the centroid of the others, the closest first."""
    for _ in range(_OUTLIER_ROUND_COUNT):
        if not len(members):
            break
        member_vectors = vectors[members]
        typicalities = np.vecdot(member_vectors, l2_normalize(member_vectors.sum(axis=0) - member_vectors))
        threshold = max(_MIN_TYPICALITY, _MIN_RELATIVE_TYPICALITY * float(np.median(typicalities)))
        members = members[np.argsort(-typicalities, kind="stable")][: (typicalities >= threshold).sum()]
    return members


def _select_examples(members: Indices, vectors: Vectors) -> Indices:
    """Return the members that best cover their cluster, by greedy facility location.

    Each next example adds the most to the members' similarity to their nearest example. A near duplicate of an
    earlier example adds almost nothing, and an outlier adds only for itself.
    """
    pool = members[:: len(members) // _MAX_EXAMPLE_POOL_SIZE + 1]
    similarities = vectors[pool] @ vectors[pool].T
    coverage = np.full(len(pool), -1.0)
    selected_indices: list[int] = []
    for _ in range(min(_EXAMPLE_COUNT, len(pool))):
        totals = np.maximum(similarities, coverage).sum(axis=1)
        totals[selected_indices] = -np.inf
        selected_indices.append(int(totals.argmax()))
        coverage = np.maximum(coverage, similarities[selected_indices[-1]])
    return pool[selected_indices]
