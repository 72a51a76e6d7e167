"""How long discovery's final transaction holds the write lock, on generated drafts."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.support.command import benchmark_command
from benchmarks.support.projects import open_project
from benchmarks.support.reporting import print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.synthetic_project import generate_drafts, store_traffic
from benchmarks.support.workspace import Workspace
from slotscout.domain.proposals import Mention
from slotscout.services.proposals import apply_plan, is_plan_current, plan_proposals

SPANS_PER_UTTERANCE = 5
PROPOSAL_COUNT = 200
VALUE_COUNT = 10_000
# The fraction of all spans that each discovery finds.
SPAN_RATIOS = {"The first": 0.99, "1% more spans": 1.0, "No change": 1.0}


@click.option("--spans", "span_count", default=1_000_000, show_default=True, type=click.IntRange(10_000))
@benchmark_command
def main(data_directory: Path, workspace: Workspace, span_count: int) -> None:
    """Store the drafts of three discoveries in SQLite, and time the plan and the write of each."""
    source_examples = load_benchmark_split(data_directory, "snips").train
    rows = []
    with TemporaryDirectory(dir=workspace.directory) as home, open_project(Path(home)) as project:
        utterance_ids = store_traffic(project, source_examples, span_count // SPANS_PER_UTTERANCE)
        mentions = [
            Mention(start, start + 1, utterance_id, f"value {utterance_id % VALUE_COUNT}", f"word {start}")
            for utterance_id in utterance_ids
            for start in range(SPANS_PER_UTTERANCE)
        ]
        for name, span_ratio in SPAN_RATIOS.items():
            drafts = generate_drafts(mentions[: round(span_ratio * len(mentions))], PROPOSAL_COUNT)
            start_s = time.process_time()
            with project.database.read_transaction() as connection:
                plan = plan_proposals(connection, drafts)
            planned_s = time.process_time()
            with project.database.write_transaction() as connection:
                assert is_plan_current(connection, plan)
                apply_plan(connection, plan)
            rows.append([name, f"{planned_s - start_s:.2f} s", f"{time.process_time() - planned_s:.2f} s"])
    print_table(["Discovery", "CPU time of the plan", "CPU time under the write lock"], rows)


if __name__ == "__main__":
    main()
