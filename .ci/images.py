"""Tests the images' install, start and health check commands against PostgreSQL, without a Docker engine."""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from slotscout.system.polling import wait_until
from slotscout_training.local.server import find_free_port
from tests.support.servers import PostgresServer

TARGETS = ("service", "worker")
START_COMMAND = re.compile(r"^CMD (.*)", re.MULTILINE)
HEALTH_CHECK_COMMAND = re.compile(r" CMD (.*)")


class ImageRunner:
    """Runs commands as a container would, with only the target's virtual environment on `PATH`."""

    def __init__(self, directory, database_url, exit_stack):
        self.directory = directory
        self.home = directory / "home"
        self.port = str(find_free_port())
        self._database_url = database_url
        self._exit_stack = exit_stack

    def start_process(self, target, command):
        """Start `command` on the loopback interface and a free port. `exit_stack` terminates it."""
        environment = {
            **os.environ,
            "SLOTSCOUT_HOME": str(self.home),
            "SLOTSCOUT_DATABASE_URL": self._database_url,
            "PATH": str(self.directory / target / "bin"),
            "PYTHONPATH": "",
        }
        command = [
            argument.replace("0.0.0.0", "127.0.0.1").replace("8000", self.port) for argument in command
        ]
        process = subprocess.Popen(command, cwd=self.directory, env=environment)
        self._exit_stack.enter_context(process)
        self._exit_stack.callback(process.terminate)
        return process

    def wait_until_healthy(self, target):
        command = read_dockerfile_command(target, HEALTH_CHECK_COMMAND)
        wait_until(lambda: self.start_process(target, command).wait() == 0, timeout_s=60)


def read_dockerfile_command(target, pattern):
    """Return the JSON argument list that `pattern` captures in the build stage named `target`."""
    stages = Path("docker/Dockerfile").read_text().split("\nFROM ")
    [stage] = [stage for stage in stages if stage.splitlines()[0].endswith(f" AS {target}")]
    return json.loads(pattern.search(stage)[1])


def load_compose_services():
    """Validate the Compose file, with and without the GPU override, and return its services."""
    compose = ["docker-compose", "-f", "docker-compose.yml"]
    subprocess.run([*compose, "-f", "docker/gpu.yml", "config", "--quiet"], check=True)
    return json.loads(subprocess.check_output([*compose, "config", "--format=json"]))["services"]


def install_targets(directory):
    for target in TARGETS:
        subprocess.run(["docker/install", directory / target, target, "cpu"], check=True)
    assert not list(directory.glob("service/lib/*/site-packages/torch"))


def train_first_model(runner, compose_command):
    """Run the Compose command, with an empty directory as its last argument instead of the volume."""
    (runner.directory / "examples").mkdir()
    assert runner.start_process("worker", [*compose_command[:-1], "examples"]).wait() == 0


def start_targets(runner):
    runner.start_process(
        "service", [*read_dockerfile_command("service", START_COMMAND), "--port", runner.port]
    )
    runner.start_process("worker", read_dockerfile_command("worker", START_COMMAND))
    for target in TARGETS:
        runner.wait_until_healthy(target)


def check_api(runner):
    admin_token = (runner.home / "admin-token").read_text().strip()
    headers = {"Authorization": f"Bearer {admin_token}"}
    with httpx.Client(base_url=f"http://127.0.0.1:{runner.port}", headers=headers, trust_env=False) as http:
        assert http.post("/parse", json={"text": "a table for two"}).json()["intent"]["name"] == "book_table"
        assert "render(" in http.get("/console/static/main.js").text
        job = http.post("/admin/jobs", json={"kind": "discover"}).json()
        wait_until(
            lambda: http.get(f"/admin/jobs/{job['id']}").json()["status"] == "succeeded", timeout_s=120
        )


def main():
    compose_services = load_compose_services()
    with ExitStack() as exit_stack:
        directory = Path(exit_stack.enter_context(TemporaryDirectory()))
        install_targets(directory)
        postgres = PostgresServer()
        exit_stack.callback(postgres.remove)
        runner = ImageRunner(directory, postgres.create_database(), exit_stack)
        train_first_model(runner, compose_services["first-model"]["command"])
        start_targets(runner)
        check_api(runner)
    print("The images' commands work.")


if __name__ == "__main__":
    main()
