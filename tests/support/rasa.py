"""Runs Rasa 3.6 from its own Python environment, with telemetry disabled."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import yaml

from slotscout.system.polling import wait_until
from slotscout_training.local.server import find_free_port

_HOST = "127.0.0.1"
_STARTUP_TIMEOUT_S = 600
_REQUEST_TIMEOUT_S = 60
# A null pipeline selects Rasa's default one, whose classifier is DIET.
_DEFAULT_CONFIG = {"recipe": "default.v1", "assistant_id": "baseline", "language": "en", "pipeline": None}


@dataclass(frozen=True)
class RasaServer:
    """A running `rasa run` process."""

    http: httpx.Client
    pid: int

    def is_ready(self) -> bool:
        try:
            return self.http.get("/status").is_success
        except httpx.TransportError:
            return False


@dataclass(frozen=True)
class RasaBot:
    """A Rasa project in `directory`, and the `rasa` executable that trains and serves it."""

    executable: str
    directory: Path

    @property
    def log_path(self) -> Path:
        """The output of the latest command."""
        return self.directory / "rasa.log"

    def write_file(self, relative_path: str, content: str) -> None:
        path = self.directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")

    def train_nlu(self, nlu_yaml: str) -> None:
        """Train Rasa's default NLU pipeline on the training data in `nlu_yaml`."""
        self.write_file("data/nlu.yml", nlu_yaml)
        self.write_file("config.yml", yaml.dump(_DEFAULT_CONFIG))
        self.run_command("train", "nlu")

    def run_command(self, *arguments: str) -> None:
        """Run `rasa` with `arguments`. Raises `RuntimeError` with its output if it fails."""
        with self._spawn_process(*arguments) as process:
            if process.wait() != 0:
                raise RuntimeError(f"`rasa {' '.join(arguments)}` failed:\n{self.log_path.read_text()}")

    @contextmanager
    def run_server(self) -> Iterator[RasaServer]:
        """Serve the latest trained model on a loopback port until the block exits."""
        port = find_free_port()
        with (
            self._spawn_process("run", "--enable-api", "--interface", _HOST, "--port", str(port)) as process,
            httpx.Client(
                base_url=f"http://{_HOST}:{port}", timeout=_REQUEST_TIMEOUT_S, trust_env=False
            ) as http,
        ):
            server = RasaServer(http, process.pid)
            try:
                wait_until(server.is_ready, _STARTUP_TIMEOUT_S)
                yield server
            finally:
                process.kill()

    def _spawn_process(self, *arguments: str) -> subprocess.Popen[bytes]:
        environment = {**os.environ, "RASA_TELEMETRY_ENABLED": "false"}
        environment.pop("PYTHONPATH", None)  # Rasa must not import this environment's packages.
        with self.log_path.open("wb") as log_file:
            return subprocess.Popen(
                [self.executable, *arguments],
                cwd=self.directory,
                env=environment,
                stdout=log_file,
                stderr=log_file,
            )
