"""Reading delimited text as a grid of cells, each exactly as it is spelt.

CleverCSV finds the delimiter and Arrow parses. Arrow accepts broken quoting, which can swallow
rows without a word, so the quoting is checked first.
"""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
lazy import clevercsv

from prepchecks.errors import PrepchecksError
from prepchecks.files.numbers import looks_like_number
from prepchecks.files.options import Note, ReadOptions
from prepchecks.labels import counted

_DELIMITERS = ",;\t|"
_SAMPLE_CHARACTERS = 16_000
_BLOCK_BYTES = 8 * 2**20  # also the longest row that Arrow is sure to read
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_MOST_TITLE_LINES = 30


@dataclass(frozen=True)
class Dialect:
    """How a file is spelt, so that the output can be spelt the same way."""

    delimiter: str = ","
    quote: str | None = '"'
    newline: str = "\n"
    encoding: str = "utf-8"


@dataclass(frozen=True)
class _Record:
    line: int
    start: int
    end: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if cell.strip()]


def read_grid(content: bytes, options: ReadOptions, note: Note) -> tuple[pa.Table, Dialect]:
    """Every row of the table, the header too, as text with null for an empty cell."""
    encoding = options.encoding or json.detect_encoding(content)  # by the byte-order mark
    content = _without_footer(_as_utf8(content, encoding), options.skip_footer or 0)
    skipped = list(islice(_LINE.finditer(content), options.skip_rows or 0))
    content = content[skipped[-1].end() if skipped else 0 :]
    if not content or content.isspace():
        raise PrepchecksError("it is empty; check the step that produced it")
    dialect = Dialect(
        _delimiter(content, options.delimiter),
        None if options.quote == "none" else _character("--quote", options.quote or '"'),
        encoding=encoding,
    )
    if dialect.delimiter == dialect.quote:
        raise PrepchecksError("the delimiter and the quote are the same; change one of them")
    csv.field_size_limit(2**31 - 1)  # or a long cell would pass for a broken quote
    if options.delimiter is None:
        _refuse_rival_delimiter(content, dialect)
    top = _first_row(_records(content, dialect, len(skipped)), options, note)
    if ending := re.search(rb"\r\n?\Z", content[top.start : top.end]):
        dialect = replace(dialect, newline=ending[0].decode())
    content, above = content[top.start :], top.line - 1
    if options.delimiter is None and top.start:
        _refuse_rival_delimiter(content, dialect)
    content, width = _checked_quotes(content, dialect, above), len(top.cells)
    try:
        grid = _parse(content, dialect, width, pad=False)
    except pa.ArrowInvalid:
        content = content.rstrip(b"\x1a\r\n")
        width = _padded_width(_records(content, dialect, above), options, note)
        grid = _parse(content, dialect, width, pad=True)
    return grid, dialect


def _as_utf8(content: bytes, encoding: str) -> bytes:
    if encoding == "utf-8" and content.isascii():
        return content  # spares two copies
    try:
        return content.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise PrepchecksError(f"there is no encoding {encoding!r}; correct --encoding") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise PrepchecksError(
            f"line {line:,} is not {encoding} text; name the file's encoding with --encoding, such "
            "as cp1252 for Western European Windows"
        ) from None


def _without_footer(content: bytes, lines: int) -> bytes:
    end = len(content)
    while lines and end:
        start = max(content.rfind(b"\n", 0, end), content.rfind(b"\r", 0, end), 0)
        lines -= bool(content[start:end].strip(b" \r\n" + _DELIMITERS.encode()))
        end = start
    return content[:end]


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


