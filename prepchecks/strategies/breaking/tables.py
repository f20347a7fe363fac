"""Breaking the rules that are about several columns, or about rows."""

import numpy as np
import pandas as pd

from prepchecks.labels import Label
from prepchecks.rules.cleanup.rules import ForbiddenColumns, LabelledRows, MaxRowNanShare
from prepchecks.rules.correlation.rules import MaxCorrelation
from prepchecks.rules.leakage.rules import NoTargetLeakage
from prepchecks.rules.redundancy.rules import NoDuplicateColumns, NoLinearCombinations
from prepchecks.rules.relevance.rules import TopFeatures
from prepchecks.strategies.blueprint import Slot
from prepchecks.strategies.breaking.base import Blow, Breaker, measures, repeats
from prepchecks.strategies.declared import Spec
from prepchecks.strategies.draft import Gaps, Style
from prepchecks.strategies.gaps import most_within
from prepchecks.strategies.shapes import Shape

_JUST_PAST = 0.01


def _correlated(blow: Blow) -> None:
    draft, limit = blow.draft, blow.rule.limit
    peers = [other for other, rule in draft.peers(blow.label) if rule == blow.rule]
    if not peers:
        return
    partner = next((other for other in blow.partners if other in peers), peers[0])
    # Two columns can only be closely correlated if they have much the same shape.
    shape = Shape.STEPS if blow.style.shape is Shape.STEPS else Shape.EVEN
    for label in (partner, blow.label):
        draft.fill(label, Style(shape=shape, gaps=min(blow.style.gaps, Gaps.ONE)), blow.rng)
    aim = ((1 + limit) / 2, 1) if blow.far else (limit, min(limit + _JUST_PAST, 1))
    draft.reorder(blow.label, blow.rng, aim=(partner, *aim))


def _features(blow: Blow) -> list[Label]:
    """The columns of this example that the rule sees."""
    slots = blow.draft.blueprint.slots
    return [c for c in blow.draft.specs if any(rule == blow.rule for rule, _ in slots[c].rules)]


def _copied(blow: Blow) -> None:
    draft, spec = blow.draft, blow.draft.specs[blow.label]
    for source in dict.fromkeys([*blow.partners, *_features(blow)]):
        if source == blow.label:
            continue
        for style in (blow.style, Style()):
            draft.fill(source, style, blow.rng)
            cells = draft.columns[source]
            values = spec.domain.read(cells.series().dropna())
            if values is not None and cells.gaps.sum() <= draft.most_gaps(blow.label):
                draft.put(blow.label, values, cells.gaps)
                return


def _differs_in_one_way(slot: Slot, spec: Spec) -> bool:
    """A copy of numbers is also correlated with them, and a linear combination."""
    others = any(isinstance(r, MaxCorrelation | NoLinearCombinations) for r, _ in slot.rules)
    return not (others and spec.kind.numeric)


def _combined(blow: Blow) -> None:
    draft = blow.draft
    for label in blow.partners:
        draft.fill(label, Style(), blow.rng)
    terms = [draft.columns[label].values.astype(float) for label in blow.partners]
    a, b = terms[0], terms[-1]
    for sums in (a + b, (a + b) / 2, a - b, (a + b) / 4):
        values = draft.specs[blow.label].domain.read(pd.Series(sums))
        if values is not None and sums.any():
            draft.put(blow.label, values)
            return


def _leaking(blow: Blow) -> None:
    draft = blow.draft
    if blow.rule.target is None:
        return
    target = draft.columns[blow.rule.target]
    labels, codes = np.unique(target.values, return_inverse=True)
    levels = draft.specs[blow.label].domain.levels(max(len(labels), 1))
    values = levels[:1].repeat(draft.n_rows)
    values[~target.gaps] = levels[codes * len(levels) // max(len(labels), 1)]
    draft.put(blow.label, values)


def _unlabelled(blow: Blow) -> None:
    cells, n_rows = blow.draft.columns[blow.label], blow.draft.n_rows
    if not cells.gaps.any():  # the other columns were built for the labels that it has
        many = blow.far and not cells.spec.unique
        gaps = blow.rng.permutation(n_rows) < 1 + many * (n_rows // 4)
        blow.draft.put(blow.label, cells.values[~gaps], gaps)


def _sparse_row(blow: Blow) -> None:
    draft, labels = blow.draft, [blow.label, *blow.partners]
    count = len(labels) if blow.far else most_within(blow.rule.limit, len(_features(blow))) + 1
    row = np.arange(draft.n_rows) == blow.rng.integers(draft.n_rows)
    for label in labels[:count]:
        draft.fill(label, blow.style, blow.rng, row)


def _by_being_there(blow: Blow) -> None:
    """The example was given the columns that break the rule, whatever they hold."""


BREAKERS = {
    MaxCorrelation.name: Breaker(
        _correlated,
        lambda spec: spec.kind.numeric,
        "two numeric columns",
        lambda rule: 2,
        best=2,
        prefers=lambda slot, spec: measures(spec),
    ),
    NoDuplicateColumns.name: Breaker(
        _copied, lambda spec: True, "two columns", lambda rule: 2, 2, _differs_in_one_way
    ),
    NoLinearCombinations.name: Breaker(
        _combined, measures, "two or three numeric columns", lambda rule: 2, best=3
    ),
    NoTargetLeakage.name: Breaker(
        _leaking,
        repeats,
        "a column whose values may repeat",
        prefers=lambda slot, spec: spec.domain.size > 2,
    ),
    LabelledRows.name: Breaker(
        _unlabelled, lambda spec: spec.nullable, "a nullable target whose dtype can hold gaps"
    ),
    MaxRowNanShare.name: Breaker(
        _sparse_row, lambda spec: spec.nullable, "nullable columns", best=None
    ),
    ForbiddenColumns.name: Breaker(_by_being_there, lambda spec: True, "a forbidden column"),
    TopFeatures.name: Breaker(
        _by_being_there, lambda spec: True, "more than k columns", lambda rule: rule.k + 1
    ),
}
