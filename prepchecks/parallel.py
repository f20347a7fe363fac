"""Threads for NumPy work, which releases the GIL."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np
lazy from threadpoolctl import ThreadpoolController

from prepchecks.errors import PrepchecksError

# On shorter columns each NumPy call is so brief that threads only fight over the GIL.
_THREADED_ROWS = 30_000
_THREADED_PRODUCTS = 1 << 28  # finding the BLAS library takes some milliseconds
_MOST_THREADS = 8
_LIMITING = threading.Lock()
_LIMITS: list[Any] = []
_ALONE = ContextVar("prepchecks_one_thread", default=False)


@contextmanager
def one_thread() -> Iterator[None]:
    """Start no threads within this block."""
    token = _ALONE.set(True)
    try:
        yield
    finally:
        _ALONE.reset(token)


def thread_count() -> int:
    """`PREPCHECKS_THREADS` if it is set, else the cores that this process may use."""
    if _ALONE.get():
        return 1
    setting = os.environ.get("PREPCHECKS_THREADS")
    if setting:
        if not setting.isdecimal() or int(setting) < 1:
            raise PrepchecksError(f"PREPCHECKS_THREADS is {setting!r}; set it to 1 or more")
        return int(setting)
    return min(os.process_cpu_count() or 1, _MOST_THREADS)


def each[T, R](work: Callable[[T], R], items: Sequence[T], *, rows: int) -> list[R]:
    """Call `work` on every item. Threads are used if `rows`, the size of one call, is large."""

    def run(batch: Sequence[T]) -> list[R]:
        with np.errstate(all="ignore"):  # NaN and infinity are ordinary input here
            return [work(item) for item in batch]

    threads = min(thread_count(), len(items)) if rows >= _THREADED_ROWS else 1
    if threads <= 1:
        return run(items)
    size = max(1, len(items) // (threads * 8))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    with ThreadPoolExecutor(threads) as pool:
        return [result for results in pool.map(run, batches) for result in results]


def each_product[T, R](work: Callable[[T], R], items: Sequence[T], *, products: int) -> list[R]:
    """As `each`, for work that is mostly matrix products, of about this many terms in all.

    Given enough items, each thread takes whole ones. The threads of BLAS would wait for each other
    within every product, which takes many times as long while other programs keep the cores busy.
    """
    if products < _THREADED_PRODUCTS or not 1 < thread_count() <= len(items) // 2:
        return each(work, items, rows=0)
    # OpenBLAS has one limit for the process, and MKL has one for each thread.
    with one_blas_thread():
        return each(_thread_pools().wrap(limits=1, user_api="blas")(work), items, rows=products)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Let NumPy's matrix products start no threads within this block.

    The limit is the whole process's, so of blocks that overlap, only the last to end lifts it.
    """
    with _LIMITING:
        _LIMITS.append(_LIMITS[0] if _LIMITS else _thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _LIMITING:
            limit = _LIMITS.pop()
            if not _LIMITS:
                limit.restore_original_limits()


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()
