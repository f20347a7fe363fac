"""Drawing the values of one column from a distribution, before any rule adjusts them."""

import math
from enum import IntEnum

import numpy as np
from numpy.random import Generator

from prepchecks.drafting.domains import Spec
from prepchecks.engines.base import Array

_LEVELS = 129


class Shape(IntEnum):
    """How a column's values are distributed, the simplest first."""

    STEPS = 0  # 0, 1, 2 and so on
    FEW = 1
    EVEN = 2
    BELL = 3
    SKEWED = 4
    LOPSIDED = 5  # one value, as often as the rules allow


def values_of(shape: Shape, spec: Spec, count: int, top_ratio: float, rng: Generator) -> Array:
    """`count` values in random order; distinct ones, or all that there are, if the spec says so.

    Args:
        shape: Their distribution.
        spec: What the column allows.
        count: How many.
        top_ratio: How many times as frequent as the next the commonest value may be.
        rng: The random number generator.
    """
    domain = spec.domain
    if spec.needs_every_value or shape is Shape.STEPS or count < 2:
        levels = domain.levels(int(domain.size) if spec.needs_every_value else max(count, 1))
        return rng.permutation(np.resize(levels, count))
    if spec.unique:
        return rng.permutation(np.resize(_subset(domain.levels(4 * count, rng), count, rng), count))
    if shape is Shape.LOPSIDED:
        top, other = rng.permutation(np.resize(domain.levels(2, rng), 2))[:, None]
        rare = math.ceil(count / (top_ratio + 1))
        return rng.permutation(np.concatenate([top.repeat(count - rare), other.repeat(rare)]))
    levels = domain.levels(int(rng.integers(2, 6)) if shape is Shape.FEW else _LEVELS, rng)
    if shape is Shape.BELL:
        places = rng.beta(5, 5, count)
    else:
        places = rng.beta(1, 5, count) if shape is Shape.SKEWED else rng.random(count)
    codes = np.minimum(places * len(levels), len(levels) - 1).astype(np.intp)
    codes[codes.argmin()] = 0  # the ends are where a check's limits are
    codes[count - 1 - codes[::-1].argmax()] = len(levels) - 1
    return levels[codes]


def _subset(levels: Array, count: int, rng: Generator) -> Array:
    """Both ends, and a random choice of the rest."""
    inner = rng.permutation(levels[1:-1])[: count - 2]
    return np.concatenate([levels[:1], inner, levels[1:][-1:]])


def classes_of(spec: Spec, count: int, n_classes: int, even: bool, rng: Generator) -> Array:
    """The labels of a target: every class at least once, if the rows suffice."""
    if spec.unique or spec.needs_every_value:
        return values_of(Shape.STEPS, spec, count, math.inf, rng)
    levels = spec.domain.levels(n_classes)
    labels = np.resize(levels, count)
    if not even and count > len(levels):
        shares = rng.dirichlet(np.full(len(levels), 2))
        labels[len(levels) :] = rng.choice(levels, count - len(levels), p=shares)
    return rng.permutation(labels)


def distinct_rows(specs: list[Spec], count: int, rng: Generator) -> list[Array]:
    """Columns that are unique together while each repeats its values, as a joint key does."""
    sizes = [1] * len(specs)
    while math.prod(sizes) < 2 * count:
        growing = [at for at, spec in enumerate(specs) if sizes[at] < spec.domain.size]
        if not growing:
            break
        for at in growing:
            sizes[at] += 1
    levels = [spec.domain.levels(size) for spec, size in zip(specs, sizes, strict=True)]
    sizes = [len(values) for values in levels]
    rows = rng.choice(math.prod(sizes), min(count, math.prod(sizes)), replace=False)
    codes = np.unravel_index(np.resize(rows, count), sizes)
    return [values[at] for values, at in zip(levels, codes, strict=True)]
