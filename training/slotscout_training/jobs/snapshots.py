"""Loads the input of a job from the database."""

from sqlalchemy import Connection

from slotscout.domain.examples import TrainingData
from slotscout.services.model_registry import MissingTrainingDataError
from slotscout.storage import audit, decisions, examples, model_versions, traffic
from slotscout_training.continual.snapshot import Snapshot


def load_snapshot(connection: Connection, training_data: TrainingData | None = None) -> Snapshot:
    """Load the examples, traffic and decisions. The caller's transaction makes them consistent with each other.

    Without `training_data`, the active version's is loaded, or `MissingTrainingDataError` is raised.
    """
    return Snapshot(
        training_data=training_data or _load_active_training_data(connection),
        pseudo_labeled_examples=examples.load_pseudo_labeled_examples(connection),
        utterances=traffic.load_utterances(connection),
        reviewed_spans=decisions.load_reviewed_spans(connection),
        reviewed_utterances=decisions.load_reviewed_utterances(connection),
        admin_examples=examples.load_admin_examples(connection),
        last_decision_id=audit.get_last_decision_id(connection),
    )


def _load_active_training_data(connection: Connection) -> TrainingData:
    active_model = model_versions.find_active_version(connection)
    if active_model and active_model.training_set_id is None:
        raise MissingTrainingDataError(active_model.version)
    return examples.load_training_data(connection)
