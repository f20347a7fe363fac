"""What a fix can do to a table. An action holds plain values, so a plan can store and replay it."""

from prepchecks.actions.applying import apply_actions, repaired
from prepchecks.actions.base import (
    ACTIONS,
    Action,
    ActionWords,
    CellAction,
    ColumnError,
    DropColumn,
    RowAction,
)
from prepchecks.actions.bounds import Blank, Bounded, Cap, DropRows, holds_numbers
from prepchecks.actions.cells import BlankText
from prepchecks.actions.decimals import CapDecimals
from prepchecks.actions.new_values import AddAction, FillAction
from prepchecks.actions.placeholders import BlankNumbers
from prepchecks.actions.rows import DropSparseRows, DropTrainingRows, DropUnlabelled

__all__ = [
    "ACTIONS",
    "Action",
    "ActionWords",
    "AddAction",
    "Blank",
    "BlankNumbers",
    "BlankText",
    "Bounded",
    "Cap",
    "CapDecimals",
    "CellAction",
    "ColumnError",
    "DropColumn",
    "DropRows",
    "DropSparseRows",
    "DropTrainingRows",
    "DropUnlabelled",
    "FillAction",
    "RowAction",
    "apply_actions",
    "holds_numbers",
    "repaired",
]
