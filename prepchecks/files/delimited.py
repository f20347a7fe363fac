"""Reading delimited text as a grid of cells, each exactly as it is spelt.

CleverCSV finds the delimiter and Arrow parses.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa
import pyarrow.csv
lazy import clevercsv

from prepchecks.errors import PrepchecksError
from prepchecks.files.blocks import Grid, Keep, worked_ahead
from prepchecks.files.header import refuse_data_left_out
from prepchecks.files.lines import Lines
from prepchecks.files.options import Note, ReadOptions
from prepchecks.files.records import ROW_BYTES, Dialect, Record, records, whole_rows
from prepchecks.files.scans import looks_like_number
from prepchecks.labels import counted

_DELIMITERS = ",;\t|"
_SAMPLE_CHARACTERS = 16_000
_MOST_TITLE_LINES = 30
_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:')


def read_grid(lines: Lines, options: ReadOptions, keep: Keep, note: Note) -> tuple[Grid, Dialect]:
    """Every row of the table, the header too, as text with null for an empty cell."""
    dialect, top = _layout(lines.head(ROW_BYTES), lines.encoding, options, note)

    def blocks() -> Iterator[tuple[bytes, int, bool]]:
        return whole_rows(lines.after(top.start), dialect, top.line - 1)

    def unended() -> Iterator[tuple[bytes, int, bool]]:
        for content, above, last in blocks():
            yield content.rstrip(b"\x1a\r\n") if last else content, above, last

    width = len(top.cells)

    def parsed(texts: Iterator[tuple[bytes, int, bool]], width: int, *, pad: bool) -> Grid:
        def parse(block: tuple[bytes, int, bool]) -> pa.Table:
            return _parse(block[0], dialect, width, last=block[2], pad=pad)

        return Grid.of(worked_ahead(parse, texts), keep)

    try:
        grid = parsed(blocks(), width, pad=False)
    except pa.ArrowInvalid:
        rows = (row for text, above, _ in unended() for row in records(text, dialect, above))
        width = _padded_width(rows, options, note)
        grid = parsed(unended(), width, pad=True)
    for option, text in lines.left_out.items():
        if option in options.stored:
            refuse_data_left_out((row.cells for row in records(text, dialect, 0)), width, option)
    return grid, dialect


def _layout(head: bytes, encoding: str, options: ReadOptions, note: Note) -> tuple[Dialect, Record]:
    """How the file is spelt, and the first row of its table."""
    if not head or head.isspace():
        raise PrepchecksError("it is empty; check the step that produced it")
    if _JSON.match(head):
        raise PrepchecksError(
            "it holds JSON; if there is an object on each line, pass --format jsonl"
        )
    if options.format == "tsv" and b"\t" in head and options.delimiter is None:
        options = replace(options, delimiter="\t")
    dialect = Dialect(
        _delimiter(head, options.delimiter),
        None if options.quote == "none" else _character("--quote", options.quote or '"'),
        encoding=encoding,
    )
    if dialect.delimiter == dialect.quote:
        raise PrepchecksError("the delimiter and the quote are the same; change one of them")
    csv.field_size_limit(2**31 - 1)  # or a long cell would pass for a broken quote
    if options.delimiter is None:
        _refuse_rival_delimiter(head, dialect)
    top = _first_row(records(head, dialect, options.skip_rows or 0), options, note)
    if ending := re.search(rb"\r\n?\Z", head[top.start : top.end]):
        dialect = replace(dialect, newline=ending[0].decode())
    if options.delimiter is None and top.start:
        _refuse_rival_delimiter(head[top.start :], dialect)
    return dialect, top


def _character(option: str, given: str) -> str:
    given = {"tab": "\t", "\\t": "\t", "space": " "}.get(given, given)
    if len(given) != 1 or not given.isascii() or given in "\r\n\0" or given.isalnum():
        raise PrepchecksError(f"{option} takes one ASCII symbol, got {given!r}")
    return given


def _delimiter(content: bytes, given: str | None) -> str:
    if given is not None:
        return _character("--delimiter", given)
    # A header can be longer than the sample, which then tells as much.
    sample = content[:_SAMPLE_CHARACTERS].decode(errors="ignore").replace("\0", "")
    if not any(delimiter in sample for delimiter in _DELIMITERS[1:]):
        return ","  # there is nothing to choose, and importing CleverCSV takes a while
    found = clevercsv.Detector().detect(sample, delimiters=list(_DELIMITERS))
    if found is None:
        raise PrepchecksError("its delimiter is unclear; name it with --delimiter")
    return found.delimiter or ","


def _first_row(found: Iterator[Record], options: ReadOptions, note: Note) -> Record:
    """The first row of the table. Above a header, a line that fills one cell is a title."""
    rows = list(islice((record for record in found if record.filled), _MOST_TITLE_LINES))
    if not rows:
        raise PrepchecksError("all of its cells are empty; check the step that produced it")
    if (options.skip_rows, options.header_rows) != (None, None) or not options.header_height:
        return rows[0]
    top = next((row for row in rows if len(row.filled) > 1), rows[0])
    # ",name" is no title: it is the header that pandas and R write above an index and one column.
    if top is rows[0] or (rows[0].filled == [1] and len(top.cells) == 2):
        return rows[0]
    # Right below the line, words alone may as well be one column with the delimiter in its text.
    below = [cell.strip() for row in rows if row.line > top.line for cell in row.cells]
    adjacent = top.line == rows[0].line + rows.index(top) and len(rows[0].cells) == 1
    if adjacent and not any(map(looks_like_number, below)):
        return rows[0]
    note(f"left out the title above the header on line {top.line}")
    return top


def _refuse_rival_delimiter(content: bytes, dialect: Dialect) -> None:
    """The delimiter that was found must be the only one that splits the first rows evenly."""
    for rival in _DELIMITERS.replace(dialect.delimiter, ""):
        if rival.encode() not in content[:_SAMPLE_CHARACTERS]:
            continue
        rows = records(content, replace(dialect, delimiter=rival), 0)
        widths = {len(row.cells) for row in islice(rows, _MOST_TITLE_LINES) if row.filled}
        if len(widths) == 1 and widths != {1}:
            raise PrepchecksError(
                f"its delimiter may be {dialect.delimiter!r} or {rival!r}; name it with --delimiter"
            )


def _padded_width(rows: Iterator[Record], options: ReadOptions, note: Note) -> int:
    """The width to give rows of uneven length, if no cell can have slipped into another column."""
    filled = (row for row in map(_within_limit, rows) if row.filled)
    top = next(filled)
    width, odd, used, is_footer = len(top.cells), None, 0, True
    lengths: Counter[int] = Counter()
    in_body = set()
    for at, row in enumerate(chain([top], filled)):
        length = len(row.cells)
        lengths[length] += 1
        used = max(used, row.filled[-1] + 1)
        if at >= max(options.header_height, 1):
            in_body.add(length)
        if odd or length != width:
            odd, is_footer = odd or row, is_footer and length == 1
    shortest, longest = min(lengths), max(lengths)
    if odd is None or (used <= width <= shortest and len(in_body) <= 1):
        return longest  # the data rows all end in a separator that the header lacks
    # Of a row that a line break has cut in two, one part has no more than half of the cells.
    nearly_whole = shortest >= min(width - 1, (width + 3) // 2) and longest == width
    fits_header = max(in_body, default=0) > top.filled[-1]
    several = lengths.total() - lengths[width] > 1
    if not (options.pad_rows or (several and nearly_whole and fits_header and not is_footer)):
        raise PrepchecksError(
            f"line {odd.line:,} has {counted(len(odd.cells), 'cell')}, but line {top.line} "
            f"has {width:,}; if it is cut off or broken, correct it; if it is not part of the "
            "table, pass --skip-rows N or --skip-footer N; if rows only leave out empty last "
            "cells, pass --pad-rows; or name another --delimiter or --quote"
        )
    short = lengths.total() - lengths[longest]
    note(f"filled up {counted(short, 'short row')} with gaps at the end")
    return longest


def _within_limit(row: Record) -> Record:
    if row.end - row.start > ROW_BYTES:
        raise PrepchecksError(f"line {row.line:,} is over the limit of 8 MB a row; use Parquet")
    return row


def _parse(content: bytes, dialect: Dialect, width: int, *, last: bool, pad: bool) -> pa.Table:
    names = [str(at) for at in range(width)]
    blank = f" \t\x1a{dialect.delimiter}"
    # A chunk holds few rows of a wide file, and every later step pays for each chunk of a column.
    chunk_bytes = ROW_BYTES if width <= 200 else max(ROW_BYTES, len(content) + 1)
    return pyarrow.csv.read_csv(
        # In a table of one column, an empty line between two rows is a gap.
        pa.py_buffer(content.rstrip(b"\r\n") + b"\n" if last and width == 1 else content),
        pyarrow.csv.ReadOptions(column_names=names, block_size=chunk_bytes),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote or False,
            newlines_in_values=dialect.quotes(content),
            ignore_empty_lines=width > 1,
            invalid_row_handler=lambda row: "error" if row.text.strip(blank) else "skip",
            pad_short_rows=pad,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
