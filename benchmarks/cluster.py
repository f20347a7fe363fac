"""A Parquet data set larger than the cluster's memory: python -m benchmarks.cluster

It needs about 12 GB of memory, for the answer in pandas, and 6 GB of disk.
"""

import os
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import dask.dataframe as dd
from distributed import Client, LocalCluster

import prepchecks as prep
from benchmarks.measuring import duration, header, row
from benchmarks.workloads import five_rules, lab_table

WORKERS, WORKER_BYTES = 2, 600 * 10**6
ROWS, COLUMNS, PARTITION_ROWS = 16_000_000, 40, 100_000


def write(folder):
    """The plan made in memory, and the size of the table there."""
    table = lab_table(ROWS, COLUMNS)
    for number, start in enumerate(range(0, ROWS, PARTITION_ROWS)):
        part = table.iloc[start : start + PARTITION_ROWS]
        part.to_parquet(folder / f"{number:04}.parquet", index=False, use_dictionary=False)
    return prep.fix(table, five_rules()).plan, table.memory_usage().sum()


def peak_bytes():
    """The process's peak resident memory, on Linux."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def run(client, raw, expected, output=None):
    start = time.perf_counter()
    result = prep.fix(dd.read_parquet(raw), five_rules())
    if result.plan != expected:
        sys.exit("the plan differs from the one made in memory")
    if output:
        result.data.to_parquet(output)
        if dd.read_parquet(output).shape[0].compute() != ROWS:
            sys.exit("rows were lost")
    return time.perf_counter() - start, max(client.run(peak_bytes).values())


def main():
    with tempfile.TemporaryDirectory() as scratch:
        raw = Path(scratch, "raw")
        raw.mkdir()
        expected, in_memory = write(raw)
        on_disk, limit = sum(f.stat().st_size for f in raw.iterdir()), WORKERS * WORKER_BYTES
        print(f"{on_disk / 1e9:.1f} GB on disk and {in_memory / 1e9:.1f} GB in memory:", end=" ")
        print(f"{on_disk / limit:.1f} and {in_memory / limit:.1f} times the workers' limit")
        cluster = LocalCluster(
            host="127.0.0.1",
            dashboard_address=None,
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=WORKER_BYTES,
            local_directory=scratch,
        )
        with cluster, Client(cluster) as client:
            header("Run", "Time", "Peak memory of a worker", "Plan")
            seconds, peak = run(client, raw, expected, Path(scratch, "fixed"))
            row("fix and write back", duration(seconds), f"{peak / 1e6:.0f} MB", "as in memory")
            victim = next(iter(client.run(os.getpid).values()))
            threading.Timer(seconds / 3, os.kill, (victim, signal.SIGKILL)).start()
            seconds, peak = run(client, raw, expected)
            if victim in client.run(os.getpid).values():
                sys.exit("the fix ended before the worker was killed")
            row(
                "fix, with a worker killed",
                duration(seconds),
                f"{peak / 1e6:.0f} MB",
                "as in memory",
            )


if __name__ == "__main__":
    main()
