"""What an action declares about itself, and the three simplest kinds of action."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from prepchecks.engines.base import Column, Mask
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, show

ACTIONS: dict[str, type[Action]] = {}
"""Every action class by its name in plan files."""


class ColumnError(PrepchecksError):
    """An action cannot be applied to a column. `problem` gives the cause and the remedy."""

    def __init__(self, column: Label, problem: str) -> None:
        super().__init__(column, problem)
        self.column, self.problem = column, problem

    def __str__(self) -> str:
        return f"{show(self.column)}: {self.problem}"


class ActionWords(NamedTuple):
    """An action on the report's page: as a badge, as done, and as something a fix would do."""

    badge: str
    done: str
    proposed: str


@dataclass(frozen=True)
class Action:
    """A repair, which applies itself and declares what it does to a table.

    To write one, subclass `CellAction`, `FillAction`, `AddAction` or `RowAction`, and set `name`
    and `remedy`.
    """

    name: ClassVar[str]
    remedy: ClassVar[str]
    """What the fix does, to end a message with: "drops the column"."""
    badge: ClassVar[str] = "Changed"
    drops_rows: ClassVar[bool] = False
    """Whether it works by marking `rows`, in place of `apply`."""
    cleans: ClassVar[bool] = False
    """Whether it only makes raw cells readable. The gate applies such actions before it judges."""
    fills: ClassVar[bool] = False
    """Whether it puts values in place of missing ones."""
    keeps_gaps: ClassVar[bool] = False
    """Whether the columns that it writes keep exactly the missing values that they had."""
    keeps_dtype: ClassVar[bool] = False
    """Whether the columns that it writes are sure to keep their dtypes."""
    needs_positions: ClassVar[bool] = False
    """Whether a partition has to know where it stands in the table. On Dask that takes a pass."""
    turn: ClassVar[int] = 1
    """Among the repairs of outliers, those with a lower turn are made first."""

    column: Label

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            ACTIONS[cls.name] = cls

    @property
    def reads(self) -> tuple[Label, ...]:
        """The columns that it needs, with its own. It does nothing to a table that lacks one."""
        return () if self.column is None else (self.column,)

    @property
    def writes(self) -> tuple[Label, ...]:
        """The columns whose cells it may change."""
        return ()

    @property
    def adds(self) -> tuple[Label, ...]:
        """The columns that it adds, which go directly after `column`."""
        return ()

    @property
    def drops(self) -> tuple[Label, ...]:
        """The columns that it removes."""
        return ()

    @property
    def bounds(self) -> tuple[Any, Any] | None:
        """The `(low, high)` that it leaves the values of `column` within, if there are any."""
        return None

    @property
    def placeholders(self) -> tuple[str, ...]:
        """The texts that it turns into missing values."""
        return ()

    @property
    def conversion(self) -> tuple[str, Mapping[str, Any]] | None:
        """The name and options of the schema's dtype, if it converts `column` to that."""
        return None

    @property
    def words(self) -> ActionWords:
        """How the report's page describes it."""
        return ActionWords(self.badge, f"The fix {self.remedy}", f"A fix {self.remedy}")

    def apply(self, part: Part) -> Mapping[Label, Column]:
        """The new form of each column that it `writes` or `adds`. `part` must stay as it is."""
        raise PrepchecksError(
            f"the action {type(self).__name__} does not say what it does; make it a subclass of "
            "CellAction, FillAction, AddAction or RowAction"
        )

    def rows(self, part: Part) -> Mask | None:
        """The rows to drop, or `None` if there are none or the partition lacks a column."""
        return None

    def for_partitions(self, table: Table) -> Action:
        """An action that `needs_positions`, with all that it has to know of this whole table."""
        return self

    def reason(self) -> str:
        """Why a row is dropped, for the `drop_reason` column."""
        return self.name

    def repeats(self, earlier: Action) -> bool:
        """Whether the earlier action has done all that this one could, even if the rule fails.

        The rule is then settled for the column. Otherwise `fix` goes on repairing until it passes.
        """
        return False

    def before_conversion(self) -> Action:
        """The action for a column that the schema then converts, so that it need pick no dtype."""
        return self


@dataclass(frozen=True)
class DropColumn(Action):
    """Remove the column."""

    name = "drop_column"
    remedy = "drops the column"
    words = ActionWords("Dropped", "The column was dropped", "A fix would drop the column")

    @property
    def drops(self) -> tuple[Label, ...]:
        return (self.column,)

    def apply(self, part: Part) -> Mapping[Label, Column]:
        return {}


@dataclass(frozen=True)
class CellAction(Action, ABC):
    """An action that changes cells of its column. Doing it twice must equal doing it once."""

    cleans = True

    @property
    def reads(self) -> tuple[Label, ...]:
        return (self.column,)

    @property
    def writes(self) -> tuple[Label, ...]:
        return (self.column,)

    def apply(self, part: Part) -> Mapping[Label, Column]:
        return {self.column: self.edit(part.columns[self.column])}

    @abstractmethod
    def edit(self, column: Column) -> Column:
        """The changed column. The one given must stay as it is."""


@dataclass(frozen=True)
class RowAction(Action, ABC):
    """An action that drops rows, each by its own values."""

    badge = "Rows dropped"
    drops_rows = True
    turn = 0

    @abstractmethod
    def rows(self, part: Part) -> Mask | None: ...


ROWS_DROPPED = ActionWords(
    RowAction.badge, "Each such row was dropped", "A fix would drop each such row"
)
BLANKED = ActionWords("Blanked", "Each was turned into a gap", "A fix would turn each into a gap")
