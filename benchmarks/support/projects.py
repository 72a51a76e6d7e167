"""Access to a benchmark's own `SLOTSCOUT_HOME`, isolated from any deployment that the environment names."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.support.installations import Installation
from slotscout.services.project import Project
from slotscout.settings import Settings, load_settings

# Service settings under which no job starts by itself. A benchmark then enqueues every job, so a slow machine
# runs the same protocol as a fast one.
MANUAL_JOB_SETTINGS = {"retrain_delay_s": "1000000", "discover_min_spans": "1000000"}


@contextmanager
def open_project(home: Path, tagger: Path | None = None) -> Iterator[Project]:
    """Open the project in `home` with default settings. Only the device is read from the environment."""
    settings = Settings.model_construct(home=home.absolute(), device=load_settings().device, tagger=tagger)
    project = Project.open(settings)
    with closing(project.database):
        yield project


def run_slotscout(home: Path, *arguments: str | Path, input_lines: Sequence[str] = ()) -> str:
    """Run `slotscout` in a subprocess with `input_lines` on its standard input, and return its standard output."""
    return Installation(home).run_command(*arguments, input_lines=input_lines)
