"""Scores from one model of all the columns: extra trees, or the lasso."""

import math
from collections.abc import Sequence

import numpy as np

from prepchecks.engines.base import Array
from prepchecks.errors import require
from prepchecks.parallel import each, thread_count
from prepchecks.stats.moments import Deviations
from prepchecks.stats.random_numbers import generator
from prepchecks.stats.relevance.shuffling import shape_of_numbers, shuffled_trace
from prepchecks.stats.relevance.variables import FALSE_KEEP, Score, Variable, shuffled_threshold

_MOST_LEVELS = 20
_LEAST_SHUFFLED = 40
_PIECE_CELLS = 1 << 16
TREES = 100


def _standardised(values: Array) -> Array | None:
    """Missing values become the mean. A constant gives `None`."""
    valid = np.isfinite(values)
    (moments,), (centred,), (unit,) = Deviations.of(values[None], valid[None])
    if not moments.norm:
        return None
    centred -= valid * (moments.offset * unit)
    scale = math.sqrt(len(values)) / (moments.norm * unit)
    return np.asarray(np.multiply(centred, scale, dtype=np.float32))


def _encoded(x: Variable) -> list[Array]:
    """Numbers with a flag for missing values, or a flag for each of the commonest levels."""
    if x.levels:
        levels = np.argsort(-x.sizes, kind="stable")[: 1 if x.levels == 2 else _MOST_LEVELS]
        columns = [(x.values == level).astype(float) for level in levels]
    else:
        gaps = ~np.isfinite(x.values)
        columns = [x.values, gaps.astype(float)] if gaps.any() else [x.values]
    return [column for column in map(_standardised, columns) if column is not None]


def leaf_rows(n_rows: int) -> int:
    """Fully grown trees reward noise for its many split points, so leaves stay this large."""
    return max(1, min(5, n_rows // 10), n_rows // 100)


def _trees(design: Array, y: Variable, seed: int) -> Array:
    ensemble = require("sklearn.ensemble", extra="sklearn", feature="the extra_trees method")
    forest = ensemble.ExtraTreesClassifier if y.levels else ensemble.ExtraTreesRegressor
    options = {"min_samples_leaf": leaf_rows(len(design)), "max_features": "sqrt"}
    model = forest(TREES, random_state=seed, n_jobs=thread_count(), **options)
    target = y.values if y.levels else _standardised(y.values)
    return np.asarray(model.fit(design, target).feature_importances_)


def lasso_penalty(n_rows: int, n_columns: int) -> float:
    """A quarter of the penalty that silences pure noise, so that weak columns are still ranked."""
    return math.sqrt(2 * math.log(2 * n_columns) / n_rows) / 4


def _lasso(design: Array, targets: Array) -> Array:
    """The weights, with a row for each target."""
    linear = require("sklearn.linear_model", extra="sklearn", feature="the lasso method")
    model = linear.Lasso(
        lasso_penalty(*design.shape), fit_intercept=False, copy_X=False, max_iter=5000
    )
    return np.asarray(model.fit(design, targets.T).coef_.reshape(-1, design.shape[1]))


def _shuffled_weights(columns: Array, residuals: Array, penalty: float) -> Array:
    """The weight that each standardised column reaches when shuffled.

    It is its covariance with what the model leaves unexplained, less the penalty. A few shuffled
    copies cannot show how far that goes when an extreme value meets a rare class.
    """
    n_rows, alpha = columns.shape[1], FALSE_KEEP / len(columns) / len(residuals)
    pieces = np.array_split(columns, min(len(columns), 1 + columns.size // _PIECE_CELLS))
    shapes = np.hstack([shape_of_numbers(piece, n_rows) for piece in pieces])
    squares = [
        shuffled_trace(shapes, shape_of_numbers(left[None], n_rows), alpha) * left.var()
        for left in residuals
    ]
    return np.asarray(np.sqrt(np.max(squares, axis=0)) - penalty)


def model_scores(
    method: str, features: Sequence[Variable], y: Variable, seed: int, thresholds: bool
) -> list[Score]:
    """Each feature's importance, or the length of its weights.

    If `thresholds` are wanted, they come from shuffled copies of the features that join the fit.
    """
    n_rows = len(y.values)
    groups = each(_encoded, features, rows=n_rows)
    usable = [group for group in groups if group]
    if not usable:
        return [Score(0.0)] * len(features)
    rng = generator(seed)
    n_shuffled = max(_LEAST_SHUFFLED, len(usable) // 4) if thresholds else 0
    for at in range(n_shuffled):
        order = rng.permutation(n_rows)
        groups.append([column[order] for column in usable[at * len(usable) // n_shuffled]])
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    design = np.array([column for group in groups for column in group]).T
    floors = np.zeros(len(features))
    if method == "extra_trees":
        scores = np.bincount(owners, _trees(design, y, seed), len(groups))
    else:
        targets = np.array(_encoded(y))
        weights = _lasso(design, targets)
        squares = np.square(weights, dtype=float).sum(axis=0)
        scores = np.sqrt(np.bincount(owners, squares, len(groups)))
        if thresholds:
            real = slice(sum(map(len, usable)))
            residuals = targets - weights @ design.T
            reached = _shuffled_weights(design.T[real], residuals, lasso_penalty(*design.shape))
            np.maximum.at(floors, owners[real], reached)
    threshold = shuffled_threshold(scores[len(features) :], len(features)) if thresholds else 0.0
    return list(
        map(Score, scores[: len(features)].tolist(), floors.clip(threshold).tolist(), strict=True)
    )
