"""The preset beside the five-rule job, and its growth on text: python -m benchmarks.preset"""

import numpy as np
import pandas as pd

import prepchecks as prep
from benchmarks.measuring import duration, header, row, shape, timed
from benchmarks.workloads import TARGET, five_rules, lab_table


def orders(n_rows):
    """Ids, keys, free text, and numbers and dates that are stored as text."""
    rng = np.random.default_rng(0)
    number = pd.Series(np.arange(n_rows))
    days = pd.date_range("2020-01-01", periods=1500).strftime("%d/%m/%Y")
    return pd.DataFrame(
        {
            "order": number,
            "customer": rng.integers(0, n_rows // 4, n_rows),
            "key": "K" + number.astype(str),
            "note": "left at door " + pd.Series(rng.integers(0, 10**9, n_rows)).astype(str),
            "amount": pd.Series(rng.lognormal(4, 1, n_rows).round(2)).astype(str),
            "day": days[rng.integers(0, len(days), n_rows)],
            "town": "town " + pd.Series(rng.zipf(1.5, n_rows) % 500).astype(str),
            TARGET: rng.integers(0, 2, n_rows),
        }
    )


def seconds(table, schema):
    return timed(lambda: prep.fix(table, schema))[0]


if __name__ == "__main__":
    preset = prep.recommended_schema(target=TARGET)
    header("Table", "The preset", "The five-rule job")
    for size in ((300, 28), (20_000, 600), (40_000, 2000)):
        table = lab_table(*size)
        ours, five = seconds(table, preset), seconds(table, five_rules())
        row(shape(table), f"{duration(ours)} ({ours / five:.2f}× the time)", duration(five))
    header("Text and ids", "The preset", "Against the row above")
    before = None
    for n_rows in (100_000, 1_000_000):
        table = orders(n_rows)
        ours = seconds(table, preset)
        row(shape(table), duration(ours), f"{ours / before:.1f}×" if before else "")
        before = ours
