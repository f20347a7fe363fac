"""The command on more data than it holds: python -m benchmarks.beyond_memory [MILLIONS_OF_ROWS]

It fixes a Parquet folder and a CSV file of half its rows, and compares their size with its peak
memory. It runs on Linux, and by default needs about 30 GB of disk.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet

import prepchecks as prep
from benchmarks.measuring import duration, header, row
from benchmarks.workloads import TARGET, five_rules, lab_table

COLUMNS, DISTINCT_ROWS, FILE_ROWS = 40, 1_000_000, 250_000
COMMAND = Path(sys.executable).with_name("prepchecks")
# A child starts with the peak memory of its parent, so a small process has to come between.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def write(folder, copies):
    """Write copies of one table that differ in late digits; return what a fix in memory drops."""
    frame = lab_table(DISTINCT_ROWS, COLUMNS)
    table = pa.Table.from_pandas(frame, preserve_index=False)
    (folder / "raw").mkdir()
    with pyarrow.csv.CSVWriter(folder / "raw.csv", table.schema) as text:
        for copy in range(copies):
            scaled = frame * (1 + copy * 1e-9)
            table = pa.Table.from_pandas(scaled.assign(**{TARGET: frame[TARGET]}))
            if copy % 2:
                text.write_table(table)
            for start in range(0, DISTINCT_ROWS, FILE_ROWS):
                path = folder / "raw" / f"{copy:03}.{start:07}.parquet"
                pyarrow.parquet.write_table(
                    table.slice(start, FILE_ROWS), path, use_dictionary=False
                )
    five_rules().to_yaml(folder / "schema.yaml")
    return prep.fix(frame, five_rules()).plan.dropped


def fix(folder, data, output, n_rows, dropped):
    line = f"fix {data} --schema schema.yaml --plan {data}.json -o {output}"
    start = time.perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-c", MEASURE, COMMAND, *line.split()], cwd=folder
    )
    seconds, peak = time.perf_counter() - start, int(printed.split()[-1]) * 1024
    if prep.Plan.load(folder / f"{data}.json").dropped != dropped:
        sys.exit("the plan drops other columns than the one made in memory")
    written = pyarrow.dataset.dataset(folder / output, format="csv" if "." in output else "parquet")
    if written.count_rows() != n_rows:
        sys.exit("rows were lost")
    size = sum(map(os.path.getsize, [*(folder / data).glob("*")] or [folder / data]))
    row(
        data,
        f"{size / 1e9:.2f} GB",
        duration(seconds),
        f"{peak / 1e6:.0f} MB",
        f"{size / peak:.1f}",
    )


if __name__ == "__main__":
    copies = int(sys.argv[1]) if sys.argv[1:] else 16
    with tempfile.TemporaryDirectory() as scratch:
        dropped = write(Path(scratch), copies)
        header("Input", "Size on disk", "Time", "Peak memory", "Size ÷ memory")
        fix(Path(scratch), "raw", "fixed", copies * DISTINCT_ROWS, dropped)
        fix(Path(scratch), "raw.csv", "fixed.csv", copies // 2 * DISTINCT_ROWS, dropped)
