"""Turns the undecided candidates into proposal drafts that an admin can review quickly."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean, mode

import numpy as np

from slotscout.domain.proposals import ProposalDraft
from slotscout_training.discovery.clustering import cluster_vectors, merge_fragments
from slotscout_training.discovery.config import DEFAULT_DISCOVERY_CONFIG, DiscoveryConfig
from slotscout_training.discovery.naming import ClusterNamer
from slotscout_training.discovery.span_table import SpanTable
from slotscout_training.discovery.vectors import Indices, Vectors, l2_normalize

# When mentions are ranked for display, a value's score grows with its mention count to the first power, and that of
# its n-th mention is divided by n to the second.
_FREQUENCY_EXPONENT = 0.25
_REPETITION_EXPONENT = 1.0
# More votes than this for a mention's boundaries do not raise its rank.
_MAX_BOUNDARY_SUPPORT = 1.2


@dataclass(frozen=True)
class Finding:
    """A proposal draft, and the rows of the span table that it consists of, in display order."""

    draft: ProposalDraft
    row_indices: Indices
    can_auto_approve: bool


def find_proposals(
    table: SpanTable,
    confidences: Vectors,
    namer: ClusterNamer,
    reserved_names: Collection[str],
    config: DiscoveryConfig = DEFAULT_DISCOVERY_CONFIG,
) -> list[Finding]:
    """Cluster the rows with enough confidence, and return the clusters to propose, highest priority first.

    No suggested name is in `reserved_names`, because approving a type's name merges the proposal into that type.
    """
    row_indices = np.flatnonzero(confidences >= config.min_confidence)
    clusters = [row_indices[cluster] for cluster in cluster_vectors(table.vectors[row_indices], config)]
    clusters = [
        cluster for cluster in clusters if _count_utterances(table, cluster) >= config.min_utterance_count
    ]
    clusters = merge_fragments(clusters, table.vectors, [row.mention.normalized_text for row in table.rows])
    clusters.sort(key=lambda cluster: _compute_priority(table, confidences, cluster), reverse=True)

    used_names = set(reserved_names)
    findings = []
    for cluster in clusters[: config.max_proposal_count]:
        cluster = _rank_for_display(table, confidences, cluster)
        known_type = namer.find_known_type(cluster)
        draft = ProposalDraft(
            suggested_name=namer.suggest_name(cluster, used_names),
            nearest_type=known_type or mode(table.rows[index].candidate.predicted_type for index in cluster),
            priority=_compute_priority(table, confidences, cluster),
            mentions=[table.rows[index].mention for index in cluster],
            known_type=known_type,
        )
        used_names.add(draft.suggested_name)
        is_large = _count_utterances(table, cluster) >= config.auto_approve_min_utterance_count
        is_confident = fmean(confidences[cluster]) >= config.auto_approve_min_confidence
        findings.append(
            Finding(draft, cluster, can_auto_approve=is_large and is_confident and not known_type)
        )
    return findings


def _count_utterances(table: SpanTable, cluster: Indices) -> int:
    return len({table.rows[index].text_key for index in cluster})


def _compute_priority(table: SpanTable, confidences: Vectors, cluster: Indices) -> float:
    """Return the expected number of distinct slots in `cluster`, times the probability that an example is one."""
    return _count_utterances(table, cluster) * fmean(confidences[cluster]) ** 2


def _rank_for_display(table: SpanTable, confidences: Vectors, cluster: Indices) -> Indices:
    """Order the rows: typical and certain mentions of frequent values first, but with few repetitions of a value."""
    rows = [table.rows[index] for index in cluster]
    vectors = table.vectors[cluster]
    typicalities = (vectors @ l2_normalize(confidences[cluster] @ vectors)).clip(0) ** 2
    supports = np.minimum([row.candidate.boundary_support for row in rows], _MAX_BOUNDARY_SUPPORT)
    scores = confidences[cluster] * typicalities * supports

    value_counts = Counter(row.mention.normalized_text for row in rows)
    repetition_counts: Counter[str] = Counter()
    for index in np.argsort(-scores, kind="stable"):
        value = rows[index].mention.normalized_text
        repetition_counts[value] += 1
        scores[index] *= (
            value_counts[value] ** _FREQUENCY_EXPONENT / repetition_counts[value] ** _REPETITION_EXPONENT
        )
    return cluster[np.argsort(-scores, kind="stable")]
