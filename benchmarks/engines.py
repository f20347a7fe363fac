"""The peers on each engine: the pandas recipes on a converted table, and native forms of them.

Each method gives the calls that do one job, of which the fastest is the peer.
"""

import tempfile
from functools import partial

import dask.dataframe as dd
import duckdb
import ibis
import pandera.pandas as pa
import pandera.polars as pp
import polars as pl
import pyarrow
import pyarrow.dataset

from benchmarks import polars_job, recipes
from benchmarks.targets import validate
from benchmarks.workloads import TARGET


class Pandas:
    title, pandera = "pandas", pa
    copies = True
    """Whether the output must be copied. Gathering a table from any other engine has copied it."""

    def __init__(self, table):
        self.table, self.frame = table, self.convert(table)

    def convert(self, table):
        return table

    def gather(self, frame):
        return frame

    def finish(self, frame):
        """The result with nothing left to compute."""
        return frame

    def judge(self, name):
        return [lambda: recipes.judge(name, self.gather(self.frame))]

    def validate(self, name):
        schema = pa.DataFrameSchema(checks=recipes.frame_lambda(name))
        return [lambda: validate(schema, self.gather(self.frame))]

    def column_check(self, name):
        return recipes.column_lambda(name, self.table[TARGET])

    def fix(self, name):
        return [lambda: recipes.fix(name, self.gather(self.frame), copy=self.copies)]

    def apply(self, repair):
        return [lambda: repair.apply(self.gather(self.frame), copy=self.copies, replay=True)]


class Dask(Pandas):
    title, copies = "Dask", False
    pandera = None  # a plain schema would judge each partition alone

    def convert(self, table):
        return dd.from_pandas(table, npartitions=4)

    def gather(self, frame):
        return frame.compute()

    finish = gather


class Arrow(Pandas):
    """Here and below the peer reads the table into pandas once, and both sides end in Arrow."""

    title, pandera, copies = "Arrow table", None, False

    def convert(self, table):
        return pyarrow.table(table).replace_schema_metadata()

    def gather(self, frame):
        return frame.to_pandas()

    def finish(self, frame):
        return pyarrow.table(frame)

    def fix(self, name):
        return [lambda peer=peer: pyarrow.table(peer()) for peer in super().fix(name)]

    def apply(self, repair):
        return [lambda peer=peer: pyarrow.table(peer()) for peer in super().apply(repair)]


class DataSet(Arrow):
    title = "Arrow data set"

    def __init__(self, table):
        self._folder = tempfile.TemporaryDirectory()
        super().__init__(table)

    def convert(self, table):
        """Four Parquet files."""
        folder, rows = tempfile.mkdtemp(dir=self._folder.name), -(-len(table) // 4)
        sizes = {"max_rows_per_file": rows, "max_rows_per_group": rows}
        pyarrow.dataset.write_dataset(super().convert(table), folder, format="parquet", **sizes)
        return pyarrow.dataset.dataset(folder)

    def gather(self, frame):
        return frame.to_table().to_pandas()


def _database(table):
    connection = duckdb.connect()
    connection.from_arrow(table).create("lab")
    return connection


class DuckDB(Arrow):
    title = "DuckDB"

    def convert(self, table):
        return _database(super().convert(table)).table("lab")

    def gather(self, frame):
        return frame.df()


class Ibis(Arrow):
    title = "Ibis"

    def convert(self, table):
        return ibis.duckdb.from_connection(_database(super().convert(table))).table("lab")

    def gather(self, frame):
        return frame.to_pyarrow().to_pandas()


def _beyond_iqr(frame, names):
    column = pl.col(names)
    q1, q3 = column.quantile(0.25, "linear"), column.quantile(0.75, "linear")
    outside = (column < q1 - 1.5 * (q3 - q1)) | (column > q3 + 1.5 * (q3 - q1))
    return [found.name for found in frame.select(outside.any()) if found.item()]


FAILING = {
    "near_zero_variance": polars_job.near_zero,
    "max_nan_share": polars_job.too_gappy,
    "nan_class_balance": polars_job.unbalanced,
    "iqr_bounds": _beyond_iqr,
    "max_correlation": polars_job.correlated,
}
"""The five rules as Polars expressions, each giving the columns that fail."""


class Polars(Pandas):
    title, pandera, copies = "Polars", pp, False

    def convert(self, table):
        return pl.from_pandas(table)

    def gather(self, frame):
        return frame.to_pandas()

    def _failing(self, name):
        return FAILING[name](self.frame, self.frame.columns[:-1])

    def judge(self, name):
        return super().judge(name) + [partial(self._failing, name)] * (name in FAILING)

    def validate(self, name):
        check = pp.Check(lambda _: not self._failing(name))
        native = partial(validate, pp.DataFrameSchema(checks=check), self.frame)
        return super().validate(name) + [native] * (name in FAILING)

    def column_check(self, name):
        def passes(data):
            if name in FAILING:
                return not FAILING[name](self.frame, [data.key])
            column = self.frame.select(data.key).to_pandas()
            return recipes.RECIPES[name](column, self.table[TARGET]).passed

        return pp.Check(passes, ignore_na=False)

    def fix(self, name):
        def native():
            if name == "iqr_bounds":
                return polars_job.capped(self.frame, self.frame.columns[:-1])
            return self.frame.drop(self._failing(name))

        (converted,) = super().fix(name)
        return [lambda: pl.from_pandas(converted())] + [native] * (name in FAILING)

    def apply(self, repair):
        def native():
            capped = (pl.col(name).clip(*bounds) for name, bounds in repair.bounds.items())
            return self.frame.drop(repair.drop).with_columns(capped)

        (converted,) = super().apply(repair)
        return (
            [lambda: pl.from_pandas(converted())] if repair.edits or repair.find_rows else [native]
        )
