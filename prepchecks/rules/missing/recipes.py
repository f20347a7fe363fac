"""How the strategies meet and break the rules on missing values."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from prepchecks.drafting.breaking import NULLABLE_COLUMN, Attempt, Breaker
from prepchecks.drafting.counts import most_within, pick_rows, totals_between
from prepchecks.drafting.draft import Draft, Limits
from prepchecks.engines.base import Array, Mask
from prepchecks.labels import Label
from prepchecks.rules.missing.rules import MaxNanShare, NanClassBalance
from prepchecks.rules.recipes import Recipe, recipe_for

_SPLITS_TRIED = 48
_LONGEST_EXACT = 200


@recipe_for(MaxNanShare)
class MaxNanShareRecipe(Recipe[MaxNanShare]):
    """Allow missing values up to the limit. To break it, add one more, or many."""

    def limits(self) -> Limits:
        return Limits(missing_share=self.rule.limit)

    def row_multiple(self) -> int:
        return Fraction(self.rule.limit).limit_denominator(_LONGEST_EXACT).denominator

    def breaker(self) -> Breaker:
        return Breaker(_too_many_missing, NULLABLE_COLUMN)


def _too_many_missing(attempt: Attempt) -> None:
    draft, label, rng = attempt.draft, attempt.label, attempt.rng
    least = min(most_within(attempt.rule.limit, draft.n_rows) + 1, draft.n_rows)
    most = max(least, draft.n_rows - 2 * draft.blueprints[label].limits.must_vary)
    totals = totals_between(int(rng.integers(least, most + 1)), least) if attempt.far else []
    missing = draft.place_missing(label, [*totals, *totals_between(least, most)], rng)
    draft.fill(label, attempt.style, rng, missing)


@recipe_for(NanClassBalance)
class NanClassBalanceRecipe(Recipe[NanClassBalance]):
    """Share the missing values out over the classes, inside the band or outside it."""

    def needs_classes(self) -> bool:
        return self.rule.needs_target

    def place_missing(
        self, draft: Draft, label: Label, totals: Sequence[int], on_limits: bool, rng: Generator
    ) -> Mask | None:
        classes = _rows_by_class(draft, self.rule.target)
        if len(classes) < 2:
            return None
        recipes = draft.blueprints[label].under(NanClassBalanceRecipe)
        rules = [each.rule for each in recipes if each.rule.target == self.rule.target]
        open_rows = draft.rows_open_to_missing(label)
        for total in totals:
            tested = [rule for rule in rules if total / draft.n_rows > rule.min_share]
            if not tested:
                return pick_rows(open_rows, total, rng)
            rows = _share_out(total, classes, open_rows, tested, rng, inside=True, uneven=on_limits)
            if rows is not None:
                return rows
        return pick_rows(open_rows, min(totals), rng)

    def breaker(self) -> Breaker:
        return Breaker(_unevenly_missing, NULLABLE_COLUMN)


def _unevenly_missing(attempt: Attempt) -> None:
    draft, rule, label, rng = attempt.draft, attempt.rule, attempt.label, attempt.rng
    least = most_within(rule.min_share, draft.n_rows) + 1
    most = max(least, min(draft.most_missing(label), draft.n_rows // 2))
    # Only a clear difference can be significant.
    far = attempt.far or rule.alpha is not None or rule.min_gap > 0
    classes, open_rows = _rows_by_class(draft, rule.target), draft.rows_open_to_missing(label)
    if len(classes) < 2:
        return
    for total in totals_between(most, least) if far else totals_between(least, most):
        rows = _share_out(total, classes, open_rows, [rule], rng, inside=False, uneven=far)
        if rows is not None:
            draft.fill(label, attempt.style, rng, rows)
            return


def _rows_by_class(draft: Draft, target: Label) -> list[Array]:
    """The rows of each class, the largest class first; none if the target has no classes."""
    if target not in draft.columns or not draft.blueprints[target].classes:
        return []
    labels, rows = draft.columns[target].values, (~draft.columns[target].missing).nonzero()[0]
    return sorted((rows[labels == each] for each in np.unique(labels)), key=len, reverse=True)


def _share_out(
    total: int,
    classes: Sequence[Array],
    open_rows: Mask,
    rules: Sequence[NanClassBalance],
    rng: Generator,
    *,
    inside: bool,
    uneven: bool,
) -> Mask | None:
    """`total` rows, split over the classes `inside` every rule's band or else outside one.

    The split is the most `uneven` of those that were found, or else the most even.
    """
    sizes = np.array([len(rows) for rows in classes])
    available = [rows[open_rows[rows]] for rows in classes]
    splits = _splits(total, sizes, 0.5 if inside else 6, rng)
    excess = np.max([_excess(splits, sizes, rule) for rule in rules], axis=0)
    fits = ((excess <= 1) == inside) & (splits <= [len(rows) for rows in available]).all(axis=1)
    if not fits.any():
        return None
    best = np.argmax(excess[fits]) if uneven else np.argmin(excess[fits])
    missing = np.zeros(len(open_rows), dtype=bool)
    for rows, count in zip(available, splits[fits][best].tolist(), strict=True):
        missing[rng.permutation(rows)[:count]] = True
    return missing


def _splits(total: int, sizes: Array, tilt: float, rng: Generator) -> Array:
    """Ways to share the total out over the classes, from proportional to tilted."""
    strength = tilt * np.linspace(0, 1, _SPLITS_TRIED)[:, None] ** 2
    weights = (sizes * np.exp(strength * rng.uniform(-1, 1, (_SPLITS_TRIED, len(sizes))))).cumsum(1)
    ends = np.rint(total * weights / weights[:, -1:])
    return np.asarray(np.diff(ends, axis=1, prepend=0), dtype=np.intp)


def _excess(splits: Array, sizes: Array, rule: NanClassBalance) -> Array:
    """How far each split goes towards the edge of the band, which is at 1."""
    first, second = np.triu_indices(len(sizes), 1)
    above, below = splits[:, first] * sizes[second], splits[:, second] * sizes[first]
    with np.errstate(all="ignore"):
        ratio = np.where(above == below, 1.0, above / below)
        return np.asarray(np.fmax(ratio / rule.upper, rule.lower / ratio).max(axis=1))
