"""The actions that keep a column with missing values: they flag those values, or fill them."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.actions.base import ActionWords
from prepchecks.actions.new_values import AddAction, FillAction
from prepchecks.engines.base import Array, Kind
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.tables import Part
from prepchecks.labels import Label, show
from prepchecks.stats.distributions import Distribution
from prepchecks.stats.hashes import cell_keys, mixed, term, value_key


@dataclass(frozen=True)
class FlagMissing(AddAction):
    """Add a column that is true where the value is missing."""

    name = "flag"
    badge = "Flagged"

    @classmethod
    def of(cls, column: Label) -> FlagMissing:
        """The action that adds `<name>_missing`. In a tuple, that is the last level."""
        if isinstance(column, tuple):
            return cls(column, (*column[:-1], f"{column[-1]}_missing"))
        return cls(column, f"{column}_missing")

    @property
    def remedy(self) -> str:  # type: ignore[override]
        return f"keeps the column and adds {show(self.new_column)}"

    @property
    def words(self) -> ActionWords:
        flag = f"{show(self.new_column)}, which is true where the value is missing"
        return ActionWords(self.badge, f"The fix added {flag}", f"A fix would add {flag}")

    def new_values(self, rows: Part) -> Any:
        return rows.columns[self.column].missing()


@dataclass(frozen=True)
class FillMissing(Distribution, FillAction):
    """Fill each missing value with a draw from the distribution, seeded by the column and row."""

    name = "fill"
    remedy = "fills the missing values with draws from the column's distribution"
    words = ActionWords(
        FillAction.badge,
        "Each missing value was drawn at random from the column's distribution",
        "A fix would draw each missing value at random from the column's distribution",
    )
    needs_positions = True

    @classmethod
    def of(cls, column: Label, distribution: Distribution) -> FillMissing:
        """The action that draws from this distribution."""
        return cls(column, *(getattr(distribution, each.name) for each in fields(distribution)))

    def fill_values(self, rows: Part) -> Any:
        kind = rows.columns[self.column].kind
        drawn = self.draw(self._shares(rows), kind)
        if kind is Kind.CATEGORY and not self.n_other:  # every partition gets the same categories
            return pd.Categorical(drawn, categories=list(self.values))
        if any(isinstance(value, pd.Period) for value in drawn[:1]):
            return pd.array(drawn)
        if kind is Kind.INTEGER:  # a batch of whole numbers may be read as integers
            return [round(value) if isinstance(value, float) else value for value in drawn]
        return list(drawn)

    def _shares(self, rows: Part) -> Array:
        """A number from 0 to below 1 for each row: by its label, or else by its position."""
        levels = rows.unique_labels() or [PandasColumn(rows.positions())]
        keys = np.sum([term(cell_keys(level), at) for at, level in enumerate(levels)], axis=0)
        return (mixed(keys ^ np.uint64(value_key(self.column))) >> np.uint64(11)) / 2.0**53
