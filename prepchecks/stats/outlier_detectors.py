"""Scoring how far each row is from the others, with scikit-learn's detectors."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import scipy  # its submodules load on first use

from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part
from prepchecks.errors import require
from prepchecks.labels import Label
from prepchecks.parallel import each, thread_count
from prepchecks.stats.digests import row_hashes
from prepchecks.stats.moments import Moments
from prepchecks.stats.random_numbers import generator

FIT_ROWS = {
    "isolation_forest": 50_000,
    "elliptic_envelope": 5000,
    "one_class_svm": 5000,
    "lof": 5000,
}
"""The most rows that each method is fitted on; all but the forest cost more than linear time."""

MAX_COLUMNS = 5000
_BLOCK_CELLS = 1 << 22
_FILL_ROUNDS, _FILL_GROUP = 4, 16
_FURTHEST = 1e6
_NOISE_DRAWS = 4093
_SIMULATED_ROWS, _SIMULATED_SHARE = 3000, 0.999
# How far the threshold may lie above the scores' upper quartile, as a multiple of the distance
# from their median to that quartile.
_LEAST_REACH, _MOST_FOREST_REACH = 3.2, 22
_MOST_LOF = 6
_SCORED_ON_ONE_CORE = ("isolation_forest", "one_class_svm")  # whatever their `n_jobs`


@cache
def _noise() -> Array:
    normal = scipy.special.ndtri((np.arange(_NOISE_DRAWS) + 0.5) / _NOISE_DRAWS)
    return np.asarray(generator(0).permutation(normal.clip(-2, 2)))


@dataclass(frozen=True)
class Scaler:
    """Standardises the columns, and draws each missing value given the rest of its row.

    Filling in the median would make the row odd wherever columns are correlated.
    """

    labels: Sequence[Label]
    centres: Array
    scales: Array
    precision: Array | None = None
    mixing: Array | None = None

    @classmethod
    def fit(cls, part: Part, moments: Sequence[Moments], has_missing: bool) -> Scaler:
        """Scale by the median and the quartiles, which the outliers do not move."""
        centres, scales = [], []
        for column, found in zip(part.columns.values(), moments, strict=True):
            values = column.take(slice(None, None, max(1, part.n_rows // 2000))).floats()
            values = np.sort(values[np.isfinite(values)])
            low, centre, high = (
                values[np.arange(1, 4) * len(values) // 4] if len(values) else [found.mean] * 3
            )
            centres.append(centre)
            scales.append((high - low) / 1.349 or found.std)
        scaler = cls(list(part.columns), np.array(centres), np.array(scales))
        rows = scaler.rows(part.select(np.arange(0, part.n_rows, max(1, part.n_rows // 5000))))
        present = np.isfinite(rows).astype(float)
        rows = np.nan_to_num(rows).clip(-4, 4)
        squares = np.square(rows).T @ present
        values, vectors = np.linalg.eigh(rows.T @ rows / np.sqrt(squares * squares.T + 1e-12))
        least = max(0.02, -2 * values[0], len(values) / len(rows))  # pairwise estimates are noisy
        precision = (vectors / np.maximum(values, least)) @ vectors.T if has_missing else None
        mixing = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T
        return replace(scaler, precision=precision, mixing=mixing)

    def simulated_rows(self, seed: int) -> Array:
        """Clean Gaussian rows with the data's spread and correlations."""
        assert self.mixing is not None
        draws = generator(seed).normal(size=(_SIMULATED_ROWS, len(self.labels)))
        return np.asarray(draws @ self.mixing)

    def rows(self, part: Part) -> Array:
        """The partition as a matrix, with a row for each of its rows."""
        values = np.array([part.columns[label].floats() for label in self.labels])
        keys = None if self.precision is None else row_hashes(part, self.labels) % 2**31
        with np.errstate(all="ignore"):
            values -= self.centres[:, None]
            values /= self.scales[:, None]
        values.clip(-_FURTHEST, _FURTHEST, out=values)
        if keys is not None and self.precision is not None:
            self._fill(values, keys, self.precision)
        return values.T

    def _fill(self, values: Array, keys: Array, precision: Array) -> None:
        gaps, noise = np.isnan(values), _noise()
        known = np.where(gaps, 0, values).clip(-4, 4).astype(np.float32)
        weights = (precision / precision.diagonal()[:, None]).astype(np.float32)
        incomplete = np.flatnonzero(gaps.any(axis=1))
        for turn in range(_FILL_ROUNDS):
            # Column by column, as each draw feeds the next; one product serves a group of them.
            for group in np.split(incomplete, range(_FILL_GROUP, len(incomplete), _FILL_GROUP)):
                residuals = weights[group] @ known
                moves = np.zeros_like(residuals)
                for place, at in enumerate(group):
                    rows = np.flatnonzero(gaps[at])
                    residual = residuals[place] + weights[at, group[:place]] @ moves[:place]
                    # The draw depends on the row's values alone, whatever the order of the rows.
                    draws = (keys[rows] * (2 * at + 1) + 997 * at + 61 * turn) % len(noise)
                    moves[place, rows] = noise[draws] / np.sqrt(precision[at, at]) - residual[rows]
                known[group] += moves
        np.copyto(values, known, where=gaps)


