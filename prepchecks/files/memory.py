"""Whether a table is read whole, which is quicker, or in blocks."""

import os
from pathlib import Path

lazy import psutil

from prepchecks.errors import PrepchecksError

_MOST_BYTES = 2**30
_SHARE = 1 / 16  # a fix holds about six times the size of its file
_SMALL_BYTES = 2**24  # far less than the libraries take
_CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def is_large(size: int) -> bool:
    """Whether a table of this many bytes is to be read in blocks."""
    if setting := os.environ.get("PREPCHECKS_WHOLE_MB"):
        if not setting.isdecimal():
            raise PrepchecksError(f"PREPCHECKS_WHOLE_MB is {setting!r}; set it to 0 or more")
        return size > int(setting) * 2**20
    return size > _SMALL_BYTES and size > min(_MOST_BYTES, _SHARE * _memory())


def _memory() -> int:
    """The machine's memory, or the container's. What is free would differ from run to run."""
    limits = [path.read_text().strip() for path in _CONTAINER_LIMITS if path.exists()]
    return min([int(psutil.virtual_memory().total), *map(int, filter(str.isdecimal, limits))])
