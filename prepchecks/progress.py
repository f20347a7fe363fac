"""Saying what a long call is doing, for a caller who asks."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LISTENER: ContextVar[Callable[[str], object] | None] = ContextVar("prepchecks_step", default=None)


@contextmanager
def show_progress(listener: Callable[[str], object] | None = None) -> Iterator[None]:
    """Within this block, name each rule as it starts, and each pass over a partitioned table.

    Args:
        listener: Is called with each line. By default the lines go to standard error.

    >>> import pandas as pd, prepchecks as prep
    >>> with prep.show_progress(print):
    ...     report = prep.audit(pd.DataFrame({"a": [1, 2]}), prep.build_schema(prep.not_constant()))
    not_constant: judging 1 column
    """
    token = _LISTENER.set(listener or (lambda line: print(line, file=sys.stderr, flush=True)))
    try:
        yield
    finally:
        _LISTENER.reset(token)


def report_step(line: str) -> None:
    """Tell the listener, if there is one."""
    if listener := _LISTENER.get():
        listener(line)
