"""The Dask adapter: each partition is opened as a pandas frame, on the user's own scheduler."""

import operator
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from itertools import accumulate, count
from typing import Any, cast

import numpy as np
import pandas as pd
from dask.base import get_scheduler
from dask.dataframe import from_map
from dask.dataframe.utils import clear_known_categories
from dask.task_spec import Task, TaskRef
from numpy.typing import NDArray

from prepchecks.engines.base import Array, Column, Kind, Part, Table
from prepchecks.engines.buffers import BufferPool
from prepchecks.engines.cached_reads import decoded_once
from prepchecks.engines.pandas import open_pandas
from prepchecks.engines.pandas_columns import PandasColumn, PartitionColumn
from prepchecks.engines.pandas_types import ColumnType, common_type
from prepchecks.labels import Label
from prepchecks.parallel import one_thread

_FAN_IN = 4


@dataclass(frozen=True)
class _Task:
    """What happens to one partition: it is opened and edited, and `finish` makes the result."""

    changes: tuple[Callable[[Part], Part], ...]
    finish: Callable[[Part], Any]
    labels_repeat: bool
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __dask_tokenize__(self) -> str:
        return self.token

    def run(self, frame: pd.DataFrame, start: int = 0) -> tuple[list[int], Any]:
        """The edited partition's length, in a list to join with the others', and the result."""
        with one_thread():  # Dask has a task for each core already
            part = open_pandas(frame, column=PartitionColumn)
            part = replace(part, start=start, whole=False, labels_repeat=self.labels_repeat)
            for change in self.changes:
                part = change(part)
            return [part.n_rows], self.finish(part)


def _run(frame: pd.DataFrame, task: _Task, start: Any = None) -> Any:
    return task.run(frame, 0 if start is None else int(start.iloc[0]))[1]


def _as_series(start: int) -> Any:
    return pd.Series([start])


def _merge_all[S](merge: Callable[[S, S], S], *found: tuple[list[int], S]) -> tuple[list[int], S]:
    return [n for lengths, _ in found for n in lengths], reduce(merge, (s for _, s in found))


