"""Partitions that come one after another in this process, and are worked on by threads."""

import copy
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

from prepchecks.engines.partitioned import Partitions
from prepchecks.engines.passes import Pass, Summaries
from prepchecks.engines.tables import Part
from prepchecks.labels import Label
from prepchecks.parallel import thread_count
from prepchecks.progress import report_step

_CELLS, _LEAST_ROWS, _MOST_ROWS = 1 << 22, 1 << 12, 1 << 17
_HELD_PARTITIONS = 4
_ROWS_BETWEEN_REPORTS = 1_000_000


def partition_rows(n_columns: int) -> int:
    """The most rows in a partition: about 32 MB of numbers, unless the table is very wide."""
    return min(max(_CELLS // max(n_columns, 1), _LEAST_ROWS), _MOST_ROWS)


class Stream(Partitions):
    """A source that gives its partitions in the same order each time that it is read."""

    local = True
    _joins = False

    @abstractmethod
    def frames(self, labels: set[Label] | None) -> Iterable[Any]:
        """Each partition as the engine's frame, with these columns at least; one or more."""

    @abstractmethod
    def open(self, frame: Any, start: int) -> Part:
        """One of the `frames` as a partition."""

    @abstractmethod
    def join(self, frames: list[Any]) -> Any:
        """Consecutive `frames` as one."""

    def in_one_piece(self) -> Partitions:
        whole = copy.copy(self)
        whole.lengths, whole.waiting, whole._joins = [], [], True
        return whole

    def run(self, work: Pass) -> Summaries:
        return work.merge_all(self.mapped(work.run, work.source_labels()))

    def mapped[R](
        self, work: Callable[[Part, int], R], labels: set[Label] | None = None
    ) -> Iterator[R]:
        """The result for each partition in turn. Only a few are in memory at once."""
        threads = thread_count()

        def one(item: tuple[Any, int]) -> R:
            return work(self.open(*item), item[1])

        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(one, self._numbered(labels), buffersize=threads)

    def _numbered(self, labels: set[Label] | None) -> Iterator[tuple[Any, int]]:
        start, total = 0, f" of {sum(self.lengths):,}" if self.lengths else ""
        frames = self.frames(labels)
        for frame in [self.join(list(frames))] if self._joins else frames:
            yield frame, start
            end = start + len(frame)
            if end // _ROWS_BETWEEN_REPORTS > start // _ROWS_BETWEEN_REPORTS:
                report_step(f"read {end:,}{total} rows")
            start = end


def few_or_all[T](partitions: Iterable[T]) -> list[T] | Iterator[T]:
    """A list if there are few enough to hold in memory, and else all of them, the rest unread."""
    rest = iter(partitions)
    first = deque(islice(rest, _HELD_PARTITIONS + 1))
    if len(first) <= _HELD_PARTITIONS:
        return list(first)
    return chain((first.popleft() for _ in range(len(first))), rest)
