"""Actions that read a column of text as the numbers or the dates that it spells."""

from dataclasses import dataclass

import pandas as pd

from prepchecks.actions.base import ActionWords, CellAction, ColumnError
from prepchecks.actions.cells import BlankText
from prepchecks.engines.base import Column
from prepchecks.stats.text import PLACEHOLDERS, TEXTUAL, normalised
from prepchecks.stats.text_contents import read_dates


@dataclass(frozen=True)
class ReadNumbers(BlankText):
    """Make a column of text numeric. Its placeholders become missing values."""

    name = "read_numbers"
    remedy = "makes the column numeric"
    words = ActionWords("Converted", "It was read as numbers", "A fix would read it as numbers")


@dataclass(frozen=True)
class ReadDates(CellAction):
    """Read a column of text as times in this `strptime` format. Its placeholders become missing."""

    name = "read_dates"
    remedy = "reads them as dates"
    words = ActionWords("Converted", "It was read as dates", "A fix would read it as dates")

    format: str

    def edit(self, column: Column) -> Column:
        if column.kind not in TEXTUAL:
            return column
        codes, values = column.codes()
        texts = [None if normalised(v) in PLACEHOLDERS else str(v).strip() for v in values]
        dates = read_dates([*texts, None], self.format)
        if sum(dates.isna()) > texts.count(None) + 1:
            raise ColumnError(
                self.column, f"the plan expects dates as {self.format}; correct the other values"
            )
        return column.stored().of_series(pd.Series(dates[codes]))
