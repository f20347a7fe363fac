"""Digests that are equal exactly when two columns hold the same values, whatever their dtypes."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.decimals import as_decimal
from prepchecks.engines.tables import Part
from prepchecks.engines.times import DAY, Ticks, of_objects
from prepchecks.labels import Label
from prepchecks.stats.base import Statistic


@dataclass(frozen=True)
class Digest(Statistic[bytes, bytes]):
    """SHA-256 of a column. Given `rows`, it covers only about that many of each partition."""

    rows: int | None = None
    chunked = False

    def summarise(self, column: Column) -> bytes:
        if self.rows:
            column = column.take(slice(None, None, max(1, len(column) // self.rows)))
        missing = column.missing()
        digest = hashlib.sha256(np.packbits(missing).tobytes())
        if missing.all():
            return digest.digest()
        for piece in _canonical(column):
            digest.update(piece)
        return digest.digest()

    def merge(self, first: bytes, second: bytes) -> bytes:
        return hashlib.sha256(first + second).digest()


def _canonical(column: Column) -> Iterator[Any]:
    """Bytes that depend on the values alone: on numbers as numbers, and on times as instants."""
    if column.kind.numeric and column.kind is not Kind.DECIMAL:
        floats = column.floats()
        yield _float_bytes(floats)
        if column.kind is Kind.INTEGER and column.dtype.itemsize == 8:
            large = (np.abs(floats) >= 2**53).nonzero()[0]  # floats round these
            yield _remainder_bytes(large, map(remainder, column.numbers()[large].tolist()))
    elif column.kind is Kind.TIME and (ticks := column.stored().ticks()):
        yield from _instants(ticks, column)
    else:
        codes, values = column.codes()
        if ticks := of_objects(codes, values):
            yield from _instants(ticks, column)
        elif all(map(is_number, values)):
            yield _float_bytes(np.array([*map(float, values), np.nan])[codes])
            remainders = np.array([*map(remainder, values), 0], dtype=object)
            rows = remainders.astype(bool)[codes].nonzero()[0]
            yield _remainder_bytes(rows, remainders[codes[rows]])
        else:
            yield ascii(values).encode()
            yield codes.astype(np.int64).data


def is_number(value: Any) -> bool:
    """Whether a Python value is a number that has a nearest float."""
    if isinstance(value, int):
        return value.bit_length() < 1000  # a longer one has no float
    return isinstance(value, float | Decimal)


def _float_bytes(floats: Array) -> Any:
    return np.fmin(floats + 0.0, np.inf).data  # -0.0 becomes 0.0, and every NaN the same bytes


def remainder(value: int | float | Decimal) -> int | Fraction:
    """What the nearest float loses. A decimal fraction equals the float that is spelt like it."""
    nearest = float(value)
    if isinstance(value, int):
        return value - int(nearest)
    if value == nearest or (abs(nearest) < 2**53 and value == as_decimal(nearest)):
        return 0
    return Fraction(value) - (Fraction(nearest) if abs(nearest) < np.inf else 0)


def _remainder_bytes(rows: Array, remainders: Iterable[int | Fraction]) -> bytes:
    pairs = zip(rows.tolist(), remainders, strict=True)
    return ",".join(f"{row}:{lost}" for row, lost in pairs if lost).encode()


def _instants(ticks: Ticks, column: Column) -> Iterator[Any]:
    """Days, then nanoseconds into the day: one count would overflow outside 1677 to 2262."""
    counts, per_day = ticks.counts[~column.missing()], DAY // ticks.tick
    yield ticks.clock.encode()
    yield (counts // per_day).astype(np.int64).data
    yield (counts % per_day * ticks.tick).astype(np.int64).data


def row_hashes(part: Part, labels: Iterable[Label]) -> Array:
    """A 53-bit hash of each row of these numeric columns, which JSON holds exactly."""
    hashes = np.zeros(part.n_rows, dtype=np.uint64)
    for label in labels:
        values = part.columns[label].floats()
        hashes ^= np.fmin(values + 0.0, np.inf).view(np.uint64) + np.isnan(values)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(31)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return (hashes >> np.uint64(11)).astype(np.int64)
