"""A folder of Parquet files, through Dask: no more than a few of them are in memory at once."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from prepchecks.engines.base import Kind
from prepchecks.errors import PrepchecksError, require
from prepchecks.files import formats
from prepchecks.files.delimited import Dialect
from prepchecks.files.expected import Expected
from prepchecks.files.options import Note, ReadOptions
from prepchecks.files.parquet import index_fields, int96_unit, named_ranges, read_table
from prepchecks.files.sources import Edits, Source
from prepchecks.files.writing import output_dialect, partition_table, write_tables
from prepchecks.labels import show, show_some

_UNNAMED = re.compile(r"__index_level_\d+__|__null_dask_index__")


class Folder(Source):
    """The Parquet files in a folder and below it, as one table."""

    def __init__(self, path: Path, options: ReadOptions, note: Note) -> None:
        options.refuse("a folder of Parquet files")
        dask = require("dask.dataframe", extra="dask", feature="reading a folder")
        found = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
        files = sorted(
            (file for file in found if file.suffix.lower() in formats.PARQUET and _is_data(file)),
            key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()),
        )
        if not files:
            raise PrepchecksError("it holds no .parquet files; pass a file, or a folder of them")
        self.path, self.n_rows = path, _count_rows(path, files, note)
        keys = pd.DataFrame([_partition_keys(file) for file in files]).apply(_categories)
        paths = [path.absolute() / file for file in files]
        read = partial(_read, unit=int96_unit(paths))
        parts = [(file, keys.iloc[[at]]) for at, file in enumerate(paths)]
        self.frame = dask.from_map(read, parts, meta=read(parts[0]).iloc[:0])
        self.names = list(self.frame.columns)

    def load(self, expected: Sequence[Expected]) -> Any:
        pairs = list(zip(self.names, expected, strict=True))
        dtypes = self.frame.dtypes
        widened = {
            name: pd.ArrowDtype(pa.float64())
            for name, known in pairs
            if known.kind is Kind.FLOAT and dtypes[name].kind in "iu"
        }
        renamed = {name: known.label for name, known in pairs if name != known.label}
        frame = self.frame.astype(widened) if widened else self.frame
        return frame.rename(columns=renamed) if renamed else frame

    def write(self, repaired: Any, edited: Edits, draft: Path, like: Path) -> None:
        tables = (partition_table(part.compute()) for part in repaired.to_delayed())
        if not draft.is_dir():
            write_tables(tables, draft, like, output_dialect(like, self.path, Dialect()))
            return
        for at, table in enumerate(tables):
            pyarrow.parquet.write_table(table, draft / f"part.{at:06}.parquet")


def _is_data(file: Path) -> bool:
    """Jobs leave other files in folders such as `_temporary`."""
    return not any(part.startswith((".", "_")) and "=" not in part for part in file.parts)


def _partition_keys(file: Path) -> dict[str, str | None]:
    """The cells that the names of a file's folders give to its rows: `zip=00123`."""
    pairs = (map(unquote, part.split("=", 1)) for part in file.parent.parts if "=" in part)
    return {key: None if text == "__HIVE_DEFAULT_PARTITION__" else text for key, text in pairs}


def _categories(keys: pd.Series[Any]) -> pd.Series[Any]:
    """Partition keys are integers only if they are all spelt as integers are."""
    keys = keys.astype("str").astype("category")
    if keys.cat.categories.str.fullmatch("0|-?[1-9][0-9]{0,17}").all():
        return keys.cat.rename_categories(int)  # type: ignore[arg-type]  # any label will do
    return keys


def _read(part: tuple[Path, pd.DataFrame], columns: Any = None, *, unit: str) -> pd.DataFrame:
    """One file, or the columns of it that Dask asks for, with its keys and its named index."""
    file, keys = part
    index = index_fields(pyarrow.parquet.read_schema(file))
    table = read_table(file, unit, None if columns is None else [*columns, *index])
    # With Arrow's types, an integer column is one in every partition, gaps or no gaps.
    frame: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    for key in keys.columns.intersection(frame.columns):
        _refuse_disagreement(file, frame[key], keys[key].iloc[0])
    for key in keys.columns.difference(frame.columns, sort=False):
        frame[key] = keys[key].array.repeat(len(frame))
    index = [name for name in index_fields(table.schema) if name in frame]
    named = [name for name in index if not _UNNAMED.fullmatch(name)]
    frame = frame.drop(columns=[name for name in index if name not in named])
    frame = frame.set_index(named) if named else frame
    return frame if columns is None else frame[list(columns)]


def _refuse_disagreement(file: Path, column: pd.Series[Any], key: Any) -> None:
    """A file may repeat its folder's key as a column. If the two differ, one would be lost."""
    held = column.dropna().unique()
    comparable = len(held) == 1 and column.dtype.kind in "iuU"
    if len(held) > 1 or (comparable and str(held[0]).lstrip("0") != str(key).lstrip("0")):
        raise PrepchecksError(
            f"{show(str(file))} has a column {show(column.name)} that differs from its folder's "
            "key of that name; rename one of the two"
        )


def _count_rows(folder: Path, files: Sequence[Path], note: Note) -> int:
    """Dask goes by the first file, and would lose or blank a column in which others differ."""
    n_rows, first = 0, None
    for file in files:
        try:
            about = pyarrow.parquet.read_metadata(folder / file)
        except (pa.ArrowException, OSError) as error:
            raise PrepchecksError(
                f"{show(str(file))} is not readable Parquet ({error}); replace or remove it"
            ) from error
        schema = about.schema.to_arrow_schema()
        types = {f.name: f.type for f in schema if not _UNNAMED.fullmatch(f.name)}
        for _, name, ids in named_ranges(schema):
            if len(ids) == about.num_rows:
                types.setdefault(str(name), pa.int64())
            elif first is None:
                note(f"the files do not hold the index {show(name)}; write them with index=True")
        types = dict.fromkeys(_partition_keys(file), "partition") | types
        first = types if first is None else first
        if odd := [name for name in {**first, **types} if first.get(name) != types.get(name)]:
            raise PrepchecksError(
                f"{show(str(file))} differs from {show(str(files[0]))} in the presence or type of "
                f"{show_some(odd)}; write all the files with one schema and the same partitions"
            )
        n_rows += about.num_rows
    return n_rows
