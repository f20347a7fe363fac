"""From a grid of cells to named columns. Where the layout is in doubt, the user decides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.errors import PrepchecksError
from prepchecks.files.cells import Cells, among, quote_cell, trimmed
from prepchecks.files.numbers import GAP_WORDS, Survey, looks_like_number
from prepchecks.files.options import Note, ReadOptions, split_names
from prepchecks.labels import counted, show, show_some

_INDEX = "Unnamed: 0"  # what pandas calls it, so that plans made in Python fit
_TOTALS = {"total", "totals", "grand total", "sum"}
_NO_HEADER = (
    "if the file has no header, pass --names A,B,C or --no-header, and if that row is the header, "
    "pass --header-rows 1"
)


@dataclass(frozen=True)
class Named:
    """Text cells under their headings as the file spells them, and those without outer spaces."""

    cells: pa.Table
    names: list[str]


def name_columns(grid: pa.Table, options: ReadOptions, note: Note) -> Named:
    """Split off the header, and leave out empty rows and empty columns with no name."""
    height = options.header_height
    body = grid.slice(height)
    if not options.keep_empty_rows and grid.num_columns > 1:
        body = _without_empty_rows(body, note)
    columns = body.columns
    if height:
        headings = [column[0].as_py() or "" for column in grid.columns]
    else:
        headings = [f"column_{at + 1}" for at in range(len(columns))]
    if options.names is not None:
        headings = _given_names(split_names(options.names), columns)
        first = [(cell or "").strip() for column in columns for cell in column[:1].to_pylist()]
        if options.header_rows is None and headings == first:
            raise PrepchecksError("its first row has the names already; leave out --names")
    elif height and options.header_rows is None:
        _refuse_data_as_header([heading.strip() for heading in headings])
    kept = [at for at, name in enumerate(headings) if name.strip() or not _is_empty(columns[at])]
    if unnamed := {at: f"column_{at + 1}" for at in kept if at and not headings[at].strip()}:
        headings = [unnamed.get(at, heading) for at, heading in enumerate(headings)]
        note(f"named by position, as the header is blank there: {show_some([*unnamed.values()])}")
    names = [headings[at].strip() or _INDEX for at in kept]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise PrepchecksError(
            f"several columns are named {show_some(repeated)}; rename them, give other names with "
            "--names A,B,C --header-rows 1, or if that row is not the header, pass --skip-rows N "
            "or --no-header"
        )
    cells = pa.table([columns[at] for at in kept], names=[headings[at] for at in kept])
    if options.skip_footer is None:
        _refuse_totals(cells)
    return Named(cells, names)


def _is_empty(cells: Cells) -> bool:
    return bool(trimmed(cells).null_count == len(cells))


def _without_empty_rows(body: pa.Table, note: Note) -> pa.Table:
    empty = np.arange(body.num_rows)
    for column in body.columns:
        rest = column if len(empty) == len(column) else column.take(empty)
        empty = empty[pc.is_null(trimmed(rest)).to_numpy()]
        if not len(empty):
            return body
    note(f"left out {counted(len(empty), 'row')} of empty cells; --keep-empty-rows keeps them")
    return body.take(np.delete(np.arange(body.num_rows), empty))


def _given_names(names: list[str], columns: Sequence[Cells]) -> list[str]:
    if len(names) > len(columns) or not all(map(_is_empty, columns[len(names) :])):
        raise PrepchecksError(
            f"--names has {counted(len(names), 'name')}, but the file has "
            f"{counted(len(columns), 'column')}; give one name for each"
        )
    return names + [""] * (len(columns) - len(names))


def _refuse_data_as_header(names: Sequence[str]) -> None:
    for name in filter(looks_like_number, names):
        raise PrepchecksError(
            f"the first row has the number {show(name)} where a name should be; {_NO_HEADER}"
        )


def _refuse_totals(cells: pa.Table) -> None:
    if cells.num_rows < 2:
        return
    last = ((column, column[-1].as_py() or "") for column in cells.columns)
    column, word = next(((column, word) for column, word in last if word.strip()), (None, ""))
    if word.strip(" :").lower() in _TOTALS and pc.sum(among(column, [word])).as_py() == 1:
        raise PrepchecksError(
            f"the last row begins with {word!r}; if it holds totals, pass --skip-footer 1, and if "
            "it is data, pass --skip-footer 0"
        )


def refuse_doubtful_top(names: Sequence[str], surveys: Sequence[Survey], height: int) -> None:
    """Raise if the columns' values suggest that the header is not as high as was assumed."""
    numeric = [survey for survey in surveys if survey.mostly_numbers]
    headed = any(
        survey.mostly_numbers and name != _INDEX and name.lower() not in GAP_WORDS
        for name, survey in zip(names, surveys, strict=True)
    )
    if height and not headed:  # with no word above numbers, only a name that is also a value tells
        for name, survey in zip(names, surveys, strict=True):
            if pc.any(among(survey.words, [name])).as_py():
                cell = quote_cell(survey.words, pa.scalar(name))
                raise PrepchecksError(f"a name recurs below the first row, {cell}; {_NO_HEADER}")
    if not numeric or any(survey.figures[0].is_valid for survey in numeric):
        return
    for survey in numeric:
        word = survey.words[0].as_py()
        if pc.sum(among(survey.strays, [word])).as_py() == 1:
            raise PrepchecksError(
                f"the first row of data has {word!r} above a column of numbers, and no number; if "
                "it is the header under a title, pass --skip-rows with the lines above it; if it "
                f"holds units, pass --header-rows {height + 1}; and if it is data, pass "
                f"--header-rows {height}"
            )
