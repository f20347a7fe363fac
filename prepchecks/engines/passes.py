"""One pass over the partitions of a table, which does any number of jobs on each."""

import uuid
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

from prepchecks.engines.tables import Needs, Part
from prepchecks.labels import Label
from prepchecks.parallel import one_thread


@dataclass(frozen=True, eq=False)
class Edit:
    """A change to each partition, and the columns that it `needs` to give the wanted ones."""

    change: Callable[[Part], Part]
    needs: Needs | None


@dataclass(frozen=True, eq=False)
class Job:
    """Edit each partition and summarise it. The summary reads `labels`, or with `None` anything."""

    edits: tuple[Edit, ...]
    summarise: Callable[[Part], Any]
    merge: Callable[[Any, Any], Any] | None = None
    labels: Collection[Label] | None = None

    def source_labels(self) -> set[Label] | None:
        """The columns that have to be read from the source; `None` for all."""
        wanted = None if self.labels is None else set(self.labels)
        for edit in reversed(self.edits):
            wanted = None if wanted is None or edit.needs is None else edit.needs(wanted)
        return wanted


class Summary(NamedTuple):
    """A job's result for some consecutive partitions, with their lengths after its edits."""

    lengths: list[int]
    value: Any


type Summaries = list[Summary | None]


@dataclass(frozen=True, eq=False)
class Pass:
    """The jobs of one pass. An error in any but the first only leaves that job without a summary.

    The others were added in case their results are needed, so they must not end the call.
    """

    jobs: Sequence[Job]
    labels_repeat: bool = False
    retypes: bool = False  # as in `Table.export`
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __dask_tokenize__(self) -> str:
        return self.token

    def source_labels(self) -> set[Label] | None:
        """The columns that any of the jobs reads from the source; `None` for all."""
        needed = [job.source_labels() for job in self.jobs]
        return None if None in needed else set().union(*filter(None, needed))

    def run(self, part: Part, start: int = 0) -> Summaries:
        """Do the jobs on one partition, whose first row has this position in the table."""
        part = replace(part, start=start, whole=False, labels_repeat=self.labels_repeat)
        edited: dict[tuple[Edit, ...], Part] = {(): part}

        def after(edits: tuple[Edit, ...]) -> Part:
            for end in range(1, len(edits) + 1):
                if edits[:end] not in edited:
                    edited[edits[:end]] = edits[end - 1].change(edited[edits[: end - 1]])
            return edited[edits]

        found: Summaries = []
        with one_thread():  # each core has a partition already
            for job in self.jobs:
                try:
                    given = after(job.edits)
                    found.append(Summary([given.n_rows], job.summarise(given)))
                except Exception:
                    if not found:
                        raise
                    found.append(None)
        return found

    def result(self, part: Part, start: int = 0) -> Any:
        """What the first job makes of one partition."""
        first = self.run(part, start)[0]
        assert first is not None
        return first.value

    def merge(self, first: Summaries, second: Summaries) -> Summaries:
        """The summaries of the partitions of `first` followed by those of `second`."""
        return [
            Summary(a.lengths + b.lengths, job.merge and job.merge(a.value, b.value))
            if a and b
            else None
            for job, a, b in zip(self.jobs, first, second, strict=True)
        ]

    def merge_all(self, found: Iterable[Summaries]) -> Summaries:
        """The summaries of consecutive partitions, merged as they come."""
        return reduce(self.merge, found)
