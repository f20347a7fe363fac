"""The batch gate's speed and file size: python -m benchmarks.gate"""

import time

import numpy as np
import pandas as pd
from scipy import stats

import prepchecks as prep
from benchmarks.measuring import duration, header, row


def feed(n_rows, seed):
    """Fifteen numeric columns, a few with missing values, and five of categories."""
    rng = np.random.default_rng(seed)
    columns = {f"x{at}": rng.lognormal(at % 4, 0.5, n_rows).round(at % 3) for at in range(15)}
    for at, count in enumerate([2, 5, 10, 20, 50]):
        columns[f"c{at}"] = rng.choice([f"kind {each}" for each in range(count)], n_rows)
    table = pd.DataFrame(columns)
    table[["x0", "x1", "x2"]] = table[["x0", "x1", "x2"]].mask(rng.random((n_rows, 3)) < 0.05)
    return table


def with_scipy(batch, reference, counts):
    """A KS test of each numeric column, and a chi-square test of each other."""
    for label in batch:
        if label in counts:
            found = batch[label].value_counts().reindex(counts[label].index, fill_value=0)
            stats.chi2_contingency([found, counts[label]])
        else:
            stats.ks_2samp(batch[label].dropna(), reference[label])


def processor_time(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def judging():
    header("Rows in the history", "`audit`", "SciPy", "Ratio")
    batch = feed(1000, 99)
    for n_batches in (1, 5, 28):
        past = [feed(1000, seed) for seed in range(n_batches)]
        gate, whole = prep.batch_schema(past), pd.concat(past)
        reference = {label: whole[label].dropna().to_numpy() for label in whole}
        counts = {label: whole[label].value_counts() for label in whole if label[0] == "c"}
        ours = processor_time(lambda gate=gate: prep.audit(batch, gate), 41)
        theirs = processor_time(lambda r=reference, c=counts: with_scipy(batch, r, c), 21)
        row(f"{len(whole):,}", duration(ours), duration(theirs), f"{ours / theirs:.2f}")


def learning():
    header("Batches", "Rows in each", "`batch_schema`", "File")
    for n_batches, n_rows in [(28, 1000), (28, 10_000), (28, 100_000), (280, 1000)]:
        past = [feed(n_rows, seed) for seed in range(n_batches)]
        seconds = processor_time(lambda past=past: prep.batch_schema(past), 3)
        size = len(prep.batch_schema(past).to_json())
        row(n_batches, f"{n_rows:,}", duration(seconds), f"{size / 1000:.0f} kB")


if __name__ == "__main__":
    judging()
    learning()
