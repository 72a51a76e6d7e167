"""The discover job: replaces the open proposals with those found in the stored traffic."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from slotscout.domain.intent_proposals import IntentProposalDraft
from slotscout.domain.proposal_plans import ProposalPlan
from slotscout.domain.proposals import MapPoint
from slotscout.errors import InvalidInputError
from slotscout.services.intent_proposals import replace_open_intent_proposals
from slotscout.services.jobs import schedule_automatic_retrain
from slotscout.services.project import Project
from slotscout.services.proposals import apply_plan, is_plan_current, plan_proposals
from slotscout.services.unattended import approve_unattended, load_reserved_names
from slotscout.settings import Settings
from slotscout.storage import decisions, examples, model_versions, proposals, traffic
from slotscout.storage.database import Database
from slotscout.system.iteration import iter_chunks
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.discovery.config import DEFAULT_DISCOVERY_CONFIG, DiscoveryConfig
from slotscout_training.jobs.commit import CommitCallback, create_no_op_commit
from slotscout_training.jobs.decision_filter import DecisionFilter
from slotscout_training.jobs.discover_intents import find_intent_drafts
from slotscout_training.jobs.discover_slots import SlotFinding, find_slot_proposals
from slotscout_training.jobs.prediction_cache import PredictionCache
from slotscout_training.jobs.snapshots import load_snapshot
from slotscout_training.model.devices import prepare_training_device
from slotscout_training.model.sentence_encoder import SentenceEncoder
from slotscout_training.novelty.adaptation import should_adapt_detector
from slotscout_training.progress import ProgressCallback, scale_progress
from slotscout_training.tagger.tagger import load_tagger


def run_discover_job(
    project: Project, progress: ProgressCallback, config: DiscoveryConfig = DEFAULT_DISCOVERY_CONFIG
) -> CommitCallback:
    """Cluster the traffic's candidate spans and utterances, and return the callback that stores the proposals.

    In unattended mode, the callback also approves the slot proposals that need no review.
    """
    with project.database.read_transaction() as connection:
        active_model = model_versions.find_active_version(connection)
        snapshot = load_snapshot(connection)
        reserved_names = load_reserved_names(connection)
    if active_model is None:
        return create_no_op_commit("there is no model yet")
    if not snapshot.utterances:
        return create_no_op_commit("there is no traffic yet")

    parser = project.load_parser(active_model)
    last_decision_id = parser.manifest.lineage.last_decision_id
    tagger = load_tagger(parser.manifest.lineage.encoder, project.settings)
    cache = PredictionCache(project.database, parser, tagger, config.chunk_size)
    slots = find_slot_proposals(cache, snapshot, reserved_names, scale_progress(progress, 0, 0.65), config)
    _update_stored_parses(project.database, cache, snapshot, config)
    intent_drafts, intent_error = _find_intent_drafts(
        cache, snapshot, project.settings, scale_progress(progress, 0.7, 1), config
    )

    def plan_findings(connection: Connection) -> tuple[list[SlotFinding], ProposalPlan]:
        decision_filter = _load_current_decisions(connection, snapshot, last_decision_id)
        undecided_findings = _filter_findings(slots.findings, decision_filter, config.min_utterance_count)
        undecided_drafts = [finding.draft for finding in undecided_findings]
        plan = plan_proposals(connection, undecided_drafts, decision_filter.is_undecided_mention)
        return undecided_findings, plan

    with project.database.read_transaction() as connection:
        prepared_plan = plan_findings(connection)

    def commit_proposals(connection: Connection) -> str:
        undecided_findings, plan = prepared_plan
        if not is_plan_current(connection, plan):
            undecided_findings, plan = plan_findings(connection)
        _store_findings(connection, undecided_findings, plan, slots.known_type_points, project.settings)
        intent_proposal_ids = replace_open_intent_proposals(connection, intent_drafts, last_decision_id)

        # After a gate rejection, another automatic retrain would be rejected too.
        is_latest_version = model_versions.get_latest_version_number(connection) == parser.version
        if is_latest_version and should_adapt_detector(parser, len(snapshot.utterances)):
            schedule_automatic_retrain(connection, project.settings)
        return (
            f"Proposals found in {len(snapshot.utterances):,} utterances: {len(undecided_findings)}. "
            f"Intent proposals: {intent_error or len(intent_proposal_ids)}."
        )

    return commit_proposals


def _update_stored_parses(
    database: Database, cache: PredictionCache, snapshot: Snapshot, config: DiscoveryConfig
) -> None:
    """Store the active model's parse of each utterance that this model has not parsed yet."""
    outdated_utterances = (
        utterance for utterance in snapshot.utterances if utterance.model_version != cache.parser.version
    )
    for chunk in iter_chunks(outdated_utterances, config.chunk_size):
        parses = dict(zip((utterance.id for utterance in chunk), cache.parse_utterances(chunk), strict=True))
        with database.write_transaction() as connection:
            traffic.replace_parses(connection, parses)


def _find_intent_drafts(
    cache: PredictionCache,
    snapshot: Snapshot,
    settings: Settings,
    progress: ProgressCallback,
    config: DiscoveryConfig,
) -> tuple[list[IntentProposalDraft], str | None]:
    """Return the drafts, or else why there can be none. That must not cost the slot proposals."""
    parser = cache.parser
    device = prepare_training_device(settings.device)
    encoder = SentenceEncoder(parser.manifest.lineage.encoder, parser.predictor.tokenizer, device)
    try:
        return find_intent_drafts(parser, cache, encoder, snapshot, progress, config), None
    except InvalidInputError as error:
        return [], f"none. {str(error).splitlines()[0].rstrip('.')}"


def _load_current_decisions(
    connection: Connection, snapshot: Snapshot, last_decision_id: int
) -> DecisionFilter:
    """Return a filter that includes the decisions made since `snapshot`."""
    current_snapshot = replace(
        snapshot,
        reviewed_spans=decisions.load_reviewed_spans(connection),
        admin_examples=examples.load_admin_examples(connection),
    )
    return DecisionFilter(current_snapshot, last_decision_id)


def _filter_findings(
    findings: Iterable[SlotFinding], decision_filter: DecisionFilter, min_utterance_count: int
) -> list[SlotFinding]:
    """Drop the decided mentions. A finding that loses any is left for review."""
    undecided_findings = []
    for finding in findings:
        draft = decision_filter.filter_draft(finding.draft, min_utterance_count)
        if draft == finding.draft:
            undecided_findings.append(finding)
        elif draft is not None:
            undecided_findings.append(replace(finding, draft=draft, can_auto_approve=False))
    return undecided_findings


def _store_findings(
    connection: Connection,
    findings: Sequence[SlotFinding],
    plan: ProposalPlan,
    known_type_points: Sequence[MapPoint],
    settings: Settings,
) -> None:
    """Replace the open proposals and the map, and approve the proposals that need no review."""
    proposal_ids = apply_plan(connection, plan)
    map_points = list(known_type_points)
    drafts_to_approve = {}
    for proposal_id, finding in zip(proposal_ids, findings, strict=True):
        map_points.extend(replace(point, proposal_id=proposal_id) for point in finding.map_points)
        if settings.unattended and finding.can_auto_approve:
            drafts_to_approve[proposal_id] = finding.draft
    proposals.replace_map_points(connection, map_points)
    if drafts_to_approve:
        approve_unattended(connection, drafts_to_approve, settings)
