"""Actions on the values outside some bounds."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from prepchecks.actions.base import (
    BLANKED,
    ROWS_DROPPED,
    Action,
    ActionWords,
    CellAction,
    ColumnError,
    RowAction,
)
from prepchecks.actions.exact import capped_decimals, capped_times
from prepchecks.engines.base import Array, Column, Kind, Mask, Rows, Stored, View
from prepchecks.engines.buffers import BufferPool
from prepchecks.engines.cached_reads import decoded_once
from prepchecks.engines.tables import Part
from prepchecks.engines.times import clock_of
from prepchecks.labels import Label, show
from prepchecks.stats.exact import EXACT, beyond, clock_between, position
from prepchecks.stats.ranges import outside_mask, round_inward


def holds_numbers(label: Label, column: Column) -> bool:
    """Whether a column that should be numeric is; one of nothing but gaps has no type to go by."""
    if column.kind.numeric:
        return True
    if column.missing().all():
        return False
    raise ColumnError(
        label,
        f"the plan expects numbers, but the column holds {column.kind.value} "
        "values; convert it first, for example with pandas.to_numeric",
    )


@dataclass(frozen=True)
class Bounded(Action):
    """An action on the values outside `low` and `high`, which are both numbers or both times.

    An open side is infinite.
    """

    cleans = False

    low: Any
    high: Any

    def __post_init__(self) -> None:
        low, high = self.low, self.high
        if clock_between(low, high):
            if len({clock_of(end) for end in (low, high) if end not in (-math.inf, math.inf)}) > 1:
                raise ValueError(f"the bounds {low} and {high} cannot be compared")
            low, high = position(low), position(high)
        if not (low <= high and low < math.inf and high > -math.inf):
            raise ValueError(f"the bounds {self.low} and {self.high} hold no value")

    @property
    def bounds(self) -> tuple[Any, Any]:
        return self.low, self.high

    def applies_to(self, column: Column) -> bool:
        """Whether the column has values to compare with the bounds. Those of another kind raise."""
        clock = clock_between(self.low, self.high)
        if clock is None:
            return holds_numbers(self.column, column)
        if column.missing().all():
            return False
        ticks = column.stored().ticks() if column.kind is Kind.TIME else None
        if ticks is not None and ticks.clock is clock:
            return True
        held = f"{column.kind.value} values" if ticks is None else ticks.clock
        raise ColumnError(
            self.column, f"the plan expects {clock}, but the column holds {held}; convert it first"
        )

    def outside(self, column: Column) -> Mask:
        """Where the column is outside the bounds."""
        if not self.applies_to(column):
            return np.zeros(len(column), dtype=bool)
        if column.kind in EXACT:
            return np.logical_or(*beyond(column, self.low, self.high))
        return outside_mask(column, self.low, self.high)


@dataclass(frozen=True)
class Cap(Bounded, CellAction):
    """Move each value outside the bounds onto them.

    Attributes:
        extreme: Where an infinity on the open side goes: just past the training values.
    """

    name = "cap"
    remedy = "caps them"
    words = ActionWords(
        "Capped", "Each was set to the nearest bound", "A fix would set each to the nearest bound"
    )
    keeps_gaps = keeps_dtype = True
    turn = 2  # a capped value would hide from the actions that blank it or drop its row

    extreme: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.extreme is not None and not math.isfinite(self.extreme):
            raise ValueError("the extreme value must be finite")

    def known_scale(self) -> int | None:
        """The scale of the column in training, if it held decimals."""
        return None

    def _exactly(self, column: Column) -> Stored:
        try:
            if column.kind is Kind.TIME:
                return capped_times(column, self.low, self.high)
            return capped_decimals(column, self.low, self.high, self.extreme, self.known_scale())
        except (ValueError, OverflowError) as error:
            raise ColumnError(
                self.column,
                f"no {column.stored().engine_dtype} value lies within the "
                f"bounds {self.low} and {self.high}; convert the column or widen the bounds",
            ) from error

    def edit(self, column: Column) -> Column:
        if not self.applies_to(column):
            return column
        if column.kind in EXACT:
            return decoded_once(self._exactly(column), BufferPool(0))
        low, high = round_inward(self.low, self.high, column.dtype)
        if low <= high:
            return _Capped(column, self, low, high)
        if column.missing().all():
            return column
        raise ColumnError(
            self.column,
            f"no {column.dtype} value lies within the bounds {self.low} and "
            f"{self.high}; convert the column to float64 first",
        )


class _Capped(View):
    def __init__(self, base: Column, cap: Cap, low: float, high: float) -> None:
        super().__init__(base)
        self.cap, self.low, self.high = cap, low, high

    def missing(self) -> Mask:
        return self.base.missing()

    def n_missing(self) -> int:
        return self.base.n_missing()

    def numbers(self) -> Array:
        capped = np.empty(len(self), self.dtype)
        self.read_into(capped)
        return capped

    def read_into(self, out: Array) -> None:
        self._cap(self.base.numbers(), out)

    def _cap(self, values: Array, out: Array) -> None:
        values.clip(self.low, self.high, out=out)
        if out.dtype.kind != "f":
            return
        if self.low == 0 or self.high == 0:  # clipping may flip the sign of a zero
            np.copyto(out, values, where=values == 0)
        if self.cap.extreme is not None:
            open_side = self.cap.low if math.isinf(self.cap.low) else self.cap.high
            out[values == open_side] = min(max(self.cap.extreme, self.low), self.high)

    def take(self, rows: Rows) -> Column:
        return _Capped(self.base.take(rows), self.cap, self.low, self.high)

    def stored(self) -> Stored:
        stored = self.base.stored()
        self._cap(stored.cells(), capped := stored.room())
        return stored.moved(capped, lambda: self.cap.outside(self.base))


@dataclass(frozen=True)
class Blank(Bounded, CellAction):
    """Turn each value outside the bounds into a gap."""

    name = "set_nan"
    remedy = "blanks them"
    words = BLANKED

    def edit(self, column: Column) -> Column:
        if not self.applies_to(column):
            return column
        if column.kind in EXACT:
            return decoded_once(column.stored().blank(self.outside(column)), BufferPool(0))
        return _Blanked(column, self)


class _Blanked(View):
    adds_gaps = True

    def __init__(self, base: Column, blank: Blank) -> None:
        super().__init__(base)
        self.blank = blank

    def missing(self) -> Mask:
        return self.base.missing() | self.blank.outside(self.base)

    def numbers(self) -> Array:
        values = self.base.numbers()
        if self.kind is not Kind.FLOAT:
            return values
        outside = outside_mask(self.base, self.blank.low, self.blank.high, values)
        return np.where(outside, values.dtype.type(np.nan), values)

    def take(self, rows: Rows) -> Column:
        return _Blanked(self.base.take(rows), self.blank)

    def stored(self) -> Stored:
        return self.base.stored().blank(self.blank.outside(self.base))


@dataclass(frozen=True)
class DropRows(Bounded, RowAction):
    """Drop each row whose value is outside the bounds."""

    name = "drop_rows"
    remedy = "drops their rows"
    words = ROWS_DROPPED

    def rows(self, part: Part) -> Mask | None:
        column = part.columns.get(self.column)
        return None if column is None else self.outside(column)

    def reason(self) -> str:
        low, high = (end if clock_of(end) else f"{end:.10g}" for end in (self.low, self.high))
        return f"{show(self.column)} outside [{low}, {high}]"
