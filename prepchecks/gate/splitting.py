"""Telling the batches of one table apart: as `by` says, or else by the days of a time column."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.errors import ParameterError
from prepchecks.gate.cells import Cells, Form, form_of, read_cells
from prepchecks.gate.history import FEWEST_ROWS
from prepchecks.labels import Label, as_label, show, suggest
from prepchecks.stats.random_numbers import generator

PERIODS = ("hour", "day", "week", "month", "quarter", "year")
_LETTERS = {period[0]: period for period in PERIODS}
_FEWEST_RUNS, _ROWS_OF_A_RUN = 5, 10


class By(NamedTuple):
    """The column that tells batches apart, and for a time column the period of one batch."""

    column: Label
    period: str | None = None

    @classmethod
    def read(cls, by: Any, labels: Collection[Label]) -> By:
        """From a label, from `"column:period"`, or from a pair of the two."""
        by = as_label(by)
        if not isinstance(by, tuple | str) and pd.api.types.is_list_like(by):
            raise ParameterError("by takes a column's label, not the data itself")
        if isinstance(by, str) and by not in labels and ":" in by:
            by = tuple(by.rsplit(":", 1))
        if by in labels or not (isinstance(by, tuple) and len(by) == 2):
            by = by, None
        if by[0] not in labels:
            raise ParameterError(f"by: there is no column {by[0]!r}{suggest(by[0], labels)}")
        if by[1] is None:
            return cls(by[0])
        period = _LETTERS.get(str(by[1]).lower(), str(by[1]).lower())
        if period not in PERIODS:
            raise ParameterError(
                f"by: the period must be one of {', '.join(PERIODS)}, "
                f"got {by[1]!r}{suggest(by[1], PERIODS)}"
            )
        return cls(by[0], period)


def _period_numbers(seconds: Array, period: str) -> Array:
    """The number of the period that each time falls in; NaN where there is no time."""
    known = np.isfinite(seconds)
    whole = np.floor(np.where(known, seconds, 0)).astype(np.int64)
    if period in ("hour", "day"):
        numbers = whole // (3600 if period == "hour" else 86_400)
    elif period == "week":
        numbers = (whole // 86_400 + 3) // 7  # 1 January 1970 was a Thursday
    else:
        months = whole.astype("M8[s]").astype("M8[M]").astype(np.int64)
        numbers = months // {"month": 1, "quarter": 3, "year": 12}[period]
    return np.asarray(np.where(known, numbers, np.nan))


def _groups(keys: Array) -> list[Array]:
    """The rows of each key, in the order of the keys. A row without a key is in no group."""
    order = np.argsort(keys, kind="stable")[: np.count_nonzero(keys == keys)]
    ordered = keys[order]
    return np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1) if len(order) else []


def _local_seconds(column: Column) -> Array:
    """A day ends at midnight in the column's own zone."""
    if column.kind is Kind.TIME:
        stored = column.stored()
        series = stored.to_pandas()
        if series.dtype.kind == "M" and getattr(series.dt, "tz", None):
            column = stored.of_series(series.dt.tz_localize(None))
    return read_cells(column, Form.TIMES).values


def given_batches(column: Column, by: By, most: int) -> list[Array]:
    """The rows of each batch, oldest first. Of too many: the latest, and a sample of the rest."""
    form, name = form_of(column), show(by.column)
    if by.period and form is not Form.TIMES:
        raise ParameterError(
            f"by: {name} holds no dates, so it has no {by.period}s; convert it, or leave out the "
            "period"
        )
    if by.period:
        keys = _period_numbers(_local_seconds(column), by.period)
    elif form is Form.TEXT or column.kind is Kind.INTEGER:
        codes, values = column.codes()  # text has no order but that in which it appears
        ranks = np.arange(len(values)) if form is Form.TEXT else np.argsort(np.argsort(values))
        keys = np.append(ranks, np.nan)[codes]
    else:
        keys = read_cells(column, form).values
    groups = _groups(keys)
    if not groups:
        raise ParameterError(f"by: {name} has no values; name another column")
    if not by.period and len(groups) > max(len(keys) / 3, 1):
        hint = f"add a period, as in by='{name}:day'" if form is Form.TIMES else "name another"
        raise ParameterError(
            f"by: {name} makes {len(groups):,} batches of {len(keys):,} rows; {hint}"
        )
    require_rows(map(len, groups))
    return [groups[at] for at in chosen(len(groups), most, latest=most // 2)]


def require_rows(sizes: Iterable[int]) -> None:
    """Refuse a history of which nothing could be kept."""
    if max(sizes) < FEWEST_ROWS:
        raise ParameterError(
            f"no batch of the history has {FEWEST_ROWS} rows, and a summary of fewer would show "
            "them; use longer batches, such as weeks"
        )


def chosen(count: int, most: int, latest: int) -> list[int]:
    """At most `most` of `count` places: the latest few, and a seeded sample of the others."""
    if count <= most:
        return list(range(count))
    earlier = generator(0).choice(count - latest, most - latest, replace=False)
    return [*sorted(earlier.tolist()), *range(count - latest, count)]


def runs_by_time(times: Iterable[Cells]) -> list[Array]:
    """The rows of each day, or of the shortest period that has enough rows; none if none has.

    Of several time columns, that with the shortest span is the likeliest to say when a row came.
    """
    known = [(cells.values, cells.values[np.isfinite(cells.values)]) for cells in times]
    filled = [(seconds, finite) for seconds, finite in known if len(finite) > 0.9 * len(seconds)]
    filled.sort(key=lambda pair: float(np.ptp(np.quantile(pair[1], [0.05, 0.95]))))
    for seconds, _ in filled:
        for period in (*PERIODS[1:], "hour"):
            numbers = _period_numbers(seconds, period)
            _, sizes = np.unique(numbers[numbers == numbers], return_counts=True)
            if len(sizes) >= _FEWEST_RUNS and np.median(sizes) >= _ROWS_OF_A_RUN:
                return _groups(numbers)
    return []