class _Partitions:
    """The user's frame, and what is known about it whatever the edits."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        self.lengths: list[int] = []
        self.positioned = self.labels_repeat = False
        # Dask has no public way to get the empty pandas frame that describes the partitions.
        self.empty: pd.DataFrame = frame._meta

    @cached_property
    def optimised(self) -> Any:
        """The frame for all passes. Its partitions stay as they are, whatever is built on it.

        Dask joins small reads only once a step follows them, so one that does nothing is added.
        """
        return self.frame.map_partitions(_given, meta=self.empty, enforce_metadata=False).optimize()

    @cached_property
    def graph(self) -> tuple[dict[Any, Any], list[Any]]:
        """The tasks that make the partitions, and their keys."""
        return dict(self.optimised.__dask_graph__()), self.optimised.__dask_keys__()

    @property
    def starts(self) -> list[int] | None:
        return [0, *accumulate(self.lengths)] if self.lengths else None


class DaskTable:
    """A Dask DataFrame with a list of edits, which each pass applies again.

    Args:
        source: The frame.
        changes: The edits.
        lengths: The rows in each partition, once known; shared by tables with the same rows.
    """

    partitioned = True

    def __init__(
        self,
        source: _Partitions,
        changes: tuple[Callable[[Part], Part], ...],
        lengths: list[int],
    ) -> None:
        self._source, self._changes, self._lengths = source, changes, lengths

    def _task(self, finish: Callable[[Part], Any]) -> _Task:
        return _Task(self._changes, finish, self._source.labels_repeat)

    @cached_property
    def columns(self) -> Mapping[Label, Column]:
        empty: Part = _run(self._source.empty, self._task(_given))
        return empty.columns

    @property
    def counted(self) -> bool:
        return bool(self._lengths)

    @property
    def n_rows(self) -> int:
        if not self.counted:
            self.reduce(lambda part: 0, operator.add)
        return sum(self._lengths)

    def surveyed(self) -> Table:
        labels = [label for label, column in self.columns.items() if _undeclared(column)]
        if not labels:
            return self
        found = self.reduce(partial(_types, labels), operator.or_)
        types = {
            label: common_type([held for at, held in found if at == place])
            for place, label in enumerate(labels)
        }
        return self.edit(partial(_declare, types), same_rows=True)

    def positioned(self) -> Table:
        source = self._source
        if not source.positioned:
            unedited = DaskTable(source, (), source.lengths)
            source.labels_repeat = unedited.reduce(_label_hashes, _all_distinct) is None
            source.positioned = True
        return self

    def reduce[S](self, summarise: Callable[[Part], S], merge: Callable[[S, S], S]) -> S:
        graph, keys = self._source.graph
        task, graph = self._task(summarise), dict(graph)
        names = ((f"prepchecks-{task.token}", at) for at in count())

        def add(function: Any, *arguments: Any) -> TaskRef:
            key = next(names)
            graph[key] = Task(key, function, *arguments)
            return TaskRef(key)

        # As nodes of their own these are sent once, and not with every task.
        work, merger = add(_given, task), add(_given, merge)
        starts = self._source.starts or [0] * len(keys)
        level = [add(_Task.run, work, TaskRef(key), starts[at]) for at, key in enumerate(keys)]
        while len(level) > 1:
            groups = range(0, len(level), _FAN_IN)
            level = [add(_merge_all, merger, *level[at : at + _FAN_IN]) for at in groups]
        # `dask.compute` would optimise the graph again in every pass. The undocumented
        # `get_scheduler` gives the scheduler or client that it would use.
        scheduler = get_scheduler(collections=[self._source.frame])
        self._lengths[:], summary = scheduler(graph, [level[0].key])[0]
        return cast("S", summary)

    def edit(self, change: Callable[[Part], Part], *, same_rows: bool = False) -> Table:
        changes = (*self._changes, change)
        return DaskTable(self._source, changes, self._lengths if same_rows else [])

    def gather(self, labels: Sequence[Label], rows: NDArray[np.intp] | None) -> Part:
        offsets = [0, *accumulate(self._lengths)]
        # Empty partitions share their start with the next, which is the one that counts.
        offset_of = dict(zip(self._source.starts or (), offsets, strict=True))
        pieces = self.reduce(partial(_pick, labels, rows, offset_of), operator.add)
        pieces = [piece for piece in pieces if piece[0]] or pieces[:1]
        columns: dict[Label, Column] = {}
        for at, label in enumerate(labels):
            known = self.columns[label]
            joined = _joined([arrays[at] for _, arrays in pieces])
            columns[label] = PandasColumn(joined, (known.kind, known.dtype))
        return Part(open_pandas(self._source.empty, ()).source, columns, sum(n for n, _ in pieces))

    def export(self, make: Callable[[Part], Any] = Part.export) -> Any:
        frame, task, starts = self._source.frame, self._task(make), []
        if self._source.positioned:
            # A partition's number changes when the user selects partitions. A series with each
            # partition's start does not, because Dask selects from it too.
            frame, numbers = self._source.optimised, (self._source.starts or [])[:-1]
            starts = [from_map(_as_series, numbers, meta=_as_series(0)[:0])]
        meta = _run(self._source.empty, task)
        unknown = [
            c for c, dtype in meta.dtypes.items() if len(getattr(dtype, "categories", "?")) == 0
        ]
        # This helper is undocumented. `cat.as_unknown` would add a step for each column.
        meta = clear_known_categories(meta, cols=unknown, index=False) if unknown else meta
        # Columns are dropped within the task. Dask would push `frame[kept]` into the user's graph,
        # where it can change which rows are left.
        made = frame.map_partitions(_run, task, *starts, meta=meta, enforce_metadata=False)
        same_index = meta.index.dtype == self._source.empty.index.dtype
        return made if same_index else made.clear_divisions()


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


def _joined(arrays: list[Any]) -> Any:
    if all(isinstance(a, np.ndarray) and a.dtype == arrays[0].dtype for a in arrays):
        return np.concatenate(arrays)
    series = [pd.Series(array, dtype=array.dtype, copy=False) for array in arrays]
    return PandasColumn.of(pd.concat(series, ignore_index=True)).array


def _pick(
    labels: Sequence[Label], rows: NDArray[np.intp] | None, offset_of: Mapping[int, int], part: Part
) -> list[tuple[int, list[Any]]]:
    local = np.arange(part.n_rows)
    if rows is not None:
        offset = offset_of[part.start]
        local = rows[slice(*rows.searchsorted([offset, offset + part.n_rows]))] - offset
    stored: list[Any] = [part.columns[label].take(local).stored() for label in labels]
    return [(len(local), [column.array for column in stored])]


def open_dask(frame: Any) -> Table:
    """A Dask DataFrame as a table. Nothing is computed."""
    source = _Partitions(frame)
    return DaskTable(source, (), source.lengths)
