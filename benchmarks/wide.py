"""The five-rule job on wide tables, as three ratios within one run: python -m benchmarks.wide"""

import sys
import time

import numpy as np

import prepchecks as prep
from benchmarks.measuring import duration, header, row, shape
from benchmarks.peers import with_numpy
from benchmarks.workloads import five_rules, lab_table


def in_turns(rounds, **calls):
    """The best time of each call. They take turns, so that a slow spell falls on all of them."""
    best = dict.fromkeys(calls, np.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def compare(table, times, first, second, aim):
    cells = [f"{name}, {duration(times[name])}" for name in (first, second)]
    row(shape(table), *cells, f"{times[first] / times[second]:.2f}", aim)


def many_rows(schema):
    table, kept = lab_table(40_000, 2000), set()
    times = in_turns(
        3,
        fix=lambda: kept.add(prep.fix(table, schema).data.shape[1]),
        audit=lambda: prep.audit(table, schema),
        script=lambda: kept.add(with_numpy(table).shape[1]),
    )
    if len(kept) > 1:
        sys.exit(f"fix and the NumPy script keep different numbers of columns: {kept}")
    compare(table, times, "audit", "fix", "at most 1.5")
    compare(table, times, "script", "fix", "at least 7")


def many_columns(schema):
    table = lab_table(2000, 20_000)
    dropped = prep.fix(table, schema).plan.dropped
    reaching = [c for c in table.columns[:-1] if dropped.get(c) in (None, "max_correlation")]
    values = np.ascontiguousarray(table[reaching].fillna(0).to_numpy(np.float32).T)
    times = in_turns(3, fix=lambda: prep.fix(table, schema), Gram=lambda: values @ values.T)
    compare(table, times, "fix", "Gram", f"at most 4, for {len(reaching):,} columns")


if __name__ == "__main__":
    header("Table", "Time", "Against", "Ratio", "Aim")
    many_rows(five_rules())
    many_columns(five_rules())
