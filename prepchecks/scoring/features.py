"""Columns of any kind as numbers for a model, encoded by what the training rows hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.stats.random_numbers import generator

MOST_LEVELS = 30
_LEAST_LEVEL_ROWS = 5
_QUANTILES = np.linspace(0, 1, 9)[1:-1]
_LARGEST = 1e100  # the square of a larger number could overflow
_MOST_DEVIATIONS = 1e6


@dataclass(frozen=True)
class Feature:
    """One column's training rows and held-out rows, as floats with NaN for missing values.

    Attributes:
        levels: The number of categories, whose codes start at 0; or 0 for numbers.
    """

    train: Array
    test: Array
    levels: int = 0

    @classmethod
    def of(cls, train: Column, test: Column) -> Feature:
        """Numbers and times keep their order. Rare and unseen categories share one code."""
        numbers = _numbers(train), _numbers(test)
        if numbers[0] is not None:
            return cls(numbers[0], np.full(len(test), np.nan) if numbers[1] is None else numbers[1])
        codes, values = train.codes()
        sizes = np.bincount(codes[codes >= 0], minlength=len(values))
        largest = np.argsort(-sizes, kind="stable")[: MOST_LEVELS - 1]
        common = [values[at] for at in largest if sizes[at] >= _LEAST_LEVEL_ROWS]
        place = {value: code for code, value in enumerate(common)}

        def recoded(codes: Array, values: list[object]) -> Array:
            return np.array([*(place.get(value, len(place)) for value in values), np.nan])[codes]

        return cls(recoded(codes, values), recoded(*test.codes()), len(place) + 1)

    @property
    def varies(self) -> bool:
        """Whether the training rows differ, so that a model can learn from the column."""
        missing = np.isnan(self.train)
        return not missing.all() and bool(missing.any() or np.ptp(self.train))

    def without_gaps(self) -> Feature:
        """The feature with random training values in its gaps, so that no model can find them."""
        present, rng = self.train[~np.isnan(self.train)], generator()
        if not len(present):
            return self
        train, test = (
            np.where(np.isnan(values), rng.choice(present, len(values)), values)
            for values in (self.train, self.test)
        )
        return replace(self, train=train, test=test)

    def relevance(self, outcomes: Array) -> float:
        """How far beyond chance the column alone explains the standardised rows of `outcomes`."""
        missing = np.isnan(self.train)
        groups = self.train
        if not self.levels:
            present = np.sort(self.train[~missing])
            groups = present[(_QUANTILES * len(present)).astype(int)].searchsorted(self.train)
        groups = np.where(missing, 0, groups + 1).astype(np.intp)
        sizes = np.bincount(groups)
        explained = sum((np.bincount(groups, y) ** 2 / sizes.clip(1)).sum() for y in outcomes)
        freedom = max(int(np.count_nonzero(sizes)) - 1, 1) * len(outcomes)
        return float((explained - freedom) / np.sqrt(2 * freedom))


def _numbers(column: Column) -> Array | None:
    if column.kind.numeric:
        values = column.floats()
        return np.where(np.isfinite(values), values.clip(-_LARGEST, _LARGEST), np.nan)
    ticks = column.stored().ticks() if column.kind is Kind.TIME else None
    if ticks is None:
        return None
    return np.asarray(np.where(column.missing(), np.nan, ticks.counts.astype(float) * ticks.tick))


def as_they_are(features: Sequence[Feature]) -> tuple[Array, Array]:
    """The training and held-out matrices, with one column for each feature."""
    return np.array([f.train for f in features]).T, np.array([f.test for f in features]).T


def standardised(features: Sequence[Feature]) -> tuple[Array, Array]:
    """The two matrices for any model: no missing values, and a flag for each category.

    Numbers have a mean of 0 and a variance of 1. A missing one gets the median, and a flag.
    """
    n_train, columns = len(features[0].train), []
    for feature in features:
        values = np.concatenate([feature.train, feature.test])
        missing = np.isnan(values)
        if feature.levels:
            columns += [values == code for code in range(feature.levels)]
        else:
            values[missing] = np.nanmedian(feature.train)
            scaled = (values - values[:n_train].mean()) / (values[:n_train].std() or 1)
            columns.append(scaled.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))
        if missing[:n_train].any():
            columns.append(missing)
    matrix = np.array(columns, dtype=np.float32).T
    return matrix[:n_train], matrix[n_train:]
