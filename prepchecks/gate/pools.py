"""Several batches of one column taken together: what is usual for it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from prepchecks.engines.base import Array
from prepchecks.gate.sketches import Sketch


class Distribution:
    """Values in order, each with the share of the rows that it stands for."""

    def __init__(self, values: Array, weights: Array) -> None:
        order = values.argsort()
        self.values, self.weights = values[order], weights[order] / weights.sum()
        self._below = np.concatenate([[0.0], self.weights.cumsum()])

    def below(self, limits: Array | float) -> Array:
        """The share of the values under each limit."""
        return self._below[self.values.searchsorted(limits)]  # type: ignore[no-any-return]

    def up_to(self, limits: Array | float) -> Array:
        """The share of the values at or under each limit."""
        return self._below[self.values.searchsorted(limits, "right")]  # type: ignore[no-any-return]

    def quantiles(self, *shares: float) -> list[float]:
        """The value that each share of the values reaches."""
        found: list[float] = self.values[self._below[1:-1].searchsorted(shares)].tolist()
        return found


def _weights(found: Sketch) -> Array:
    return np.full(len(found.points), found.n_pointed / max(len(found.points), 1))


def distribution_of(sketches: Sequence[Sketch]) -> Distribution:
    """The distribution of the numbers in these sketches, zeros included."""
    zeros = sum(found.codes.get(0.0, 0) for found in sketches)
    values = np.concatenate([[0.0], *(found.points for found in sketches)])
    return Distribution(values, np.concatenate([[zeros], *map(_weights, sketches)]))


class Pool:
    """The sum of some sketches of one column."""

    def __init__(self, sketches: Sequence[Sketch]) -> None:
        self.sketches = sketches
        self.n_rows = sum(found.n_rows for found in sketches)
        self.n_values = sum(found.n_values for found in sketches)
        self.n_pointed = sum(found.n_pointed for found in sketches if len(found.points))
        self.n_negative = sum(found.n_negative for found in sketches)

    @cached_property
    def counts(self) -> Counter[float]:
        """How often each value is known to occur."""
        return _total([found.counts for found in self.sketches])

    @cached_property
    def codes(self) -> Counter[float]:
        """How often each value occurs that may stand for a missing one."""
        return _total([found.codes for found in self.sketches])

    @cached_property
    def n_next(self) -> int:
        """The most that a value outside `counts` can occur."""
        return sum(found.n_next for found in self.sketches)

    @cached_property
    def n_uncounted(self) -> int:
        """The values that were too rare in their batch to be in `counts`."""
        return self.n_values - self.counts.total()

    @cached_property
    def n_rare(self) -> int:
        """The values that would be new to the other rows, which tells how many new ones come."""
        return self.n_uncounted + sum(count == 1 for count in self.counts.values())

    @cached_property
    def commonest(self) -> list[tuple[float, int]]:
        """The few commonest values, with their counts."""
        return self.counts.most_common(12)

    @cached_property
    def numbers(self) -> Distribution:
        """The distribution of a numeric column."""
        return distribution_of(self.sketches)

    @cached_property
    def points(self) -> Distribution:
        """The distribution of the times, or of the numbers other than zero."""
        values = np.concatenate([found.points for found in self.sketches])
        return Distribution(values, np.concatenate([_weights(found) for found in self.sketches]))

    @cached_property
    def sizes(self) -> Distribution:
        """The distribution of the numbers other than zero, without their signs."""
        return Distribution(np.abs(self.points.values), self.points.weights)

    @cached_property
    def middle_sizes(self) -> list[float]:
        """The 10th, 50th and 90th percentile of `sizes`."""
        return self.sizes.quantiles(0.1, 0.5, 0.9)

    @cached_property
    def span(self) -> list[float]:
        """The 1st and the 99th percentile of `points`."""
        return self.points.quantiles(0.01, 0.99)

    @cached_property
    def coarseness(self) -> float:
        """By how much a share that is read from the points can be wrong."""
        errors = (
            found.n_pointed / len(found.points) for found in self.sketches if len(found.points)
        )
        return sum(errors) / (2 * max(self.n_values, 1))


def _total(tallies: Sequence[object]) -> Counter[float]:
    total: Counter[float] = Counter()
    for tally in tallies:
        total.update(tally)  # type: ignore[call-overload]
    return total
