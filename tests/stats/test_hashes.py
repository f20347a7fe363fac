import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from prepchecks.engines import open_table
from prepchecks.stats.hashes import cell_keys, hash_rows

NOON = pd.Timestamp("2020-01-02 12:00", tz="UTC")
DAY = datetime.date(1500, 1, 2)


def keys(series):
    table = open_table(series.to_frame() if isinstance(series, pl.Series) else series)
    return cell_keys(*table.columns.values()).tolist()


ALIKE = {
    "numbers": [
        pd.Series([1.0, -0.0, np.nan]),
        pd.Series([1, 0, None], dtype="Int8"),
        pd.Series([True, False, None]),
        pd.Series([Decimal("1.00"), Decimal(0), None]),
        pd.Series([1, 0, None], dtype="category"),
        pl.Series([1, 0, None]),
    ],
    "large integers": [
        pd.Series([2**60, 2**60 + 1]),
        pd.Series([Decimal(2**60), Decimal(2**60 + 1)]),
        pl.Series([2**60, 2**60 + 1], dtype=pl.Int128),
    ],
    "text": [
        pd.Series(["a", "", "1", None], dtype=object),
        pd.Series(["a", "", "1", None], dtype="category"),
        pl.Series(["a", "", "1", None]),
    ],
    "instants": [
        pd.Series([NOON, None]),
        pd.Series([NOON, None]).dt.tz_convert("Asia/Tokyo").dt.as_unit("s"),
        pd.Series([NOON.to_pydatetime(), None], dtype=object),
        pl.Series([NOON.to_pydatetime(), None]),
    ],
    "dates": [
        pd.Series([DAY, None]),
        pd.Series(np.array([DAY, None], dtype="M8[s]")),
        pd.Series([DAY, None], dtype="category"),
        pl.Series([DAY, None]),
    ],
    "lists": [
        pd.Series([[1, 2], [2, 1], [], None]),
        pd.Series([np.array([1.0, 2]), np.array([2, 1]), np.array([]), None]),
        pl.Series([[1, 2], [2, 1], [], None]),
    ],
    "records": [
        pd.Series([{"b": 2, "a": 1}, {"a": 2, "b": 1}]),
        pl.Series([{"a": 1, "b": 2}, {"a": 2, "b": 1}]),
    ],
}


@pytest.mark.parametrize("name", ALIKE)
def test_equal_values_get_equal_keys_and_others_do_not(name):
    first, *others = map(keys, ALIKE[name])
    assert len(set(first)) == len(first)
    assert others == [first] * len(others)


def test_values_that_only_look_alike_differ():
    values = [1, "1", b"1", [1], "\ud800", np.inf, None, NOON, NOON.tz_localize(None)]
    assert len(set(keys(pd.Series(values)))) == len(values)


def test_rows_of_the_same_values_in_another_order_differ():
    grid = pd.MultiIndex.from_product([range(20)] * 4).to_frame(index=False)
    assert len(set(hash_rows(open_table(grid).part, list(grid)).tolist())) == len(grid)
