"""Column labels: one canonical form, and safe wording for messages."""

import difflib
import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from prepchecks.errors import PrepchecksError

Label = Hashable


def as_label(value: Any) -> Label:
    """Turn NumPy scalars into Python ones, and the lists that files hold into tuples."""
    if type(value) is str:
        return value
    if isinstance(value, list | tuple):
        return tuple(as_label(part) for part in value)
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, float) and math.isnan(value):
        return math.nan  # dictionaries find NaN by identity only
    label: Label = value
    return label


def show(label: object) -> str:
    """A label as text. Control characters are escaped, so that a terminal only prints them."""
    text = str(label)
    return text if text.isprintable() and text.strip() else repr(text)


def show_some(labels: Sequence[object], most: int = 5) -> str:
    """The first few labels, and how many more there are."""
    shown = ", ".join(show(label) for label in labels[:most])
    return shown if len(labels) <= most else f"{shown} and {len(labels) - most:,} more"


def counted(count: int, noun: str) -> str:
    """A count with its noun: `1 row`, `2 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table_size(shape: tuple[int, int]) -> str:
    """A table's rows and columns in words."""
    return f"{counted(shape[0], 'row')}, {counted(shape[1], 'column')}"


def suggest(wanted: object, known: Iterable[object]) -> str:
    """A hint at the known name closest to a misspelt one, or nothing."""
    by_text = {str(label).casefold(): label for label in known}
    close = difflib.get_close_matches(str(wanted).casefold(), by_text, n=1)
    return f" (did you mean {by_text[close[0]]!r}?)" if close else ""


def require_columns(wanted: Iterable[Label], known: Collection[Label], role: str) -> None:
    """Raise unless every wanted label is known. `role` says who named it."""
    absent = [label for label in wanted if label not in known]
    if absent:
        more = f", nor are {show_some(absent[1:])}" if absent[1:] else ""
        raise PrepchecksError(
            f"{role} {absent[0]!r} is not in the table{suggest(absent[0], known)}{more}; "
            "correct the name or add the column"
        )


def require_distinct(labels: Iterable[Label]) -> None:
    """Raise if two columns have the same label."""
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise PrepchecksError(
            f"the table has duplicate column labels: {show_some(repeated)}; rename or drop them"
        )
