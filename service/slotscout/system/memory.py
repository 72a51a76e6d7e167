"""The memory available to this process."""

import os
from contextlib import suppress
from pathlib import Path

_CGROUP_LIMIT_PATHS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def get_memory_limit_bytes() -> int:
    """Return the physical memory, or the container's limit if that is lower. Not for Windows."""
    limit_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for path in _CGROUP_LIMIT_PATHS:
        with suppress(OSError, ValueError):  # The file is missing, or the limit is "max".
            limit_bytes = min(limit_bytes, int(path.read_text()))
    return limit_bytes