def _inputs(method: str, rows: Array, *, to_fit: bool = False) -> Array:
    """The model's input.

    The forest and the SVM overlook a row that is far in only one of many columns. So they also
    get each row's largest absolute value, with the weight of a quarter of the columns.
    """
    if method not in ("isolation_forest", "one_class_svm"):
        return rows
    furthest = np.abs(rows).max(axis=1, keepdims=True)
    if method == "one_class_svm":  # to a kernel, one longer column is the same as copies
        return np.hstack([rows, furthest * np.sqrt(rows.shape[1] / 4)])
    n_rows, size = rows.shape
    # A tree is grown column by column, and read row by row.
    inputs = np.empty((n_rows, size + -(-size // 4)), np.float32, "F" if to_fit else "C")
    inputs[:, :size], inputs[:, size:] = rows, furthest
    return inputs


def _model(method: str, n_rows: int, n_columns: int, seed: int) -> Any:
    def sklearn(module: str) -> Any:
        return require(f"sklearn.{module}", extra="sklearn", feature=f"the {method} method")

    if method == "isolation_forest":
        forest = sklearn("ensemble").IsolationForest
        return forest(max_samples=n_rows, random_state=seed, n_jobs=thread_count())
    if method == "elliptic_envelope":
        return sklearn("covariance").EllipticEnvelope(support_fraction=0.9, random_state=seed)
    if method == "one_class_svm":
        return sklearn("svm").OneClassSVM(
            nu=max(0.1, min(0.9, 200 / n_rows)), gamma=0.25 / n_columns
        )
    return sklearn("neighbors").LocalOutlierFactor(min(50, n_rows // 2), novelty=True)


@dataclass(frozen=True)
class Detector:
    """A fitted detector. Higher scores are odder."""

    method: str
    scaler: Scaler
    model: Any

    @classmethod
    def fit(cls, method: str, scaler: Scaler, rows: Array, seed: int) -> Detector:
        """Fit on the scaler's rows. Raises `ValueError` where the method cannot."""
        model = _model(method, len(rows), rows.shape[1], seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # it warns of singular and tied data, which do no harm
            model.fit(_inputs(method, rows, to_fit=True))
        return cls(method, scaler, model)

    def scores(self, part: Part, rows: Array | None = None) -> Array:
        """Each row's score, on a scale where clean data has a light tail.

        Args:
            part: The rows to score.
            rows: The same rows from `Scaler.rows`, if the caller already has them.
        """
        size = max(1, _BLOCK_CELLS // len(self.scaler.labels))
        blocks = (
            self.scaler.rows(part.select(np.arange(at, min(at + size, part.n_rows))))
            if rows is None
            else rows[at : at + size]
            for at in range(0, part.n_rows, size)
        )
        return np.concatenate([np.zeros(0), *map(self._score, blocks)])

    def _score(self, rows: Array) -> Array:
        shares = min(thread_count(), len(rows)) if self.method in _SCORED_ON_ONE_CORE else 1
        pieces = np.array_split(_inputs(self.method, rows), shares)
        scores = np.concatenate(each(self.model.score_samples, pieces, rows=rows.size))
        return np.asarray(_LIGHT_TAIL[self.method](scores))

    def threshold(self, scores: Array, seed: int) -> float:
        """The score that clean Gaussian rows stay under, held to a range set by the real scores.

        That range matters for data of another shape: between clusters, Gaussian rows look odd.
        """
        median, high = np.quantile(scores, [0.5, 0.75])
        least = high + _LEAST_REACH * (high - median)
        most = {
            "isolation_forest": high + _MOST_FOREST_REACH * (high - median),
            "lof": max(least, np.log(_MOST_LOF)),
        }.get(self.method, np.inf)
        simulated = np.quantile(self._score(self.scaler.simulated_rows(seed)), _SIMULATED_SHARE)
        return float(np.clip(simulated, least, most))


_LIGHT_TAIL: dict[str, Callable[[Array], Array]] = {
    "isolation_forest": np.negative,
    "elliptic_envelope": lambda scores: np.sqrt(np.abs(scores)),
    "one_class_svm": lambda scores: -np.log(np.maximum(scores, 1e-300)),
    "lof": lambda scores: np.log(-scores),
}