def _records(
    content: bytes, dialect: Dialect, above: int, strict: bool = False
) -> Iterator[_Record]:
    """The rows with their places in the file. This is slow: for the first few, and for errors."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in _LINE.finditer(content):
            end = line.end()
            yield line[0].decode().replace("\0", " ")

    reader = csv.reader(
        lines(),
        delimiter=dialect.delimiter,
        quotechar=dialect.quote,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        skipinitialspace=dialect.delimiter != " ",
        strict=strict,
    )
    line, start = above + 1, 0
    try:
        for cells in reader:
            yield _Record(line, start, end, cells)
            line, start = above + reader.line_num + 1, end
    except csv.Error:
        raise _broken_quote(f"line {line:,}") from None


def _broken_quote(where: str) -> PrepchecksError:
    return PrepchecksError(
        f"{where} has a quote that is never closed, or closed in the middle of a cell; correct "
        "it, or if quotes are ordinary text in this file, pass --quote none"
    )


def _first_row(records: Iterator[_Record], options: ReadOptions, note: Note) -> _Record:
    """The first row of the table. Above a header, a line that fills one cell is a title."""
    rows = list(islice((record for record in records if record.filled), _MOST_TITLE_LINES))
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
        records = _records(content, replace(dialect, delimiter=rival), 0)
        widths = {len(row.cells) for row in islice(records, _MOST_TITLE_LINES) if row.filled}
        if len(widths) == 1 and widths != {1}:
            raise PrepchecksError(
                f"its delimiter may be {dialect.delimiter!r} or {rival!r}; name it with --delimiter"
            )


def _checked_quotes(content: bytes, dialect: Dialect, above: int) -> bytes:
    """The content without spaces around quoted cells, once its quoting is known to be sound."""
    if dialect.quote is None or dialect.quote.encode() not in content:
        return content
    quote, delimiter = (rf"\x{ord(symbol):02x}" for symbol in (dialect.quote, dialect.delimiter))
    ends = rf"{delimiter}\r\n"
    quoted = f"(?:{quote}[^{quote}]*{quote})+"
    space = " " if dialect.delimiter != " " else ""
    bare = f"{space and ' *'}(?:[^{space}{quote}{ends}][^{ends}]*)?"
    sound = rf"\A(?:{quoted}|{bare})(?:[{ends}](?:{quoted}|{bare}))*\z"

    def is_sound(text: bytes) -> bool:
        return bool(pc.match_substring_regex(pa.scalar(text, pa.large_binary()), sound).as_py())

    if is_sound(content):
        return content
    if space:
        content = re.sub(f"(?<![^{ends}]) *({quoted}) *".encode(), rb"\1", content)
        if is_sound(content):
            return content
    for _ in _records(content, dialect, above, strict=True):
        pass
    raise _broken_quote("a line")


def _padded_width(records: Iterator[_Record], options: ReadOptions, note: Note) -> int:
    """The width to give rows of uneven length, if no cell can have slipped into another column."""
    rows = []
    for row in records:
        if row.end - row.start > _BLOCK_BYTES:
            raise PrepchecksError(f"line {row.line:,} is over the limit of 8 MB a row; use Parquet")
        if filled := row.filled:
            rows.append((row.line, len(row.cells), filled[-1] + 1))
    lines, lengths, used = np.array(rows).T
    width, body = lengths[0], slice(max(options.header_height, 1), None)
    odd = np.flatnonzero(lengths != width)
    if used.max() <= width and lengths.min() >= width and len(set(lengths[body])) <= 1:
        return int(lengths.max())  # the data rows all end in a separator that the header lacks
    # Of a row that a line break has cut in two, one part has no more than half of the cells.
    nearly_whole = lengths.min() >= min(width - 1, (width + 3) // 2) and lengths.max() == width
    is_footer = lengths[odd[0] :].max() == 1
    fits_header = lengths[body].max(initial=0) >= used[0]
    if not (options.pad_rows or (len(odd) > 1 and nearly_whole and fits_header and not is_footer)):
        raise PrepchecksError(
            f"line {lines[odd[0]]:,} has {counted(lengths[odd[0]], 'cell')}, but line {lines[0]} "
            f"has {width:,}; if it is cut off or broken, correct it; if it is not part of the "
            "table, pass --skip-rows N or --skip-footer N; if rows only leave out empty last "
            "cells, pass --pad-rows; or name another --delimiter or --quote"
        )
    note(f"filled up {counted(sum(lengths < lengths.max()), 'short row')} with gaps at the end")
    return int(lengths.max())


def _parse(content: bytes, dialect: Dialect, width: int, *, pad: bool) -> pa.Table:
    names = [str(at) for at in range(width)]
    blank = f" \t\x1a{dialect.delimiter}"
    grid = pyarrow.csv.read_csv(
        # In a table of one column, an empty line between two rows is a gap.
        pa.py_buffer(content if width > 1 else content.rstrip(b"\r\n") + b"\n"),
        pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote or False,
            newlines_in_values=dialect.quote is not None and dialect.quote.encode() in content,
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
    # A block holds few rows of a wide file, and every later step pays for each piece of a column.
    return grid.combine_chunks() if width > 200 else grid
