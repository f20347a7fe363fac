"""Describing how to make a valid draft fail one rule."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from prepchecks.drafting.counts import pick_rows
from prepchecks.drafting.domains import Spec
from prepchecks.drafting.draft import ColumnBlueprint, Draft, Style
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.engines.base import Kind, Mask
from prepchecks.labels import Label, show

_SHARES_OF_ROWS = ((0, 0), (0.05, 0.25), (0.55, 1), (1, 1))
EXTENTS = len(_SHARES_OF_ROWS)


@dataclass(frozen=True)
class Attempt:
    """One attempt at breaking a rule.

    Attributes:
        label: The column that is to fail.
        partners: Further columns that suit the breaker, if it asked for several.
        judged: All the columns of the draft that the rule looks at.
        far: Whether to go well past the limit, or only just.
        extent: How many rows `some_rows` marks: 0 for one, 1 for a few, 2 for most, 3 for all.
    """

    draft: Draft
    rule: Any
    label: Label
    partners: list[Label]
    judged: list[Label]
    style: Style
    far: bool
    extent: int
    rng: Generator

    def some_rows(self) -> Mask:
        """Rows to change. If the rule still passes, the next attempt marks more or fewer."""
        n_rows = self.draft.n_rows
        count = round(n_rows * self.rng.uniform(*_SHARES_OF_ROWS[self.extent]))
        return pick_rows(np.ones(n_rows, dtype=bool), max(count, 1), self.rng)


@dataclass(frozen=True)
class Columns:
    """The columns that can take part in breaking a rule.

    Attributes:
        description: What they are, for the error when the schema has too few.
        fits: Whether a column of this dtype and declaration can take part.
        fewest: How many it takes.
        most: How many are used if they are there; `None` for all.
        prefers: Which dtypes to choose for them, where there is a choice.
    """

    description: str
    fits: Callable[[Spec], bool] = lambda spec: True
    fewest: int = 1
    most: int | None = 1
    prefers: Callable[[ColumnBlueprint, Spec], bool] = lambda column, spec: True

    def specs(self, column: ColumnBlueprint) -> list[Spec]:
        """The dtypes in which this column can take part."""
        specs = [spec for spec in column.specs if self.fits(spec)]
        return [spec for spec in specs if self.prefers(column, spec)] or specs


def varies_numerically(spec: Spec) -> bool:
    """Whether the column holds integers or floats, and may hold more than one."""
    return spec.kind in (Kind.INTEGER, Kind.FLOAT) and spec.allowed.size > 1


ANY_COLUMN = Columns("a column")
NUMERIC_COLUMN = Columns("a numeric column", varies_numerically)
TEXT_COLUMN = Columns("a text column", lambda spec: spec.kind is Kind.TEXT)
NULLABLE_COLUMN = Columns(
    "a nullable column whose dtype can hold missing values",
    lambda spec: spec.nullable and not spec.unique,
)
REPEATING_COLUMN = Columns(
    "a column whose values may repeat", lambda spec: not (spec.unique or spec.needs_every_value)
)
_NO_PARTICULAR_COLUMN = Columns("rows", fewest=0, most=2)


@dataclass(frozen=True)
class Breaker:
    """One way to break a rule.

    Attributes:
        apply: Changes the attempt's draft. The rules judge the result, so it need not succeed.
        words: Text that has to be among the values that a text column may hold.
        names: Labels for a column that breaks the rule by its name alone. It is given a function
            that finds strings to match a regular expression.
    """

    apply: Callable[[Attempt], None]
    columns: Columns = ANY_COLUMN
    words: tuple[str, ...] = ()
    names: Callable[[Callable[[str], Iterable[str]]], Iterable[Label]] | None = None


def change_nothing(attempt: Attempt) -> None:
    """For a rule that fails because of which columns there are, whatever they hold."""


def column_edit(
    edit: Callable[[pd.Series[Any], Attempt], Any], columns: Columns = ANY_COLUMN
) -> Breaker:
    """The breaker that replaces one column with `edit(column, attempt)`, of the same length."""

    def apply(attempt: Attempt) -> None:
        column = _edited(edit, attempt.draft.columns[attempt.label].series(), attempt)
        attempt.draft.edited[attempt.label] = pd.Series(column).set_axis(range(len(column)))

    return Breaker(apply, columns)


def rows_edit(
    edit: Callable[[pd.DataFrame, Attempt], pd.DataFrame], columns: Columns = _NO_PARTICULAR_COLUMN
) -> Breaker:
    """The breaker that replaces the table with `edit(frame, attempt)`, of the same shape."""

    def apply(attempt: Attempt) -> None:
        frame = _edited(edit, attempt.draft.frame(), attempt).reset_index(drop=True)
        attempt.draft.edited.update(frame.items())

    return Breaker(apply, columns)


def _edited(edit: Callable[[Any, Attempt], Any], data: Any, attempt: Attempt) -> Any:
    try:
        result = edit(data, attempt)
    except (TypeError, ValueError, OverflowError) as error:  # such as -999 in a uint8 column
        raise CannotGenerateError(f"the edit does not suit the dtype ({show(error)})") from error
    if len(result) != attempt.draft.n_rows:
        raise CannotGenerateError("the edit changed the number of rows, which it has to keep")
    return result
