"""Reading Parquet without losing what Arrow's defaults lose: far dates, and a range as index."""

from collections.abc import Iterable, Iterator, Sequence
from json import dumps
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from prepchecks.errors import PrepchecksError


def int96_unit(sources: Iterable[Any]) -> str:
    """The unit that holds every INT96 time. In nanoseconds, the year 9999 wraps round to 1816."""
    units = {"ns", "us"}
    for source in sources:
        file = ParquetFile(source)
        if columns := [column.path for column in file.schema if column.physical_type == "INT96"]:
            fine = file.read(columns)
            coarse = ParquetFile(source, coerce_int96_timestamp_unit="us").read(columns)
            if coarse.cast(fine.schema, safe=False) != fine:
                units.discard("us")
            try:
                coarse.cast(fine.schema)
            except pa.ArrowInvalid:
                units.discard("ns")
    if not units:
        raise PrepchecksError("its INT96 times have both nanoseconds and far years; round them")
    return min(units)


def read_table(source: Any, unit: str, columns: Sequence[str] | None = None) -> pa.Table:
    """The file's table. A named index that pandas stored as a bare range becomes a column."""
    file = ParquetFile(source, coerce_int96_timestamp_unit=unit)
    table = file.read(columns)
    notes = table.schema.pandas_metadata
    for at, name, ids in named_ranges(table.schema):
        if len(ids) == table.num_rows:  # or else they are the ids of a larger table
            field = f"__index_level_{at}__" if str(name) in file.schema_arrow.names else str(name)
            types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            notes["columns"].append({"name": name, "field_name": field, **types})
            notes["index_columns"][at] = field
            table = table.replace_schema_metadata(table.schema.metadata | {b"pandas": dumps(notes)})
            table = table.append_column(field, pa.array(ids, pa.int64()))
    return table


def named_ranges(schema: pa.Schema) -> Iterator[tuple[int, Any, range]]:
    """The place, name and ids of each such level of the index."""
    for at, level in enumerate((schema.pandas_metadata or {}).get("index_columns", ())):
        if isinstance(level, dict) and level["name"] is not None:
            yield at, level["name"], range(level["start"], level["stop"], level["step"])


def index_fields(schema: pa.Schema) -> list[str]:
    """The columns in which pandas stored its index."""
    stored = (schema.pandas_metadata or {}).get("index_columns", ())
    return [name for name in stored if isinstance(name, str)]
