"""The command beside a script: python -m benchmarks.command [ROWSxCOLUMNS ...]

Both are timed as whole processes, start-up included, with the recommended schema on one file of CSV
or JSON Lines. The script reads it with pandas, or with Polars. They take turns, and the best run of
each counts. With PREPCHECKS_WHOLE_MB=0, the command reads in blocks.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import duration, header, row, shape
from benchmarks.workloads import TARGET, lab_table

SIZES = ["300x28", "20000x600", "1000000x20", "10000x2000"]
COMMAND = [Path(sys.executable).with_name("prepchecks")]
READERS = {
    ("pandas", "csv"): "read_csv('in.csv')",
    ("polars", "csv"): "read_csv('in.csv')",
    ("pandas", "jsonl"): "read_json('in.jsonl', lines=True)",
    ("polars", "jsonl"): "read_ndjson('in.jsonl')",
}
SCHEMA = f"prep.recommended_schema({TARGET!r})"
CHECK, AUDIT = f"check in.csv --target {TARGET}", f"print(prep.audit(table, {SCHEMA}))"
RUNS = 5
FIX = (
    f"result = prep.fix(table, {SCHEMA}); print(result.report);"
    "result.plan.save('theirs.json'); result.data.to_csv('theirs.csv', index=False)"
)
APPLY = (
    "plan = prep.Plan.load('theirs.json'); print(prep.audit(table, plan.batch_schema()));"
    "plan.apply(table).to_csv('theirs.csv', index=False)"
)
JOBS = [
    (CHECK, "polars", AUDIT),
    (CHECK, "pandas", AUDIT),
    (CHECK.replace(".csv", ".jsonl"), "polars", AUDIT),
    (CHECK.replace(".csv", ".jsonl"), "pandas", AUDIT),
    (f"fix in.csv --target {TARGET} -o ours.csv --plan ours.json", "pandas", FIX),
    ("apply ours.json in.csv -o ours.csv", "pandas", APPLY),
]


def clocks():
    return np.array([time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])


def seconds(arguments, folder=None):
    """The time on the clock, and that of the processor."""
    start = clocks()
    done = subprocess.run(arguments, cwd=folder, capture_output=True)
    if b"Error: " in done.stderr:
        sys.exit(done.stderr.decode())
    return clocks() - start


def data_file(line):
    return next(word for word in line.split() if word.startswith("in."))


def race(line, library, script, folder):
    """The command's time, and the script's as a multiple of it on the clock and the processor."""
    ours = [*COMMAND, *line.split()]
    read = READERS[library, data_file(line).removeprefix("in.")]
    start = f"import {library}, prepchecks as prep; table = {library}.{read};"
    theirs = [sys.executable, "-Wignore", "-c", start + script]
    best = np.min([[seconds(ours, folder), seconds(theirs, folder)] for _ in range(RUNS)], axis=0)
    return duration(best[0, 0]), *(f"{ratio:.2f}×" for ratio in best[1] / best[0])


def compare(table, folder):
    table.round(4).to_csv(folder / "in.csv", index=False)
    table.round(4).to_json(folder / "in.jsonl", orient="records", lines=True)
    for line, library, script in JOBS:
        file = folder / data_file(line)
        size = f"{file.stat().st_size / 1e6:.3g} MB of {file.suffix[1:]}"
        times = race(line, library, script, folder)
        row(shape(table), size, f"`{line.split()[0]}`", library, *times)
    pd.testing.assert_frame_equal(
        *(pd.read_csv(folder / name) for name in ("ours.csv", "theirs.csv")), check_dtype=False
    )


if __name__ == "__main__":
    print(f"prepchecks --help: {duration(seconds([*COMMAND, '--help'])[0])}")
    header("Table", "File", "Command", "Script", "Time", "Script's time", "Script's CPU time")
    for size in sys.argv[1:] or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            compare(lab_table(*map(int, size.split("x"))), Path(scratch))
