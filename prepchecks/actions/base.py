"""The kinds of action, and carrying a list of them out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from prepchecks.engines.base import Array, Column, Mask, Part, Table
from prepchecks.labels import Label
from prepchecks.parallel import each

ACTIONS: dict[str, type[Action]] = {}
"""Every action class by its name in plan files."""


@dataclass(frozen=True)
class Action:
    """A repair. To write one, subclass `CellAction` or `RowAction` and set `name`."""

    name: ClassVar[str]
    remedy: ClassVar[str]
    """What the fix does, to end a message with: "drops the column"."""

    column: Label

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            ACTIONS[cls.name] = cls


@dataclass(frozen=True)
class DropColumn(Action):
    """Remove the column."""

    name = "drop_column"
    remedy = "drops the column"


@dataclass(frozen=True)
class CellAction(Action, ABC):
    """An action that changes cells of its column. Doing it twice must equal doing it once."""

    keeps_gaps: ClassVar[bool] = False

    @abstractmethod
    def edit(self, column: Column) -> Column:
        """The changed column. The one given must stay as it is."""


@dataclass(frozen=True)
class RowAction(Action, ABC):
    """An action that drops rows, each by its own values."""

    @abstractmethod
    def rows(self, part: Part) -> Mask | None:
        """The rows to drop, or `None` if the partition lacks what that takes."""

    def reason(self) -> str:
        """Why a row goes, for the quarantine."""
        return self.name


Recorder = Callable[[RowAction, Array], None]


def _doomed(actions: Sequence[RowAction], part: Part, record: Recorder | None) -> Mask:
    doomed = np.zeros(part.n_rows, dtype=bool)
    for start in range(0, len(actions), 64):  # a mask for every column at once would be large
        batch = actions[start : start + 64]
        masks = each(lambda action: action.rows(part), batch, rows=part.n_rows)
        for action, rows in zip(batch, masks, strict=True):
            if rows is not None:
                doomed |= rows
                if record:
                    record(action, rows.nonzero()[0] if part.rows is None else part.rows[rows])
    return doomed


def carry_out(actions: Sequence[Action], part: Part, record: Recorder | None = None) -> Part:
    """The partition after the actions, in order. One whose column is absent does nothing.

    `record` is told which of the source's rows each row action drops.
    """
    columns = dict(part.columns)
    part = replace(part, columns=columns)
    waiting: list[RowAction] = []
    for action in [*actions, None]:
        if isinstance(action, RowAction):
            waiting.append(action)
            continue
        if waiting and (doomed := _doomed(waiting, part, record)).any():
            part = part.select((~doomed).nonzero()[0])
            columns = dict(part.columns)
            part = replace(part, columns=columns)
        waiting = []
        if action is None or action.column not in columns:
            continue
        if isinstance(action, CellAction):
            columns[action.column] = action.edit(columns[action.column])
        else:
            del columns[action.column]
    return part


def repaired(table: Table, actions: Sequence[Action]) -> Table:
    """The table after the actions."""
    drops_rows = any(issubclass(kind, RowAction) for kind in set(map(type, actions)))
    return table.edit(partial(carry_out, actions), same_rows=not drops_rows)
