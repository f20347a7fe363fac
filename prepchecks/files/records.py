"""Cutting delimited text into blocks of whole rows.

Arrow accepts broken quoting, which can swallow rows without a word, so the quoting is checked here.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.errors import PrepchecksError
from prepchecks.files.lines import LINE, count_lines
from prepchecks.progress import report_step

ROW_BYTES = 8 * 2**20
"""The longest row that Arrow is sure to read."""


@dataclass(frozen=True)
class Dialect:
    """How a file is spelt, so that the output can be spelt the same way."""

    delimiter: str = ","
    quote: str | None = '"'
    newline: str = "\n"
    encoding: str = "utf-8"

    def quotes(self, content: bytes) -> bool:
        """Whether the text has any quote."""
        return self.quote is not None and self.quote.encode() in content


@dataclass(frozen=True)
class Record:
    """A row, with the number of its first line and its place among the bytes."""

    line: int
    start: int
    end: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if cell.strip()]


def records(content: bytes, dialect: Dialect, above: int, strict: bool = False) -> Iterator[Record]:
    """The rows with their places in the file. This is slow: for the first few, and for errors."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in LINE.finditer(content):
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
            yield Record(line, start, end, cells)
            line, start = above + reader.line_num + 1, end
    except csv.Error:
        raise _broken_quote(f"line {line:,}") from None


def _broken_quote(where: str) -> PrepchecksError:
    return PrepchecksError(
        f"{where} has a quote that is never closed, or closed in the middle of a cell; correct "
        "it, or if quotes are ordinary text in this file, pass --quote none"
    )


def whole_rows(
    pieces: Iterable[bytes], dialect: Dialect, above: int
) -> Iterator[tuple[bytes, int, bool]]:
    """Blocks with sound quoting, each with the lines above it and whether it is the last.

    The pieces end in line ends, but such a line end may be inside a quoted cell.
    """
    rest = b""
    for piece, following in pairwise(chain(pieces, [None])):
        content = rest + (piece or b"")
        report_step(f"line {above + 1:,}")
        sound = _is_sound(content, dialect)
        rest = _unfinished(content, dialect) if following and not sound else b""
        if len(rest) > ROW_BYTES:  # no later quote can mend it
            rest = b""
        if content := content[: len(content) - len(rest)]:
            yield (
                content if sound else _checked_quotes(content, dialect, above),
                above,
                not following,
            )
        if following:
            above += count_lines(content)


def _grammar(dialect: Dialect) -> tuple[str, str, str]:
    """The patterns of the delimiter, of a quoted cell and of a bare cell."""
    assert dialect.quote is not None
    quote, delimiter = (rf"\x{ord(symbol):02x}" for symbol in (dialect.quote, dialect.delimiter))
    ends = rf"{delimiter}\r\n"
    space = " " if dialect.delimiter != " " else ""
    bare = f"{space and ' *'}(?:[^{space}{quote}{ends}][^{ends}]*)?"
    return delimiter, f"(?:{quote}[^{quote}]*{quote})+", bare


def _unfinished(content: bytes, dialect: Dialect) -> bytes:
    """What follows the last row that is complete and sound."""
    delimiter, quoted, bare = _grammar(dialect)
    cell = f"(?:{quoted if dialect.delimiter == ' ' else f' *{quoted} *'}|{bare})"
    rows = rf"\A(?:{cell}(?:{delimiter}{cell})*[\r\n])*"
    return bytes(pc.replace_substring_regex(_as_one_cell(content), rows, "")[0].as_py())


def _as_one_cell(content: bytes) -> pa.Array:
    """Unlike a scalar, this needs no copy."""
    edges = pa.array([0, len(content)], pa.int64()).buffers()[1]
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, edges, pa.py_buffer(content)])


def _is_sound(content: bytes, dialect: Dialect) -> bool:
    """Whether every quote that opens a cell is closed at the cell's end."""
    if not dialect.quotes(content):
        return True
    delimiter, quoted, bare = _grammar(dialect)
    sound = rf"\A(?:{quoted}|{bare})(?:[{delimiter}\r\n](?:{quoted}|{bare}))*\z"
    return bool(pc.match_substring_regex(_as_one_cell(content), sound)[0].as_py())


def _checked_quotes(content: bytes, dialect: Dialect, above: int) -> bytes:
    """The content without spaces around quoted cells, once its quoting is known to be sound."""
    if _is_sound(content, dialect):
        return content
    if dialect.delimiter != " ":
        delimiter, quoted, _ = _grammar(dialect)
        content = re.sub(rf"(?<![^{delimiter}\r\n]) *({quoted}) *".encode(), rb"\1", content)
        if _is_sound(content, dialect):
            return content
    for _row in records(content, dialect, above, strict=True):
        pass
    raise _broken_quote("a line")
