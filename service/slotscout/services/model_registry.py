"""Registration, activation and cleanup of model versions."""

from collections.abc import Sequence

from sqlalchemy import Connection

from slotscout.domain.model_versions import ModelVersion, Scores, VersionChanges, select_expired_versions
from slotscout.errors import ConflictError, NotFoundError
from slotscout.pipeline.parser import Parser
from slotscout.services.bundle_leases import delete_unleased_bundles
from slotscout.services.jobs import pin_active_version
from slotscout.services.project import Project, get_bundle_name
from slotscout.services.slot_types import load_new_names
from slotscout.storage import audit, examples, model_versions, unregistered_bundles


class MissingTrainingDataError(ConflictError):
    """The operation needs the training data of a model version, and that is not stored."""

    def __init__(self, version: int) -> None:
        super().__init__(
            "missing_training_data",
            f"The training data of model version {version} is not stored, so it supports neither retraining nor "
            "discovery. Run `slotscout train` on its files, which keeps your decisions, or activate another version.",
        )


def list_model_versions(project: Project) -> list[ModelVersion]:
    """Return all model versions, newest first."""
    with project.database.read_transaction() as connection:
        return model_versions.list_versions(connection)


def get_model_version(connection: Connection, version: int) -> ModelVersion:
    """Return a model version, or raise `NotFoundError`."""
    model_version = model_versions.find_version(connection, version)
    if model_version is None:
        raise NotFoundError(
            "unknown_model_version",
            f"There is no model version {version}. `slotscout models` and GET /admin/models list them.",
        )
    return model_version


def get_version_changes(project: Project, version: int) -> VersionChanges:
    """Return how a version differs from its parent, or raise `NotFoundError`."""
    with project.database.read_transaction() as connection:
        model = get_model_version(connection, version)
        parent_types = (
            get_model_version(connection, model.parent_version).slot_types if model.parent_version else []
        )
        new_names = load_new_names(connection, at=model.created_at)
        compared_count, changed_count = model_versions.load_parse_counts(connection, version)
        parse_diffs = model_versions.load_parse_diffs(connection, version)
    missing_types = [name for name in parent_types if name not in model.slot_types]
    renamed_types = {
        name: new_names[name] for name in missing_types if new_names.get(name) in model.slot_types
    }
    removed_types = [name for name in missing_types if name not in renamed_types]
    return VersionChanges(renamed_types, removed_types, compared_count, changed_count, parse_diffs)


def select_model(project: Project, version: int | None) -> ModelVersion:
    """Return `version`, or the active version if it is None. Raises `NotFoundError` or `NoModelError`."""
    if version is None:
        return project.get_active_model()
    with project.database.read_transaction() as connection:
        return get_model_version(connection, version)


def register_version(
    connection: Connection,
    *,
    bundle_name: str,
    parent: ModelVersion | None,
    training_set_id: int | None,
    slot_types: Sequence[str],
    scores: Scores,
    rejection_reasons: Sequence[str] | None,
) -> ModelVersion:
    """Add a model version, and activate it unless the quality gate rejected it.

    `rejection_reasons` is empty if the version passed the gate, and None if the gate was not run.
    """
    parent_types = parent.slot_types if parent else []
    version = model_versions.insert_version(
        connection,
        bundle_name=bundle_name,
        parent_version=parent.version if parent else None,
        training_set_id=training_set_id,
        slot_types=slot_types,
        added_types=[slot_type for slot_type in slot_types if slot_type not in parent_types],
        scores=scores,
        is_gated=rejection_reasons is not None,
        rejection_reasons=rejection_reasons or (),
    )
    if not rejection_reasons:
        record_activation(connection, version)
    return get_model_version(connection, version)


def record_activation(connection: Connection, version: int) -> None:
    """Make `version` the active one without checking that its bundle loads."""
    activation_id = audit.insert_entry(connection, "activate", f"version {version}")
    model_versions.set_active_version(connection, version, activation_id)


def activate_version(
    project: Project, version: int, *, is_serving: bool = False
) -> tuple[ModelVersion, Parser]:
    """Roll back or forward to `version` and its training data, and return it with its loaded parser.

    The bundle is loaded first, so a version that fails to load is never activated.
    """
    with project.database.read_transaction() as connection:
        model_version = get_model_version(connection, version)
    parser = project.load_parser(model_version, is_serving=is_serving)
    with project.database.write_transaction() as connection:
        # Raises if a cleanup deleted the bundle while it was loading.
        get_bundle_name(get_model_version(connection, version))
        record_activation(connection, version)
        if version < model_versions.get_latest_version_number(connection):
            pin_active_version(connection, version)
        return get_model_version(connection, version), parser


def clean_up_bundles(project: Project) -> None:
    """Delete the bundles and training data of the versions that expired, and the bundles that killed runs left."""
    with project.database.write_transaction() as connection:
        expired_models = select_expired_versions(
            model_versions.list_versions(connection), project.settings.kept_versions
        )
        expired_versions = [model.version for model in expired_models]
        model_versions.clear_bundle_names(connection, expired_versions)
        examples.delete_version_data(connection, expired_versions)
        for model in expired_models:
            unregistered_bundles.insert_bundle(connection, get_bundle_name(model), leased_until=None)
    delete_unleased_bundles(project)
