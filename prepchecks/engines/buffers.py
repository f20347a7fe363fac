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
_HUGE_PAGE = 1 << 21


def _in_huge_pages(size: int) -> Array:
    """Bytes that start on a huge page. An array's unaligned ends would get small pages."""
    room = np.empty(size + _HUGE_PAGE, dtype=np.uint8)
    start = -room.ctypes.data % _HUGE_PAGE
    return room[start : start + size]


class BufferPool:
    """Memory for the columns of one table. A small table gets ordinary arrays."""

    def __init__(self, n_cells: int) -> None:
        self._size = min(8 * n_cells, _BUFFER_BYTES)
        self._free = np.empty(0, dtype=np.uint8)
        self._lock = threading.Lock()

    def empty(self, n_rows: int, dtype: np.dtype[Any]) -> Array:
        """An array to fill, cut from a larger buffer where that helps."""
        size = n_rows * dtype.itemsize
        if size >= _LARGE_BYTES:
            return _in_huge_pages(size).view(dtype)
        if size < _SMALL_BYTES or self._size < _LARGE_BYTES:
            return np.empty(n_rows, dtype)
        with self._lock:
            if len(self._free) < size:
                self._free = _in_huge_pages(self._size)
            room, self._free = self._free[:size], self._free[-(-size // 64) * 64 :]
        return room.view(dtype)
