"""What a fix can do to a table. An action holds plain values, so a plan can store and replay it."""

from prepchecks.actions.base import (
    ACTIONS,
    Action,
    CellAction,
    DropColumn,
    RowAction,
    carry_out,
    repaired,
)
from prepchecks.actions.bounds import Blank, Bounded, Cap, DropRows, holds_numbers
from prepchecks.actions.cells import BlankText
from prepchecks.actions.decimals import CapDecimals
from prepchecks.actions.placeholders import BlankNumbers
from prepchecks.actions.rows import DropSparseRows, DropTrainingRows, DropUnlabelled

__all__ = [
    "ACTIONS",
    "Action",
    "Blank",
    "BlankNumbers",
    "BlankText",
    "Bounded",
    "Cap",
    "CapDecimals",
    "CellAction",
    "DropColumn",
    "DropRows",
    "DropSparseRows",
    "DropTrainingRows",
    "DropUnlabelled",
    "RowAction",
    "carry_out",
    "holds_numbers",
    "repaired",
]
