"""A made-up feed of daily orders, whose days differ as real ones do."""

import numpy as np
import pandas as pd

import prepchecks as prep

START = pd.Timestamp("2024-01-01")


def day(number, n_rows=300):
    """One day's orders. Weekends are quieter and dearer, and the temperature wanders."""
    rng = np.random.default_rng(number)
    weekend = number % 7 >= 5
    n = int(n_rows * (0.6 if weekend else 1))
    weight = rng.normal(70, 12, n).round(1)
    return pd.DataFrame(
        {
            "order": number * 1000 + np.arange(n),
            "ticket": [f"T{number}X{at}" for at in range(n)],
            "placed": START + pd.to_timedelta(number * 86_400 + rng.integers(0, 86_400, n), "s"),
            "month": (START + pd.Timedelta(days=number)).month,
            "price": rng.lognormal(3.2 if weekend else 3, 0.5, n).round(2),
            "weight": np.where(rng.random(n) < 0.03, np.nan, weight),
            "age": rng.integers(18, 80, n),
            "temperature": (10 + 6 * np.sin(number / 5) + rng.normal(0, 1, n)).round(1),
            "gift": rng.random(n) < 0.1,
            "shop": rng.choice(["North", "South", "New Town"], n, p=[0.5, 0.3, 0.2]),
            "paid_by": rng.choice(["card", "cash"], n, p=[0.7, 0.3]),
        }
    )


def days(count=28, n_rows=300):
    return [day(number, n_rows) for number in range(count)]


def in_share(column, share, value):
    """The column with this value in its first rows."""
    return column.mask(np.arange(len(column)) < share * len(column), value)


def found(batch, gate, status="failed"):
    """The rule and the column of each finding with this status."""
    return {(f.rule, f.column) for f in prep.audit(batch, gate).findings if f.status == status}
