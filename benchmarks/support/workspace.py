"""A cache directory of trained models and results, which lets an interrupted benchmark resume."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypeVar

import click
from pydantic import TypeAdapter

from benchmarks.support.projects import open_project
from slotscout.domain.examples import TrainingData
from slotscout_training.jobs.commit import commit_result
from slotscout_training.jobs.train import run_train_job
from slotscout_training.model.config import DEFAULT_TRAINING_CONFIG, TrainingConfig
from slotscout_training.model.encoders import ENGLISH_ENCODER
from slotscout_training.progress import show_progress_bar
from slotscout_training.scorer_training.splits import Split
from slotscout_training.tagger_training.command import write_tagger

ResultT = TypeVar("ResultT")

HELD_OUT_TAGGER_DATASETS = (
    "sgd",
    "topv2-sample",
    "multidogo-airline",
    "multidogo-fastfood",
    "restaurants8k",
    "camrest676",
)

# The examples of a split that a model is trained on. Only "annotated" has slots of the novel types.
TrainingSubset = Literal[
    "full",  # the train set, with the dev set for validation
    "half",  # the even-indexed training examples, with the dev set
    "annotated",  # "half" plus the traffic with all its labels, with the dev set
    "small",  # 400 random examples of "half", without the dev set
    "train-only",  # the train set, without the dev set
]


@dataclass(frozen=True)
class CachedModel:
    home: Path
    """A `SLOTSCOUT_HOME` in which the model is active. Benchmarks share it, so they must not modify it."""
    training_s: float


@dataclass(frozen=True)
class Workspace:
    """Trains models and computes results on first use, and caches them in a subdirectory per encoder."""

    directory: Path
    encoder: str | None
    training_config: TrainingConfig = DEFAULT_TRAINING_CONFIG
    """Not part of the cache key, so another configuration needs another `directory`."""

    def get_cache_path(self, name: str) -> Path:
        """Return the path of the cache entry `name`, creating its parent directory."""
        encoder_directory = self.directory / Path(self.encoder or "default").name
        encoder_directory.mkdir(parents=True, exist_ok=True)
        return encoder_directory / name

    def load_or_compute(
        self, name: str, result_type: type[ResultT], compute: Callable[[], ResultT]
    ) -> ResultT:
        """Return the cached result `name`. If there is none, call `compute` and cache its result as JSON."""
        path = self.get_cache_path(f"{name}.json")
        adapter = TypeAdapter(result_type)
        if not path.exists():
            path.write_bytes(adapter.dump_json(compute(), indent=1))
        return adapter.validate_json(path.read_bytes())

    def load_or_train(self, split: Split, subset: TrainingSubset, seed: int = 0) -> CachedModel:
        """Return the cached model for `subset` of `split`. If there is none, train it as `slotscout train` does."""
        return self.load_or_train_named(f"{split.name}.{subset}", _select_training_data(split, subset), seed)

    def load_or_train_named(self, name: str, training_data: TrainingData, seed: int = 0) -> CachedModel:
        """Return the cached model `name`. If there is none, train it on `training_data`."""
        name = f"{name}.seed{seed}"
        home = self.get_cache_path(name)
        # The training time is cached after the model is stored, so it also marks the home as complete.
        training_s = self.load_or_compute(
            f"training.{name}", float, lambda: self._train_model(home, training_data, seed)
        )
        return CachedModel(home, training_s)

    def load_or_train_tagger(self, data_directory: Path) -> Path:
        """Return the file of a span tagger that has seen none of the datasets whose slots are to be discovered."""
        path = self.get_cache_path("held-out-tagger.npz")
        if not path.exists():
            click.echo(f"Training a span tagger on {', '.join(HELD_OUT_TAGGER_DATASETS)}", err=True)
            write_tagger(data_directory, HELD_OUT_TAGGER_DATASETS, self.encoder or ENGLISH_ENCODER, path)
        return path

    def copy_home(self, split: Split, subset: TrainingSubset, seed: int = 0) -> AbstractContextManager[Path]:
        """Return a temporary copy of the home from `load_or_train`, for a benchmark that modifies it."""
        return self.copy_model_home(self.load_or_train(split, subset, seed))

    @contextmanager
    def copy_model_home(self, model: CachedModel) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.directory) as temporary_directory:
            yield shutil.copytree(model.home, Path(temporary_directory, "home"))

    def _train_model(self, home: Path, training_data: TrainingData, seed: int) -> float:
        """Train a model in an empty `home`, and return the elapsed time in seconds."""
        shutil.rmtree(home, ignore_errors=True)
        click.echo(f"Training {home.name} on {len(training_data.train):,} examples", err=True)
        start_time = time.monotonic()
        with open_project(home) as project, show_progress_bar() as progress:
            commit = run_train_job(
                project, training_data, self.encoder, seed, progress, config=self.training_config
            )
            commit_result(project.database, commit)
        return time.monotonic() - start_time


def _select_training_data(split: Split, subset: TrainingSubset) -> TrainingData:
    match subset:
        case "full":
            return TrainingData(
                split.remove_novel_examples(split.train), split.remove_novel_examples(split.dev)
            )
        case "half":
            return TrainingData(split.labeled_half, split.remove_novel_examples(split.dev))
        case "annotated":
            return TrainingData([*split.labeled_half, *split.traffic], split.dev)
        case "small":
            return TrainingData(split.small_project, validation=())
        case "train-only":
            return TrainingData(split.remove_novel_examples(split.train), validation=())
