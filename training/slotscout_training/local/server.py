"""Runs `slotscout serve` in a subprocess, isolated from the caller's own database and bundle store."""

import os
import secrets
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from slotscout.client.client import Client
from slotscout.errors import UnavailableError
from slotscout.system.polling import wait_until
from slotscout.system.processes import spawn_subprocess

_HOST = "127.0.0.1"
_SETTINGS_PREFIX = "SLOTSCOUT_"
_STARTUP_TIMEOUT_S = 60
_REQUEST_TIMEOUT_S = 120


class LocalClient(Client):
    """The admin's client of a service that runs in `process`."""

    def __init__(self, port: int, admin_token: str, process: subprocess.Popen[bytes]) -> None:
        super().__init__(
            f"http://{_HOST}:{port}",
            admin_token=admin_token,
            timeout_s=_REQUEST_TIMEOUT_S,
            transport=httpx.HTTPTransport(),  # bypasses any proxy that the environment sets
        )
        self.process = process


@contextmanager
def run_local_service(home: Path, port: int, *serve_options: str, **settings: str) -> Iterator[LocalClient]:
    """Start a service on `home`, yield a client once it is healthy, and stop it on exit.

    `serve_options` are command-line options of `slotscout serve`, and `settings` are fields of `Settings`.
    The service's output is appended to `service.log` in `home`.
    """
    admin_token = secrets.token_urlsafe(16)
    environment = build_environment(home, admin_token=admin_token, **settings)
    arguments = ["serve", "--port", str(port), *serve_options]
    home.mkdir(exist_ok=True)
    log_path = home / "service.log"
    with (
        log_path.open("ab") as log_file,
        spawn_subprocess("slotscout", *arguments, environment=environment, output=log_file) as process,
        LocalClient(port, admin_token, process) as client,
    ):
        wait_for_service(client, log_path)
        yield client


def find_free_port(requested_port: int = 0) -> int:
    """Return `requested_port`, or any free port if it is 0. Raises `UnavailableError` if it is in use."""
    try:
        with socket.create_server((_HOST, requested_port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise UnavailableError("port_taken", f"{error.strerror}. Choose another port with --port.") from None


def build_environment(home: Path, **settings: str) -> dict[str, str]:
    """Return this process's environment, with `home` and `settings` replacing its `SLOTSCOUT_` variables.

    Only the device setting is inherited, so a subprocess never opens the caller's database or bundle store.
    A service has one process unless `settings` says otherwise.
    """
    environment = {
        name: value for name, value in os.environ.items() if not name.upper().startswith(_SETTINGS_PREFIX)
    }
    settings = {
        "device": os.environ.get("SLOTSCOUT_DEVICE", ""),
        "home": str(home),
        "process_count": "1",
        **settings,
    }
    for name, value in settings.items():
        environment[_SETTINGS_PREFIX + name.upper()] = value
    return environment


def wait_for_service(client: LocalClient, log_path: Path) -> None:
    """Wait until the service is healthy. Raises `UnavailableError`, with the log at `log_path`, if it exits."""
    wait_until(lambda: _check_health(client, log_path), _STARTUP_TIMEOUT_S)


def _check_health(client: LocalClient, log_path: Path) -> bool:
    """Return whether `/healthz` succeeds. Raises `UnavailableError` if the process has exited."""
    if client.process.poll() is not None:
        raise UnavailableError("service_ended", f"The service exited:\n{log_path.read_text()}")
    try:
        return client.http.get("/healthz").is_success
    except httpx.TransportError:
        return False
