"""The stock of awkward columns and rows that is tried on a rule with no breaker of its own."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.drafting.breaking import (
    ANY_COLUMN,
    NULLABLE_COLUMN,
    NUMERIC_COLUMN,
    REPEATING_COLUMN,
    TEXT_COLUMN,
    Attempt,
    Breaker,
    Columns,
    column_edit,
    rows_edit,
    varies_numerically,
)
from prepchecks.engines.base import Kind
from prepchecks.rules.base import Rule
from prepchecks.rules.calls import COMMON_OPTIONS, parameters

type _Column = pd.Series[Any]

_FLOAT_COLUMN = Columns("a float column", lambda spec: spec.kind is Kind.FLOAT)
_INTEGER_COLUMN = Columns("an integer column", lambda spec: spec.kind is Kind.INTEGER)
_TIME_COLUMN = Columns("a column of times", lambda spec: spec.kind is Kind.TIME)
_TWO_COLUMNS = Columns("two columns", fewest=2, most=2)
_TWO_NUMERIC = Columns("two numeric columns", varies_numerically, fewest=2, most=2)
_TWO_TEXT = Columns("two text columns", TEXT_COLUMN.fits, fewest=2, most=2)
_ALL_NULLABLE = Columns("nullable columns", NULLABLE_COLUMN.fits, most=None)

_MISSING_CODES = (-999, -9999, 9999, 99999)
_BLANK_TEXT = ("", " ", "  ", "\t")
_STRAY_TEXT = ("?", "n/a", "-", "null", "unknown")
_ODD_TEXT = ("naïve", "日本", "a\nb", "A,b;c", "x" * 1000, "someone@example.org")
_MOST_PARAMETERS = 6


def edits_for(rule: Rule) -> list[Breaker]:
    """The edits to try on this rule. Those that use its own parameters come first."""
    given = [value for name, value in parameters(rule).items() if name not in COMMON_OPTIONS]
    values = [v for value in given for v in (value if isinstance(value, list) else [value])]
    edits = []
    for value in values[:_MOST_PARAMETERS]:
        if isinstance(value, str):
            edits.append(_put([value], TEXT_COLUMN))
        elif isinstance(value, int | float) and not isinstance(value, bool):
            edits.append(_put([value], NUMERIC_COLUMN))
    return [*edits, *_STOCK, *(_TARGET_STOCK if rule.target is not None else ())]


def _put(values: Sequence[Any], columns: Columns) -> Breaker:
    """The edit that puts one of these values in some rows."""

    def edit(column: _Column, attempt: Attempt) -> _Column:
        return column.mask(attempt.some_rows(), values[int(attempt.rng.integers(len(values)))])

    return column_edit(edit, columns)


def _change(change: Callable[[_Column], Any], columns: Columns) -> Breaker:
    """The edit that changes the present values of some rows."""

    def edit(column: _Column, attempt: Attempt) -> _Column:
        changed = change(column).astype(column.dtype)
        return column.mask(attempt.some_rows() & column.notna(), changed)

    return column_edit(edit, columns)


def _spell(write: Callable[[int], Any], columns: Columns, *, distinct: bool = False) -> Breaker:
    """The edit that writes a whole column from numbers: the row numbers, or random small ones."""

    def edit(column: _Column, attempt: Attempt) -> _Column:
        n_rows = len(column)
        numbers = np.arange(n_rows) if distinct else attempt.rng.integers(n_rows + 2, size=n_rows)
        return pd.Series([write(number) for number in numbers.tolist()], dtype=column.dtype)

    return column_edit(edit, columns)


def _as_drawn(frame: pd.DataFrame, attempt: Attempt) -> pd.DataFrame:
    """No change, for a rule that ordinary frames fail."""
    return frame


def _repeat_first[T: (_Column, pd.DataFrame)](data: T, attempt: Attempt) -> T:
    """Overwrite some rows with one of the others."""
    rows = attempt.some_rows()
    return data.take(np.where(rows, rows.argmin(), np.arange(len(data))))


def _far_from_the_rest(column: _Column, sign: int) -> Any:
    return column + sign * 1000 * (column.max() - column.min() + 1)


def _long_tail(column: _Column, attempt: Attempt) -> _Column:
    return pd.Series(attempt.rng.lognormal(2, 2, len(column)).round()).astype(column.dtype)


def _few_levels(column: _Column, attempt: Attempt) -> Any:
    """Row positions that repeat a few of the column's values."""
    return attempt.rng.integers(min(len(column), 3 + attempt.extent), size=len(column))


def _from_partner(derive: Callable[[_Column], Any], columns: Columns) -> Breaker:
    """The edit that computes one column from another."""

    def edit(column: _Column, attempt: Attempt) -> Any:
        return derive(attempt.draft.columns[attempt.partners[0]].series())

    return column_edit(edit, columns)


