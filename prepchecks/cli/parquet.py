"""Reading Parquet without losing what Arrow's defaults lose: far dates, and a range as index."""

import json
from collections.abc import Iterable, Sequence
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
    if not (found := named_range(table.schema, table.num_rows)):
        return table
    (name, ids), notes = found, table.schema.pandas_metadata
    field = "__index_level_0__" if str(name) in file.schema_arrow.names else str(name)
    types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
    notes["columns"].append({"name": name, "field_name": field, **types})
    metadata = table.schema.metadata | {b"pandas": json.dumps(notes | {"index_columns": [field]})}
    return table.append_column(field, pa.array(ids, pa.int64())).replace_schema_metadata(metadata)


def named_range(schema: pa.Schema, n_rows: int) -> tuple[Any, range] | None:
    """The name and ids of such an index. One of another length is that of a larger table."""
    match (schema.pandas_metadata or {}).get("index_columns"):
        case [{"name": name, "start": start, "stop": stop, "step": step}] if name is not None:
            return (name, ids) if len(ids := range(start, stop, step)) == n_rows else None
    return None


def index_fields(schema: pa.Schema) -> list[str]:
    """The columns in which pandas stored its index."""
    stored = (schema.pandas_metadata or {}).get("index_columns", ())
    return [name for name in stored if isinstance(name, str)]
