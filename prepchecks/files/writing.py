"""Writing Arrow tables as delimited text, as JSON Lines, or as Parquet files."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet

from prepchecks.errors import PrepchecksError
from prepchecks.files import formats
from prepchecks.files.blocks import Cells
from prepchecks.files.cells import TEXT_WEIGHT, end_to_end
from prepchecks.files.json_lines import as_objects
from prepchecks.files.records import Dialect
from prepchecks.labels import show
from prepchecks.parallel import each

_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Output:
    """Where the data goes, and in which of the formats that `--output-format` names."""

    path: Path
    format: str
    is_folder: bool = False


def output_dialect(output: Output, input_format: str, dialect: Dialect) -> Dialect:
    """The input's dialect, but for the delimiter where the output's format asks for another."""
    if output.format == "tsv":
        return replace(dialect, delimiter="\t")
    if input_format == "tsv" and formats.suffix(output.path) != ".txt":
        return replace(dialect, delimiter=",")
    return dialect


def write_tables(tables: Iterable[pa.Table], draft: Path, output: Output, dialect: Dialect) -> None:
    """Write one or more tables as one file."""
    schema, tables = _with_schema(tables)
    with formats.opened(draft, "w", like=output.path) as file:
        if output.format == "parquet":
            with pyarrow.parquet.ParquetWriter(file, schema) as writer:
                for table in tables:
                    writer.write_table(table.cast(schema))
        elif output.format == "jsonl":
            for part in _slices(tables):
                file.write(end_to_end(as_objects(part)))
        else:
            header = pa.table([[name] for name in schema.names], names=schema.names)
            encode = codecs.getincrementalencoder(dialect.encoding)().encode
            for part in _slices(chain([header], tables)):
                lines, plain = _lines(part, dialect), dialect.encoding == "utf-8"
                file.write(lines if plain else encode(lines.to_pybytes().decode()))


def write_folder(tables: Iterable[pa.Table], draft: Path, keys: Sequence[str]) -> None:
    """Write tables as Parquet files, in a subfolder such as `year=2024` for each of the keys."""
    schema, tables = _with_schema(tables)
    keys = [key for key in keys if key in schema.names]
    keys = keys if len(keys) < len(schema) else []  # a file with no columns has no rows
    for at, table in enumerate(tables):
        pyarrow.parquet.write_to_dataset(
            table.cast(schema),
            draft,
            partition_cols=keys,
            basename_template=f"part.{at:06}.{{i}}.parquet",
            max_partitions=max(table.num_rows, 1),
            max_open_files=200,
            use_threads=False,  # which keeps the order of the rows
        )
    if not any(draft.iterdir()):
        pyarrow.parquet.write_table(schema.empty_table(), draft / "part.parquet")


def _with_schema(tables: Iterable[pa.Table]) -> tuple[pa.Schema, Iterator[pa.Table]]:
    rest = iter(tables)
    first = next(rest)
    return first.schema, chain(iter([first]), rest)


def as_text(column: Cells) -> Cells:
    """A column of any flat type as text. Whole numbers gain no `.0`."""
    return column.cast(pa.string())


def _slices(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    for table in tables:
        step = max(1, _CELLS_AT_ONCE // table.num_columns)
        yield from (table.slice(start, step) for start in range(0, table.num_rows, step))


def _lines(part: pa.Table, dialect: Dialect) -> pa.Buffer:
    named = list(zip(part.column_names, part.columns, strict=True))
    columns = each(
        lambda pair: _field(pair[0], pair[1], dialect), named, rows=TEXT_WEIGHT * part.num_rows
    )
    if len(columns) == 1 and dialect.quote:  # or a gap would be an empty line
        columns[0] = columns[0].fill_null(dialect.quote * 2)
    columns[-1] = pc.binary_join_element_wise(columns[-1].fill_null(""), "", dialect.newline)
    lines = pc.binary_join_element_wise(*columns, dialect.delimiter, null_handling="replace")
    return end_to_end(lines)


def _field(name: str, column: Cells, dialect: Dialect) -> pa.StringArray:
    """The cells, quoted where they have to be. Arrow's own writer would quote them all."""
    try:
        cells = as_text(column).combine_chunks()
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:
        raise PrepchecksError(
            f"{show(name)} holds {column.type} values, which text cannot; write Parquet instead"
        ) from None
    special = dialect.delimiter + "\r\n" + (dialect.quote or "")
    content = end_to_end(cells).to_pybytes()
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