def _relabelled_copy(frame: pd.DataFrame, attempt: Attempt) -> pd.DataFrame:
    """Two columns that group the rows alike, each under its own values."""
    rows = _few_levels(frame[attempt.label], attempt)
    for label in (attempt.label, *attempt.partners):
        frame[label] = frame[label].array.take(rows)
    return frame


def _empty_rows(frame: pd.DataFrame, attempt: Attempt) -> pd.DataFrame:
    rows = attempt.some_rows()
    for label in (attempt.label, *attempt.partners):
        frame[label] = frame[label].mask(rows)
    return frame


def _on_target(edit: Callable[[_Column, Attempt], _Column]) -> Breaker:
    def edit_target(frame: pd.DataFrame, attempt: Attempt) -> pd.DataFrame:
        frame[attempt.rule.target] = edit(frame[attempt.rule.target], attempt).array
        return frame

    return rows_edit(edit_target)


def _rare_class(target: _Column, attempt: Attempt) -> _Column:
    codes = target.factorize()[0]
    return target.take(np.where(attempt.some_rows(), codes.argmax(), (codes == 0).argmax()))


def _follow_target(column: _Column, attempt: Attempt) -> _Column:
    target = attempt.draft.columns[attempt.rule.target].series()
    return column.take(target.factorize()[0])


def _same_features_other_label(frame: pd.DataFrame, attempt: Attempt) -> pd.DataFrame:
    repeated = _repeat_first(frame, attempt).reset_index(drop=True)
    repeated[attempt.rule.target] = frame[attempt.rule.target]
    return repeated


_STOCK = (
    rows_edit(_as_drawn),
    # Numbers
    _put([0], NUMERIC_COLUMN),
    _put(_MISSING_CODES, NUMERIC_COLUMN),
    _put([-1], NUMERIC_COLUMN),
    _put([np.inf, -np.inf], _FLOAT_COLUMN),
    _change(lambda column: _far_from_the_rest(column, 1), NUMERIC_COLUMN),
    _change(lambda column: _far_from_the_rest(column, -1), NUMERIC_COLUMN),
    _change(lambda column: column + 1 / 3, _FLOAT_COLUMN),
    _change(lambda column: column * 1e-9, _FLOAT_COLUMN),
    column_edit(_long_tail, NUMERIC_COLUMN),
    _spell(lambda number: number + 1, _INTEGER_COLUMN, distinct=True),
    # Text
    _put(_BLANK_TEXT, TEXT_COLUMN),
    _put(_STRAY_TEXT, TEXT_COLUMN),
    *(_put([text], TEXT_COLUMN) for text in _ODD_TEXT),
    _change(lambda column: column.str.upper(), TEXT_COLUMN),
    _change(lambda column: " " + column + " ", TEXT_COLUMN),
    _spell(str, TEXT_COLUMN),
    _spell(lambda number: f"{number * 1.25:.2f}", TEXT_COLUMN),
    _spell(lambda number: str(date(2020, 1, 1) + timedelta(days=number)), TEXT_COLUMN),
    _spell(lambda number: ("true", "false")[number % 2], TEXT_COLUMN),
    _spell(lambda number: f"id{number:05}", TEXT_COLUMN, distinct=True),
    # Times
    _change(lambda column: column + pd.Timedelta(days=36_500), _TIME_COLUMN),
    _change(lambda column: column - pd.Timedelta(days=36_500), _TIME_COLUMN),
    # Any column
    column_edit(lambda column, attempt: column.mask(attempt.some_rows()), NULLABLE_COLUMN),
    column_edit(_repeat_first, REPEATING_COLUMN),
    column_edit(
        lambda column, attempt: column.take(_few_levels(column, attempt)), REPEATING_COLUMN
    ),
    column_edit(lambda column, attempt: column.sort_values(), ANY_COLUMN),
    # Pairs of columns
    _from_partner(lambda partner: partner, _TWO_COLUMNS),
    _from_partner(lambda partner: 2 * partner + 1, _TWO_NUMERIC),
    rows_edit(_relabelled_copy, _TWO_COLUMNS),
    rows_edit(_relabelled_copy, _TWO_TEXT),
    # Rows
    rows_edit(_repeat_first),
    rows_edit(_empty_rows, _ALL_NULLABLE),
)
_TARGET_STOCK = (
    _on_target(_rare_class),
    _on_target(lambda target, attempt: target.mask(attempt.some_rows())),
    _on_target(lambda target, attempt: target.sort_values()),
    column_edit(_follow_target, REPEATING_COLUMN),
    rows_edit(_same_features_other_label),
)
