"""The Dask adapter: each partition is opened as a pandas frame, on the user's own scheduler."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from dask.base import get_scheduler
from dask.dataframe import from_map
from dask.dataframe.utils import clear_known_categories
from dask.task_spec import Task, TaskRef

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.buffers import BufferPool
from prepchecks.engines.cached_reads import decoded_once
from prepchecks.engines.pandas import open_pandas
from prepchecks.engines.pandas_columns import PandasColumn, PartitionColumn
from prepchecks.engines.pandas_types import ColumnType, common_type
from prepchecks.engines.partitioned import PartitionedTable, Partitions
from prepchecks.engines.passes import Pass, Summaries
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label

_FAN_IN = 4


def _open(frame: pd.DataFrame) -> Part:
    return open_pandas(frame, column=PartitionColumn)


def _summarise(work: Pass, frame: pd.DataFrame, start: int) -> Summaries:
    return work.run(_open(frame), start)


def _merge(work: Pass, *found: Summaries) -> Summaries:
    return work.merge_all(found)


def _make(frame: pd.DataFrame, work: Pass, start: Any = None) -> Any:
    return work.result(_open(frame), 0 if start is None else int(start.iloc[0]))


def _as_series(start: int) -> Any:
    return pd.Series([start])


class _DaskPartitions(Partitions):
    """Every pass reads all columns.

    Dask would push a selection of columns into the user's graph, where it can change which rows
    are left.
    """

    def __init__(self, frame: Any) -> None:
        super().__init__()
        self.frame = frame
        # Dask has no public way to get the empty pandas frame that describes the partitions.
        self.meta: pd.DataFrame = frame._meta

    @cached_property
    def optimised(self) -> Any:
        """The frame for all passes. Its partitions stay as they are, whatever is built on it.

        Dask joins small reads only once a step follows them, so one that does nothing is added.
        """
        return self.frame.map_partitions(_given, meta=self.meta, enforce_metadata=False).optimize()

    @cached_property
    def graph(self) -> tuple[dict[Any, Any], list[Any]]:
        """The tasks that make the partitions, and their keys."""
        return dict(self.optimised.__dask_graph__()), self.optimised.__dask_keys__()

    def empty(self) -> Part:
        return _open(self.meta)

    def survey(self, table: Table) -> Table:
        labels = [label for label, column in table.columns.items() if _undeclared(column)]
        if not labels:
            return table
        found = table.reduce(partial(_types, labels), operator.or_)
        types = {
            label: common_type([held for at, held in found if at == place])
            for place, label in enumerate(labels)
        }
        return table.edit(partial(_declare, types), same_rows=True)

    def find_repeated_labels(self, table: Table) -> bool:
        return table.reduce(_label_hashes, _all_distinct) is None

    def run(self, work: Pass) -> Summaries:
        graph, keys = dict(self.graph[0]), self.graph[1]
        names = ((f"prepchecks-{work.token}", at) for at in count())

        def add(function: Any, *arguments: Any) -> TaskRef:
            key = next(names)
            graph[key] = Task(key, function, *arguments)
            return TaskRef(key)

        jobs = add(_given, work)  # as a node of its own it is sent once, and not with every task
        starts = self.starts or [0] * len(keys)
        level = [add(_summarise, jobs, TaskRef(key), starts[at]) for at, key in enumerate(keys)]
        while len(level) > 1:
            groups = range(0, len(level), _FAN_IN)
            level = [add(_merge, jobs, *level[at : at + _FAN_IN]) for at in groups]
        # `dask.compute` would optimise the graph again in every pass. The undocumented
        # `get_scheduler` gives the scheduler or client that it would use.
        found: Summaries = get_scheduler(collections=[self.frame])(graph, [level[0].key])[0]
        return found

    def export(self, work: Pass) -> Any:
        frame, starts = self.frame, []
        if self.positioned:
            # A partition's number changes when the user selects partitions. A series with each
            # partition's start does not, because Dask selects from it too.
            frame = self.optimised
            starts = [from_map(_as_series, self.starts, meta=_as_series(0)[:0])]
        meta = _make(self.meta, work)
        unknown = [
            c for c, dtype in meta.dtypes.items() if len(getattr(dtype, "categories", "?")) == 0
        ]
        # This helper is undocumented. `cat.as_unknown` would add a step for each column.
        meta = clear_known_categories(meta, cols=unknown, index=False) if unknown else meta
        made = frame.map_partitions(_make, work, *starts, meta=meta, enforce_metadata=False)
        return made if meta.index.dtype == self.meta.index.dtype else made.clear_divisions()


def _given[S](value: S) -> S:
    return value


def _label_hashes(part: Part) -> Array | None:
    """The hashes of a partition's row labels; `None` if some labels repeat."""
    index = part.source.native().index
    return pd.util.hash_pandas_object(index).to_numpy() if index.is_unique else None


def _all_distinct(first: Array | None, second: Array | None) -> Array | None:
    if first is None or second is None:
        return None
    both = np.sort(np.concatenate([first, second]), kind="stable")
    return None if (both[1:] == both[:-1]).any() else both


def _undeclared(column: Column) -> bool:
    """Whether the frame says only that the column holds objects."""
    if column.kind is not Kind.TEXT:
        return False
    stored = column.stored()
    return isinstance(stored, PandasColumn) and stored.holds_objects and not stored.declared


def _types(labels: Sequence[Label], part: Part) -> set[tuple[int, ColumnType]]:
    columns = enumerate(part.columns[label] for label in labels)
    return {(at, (c.kind, c.dtype)) for at, c in columns if not c.missing().all()}


def _declare(types: Mapping[Label, ColumnType], part: Part) -> Part:
    """Give every partition the types of the whole, whichever values it happens to hold."""
    columns = dict(part.columns)
    for label, known in types.items():
        stored: Any = columns[label].stored()
        if stored.holds_objects:
            columns[label] = decoded_once(PartitionColumn(stored.array, known), BufferPool(0))
    return replace(part, columns=columns)


def open_dask(frame: Any) -> Table:
    """A Dask DataFrame as a table. Nothing is computed."""
    return PartitionedTable(_DaskPartitions(frame))
