"""The training half of `slotscout evaluate --cross-validate`."""

from slotscout.data.dataset import Dataset
from slotscout.domain.evaluation_report import EvaluationReport
from slotscout.domain.examples import TrainingData
from slotscout.pipeline.parser import Parser
from slotscout.services.evaluation import cross_validate
from slotscout.settings import load_settings
from slotscout_training.continual.from_pretrained import train_from_pretrained
from slotscout_training.continual.snapshot import Snapshot
from slotscout_training.jobs.train import ensure_validation_set
from slotscout_training.model.encoders import select_default_encoder
from slotscout_training.progress import scale_progress, show_progress_bar


def run_cross_validation(
    dataset: Dataset, fold_count: int, encoder: str | None, seed: int
) -> EvaluationReport:
    """Cross-validate with a progress bar. Each model is trained as `train` would in a new project, in memory."""
    settings = load_settings()
    fold_encoder = encoder or select_default_encoder(dataset.examples)
    with show_progress_bar() as progress:

        def train_fold(fold_index: int, training_data: TrainingData) -> Parser:
            fold_progress = scale_progress(
                lambda _, fraction: progress(f"fold {fold_index + 1} of {fold_count}", fraction),
                start=fold_index / fold_count,
                end=(fold_index + 1) / fold_count,
            )
            snapshot = Snapshot(ensure_validation_set(training_data))
            return train_from_pretrained(snapshot, fold_encoder, seed, settings, fold_progress).parser

        return cross_validate(dataset.examples, dataset.rules, fold_count, seed, train_fold)
