"""Intent accuracy and slot F1 when all slot types are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from benchmarks.support.command import benchmark_command
from benchmarks.support.projects import open_project
from benchmarks.support.reporting import print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.workspace import Workspace
from slotscout_training.scorer_training.splits import Split


@dataclass(frozen=True)
class AccuracyResult:
    intent_accuracy: float | None
    slot_f1: float
    false_alarm_rate: float | None
    training_s: float


@click.argument("datasets", nargs=-1, required=True)
@benchmark_command
def main(data_directory: Path, workspace: Workspace, datasets: Sequence[str]) -> None:
    """Train on the train set of each dataset, without its dev set, and score the served model on its test set."""
    rows = []
    for dataset in datasets:
        measure = partial(measure_accuracy, load_benchmark_split(data_directory, dataset), workspace)
        result = workspace.load_or_compute(f"accuracy.{dataset}", AccuracyResult, measure)
        rows.append(
            [
                dataset,
                result.intent_accuracy,
                result.slot_f1,
                result.false_alarm_rate,
                f"{result.training_s:.0f} s",
            ]
        )
    print_table(
        ["Dataset", "Intent accuracy", "Slot F1", "False-alarm rate", "Training time"],
        rows,
    )


def measure_accuracy(split: Split, workspace: Workspace) -> AccuracyResult:
    model = workspace.load_or_train(split, "train-only")
    with open_project(model.home) as project:
        parser = project.load_active_parser()
    evaluation = parser.evaluate_examples(split.test)
    return AccuracyResult(
        intent_accuracy=evaluation.ranking_accuracy,
        slot_f1=evaluation.known_score.f1,
        false_alarm_rate=evaluation.false_alarm_rate,
        training_s=model.training_s,
    )


if __name__ == "__main__":
    main()
