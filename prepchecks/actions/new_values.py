"""The actions that work out new values: to fill missing ones, or to add a column."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from prepchecks.actions.base import Action, ColumnError
from prepchecks.engines.base import Column
from prepchecks.engines.new_values import fill_missing, new_column
from prepchecks.engines.tables import Part
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label


@dataclass(frozen=True)
class FillAction(Action, ABC):
    """An action that fills the missing values of its column, and leaves all others alone."""

    badge = "Filled"
    fills = True

    @property
    def writes(self) -> tuple[Label, ...]:
        return (self.column,)

    @abstractmethod
    def fill_values(self, rows: Part) -> Any:
        """A single value, or one for each row. A row that gets `None` or NaN stays missing.

        Args:
            rows: The rows of one partition in which the column is missing; there may be none.
                It has the columns that `reads` names.
        """

    def apply(self, part: Part) -> Mapping[Label, Column]:
        column = part.columns[self.column]
        with _naming(self.column):
            rows = _declared_columns(self, part).select(column.missing().nonzero()[0])
            values = self.fill_values(replace(rows, columns=_Declared(rows.columns)))
            return {self.column: fill_missing(column, values)}

    def repeats(self, earlier: Action) -> bool:
        return (earlier.name, earlier.column) == (self.name, self.column)


@dataclass(frozen=True)
class AddAction(Action, ABC):
    """An action that adds the column `new_column`, directly after its own."""

    badge = "Column added"

    new_column: Label

    @property
    def adds(self) -> tuple[Label, ...]:
        return (self.new_column,)

    @abstractmethod
    def new_values(self, rows: Part) -> Any:
        """A NumPy or pandas array with a value for each row, in a dtype that no row decides.

        Args:
            rows: The rows of one partition; there may be none. It has the columns that `reads`
                names.
        """

    def apply(self, part: Part) -> Mapping[Label, Column]:
        with _naming(self.new_column):
            values = self.new_values(_declared_columns(self, part))
            return {self.new_column: new_column(part, values)}

    def repeats(self, earlier: Action) -> bool:
        return (earlier.name, earlier.column, earlier.adds) == (self.name, self.column, self.adds)


class _Declared(dict[Label, Column]):
    """The columns that an action may read. A plan only makes sure that new data has those."""

    def __missing__(self, label: Label) -> NoReturn:
        raise PrepchecksError(f"the action reads {label!r}; name that column in its `reads`")


def _declared_columns(action: Action, part: Part) -> Part:
    return replace(part, columns=_Declared({label: part.columns[label] for label in action.reads}))


@contextmanager
def _naming(column: Label) -> Iterator[None]:
    """Make the errors within this block name the column."""
    try:
        yield
    except ColumnError:
        raise
    except PrepchecksError as error:
        raise ColumnError(column, str(error)) from error
