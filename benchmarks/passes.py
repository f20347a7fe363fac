"""The five-rule fix on Parquet files, beside one read and a fix in memory.

python -m benchmarks.passes [ROWS]
"""

import sys
import tempfile
from pathlib import Path

import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pyarrow.dataset as ds

import prepchecks as prep
from benchmarks.measuring import duration, header, row, timed
from benchmarks.workloads import five_rules, lab_table

N_FILES = 20
SOURCES = {
    "Arrow data set": ds.dataset,
    "Dask": dd.read_parquet,
    "Polars `LazyFrame`": pl.scan_parquet,
    "DuckDB": lambda folder: duckdb.read_parquet(f"{folder}/*.parquet"),
}


def write_files(n_rows, folder):
    table, size = lab_table(n_rows, 20), n_rows // N_FILES
    for at in range(N_FILES):
        table[at * size : (at + 1) * size].to_parquet(Path(folder, f"{at:02}.parquet"), index=False)


def compare(folder):
    schema = five_rules()
    in_memory, expected = timed(lambda: prep.fix(pd.read_parquet(folder), schema).plan, budget=3)
    header("Source", "`fix`", "Against a read and a fix in memory")
    row("pandas", duration(in_memory), "")
    for name, read in SOURCES.items():
        seconds, plan = timed(lambda read=read: prep.fix(read(folder), schema).plan, budget=5)
        if (plan.dropped, plan.bounds) != (expected.dropped, expected.bounds):
            sys.exit(f"{name} gives another plan")
        row(name, duration(seconds), f"{seconds / in_memory:.1f}×")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_files(int(sys.argv[1]) if sys.argv[1:] else 2_000_000, folder)
        compare(folder)
