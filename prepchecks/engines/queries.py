"""DuckDB relations and Ibis tables, as Arrow record batches.

SQL may give its rows in another order, or other rows, each time. So a query runs once for a call.
A result of one partition stays in memory, and a longer one is spooled.
"""

import io
import mmap
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow
lazy import ibis

from prepchecks.engines.arrow_tables import open_arrow
from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.record_batches import RecordBatches, in_partitions, open_batches
from prepchecks.engines.spool import Spool
from prepchecks.engines.streams import first_or_all, partition_rows
from prepchecks.engines.tables import Table

_NOT_IN_ARROW = ("enum", "uuid", "hugeint")  # they would come back as text and as decimals


def open_duckdb(relation: Any) -> Table:
    """Run a relation. What is exported is a relation of the same connection."""
    reader = relation.to_arrow_reader(partition_rows(len(relation.columns)))
    return _open(reader, partial(_as_relation, relation, reader.schema))


def _as_relation(given: Any, as_read: Any, prepchecks_rows: Any) -> Any:
    lost = {
        field.name: dtype
        for field, dtype in zip(as_read, given.types, strict=True)
        if dtype.id in _NOT_IN_ARROW or str(dtype) == "JSON"
    }
    columns = []
    for field in prepchecks_rows.schema:
        name = '"{}"'.format(field.name.replace('"', '""'))
        restored = field.name in lost and field.type == as_read.field(field.name).type
        columns.append(f"CAST({name} AS {lost[field.name]}) AS {name}" if restored else name)
    # A relation does not tell its connection, but can query it. DuckDB finds the table by the
    # name of the variable, which it calls a replacement scan.
    return given.query("prepchecks_given", f"SELECT {', '.join(columns)} FROM prepchecks_rows")


def open_ibis(table: Any) -> Table:
    """Run a table expression. What is exported is an `ibis.memtable`."""
    size, backend = partition_rows(len(table.columns)), ibis.get_backend(table)
    if backend.name == "duckdb":
        # Ibis 12's `to_pyarrow_batches` calls a method that DuckDB 2 has removed. This private
        # method is what its `to_pyarrow` uses.
        reader = backend._to_duckdb_relation(table).to_arrow_reader(size)
    else:
        reader = table.to_pyarrow_batches(chunk_size=size)
    return _open(reader, ibis.memtable)


def _open(reader: Any, as_query: Callable[[Any], Any]) -> Table:
    schema = reader.schema
    tables = first_or_all(in_partitions(reader, partition_rows(len(schema))))
    if isinstance(tables, list):
        whole = tables[0] if tables else schema.empty_table()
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
