"""Ordinary awkward frames, for testing preparation code."""

import importlib.util
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from numpy.random import Generator

from prepchecks.engines.base import Array
from prepchecks.errors import ParameterError
from prepchecks.labels import Label, as_label
from prepchecks.rules.base import as_labels
from prepchecks.strategies.arguments import MAX_COLUMNS, MAX_ROWS, require_count, require_small
from prepchecks.strategies.printing import printed_in_full

_ARROW = importlib.util.find_spec("pyarrow") is not None
# The simplest comes first in each of these.
_FLOATS = ["float64", "float32", "Float64", "object", *["double[pyarrow]"] * _ARROW]
_INTEGERS = ["int64", "int8", "uint8", "Int64", "UInt16", *["int32[pyarrow]"] * _ARROW]
_OTHERS = ["object", "string", "category", "bool", "boolean"]
_OTHERS += ["datetime64[ns]", "datetime64[ns, UTC]", "timedelta64[ns]"]
_NUMBERS = [("float", dtype) for dtype in _FLOATS] * 2 + [("integer", d) for d in _INTEGERS]
_SHAPES = ["steps", "constant", *["ties", "normal", "heavy", "noisy copy"] * 3, "copy", "far"]
_LABELS = [*"abcdefg", 0, 1, -3, 2.5, ("x", 1), "", " ", "naïve", "a\nb", "$tuple", "Unnamed: 0"]
_SIZES = [1, 2, 3, *[5, 8, 12, 20, 40, 120] * 3]
_MISSING_SHARES = [*[0, 0, 0.1, 0.3, 0.6] * 3, 1]
_STRAY_TEXT = ["?", "", " ", "n/a", "NA", "V1", " v1", "007", "naïve"]
_FAR = 10**8


class _ColumnChoices(NamedTuple):
    kind: tuple[str, str]
    shape: str
    missing: float
    strays: bool  # infinities among floats, placeholders among text
    seed: int


def messy_frames(
    *,
    target: Label = None,
    numeric_only: bool = False,
    columns: Iterable[Label] | None = None,
    size: int | None = None,
) -> st.SearchStrategy[pd.DataFrame]:
    """Frames with missing values, infinities, ties, copies, and odd dtypes, labels and indexes.

    Args:
        target: Add a last column of this name, with the classes 0 to 2 in every row.
        numeric_only: Make every other column one of integers or floats.
        columns: Their labels. By default there are 1 to 6, not all of them text.
        size: The number of rows. By default 1 to 120.

    >>> from hypothesis import given
    >>> @given(messy_frames(target="y"))
    ... def test_filling(frame):
    ...     assert frame.dropna(axis=1).columns[-1] == "y"
    >>> test_filling()
    """
    require_count("size", size, MAX_ROWS)
    try:
        target = as_label(target)
        last = as_labels([] if target is None else [target])
        given = [label for label in as_labels(columns) if label not in last]
    except TypeError:
        raise ParameterError("target and columns take column labels, not data") from None
    if columns is not None:
        require_count("the number of columns", len(given), MAX_COLUMNS)
    require_small(size, len(given))
    choices = st.builds(
        _ColumnChoices,
        st.sampled_from(_NUMBERS + ([] if numeric_only else [("other", d) for d in _OTHERS])),
        st.sampled_from(_SHAPES),
        st.sampled_from(_MISSING_SHARES),
        st.sampled_from([False, False, True]),
        st.integers(0, 255),
    )
    plans: st.SearchStrategy[Any] = st.tuples(*(st.tuples(st.just(c), choices) for c in given))
    if columns is None:
        labels = st.sampled_from([label for label in _LABELS if label not in last])
        plans = st.lists(
            st.tuples(labels, choices), min_size=1, max_size=6, unique_by=lambda p: p[0]
        )

    @st.composite
    def frames(draw: st.DrawFn) -> pd.DataFrame:
        n_rows = size or draw(st.sampled_from(_SIZES))
        seed, plan = draw(st.integers(0, 255)), draw(plans)
        rng = np.random.default_rng(seed)
        classes = rng.choice(3, n_rows, p=rng.dirichlet([2, 2, 2]))
        earlier: list[Array] = []
        made = []
        for _, each in plan:
            # Separate streams, so that shrinking can change one thing and leave the others.
            own, holes = (np.random.default_rng([seed, each.seed, at]) for at in (1, 2))
            earlier.append(_numbers(each.shape, n_rows, earlier, own))
            made.append(
                _with_missing(_column(earlier[-1], each, own), each.missing, classes, holes)
            )
        frame: pd.DataFrame = pd.concat(
            made + [pd.Series(classes)] * len(last), axis=1, ignore_index=True
        )
        names = [*(label for label, _ in plan), *last]
        frame.columns = pd.Index(names, dtype=object, tupleize_cols=False)
        frame.index = _index(draw(st.integers(0, 4)), n_rows, rng)
        return printed_in_full(frame)

    return frames()


