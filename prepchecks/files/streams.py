"""A table in blocks as a stream of record batches for the rules, and such a stream in blocks."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from prepchecks.engines.arrow_tables import PANDAS_DTYPE
from prepchecks.engines.record_batches import RecordBatches
from prepchecks.errors import PrepchecksError
from prepchecks.files.blocks import Cells
from prepchecks.files.changes import as_arrow
from prepchecks.files.expected import Expected
from prepchecks.files.frames import as_declared, widened

type Values = Callable[[Sequence[int]], Iterator[Sequence[Cells]]]


def as_stream(values: Values, expected: Sequence[Expected]) -> RecordBatches:
    """The stream, given what reads the columns at some places. Its rows are numbered from 1."""
    declared = _declared_fields(values, expected)
    first = next(values(range(len(expected))))
    schema = pa.schema(
        declared.get(at) or pa.field(known.label, widened(column, known).type)
        for at, (column, known) in enumerate(zip(first, expected, strict=True))
    )

    def column(at: int, cells: Cells) -> Cells:
        if at in declared and cells.type != declared[at].type:
            return as_arrow(as_declared(cells, expected[at])).cast(declared[at].type)
        return widened(cells, expected[at])

    def read(names: list[str] | None) -> Iterator[pa.Table]:
        places = (
            range(len(schema)) if names is None else [*map(schema.get_field_index, names)] or [0]
        )
        fields = pa.schema(map(schema.field, places))
        for block in values(places):
            yield pa.table([*map(column, places, block, strict=True)], schema=fields)

    return RecordBatches(schema, read, first_row=1)


def _declared_fields(values: Values, expected: Sequence[Expected]) -> dict[int, pa.Field]:
    """The field for the schema's dtype, at each place where every block fits that dtype."""
    places = [at for at, known in enumerate(expected) if known.dtype is not None]
    fields, misfits = {}, set()
    for block in values(places) if places else ():
        for at, cells in zip(places, block, strict=True):
            if at in misfits or (array := as_declared(cells, expected[at])) is None:
                misfits.add(at)
            elif at not in fields and cells.null_count < len(cells):
                kind = as_arrow(array).type
                if pa.types.is_dictionary(kind):  # another block may have more categories
                    kind = pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
                about = {PANDAS_DTYPE: str(pd.Series(array).dtype)}
                fields[at] = pa.field(expected[at].label, kind, metadata=about)
    return {at: field for at, field in fields.items() if at not in misfits}


def wrapped(table: pa.Table) -> pd.DataFrame:
    """The table as a frame that keeps Arrow's types, so that they are the same in each block."""
    columns = map(pd.arrays.ArrowExtensionArray, table.columns)
    return pd.DataFrame(dict(zip(table.column_names, columns, strict=True)), copy=False)


class RowReader:
    """Reads a stream so many rows at a time."""

    def __init__(self, stream: Any) -> None:
        self._batches, self._held = stream.to_batches(), stream.schema.empty_table()

    def take(self, n_rows: int) -> pa.Table:
        """The next rows."""
        while self._held.num_rows < n_rows:
            if (batch := next(self._batches, None)) is None:
                raise _changed()
            self._held = pa.concat_tables([self._held, pa.table(batch)])
        rows, self._held = self._held.slice(0, n_rows), self._held.slice(n_rows)
        return rows

    def require_end(self) -> None:
        """Raise if any row is left."""
        if self._held.num_rows or any(batch.num_rows for batch in self._batches):
            raise _changed()


def _changed() -> PrepchecksError:
    return PrepchecksError("the input changed while it was read; run the command again")
