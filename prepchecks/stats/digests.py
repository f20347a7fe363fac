"""Digests that are equal exactly when two columns hold the same values, whatever their dtypes."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from prepchecks.labels import Label
from prepchecks.stats.base import Statistic
from prepchecks.tables.base import Array, Column, Kind, Part


@dataclass(frozen=True)
class Digest(Statistic[bytes, bytes]):
    """SHA-256 of a column or, as a cheap first look, of about `rows` rows of each partition."""

    rows: int | None = None
    chunked = False

    def summarise(self, column: Column) -> bytes:
        if self.rows:
            column = column.take(slice(None, None, max(1, len(column) // self.rows)))
        missing = column.missing()
        digest = hashlib.sha256(np.packbits(missing).tobytes())
        if missing.all():
            return digest.digest()
        if not column.kind.numeric:
            codes, values = column.codes()
            digest.update(ascii(values).encode())
            digest.update(codes.astype(np.int64).data)
            return digest.digest()
        floats = np.fmin(column.floats() + 0.0, np.inf)  # one zero, and one pattern for gaps
        digest.update(floats.data)
        if column.kind is Kind.INTEGER and column.dtype.itemsize == 8:
            present = column.present()
            if (large := present[np.abs(floats[~missing]) >= 2**53]).size:  # floats round these
                lost = [value - int(float(value)) for value in large.tolist()]
                digest.update(ascii(lost).encode() if any(lost) else b"")
        return digest.digest()

    def merge(self, first: bytes, second: bytes) -> bytes:
        return hashlib.sha256(first + second).digest()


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
