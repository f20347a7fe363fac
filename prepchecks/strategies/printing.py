"""How Hypothesis prints a failing frame."""

import weakref
from functools import partial
from typing import Any

import pandas as pd

_MOST_ROWS_SHOWN = 200


def printed_in_full[T](data: T) -> T:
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
