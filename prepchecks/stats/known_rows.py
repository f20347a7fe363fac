"""Digests of a table's rows, by which those rows are recognised in another table."""

import base64
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from prepchecks.engines.base import Array, Column, Kind, Mask
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label
from prepchecks.stats.hashes import portable_keys, term


@dataclass(frozen=True, repr=False)
class KnownRows:
    """A hash of each distinct row, as Base64 text.

    Attributes:
        columns: The columns that were hashed, in that order.
        exact: The hashes of the values as they are; `None` if the table had a float32 column.
        rounded: The hashes with each number rounded to float32. They serve where either table has
            such a column, because 0.1 is another number there than in float64.
    """

    columns: tuple[Label, ...]
    exact: str | None
    rounded: str

    @classmethod
    def of(cls, table: Table, columns: Sequence[Label]) -> Self:
        """The digests of a table's rows in these columns."""
        pieces = table.reduce(partial(_both_hashes, columns), operator.add)
        exact, rounded = (_as_text(np.concatenate(side)) for side in zip(*pieces, strict=True))
        return cls(tuple(columns), None if _has_float32(table.columns, columns) else exact, rounded)

    def __post_init__(self) -> None:
        if not isinstance(self.columns, tuple) or not set(self.columns):
            raise ValueError("digests of rows need their columns")
        self._hashes  # noqa: B018 - this refuses damaged text

    @cached_property
    def _hashes(self) -> tuple[Array, Array]:
        return _of_text(self.exact or ""), _of_text(self.rounded)

    def found_in(self, part: Part) -> Mask:
        """Which of the partition's rows are among these."""
        if self not in part.marked:
            rounded = self.exact is None or _has_float32(part.columns, self.columns)
            known, hashes = self._hashes[rounded], _hashed(part, self.columns, rounded)
            part.marked[self] = known.searchsorted(hashes, "right") > known.searchsorted(hashes)
        return part.marked[self]

    def plain(self) -> dict[str, Any]:
        """The digests as plain values, for a schema file."""
        return {"columns": list(self.columns), "exact": self.exact, "rounded": self.rounded}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        """The reverse of `plain`. A file gives a tuple label back as a list."""
        columns = tuple(tuple(c) if isinstance(c, list) else c for c in plain["columns"])
        return cls(columns, plain.get("exact"), plain["rounded"])


def _has_float32(columns: Mapping[Label, Column], labels: Sequence[Label]) -> bool:
    return any(columns[c].kind is Kind.FLOAT and columns[c].dtype.itemsize < 8 for c in labels)


def _hashed(part: Part, columns: Sequence[Label], rounded: bool) -> Array:
    hashes = np.zeros(part.n_rows, dtype=np.uint64)
    for place, label in enumerate(columns):
        hashes += term(portable_keys(part.columns[label], single_precision=rounded), place)
    return hashes


def _both_hashes(columns: Sequence[Label], part: Part) -> list[tuple[Array, Array]]:
    return [(_hashed(part, columns, False), _hashed(part, columns, True))]


def _as_text(hashes: Array) -> str:
    return base64.b64encode(np.unique(hashes).astype("<u8").tobytes()).decode()


def _of_text(text: str) -> Array:
    return np.sort(np.frombuffer(base64.b64decode(text, validate=True), dtype="<u8"))
