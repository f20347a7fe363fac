"""The Spark adapter: the executors summarise their partitions, and only summaries come back."""

import operator
import pickle
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import pyarrow
from pyspark.errors import PySparkTypeError
from pyspark.sql import functions
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructField, StructType

from prepchecks.engines.arrow_tables import open_arrow
from prepchecks.engines.partitioned import PartitionedTable, Partitions
from prepchecks.engines.passes import Job, Pass, Summaries
from prepchecks.engines.record_batches import result_schema, types_seen
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import show

_NUMBER = "prepchecks_partition"
_SUMMARY = "first int, numbers array<int>, summary binary"
_FAN_IN = 32


class _Cuts(NamedTuple):
    """What an executor has to know of the whole frame.

    Attributes:
        names: The names of the columns.
        starts: The position of each partition's first row, by Spark's number of the partition.
        lengths: The rows in each, if the work relies on each row's staying in its partition.
    """

    names: list[str]
    starts: Mapping[int, int]
    lengths: Mapping[int, int] | None


class _SparkPartitions(Partitions):
    """A summary is a row of a query's result, so a task that Spark repeats is counted once."""

    ordered = False

    def __init__(self, frame: Any) -> None:
        super().__init__()
        self.frame = frame
        self.schema = pyarrow.schema([_arrow_field(field) for field in frame.schema])
        self.numbers: list[int] = []  # Spark's numbers of the partitions that have rows

    def empty(self) -> Part:
        return open_arrow(self.schema.empty_table())

    def _numbered(self) -> Any:
        """Each row with its partition's number, which holds whatever is built on the frame."""
        # `mapInArrow` cannot look up a name that has a dot, or that differs from another by case.
        frame = self.frame.toDF(*(f"column_{at}" for at in range(len(self.schema))))
        # This sample keeps every row. Without it Spark numbers the rows of a frame that was made
        # from local data on the driver, and gives them all 0.
        return frame.sample(1.0, seed=0).withColumn(_NUMBER, functions.spark_partition_id())

    def _cuts(self) -> _Cuts:
        starts = dict(zip(self.numbers, self.starts, strict=False))
        lengths = dict(zip(self.numbers, self.lengths, strict=False))
        return _Cuts(self.schema.names, starts, lengths if self.fixed and lengths else None)

    def run(self, work: Pass) -> Summaries:
        # Every column is read: with fewer, Spark may plan other partitions for the same query.
        found = self._numbered().mapInArrow(partial(_summarise, work, self._cuts()), _SUMMARY)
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
        made = StructType([self._spark_field(field) for field in schema])
        make = partial(_make, work, self._cuts(), to_arrow_schema(made, timezone="UTC"))
        return self._numbered().mapInArrow(make, made)

    def _spark_field(self, field: Any) -> StructField:
        """A column that no repair has converted gets its type back, such as a vector's."""
        if field.name in self.schema.names and self.schema.field(field.name).type == field.type:
            given = self.frame.schema[field.name]
            return StructField(field.name, given.dataType, field.nullable, given.metadata)
        return from_arrow_schema(pyarrow.schema([field]), prefer_timestamp_ntz=True)[0]

    def _result_types(self, work: Pass) -> list[Any]:
        (job,) = work.jobs
        describing = Job(job.edits, lambda part: [types_seen(job.summarise(part))], operator.add)
        (found,) = self.run(Pass([describing]))
        return found.value if found else []


def _arrow_field(field: StructField) -> Any:
    try:
        return to_arrow_schema(StructType([field]), timezone="UTC").field(0)
    except PySparkTypeError as error:
        raise PrepchecksError(
            f"{show(field.name)}: Spark cannot hand its type, {field.dataType.simpleString()}, "
            "to Python as Arrow; cast the column or drop it"
        ) from error


def _partitions(batches: Iterable[Any], names: list[str]) -> Iterator[tuple[int, Any]]:
    """Each partition whole, since its rows need not come in the same order twice."""
    filled = (batch for batch in batches if batch.num_rows)
    for number, group in groupby(filled, lambda batch: batch[_NUMBER][0].as_py()):
        table = pyarrow.Table.from_batches(list(group))
        yield number, table.drop_columns(_NUMBER).rename_columns(names)


def _open(cuts: _Cuts, number: int, table: Any) -> tuple[Part, int]:
    if cuts.lengths is not None and cuts.lengths.get(number) != table.num_rows:
        raise PrepchecksError(
            "Spark has cut the frame into other partitions than before, as it does with a sorted "
            "one, and a repair goes by the rows' places; call persist() on it first, or sort it "
            "afterwards"
        )
    start = cuts.starts.get(number, 0)
    return open_arrow(table, start), start


def _row(numbers: list[int], found: Summaries | PrepchecksError) -> Any:
    types = {"first": pyarrow.int32(), "numbers": pyarrow.list_(pyarrow.int32())}
    row = {"first": numbers[0], "numbers": numbers, "summary": pickle.dumps(found)}
    return pyarrow.Table.from_pylist([row], pyarrow.schema(types | {"summary": pyarrow.binary()}))


def _summarise(work: Pass, cuts: _Cuts, batches: Iterable[Any]) -> Iterator[Any]:
    for number, table in _partitions(batches, cuts.names):
        try:
            yield from _row([number], work.run(*_open(cuts, number, table))).to_batches()
        except PrepchecksError as error:  # Spark would retry the task, and wrap the message
            yield from _row([number], error).to_batches()


def _merge(work: Pass, rows: Any) -> Any:
    rows = rows.sort_by("first")
    return _row(rows["first"].to_pylist(), _merged(work, rows["summary"].to_pylist()))


def _merged(work: Pass, pickled: Iterable[bytes]) -> Summaries | PrepchecksError:
    found = [pickle.loads(summary) for summary in pickled]
    errors = [error for error in found if isinstance(error, PrepchecksError)]
    return errors[0] if errors else work.merge_all(found)


def _make(work: Pass, cuts: _Cuts, schema: Any, batches: Any) -> Iterator[Any]:
    for number, table in _partitions(batches, cuts.names):
        yield from work.result(*_open(cuts, number, table)).cast(schema).to_batches()


def open_spark(frame: Any) -> Table:
    """A Spark DataFrame as a table. Nothing is computed."""
    if frame.isStreaming:
        raise PrepchecksError(
            "a streaming frame has no end, and the rules judge a whole table; "
            "pass each of its batches, with writeStream.foreachBatch"
        )
    return PartitionedTable(_SparkPartitions(frame))
