"""Scores a candidate model through its exported graph, and stores it as a model version."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from slotscout.domain.model_versions import ModelVersion, ParseDiff
from slotscout.pipeline.parser import Parser
from slotscout.services.bundle_leases import claim_bundle, write_leased_bundle
from slotscout.services.jobs import schedule_automatic_retrain
from slotscout.services.model_registry import get_model_version, register_version
from slotscout.services.project import Project
from slotscout.storage import audit, examples, model_versions
from slotscout_training.continual.gate import (
    compute_validation_metrics,
    find_unlearned_types,
    run_quality_gate,
)
from slotscout_training.continual.intent_gate import (
    compute_intent_metrics,
    find_unlearned_intents,
    run_intent_gate,
)
from slotscout_training.continual.memorization import memorize_examples
from slotscout_training.continual.result import TrainingResult
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.jobs.commit import CommitCallback

# A version is stored with a sample of the newest utterances that it parses differently from its baseline.
_COMPARED_UTTERANCE_COUNT = 300


@dataclass(frozen=True)
class Baseline:
    """The version that was active when a retrain started, and its parser."""

    model: ModelVersion
    parser: Parser


@dataclass(frozen=True)
class UnlearnedLabels:
    """The new labels that a candidate failed to learn, each with its rejection reason."""

    slot_types: Mapping[str, str]
    intents: Mapping[str, str]

    @property
    def names(self) -> list[str]:
        return [*self.slot_types, *self.intents]


def find_unlearned_labels(result: TrainingResult, snapshot: Snapshot, baseline: Baseline) -> UnlearnedLabels:
    labels = baseline.parser.labels
    return UnlearnedLabels(
        find_unlearned_types(result, snapshot, labels.slot_types),
        find_unlearned_intents(result, labels.intents),
    )


def publish_model(
    project: Project,
    result: TrainingResult,
    snapshot: Snapshot,
    baseline: Baseline | None,
    unlearned: UnlearnedLabels | None = None,
) -> CommitCallback:
    """Write the candidate's bundle, and return the callback that registers it with its training data.

    Without a `baseline`, the version has new training data and is always activated. With one, it shares the
    baseline's, and is activated only if it passes the quality gate and no version has been activated since.
    `unlearned` is the result of `find_unlearned_labels`, if the caller has it already.
    """
    metrics = compute_validation_metrics(result.parser, result)
    parser = memorize_examples(result.parser, snapshot)
    gate_reasons = []
    parse_diffs = {}
    intent_summaries = []
    if baseline is not None:
        baseline_metrics = compute_validation_metrics(baseline.parser, result)
        intent_metrics = compute_intent_metrics(result.parser, result, snapshot)
        unlearned = unlearned or find_unlearned_labels(result, snapshot, baseline)
        gate_reasons = [
            *run_quality_gate(baseline_metrics, metrics, unlearned.slot_types),
            *run_intent_gate(compute_intent_metrics(baseline.parser, result, snapshot), intent_metrics),
            *unlearned.intents.values(),
        ]
        intent_summaries = [
            f"New intent {intent}: {intent_metrics.describe_intent(intent)}."
            for intent in parser.labels.intents
            if intent not in baseline.parser.labels.intents
        ]
        parse_diffs = _sample_parse_diffs(baseline.parser, parser, snapshot)
    bundle = parser.bundle
    bundle_name = write_leased_bundle(project, bundle)

    def commit_version(connection: Connection) -> str:
        if baseline is None:
            parent = model_versions.find_active_version(connection)
            training_set_id: int | None = examples.insert_training_set(connection, snapshot.training_data)
            rejection_reasons = None
        else:
            parent = get_model_version(connection, baseline.model.version)
            training_set_id = parent.training_set_id
            rejection_reasons = [*gate_reasons, *_find_activation_conflicts(connection, baseline.model)]
        model = register_version(
            connection,
            bundle_name=claim_bundle(connection, project, bundle, bundle_name),
            parent=parent,
            training_set_id=training_set_id,
            slot_types=parser.labels.slot_types,
            scores=metrics.to_scores(parser.labels.slot_types),
            rejection_reasons=rejection_reasons,
        )
        examples.insert_pseudo_labeled_examples(connection, model.version, result.pseudo_labeled_examples)
        model_versions.insert_parse_diffs(connection, model.version, parse_diffs)
        if model.is_active and audit.get_last_decision_id(connection) > snapshot.last_decision_id:
            schedule_automatic_retrain(connection, project.settings)  # for decisions made during training
        return _describe_outcome(model, intent_summaries)

    return commit_version


def _find_activation_conflicts(connection: Connection, baseline_model: ModelVersion) -> Iterator[str]:
    """Yield a rejection reason if any version, even the baseline itself, has been activated since it was read."""
    active_model = model_versions.find_active_version(connection)
    if active_model and active_model.activation_id != baseline_model.activation_id:
        yield f"Version {active_model.version} was activated while it trained."


def _describe_outcome(model: ModelVersion, intent_summaries: Sequence[str]) -> str:
    if model.rejection_reasons:
        return (
            f"Model version {model.version} was stored but not activated. {' '.join(model.rejection_reasons)}"
        )
    sentences = [f"Model version {model.version} is active."]
    sentences += [f"New type {name}: {model.scores.describe_type(name)}." for name in model.new_types]
    sentences += intent_summaries
    if model.scores.summary:
        sentences.append(f"On {model.scores.example_count:,} validation examples: {model.scores.summary}.")
    return " ".join(sentences)


def _sample_parse_diffs(
    baseline_parser: Parser, candidate_parser: Parser, snapshot: Snapshot
) -> dict[int, ParseDiff]:
    """Return both parses of the newest utterances, by utterance id."""
    utterances = snapshot.utterances[-_COMPARED_UTTERANCE_COUNT:]
    baseline_parses = baseline_parser.parse_utterances(utterances)
    candidate_parses = candidate_parser.parse_utterances(utterances)
    return {
        utterance.id: ParseDiff.from_parses(before, after)
        for utterance, before, after in zip(utterances, baseline_parses, candidate_parses, strict=True)
    }
