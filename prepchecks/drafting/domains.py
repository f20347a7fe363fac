"""The values that a column may hold: a range or a list, both expressed as numbers."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from prepchecks.drafting.storage import Storage
from prepchecks.engines.base import Array, Kind, Mask
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.stats.ranges import round_inward


@dataclass(frozen=True, eq=False)
class Domain(ABC):
    """A set of values of one dtype."""

    storage: Storage

    @property
    @abstractmethod
    def size(self) -> float:
        """How many values there are."""

    @abstractmethod
    def levels(self, count: int, rng: Generator | None = None) -> Array:
        """Up to `count` distinct values in order: the simplest, or with `rng` a random stretch."""

    @abstractmethod
    def nearest(self, value: Any, up: bool, strict: bool = False) -> Any:
        """The first value from `value` upward or downward, or `None`; `strict` skips itself."""

    @abstractmethod
    def within(self, low: Any, high: Any) -> Domain:
        """The part from `low` to `high`."""

    @abstractmethod
    def read(self, column: pd.Series[Any]) -> Array | None:
        """The values of a complete column; `None` unless all of them are in this domain."""

    @abstractmethod
    def series(self, values: Array, missing: Mask | None = None) -> pd.Series[Any]:
        """The values in their dtype, in the rows that are not missing."""


@dataclass(frozen=True, eq=False)
class Range(Domain):
    """The finite numbers from `low` to `high`, except those that are `excluded`."""

    low: Any = -math.inf
    high: Any = math.inf
    excluded: frozenset[Any] = frozenset()

    @cached_property
    def _dtype(self) -> np.dtype[Any]:
        return np.dtype(self.storage.numbers)

    @cached_property
    def _ends(self) -> tuple[Any, Any]:
        least, most = self.storage.limits or (-math.inf, math.inf)
        return round_inward(max(self.low, least), min(self.high, most), self._dtype)

    @cached_property
    def size(self) -> float:
        low, high = self._ends
        if low > high:
            return 0
        if self._dtype.kind == "f" and low < high:
            return math.inf
        return int(high - low) + 1 - sum(low <= value <= high for value in self.excluded)

    def past(self, value: Any, up: bool) -> Any:
        """The next number of the dtype, whether or not it is in the range."""
        if self._dtype.kind != "f":
            if isinstance(value, float) and math.isinf(value):
                return value
            return math.floor(value) + 1 if up else math.ceil(value) - 1
        number = self._dtype.type
        with np.errstate(over="ignore"):
            return float(np.nextafter(number(value), number(math.inf if up else -math.inf)))

    def nearest(self, value: Any, up: bool, strict: bool = False) -> Any:
        value = self.past(value, up) if strict else value
        low, high = (self.within(value, math.inf) if up else self.within(-math.inf, value))._ends
        found = low if up else high
        while found in self.excluded:
            found = self.past(found, up)
        return found if low <= found <= high else None

    def within(self, low: Any, high: Any) -> Range:
        return replace(self, low=max(self.low, low), high=min(self.high, high))

    def series(self, values: Array, missing: Mask | None = None) -> pd.Series[Any]:
        return self.storage.series(self.storage.decode(values), missing)

    def read(self, column: pd.Series[Any]) -> Array | None:
        kind = PandasColumn.of(column).kind
        if not (kind.numeric if self.storage.kind.numeric else column.dtype == self.storage.dtype):
            return None
        try:
            values = [self.storage.encode(value) for value in column]
        except TypeError, ValueError:  # objects of another type
            return None
        if any(self.nearest(value, up=True) != value for value in set(values)):
            return None
        return np.array(values, dtype=self._dtype)

    def levels(self, count: int, rng: Generator | None = None) -> Array:
        wanted = count + len(self.excluded)
        start, stop = self._simplest(wanted) if rng is None else self._stretch(wanted, rng)
        if self._dtype.kind == "f":
            # Halved, because the width of the range can overflow.
            spaced = np.linspace(start / 2, stop / 2, wanted) * 2
            spaced[-1], spaced[0] = stop, start
            points = np.unique(spaced.clip(start, stop).astype(self._dtype))
        else:
            width, last = stop - start, max(min(wanted - 1, stop - start), 1)
            whole = {start + width * at // last for at in range(last + 1)}
            points = np.array(sorted(whole), dtype=self._dtype)
        if self.excluded:
            points = points[[point not in self.excluded for point in points.tolist()]]
        return points if len(points) <= count else np.delete(points, np.s_[count - 1 : -1])

    def _simplest(self, count: int) -> tuple[Any, Any]:
        low, high = self._ends
        start = min(max(self.storage.origin, math.ceil(low)), math.floor(high))
        width = (count - 1) * self._least_step(start, self.storage.step)
        if start + width > high:
            start = math.floor(high) - width
        return (start, start + width) if start >= low else (low, high)

    def _stretch(self, count: int, rng: Generator) -> tuple[Any, Any]:
        """A random interval. It often reaches the declared ends, where the limits are."""
        low, high = self._ends
        small = self._dtype.kind != "f" and self._dtype.itemsize <= 2
        sides = (self.low, low), (self.high, high)
        ends = [end for given, end in sides if small or abs(given) < math.inf]
        if len(ends) == 2 and rng.random() < 0.7:
            return low, high
        width: Any = 10 ** rng.uniform(-1, 4) * self.storage.step
        start = self.storage.origin + width * rng.choice([-0.5, 0, 3]).item()
        if self._dtype.kind != "f":
            start, width = int(start), int(width)
        if ends:
            start = ends[rng.integers(len(ends))]
        width = max(width, count * self._least_step(start, 0))
        start = max(low, min(start, high - width))
        return start, min(start + width, high)

    def _least_step(self, near: Any, step: int) -> Any:
        """A step that the dtype can still tell apart near this value."""
        if self._dtype.kind != "f":
            return max(step, 1)
        return max(step, abs(near) * 2 * float(np.finfo(self._dtype).eps))


@dataclass(frozen=True, eq=False)
class Listed(Domain):
    """The values in `cells`. Their `points` are the numbers themselves, or else positions."""

    cells: pd.Series[Any]
    points: Array

    @classmethod
    def of(cls, storage: Storage, cells: pd.Series[Any]) -> Listed:
        """The distinct values among the cells."""
        cells = cells.dropna().drop_duplicates()
        if isinstance(cells.dtype, pd.CategoricalDtype):  # every example has the same categories
            storage = replace(storage, dtype=cells.dtype)
        if not storage.kind.numeric:
            return cls(storage, cells, np.arange(len(cells)))
        cells = cells.sort_values()
        dtype = np.uint8 if storage.kind is Kind.BOOLEAN else storage.numbers
        return cls(storage, cells, cells.to_numpy(dtype=dtype))

    @property
    def size(self) -> float:
        return len(self.points)

    def levels(self, count: int, rng: Generator | None = None) -> Array:
        if rng is None or count >= len(self.points):
            return self.points[:count]
        if count < 3:
            return np.sort(rng.choice(self.points, count, replace=False))
        inner = np.sort(rng.choice(self.points[1:-1], count - 2, replace=False))
        return np.concatenate([self.points[:1], inner, self.points[-1:]])

    def nearest(self, value: Any, up: bool, strict: bool = False) -> Any:
        points = self.points.tolist()[:: 1 if up else -1]
        ahead = (point for point in points if (point >= value if up else point <= value))
        return next((point for point in ahead if not (strict and point == value)), None)

    def within(self, low: Any, high: Any) -> Listed:
        return self.only(np.array([low <= point <= high for point in self.points.tolist()], bool))

    def read(self, column: pd.Series[Any]) -> Array | None:
        points = dict(zip(self.cells.tolist(), self.points.tolist(), strict=True))
        values = [points.get(value) for value in column.tolist()]
        return None if None in values else np.array(values, dtype=self.points.dtype)

    def only(self, kept: Mask) -> Listed:
        """The part where the mask is true."""
        return replace(self, cells=self.cells[kept], points=self.points[kept])

    def series(self, values: Array, missing: Mask | None = None) -> pd.Series[Any]:
        return self.storage.series(self.cells.array.take(self.points.searchsorted(values)), missing)


@dataclass(frozen=True)
class Spec:
    """One dtype that a column may have, with what its declaration allows in that dtype.

    Attributes:
        allowed: The values that Pandera's checks allow.
        domain: Those of them that our rules allow too.
        needs_every_value: Whether each allowed value has to appear.
    """

    allowed: Domain
    domain: Domain
    nullable: bool
    unique: bool
    needs_every_value: bool

    @property
    def kind(self) -> Kind:
        """What the column holds."""
        return self.allowed.storage.kind
