"""Which rows of a column share a value, whatever the values are called."""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Column
from prepchecks.stats.base import Statistic


class Pattern(NamedTuple):
    """Two columns have the same `digest` exactly when one is the other under other labels."""

    digest: bytes
    counts: Counter[Any]

    @property
    def surprise(self) -> float:
        """The bits of luck that it takes for a shuffled column to have this very pattern."""
        counts = self.counts.values()
        orders = math.lgamma(sum(counts) + 1) - sum(math.lgamma(n + 1) for n in counts)
        relabellings = sum(math.lgamma(n + 1) for n in Counter(counts).values())
        return (orders - relabellings) / math.log(2)

    @property
    def consecutive(self) -> bool:
        """Whether the values of a numeric column are a run of whole numbers, as codes are."""
        values = sorted(self.counts)
        return values[0] % 1 == 0 and all(v == values[0] + at for at, v in enumerate(values))


type _Pieces = list[tuple[bytes, list[Any], list[int]]]


@dataclass(frozen=True)
class ColumnPattern(Statistic[_Pieces, Pattern]):
    """The `Pattern` of a column. Values are numbered in the order in which they first appear."""

    chunked = False

    def summarise(self, column: Column) -> _Pieces:
        codes, values = column.codes()
        counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:].tolist()
        return [(hashlib.sha256(codes.astype(np.int64)).digest(), values, counts)]

    def merge(self, first: _Pieces, second: _Pieces) -> _Pieces:
        return first + second

    def finish(self, summary: _Pieces) -> Pattern:
        digest, numbers, totals = hashlib.sha256(), dict[Any, int](), Counter[Any]()
        for piece, values, counts in summary:
            # Each partition numbers its own values, so the digest has to say which those are.
            places = [numbers.setdefault(value, len(numbers)) for value in values]
            digest.update(piece + np.array(places, dtype=np.int64).tobytes())
            totals.update(dict(zip(values, counts, strict=True)))
        return Pattern(digest.digest(), totals)
