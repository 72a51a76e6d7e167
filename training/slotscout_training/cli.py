"""The commands that require the `train` extra.

Heavy modules are imported inside the commands, so that `--help` and input errors do not wait for them.
"""

import signal
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from slotscout.cli.options import (
    EXISTING_PATH,
    files_argument,
    load_valid_dataset,
    open_checked_project,
    open_project,
    port_option,
    require_train_extra,
)

if TYPE_CHECKING:
    from slotscout.domain.examples import TrainingData
    from slotscout.services.project import Project
    from slotscout_training.jobs.commit import CommitCallback
    from slotscout_training.progress import ProgressCallback


@click.command("train")
@files_argument
@click.option(
    "--dev",
    "validation_path",
    type=EXISTING_PATH,
    help="Validation examples, for calibration and scores. Default: a held-out part of the training examples.",
)
@click.option(
    "--encoder",
    help="Hub name or directory of a BERT-like model. Default: a small one for the examples' language.",
)
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0, 2**31))
def train_model(
    files: tuple[Path, ...], validation_path: Path | None, encoder: str | None, seed: int
) -> None:
    """Train a model version and activate it.

    The files replace the training data of an earlier `train`. Approved slot types are kept.
    """
    from slotscout.domain.examples import TrainingData

    require_train_extra()
    dataset = load_valid_dataset(files)
    validation_examples = load_valid_dataset([validation_path]).examples if validation_path else ()
    training_data = TrainingData(dataset.examples, validation_examples, dataset.rules)
    _run_training(open_project(), training_data, encoder, seed)


@click.command("retrain")
@click.option(
    "--full", "rebuild", is_flag=True, help="Train from the pretrained encoder, on all stored examples."
)
def retrain_model(rebuild: bool) -> None:
    """Train on the admin's decisions now, without a worker."""
    require_train_extra()
    project = open_project()

    from slotscout_training.jobs.retrain import run_retrain_job

    _run_foreground_job(project, partial(run_retrain_job, project, rebuild=rebuild))


@click.command("discover")
def discover_proposals() -> None:
    """Find proposals in the stored traffic now, without a worker."""
    require_train_extra()
    project = open_checked_project()
    project.get_active_model()  # Fail before the slow imports if there is no model.

    from slotscout_training.jobs.discover import run_discover_job

    _run_foreground_job(project, partial(run_discover_job, project))


@click.command("first-model")
@click.argument("directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
def train_first_model(directory: Path) -> None:
    """Train on DIRECTORY, or on the demo's examples if it is empty.

    Do nothing if a model exists, unless that is the demo's and DIRECTORY has files.
    """
    from slotscout.domain.examples import TrainingData
    from slotscout.storage.model_versions import find_active_version_number
    from slotscout_training.demo.restaurant import generate_training_examples

    require_train_extra()
    project = open_project()
    with project.database.read_transaction() as connection:
        active_version = find_active_version_number(connection)
    has_visible_files = any(not path.name.startswith(".") for path in directory.iterdir())
    if active_version is not None and not (has_visible_files and _is_demo_active(project)):
        click.echo(f"Model version {active_version} is already active.")
        return

    if has_visible_files:
        dataset = load_valid_dataset([directory])
        training_data = TrainingData(dataset.examples, validation=(), rules=dataset.rules)
    else:
        training_data = TrainingData(generate_training_examples(), validation=())
    _run_training(project, training_data, encoder=None, seed=0)


@click.command("worker")
def start_worker() -> None:
    """Run discovery and retraining jobs."""
    from slotscout.system.processes import check_platform
    from slotscout_training.worker.supervisor import run_worker

    check_platform()
    require_train_extra()
    stop_event = threading.Event()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: stop_event.set())
    run_worker(open_project(), stop_event)


@click.command("demo")
@port_option
def run_demo(port: int) -> None:
    """Watch a restaurant bot learn two slot types from its traffic.

    The demo runs in a temporary directory and does not change your models or data.
    """
    from slotscout_training.demo.walkthrough import run_walkthrough

    require_train_extra()
    run_walkthrough(port)


def _is_demo_active(project: "Project") -> bool:
    """Return whether the active model's training files consist of exactly the demo's examples."""
    from slotscout.storage.examples import load_training_data
    from slotscout_training.demo.restaurant import generate_training_examples

    with project.database.read_transaction() as connection:
        training_data = load_training_data(connection)
    return {*training_data.train, *training_data.validation} == set(generate_training_examples())


def _run_training(project: "Project", training_data: "TrainingData", encoder: str | None, seed: int) -> None:
    from slotscout.services.project import get_bundle_name
    from slotscout_training.export.rule_selection import describe_dropped_rules
    from slotscout_training.jobs.train import run_train_job

    _run_foreground_job(project, partial(run_train_job, project, training_data, encoder, seed))
    bundle = project.bundles.read_bundle(get_bundle_name(project.get_active_model()))
    for message in describe_dropped_rules(training_data.rules, bundle.rules):
        click.echo(f"warning: {message}", err=True)


def _run_foreground_job(
    project: "Project", run_job: Callable[["ProgressCallback"], "CommitCallback"]
) -> None:
    """Run a job in this process with a progress bar, commit it and print its result message."""
    from slotscout.services.model_registry import clean_up_bundles
    from slotscout_training.jobs.commit import commit_result
    from slotscout_training.progress import show_progress_bar

    with show_progress_bar() as progress:
        commit_callback = run_job(progress)
    click.echo(commit_result(project.database, commit_callback))
    clean_up_bundles(project)
