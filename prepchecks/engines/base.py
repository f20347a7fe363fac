"""The protocol of a column, between engines and everything else.

A `Column` is read as NumPy arrays. An engine supplies `Stored` columns; edits are views on top of
those, so nothing is copied until a table is exported.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prepchecks.engines.decimals import to_decimals
from prepchecks.engines.kinds import Kind as Kind
from prepchecks.engines.times import Ticks
from prepchecks.errors import PrepchecksError

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Rows = slice | NDArray[np.intp]

# A slice of a column this long stays in cache between NumPy calls, which are still long enough
# for threads to gain.
CHUNK_ROWS = 1 << 18


class Column(ABC):
    """One column of one partition. The arrays it gives may be the user's: never write to them."""

    @property
    @abstractmethod
    def kind(self) -> Kind:
        """What the column holds."""

    @property
    @abstractmethod
    def dtype(self) -> np.dtype[Any]:
        """The dtype of `numbers()`; booleans read as `uint8`."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def missing(self) -> Mask:
        """Where the column has a gap, in any of its spellings."""

    @abstractmethod
    def numbers(self) -> Array:
        """A numeric column in its own dtype. A gap is NaN among floats, anything among integers."""

    @abstractmethod
    def take(self, rows: Rows) -> Column:
        """Some of the rows, by position."""

    @abstractmethod
    def stored(self) -> Stored:
        """The column in its engine's form, with all edits applied."""

    def n_missing(self) -> int:
        """The number of gaps."""
        return sum(int(np.count_nonzero(chunk.missing())) for chunk in self.chunks())

    def read_into(self, out: Array) -> None:
        """Write `numbers()` into an array of their dtype."""
        out[:] = self.numbers()

    def codes(self) -> tuple[Array, list[Any]]:
        """Each row's place among the distinct values (-1 for a gap), and those values.

        The values are in the order in which they first appear.
        """
        return self.stored().codes()

    def present(self) -> Array:
        """`numbers()` without the gaps."""
        values, missing = self.numbers(), self.missing()
        return values[~missing] if missing.any() else values

    def floats(self) -> NDArray[np.float64]:
        """`numbers()` as float64, with NaN for every gap."""
        values = self.numbers().astype(np.float64, copy=False)
        if self.dtype.kind != "f" and (missing := self.missing()).any():
            values[missing] = np.nan
        return values

    def chunks(self) -> list[Column]:
        """The column in consecutive slices that fit the cache; at least one."""
        if len(self) <= CHUNK_ROWS:
            return [self]
        return [self.take(slice(at, at + CHUNK_ROWS)) for at in range(0, len(self), CHUNK_ROWS)]


class Stored(Column):
    """A column as an engine holds it. Each edit gives a new column and leaves other cells alone."""

    one_of_many = False
    """Whether it belongs to one of several partitions, whose dtypes must all stay alike."""

    @property
    @abstractmethod
    def engine_dtype(self) -> Any:
        """The dtype as the engine has it."""

    @property
    def in_place(self) -> bool:
        """Whether `numbers()` is the engine's own memory, and so costs nothing."""
        return False

    @property
    def holds_objects(self) -> bool:
        """Whether it is a NumPy array of Python objects."""
        return isinstance(self.engine_dtype, np.dtype) and self.engine_dtype.kind == "O"

    @property
    def scale(self) -> int | None:
        """The scale of a decimal dtype. Python objects have one each, so theirs is `None`."""
        return None

    def stored(self) -> Stored:
        return self

    def cells(self) -> Array:
        """`numbers()`, but with anything under a null, where that saves converting them."""
        return self.numbers()

    def room(self) -> Array:
        """An array to fill with new numbers for `moved`."""
        return np.empty(len(self), self.dtype)

    @abstractmethod
    def take(self, rows: Rows) -> Stored: ...

    @abstractmethod
    def codes(self) -> tuple[Array, list[Any]]: ...

    @abstractmethod
    def objects(self) -> list[Any]:
        """Each cell as a Python object."""

    @abstractmethod
    def ticks(self) -> Ticks | None:
        """A column of times as whole numbers; `None` if its values are on no single clock."""

    @abstractmethod
    def moved(self, values: Array, changed: Callable[[], Mask]) -> Stored:
        """The column with new `cells()`, which it may keep, and with the same gaps."""

    @abstractmethod
    def fill(self, where: Mask, cells: Sequence[Any] | Array) -> Stored:
        """Give each marked row, gap or not, the next of the cells, which must suit the dtype."""

    def with_categories(self, values: Sequence[Any]) -> Stored:
        """A column of categories with a dtype that also allows these values."""
        return self

    def put(self, values: Array, changed: Callable[[], Mask]) -> Stored:
        """The numeric column with these numbers in the `changed` rows, where NaN is a gap."""
        marked = changed()
        where = marked & (values == values)
        cells = values[where]
        if self.kind is Kind.DECIMAL:
            return self.fill(where, to_decimals(cells, self.scale)).blank(marked & ~where)
        with np.errstate(invalid="ignore"):
            held = cells.astype(bool if self.kind is Kind.BOOLEAN else self.dtype)
        if self.kind is not Kind.FLOAT and (held != cells).any():
            raise PrepchecksError(
                f"an action wrote numbers that {self.engine_dtype} cannot hold; round them first"
            )
        return self.fill(where, held).blank(marked & ~where)

    @abstractmethod
    def blank(self, where: Mask) -> Stored:
        """Turn the marked cells into gaps."""

    @abstractmethod
    def of_numbers(self, values: Array, gaps: Mask) -> Stored:
        """A new column of the same engine, from a float64 or int64 array that it may keep."""

    @abstractmethod
    def joined(self, pieces: Sequence[Any], like: Column) -> Stored:
        """Consecutive pieces of a column, this one first, as one that holds what `like` holds."""

    @abstractmethod
    def to_frame(self) -> Any:
        """A frame of the engine's own kind, with this one column."""

    @abstractmethod
    def to_pandas(self) -> Any:
        """The column as a pandas series."""

    @abstractmethod
    def of_series(self, series: Any) -> Stored:
        """A new column of the same engine, from a series of that engine or of pandas."""


class View(Column):
    """A column that is worked out from another whenever it is read."""

    adds_gaps = False

    def __init__(self, base: Column) -> None:
        self.base = base

    @property
    def kind(self) -> Kind:
        return self.base.kind

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.base.dtype

    def __len__(self) -> int:
        return len(self.base)


class Selected(View):
    """Some rows of a column."""

    def __init__(self, base: Column, rows: NDArray[np.intp]) -> None:
        super().__init__(base)
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def missing(self) -> Mask:
        return self.base.take(self.rows).missing()

    def numbers(self) -> Array:
        return self.base.take(self.rows).numbers()

    def take(self, rows: Rows) -> Column:
        return Selected(self.base, self.rows[rows])

    def stored(self) -> Stored:
        return self.base.take(self.rows).stored()
