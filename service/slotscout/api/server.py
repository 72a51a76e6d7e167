"""Runs the application in uvicorn, in this process or in several that share one port."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from slotscout.errors import SlotscoutError, UnavailableError
from slotscout.inference.runtime import can_use_cuda
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.system.cpu import get_cpu_count
from slotscout.system.logging import configure_logging
from slotscout.system.memory import get_memory_limit_bytes
from slotscout.system.peers import NO_PEERS, Peers
from slotscout.text.masking import get_surrogate_key, set_surrogate_key

if TYPE_CHECKING:
    from fastapi import FastAPI

# The global interpreter lock lets one process keep about this many cores busy.
_CPUS_PER_PROCESS = 2
# A process holds two models during a hot reload, and the worker needs memory too.
_MEMORY_BYTES_PER_PROCESS = 2_000_000_000
_MAX_DEFAULT_PROCESS_COUNT = 8
# Each process has its own CUDA context and its own copy of the model.
_MAX_DEFAULT_GPU_PROCESS_COUNT = 4

_UVICORN_OPTIONS: dict[str, Any] = {
    # A path can contain a conversation id, and logging a line takes as long as tokenization.
    "access_log": False,
    "log_config": None,
    "server_header": False,
    # Longer than clients and proxies keep an idle connection (Rasa: 15 s, most load balancers: 60 s). Otherwise
    # they may send a request on a connection that is just being closed.
    "timeout_keep_alive": 75,
    "timeout_graceful_shutdown": 25,
    # A process that is silent for this long is replaced. Loading a model holds the interpreter lock for seconds.
    "timeout_worker_healthcheck": 60,
}
# How long a thread waits for the global interpreter lock before it preempts the holder. A short request needs
# the lock a dozen times, so Python's 5 ms would make it slow beside a batch or the log writer.
_THREAD_SWITCH_INTERVAL_S = 0.0005

logger = logging.getLogger(__name__)


class _Supervisor(Multiprocess):
    """uvicorn's process manager, which notices at once if a process exits during a health check."""

    def keep_subprocess_alive(self) -> None:
        # While this process holds a child's end of the pipe, a check of that child can only end by its timeout.
        for process in self.processes:
            process.child_conn.close()
        super().keep_subprocess_alive()


def select_process_count(settings: Settings) -> int:
    """Return `settings.process_count` if it is set, or else as many processes as the CPUs and the memory suit."""
    if sys.platform == "win32":
        if (settings.process_count or 1) > 1:
            raise UnavailableError("unsupported_platform", "On Windows, SLOTSCOUT_PROCESS_COUNT must be 1.")
        return 1
    if settings.process_count:
        return settings.process_count
    max_count = (
        _MAX_DEFAULT_GPU_PROCESS_COUNT if can_use_cuda(settings.device) else _MAX_DEFAULT_PROCESS_COUNT
    )
    cpu_bound = get_cpu_count() // _CPUS_PER_PROCESS
    memory_bound = get_memory_limit_bytes() // _MEMORY_BYTES_PER_PROCESS
    return max(min(cpu_bound, memory_bound, max_count), 1)


def prepare_server(project: Project, host: str, port: int) -> Callable[[], None]:
    """Return a function that serves `project` until SIGTERM or SIGINT.

    Both this function and that one raise `SlotscoutError` if the service cannot start.
    """
    process_count = select_process_count(project.settings)
    if process_count == 1:
        return partial(
            uvicorn.run, _create_tuned_app(project, NO_PEERS), host=host, port=port, **_UVICORN_OPTIONS
        )
    settings = project.settings.model_copy(update={"process_count": process_count})
    return partial(_supervise_processes, settings, host, port)


def _supervise_processes(settings: Settings, host: str, port: int) -> None:
    """Run `settings.process_count` serving processes, and replace any that exits or hangs."""
    logger.info("Starting %d serving processes.", settings.process_count)
    with TemporaryDirectory(prefix="slotscout-") as directory:
        # prometheus_client reads this when a process imports it, and then keeps its values in that directory.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = directory
        # The arguments reach a process through a pipe, so the surrogate key is still never stored.
        factory = partial(_create_child_app, settings, Peers(Path(directory)), get_surrogate_key())
        config = uvicorn.Config(
            factory, host, port, factory=True, workers=settings.process_count, **_UVICORN_OPTIONS
        )
        with config.bind_socket() as listener:
            hangup_handler = signal.getsignal(signal.SIGHUP)
            supervisor = _Supervisor(config, [listener])
            # uvicorn would restart the processes, so the service would outlive its terminal.
            signal.signal(signal.SIGHUP, hangup_handler)
            supervisor.run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise UnavailableError("service_ended", "A serving process could not start. The log has the cause.")


def _create_child_app(settings: Settings, peers: Peers, surrogate_key: bytes) -> "FastAPI":
    """Prepare a new serving process. A failure ends the service, as a replacement would fail in the same way."""
    configure_logging()
    threading.Thread(target=_exit_with_supervisor, name="supervisor-watch", daemon=True).start()
    set_surrogate_key(surrogate_key)
    try:
        return _create_tuned_app(Project.open(settings), peers)
    except SlotscoutError as error:
        logger.error("%s", error)
    except Exception:
        logger.exception("The application could not be created.")
    os._exit(STARTUP_FAILURE)  # an orderly exit would fail a health check, and be killed with another status


def _exit_with_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _create_tuned_app(project: Project, peers: Peers) -> "FastAPI":
    """Create the application, and tune the interpreter for low latency."""
    from slotscout.api.app import create_app  # a supervisor does without its time and its memory

    app = create_app(project, peers)
    # Otherwise each full garbage collection traverses the objects of the imported libraries and stalls a request.
    gc.freeze()
    sys.setswitchinterval(_THREAD_SWITCH_INTERVAL_S)
    return app
