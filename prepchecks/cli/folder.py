"""A folder of Parquet files, through Dask: no more than a few of them are in memory at once."""

import glob
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from prepchecks.cli import formats
from prepchecks.cli.delimited import Dialect
from prepchecks.cli.options import ReadOptions
from prepchecks.cli.sources import Source
from prepchecks.cli.wanted import Wanted
from prepchecks.cli.writing import output_dialect, write_tables
from prepchecks.errors import PrepchecksError, require
from prepchecks.labels import Label, show, show_some
from prepchecks.tables.base import Kind


class Folder(Source):
    """The Parquet files in a folder and below it, as one table."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        options.refuse("a folder of Parquet files")
        dask = require("dask.dataframe", extra="dask", feature="reading a folder")
        files = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix in formats.PARQUET
            and not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
        ]
        if not files:
            raise PrepchecksError("it holds no .parquet files; pass a file, or a folder of them")
        self.path, self.n_rows = path, _count_rows(files)
        # Given the folder, Dask would also read the leftovers that jobs keep in `_temporary`.
        # With Arrow's types, an integer column is one in every partition, gaps or no gaps.
        self.frame = dask.read_parquet(
            [glob.escape(str(file.absolute())) for file in files],
            dtype_backend="pyarrow",
            dataset={"partition_base_dir": str(path.absolute())},
            parquet_file_extension=None,
        )
        self.names = list(self.frame.columns)

    def load(self, wanted: Sequence[Wanted]) -> Any:
        pairs = list(zip(self.names, wanted, strict=True))
        dtypes = self.frame.dtypes
        widened = {
            name: pd.ArrowDtype(pa.float64())
            for name, want in pairs
            if want.kind is Kind.FLOAT and dtypes[name].kind in "iu"
        }
        renamed = {name: want.label for name, want in pairs if name != want.label}
        frame = self.frame.astype(widened) if widened else self.frame
        return frame.rename(columns=renamed) if renamed else frame

    def write(self, repaired: Any, edited: Collection[Label], draft: Path, like: Path) -> None:
        indexed = repaired.index.name is not None
        if draft.is_dir():
            in_order = "part.{:06}.parquet".format
            repaired.rename(columns=str).to_parquet(
                draft, write_index=indexed, name_function=in_order
            )
            return

        def tables() -> Iterator[pa.Table]:
            for part in repaired.to_delayed():
                yield pa.Table.from_pandas(part.compute(), preserve_index=indexed)

        write_tables(tables(), draft, like, output_dialect(like, self.path, Dialect()))


def _count_rows(files: Sequence[Path]) -> int:
    """Dask goes by the first file, and would lose or blank a column in which others differ."""
    n_rows, first = 0, None
    for file in files:
        try:
            about = pyarrow.parquet.read_metadata(file)
        except (pa.ArrowException, OSError) as error:
            raise PrepchecksError(
                f"{show(file.name)} is not readable Parquet ({error}); replace or remove it"
            ) from error
        types = {field.name: field.type for field in about.schema.to_arrow_schema()}
        first = types if first is None else first
        if odd := [name for name in {**first, **types} if first.get(name) != types.get(name)]:
            raise PrepchecksError(
                f"{show(file.name)} differs from {show(files[0].name)} in the presence or type of "
                f"{show_some(odd)}; write all the files with one schema"
            )
        n_rows += about.num_rows
    return n_rows
