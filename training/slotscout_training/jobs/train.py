"""The train job: trains a model version from a pretrained encoder on new training data."""

from dataclasses import replace

from slotscout.domain.examples import TrainingData
from slotscout.services.project import Project
from slotscout_training.continual.from_pretrained import train_from_pretrained
from slotscout_training.jobs.commit import CommitCallback
from slotscout_training.jobs.publish import publish_model
from slotscout_training.jobs.snapshots import load_snapshot
from slotscout_training.model.config import DEFAULT_TRAINING_CONFIG, TrainingConfig
from slotscout_training.model.data_split import split_train_validation
from slotscout_training.model.encoders import select_default_encoder
from slotscout_training.progress import ProgressCallback


def run_train_job(
    project: Project,
    training_data: TrainingData,
    encoder: str | None,
    seed: int,
    progress: ProgressCallback,
    config: TrainingConfig = DEFAULT_TRAINING_CONFIG,
) -> CommitCallback:
    """Train a model on `training_data`, which is stored with the new version, and on all review decisions.

    If `training_data` has no validation set, one is split off. If `encoder` is None, the language of the examples
    determines it. The quality gate is skipped, because the new data need not have the active model's labels.
    """
    training_data = ensure_validation_set(training_data)
    encoder = encoder or select_default_encoder(training_data.train)
    with project.database.read_transaction() as connection:
        snapshot = load_snapshot(connection, training_data)
    result = train_from_pretrained(snapshot, encoder, seed, project.settings, progress, config=config)
    return publish_model(project, result, snapshot, baseline=None)


def ensure_validation_set(training_data: TrainingData) -> TrainingData:
    """Return `training_data`, with a validation set split off if it has none."""
    if training_data.validation:
        return training_data
    return replace(split_train_validation(training_data.train), rules=training_data.rules)
