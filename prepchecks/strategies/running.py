"""What all the strategies ask of Hypothesis itself."""

import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import hypothesis
import pandas as pd
from hypothesis.strategies import SearchStrategy

_MOST_ROWS_SHOWN = 200


def examples[T](strategy: SearchStrategy[T], count: int, seed: int) -> list[T]:
    """Up to `count` examples, the simplest first. The same seed gives the same ones."""
    found: list[T] = []

    def run() -> None:
        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=count,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            verbosity=hypothesis.Verbosity.quiet,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(strategy)
        def collect(value: T) -> None:
            found.append(value)

        collect()

    # The caller may be inside a test, and Hypothesis allows one running test in each thread.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(run).result()
    return found


def as_table[T](data: T) -> T:
    """Have Hypothesis print this frame or series as a whole table, with its dtypes.

    It would use pandas' `repr`, which leaves out columns, and start it in the middle of a line.
    The hook is on this one object: copies and pickles do not have it.
    """
    # A weak reference, since a cycle would keep every example until the next collection.
    object.__setattr__(data, "_repr_pretty_", partial(_print, weakref.ref(data)))
    return data


def _print(reference: weakref.ref[Any], printer: Any, cycle: bool) -> None:
    data: Any = reference()
    frame = data.to_frame() if isinstance(data, pd.Series) else data
    lines = frame.to_string(max_rows=_MOST_ROWS_SHOWN).splitlines()
    dtypes = ", ".join(f"{label!r}: {dtype}" for label, dtype in frame.dtypes.items())
    with printer.indent(4):
        for line in (*lines, f"[{dtypes}]"):
            printer.break_()
            printer.text(line)
