"""Writing Arrow tables as delimited text or as Parquet."""

import codecs
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet

from prepchecks.errors import PrepchecksError
from prepchecks.files import formats
from prepchecks.files.cells import TEXT_WEIGHT, Cells
from prepchecks.files.delimited import Dialect
from prepchecks.labels import show
from prepchecks.parallel import each

_CELLS_AT_ONCE = 4_000_000


def output_dialect(output: Path, source: Path, dialect: Dialect) -> Dialect:
    """The input's dialect, but for the delimiter where the output's name asks for another."""
    asked = formats.suffix(output)
    if asked == ".tsv":
        return replace(dialect, delimiter="\t")
    if asked == ".csv" and formats.suffix(source) == ".tsv":
        return replace(dialect, delimiter=",")
    return dialect


def write_tables(tables: Iterable[pa.Table], draft: Path, like: Path, dialect: Dialect) -> None:
    """Write one or more tables, as one, in the format that the name of `like` asks for."""
    rest = iter(tables)
    first = next(rest)
    with formats.opened(draft, "w", like=like) as file:
        if formats.suffix(like) in formats.PARQUET:
            with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
                for table in chain([first], rest):
                    writer.write_table(table.cast(first.schema))
            return
        header = pa.table([[name] for name in first.column_names], names=first.column_names)
        encode = codecs.getincrementalencoder(dialect.encoding)().encode
        for table in chain([header, first], rest):
            for lines in _lines(table, dialect):
                plain = dialect.encoding == "utf-8"
                file.write(lines if plain else encode(lines.to_pybytes().decode()))


def partition_table(frame: pd.DataFrame) -> pa.Table:
    """A part of a folder, with its index if that is named, as a table that pandas can read."""
    table = pa.Table.from_pandas(frame, preserve_index=any(frame.index.names))
    notes = table.schema.pandas_metadata
    for column in notes["columns"]:  # pandas cannot parse its own "list<item: int64>[pyarrow]"
        if {"<", "("} & set(column["numpy_type"]):
            column["numpy_type"] = "object"
    return table.replace_schema_metadata({"pandas": json.dumps(notes)})


def as_text(column: Cells) -> Cells:
    """A column of any flat type as text. Whole numbers gain no `.0`."""
    return column.cast(pa.string())


def _lines(table: pa.Table, dialect: Dialect) -> Iterator[pa.Buffer]:
    step = max(1, _CELLS_AT_ONCE // table.num_columns)
    for start in range(0, table.num_rows, step):
        part = table.slice(start, step)
        named = list(zip(part.column_names, part.columns, strict=True))
        columns = each(
            lambda pair: _field(pair[0], pair[1], dialect), named, rows=TEXT_WEIGHT * part.num_rows
        )
        if len(columns) == 1 and dialect.quote:  # or a gap would be an empty line
            columns[0] = columns[0].fill_null(dialect.quote * 2)
        columns[-1] = pc.binary_join_element_wise(columns[-1].fill_null(""), "", dialect.newline)
        lines = pc.binary_join_element_wise(*columns, dialect.delimiter, null_handling="replace")
        yield _characters(lines)


def _characters(cells: pa.StringArray) -> pa.Buffer:
    """The cells' bytes end to end, as Arrow holds them."""
    _, offsets, content = cells.buffers()
    edges = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return content.slice(edges[0], edges[-1] - edges[0]) if content else pa.py_buffer(b"")


def _field(name: str, column: Cells, dialect: Dialect) -> pa.StringArray:
    """The cells, quoted where they have to be. Arrow's own writer would quote them all."""
    try:
        cells = as_text(column).combine_chunks()
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:
        raise PrepchecksError(
            f"{show(name)} holds {column.type} values, which text cannot; write Parquet instead"
        ) from None
    special = dialect.delimiter + "\r\n" + (dialect.quote or "")
    content = _characters(cells).to_pybytes()
    if not any(symbol.encode() in content for symbol in special):
        return cells
    if dialect.quote is None:
        raise PrepchecksError(
            f"{show(name)} holds the output's delimiter, and --quote none leaves no way to enclose "
            "it; write the input's format, or Parquet"
        )
    quote = dialect.quote
    needy = pc.match_substring_regex(cells, "|".join(rf"\x{ord(symbol):02x}" for symbol in special))
    doubled = pc.replace_substring(cells, quote, quote * 2)
    return pc.if_else(needy, pc.binary_join_element_wise(quote, doubled, quote, ""), cells)