def _numbers(shape: str, n_rows: int, earlier: list[Array], rng: Generator) -> Array:
    if shape.endswith("copy") and earlier:
        source = earlier[rng.integers(len(earlier))]
        return source if shape == "copy" else source * 2 + rng.normal(0, 0.3, n_rows)
    if shape == "steps":
        return np.arange(n_rows, dtype=float)
    if shape == "constant":
        return np.full(n_rows, 0.1)
    if shape == "ties":
        return rng.choice([-0.0, 0.0, 1.0, 2.0, 50.0], n_rows, p=[0.1, 0.4, 0.3, 0.15, 0.05])
    if shape == "heavy":
        return rng.standard_t(1.5, n_rows) * 5
    return rng.normal(_FAR if shape == "far" else 20, 8, n_rows)


def _column(values: Array, choices: _ColumnChoices, rng: Generator) -> pd.Series[Any]:
    family, dtype = choices.kind
    strays = rng.permutation(len(values)) < choices.strays * (1 + len(values) // 15)
    cells: Any
    if family == "float":
        cells = np.where(strays, np.copysign(np.inf, rng.normal(size=len(values))), values)
    elif family == "integer":
        limits = np.iinfo(dtype.lower().removesuffix("[pyarrow]"))
        cells = values.clip(-1e15, 1e15).astype(np.int64)
        if limits.bits < 64:  # narrow ones wrap round, and so reach their ends
            cells = cells.astype(limits.dtype)
    elif dtype.startswith("bool"):
        cells = values > np.median(values)
    elif "64[ns" in dtype:
        cells = pd.to_timedelta(np.fmod(values, 1e5).round(), unit="h")
        cells = cells if dtype.startswith("timedelta") else cells + pd.Timestamp("2020-01-01")
        cells = cells.tz_localize("UTC") if "UTC" in dtype else cells
    else:
        words = [f"v{value:.0f}" for value in values]
        cells = np.where(strays, rng.choice(_STRAY_TEXT, len(values)), words).tolist()
    column: pd.Series[Any] = pd.Series(cells).astype(pd.api.types.pandas_dtype(dtype))
    return column


def _with_missing(column: pd.Series[Any], share: float, classes: Array, rng: Generator) -> Any:
    if not share or (isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu"):
        return column
    by_class = share < 1 and rng.random() < 0.25
    missing = rng.random(len(column)) < (2 * share * (classes == classes[0]) if by_class else share)
    missing[rng.integers(len(missing))] |= not missing.any()  # even a short column gets one
    if column.dtype != object:
        return column.mask(missing)
    cells = column.to_numpy(copy=True)
    cells[missing] = rng.choice(np.array([np.nan, None], dtype=object), missing.sum())
    return pd.Series(cells, dtype=object)


def _index(kind: int, n_rows: int, rng: Generator) -> Any:
    rows = np.arange(n_rows)
    if kind == 1:
        return pd.Index(rng.permutation(rows * 2))
    if kind == 2:
        return pd.Index(rows // 2)
    if kind == 3:
        return pd.Index([f"r{at}" for at in rng.permutation(rows)], name="id")
    return (
        pd.MultiIndex.from_arrays([rows % 3, np.zeros(n_rows)]) if kind else pd.RangeIndex(n_rows)
    )
