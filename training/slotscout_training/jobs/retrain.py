"""The retrain job: brings the active model up to date with the review decisions and the traffic."""

from dataclasses import replace

from sqlalchemy import Connection

from slotscout.pipeline.parser import Parser
from slotscout.services.project import Project
from slotscout.services.promotion import check_imported_labels
from slotscout.storage import audit, model_versions
from slotscout_training.continual.from_pretrained import train_from_pretrained
from slotscout_training.continual.incremental import train_incrementally
from slotscout_training.continual.propagation import propagate_decisions
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.export.bundle_builder import build_bundle
from slotscout_training.jobs.commit import CommitCallback, create_no_op_commit
from slotscout_training.jobs.prediction_cache import PredictionCache
from slotscout_training.jobs.publish import Baseline, find_unlearned_labels, publish_model
from slotscout_training.jobs.snapshots import load_snapshot
from slotscout_training.model.checkpoint import load_checkpoint
from slotscout_training.novelty.adaptation import (
    MAX_TRAFFIC_SIZE,
    MIN_TRAFFIC_SIZE,
    fit_detector_to_traffic,
    should_adapt_detector,
)
from slotscout_training.progress import ProgressCallback, scale_progress
from slotscout_training.tagger.tagger import load_tagger


def run_retrain_job(project: Project, progress: ProgressCallback, rebuild: bool = False) -> CommitCallback:
    """Train a candidate on the decisions that the active model lacks, and submit it to the quality gate.

    If there are no such decisions, but the traffic has grown enough or the bundle's format is outdated, only the
    novelty detector is adapted. With `rebuild`, training starts from the pretrained encoder.
    """
    with project.database.read_transaction() as connection:
        active_model = model_versions.find_active_version(connection)
        snapshot = load_snapshot(connection)
    if active_model is None:
        return create_no_op_commit("there is no model yet")

    active_parser = project.load_parser(active_model)
    baseline = Baseline(active_model, active_parser)
    lineage = active_parser.manifest.lineage
    with project.database.read_transaction() as connection:
        # A decision's id is that of its audit entry, and a model has been trained on all decisions up to its
        # `last_decision_id`. Fine-tuning cannot remove one of them, so revoking one forces a rebuild.
        rebuild = rebuild or audit.has_revoked_decision(connection, lineage.last_decision_id)
        # The seed changes with every version, so that a rejected run is not repeated exactly.
        seed = lineage.seed + model_versions.get_latest_version_number(connection)

    def needs_training(snapshot: Snapshot) -> bool:
        return rebuild or snapshot.has_decisions_after(lineage.last_decision_id)

    def train_candidate(snapshot: Snapshot) -> TrainingResult:
        check_imported_labels(project, active_parser.manifest)
        if rebuild:
            return train_from_pretrained(snapshot, lineage.encoder, seed, project.settings, progress)
        teacher = PredictionCache(
            project.database, active_parser, load_tagger(lineage.encoder, project.settings)
        )
        return train_incrementally(teacher, snapshot, seed, project.settings, progress)

    if needs_training(snapshot):
        result = train_candidate(snapshot)
    elif active_parser.bundle.is_outdated or should_adapt_detector(active_parser, len(snapshot.utterances)):
        progress("adapting", 0)
        result = _adapt_model(project, active_parser, snapshot, progress)
    else:
        return create_no_op_commit("no decision has been made since the active model was trained")
    progress("checking", 0.97)

    # A label that cannot be learned must not block the other decisions, so they get a second attempt without it.
    unlearned = find_unlearned_labels(result, snapshot, baseline)
    reduced_snapshot = snapshot.exclude_types(unlearned.slot_types).exclude_intents(unlearned.intents)
    if not unlearned.names or not needs_training(reduced_snapshot):
        return publish_model(project, result, snapshot, baseline, unlearned)
    # Both bundles are written after the second training, which would outlast the first one's lease.
    reduced_result = train_candidate(reduced_snapshot)
    commit_first_attempt = publish_model(project, result, snapshot, baseline, unlearned)
    commit_second_attempt = publish_model(project, reduced_result, reduced_snapshot, baseline)

    def commit_both_attempts(connection: Connection) -> str:
        first_summary = commit_first_attempt(connection)
        second_summary = commit_second_attempt(connection)
        return f"{first_summary} Without {', '.join(unlearned.names)}: {second_summary}"

    return commit_both_attempts


def _adapt_model(
    project: Project, parser: Parser, snapshot: Snapshot, progress: ProgressCallback
) -> TrainingResult:
    """Return a candidate with the weights of `parser` and a novelty detector that is adapted to the traffic.

    A bundle in an older format is exported again first, because only the current format can be written.
    """
    training_examples = snapshot.get_training_examples(parser.labels.slot_types)
    validation_examples = snapshot.training_data.validation
    if parser.bundle.is_outdated:
        parser = build_bundle(
            load_checkpoint(parser.bundle),
            parser.predictor.tokenizer,
            parser.manifest.lineage,
            replace(snapshot.training_data, train=training_examples),
            project.settings,
            intent_examples=[*snapshot.admin_examples.values(), *snapshot.training_data.train],
            incremental_types=snapshot.get_added_types(),
            rejected_values=snapshot.rejected_values,
        )
    if len(snapshot.utterances) >= MIN_TRAFFIC_SIZE:
        reader = PredictionCache(
            project.database, parser, load_tagger(parser.manifest.lineage.encoder, project.settings)
        )
        propagations = propagate_decisions(
            reader, snapshot, snapshot.utterances[-MAX_TRAFFIC_SIZE:], scale_progress(progress, 0, 0.7)
        )
        novel_spans_by_id = {
            utterance_id: propagation.novel_spans for utterance_id, propagation in propagations.items()
        }
        progress("adapting", 0.7)
        parser = fit_detector_to_traffic(
            parser, training_examples, validation_examples, snapshot.utterances, novel_spans_by_id
        )
    return TrainingResult(
        parser=parser,
        pseudo_labeled_examples=snapshot.pseudo_labeled_examples,
        validation_examples=validation_examples,
    )
