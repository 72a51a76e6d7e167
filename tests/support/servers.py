"""Real PostgreSQL, PgBouncer and S3 servers for tests. They listen on loopback and use temporary directories."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from slotscout.system.polling import wait_until
from slotscout_training.local.server import find_free_port

_PGBOUNCER_STARTUP_TIMEOUT_S = 30
_S3_STARTUP_TIMEOUT_S = 90


def find_executable(name, *extra_directories):
    """Return the path of the program `name`. If it is missing, skip the test, or fail it in CI."""
    search_path = os.pathsep.join([os.environ["PATH"], *map(str, extra_directories)])
    executable = shutil.which(name, path=search_path)
    if executable is None:
        if os.environ.get("CI"):
            pytest.fail(f"{name} is not installed")
        pytest.skip(f"{name} is not installed")
    return executable


class PostgresServer:
    """A temporary PostgreSQL cluster. The constructor starts it, and `remove` stops and deletes it."""

    def __init__(self):
        self._pg_ctl = find_executable("pg_ctl", *Path("/usr/lib/postgresql").glob("*/bin"))
        self._user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        self._directory = Path(tempfile.mkdtemp(prefix="slotscout-postgres-"))
        self._database_count = 0
        self.port = find_free_port()
        if self._user:
            shutil.chown(self._directory, self._user)
        self._run_pg_ctl("init", "-o", "--auth=trust --username=postgres --encoding=UTF8 --no-sync")
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._directory} -F"
        self._run_pg_ctl("start", "--wait", "--log", str(self._directory / "log"), "-o", options)

    def stop(self):
        self._run_pg_ctl("stop", "--mode=fast")

    def remove(self):
        self.stop()
        shutil.rmtree(self._directory)

    def create_database(self):
        """Create an empty database, and return its URL."""
        import psycopg

        self._database_count += 1
        database_name = f"test{self._database_count}"
        server_url = f"postgresql://postgres@127.0.0.1:{self.port}"
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {database_name}")
            # No test uses five. Deleting hundreds at the end, when their files have reached the disk, takes minutes.
            connection.execute(f"DROP DATABASE IF EXISTS test{max(self._database_count - 5, 0)} WITH (FORCE)")
        return f"{server_url}/{database_name}"

    @contextmanager
    def run_pgbouncer(self):
        """Run PgBouncer in transaction mode with a single server connection, and yield its port."""
        executable = find_executable("pgbouncer", "/usr/sbin")
        port = find_free_port()
        config_path = self._directory / "pgbouncer.ini"
        config_path.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        with subprocess.Popen([executable, "--quiet", config_path], user=self._user) as process:
            try:
                wait_until(lambda: _is_listening(port), _PGBOUNCER_STARTUP_TIMEOUT_S)
                yield port
            finally:
                process.kill()

    def _run_pg_ctl(self, *arguments):
        command = [self._pg_ctl, "--silent", "--pgdata", str(self._directory / "data"), *arguments]
        subprocess.run(command, user=self._user, cwd=self._directory, check=True)


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def run_s3_server(directory):
    """Run SeaweedFS with the bucket `models`, and yield the AWS_* environment variables for its clients."""
    ports = {}
    for component in ("master", "volume", "filer", "s3"):
        ports[f"{component}.port"] = find_free_port()
        ports[f"{component}.port.grpc"] = find_free_port()
    s3_url = f"http://127.0.0.1:{ports['s3.port']}"
    filer_url = f"http://127.0.0.1:{ports['filer.port']}"
    aws_environment = {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": secrets.token_hex(),
        "AWS_ENDPOINT": s3_url,
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
    }
    with subprocess.Popen(
        _build_seaweedfs_command(directory, ports),
        cwd=directory,
        env=os.environ | aws_environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            wait_until(lambda: _try_create_bucket(s3_url, filer_url), _S3_STARTUP_TIMEOUT_S)
            yield aws_environment
        finally:
            process.kill()


def _build_seaweedfs_command(directory, ports):
    return [
        find_executable("weed"),
        "server",
        "-s3",
        f"-dir={directory}",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        *(f"-{option}={port}" for option, port in ports.items()),
        "-s3.port.iceberg=0",
        "-master.telemetry=false",
        "-master.volumeSizeLimitMB=64",
        "-volume.max=20",
    ]


def _try_create_bucket(s3_url, filer_url):
    """Return whether the S3 endpoint responds and a file can be written to the bucket `models`."""
    try:
        httpx.get(s3_url, trust_env=False)
        # A bucket is a directory of the filer, so the first upload creates it.
        probe_url = f"{filer_url}/buckets/models/probe"
        return httpx.put(probe_url, content=b"0" * 5_000, trust_env=False, timeout=30).is_success
    except httpx.TransportError:
        return False
