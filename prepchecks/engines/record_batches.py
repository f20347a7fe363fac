"""The engine over Arrow record batches that can be read again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow

from prepchecks.engines.arrow_tables import open_arrow
from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.partitioned import PartitionedTable
from prepchecks.engines.passes import Pass
from prepchecks.engines.streams import Stream, few_or_all, partition_rows
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label

type Reader = Callable[[list[str] | None], Iterable[Any]]

_FEW_FILES, _SMALL_BYTES = 64, 1 << 26


class RecordBatches:
    """Arrow record batches that are worked out anew each time that they are read.

    This is what `fix` and `plan.apply` give for a data set, and they take one too. Any library
    that takes an Arrow stream takes it, such as `pyarrow.dataset.write_dataset`.

    Args:
        schema: The Arrow schema.
        read: Gives the same batches or tables in the same order at each call. Its argument is the
            columns that are needed, or `None` for all; it may give others too.
        first_row: The number by which messages call the first row.
    """

    def __init__(self, schema: Any, read: Reader, first_row: int = 0) -> None:
        self.schema, self.read, self.first_row = schema, read, first_row

    def __repr__(self) -> str:
        return f"RecordBatches({', '.join(self.schema.names)})"

    def to_batches(self) -> Iterator[Any]:
        """Each record batch in turn."""
        for piece in self.read(None):
            yield from pyarrow.table(piece).to_batches()

    def to_reader(self) -> Any:
        """A `pyarrow.RecordBatchReader` that starts at the first batch."""
        return pyarrow.RecordBatchReader.from_batches(self.schema, self.to_batches())

    def to_table(self) -> Any:
        """All rows in memory, as a `pyarrow.Table`."""
        return pyarrow.Table.from_batches(self.to_batches(), self.schema)

    def count_rows(self) -> int:
        """The number of rows, for which the batches are read."""
        return sum(piece.num_rows for piece in self.read([]))

    def __arrow_c_schema__(self) -> Any:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self.to_reader().__arrow_c_stream__(requested_schema)


def open_dataset(dataset: Any) -> Table:
    """A `pyarrow.dataset.Dataset` as a table. A small one is read into memory, once."""
    size = partition_rows(len(dataset.schema))
    # The default read-ahead would hold 64 batches in memory.
    read = partial(dataset.to_batches, batch_size=size, batch_readahead=1, fragment_readahead=2)
    if _is_small(dataset) and isinstance(tables := few_or_all(in_partitions(read(), size)), list):
        whole = pyarrow.concat_tables(tables) if tables else dataset.schema.empty_table()
        return MemoryTable(open_arrow(whole, give_back=_of_table))
    return open_batches(RecordBatches(dataset.schema, lambda names: read(columns=names)))


def _is_small(dataset: Any) -> bool:
    """Whether it is a few small files, which costs no read to tell."""
    filesystem = getattr(dataset, "filesystem", None)
    if filesystem is None or len(dataset.files) > _FEW_FILES:
        return False
    return sum(file.size or 0 for file in filesystem.get_file_info(dataset.files)) <= _SMALL_BYTES


def _of_table(table: Any) -> RecordBatches:
    return RecordBatches(table.schema, lambda _: [table])


def in_partitions(pieces: Iterable[Any], most: int, lengths: Sequence[int] = ()) -> Iterator[Any]:
    """The rows in tables of at most `most`, or cut to the `lengths` that an earlier read had.

    A piece of a fair size becomes a partition as it is, which spares copying it.
    """
    held: list[Any] = []
    sizes, n_held = iter(lengths), 0
    size = next(sizes, None)
    for piece in pieces:
        held += pyarrow.table(piece).to_batches() if piece.num_rows else []
        n_held += piece.num_rows
        while n_held and n_held >= (size or most // 2):
            table, cut = pyarrow.Table.from_batches(held), size or min(most, n_held)
            yield table.slice(0, cut)
            n_held -= cut
            held, size = table.slice(cut).to_batches() if n_held else [], next(sizes, None)
    if n_held:
        yield pyarrow.Table.from_batches(held)


def result_schema(schema: Any, work: Pass, results: Callable[[], Iterable[Any]]) -> Any:
    """The schema of what the pass makes of a source that has this one.

    Where only values can tell a column's type, `results` gives the `types_seen` in each partition.
    """
    made = work.result(open_arrow(schema.empty_table())).schema
    unknown = set(made.names) if work.retypes else _untyped(made) - _untyped(schema)
    if work.retypes:  # a parser may blank a cell in any partition
        made = pyarrow.schema([field.with_nullable(True) for field in made], made.metadata)
    for seen in results() if unknown else ():
        for name in unknown & seen.keys():
            if seen[name] != made.field(name).type:  # its metadata speaks of the earlier type
                made = made.set(made.get_field_index(name), pyarrow.field(name, seen[name]))
        if not (unknown := unknown - seen.keys()):
            break
    return made


def types_seen(table: Any) -> dict[str, Any]:
    """The type of each column that has a value."""
    columns = zip(table.column_names, table.columns, strict=True)
    return {name: column.type for name, column in columns if column.null_count < len(column)}


def _untyped(schema: Any) -> set[str]:
    """The columns that can hold only nulls, categories without any value among them."""
    held = {field.name: getattr(field.type, "value_type", field.type) for field in schema}
    return {name for name, of_type in held.items() if pyarrow.types.is_null(of_type)}


class _BatchStream(Stream):
    def __init__(
        self, batches: RecordBatches, give_back: Callable[[RecordBatches], Any] | None
    ) -> None:
        super().__init__()
        self.batches, self.give_back, self.ordered = batches, give_back, give_back is None

    def empty(self) -> Part:
        return open_arrow(self.batches.schema.empty_table())

    def frames(self, labels: set[Label] | None) -> Iterator[Any]:
        schema = self.batches.schema
        # Without any column, Arrow's tables lose count of their rows.
        names = None if labels is None else [n for n in schema.names if n in labels]
        pieces = self.batches.read(schema.names[:1] if names == [] else names)
        table = None
        for table in in_partitions(pieces, partition_rows(len(schema)), self.lengths):
            yield table
        if table is None:
            yield schema.empty_table()

    def open(self, frame: Any, start: int) -> Part:
        return open_arrow(frame, self.batches.first_row + start)

    def join(self, frames: list[Any]) -> Any:
        return pyarrow.concat_tables(frames)

    def export(self, work: Pass) -> Any:
        tables = partial(self.mapped, work.result)
        made = result_schema(self.batches.schema, work, lambda: map(types_seen, tables()))
        batches = RecordBatches(
            made,
            lambda _: (t if t.schema == made else t.cast(made) for t in tables()),
            self.batches.first_row,
        )
        return self.give_back(batches) if self.give_back else batches


def open_batches(
    batches: RecordBatches, give_back: Callable[[RecordBatches], Any] | None = None
) -> Table:
    """Batches as a table. With `give_back`, which turns an export into one, they are a query's."""
    return PartitionedTable(_BatchStream(batches, give_back))
