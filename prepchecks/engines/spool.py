"""Keeping the result of a query on disk, so that every pass meets the same rows."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from typing import Any


class Spool:
    """Serialised partitions in a temporary file that has no name, and goes with this object."""

    def __init__(self, pieces: Iterable[Any]) -> None:
        self._file = file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        self._lock = threading.Lock()
        self._sizes = [file.write(piece) for piece in pieces]

    def __iter__(self) -> Iterator[bytes]:
        start = 0
        for size in self._sizes:
            with self._lock:
                self._file.seek(start)
                piece = self._file.read(size)
            yield piece
            start += size
