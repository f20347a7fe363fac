"""Reading a column's numbers once, where its engine has to convert them for NumPy."""

import numpy as np

from prepchecks.engines.base import Array, Column, Kind, Mask, Rows, Stored, View
from prepchecks.engines.buffers import BufferPool


class _Decoded(View):
    """A column that keeps the arrays from its first read, for later reads of any of its rows."""

    base: Stored
    _numbers: Array | None = None
    _missing: Mask | None = None

    def __init__(self, base: Stored, pool: BufferPool) -> None:
        self.base, self._pool = base, pool

    def numbers(self) -> Array:
        if self._numbers is None:
            if self.base.in_place:
                self._numbers = self.base.numbers()
            else:
                room = self._pool.empty(len(self), self.dtype)
                self.base.read_into(room)
                self._numbers = room
        return self._numbers

    def missing(self) -> Mask:
        if self.kind is Kind.FLOAT:
            return self.base.missing() if self._numbers is None else np.isnan(self._numbers)
        if self._missing is None:
            self._missing = self.base.missing()
        return self._missing

    def n_missing(self) -> int:
        if self.kind is Kind.FLOAT and self._numbers is not None:
            return super().n_missing()
        return self.base.n_missing()

    def take(self, rows: Rows) -> Column:
        return _DecodedRows(self, (rows,))

    def stored(self) -> Stored:
        return self.base


class _DecodedRows(View):
    def __init__(self, base: _Decoded, picks: tuple[Rows, ...]) -> None:
        super().__init__(base)
        self.picks = picks

    def _pick(self, values: Array) -> Array:
        for rows in self.picks:
            values = values[rows]
        return values

    def __len__(self) -> int:
        size = len(self.base)
        for rows in self.picks:
            size = len(range(size)[rows] if isinstance(rows, slice) else rows)
        return size

    def numbers(self) -> Array:
        return self._pick(self.base.numbers())

    def missing(self) -> Mask:
        if self.kind is Kind.FLOAT:
            return np.asarray(np.isnan(self.numbers()))
        return self._pick(self.base.missing())

    def take(self, rows: Rows) -> Column:
        assert isinstance(self.base, _Decoded)
        return _DecodedRows(self.base, (*self.picks, rows))

    def stored(self) -> Stored:
        stored = self.base.stored()
        for rows in self.picks:
            stored = stored.take(rows)
        return stored


def decoded_once(column: Stored, pool: BufferPool) -> Column:
    """The column, converted at most once. That takes memory, and saves a dozen conversions."""
    return _Decoded(column, pool) if column.kind.numeric else column
