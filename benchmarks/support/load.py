"""HTTP load generation with wrk, which leaves most of the CPU to the server under test."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import click

from slotscout.system.iteration import iter_chunks

WRK_SCRIPT_PATH = Path(__file__).with_name("load.lua")


@dataclass(frozen=True)
class LoadResult:
    """The summary of one wrk run."""

    request_count: int
    failure_count: int
    duration_s: float
    median_ms: float
    p99_ms: float

    @property
    def requests_per_second(self) -> float:
        return self.request_count / self.duration_s


def run_load_test(
    url: str,
    texts: Sequence[str],
    *,
    connection_count: int,
    duration_s: int,
    batch_size: int | None = None,
    should_log: bool = True,
) -> LoadResult:
    """POST `{"text": ...}` bodies to `url` for `duration_s` seconds, cycling through `texts`.

    With `batch_size`, the bodies are those of `/parse/batch`, and each has exactly that many texts.
    """
    if shutil.which("wrk") is None:
        raise click.ClickException("This benchmark requires wrk, which is not on PATH. Install it.")
    bodies: list[dict[str, object]] = (
        [{"texts": batch} for batch in iter_chunks(texts, batch_size) if len(batch) == batch_size]
        if batch_size
        else [{"text": text} for text in texts]
    )
    log_field = {} if should_log else {"log": False}
    with NamedTemporaryFile("w") as bodies_file:
        bodies_file.writelines(json.dumps(body | log_field) + "\n" for body in bodies)
        bodies_file.flush()
        options = [
            "--threads=1",
            f"--connections={connection_count}",
            f"--duration={duration_s}s",
            "--timeout=30s",
            f"--script={WRK_SCRIPT_PATH}",
        ]
        output = subprocess.check_output(["wrk", *options, url, "--", bodies_file.name])
    summary_line = output.splitlines()[-1]
    return LoadResult(**json.loads(summary_line))
