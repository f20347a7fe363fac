"""A daily job that learns from history, then gates, repairs and quarantines each day's batch.

Between its runs it keeps two files: the plan of its repairs, and its gate, which every good
batch refreshes.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pandera.pandas as pa

import prepchecks as prep

SCHEMA = prep.build_schema(
    prep.forbidden_columns("ssn"),
    prep.iqr_bounds(3, columns="weight_kg", action="drop_rows"),
    columns={"age": pa.Column(int, pa.Check.in_range(0, 120))},
    exclude="patient_id",
)


def admissions(day: pd.Timestamp) -> pd.DataFrame:
    """Made-up patients of one day. At weekends fewer come, and few of them for surgery."""
    rng = np.random.default_rng(day.day_of_year)
    weekend = day.day_of_week >= 5
    n_rows = rng.poisson(150 if weekend else 400)
    weight = rng.normal(78, 14, n_rows).round(1)
    weight[rng.random(n_rows) < 0.005] *= 10  # a slipped decimal point
    wards = [0.35, 0.6, 0.05] if weekend else [0.25, 0.4, 0.35]
    return pd.DataFrame(
        {
            "patient_id": day.day_of_year * 1000 + np.arange(n_rows),
            "admitted": day + pd.to_timedelta(rng.integers(0, 24 * 60, n_rows), "min"),
            "ward": rng.choice(["cardiology", "general", "surgery"], n_rows, p=wards),
            "age": rng.integers(18, 90, n_rows),
            "weight_kg": weight,
        }
    )


def learn(history: pd.DataFrame, folder: Path) -> None:
    """Once: decide the repairs, and learn how much days differ by nature."""
    plan = prep.fix(history, SCHEMA, by="admitted:day").plan
    plan.save(folder / "plan.json")
    plan.batch_schema().to_json(folder / "gate.json")


def run_day(name: str, batch: pd.DataFrame, folder: Path) -> None:
    """Every day: hold a broken batch back, and load any other."""
    plan, gate = prep.Plan.load(folder / "plan.json"), prep.load_schema(folder / "gate.json")
    report = prep.audit(batch, gate)
    if not report.passed:
        batch.to_csv(folder / f"{name}-held-back.csv", index=False)
        report.to_html(folder / f"{name}.html", title=name)
        print(f"{name}: held back\n{report}")
        return
    loaded, set_aside = plan.apply(batch, drop_rows=True), plan.dropped_rows(batch)
    loaded.to_csv(folder / f"{name}-loaded.csv", index=False)
    set_aside.to_csv(folder / f"{name}-quarantine.csv", index=False)
    prep.batch_schema([gate, batch]).to_json(folder / "gate.json")
    print(f"{name}: {len(loaded)} rows loaded, {len(set_aside)} set aside")


def main(folder: Path) -> None:
    *past, friday, saturday, sunday, monday = map(
        admissions, pd.date_range("2026-03-06", periods=32)
    )
    learn(pd.concat(past, ignore_index=True), folder)
    run_day("Friday", friday, folder)
    run_day("Saturday", saturday, folder)
    pounds = sunday.assign(weight_kg=sunday["weight_kg"] * 2.2, ward=sunday["ward"].str.upper())
    run_day("Sunday", pounds, folder)
    run_day("Monday", monday, folder)
    run_day("Tuesday", monday, folder)  # yesterday's file is sent again


if __name__ == "__main__":
    if sys.argv[1:]:  # a folder in which to keep the files
        main(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
