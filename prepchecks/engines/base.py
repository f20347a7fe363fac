"""The protocol between engines and everything else.

A `Table` is one or more partitions. A `Part` is one partition in memory: named `Column`s that
are read as NumPy arrays. An engine supplies `Stored` columns and a `Source` that puts them back
together; edits are views on top of those, so nothing is copied until a table is exported.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from prepchecks.engines.decimals import to_decimals
from prepchecks.engines.kinds import Kind as Kind
from prepchecks.engines.times import Ticks
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Rows = slice | NDArray[np.intp]
Needs = Callable[[set[Label]], set[Label]]
"""From the columns that are wanted after an edit, those that are needed before it."""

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


class Source(Protocol):
    """The engine's frame behind a partition."""

    def row_label(self, position: int) -> Any:
        """What the user calls the row at this position of the frame."""

    def unique_labels(self, rows: Rows) -> list[Stored]:
        """These rows' labels, a column for each level; none unless the frame's are all distinct."""

    def new_column(self, series: Any) -> Stored:
        """A column of this engine, from a pandas series."""

    def assemble(self, columns: Mapping[Label, Column], rows: NDArray[np.intp] | None) -> Any:
        """A frame of the engine's kind that shares nothing writable with the original."""

    def extract(self, rows: NDArray[np.intp], label: str, texts: list[str]) -> Any:
        """A frame of these rows as they are, with one more column of text."""

    def native(self) -> Any:
        """The frame itself, for Pandera's own checks."""

    def to_pandas(self) -> Any:
        """The frame in pandas, for the checks of a pandas schema."""

    def as_given(self, edited: Any, original: Any) -> Any:
        """An edit of the `original` from `native` or `to_pandas`, as the user's kind of frame."""


@dataclass(frozen=True)
class Part:
    """One partition in memory.

    Attributes:
        rows: Which of the source's rows are left; `None` for all.
        start: The position of the source's first row in the whole input.
        whole: Whether the source is the whole input.
        labels_repeat: Whether row labels repeat in any partition of a `positioned` table.
    """

    source: Source
    columns: Mapping[Label, Column]
    n_rows: int
    rows: NDArray[np.intp] | None = None
    start: int = 0
    whole: bool = True
    labels_repeat: bool = False

    @cached_property
    def marked(self) -> dict[Hashable, Mask]:
        """Rows that took long to find, by what found them. A fix asks for them three times."""
        return {}

    def select(self, rows: NDArray[np.intp]) -> Part:
        """The partition with only these rows."""
        return replace(
            self,
            columns={label: Selected(column, rows) for label, column in self.columns.items()},
            n_rows=len(rows),
            rows=rows if self.rows is None else self.rows[rows],
        )

    def positions(self) -> NDArray[np.intp]:
        """Where each row stood in the whole input."""
        return self.start + (np.arange(self.n_rows) if self.rows is None else self.rows)

    def row_label(self, row: int) -> Any:
        """What the user calls this row."""
        return self.source.row_label(row if self.rows is None else int(self.rows[row]))

    def unique_labels(self) -> list[Stored]:
        """The rows' labels, a column for each level; none if labels do not tell rows apart."""
        rows = slice(None) if self.rows is None else self.rows
        return [] if self.labels_repeat else self.source.unique_labels(rows)

    def export(self) -> Any:
        """The partition as a frame of its engine."""
        return self.source.assemble(self.columns, self.rows)


class Table(Protocol):
    """A whole table, in any engine."""

    @property
    def columns(self) -> Mapping[Label, Column]:
        """The columns in order, for their kinds and dtypes only."""

    @property
    def partitioned(self) -> bool:
        """False if `reduce` sees the whole table at once."""

    @property
    def ordered(self) -> bool:
        """False for SQL, where no verdict may rest on the order in which the rows come."""

    @property
    def local(self) -> bool:
        """False on a cluster, where whole columns must never be gathered."""

    @property
    def n_rows(self) -> int:
        """The number of rows. Unless they are `counted`, that takes a pass."""

    @property
    def counted(self) -> bool:
        """Whether the number of rows is known. Any pass finds it."""

    def surveyed(self) -> Table:
        """The table with the kinds of its object columns known, which may take a pass."""

    def in_one_piece(self) -> Table:
        """A `local` table as a single partition, for code that has to see whole columns."""

    def positioned(self) -> Table:
        """The table whose partitions know their `start` in `export` too, which may take a pass."""

    def reduce[S](
        self,
        summarise: Callable[[Part], S],
        merge: Callable[[S, S], S],
        labels: Collection[Label] | None = None,
    ) -> S:
        """One pass: summarise each partition and merge the summaries, earlier rows first.

        Given the `labels` that `summarise` reads, the pass need not read the other columns.
        """

    def reduce_later[S](
        self,
        summarise: Callable[[Part], S],
        merge: Callable[[S, S], S],
        labels: Collection[Label] | None = None,
    ) -> Callable[[], S]:
        """A function that gives what `reduce` gives. The work joins the next pass, if any comes."""

    def edit(
        self, change: Callable[[Part], Part], *, same_rows: bool = False, needs: Needs | None = None
    ) -> Table:
        """The table with `change` applied to each partition; `same_rows` spares counting them."""

    def gather(self, labels: Sequence[Label], rows: NDArray[np.intp] | None) -> Part:
        """These columns in memory, at these ascending positions or whole."""

    def gather_later(
        self, labels: Sequence[Label], rows: NDArray[np.intp] | None
    ) -> Callable[[], Part]:
        """A function that gives what `gather` gives; see `reduce_later`."""

    def export(self, make: Callable[[Part], Any] = Part.export, *, retypes: bool = False) -> Any:
        """The kind of frame that the table was opened from, with `make` for each partition.

        `retypes` says that a partition without rows may not show the types that `make` gives.
        """
