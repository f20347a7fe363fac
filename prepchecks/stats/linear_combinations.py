"""Columns that are linear combinations of earlier ones, from a QR factor that merges.

As in caret there is no intercept, and a column depends on those before it when all but 1e-7 of
its length lies in their span.
"""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
lazy from scipy.linalg import qr_delete, solve_triangular

from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label
from prepchecks.stats.moments import Moments

MAX_COLUMNS = 5000
TOLERANCE = 1e-7
_BLOCK_CELLS = 1 << 17  # a QR factor is several times faster on a block that stays in cache


class Dependence(NamedTuple):
    """The earlier columns that make up a column, and the unexplained share of its length."""

    partners: list[Label]
    residual: float


def _triangle(rows: Array) -> Array:
    return np.asarray(np.linalg.qr(rows, mode="r")) if len(rows) else rows


def _complete(labels: Iterable[Label], part: Part) -> Array:
    complete = np.ones(part.n_rows, dtype=bool)
    for label in labels:
        column = part.columns[label]
        complete &= np.isfinite(column.numbers()) if column.dtype.kind == "f" else ~column.missing()
        if not complete.any():
            break
    return complete.nonzero()[0]


def complete_rows(table: Table, labels: Sequence[Label]) -> int:
    """The number of rows in which all these columns are finite."""
    return int(table.reduce(lambda part: len(_complete(labels, part)), operator.add))


def _factor(units: Mapping[Label, float], share: float, part: Part) -> Array:
    """The triangular factor of the complete rows, or of that share of them."""
    rows = _complete(units, part)
    used = rows[:: max(1, int(1 / share))]
    factor, size = np.empty((0, len(units))), max(_BLOCK_CELLS // len(units), 4 * len(units))
    for start in range(0, len(used), size):
        taken = used[start : start + size]
        block = np.array([part.columns[c].take(taken).floats() / unit for c, unit in units.items()])
        factor = _triangle(np.vstack([factor, block.T]))
    return factor


def _length(moments: Moments) -> float:
    """The root of the column's sum of squares; columns are divided by it."""
    return min(math.hypot(moments.norm, moments.mean * math.sqrt(moments.n)), 1e308) or 1.0


def linear_combinations(
    table: Table, n_complete: int, moments: Mapping[Label, Moments]
) -> dict[Label, Dependence]:
    """The dependent columns, given at least as many complete rows as columns."""
    units = {label: _length(found) for label, found in moments.items()}
    labels = list(units)
    # Columns that are independent on some rows are independent on all, so a sample goes first.
    for share in (min(1.0, (3 * len(labels) + 200) / n_complete), 1.0):
        r = table.reduce(partial(_factor, units, share), lambda a, b: _triangle(np.vstack([a, b])))
        if len(r) == len(labels) and np.abs(r.diagonal()).min() > 2 * TOLERANCE:
            return {}
        if share > 0.5:
            break
    found = _dependent(r)
    # A rare flag can be 0 in all the complete rows, so each combination is tried on the others too.
    if n_complete < table.n_rows and found:
        terms = [
            [(labels[at], weight / units[labels[at]]) for at, weight in w]
            for w, _ in found.values()
        ]
        squares = table.reduce(partial(_residual_squares, terms), operator.add)
        holds = squares[:, 0] <= (10 * TOLERANCE) ** 2 * squares[:, 1]
        found = {at: item for (at, item), ok in zip(found.items(), holds, strict=True) if ok}
    return {
        labels[at]: Dependence([labels[other] for other, _ in weights[1:]], residual)
        for at, (weights, residual) in found.items()
    }


def _dependent(r: Array) -> dict[int, tuple[list[tuple[int, float]], float]]:
    """For each dependent column: the weights that cancel it, its own first, and its residual."""
    lengths, left, found, at = np.linalg.norm(r, axis=0), list(range(r.shape[1])), {}, 0
    basis: Array = np.eye(len(r), order="F")
    while at < len(left):
        column = left[at]
        if abs(r[at, at]) > TOLERANCE * lengths[column]:
            at += 1
            continue
        weights = (
            solve_triangular(r[:at, :at], r[:at, at], check_finite=False) if at else np.zeros(0)
        )
        used = (np.abs(weights) * lengths[left[:at]] > 1e-9 * lengths[column]).nonzero()[0]
        terms = [(column, -1.0), *((left[other], float(weights[other])) for other in used)]
        found[column] = terms, round(float(abs(r[at, at]) / (lengths[column] or 1)), 10)
        del left[at]
        if at < len(left):
            basis, r = qr_delete(basis, r, at, which="col", overwrite_qr=True, check_finite=False)
    return found


def _residual_squares(combinations: Sequence[Sequence[tuple[Label, float]]], part: Part) -> Array:
    """Each combination's sum of squares and its first term's, on the rows where it has a value."""
    squares = []
    with np.errstate(all="ignore"):
        for terms in combinations:
            first, *rest = (part.columns[label].floats() * weight for label, weight in terms)
            total = sum(rest, first)
            rows = np.isfinite(total)
            squares.append([np.square(total[rows]).sum(), np.square(first[rows]).sum()])
    return np.array(squares)
