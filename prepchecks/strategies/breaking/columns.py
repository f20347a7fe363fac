"""Breaking the rules that judge each column by itself."""

import math

import numpy as np

from prepchecks.rules.cleanup.rules import NoPlaceholders
from prepchecks.rules.missing.rules import MaxNanShare, NanClassBalance
from prepchecks.rules.variance.rules import NearZeroVariance, NotConstant
from prepchecks.strategies import fences, support
from prepchecks.strategies.breaking.base import Blow, Breaker, measures, repeats, takes_gaps
from prepchecks.strategies.domains import Listed
from prepchecks.strategies.gaps import most_within, stepping
from prepchecks.strategies.shapes import Shape


def _too_many_gaps(blow: Blow) -> None:
    draft, rng = blow.draft, blow.rng
    least = min(most_within(blow.rule.limit, draft.n_rows) + 1, draft.n_rows)
    most = max(least, draft.n_rows - 2 * draft.must_vary(blow.label))
    totals = stepping(int(rng.integers(least, most + 1)), least) if blow.far else []
    rows, rules = draft.rows(blow.label)
    gaps = rows.by_class([*totals, *stepping(least, most)], rules, rng)
    draft.fill(blow.label, blow.style, rng, rows.anywhere(least, rng) if gaps is None else gaps)


def _uneven_gaps(blow: Blow) -> None:
    draft, rule = blow.draft, blow.rule
    least = most_within(rule.min_share, draft.n_rows) + 1
    most = max(least, min(draft.most_gaps(blow.label), draft.n_rows // 2))
    # Only a clear difference can be significant.
    far = blow.far or rule.alpha is not None or rule.min_gap > 0
    totals = stepping(most, least) if far else stepping(least, most)
    rows = draft.rows(blow.label)[0]
    gaps = rows.by_class(totals, [rule], blow.rng, balanced=False, extreme=far)
    draft.fill(blow.label, blow.style, blow.rng, gaps)


def _constant(blow: Blow) -> None:
    domain = blow.draft.specs[blow.label].domain
    value = domain.levels(1, None if blow.style.shape is Shape.STEPS else blow.rng)
    blow.draft.put(blow.label, value.repeat(blow.draft.n_rows))


def _dominated(blow: Blow) -> None:
    draft, n_rows = blow.draft, blow.draft.n_rows
    levels = draft.specs[blow.label].domain.levels(2)
    rare = math.ceil(n_rows / (blow.rule.freq_cut + 1)) - 1
    if not draft.blueprint.slots[blow.label].under(NotConstant) and (blow.far or not rare):
        _constant(blow)
        return
    values = levels[:1].repeat(n_rows)
    values[: 1 if blow.far else max(rare, 1)] = levels[-1]
    draft.put(blow.label, blow.rng.permutation(values))
    draft.reorder(blow.label, blow.rng)


def _outliers(blow: Blow) -> None:
    draft, label, rng = blow.draft, blow.label, blow.rng
    spec, slot = draft.specs[label], draft.blueprint.slots[label]
    fence = fences.Fence.of(
        blow.rule, label, any(r == blow.rule and s.named for r, s in slot.rules)
    )
    draft.fill(label, blow.style._replace(push=False), rng)
    cells = draft.columns[label]
    # A heavy tail only warns, so more than the least number of outliers may not fail.
    count = fence.tolerated(cells.values) + 1
    # The values may fill their range. Then a corner of it leaves room for an outlier.
    levels = spec.domain.levels(10 * len(cells.values) + 2)
    for up in rng.permutation(fence.sides).tolist():
        corner = (levels if up else levels[::-1])[
            : max(2, min(len(cells.values), len(levels) // 3))
        ]
        for values in (cells.values, rng.permutation(np.resize(corner, len(cells.values)))):
            moved = fences.past_the_bound(values, fence, spec.allowed, count, up, blow.far)
            if moved is not None:
                draft.put(label, moved, cells.gaps)
                draft.reorder(label, rng)
                return


def _placeholder(blow: Blow) -> None:
    blow.draft.fill(blow.label, blow.style, blow.rng)
    cells, allowed = blow.draft.columns[blow.label], blow.draft.specs[blow.label].allowed
    assert isinstance(allowed, Listed)
    found = allowed.points[support.placeholders(allowed, blow.rule)]
    if len(found):
        many = blow.far and not cells.spec.unique
        rows = blow.rng.permutation(len(cells.values))[: 1 + many * (len(cells.values) // 4)]
        cells.values[rows] = blow.rng.choice(found, len(rows))


_GAPPY = "a nullable column whose dtype can hold gaps"
_REPEATING = "a column whose values may repeat"
_BOUNDS = Breaker(_outliers, measures, "a numeric column")

BREAKERS = {
    MaxNanShare.name: Breaker(_too_many_gaps, takes_gaps, _GAPPY),
    NanClassBalance.name: Breaker(_uneven_gaps, takes_gaps, _GAPPY),
    NotConstant.name: Breaker(_constant, repeats, _REPEATING),
    NearZeroVariance.name: Breaker(_dominated, repeats, _REPEATING),
    NoPlaceholders.name: Breaker(
        _placeholder,
        lambda spec: not spec.kind.numeric and spec.domain.size < spec.allowed.size,
        "a text column whose checks allow a placeholder",
    ),
    **{f"{kind}_bounds": _BOUNDS for kind in ("iqr", "std", "mad", "percentile", "within")},
}
