"""Reading Parquet without losing what Arrow's defaults lose: far dates, and a range as index."""

from collections.abc import Iterable, Iterator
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


def with_ranges(file: ParquetFile) -> tuple[pa.Schema, dict[str, range]]:
    """The file's schema, with a column for each named index that pandas stored as a bare range."""
    schema, ranges = file.schema_arrow, {}
    notes = schema.pandas_metadata
    for at, name, ids in named_ranges(schema):
        if len(ids) == file.metadata.num_rows:  # or else they are the ids of a larger table
            field = f"__index_level_{at}__" if str(name) in schema.names else str(name)
            types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            notes["columns"].append({"name": name, "field_name": field, **types})
            notes["index_columns"][at], ranges[field] = field, ids
            schema = with_notes(schema.append(pa.field(field, pa.int64())), notes)
    return schema, ranges


def with_notes(schema: pa.Schema, notes: dict[str, Any]) -> pa.Schema:
    """The schema with this description for pandas."""
    return schema.with_metadata((schema.metadata or {}) | {b"pandas": dumps(notes)})


def without_unnamed_index(schema: pa.Schema) -> pa.Schema:
    """The schema without the levels of the index that only number the rows of one file."""
    if not (notes := schema.pandas_metadata):
        return schema
    names = {column.get("field_name"): column["name"] for column in notes["columns"]}
    index = index_fields(schema)
    unnamed = [field for field in index if names.get(field) in (None, "__null_dask_index__")]
    notes["index_columns"] = [field for field in index if field not in unnamed]
    fields = [field for field in schema if field.name not in unnamed]
    return with_notes(pa.schema(fields, schema.metadata), notes)


def named_ranges(schema: pa.Schema) -> Iterator[tuple[int, Any, range]]:
    """The place, name and ids of each such level of the index."""
    for at, level in enumerate((schema.pandas_metadata or {}).get("index_columns", ())):
        if isinstance(level, dict) and level["name"] is not None:
            yield at, level["name"], range(level["start"], level["stop"], level["step"])


def index_fields(schema: pa.Schema) -> list[str]:
    """The columns in which pandas stored its index."""
    stored = (schema.pandas_metadata or {}).get("index_columns", ())
    return [name for name in stored if isinstance(name, str)]
