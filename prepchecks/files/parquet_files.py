"""Parquet files as one table. An index that pandas stored is carried along, and not judged."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from prepchecks.errors import PrepchecksError
from prepchecks.files import blocks
from prepchecks.files.blocks import Cells
from prepchecks.files.changes import retyped
from prepchecks.files.inputs import Input
from prepchecks.files.memory import is_large
from prepchecks.files.options import Note
from prepchecks.files.parquet import (
    index_fields,
    int96_unit,
    named_ranges,
    with_notes,
    with_ranges,
    without_unnamed_index,
)
from prepchecks.files.partitions import as_categories, as_expected, refuse_disagreement
from prepchecks.files.sources import Repair, Source
from prepchecks.labels import Label, show, show_some


class ParquetFiles(Source):
    """One Parquet file, or several with the same columns and partitions."""

    format = "parquet"

    def __init__(self, inputs: Sequence[Input], index: Collection[Label], note: Note) -> None:
        self.inputs, self.keys = inputs, [file.keys for file in inputs]
        self.contents = [f.path if f.in_place else pa.py_buffer(f.whole()) for f in inputs]
        self.unit, self.n_rows, self.size = "ns", 0, 0
        for at in range(len(inputs)):
            with self._opened(at) as file:
                self._count(file)
        self.large = is_large(self.size)
        self.unit = int96_unit(self.contents)
        schema = self._common_schema(note)
        self.partitions = list(self.keys[0])
        self.categories = {
            name: as_categories([keys[name] for keys in self.keys])
            for name in self.partitions
            if name not in schema.names
        }
        fields = [*schema, *(pa.field(name, keys.type) for name, keys in self.categories.items())]
        carried = [name for name in index_fields(schema) if name not in index]
        self.schema = pa.schema(sorted(fields, key=lambda f: f.name in carried), schema.metadata)
        self.names = [name for name in self.schema.names if name not in carried]
        if not self.names:
            raise PrepchecksError("it has no columns; check the step that produced it")
        if len({*self.schema.names}) < len(fields):
            raise PrepchecksError("several of its columns have the same name; rename them")

    @contextmanager
    def _opened(self, at: int) -> Iterator[ParquetFile]:
        with self.inputs[at].blamed():
            try:
                with ParquetFile(
                    self.contents[at],
                    coerce_int96_timestamp_unit=self.unit,
                    pre_buffer=False,
                    buffer_size=2**16,  # or a whole row group is held in memory
                ) as file:
                    yield file
            except (pa.ArrowException, OSError) as error:
                raise PrepchecksError(
                    f"it is not readable Parquet ({error}); get a new copy, or correct its name"
                ) from error

    def _count(self, file: ParquetFile) -> None:
        about = file.metadata
        encoded = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        self.n_rows += about.num_rows
        self.size += max(encoded, 8 * about.num_rows * about.num_columns)

    def _common_schema(self, note: Note) -> pa.Schema:
        """The first file's schema, once no other file proves to differ from it."""
        several = bool(self.inputs[0].prefix)
        schemas, first = [], None
        for at, keys in enumerate(self.keys):
            with self._opened(at) as file:
                schema, _ = with_ranges(file)
            for _, name, _ in named_ranges(schema) if several and not at else ():
                note(f"the files do not hold the index {show(name)}; write them with index=True")
            schemas.append(schema := without_unnamed_index(schema) if several else schema)
            types = {field.name: (field.type, field.name in keys) for field in schema}
            types = dict.fromkeys(keys, (None, True)) | types
            first = first or types
            if odd := [name for name in first | types if first.get(name) != types.get(name)]:
                raise PrepchecksError(
                    f"{self.inputs[at].name} differs from {self.inputs[0].name} in the presence or "
                    f"type of {show_some(odd)}; write all the files with one schema and the same "
                    "partitions"
                )
        return pa.unify_schemas(schemas) if schemas[1:] else schemas[0]

    def _tables(self, names: Sequence[str]) -> Iterator[list[Cells]]:
        """These columns, in blocks that never span two files."""
        block_rows = max(1, blocks.BLOCK_BYTES * self.n_rows // max(self.size, 1))
        for at, keys in enumerate(self.keys):
            with self._opened(at) as file:
                _, ranges = with_ranges(file)
                held, start = [n for n in names if n not in (*ranges, *self.categories)], 0
                for batch in file.iter_batches(block_rows, columns=held):
                    rows = slice(start, start := start + batch.num_rows)
                    columns = {name: batch[name] for name in held}
                    for name in keys.keys() & columns.keys():
                        refuse_disagreement(name, columns[name], keys[name])
                    for name, ids in ranges.items():
                        columns[name] = pa.array(ids[rows], pa.int64())
                    for name, categories in self.categories.items():
                        columns[name] = categories.take(np.full(batch.num_rows, at))
                    yield [pa.chunked_array([columns[name]]) for name in names]

    @cached_property
    def _whole(self) -> list[Cells]:
        return blocks.joined(self._tables(self.schema.names))

    def _settle(self) -> None:
        """The files say what their columns hold, but the name of a folder has no type."""
        for at, (name, known) in enumerate(zip(self.names, self.expected, strict=True)):
            if name in self.categories:
                keys = self.categories[name] = as_expected(self.categories[name], known.kind)
                self.schema = self.schema.set(at, pa.field(name, keys.type))

    def _values(self, places: Sequence[int]) -> Iterator[Sequence[Cells]]:
        if self.large:
            return self._tables([self.schema.field(at).name for at in places])
        return iter([[self._whole[at] for at in places]])

    def _cells(self, to: str) -> Iterator[Sequence[Cells]]:
        return self._values(range(len(self.schema)))

    def _column(self, repair: Repair, to: str) -> Cells:
        cells = repair.cells
        return cells if repair.before is None else retyped(cells, repair.before, repair.after)

    def _table(self, columns: list[Cells], origins: list[int | str], to: str) -> pa.Table:
        old = [
            pa.field(at, pa.null()) if isinstance(at, str) else self.schema.field(at)
            for at in origins
        ]
        fields = [
            field.with_type(column.type).with_nullable(
                field.nullable or column.null_count > 0 or self.large  # a later block may have gaps
            )
            for field, column in zip(old, columns, strict=True)
        ]
        schema = pa.schema(fields, self.schema.metadata)
        if notes := schema.pandas_metadata:  # or pandas would turn a converted column back
            alike = {a.name for a, b in zip(old, fields, strict=True) if a.type == b.type}
            described = [c for c in notes["columns"] if c.get("field_name") in alike]
            schema = with_notes(schema, {**notes, "columns": described})
        return pa.table(columns, schema=schema)
