"""The action on numbers that stand for a gap."""

from dataclasses import dataclass

from prepchecks.actions.cells import BlankText
from prepchecks.engines.base import Column
from prepchecks.stats.text import marked_numbers, numbers_among


@dataclass(frozen=True)
class BlankNumbers(BlankText):
    """As `BlankText`, and a placeholder such as `-999` also matches that number in any dtype."""

    name = "blank_numbers"

    def edit(self, column: Column) -> Column:
        # Text is read as numbers in between, which can bring out another spelling of one.
        column = self._blanked(column)
        read = super().edit(column)
        return read if read.kind is column.kind else self._blanked(read)

    def _blanked(self, column: Column) -> Column:
        marks = marked_numbers(column, numbers_among(self.values))
        return column.stored().blank(marks >= 0)
