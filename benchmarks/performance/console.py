"""Response times of the console's pages and of the admin routes, with 20,000 and 200,000 stored utterances."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from fastapi.testclient import TestClient

from benchmarks.support.command import benchmark_command
from benchmarks.support.projects import open_project
from benchmarks.support.reporting import print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.synthetic_project import populate_project
from benchmarks.support.workspace import Workspace
from slotscout.api.app import create_app
from slotscout.api.auth import load_admin_token
from slotscout.domain.examples import Example
from slotscout.storage.database import DATABASE_FILE

UTTERANCE_COUNTS = (20_000, 200_000)
REPEAT_COUNT = 5

INBOX = "utterances?sort=priority&labeled=false&limit=50"
# The requests that each page or interaction makes. Proposal 1 is the largest, and {intent_id} an intent proposal.
READS = {
    "Overview": [
        "overview",
        "review-queue?kind=intent&sort=size&limit=6",
        "review-queue?kind=slot&sort=size&limit=6",
    ],
    "Inbox": [INBOX, "intents", "models"],
    "Inbox, search for a common word": [f"{INBOX}&query=the"],
    "Inbox, search without a match": [f"{INBOX}&query=zanzibar"],
    "Inbox, search with an accent": [f"{INBOX}&query=café"],
    "Inbox, one intent": [f"{INBOX}&intent=PlayMusic"],
    "Inbox, out of scope": [f"{INBOX}&out_of_scope=true"],
    "Inbox, low confidence": [f"{INBOX}&low_confidence=true"],
    "Inbox, novel slots": [f"{INBOX}&has_novel_slots=true"],
    "Inbox, one model version": [f"{INBOX}&model_version=1"],
    "Inbox, most frequent": ["utterances?sort=count&labeled=false&limit=50"],
    "Inbox, labeled": ["utterances?sort=priority&labeled=true&limit=50"],
    "Inbox, find similar": ["utterances/1/similar"],
    "Intent proposals": [
        "review-queue?kind=intent&limit=50",
        "intent-proposals/{intent_id}",
        "intents",
    ],
    "Slot proposals": [
        "review-queue?kind=slot&limit=50",
        "proposals/1",
        "types",
        "proposals/map",
    ],
    "Slot proposals, search": ["review-queue?kind=slot&query=zanzibar&limit=50"],
    "All examples of a proposal": ["proposals/1/examples?limit=50"],
    "All values of a proposal": ["proposals/1/values?limit=50"],
    "Examples": ["examples?sort=newest&limit=50"],
    "Examples, search": ["examples?sort=newest&limit=50&query=zanzibar"],
    "Try it, and Types and intents": ["types", "intents"],
    "Models": ["models", "models/1/changes"],
    "Traffic of a month": ["traffic?period=month"],
    "History": ["history?limit=50"],
    "The status poll": ["status"],
    **{
        f"`GET /admin/{path}`": [path]
        for path in ("proposals", "intent-proposals", "utterances", "examples", "audit", "jobs")
    },
}
# The path and the body of each action. It is undone after every run, and that is timed too.
ACTIONS = {
    "Label an utterance": ("utterances/labels", {"labels": [{"id": 3, "intent": "PlayMusic"}]}),
    "Label 50 utterances": (
        "utterances/labels",
        {"labels": [{"id": 40 * n + 3, "intent": "x"} for n in range(50)]},
    ),
    "Add an example": ("examples", {"examples": [{"text": "hello", "intent": "PlayMusic"}]}),
    "Approve an intent proposal": ("intent-proposals/{intent_id}/approve", {"name": "new"}),
    "Approve the largest proposal": ("proposals/1/approve", {"name": "new"}),
    "Reject the largest proposal": ("proposals/1/reject", {}),
    "Merge the two largest proposals": ("proposals/2/merge", {"into": 1}),
    "Split the largest proposal": ("proposals/1/split", {"examples": [1]}),
}


@benchmark_command
def main(data_directory: Path, workspace: Workspace) -> None:
    """Time the requests of every page and action in this process, one after another, on SQLite."""
    source_examples = load_benchmark_split(data_directory, "snips").train
    columns = []
    for utterance_count in UTTERANCE_COUNTS:
        with open_client(get_database(workspace, source_examples, utterance_count)) as client:
            columns.append(measure_requests(client))
    header = ["Median, and its CPU time", *(f"{count:,} utterances" for count in UTTERANCE_COUNTS)]
    print_table(header, [[name, *(column[name] for column in columns)] for name in columns[0]])


def get_database(workspace: Workspace, source_examples: Sequence[Example], utterance_count: int) -> Path:
    """Return the cached database with `utterance_count` utterances, which is generated on first use."""
    path = workspace.get_cache_path(f"console.{utterance_count}.db")
    if not path.exists():
        click.echo(f"Generating {path.name}", err=True)
        with TemporaryDirectory(dir=workspace.directory) as home:
            with open_project(Path(home)) as project:
                populate_project(project, source_examples, utterance_count)
            Path(home, DATABASE_FILE).rename(path)
    return path


@contextmanager
def open_client(database_path: Path) -> Iterator[TestClient]:
    """Yield a signed-in client of a service on a copy of the database."""
    with TemporaryDirectory(dir=database_path.parent) as home, open_project(Path(home)) as project:
        # The service starts on an empty database, because the generated model version has no bundle to load.
        client = TestClient(create_app(project), headers={"X-Slotscout-Console": "1"})
        project.database.close()
        shutil.copy(database_path, Path(home, DATABASE_FILE))
        client.post("/console/sign-in", json={"token": load_admin_token(project.settings)}).raise_for_status()
        yield client


def measure_requests(client: TestClient) -> dict[str, str]:
    """Return the median wall-clock and CPU time of each of `READS` and `ACTIONS`, as table cells."""
    intent_id = client.get("/console/admin/intent-proposals").json()["items"][0]["id"]
    durations_by_name: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def time_requests(name: str, method: str, paths: Sequence[str], body: object = None) -> Any:
        start_s, start_cpu_s = time.perf_counter(), time.process_time()
        urls = (f"/console/admin/{path.format(intent_id=intent_id)}" for path in paths)
        responses = [client.request(method, url, json=body).raise_for_status() for url in urls]
        durations_by_name[name].append((time.perf_counter() - start_s, time.process_time() - start_cpu_s))
        return responses[-1].json()

    for _ in range(REPEAT_COUNT):
        for name, paths in READS.items():
            time_requests(name, "GET", paths)
        for name, (path, body) in ACTIONS.items():
            entry_id = time_requests(name, "POST", [path], body)["history_entry"]["id"]
            time_requests(f"{name}, undo", "POST", [f"history/{entry_id}/undo"])
    return {
        name: "{:.0f} ms, {:.0f} ms".format(
            *(1_000 * median(times) for times in zip(*durations, strict=True))
        )
        for name, durations in durations_by_name.items()
    }


if __name__ == "__main__":
    main()
