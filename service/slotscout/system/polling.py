"""Waiting for a condition in another process."""

import time
from collections.abc import Callable

from slotscout.errors import UnavailableError

_POLL_INTERVAL_S = 0.2


def wait_until(
    condition: Callable[[], object], timeout_s: float, message: str = "The service was not ready"
) -> None:
    """Poll until `condition` returns a true value. After `timeout_s`, raise `UnavailableError` with `message`."""
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            raise UnavailableError("timeout", f"{message} within {timeout_s:g} s.")
        time.sleep(_POLL_INTERVAL_S)
