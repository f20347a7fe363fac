"""Data files: their column names, their frame for the rules, and their repaired copy."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from prepchecks.actions import Action
from prepchecks.errors import PrepchecksError
from prepchecks.files import formats
from prepchecks.files.cells import TEXT_WEIGHT, Cells
from prepchecks.files.changes import as_arrow, as_spelt, changed_cells, respelt, retyped, typed
from prepchecks.files.delimited import Dialect, read_grid
from prepchecks.files.expected import Expected
from prepchecks.files.frames import as_frame
from prepchecks.files.header import name_columns
from prepchecks.files.options import Note, ReadOptions
from prepchecks.files.values import read_values
from prepchecks.files.writing import output_dialect, write_tables
from prepchecks.labels import Label
from prepchecks.parallel import each
lazy from prepchecks.files.parquet import index_fields, int96_unit, read_table
lazy from prepchecks.files.workbook import sheet_as_csv

type Edits = Mapping[Label, Action | None]  # the edited columns, each with its conversion if any


class Source(ABC):
    """An input. Its names come first, because what is expected of its columns depends on them."""

    names: list[str]
    n_rows: int

    @abstractmethod
    def load(self, expected: Sequence[Expected]) -> Any:
        """The frame for the rules, given one `Expected` for each name."""

    @abstractmethod
    def write(self, repaired: Any, edited: Edits, draft: Path, like: Path) -> None:
        """Write the repaired frame, in which only the `edited` columns can have changed cells."""


class _File(Source):
    """A file in memory. Its output repeats its own cells, except those that the repair changed."""

    path: Path
    table: pa.Table
    frame: pd.DataFrame
    dialect = Dialect()

    def write(self, repaired: Any, edited: Edits, draft: Path, like: Path) -> None:
        table, frame = self.table, self.frame
        old, new = dict(frame.items()), dict(repaired.items())
        place_of = {label: at for at, label in enumerate(old)}
        # The columns of a stored index follow those of the frame.
        places = [*map(place_of.get, new), *range(len(old), table.num_columns)]
        rows = None if len(repaired) == len(frame) else repaired.index.to_numpy() - 1
        has_types = formats.suffix(like) in formats.PARQUET

        def column(job: tuple[int | None, Label]) -> Cells:
            at, label = job
            if at is None:
                return self._added_column(new[label], has_types)
            cells, before = table.column(at), old[label] if label in edited else None
            if rows is not None:
                cells, before = cells.take(rows), None if before is None else before.iloc[rows]
            return self._column(cells, before, new.get(label), edited.get(label), has_types)

        jobs = list(zip_longest(places, new))
        columns = each(column, jobs, rows=TEXT_WEIGHT * len(repaired))
        origins = [str(label) if at is None else at for at, label in jobs]
        output = self._table(columns, origins, has_types)
        write_tables([output], draft, like, output_dialect(like, self.path, self.dialect))

    def _added_column(self, values: Any, has_types: bool) -> Cells:
        """A column of the output that the file lacks."""
        return as_arrow(values)

    @abstractmethod
    def _column(self, cells: Cells, before: Any, after: Any, coerce: Any, has_types: bool) -> Cells:
        """A column of the output. `before` is `None` if nothing can have changed its cells."""

    @abstractmethod
    def _table(self, columns: list[Cells], origins: list[int | str], has_types: bool) -> pa.Table:
        """The output. Each origin is a column's place in the file, or the name of an added one."""


class TextFile(_File):
    """Delimited text, or a sheet of a workbook."""

    def __init__(self, path: Path, options: ReadOptions, note: Note) -> None:
        content = formats.read_bytes(path)
        if formats.suffix(path) in formats.WORKBOOKS:
            options.refuse("a workbook", ("delimiter", "quote", "encoding"))
            content = sheet_as_csv(content, options.sheet, options.decimal or ".")
            options = replace(options, delimiter=",", encoding="utf-8")
        else:
            options.refuse("a text file", ("sheet",))
            if formats.suffix(path) == ".tsv" and b"\t" in content and options.delimiter is None:
                options = replace(options, delimiter="\t")
        grid, self.dialect = read_grid(content, options, note)
        self.named = name_columns(grid, options, note)
        self.path, self.options, self.note = path, options, note
        self.table, self.names = self.named.cells, self.named.names
        self.n_rows = self.table.num_rows

    def load(self, expected: Sequence[Expected]) -> Any:
        read = read_values(self.named, expected, self.options, self.dialect.delimiter, self.note)
        # A column of whole numbers shows no decimal mark, so its caps are spelt as the others are.
        self.usual_mark = self.options.decimal or (
            "," if any(one.mark == "," for one in read) else "."
        )
        self.marks = {
            known.label: one.mark or self.usual_mark
            for known, one in zip(expected, read, strict=True)
        }
        self.frame = as_frame([one.values for one in read], expected)
        return self.frame

    def _column(self, cells: Cells, before: Any, after: Any, coerce: Any, has_types: bool) -> Cells:
        changed = None if before is None else changed_cells(before, after, coerce)
        if has_types:
            return typed(cells, changed, after)
        return respelt(cells, changed, after, self.marks[after.name])

    def _added_column(self, values: Any, has_types: bool) -> Cells:
        return as_arrow(values) if has_types else as_spelt(values, self.usual_mark)

    def _table(self, columns: list[Cells], origins: list[int | str], has_types: bool) -> pa.Table:
        names = self.names if has_types else self.table.column_names
        return pa.table(columns, names=[at if isinstance(at, str) else names[at] for at in origins])


class ParquetFile(_File):
    """A Parquet file. An index that pandas stored in it is carried along, and not judged."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        options.refuse("Parquet, which has names and types of its own")
        try:
            content = pa.py_buffer(formats.read_bytes(path))
            table = read_table(content, int96_unit([content]))
        except (pa.ArrowException, OSError) as error:
            raise PrepchecksError(
                f"it is not readable Parquet ({error}); get a new copy, or correct its name"
            ) from error
        self.notes = table.schema.pandas_metadata or {}
        index = index_fields(table.schema)
        order = sorted(range(table.num_columns), key=lambda at: table.field(at).name in index)
        self.path, self.table, self.n_rows = path, table.select(order), table.num_rows
        self.names = [name for name in table.column_names if name not in index]
        if not self.names:
            raise PrepchecksError("it has no columns; check the step that produced it")

    def load(self, expected: Sequence[Expected]) -> Any:
        self.frame = as_frame(self.table.columns[: len(expected)], expected)
        return self.frame

    def _column(self, cells: Cells, before: Any, after: Any, coerce: Any, has_types: bool) -> Cells:
        return cells if before is None else retyped(cells, before, after)

    def _table(self, columns: list[Cells], origins: list[int | str], has_types: bool) -> pa.Table:
        old = [
            pa.field(at, pa.null()) if isinstance(at, str) else self.table.field(at)
            for at in origins
        ]
        fields = [
            field.with_type(column.type).with_nullable(field.nullable or column.null_count > 0)
            for field, column in zip(old, columns, strict=True)
        ]
        metadata = dict(self.table.schema.metadata or {})
        if self.notes:  # or pandas would turn a converted column back
            alike = {a.name for a, b in zip(old, fields, strict=True) if a.type == b.type}
            described = [c for c in self.notes["columns"] if c.get("field_name") in alike]
            metadata[b"pandas"] = json.dumps({**self.notes, "columns": described})
        return pa.table(columns, schema=pa.schema(fields, metadata))
