"""The discover job's search for slot types in the newest traffic."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from slotscout.domain.proposals import MapPoint, ProposalDraft
from slotscout.pipeline.parser import Parser
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.discovery.confidence import compute_confidences
from slotscout_training.discovery.config import DiscoveryConfig
from slotscout_training.discovery.decided_types import MIN_CLASS_SCORE, DecidedTypes, classify_candidates
from slotscout_training.discovery.naming import ClusterNamer
from slotscout_training.discovery.proposals import Finding, find_proposals
from slotscout_training.discovery.span_table import SpanTable, build_span_table
from slotscout_training.discovery.traffic_reader import TrafficReader
from slotscout_training.discovery.tsne import MAX_POINTS_PER_CLUSTER, project_to_2d
from slotscout_training.jobs.decision_filter import DecisionFilter
from slotscout_training.progress import ProgressCallback, scale_progress


@dataclass(frozen=True)
class SlotFinding:
    """What is stored about one cluster."""

    draft: ProposalDraft
    map_points: Sequence[MapPoint]
    can_auto_approve: bool


@dataclass(frozen=True)
class SlotFindings:
    findings: Sequence[SlotFinding] = ()
    known_type_points: Sequence[MapPoint] = ()


def find_slot_proposals(
    reader: TrafficReader,
    snapshot: Snapshot,
    reserved_names: Collection[str],
    progress: ProgressCallback,
    config: DiscoveryConfig,
) -> SlotFindings:
    """Cluster the candidates that no decision covers, and lay the clusters out beside the known types."""
    reader.adapt_analyzer(
        snapshot.get_training_examples(reader.parser.labels.slot_types), snapshot.utterances
    )
    utterances = snapshot.utterances[-config.max_searched_utterances :]
    analyses = reader.analyze_utterances(utterances, scale_progress(progress, 0, 0.9))
    table = build_span_table(reader.analyzer, utterances, analyses, snapshot.get_labeled_examples())
    if table is None:
        return SlotFindings()
    progress("clustering", 1)
    utterances_by_id = {utterance.id: utterance for utterance in snapshot.utterances}
    decided_types = classify_candidates(table, reader.analyzer, snapshot.reviewed_spans, utterances_by_id)
    is_undecided = _find_undecided_rows(table, decided_types, reader.parser, snapshot)
    confidences = compute_confidences(table) * np.array(is_undecided)
    if decided_types.approved_spans:
        table = table.add_labeled_spans(decided_types.approved_spans)
    namer = ClusterNamer(table, reader.analyzer.tagger, reader.parser.labels.intents)
    return _add_map_points(table, find_proposals(table, confidences, namer, reserved_names, config))


def _find_undecided_rows(
    table: SpanTable, decided_types: DecidedTypes, parser: Parser, snapshot: Snapshot
) -> list[bool]:
    """Return whether each row is neither decided itself nor like the spans of a decision.

    A span that is like an approved type is undecided again if the model has learned that type and misses it.
    """
    decision_filter = DecisionFilter(snapshot, parser.manifest.lineage.last_decision_id)
    is_undecided = []
    for row, class_name, score in zip(table.rows, decided_types.classes, decided_types.scores, strict=True):
        is_missed = class_name in parser.labels.slot_type_to_id and row.candidate.predicted_type != class_name
        is_covered = score >= MIN_CLASS_SCORE and not is_missed
        is_undecided.append(not is_covered and decision_filter.is_undecided_mention(row.mention))
    return is_undecided


def _add_map_points(table: SpanTable, findings: Sequence[Finding]) -> SlotFindings:
    """A proposal's point is deleted with the utterance that it is derived from."""
    indices_by_type = table.labeled_spans.group_by_type()
    coordinates = iter(
        project_to_2d(
            [table.labeled_vectors[indices[:MAX_POINTS_PER_CLUSTER]] for indices in indices_by_type.values()]
            + [table.vectors[finding.row_indices[:MAX_POINTS_PER_CLUSTER]] for finding in findings]
        )
    )
    known_type_points = [
        MapPoint(x, y, slot_type=name) for name in indices_by_type for x, y in next(coordinates)
    ]
    slot_findings = []
    for finding, points in zip(findings, coordinates, strict=True):
        map_points = [
            MapPoint(x, y, utterance_id=mention.utterance_id)
            for (x, y), mention in zip(points, finding.draft.mentions, strict=False)
        ]
        slot_findings.append(SlotFinding(finding.draft, map_points, finding.can_auto_approve))
    return SlotFindings(slot_findings, known_type_points)
