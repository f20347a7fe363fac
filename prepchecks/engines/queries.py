"""DuckDB relations and Ibis tables, as Arrow record batches.

SQL may give its rows in another order, or other rows, each time. So a query runs once for a call.
A result of a few partitions stays in memory, and a longer one is spooled.
"""

import io
import mmap
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pyarrow
lazy import duckdb
lazy import ibis

from prepchecks.engines.arrow_tables import open_arrow
from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.record_batches import RecordBatches, in_partitions, open_batches
from prepchecks.engines.spool import Spool
from prepchecks.engines.streams import few_or_all, partition_rows
from prepchecks.engines.tables import Table
from prepchecks.errors import PrepchecksError

_READ_AS_TEXT = ("uhugeint", "time with time zone", "bit")  # in Arrow their values would change
_NOT_IN_IBIS = (*_READ_AS_TEXT, "bignum", "union", "variant")
_NESTED = ("list", "array", "struct", "map", "union")
_IBIS_TYPE = b"prepchecks.ibis"


def open_duckdb(relation: Any) -> Table:
    """Run a relation. What is exported is a relation of the same connection."""
    reader = _reader(relation, _holding(relation, _READ_AS_TEXT))
    return _open(reader, partial(_as_relation, relation, reader.schema))


def _reader(relation: Any, as_text: Sequence[str]) -> Any:
    casts = [_cast(name, "VARCHAR") for name in as_text]
    exact = relation.select(f"* REPLACE ({', '.join(casts)})") if casts else relation
    return exact.to_arrow_reader(partition_rows(len(relation.columns)))


def _holding(relation: Any, kinds: Sequence[str]) -> list[str]:
    """The columns that have one of these types, at any depth."""

    def holds(dtype: Any) -> bool:
        inner = [child for _, child in dtype.children] if dtype.id in _NESTED else []
        return dtype.id in kinds or any(holds(child) for child in inner if hasattr(child, "id"))

    columns = zip(relation.columns, relation.types, strict=True)
    return [name for name, dtype in columns if holds(dtype)]


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _cast(name: str, dtype: Any) -> str:
    return f"CAST({_quoted(name)} AS {dtype}) AS {_quoted(name)}"


def _as_relation(given: Any, as_read: Any, prepchecks_rows: Any) -> Any:
    """Each column that no repair has converted gets its type back, which Arrow may not have."""
    types = zip(as_read, given.types, strict=True)
    declared = {(field.name, str(field.type)): dtype for field, dtype in types}
    columns = []
    for field, cells in zip(prepchecks_rows.schema, prepchecks_rows.columns, strict=True):
        dtype = declared.get((field.name, str(field.type)))
        if dtype is not None and dtype.id == "enum":
            dtype = _enum_of(dtype, cells)
        columns.append(_quoted(field.name) if dtype is None else _cast(field.name, dtype))
    query = f"SELECT {', '.join(columns)} FROM prepchecks_rows"
    try:
        # A relation does not tell its connection, but can query it. DuckDB finds the table by the
        # name of the variable, which it calls a replacement scan.
        return given.query("prepchecks_given", query)
    except duckdb.CatalogException as error:
        raise PrepchecksError(
            "this DuckDB connection may not read Python's tables, so it cannot take the result; "
            "pass relation.to_arrow_table(), or connect with python_enable_replacements and "
            "enable_external_access on"
        ) from error


def _enum_of(given: Any, cells: Any) -> str:
    """The enum, with any values that a repair has filled in after its own."""
    held = (value for chunk in cells.chunks for value in chunk.dictionary.to_pylist())
    values = dict.fromkeys([*dict(given.children)["values"], *held])
    return f"ENUM({', '.join(str(duckdb.ConstantExpression(value)) for value in values)})"


def open_ibis(table: Any) -> Table:
    """Run a table expression. What is exported is an `ibis.memtable`."""
    backend, declared = ibis.get_backend(table), dict(table.schema().items())
    if backend.name == "duckdb":
        # Ibis 12's `to_pyarrow_batches` calls a method that DuckDB 2 has removed. This private
        # method is what its `to_pyarrow` uses.
        relation = backend._to_duckdb_relation(table)
        as_text = _holding(relation, _NOT_IN_IBIS)
        declared |= dict.fromkeys(as_text, ibis.dtype("string"))
        reader = _reader(relation, as_text)
    else:
        reader = table.to_pyarrow_batches(chunk_size=partition_rows(len(declared)))
    schema = pyarrow.schema([_ibis_field(field, declared[field.name]) for field in reader.schema])
    batches = (batch.cast(schema) for batch in reader)
    return _open(pyarrow.RecordBatchReader.from_batches(schema, batches), as_memtable)


def _ibis_field(field: Any, dtype: Any) -> Any:
    """The field with the type that Ibis promises. DuckDB, for one, sums integers in 128 bits."""
    if dtype.is_numeric() or dtype.is_string() or dtype.is_timestamp() or dtype.is_date():
        field = field.with_type(dtype.to_pyarrow())
    if re.search("struct|unknown", str(dtype)):  # Ibis cannot always read these names back
        return field
    return field.with_metadata({_IBIS_TYPE: str(dtype.copy(nullable=True))})


def as_memtable(table: Any) -> Any:
    """An Arrow table in Ibis. A column that came from there has its type again, such as `uuid`."""
    schema = {
        field.name: (field.metadata or {}).get(_IBIS_TYPE, b"").decode()
        or ibis.Schema.from_pyarrow(pyarrow.schema([field]))[field.name]
        for field in table.schema
    }
    return ibis.memtable(table, schema=ibis.schema(schema))


def _open(reader: Any, as_query: Callable[[Any], Any]) -> Table:
    schema = reader.schema
    tables = few_or_all(in_partitions(reader, partition_rows(len(schema))))
    if isinstance(tables, list):
        whole = pyarrow.concat_tables(tables) if tables else schema.empty_table()
        return MemoryTable(open_arrow(whole, give_back=as_query), ordered=False)
    spool = Spool(map(_serialised, tables))
    batches = RecordBatches(schema, lambda _: (_read(piece) for piece in spool))
    return open_batches(batches, lambda made: as_query(_on_disk(made)))


def _serialised(table: Any) -> memoryview:
    with pyarrow.ipc.new_stream(file := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    return file.getbuffer()


def _read(stream: Any) -> Any:
    return pyarrow.ipc.open_stream(pyarrow.py_buffer(stream)).read_all()


def _on_disk(batches: RecordBatches) -> Any:
    """An Arrow table whose memory is a temporary file, which the system reads as it is needed."""
    with tempfile.TemporaryFile() as file:
        with pyarrow.ipc.new_stream(file, batches.schema) as writer:
            for batch in batches.to_batches():
                writer.write_batch(batch)
        file.flush()
        return _read(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
