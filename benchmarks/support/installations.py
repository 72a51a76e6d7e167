"""Runs the commands of this slotscout, or of another release that has its own Python environment."""

import secrets
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from slotscout_training.local.server import LocalClient, build_environment, find_free_port, wait_for_service


@dataclass(frozen=True)
class Installation:
    """A `slotscout` executable, by default that of this environment, and the home that it works on."""

    home: Path
    executable: str | None = None

    def read_version(self) -> str:
        return self.run_command("--version").split()[-1]

    def run_command(self, *arguments: str | Path, input_lines: Sequence[str] = ()) -> str:
        """Run a command with `input_lines` on its standard input, and return its standard output."""
        return subprocess.check_output(
            self._build_command(*arguments),
            input="\n".join(input_lines),
            env=self._build_environment(),
            encoding="utf-8",
        )

    @contextmanager
    def run_service(self) -> Iterator[LocalClient]:
        """Serve without a worker, with the default number of processes, until the block exits."""
        port, admin_token, log_path = find_free_port(), secrets.token_urlsafe(), self.home / "service.log"
        command = self._build_command("serve", "--no-worker", "--port", str(port))
        environment = self._build_environment(admin_token=admin_token, process_count="")
        with (
            log_path.open("ab") as log_file,
            subprocess.Popen(command, env=environment, stdout=log_file, stderr=log_file) as process,
        ):
            try:
                with LocalClient(port, admin_token, process) as client:
                    wait_for_service(client, log_path)
                    yield client
            finally:
                process.terminate()

    def _build_command(self, *arguments: str | Path) -> list[str | Path]:
        return (
            [self.executable, *arguments]
            if self.executable
            else [sys.executable, "-m", "slotscout", *arguments]
        )

    def _build_environment(self, **settings: str) -> dict[str, str]:
        environment = build_environment(self.home, **settings)
        if self.executable:
            environment.pop("PYTHONPATH", None)  # Another release must not import this one.
        return environment
