"""Keeping many mid-sized arrays in a few large ones.

NumPy asks for huge pages only for large arrays. For dozens of columns of ordinary length, the
page faults of separate arrays cost more than all the arithmetic on them.
"""

import threading
from typing import Any

import numpy as np

from prepchecks.engines.base import Array

_BUFFER_BYTES = 1 << 24
_SMALL_BYTES, _LARGE_BYTES = 1 << 14, 1 << 22


class BufferPool:
    """Memory for the columns of one table. A small table gets ordinary arrays."""

    def __init__(self, n_cells: int) -> None:
        self._size = min(8 * n_cells, _BUFFER_BYTES)
        self._free = np.empty(0, dtype=np.uint8)
        self._lock = threading.Lock()

    def empty(self, n_rows: int, dtype: np.dtype[Any]) -> Array:
        """An array to fill, cut from a larger buffer where that helps."""
        size = n_rows * dtype.itemsize
        if not _SMALL_BYTES <= size < _LARGE_BYTES or self._size < _LARGE_BYTES:
            return np.empty(n_rows, dtype)
        with self._lock:
            if len(self._free) < size:
                self._free = np.empty(self._size, dtype=np.uint8)
            room, self._free = self._free[:size], self._free[-(-size // 64) * 64 :]
        return room.view(dtype)
