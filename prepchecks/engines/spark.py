"""The Spark adapter: the executors summarise their partitions, and only summaries come back."""

import operator
import pickle
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby
from typing import Any

import pyarrow
from pyspark.sql import functions
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from prepchecks.engines.arrow_tables import open_arrow
from prepchecks.engines.partitioned import PartitionedTable, Partitions
from prepchecks.engines.passes import Job, Pass, Summaries
from prepchecks.engines.record_batches import result_schema, types_seen
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError

_NUMBER = "prepchecks_partition"
_SUMMARY = "first int, numbers array<int>, summary binary"
_FAN_IN = 32


class _SparkPartitions(Partitions):
    """A summary is a row of a query's result, so a task that Spark repeats is counted once."""

    ordered = False

    def __init__(self, frame: Any) -> None:
        super().__init__()
        self.frame = frame
        self.schema = to_arrow_schema(frame.schema, timezone="UTC")
        self.numbers: list[int] = []  # Spark's numbers of the partitions that have rows

    def empty(self) -> Part:
        return open_arrow(self.schema.empty_table())

    def _numbered(self) -> Any:
        """Each row with its partition's number, which holds whatever is built on the frame."""
        return self.frame.withColumn(_NUMBER, functions.spark_partition_id())

    def _starts(self) -> dict[int, int]:
        return dict(zip(self.numbers, self.starts, strict=False))

    def run(self, work: Pass) -> Summaries:
        # Every column is read: with fewer, Spark may plan other partitions for the same query.
        found = self._numbered().mapInArrow(partial(_summarise, work, self._starts()), _SUMMARY)
        if not self.numbers or len(self.numbers) > _FAN_IN:
            groups = found.groupBy(functions.floor(functions.col("first") / _FAN_IN))
            found = groups.applyInArrow(lambda rows: _merge(work, rows), _SUMMARY)
        rows = sorted(found.collect())
        self.numbers = [number for row in rows for number in row.numbers]
        merged = _merged(work, [row.summary for row in rows]) if rows else work.run(self.empty())
        if isinstance(merged, PrepchecksError):
            raise merged
        return merged

    def export(self, work: Pass) -> Any:
        schema = result_schema(self.schema, work, partial(self._result_types, work))
        made = from_arrow_schema(schema, prefer_timestamp_ntz=True)
        make = partial(_make, work, self._starts(), to_arrow_schema(made, timezone="UTC"))
        return self._numbered().mapInArrow(make, made)

    def _result_types(self, work: Pass) -> list[Any]:
        (job,) = work.jobs
        describing = Job(job.edits, lambda part: [types_seen(job.summarise(part))], operator.add)
        (found,) = self.run(Pass([describing]))
        return found.value if found else []


def _partitions(
    batches: Iterable[Any], starts: Mapping[int, int]
) -> Iterator[tuple[int, Part, int]]:
    """Each partition whole, since its rows need not come in the same order twice."""
    filled = (batch for batch in batches if batch.num_rows)
    for number, group in groupby(filled, lambda batch: batch[_NUMBER][0].as_py()):
        table = pyarrow.Table.from_batches(list(group)).drop_columns(_NUMBER)
        start = starts.get(number, 0)
        yield number, open_arrow(table, start), start


def _row(numbers: list[int], found: Summaries | PrepchecksError) -> Any:
    types = {"first": pyarrow.int32(), "numbers": pyarrow.list_(pyarrow.int32())}
    row = {"first": numbers[0], "numbers": numbers, "summary": pickle.dumps(found)}
    return pyarrow.Table.from_pylist([row], pyarrow.schema(types | {"summary": pyarrow.binary()}))


def _summarise(work: Pass, starts: Mapping[int, int], batches: Iterable[Any]) -> Iterator[Any]:
    for number, part, start in _partitions(batches, starts):
        try:
            yield from _row([number], work.run(part, start)).to_batches()
        except PrepchecksError as error:  # Spark would retry the task, and wrap the message
            yield from _row([number], error).to_batches()


def _merge(work: Pass, rows: Any) -> Any:
    rows = rows.sort_by("first")
    return _row(rows["first"].to_pylist(), _merged(work, rows["summary"].to_pylist()))


def _merged(work: Pass, pickled: Iterable[bytes]) -> Summaries | PrepchecksError:
    found = [pickle.loads(summary) for summary in pickled]
    errors = [error for error in found if isinstance(error, PrepchecksError)]
    return errors[0] if errors else work.merge_all(found)


def _make(work: Pass, starts: Mapping[int, int], schema: Any, batches: Any) -> Iterator[Any]:
    for _, part, start in _partitions(batches, starts):
        yield from work.result(part, start).cast(schema).to_batches()


def open_spark(frame: Any) -> Table:
    """A Spark DataFrame as a table. Nothing is computed."""
    return PartitionedTable(_SparkPartitions(frame))
