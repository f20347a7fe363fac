"""One case for each rule, which test_contract.py runs on each engine through each interface."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pytest

import prepchecks as prep

SIZE = 200
_RNG = np.random.default_rng(0)
Y = np.arange(SIZE) % 2
_TOP = 0.95  # several rows share it, so that no value lies above a high percentile
OTHER = np.minimum(_RNG.uniform(size=SIZE) * 0.6 + Y * 0.4, _TOP)
NOISE = _RNG.uniform(size=SIZE)
FINE = np.minimum(NOISE * 0.55 + Y * 0.45, _TOP)


def frame(a, y=Y):
    return pd.DataFrame({"other": OTHER, "a": a, "y": y})


def ending_in(cell, column=FINE):
    return [*column[:-1].tolist(), cell]


@dataclass
class Case:
    """A rule's options, a table that breaks it, and the table that `fix` has to make of that.

    Attributes:
        subject: The column that fails, or `None` for a rule on rows.
        good: A table that meets the rule.
        in_csv: Whether a CSV file can break the rule. Its reader finds numbers and blanks itself.
        in_series: Whether the rule can judge the column with no other beside it.
    """

    options: dict[str, Any]
    bad: pd.DataFrame
    repaired: pd.DataFrame
    subject: str | None = "a"
    good: pd.DataFrame = field(default_factory=lambda: frame(FINE))
    in_csv: bool = True
    in_series: bool = False


def drops_column(options, a, **more):
    return Case(options, frame(a), frame(a).drop(columns="a"), **more)


def drops_last_row(options, bad):
    return Case(options, bad, bad[:-1], subject=None)


def edits_cells(options, a, repaired, **more):
    return Case(options, frame(a), frame(repaired), in_series=True, **more)


def caps(options, bound):
    return edits_cells(options, SPIKED, ending_in(bound))


SPIKED = np.array(ending_in(1e3))
_Q1, _MEDIAN, _Q3 = np.quantile(SPIKED, [0.25, 0.5, 0.75])
_MAD = np.median(np.abs(SPIKED - _MEDIAN))
DAYS = pd.date_range("2020-01-01", periods=SIZE)
_ANOVA = {"method": "anova", "target": "y"}

CASES = {
    "max_nan_share": drops_column(
        {"limit": 0.2}, np.where(FINE < 0.5, np.nan, FINE), in_series=True
    ),
    "nan_class_balance": drops_column({"target": "y"}, np.where(Y, np.nan, FINE)),
    "not_constant": drops_column({}, np.ones(SIZE), in_series=True),
    "near_zero_variance": drops_column({"freq_cut": 10}, ending_in(1, 0 * FINE), in_series=True),
    "iqr_bounds": caps({"k": 2}, _Q3 + 2 * (_Q3 - _Q1)),
    "std_bounds": caps({"k": 2.5}, SPIKED.mean() + 2.5 * SPIKED.std(ddof=1)),
    "mad_bounds": caps({"k": 3}, _MEDIAN + 3 * 1.4826 * _MAD),
    "percentile_bounds": caps({"upper": 0.999, "tail": "upper"}, np.quantile(SPIKED, 0.999)),
    "within_bounds": caps({"low": 0, "high": 1}, 1),
    "max_correlation": drops_column({"limit": 0.95, "method": "spearman"}, OTHER * 2),
    "no_duplicate_columns": drops_column({}, OTHER),
    "no_linear_combinations": drops_column({}, OTHER * 2),
    "no_placeholders": edits_cells(
        {"values": ["?"]}, ending_in("?", FINE.astype(str)), ending_in(np.nan)
    ),
    "no_missing_codes": edits_cells({}, ending_in(-999), ending_in(np.nan)),
    "no_gross_errors": edits_cells({}, SPIKED, ending_in(np.nan)),
    "no_id_columns": drops_column({}, np.arange(SIZE), in_series=True),
    "no_relabelled_copies": drops_column({"target": "y"}, np.where(Y, "died", "lived")),
    "no_numbers_as_text": edits_cells({}, FINE.astype(str), FINE, in_csv=False),
    "no_dates_as_text": edits_cells({}, DAYS.strftime("%d/%m/%Y"), DAYS),
    "max_blank_share": drops_column({}, ending_in("late", np.full(SIZE, " ")), in_csv=False),
    "min_relevance": drops_column(_ANOVA, NOISE),
    "top_features": drops_column({"k": 1} | _ANOVA, NOISE, good=frame(FINE).drop(columns="other")),
    "no_target_leakage": drops_column({"target": "y"}, Y * 1.0),
    "forbidden_columns": drops_column({"names": ["a"]}, FINE, good=frame(FINE).drop(columns="a")),
    "labelled_rows": drops_last_row({"target": "y"}, frame(FINE, ending_in(None, Y))),
    "max_row_nan_share": drops_last_row({"limit": 0.3}, frame(ending_in(np.nan))),
    "no_multivariate_outliers": drops_last_row({"method": "lof"}, frame(SPIKED)),
    "no_duplicate_rows": drops_last_row(
        {}, frame(FINE).iloc[[*range(SIZE), 0]].reset_index(drop=True)
    ),
    "no_shared_rows": drops_last_row({"other": frame(SPIKED)[-1:]}, frame(SPIKED)),
    "min_class_size": drops_last_row({"n": 3, "target": "y"}, frame(FINE, ending_in(2, Y))),
}

every_rule = pytest.mark.parametrize("name", CASES)


def make(name, **more):
    """The rule with the options of its case."""
    return getattr(prep, name)(**CASES[name].options | more)
