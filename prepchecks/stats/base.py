"""What a column statistic is, and the one pass that measures any number of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any, ClassVar

from prepchecks.engines.base import CHUNK_ROWS, Column
from prepchecks.engines.blocks import in_blocks
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label
from prepchecks.parallel import each


class Statistic[S, R](ABC):
    """Summarise a column's rows, merge summaries, and finish the whole column's summary.

    Subclass it as a frozen dataclass: equal statistics share their result within a call.
    """

    chunked: ClassVar[bool] = True
    """Whether a long column in memory is also summarised piece by piece, to stay in cache."""

    weight: ClassVar[float] = 1
    """The cost of one row, where counting it costs 1. It decides when threads are used."""

    @abstractmethod
    def summarise(self, column: Column) -> S:
        """The summary of some consecutive rows, which may be none."""

    @abstractmethod
    def merge(self, first: S, second: S) -> S:
        """The summary of the rows of `first` followed by those of `second`."""

    def locate(self, summary: S, part: Part) -> S:
        """Turn the row positions in a partition's summary into the user's row labels."""
        return summary

    def finish(self, summary: S) -> R:
        """The result; by default the summary itself."""
        return summary  # type: ignore[return-value]


class BlockStatistic[S, R](Statistic[S, R]):
    """A statistic that summarises several columns in each NumPy call; see `Block`."""

    @classmethod
    @abstractmethod
    def summarise_all(cls, statistics: Sequence[Any], columns: Sequence[Column]) -> list[S]:
        """One summary for each column. They share a dtype, and none may affect another's."""

    def summarise(self, column: Column) -> S:
        return self.summarise_all([self], [column])[0]


type Measure = Callable[[Mapping[Label, Statistic[Any, Any]]], dict[Label, Any]]
"""`measure` for one table."""


def measure[R](table: Table, by_label: Mapping[Label, Statistic[Any, R]]) -> dict[Label, R]:
    """Measure a statistic of one class for each of these columns, in a single pass."""
    return measure_later(table, by_label)() if by_label else {}


def measure_later[R](
    table: Table, by_label: Mapping[Label, Statistic[Any, R]]
) -> Callable[[], dict[Label, R]]:
    """A function that gives what `measure` gives. The work joins the table's next pass."""
    labels, statistics = list(by_label), list(by_label.values())
    # In memory, each summary is finished straight away, so that large ones never pile up.
    summarise = partial(_summarise, labels, statistics, not table.partitioned)
    summaries = table.reduce_later(summarise, partial(_merge, statistics), labels)

    def results() -> dict[Label, R]:
        found = summaries()
        if table.partitioned:
            found = [one.finish(summary) for one, summary in zip(statistics, found, strict=True)]
        return dict(zip(labels, found, strict=True))

    return results


_Statistics = list[Statistic[Any, Any]]


def _summarise(labels: list[Label], statistics: _Statistics, whole: bool, part: Part) -> list[Any]:
    columns, first = [part.columns[label] for label in labels], statistics[0]
    in_chunks = first.chunked and part.n_rows > CHUNK_ROWS

    def completed(statistic: Statistic[Any, Any], summary: Any) -> Any:
        summary = statistic.locate(summary, part)
        return statistic.finish(summary) if whole else summary

    def one(at: int) -> Any:
        statistic, column = statistics[at], columns[at]
        if not in_chunks:
            return completed(statistic, statistic.summarise(column))
        return completed(
            statistic, reduce(statistic.merge, map(statistic.summarise, column.chunks()))
        )

    if in_chunks or not isinstance(first, BlockStatistic):
        return each(one, range(len(columns)), rows=int(part.n_rows * first.weight))

    def several(places: list[int]) -> list[Any]:
        chosen = [statistics[at] for at in places]
        return list(
            map(
                completed,
                chosen,
                first.summarise_all(chosen, [columns[at] for at in places]),
                strict=False,
            )
        )

    return in_blocks(several, columns, part.n_rows, first.weight)


def _merge(statistics: _Statistics, first: list[Any], second: list[Any]) -> list[Any]:
    return [one.merge(a, b) for one, a, b in zip(statistics, first, second, strict=True)]
