"""Keeping data on disk, such as the result of a query, so that every pass meets the same rows."""

import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from prepchecks.errors import PrepchecksError

_HELD_BYTES = 16 * 2**20


class Spool:
    """Serialised pieces in a temporary file that has no name, and goes with this object."""

    def __init__(self, pieces: Iterable[Any] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_HELD_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._places: list[tuple[int, int]] = []
        for piece in pieces:
            self.add(piece)

    def add(self, piece: Any) -> Callable[[], bytes]:
        """Write one more piece, and return the function that reads it."""
        with self._lock:
            try:
                place = self._file.seek(0, os.SEEK_END), self._file.write(piece)
                self._file.flush()
            except OSError as error:
                raise PrepchecksError(
                    f"a temporary copy of the data cannot be written ({error.strerror}); "
                    "set TMPDIR to a folder with more room"
                ) from error
            self._places.append(place)
        return partial(self._read, *place)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(self),)

    def __iter__(self) -> Iterator[bytes]:
        return (self._read(*place) for place in self._places)

    def _read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)
