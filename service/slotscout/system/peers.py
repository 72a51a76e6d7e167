"""Commands among the processes of one service, over Unix sockets in a directory that only their user can enter."""

import logging
import os
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal

PeerCommand = Literal["flush_log", "reload_model"]

# Longer than a write waits for the database's lock, and than a model takes to load.
_COMMAND_TIMEOUT_S = 60
_MIN_SOCKET_TIMEOUT_S = 0.001
_SHUTDOWN_POLL_INTERVAL_S = 0.1

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Peers:
    """The other processes of this service. Without a `directory`, there are none."""

    directory: Path | None = None

    def list_process_ids(self) -> list[int]:
        """Return the ids of the other processes. Those that were killed remain listed."""
        paths = self.directory.glob("*.sock") if self.directory else ()
        return [int(path.stem) for path in paths if int(path.stem) != os.getpid()]

    def run_command(self, command: PeerCommand) -> None:
        """Run `command` in all other processes at once, and wait until they have finished it or have exited."""
        deadline = time.monotonic() + _COMMAND_TIMEOUT_S
        with ExitStack() as exit_stack:
            connections = {}
            for process_id in self.list_process_ids():
                connection = exit_stack.enter_context(socket.socket(socket.AF_UNIX))
                with self._handle_failure(process_id, command, connection, deadline):
                    connection.connect(str(self._get_socket_path(process_id)))
                    connection.sendall(f"{command}\n".encode())
                    connections[process_id] = connection
            for process_id, connection in connections.items():
                with self._handle_failure(process_id, command, connection, deadline):
                    connection.recv(1)  # returns when the peer closes the connection

    @contextmanager
    def accept_commands(self, handlers: Mapping[PeerCommand, Callable[[], object]]) -> Iterator[None]:
        """Run the commands of the other processes, each in a thread, until the block exits."""
        if self.directory is None:
            yield
            return
        handlers_by_line = {f"{command}\n".encode(): handler for command, handler in handlers.items()}

        class CommandHandler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                try:
                    handlers_by_line[self.rfile.readline()]()
                except Exception:
                    logger.exception("A command of another process failed.")

        path = self._get_socket_path(os.getpid())
        path.unlink(missing_ok=True)  # a killed process may have had this id
        with socketserver.ThreadingUnixStreamServer(str(path), CommandHandler) as server:
            threading.Thread(
                target=server.serve_forever, args=[_SHUTDOWN_POLL_INTERVAL_S], name="peers"
            ).start()
            try:
                yield
            finally:
                path.unlink(missing_ok=True)
                server.shutdown()

    def _get_socket_path(self, process_id: int) -> Path:
        return Path(self.directory or "", f"{process_id}.sock")

    @contextmanager
    def _handle_failure(
        self, process_id: int, command: PeerCommand, connection: socket.socket, deadline: float
    ) -> Iterator[None]:
        """Limit the block's use of `connection` to `deadline`, and go on if the peer has exited or is stuck."""
        connection.settimeout(max(deadline - time.monotonic(), _MIN_SOCKET_TIMEOUT_S))
        try:
            with suppress(FileNotFoundError, ConnectionError):
                yield
        except OSError as error:
            logger.error("Process %d has not completed the command %s: %s.", process_id, command, error)


NO_PEERS: Final = Peers()
