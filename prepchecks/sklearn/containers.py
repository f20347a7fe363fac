"""What scikit-learn passes as `X` and `y`, as frames, and a frame as what it expects back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array  # type: ignore[import-untyped]

from prepchecks.engines import engine_of, open_table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, as_label


class InputError(PrepchecksError, ValueError):
    """`X` or `y` cannot be used. scikit-learn expects a `ValueError` for that."""


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Raise the refusals of scikit-learn's own validation as ours, in its words."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise InputError(str(error)) from error


def is_frame(data: Any) -> bool:
    """Whether it is a pandas or Polars frame in memory."""
    is_eager_polars = engine_of(data) == "polars" and not hasattr(type(data), "collect")
    return isinstance(data, pd.DataFrame) or is_eager_polars


def as_frame(X: Any) -> Any:
    """A frame as it is; an array or nested list as a pandas frame with the columns 0, 1, ..."""
    if is_frame(X):
        return X
    if hasattr(type(X), "columns") or engine_of(X) not in (None, "pandas"):
        raise InputError(
            "X must be an array, or a pandas or Polars frame in memory, got "
            f"{type(X).__module__.partition('.')[0]}'s {type(X).__name__}; collect or compute it "
            "first, or use prepchecks.fix"
        )
    if isinstance(X, np.ma.MaskedArray):  # scikit-learn would read the values under the mask
        X = pd.DataFrame(X).to_numpy()
    with as_input_errors():
        array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype.kind in "US":  # NumPy turns the numbers of a mixed list into text
        array = np.array(X, dtype=object)
    return pd.DataFrame(array, dtype=object if array.dtype == object else None, copy=False)


def labels_of(frame: Any) -> list[Label]:
    """The frame's column labels. Going through a pandas index one by one is slow."""
    labels = frame.columns
    return list(map(as_label, labels if isinstance(labels, list) else labels.tolist()))


def as_target(y: Any) -> pd.Series[Any] | None:
    """`y` as a series whose index means nothing; `None` unless it has one value for each row."""
    if type(y).__module__.startswith("polars.series"):
        y = y.to_frame()
    if is_frame(y) and y.shape[1] == 1:
        y = as_pandas(y).iloc[:, 0]
    if isinstance(y, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(y).reset_index(drop=True)
    # As objects, so that a NaN among text labels stays a gap.
    values = np.asanyarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        return None
    return pd.Series(values.ravel()).infer_objects()


def with_column(frame: Any, label: Label, values: pd.Series[Any]) -> Any:
    """The frame with one more column at its end, matched by position."""
    if engine_of(frame) == "polars":
        if isinstance(values.dtype, pd.CategoricalDtype):  # Polars has categories of text only
            values = values.cat.rename_categories(str)
        source = open_table(frame).gather([], None).source
        with as_input_errors():
            return frame.hstack(source.as_given(values.to_frame(label), pd.DataFrame()))
    joined = frame.copy(deep=False)
    joined[label] = values.array
    return joined


def relabelled(frame: Any, labels: Sequence[Label]) -> Any:
    """A pandas frame with these labels on its columns, by position."""
    frame = as_pandas(frame).copy(deep=False)
    frame.columns = pd.Index(labels)
    return frame


def as_pandas(frame: Any) -> Any:
    """A pandas frame with the dtypes of this one."""
    if engine_of(frame) == "pandas":
        return frame
    return open_table(frame).gather([], None).source.to_pandas()


def as_array(frame: Any) -> Any:
    """The frame as an array, in which a gap among numbers is NaN."""
    frame = as_pandas(frame)
    if all(isinstance(dtype, np.dtype) for dtype in frame.dtypes):
        array = frame.to_numpy()
    else:
        numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
        array = frame.to_numpy(dtype=float if numeric else object, na_value=np.nan)
    return np.require(array, requirements="W")  # pandas lends its own arrays read-only
