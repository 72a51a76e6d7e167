"""The `serve` command."""

import logging
import signal
import sys
from contextlib import AbstractContextManager, closing, nullcontext

import click

from slotscout.cli.options import can_train, open_checked_project, port_option
from slotscout.system.processes import supervise_subprocess

logger = logging.getLogger(__name__)


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="Use 0.0.0.0 to serve other machines.")
@port_option
@click.option("--no-worker", is_flag=True, help="Do not start a worker, because one runs elsewhere.")
def run_service(host: str, port: int, no_worker: bool) -> None:
    """Serve the API and the console, and run a worker in a subprocess."""
    from slotscout.api.auth import ADMIN_TOKEN_FILE
    from slotscout.api.server import prepare_server

    project = open_checked_project()
    run_server = prepare_server(project, host, port)
    if project.settings.admin_token is None:
        logger.info("The admin token is in %s.", project.settings.home / ADMIN_TOKEN_FILE)
    logger.info("The console is at http://%s:%d/console.", host, port)

    # After its graceful shutdown, uvicorn raises SIGTERM again. The default handler would kill this process
    # before the worker has been stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    with closing(project.database), _supervise_worker(is_enabled=not no_worker):
        run_server()


def _supervise_worker(*, is_enabled: bool) -> AbstractContextManager[None]:
    """Return a context manager that keeps a worker running, if `is_enabled` and training is installed."""
    if not is_enabled:
        logger.info("Starting without a worker: jobs wait for `slotscout worker`.")
        return nullcontext()
    if not can_train():
        logger.info("Starting without a worker, because the `train` extra is not installed.")
        return nullcontext()
    logger.info("Starting a worker beside the service.")
    return supervise_subprocess("slotscout", "worker")
