"""The time to train a project, and the size and serving memory of its model. Run it on an idle machine.

`command_latency` compares a retrain with a rebuild.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import click

from benchmarks.support.command import benchmark_command
from benchmarks.support.monitoring import BYTES_PER_MB, read_memory_mb
from benchmarks.support.projects import run_slotscout
from benchmarks.support.reporting import print_table
from benchmarks.support.timing import measure_duration_s
from benchmarks.support.workspace import Workspace
from slotscout_training.local.server import find_free_port, run_local_service


@dataclass(frozen=True)
class TrainingCost:
    training_s: float
    """Of the whole command, with its imports and the export."""
    bundle_mb: float
    serving_memory_mb: float
    """The resident memory of one serving process after a parse."""


@click.argument("paths", nargs=-1, required=True)
@benchmark_command
def main(data_directory: Path, workspace: Workspace, paths: Sequence[str]) -> None:
    """Run `slotscout train` on each of PATHS, which are relative to DATA, and serve the model."""
    rows = []
    for path in paths:
        measure = partial(measure_training_cost, data_directory / path, workspace.encoder)
        cost = workspace.load_or_compute(f"training-cost.{quote(path, safe='')}", TrainingCost, measure)
        rows.append(
            [path, f"{cost.training_s:.0f} s", f"{cost.bundle_mb:.0f} MB", f"{cost.serving_memory_mb:.0f} MB"]
        )
    print_table(["Training data", "`slotscout train`", "Bundle", "Memory to serve"], rows)


def measure_training_cost(training_path: Path, encoder: str | None) -> TrainingCost:
    encoder_options = ["--encoder", encoder] if encoder else []
    with TemporaryDirectory() as directory:
        home = Path(directory, "home")
        training_s = measure_duration_s(run_slotscout, home, "train", training_path, *encoder_options)
        bundle_bytes = sum(path.stat().st_size for path in home.glob("bundles/*/*"))
        with run_local_service(home, find_free_port(), "--no-worker", process_count="1") as client:
            client.parse_texts(["a table for two"], log=False)
            return TrainingCost(training_s, bundle_bytes / BYTES_PER_MB, read_memory_mb(client))


if __name__ == "__main__":
    main()
