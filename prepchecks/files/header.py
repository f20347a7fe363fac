"""From a grid of cells to named columns. Where the layout is in doubt, the user decides."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from prepchecks.errors import PrepchecksError
from prepchecks.files.blocks import Blocks, Cells, Grid, repeated
from prepchecks.files.cells import first_cell, occurrences, quote_cell, trimmed
from prepchecks.files.numbers import Survey
from prepchecks.files.options import Note, ReadOptions, flag, split_names
from prepchecks.files.partitions import Keys, refuse_disagreement
from prepchecks.files.scans import GAP_WORDS, looks_like_number
from prepchecks.labels import counted, show, show_some

_INDEX = "Unnamed: 0"  # what pandas calls it, so that plans made in Python fit
_TOTALS = {"total", "totals", "grand total", "sum"}
_NO_HEADER = (
    "if the file has no header, pass --names A,B,C or --no-header, and if that row is the header, "
    "pass --header-rows 1"
)


@dataclass(frozen=True)
class Named:
    """Text cells under their names.

    Attributes:
        headings: The names as the file spells them, with any outer spaces.
        header_in_doubt: Whether the height of the header was only assumed.
        quoted: The columns that the file itself marks as text.
    """

    cells: Grid
    names: list[str]
    headings: list[str]
    header_in_doubt: bool = False
    quoted: Collection[str] = ()


def name_columns(grid: Grid, options: ReadOptions, note: Note) -> Named:
    """Split off the header, and leave out empty rows and empty columns with no name."""
    height = min(options.header_height, grid.n_rows)
    if "header_rows" in options.stored:
        rows = map(grid.row, range(options.names is None, height))
        refuse_data_left_out(rows, len(grid.columns), "header_rows")
    body = grid.without(np.arange(height))
    if not options.keep_empty_rows and len(grid.columns) > 1:
        body = _without_empty_rows(body, note)
    columns = body.columns
    headings = grid.row(0) if height else [f"column_{at + 1}" for at in range(len(columns))]
    if options.names is not None:
        headings = _given_names(split_names(options.names), columns)
        first = [(first_cell(column) or "").strip() for column in columns]
        if options.header_rows is None and headings == first:
            raise PrepchecksError("its first row has the names already; leave out --names")
    elif height and options.header_rows is None:
        _refuse_data_as_header([heading.strip() for heading in headings])
    kept = [at for at, name in enumerate(headings) if name.strip() or not _is_empty(columns[at])]
    if unnamed := {at: f"column_{at + 1}" for at in kept if at and not headings[at].strip()}:
        headings = [unnamed.get(at, heading) for at, heading in enumerate(headings)]
        note(f"named by position, as the header is blank there: {show_some([*unnamed.values()])}")
    names = [headings[at].strip() or _INDEX for at in kept]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise PrepchecksError(
            f"several columns are named {show_some(twice)}; rename them, give other names with "
            "--names A,B,C --header-rows 1, or if that row is not the header, pass --skip-rows N "
            "or --no-header"
        )
    cells = body.select(kept)
    if options.skip_footer is None:
        _refuse_totals(cells)
    return Named(cells, names, [headings[at] for at in kept], options.header_rows is None)


def with_keys(table: Named, keys: Keys) -> Named:
    """The table with a column for each key of its file's folders that it does not hold itself."""
    added = {name: text for name, text in keys.items() if name not in table.names}
    for name in keys.keys() - added.keys():
        for cells in table.cells.columns[table.names.index(name)]:
            refuse_disagreement(name, trimmed(cells), keys[name])
    sizes = table.cells.sizes
    columns = [Blocks([partial(repeated, text, n) for n in sizes]) for text in added.values()]
    return replace(
        table,
        cells=Grid([*table.cells.columns, *columns], sizes),
        names=[*table.names, *added],
        headings=[*table.headings, *added],
    )


def stacked(tables: Sequence[tuple[str, Named]], *, as_one_block: bool) -> Named:
    """The rows of several files, given with their names. Columns are matched by name."""
    first_file, first = tables[0]
    grids = []
    for file, table in tables:
        if odd := sorted({*first.names} ^ {*table.names}):
            raise PrepchecksError(
                f"only one of {first_file} and {file} has {show_some(odd)}; "
                "give all the files the same columns"
            )
        place_of = {name: at for at, name in enumerate(table.names)}
        grids.append(table.cells.select(place_of[name] for name in first.names))
    return replace(first, cells=Grid.stacked(grids, as_one_block=as_one_block))


def refuse_data_left_out(rows: Iterable[Sequence[str]], width: int, option: str) -> None:
    """Raise if an option of the plan leaves out what looks like data: a batch may lack totals."""
    for row in rows:
        filled = [cell.strip() for cell in row if cell.strip()]
        is_row = len(row) == width and 2 * len(filled) > width
        if is_row and any(map(looks_like_number, filled)) and not _is_total(filled[0]):
            raise PrepchecksError(
                f"the plan's {flag(option)} would leave out a row that looks like "
                f"data ({show_some(filled)}); pass that option with the number for this file"
            )


def _is_total(word: str) -> bool:
    return word.strip(" :").lower() in _TOTALS


def _blank(cells: Cells) -> Cells:
    return pc.utf8_is_space(cells).fill_null(True)


def _is_empty(column: Iterable[Cells]) -> bool:
    return all(pc.all(_blank(cells), min_count=0).as_py() for cells in column)


def _without_empty_rows(body: Grid, note: Note) -> Grid:
    found = []
    for at, (start, size) in enumerate(zip(body.starts, body.sizes, strict=True)):
        empty = np.arange(size)
        for column in body.columns:
            if len(empty):
                cells = column.parts[at]()
                rest = cells if len(empty) == size else cells.take(empty)
                empty = empty[_blank(rest).to_numpy()]
        found.append(start + empty)
    if not len(rows := np.concatenate(found)):
        return body
    note(f"left out {counted(len(rows), 'row')} of empty cells; --keep-empty-rows keeps them")
    return body.without(rows)


def _given_names(names: list[str], columns: Sequence[Iterable[Cells]]) -> list[str]:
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


def _refuse_totals(cells: Grid) -> None:
    if cells.n_rows < 2:
        return
    last = zip(cells.columns, cells.row(cells.n_rows - 1), strict=True)
    column, word = next(((column, word) for column, word in last if word.strip()), ((), ""))
    if _is_total(word) and occurrences(column, word) == 1:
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
            if occurrences(survey.words, name):
                cell = quote_cell(survey.words, name)
                raise PrepchecksError(f"a name recurs below the first row, {cell}; {_NO_HEADER}")
    if not numeric or any(first_cell(survey.figures) for survey in numeric):
        return
    for survey in numeric:
        word = first_cell(survey.words)
        if occurrences(survey.strays, word) == 1:
            raise PrepchecksError(
                f"the first row of data has {word!r} above a column of numbers, and no number; if "
                "it is the header under a title, pass --skip-rows with the lines above it; if it "
                f"holds units, pass --header-rows {height + 1}; and if it is data, pass "
                f"--header-rows {height}"
            )
