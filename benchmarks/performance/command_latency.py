"""Run time of the commands, jobs and admin requests, at two project sizes. Run it on an idle machine."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.support.command import benchmark_command
from benchmarks.support.projects import MANUAL_JOB_SETTINGS, run_slotscout
from benchmarks.support.reporting import print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.timing import measure_duration_s, measure_median_latency_ms
from benchmarks.support.workspace import Workspace
from slotscout import Client
from slotscout.data.formats.jsonl import format_jsonl
from slotscout.domain.examples import Example
from slotscout_training.local.server import find_free_port, run_local_service
from slotscout_training.local.simulated_admin import SimulatedAdmin
from slotscout_training.scorer_training.splits import Split

ADMIN_PATHS = ("/admin/proposals", "/admin/types", "/admin/models")
ADMIN_REQUEST_COUNT = 9
REVIEWED_PROPOSAL_COUNT = 10
LONG_TEXT_LENGTH = 10_000
LONG_TEXT_REQUEST_COUNT = 5

# Formatted results by the name of their table row.
Timings = dict[str, str]


@benchmark_command
def main(data_directory: Path, workspace: Workspace) -> None:
    """Time the commands and the jobs on the labeled half and the traffic of snips-15, and on a tenth of both."""
    split = load_benchmark_split(data_directory, "snips-15")
    small_timings, full_timings = (
        workspace.load_or_compute(
            f"command-latency.{stride}", Timings, partial(measure_project, split, stride)
        )
        for stride in (10, 1)
    )
    rows = [[name, small_timings[name], full_timings[name]] for name in small_timings]
    print_table(["Operation", "A tenth", "All"], rows)


def measure_project(split: Split, stride: int) -> Timings:
    """Time all operations on a new project that has one in `stride` of the examples and of the traffic."""
    training_examples = split.labeled_half[::stride]
    traffic = split.traffic[::stride]
    long_text = ". ".join(example.text for example in split.test)[: LONG_TEXT_LENGTH // stride]
    timings = {
        "Training examples, and utterances of traffic": f"{len(training_examples):,} and {len(traffic):,}"
    }
    with TemporaryDirectory() as directory:
        home = Path(directory, "home")
        training_path = Path(directory, "train.jsonl")
        traffic_path = Path(directory, "traffic.jsonl")
        training_path.write_text(format_jsonl(training_examples), encoding="utf-8")
        traffic_path.write_text(format_jsonl(traffic), encoding="utf-8")
        timings |= measure_commands(home, training_path, traffic_path)

        with run_local_service(home, find_free_port(), **MANUAL_JOB_SETTINGS) as client:
            timings["Discovery"] = f"{measure_duration_s(client.run_job, 'discover'):.0f} s"
            timings |= measure_admin_requests(client)
            review_top_proposals(client, traffic)
            timings |= measure_training_jobs(client)
            parse_unlogged = partial(client.parse_texts, log=False)
            latency_ms = measure_median_latency_ms(parse_unlogged, [[long_text]] * LONG_TEXT_REQUEST_COUNT)
            timings["A text of 1,000 or 10,000 characters"] = f"{latency_ms:.0f} ms"
    return timings


def measure_commands(home: Path, training_path: Path, traffic_path: Path) -> Timings:
    """Time the commands, which leave a trained model and the ingested traffic in `home`."""
    paths_by_command = {
        "--help": [],
        "data check": [training_path],
        "train": [training_path],
        "evaluate": [traffic_path],
        "ingest": [traffic_path],
    }
    timings = {}
    for command, paths in paths_by_command.items():
        duration_s = measure_duration_s(run_slotscout, home, *command.split(), *paths)
        timings[f"`slotscout {command}`"] = f"{duration_s:.1f} s"
    return timings


def measure_admin_requests(client: Client) -> Timings:
    timings = {}
    for path in ADMIN_PATHS:
        latency_ms = measure_median_latency_ms(
            partial(client.request_json, "GET"), [path] * ADMIN_REQUEST_COUNT
        )
        timings[f"`GET {path}`"] = f"{latency_ms:.0f} ms"
    return timings


def review_top_proposals(client: Client, traffic: Sequence[Example]) -> None:
    admin = SimulatedAdmin(client, traffic)
    for proposal in client.list_proposals()[:REVIEWED_PROPOSAL_COUNT]:
        admin.review_proposal(proposal)


def measure_training_jobs(client: Client) -> Timings:
    """Time a retrain and a rebuild, both until the service has loaded the new model."""
    stage_start_times: dict[str, float] = {}

    def record_stage_start(stage: str, _: float) -> None:
        stage_start_times.setdefault(stage, time.perf_counter())

    retrain_s = measure_duration_s(client.run_job, "retrain", record_stage_start)
    export_s = time.perf_counter() - stage_start_times["exporting"]
    rebuild_s = measure_duration_s(client.run_job, "rebuild")
    return {
        "A retrain, including its export": f"{retrain_s:.0f} s",
        "Of that, from the export to the hot reload": f"{export_s:.0f} s",
        "A rebuild on the same decisions": f"{rebuild_s:.0f} s",
    }


if __name__ == "__main__":
    main()
