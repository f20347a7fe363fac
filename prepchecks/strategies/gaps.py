"""Where a column's gaps go."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from prepchecks.engines.base import Array, Mask
from prepchecks.rules.missing.rules import NanClassBalance

_CANDIDATES = 48
_TOTALS_TRIED = 8


def most_within(share: float, total: int) -> int:
    """The largest count whose share of `total` is at most `share`, divided as the rules do."""
    count = int(share * total) + 1
    while count and (count > total or count / total > share):
        count -= 1
    return count


def stepping(start: int, stop: int) -> list[int]:
    """Totals to try from `start` to `stop`: the nearest ones, then a few on the way."""
    step = 1 if stop >= start else -1
    near = list(range(start, stop + step, step)[:_TOTALS_TRIED])
    far = np.linspace(start, stop, _TOTALS_TRIED).astype(int).tolist()
    return sorted({*near, *far}, reverse=step < 0)


@dataclass(frozen=True)
class Rows:
    """The rows of one example.

    Attributes:
        classes: The rows of each class of the target, the largest class first.
        free: The rows that may take another gap.
    """

    classes: Sequence[Array]
    free: Mask

    @classmethod
    def of(cls, labels: Array, labelled: Mask, free: Mask) -> Rows:
        """Group the labelled rows by their labels."""
        rows = labelled.nonzero()[0]
        return cls(
            sorted((rows[labels == c] for c in np.unique(labels)), key=len, reverse=True), free
        )

    def anywhere(self, total: int, rng: Generator) -> Mask:
        """Up to `total` gaps, whatever the class."""
        return self._mask([np.arange(len(self.free))], [total], rng)

    def by_class(
        self,
        totals: Iterable[int],
        rules: Sequence[NanClassBalance],
        rng: Generator,
        *,
        balanced: bool = True,
        extreme: bool = False,
    ) -> Mask | None:
        """Gaps for the first total that can be split inside the rules' bands, or outside one.

        With `extreme` the split is the most uneven of those found, else the most even.
        """
        sizes = np.array([len(rows) for rows in self.classes])
        room = np.array([np.count_nonzero(self.free[rows]) for rows in self.classes])
        for total in totals:
            tested = [rule for rule in rules if total / len(self.free) > rule.min_share]
            if len(sizes) < 2 or not tested:
                if balanced:
                    return self.anywhere(total, rng)
                continue
            splits = _splits(total, sizes, 0.5 if balanced else 6, rng)
            excess = np.max([_excess(splits, sizes, rule) for rule in tested], axis=0)
            fits = ((excess <= 1) == balanced) & (splits <= room).all(axis=1)
            if fits.any():
                best = np.argmax(excess[fits]) if extreme else np.argmin(excess[fits])
                return self._mask(self.classes, splits[fits][best].tolist(), rng)
        return None

    def _mask(self, groups: Sequence[Array], counts: list[int], rng: Generator) -> Mask:
        mask = np.zeros(len(self.free), dtype=bool)
        for rows, count in zip(groups, counts, strict=True):
            mask[rng.permutation(rows[self.free[rows]])[:count]] = True
        return mask


def _splits(total: int, sizes: Array, tilt: float, rng: Generator) -> Array:
    """Ways to share the gaps out over the classes, from proportional to tilted."""
    strength = tilt * np.linspace(0, 1, _CANDIDATES)[:, None] ** 2
    weights = (sizes * np.exp(strength * rng.uniform(-1, 1, (_CANDIDATES, len(sizes))))).cumsum(1)
    ends = np.rint(total * weights / weights[:, -1:])
    return np.asarray(np.diff(ends, axis=1, prepend=0), dtype=np.intp)


def _excess(splits: Array, sizes: Array, rule: NanClassBalance) -> Array:
    """How far each split goes towards the edge of the band, which is at 1."""
    first, second = np.triu_indices(len(sizes), 1)
    above, below = splits[:, first] * sizes[second], splits[:, second] * sizes[first]
    with np.errstate(all="ignore"):
        ratio = np.where(above == below, 1.0, above / below)
        return np.asarray(np.fmax(ratio / rule.upper, rule.lower / ratio).max(axis=1))
