"""The made-up tables behind the saved files, and the form in which outputs were recorded."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl


def visits():
    """A table with something for each rule to find."""
    at = np.arange(40)
    wave, y = np.sin(at * 1.7).round(2), at % 2
    frame = pd.DataFrame(
        {
            "capped": np.where(at == 1, 50, wave),
            "blanked": np.where(at == 2, 50, np.cos(at * 0.9).round(2)),
            "dropping": np.where(at == 3, 50, np.sin(at * 0.4).round(2)),
            "typed": np.where(at == 4, "?", (at * 7 % 40).astype(str)),
            "count": np.where(at == 7, 900, at * 11 % 40),
            "copy": np.where(at == 1, 50, wave),
            "flat": 1.0,
            "rare": (at == 9) * 1.0,
            "sparse": np.where(at % 5, np.nan, at),
            "uneven": np.where((y == 1) & (at < 24), np.nan, at % 3),
            "leak": np.where(y, "yes", "no"),
            "secret": at * 3 % 7,
            "y": np.where(at == 5, np.nan, y),
        }
    )
    frame.loc[6, ["capped", "copy", "blanked", "dropping", "typed"]] = None
    return frame


def signals():
    """A table for the rules that weigh columns against one another."""
    at = np.arange(40)
    y, a, b = at % 2, np.sin(at // 2 * 1.7).round(2), np.cos(at // 2 * 0.9).round(2)
    return pd.DataFrame({"a": a, "b": b, "sum": a + b, "signal": y + a / 2, "y": y})


def texts():
    """A table whose columns are each converted to another dtype."""
    return pd.DataFrame(
        {
            "whole": ["1", "2", "30"],
            "small": [1, 2, 3],
            "gappy": [1.0, None, 3.0],
            "real": ["0.5", "1.25", None],
            "flag": [1, 0, 1],
            "text": [10, 20, 30],
            "level": ["low", "high", "low"],
            "day": ["2020-01-02", "2020-03-04", None],
            "time": ["2020-01-02T03:04:05", "2021-06-07T08:09:10", None],
            "zoned": pd.to_datetime(["2020-01-02 03:00", "2020-07-02 03:00", None], utc=True),
            "wait": [1_000_000_000, 2_000_000_000, 3_000_000_000],
            "price": ["1.50", "20.25", "3.00"],
            "money": [Decimal("1.50"), Decimal("99999.99"), None],
        }
    )


TABLES = {
    "visits": visits,
    "shifted": lambda: visits().assign(capped=9.0, blanked=np.nan),
    "signals": signals,
    "texts": texts,
    "polars_texts": lambda: pl.from_pandas(texts()),
}


def recorded(frame):
    """Each column's dtype and cells, as one line of text."""
    return {
        label: f"{frame[label].dtype}: {' | '.join(map(str, frame[label].to_list()))}"
        for label in frame.columns
    }


def objections(report):
    """The columns that failed each check, or got its warning."""
    found = {}
    for finding in report.findings:
        if finding.status in ("failed", "warned"):
            found.setdefault(f"{finding.rule} {finding.status}", []).append(finding.column)
    return found
