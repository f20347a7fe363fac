"""A table in partitions, on any engine: each pass reads them again and applies the edits anew."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prepchecks.engines.base import Column, Stored
from prepchecks.engines.passes import Edit, Job, Pass, Summaries
from prepchecks.engines.tables import Needs, Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.parallel import one_blas_thread
from prepchecks.progress import report_step


class Partitions(ABC):
    """The user's data as an engine reads it, and what is known about it whatever the edits.

    Attributes:
        ordered: Whether the engine promises an order of rows.
        local: Whether the rows pass through this process anyway, and so may be gathered in it.
        lengths: The rows in each partition, once a pass has counted them.
        fixed: Whether some work relies on each row's staying in its partition. Spark, for one,
            cuts a sorted frame anew in each pass.
        waiting: The jobs that are to join the next pass.
    """

    ordered, local = True, False

    def __init__(self) -> None:
        self.lengths: list[int] = []
        self.positioned = self.fixed = self.labels_repeat = False
        self.waiting: list[_Request] = []
        self.n_passes = 0

    @property
    def starts(self) -> list[int]:
        """The position of each partition's first row; empty until they have been counted."""
        return [0, *accumulate(self.lengths)][:-1]

    @abstractmethod
    def empty(self) -> Part:
        """A partition without rows."""

    @abstractmethod
    def run(self, work: Pass) -> Summaries:
        """Run the pass on each partition, and merge the summaries in order."""

    @abstractmethod
    def export(self, work: Pass) -> Any:
        """The engine's frame whose partitions are the `result` of the pass on each of these."""

    def in_one_piece(self) -> Partitions:
        """The source as a single partition, if it is `local`."""
        return self

    def survey(self, table: Table) -> Table:
        """The table with the kinds of all its columns known."""
        return table

    def find_repeated_labels(self, table: Table) -> bool:
        """Whether any row label repeats in the unedited table. It may have no labels."""
        return False


class _Request:
    """A job whose result is worked out in the next pass, or when it is called for."""

    def __init__(self, source: Partitions, job: Job, lengths: list[int]) -> None:
        self.source, self.job, self.lengths = source, job, lengths
        self.result: list[Any] = []
        source.waiting.append(self)

    def __call__(self) -> Any:
        if not self.result:
            self._run_pass()
        return self.result[0]

    def _run_pass(self) -> None:
        source = self.source
        requests = [self, *(other for other in source.waiting if other is not self)]
        source.waiting.clear()
        source.n_passes += 1
        report_step(f"reading the table, pass {source.n_passes}")
        counting = Job((), _nothing, labels=())
        work = Pass([*(request.job for request in requests), counting], source.labels_repeat)
        with one_blas_thread():  # its threads would hold up those that work on partitions
            *found, counted = source.run(work)
        assert counted is not None
        before, now = source.lengths or counted.lengths, counted.lengths
        if sum(before) != sum(now) or (source.fixed and before != now):
            raise PrepchecksError(
                "the table's rows changed between two reads of it; write it to files or persist "
                "it first, so that every read gives the same rows in the same partitions"
            )
        source.lengths[:] = counted.lengths
        for request, summary in zip(requests, found, strict=True):
            if summary is not None:
                request.lengths[:] = summary.lengths
                request.result.append(summary.value)


def _nothing(part: Part) -> None:
    return None


class PartitionedTable:
    """A source with a list of edits.

    Args:
        source: The user's data.
        edits: The edits.
        lengths: The rows in each partition, once known; shared by tables with the same rows.
    """

    partitioned = True

    def __init__(
        self, source: Partitions, edits: tuple[Edit, ...] = (), lengths: list[int] | None = None
    ) -> None:
        self._source, self._edits = source, edits
        self._lengths = source.lengths if lengths is None else lengths
        self.ordered, self.local = source.ordered, source.local

    def _making(self, make: Callable[[Part], Any]) -> Pass:
        return Pass([Job(self._edits, make)], self._source.labels_repeat)

    @cached_property
    def _empty(self) -> Part:
        empty: Part = self._making(lambda part: part).result(self._source.empty())
        return empty

    @property
    def columns(self) -> Mapping[Label, Column]:
        return self._empty.columns

    @property
    def counted(self) -> bool:
        return bool(self._lengths)

    @property
    def n_rows(self) -> int:
        if not self.counted:
            _Request(self._source, Job(self._edits, _nothing, labels=()), self._lengths)()
        return sum(self._lengths)

    def surveyed(self) -> Table:
        return self._source.survey(self)

    def in_one_piece(self) -> Table:
        return (
            PartitionedTable(self._source.in_one_piece(), self._edits, []) if self.local else self
        )

    def positioned(self) -> Table:
        source = self._source
        if not source.positioned:
            unedited = PartitionedTable(source)
            source.labels_repeat = source.find_repeated_labels(unedited)
            unedited.n_rows  # noqa: B018 - counting the rows tells where each partition starts
            source.positioned = source.fixed = True
        return self

    def reduce[S](
        self,
        summarise: Callable[[Part], S],
        merge: Callable[[S, S], S],
        labels: Collection[Label] | None = None,
    ) -> S:
        return self.reduce_later(summarise, merge, labels)()

    def reduce_later[S](
        self,
        summarise: Callable[[Part], S],
        merge: Callable[[S, S], S],
        labels: Collection[Label] | None = None,
    ) -> Callable[[], S]:
        return _Request(self._source, Job(self._edits, summarise, merge, labels), self._lengths)

    def edit(
        self, change: Callable[[Part], Part], *, same_rows: bool = False, needs: Needs | None = None
    ) -> Table:
        edits = (*self._edits, Edit(change, needs))
        return PartitionedTable(self._source, edits, self._lengths if same_rows else [])

    def gather(self, labels: Sequence[Label], rows: NDArray[np.intp] | None) -> Part:
        return self.gather_later(labels, rows)()

    def gather_later(
        self, labels: Sequence[Label], rows: NDArray[np.intp] | None
    ) -> Callable[[], Part]:
        self._source.fixed |= rows is not None
        # Empty partitions share their start with the next, which is the one that counts.
        offsets = accumulate(self._lengths, initial=0)
        offset_of = dict(zip(self._source.starts, offsets, strict=False))
        pieces = self.reduce_later(partial(_pick, labels, rows, offset_of), operator.add, labels)
        return lambda: self._joined(labels, pieces())

    def _joined(self, labels: Sequence[Label], pieces: list[tuple[int, list[Stored]]]) -> Part:
        pieces = [piece for piece in pieces if piece[0]] or pieces[:1]
        columns = {
            label: pieces[0][1][at].joined([piece[at] for _, piece in pieces], self.columns[label])
            for at, label in enumerate(labels)
        }
        n_rows = sum(n for n, _ in pieces)
        return replace(self._empty, columns=columns, n_rows=n_rows, rows=None, whole=True)

    def export(self, make: Callable[[Part], Any] = Part.export, *, retypes: bool = False) -> Any:
        return self._source.export(replace(self._making(make), retypes=retypes))


def _pick(
    labels: Sequence[Label], rows: NDArray[np.intp] | None, offset_of: Mapping[int, int], part: Part
) -> list[tuple[int, list[Stored]]]:
    local = np.arange(part.n_rows)
    if rows is not None:
        offset = offset_of[part.start]
        local = rows[slice(*rows.searchsorted([offset, offset + part.n_rows]))] - offset
    return [(len(local), [part.columns[label].take(local).stored() for label in labels])]
