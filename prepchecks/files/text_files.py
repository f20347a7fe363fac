"""Sources whose cells are text: delimited files, workbooks and JSON Lines."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.engines import arrow
from prepchecks.engines.base import Kind, Mask
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.spool import Spool
from prepchecks.errors import PrepchecksError
from prepchecks.files import blocks
from prepchecks.files.blocks import Cells, Grid
from prepchecks.files.changes import as_arrow, as_spelt, changed_cells, is_padded, respelt, typed
from prepchecks.files.delimited import read_grid
from prepchecks.files.header import Named, name_columns, stacked, with_keys
from prepchecks.files.inputs import Input
from prepchecks.files.json_lines import as_json, in_order, named_cells, with_folder_keys
from prepchecks.files.json_objects import read_objects
from prepchecks.files.lines import Lines
from prepchecks.files.memory import is_large
from prepchecks.files.options import Note, ReadOptions
from prepchecks.files.records import Dialect
from prepchecks.files.sources import Repair, Source
from prepchecks.files.stored import to_store, with_stored_marks
from prepchecks.files.values import read_values
from prepchecks.labels import counted, show_some
lazy from prepchecks.files.workbook import sheet_as_csv

_WITH_TYPES = ("parquet", "jsonl")


class TextFiles(Source):
    """Files of text. The cells of all of them together decide what a column holds."""

    def __init__(
        self, inputs: Sequence[Input], options: ReadOptions, stored: Mapping[str, Any], note: Note
    ) -> None:
        self.options, self.stored, self.note = options, stored, note
        self.format = options.format or "csv"
        self.large = is_large(sum(file.size for file in inputs))
        self.keep: blocks.Keep = (
            partial(blocks.on_disk, Spool()) if self.large else blocks.in_memory
        )
        self.named = self._read(inputs)
        self.names, self.n_rows = self.named.names, self.named.cells.n_rows

    @abstractmethod
    def _read(self, inputs: Sequence[Input]) -> Named:
        """The cells of all the files."""

    def _settle(self) -> None:
        delimiter = self.dialect.delimiter
        options = with_stored_marks(self.options, self.stored, delimiter)
        keep = self.keep if self.large else _keep_for_numpy
        self.read = read_values(self.named, self.expected, options, delimiter, keep, self.note)
        marks = {n: one.mark for n, one in zip(self.names, self.read, strict=True) if one.mark}
        self.reading = to_store(options, delimiter, marks)
        # A column of whole numbers shows no decimal mark, so its caps are spelt as the others are.
        self.usual_mark = options.decimal or ("," if "," in marks.values() else ".")

    def _values(self, places: Sequence[int]) -> Iterator[Sequence[Cells]]:
        for block in range(len(self.named.cells.sizes)):
            yield [self.read[at].values.parts[block]() for at in places]

    def _cells(self, to: str) -> Iterator[Sequence[Cells]]:
        return zip(*self.named.cells.columns, strict=True)

    @cached_property
    def _padded(self) -> list[bool]:
        return list(map(is_padded, self.named.cells.columns))

    def _column(self, repair: Repair, to: str) -> Cells:
        edit = repair.cells, _changed(repair), repair.after, self._padded[repair.at]
        if to in _WITH_TYPES:
            return typed(*edit)
        return respelt(*edit, self.read[repair.at].mark or self.usual_mark)

    def _added_column(self, values: Any, to: str) -> Cells:
        return as_arrow(values) if to in _WITH_TYPES else as_spelt(values, self.usual_mark)

    def _table(self, columns: list[Cells], origins: list[int | str], to: str) -> pa.Table:
        names = self.names if to in _WITH_TYPES else self.named.headings
        return pa.table(columns, names=[at if isinstance(at, str) else names[at] for at in origins])


def _keep_for_numpy(values: Cells) -> blocks.Fetch:
    """Floats are kept in one piece and with NaN for a gap, so that a frame needs no copy."""
    if not pa.types.is_floating(values.type):
        return blocks.in_memory(values)
    floats, start = np.empty(len(values)), 0
    for chunk in values.chunks:
        arrow.numbers(chunk, floats.dtype, floats[start : (start := start + len(chunk))])
    return blocks.in_memory(pa.chunked_array([pa.array(floats)]))


def _changed(repair: Repair) -> Mask | None:
    if repair.before is None:
        return None
    return changed_cells(repair.before, repair.after, repair.conversion)


class DelimitedFiles(TextFiles):
    """Delimited text, or a sheet of each workbook."""

    def _read(self, inputs: Sequence[Input]) -> Named:
        tables, dialects = [], []
        for file in inputs:
            with file.blamed():
                table, dialect = self._one(file, partial(self._note_about, file))
            tables.append((file.name, table))
            dialects.append(dialect)
            if dialect.delimiter != dialects[0].delimiter:  # their decimal marks may differ too
                raise PrepchecksError(
                    f"{inputs[0].name} has the delimiter {dialects[0].delimiter!r} and "
                    f"{file.name} has {dialect.delimiter!r}; save all the files in the same way"
                )
        same_encoding = len({dialect.encoding for dialect in dialects}) == 1
        self.dialect = dialects[0] if same_encoding else replace(dialects[0], encoding="utf-8")
        return stacked(tables, as_one_block=not self.large)

    def _note_about(self, file: Input, text: str) -> None:
        self.note(file.prefix + text)

    def _one(self, file: Input, note: Note) -> tuple[Named, Dialect]:
        options = self.options
        if self.format == "xlsx":
            decimal = with_stored_marks(options, self.stored, ",").decimal or "."
            text = sheet_as_csv(file.whole(), options.sheet, decimal)
            options = replace(options, delimiter=",", encoding="utf-8")
            lines = Lines(blocks.in_memory([text]), options)
        else:
            lines = Lines(file.pieces, options)
        grid, dialect = read_grid(lines, options, self.keep, note)
        return with_keys(name_columns(grid, options, note), file.keys), dialect


class JsonFiles(TextFiles):
    """JSON Lines. A key that an object lacks is a gap."""

    def _read(self, inputs: Sequence[Input]) -> Named:
        keys: dict[str, None] = {}
        held: dict[Input, set[str]] = {}

        def tables() -> Iterator[pa.Table]:
            for file in inputs:
                with file.blamed():
                    for block in read_objects(Lines(file.pieces, self.options)):
                        block = with_folder_keys(block, file.keys)
                        held.setdefault(file, set()).update(block.column_names)
                        keys.update(dict.fromkeys(block.column_names))
                        yield in_order(block, list(keys))

        self.as_json = Grid.of(tables(), self.keep)
        if short := [file for file in held if len(held[file]) < len(keys)]:
            absent = show_some([key for key in keys if key not in held[short[0]]])
            others = f"; keys are also absent from {counted(len(short) - 1, 'other file')}"
            self.note(
                f"{short[0].prefix}no object has {absent}, read as gaps{others * bool(short[1:])}"
            )
        return named_cells(self.as_json, list(keys))

    def _cells(self, to: str) -> Iterator[Sequence[Cells]]:
        return zip(*self.as_json.columns, strict=True) if to == "jsonl" else super()._cells(to)

    @cached_property
    def _padded(self) -> list[bool]:
        return [False] * len(self.names)

    def _column(self, repair: Repair, to: str) -> Cells:
        if to != "jsonl":
            return super()._column(repair, to)
        cells, changed = repair.cells, _changed(repair)
        anew = pa.chunked_array([[False] * len(cells) if changed is None else changed], pa.bool_())
        kind = PandasColumn.of(repair.after).kind
        if kind.numeric or kind is Kind.BOOLEAN:  # as "7" that was read as 7, or NaN
            anew = pc.or_(anew, pc.match_substring_regex(cells, '^["NI]|^-I').fill_null(False))
        if pc.any(anew).as_py():
            cells = pc.if_else(anew, as_json(as_arrow(repair.after)), cells)
        return cells.cast(pa.json_())
