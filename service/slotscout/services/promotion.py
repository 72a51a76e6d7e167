"""Moves a model version between projects as an archive, with the data that a retrain needs and no traffic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from slotscout.bundle.archive import Archive, write_archive
from slotscout.bundle.manifest import Manifest
from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.inherited_labels import find_labels_without_examples, has_only_known_labels
from slotscout.domain.labels import Labels
from slotscout.domain.model_versions import ModelVersion
from slotscout.errors import ConflictError
from slotscout.pipeline.archive_loading import load_archive_parser
from slotscout.services.bundle_leases import claim_bundle, write_leased_bundle
from slotscout.services.data_export import load_export
from slotscout.services.intents import load_approved_intents
from slotscout.services.jobs import schedule_automatic_retrain
from slotscout.services.model_registry import clean_up_bundles, register_version, select_model
from slotscout.services.project import Project, get_bundle_name
from slotscout.services.slot_types import load_approved_types
from slotscout.storage import audit, examples, model_versions
from slotscout.text.words import normalize_text


class MissingApprovalsError(ConflictError):
    """An imported model cannot be retrained, because it would forget labels that have no examples here."""

    def __init__(self, label_names: Sequence[str]) -> None:
        super().__init__(
            "missing_approvals",
            f"The model has learned {', '.join(label_names)} from reviews, and the archive has no examples of that. "
            "It can be served, but a retrain would forget that and is refused. Export the model with "
            "`--with-approvals`, or train it on files that include `slotscout data export --approved-only`.",
        )


@dataclass(frozen=True)
class ExportResult:
    """What an archive holds."""

    model: ModelVersion
    approved_utterance_count: int
    """The number of its examples that come from the traffic."""
    labels_without_examples: list[str]


@dataclass(frozen=True)
class ImportResult:
    """The version that an archive became."""

    model: ModelVersion
    removed_labels: list[str]
    """The intents and slot types of the previous version that the new version lacks."""
    labels_without_examples: list[str]
    is_retrain_scheduled: bool


def export_model(
    project: Project, path: Path, version: int | None = None, *, with_approvals: bool = False
) -> ExportResult:
    """Write `version`, or the active version, with its training files' data and the admin-created examples.

    `with_approvals` adds the utterances that the admin approved, which are the only traffic that can be exported.
    """
    model = select_model(project, version)
    bundle = project.bundles.read_bundle(get_bundle_name(model))
    labels = bundle.manifest.labels
    if model.training_set_id is None:
        write_archive(path, bundle, model.version, model.scores, training_data=None)
        return ExportResult(model, approved_utterance_count=0, labels_without_examples=[])

    with project.database.read_transaction() as connection:
        training_data = examples.load_training_data(connection, model.training_set_id)
        admin_examples = list(examples.load_admin_examples(connection, include_traffic=False).values())
    reviewed_examples = (
        load_export(project, approved_only=True).examples if with_approvals else admin_examples
    )
    reviewed_examples = [example for example in reviewed_examples if has_only_known_labels(example, labels)]
    admin_texts = {example.text for example in admin_examples}
    training_data = _add_examples(training_data, reviewed_examples)
    write_archive(path, bundle, model.version, model.scores, training_data)
    return ExportResult(
        model,
        approved_utterance_count=len({example.text for example in reviewed_examples} - admin_texts),
        labels_without_examples=find_labels_without_examples(labels, training_data.train),
    )


def import_model(project: Project, path: Path) -> ImportResult:
    """Add the archive at `path` as the next model version, and activate it.

    Nothing is stored unless every file matches its checksum and the model loads and parses. As after `train`, the
    project's decisions stay in force: a retrain is scheduled if it has any.
    """
    archive = Archive.open(path)
    training_data = archive.read_training_data()
    bundle = load_archive_parser(archive, project.settings).bundle
    labels = bundle.manifest.labels
    bundle_name = write_leased_bundle(project, bundle)

    with project.database.write_transaction() as connection:
        parent = model_versions.find_active_version(connection)
        removed_labels = {*examples.list_intent_names(connection), *(parent.slot_types if parent else ())}
        removed_labels.difference_update(labels.intents, labels.slot_types)
        model = register_version(
            connection,
            bundle_name=claim_bundle(connection, project, bundle, bundle_name),
            parent=parent,
            training_set_id=examples.insert_training_set(connection, training_data)
            if training_data
            else None,
            slot_types=labels.slot_types,
            scores=archive.scores,
            rejection_reasons=None,
        )
        missing_labels = _find_missing_labels(connection, labels, training_data) if training_data else []
        # Even if the archive has the approved examples, only a retrain here spreads them to the traffic.
        needs_retrain = bool(audit.get_last_decision_id(connection) and training_data and not missing_labels)
        if needs_retrain:
            schedule_automatic_retrain(connection, project.settings)
    clean_up_bundles(project)
    return ImportResult(model, sorted(removed_labels), missing_labels, needs_retrain)


def check_imported_labels(project: Project, manifest: Manifest) -> None:
    """Raise `MissingApprovalsError` if the active model, which has `manifest`, would forget a label in training."""
    # Only an imported model can have labels from reviews without having learned a decision of this project.
    if manifest.lineage.last_decision_id > 0:
        return
    with project.database.read_transaction() as connection:
        missing_labels = _find_missing_labels(
            connection, manifest.labels, examples.load_training_data(connection)
        )
    if missing_labels:
        raise MissingApprovalsError(missing_labels)


def _find_missing_labels(connection: Connection, labels: Labels, training_data: TrainingData) -> list[str]:
    approved_names = load_approved_types(connection) | load_approved_intents(connection)
    return find_labels_without_examples(labels, training_data.train, approved_names)


def _add_examples(training_data: TrainingData, reviewed_examples: Sequence[Example]) -> TrainingData:
    """Add `reviewed_examples` to the training split. As in a retrain, a complete one overrides those of its text."""
    examples_by_text = {normalize_text(example.text): example for example in reviewed_examples}
    overridden_texts = {text for text, example in examples_by_text.items() if not example.ignored_spans}

    def remove_overridden(file_examples: Sequence[Example]) -> list[Example]:
        return [example for example in file_examples if normalize_text(example.text) not in overridden_texts]

    train = remove_overridden(training_data.train)
    # An imported version's data may already have a partially labeled example.
    existing_examples = set(train)
    train += [example for example in examples_by_text.values() if example not in existing_examples]
    return replace(training_data, train=train, validation=remove_overridden(training_data.validation))
