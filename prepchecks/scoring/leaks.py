"""Columns that give the target away. The score that a model gets from them is not real."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Mask
from prepchecks.engines.tables import Table
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.leakage.search import leaking_columns
from prepchecks.scoring.sample import Target
from prepchecks.stats.significance import class_p_values

_LEAKING_GAP = 0.5
_CHANCE = 1e-3


class Leak(NamedTuple):
    """A column that gives the target away.

    Attributes:
        by_gaps: Whether only its missing values do so, and its other values may be sound.
        rule: The name of the rule that removes the leak; `None` if the schema leaves it.
    """

    column: Label
    by_gaps: bool
    rule: str | None


def find_leaks(
    table: Table, protected: Sequence[Label], target: Target, repaired: Sequence[Finding]
) -> list[Leak]:
    """The leaks among the features, whether or not the schema looks for any.

    Args:
        table: The rows before the fix.
        protected: The target, and after it the other columns that are not features.
        target: The target's values.
        repaired: The findings whose repairs a fix of these rows makes.
    """
    by_values = leaking_columns(Profile(table), protected[0], protected[1:])
    failures = (finding for finding in repaired if finding.status == "failed")
    by_values |= {f.column for f in failures if f.evidence.concern(f) is Concern.GIVES_AWAY}
    removed_by = {f.column: f.rule for f in repaired if f.repair and f.repair.fills}
    removed_by |= {label: f.rule for f in repaired if f.repair for label in f.repair.drops}
    for finding in repaired:
        if finding.repair and finding.repair.adds:  # the leak lives on in the added column
            removed_by.pop(finding.column, None)
    leaks = []
    for label, column in table.columns.items():
        if label in by_values:
            leaks.append(Leak(label, False, removed_by.get(label)))
        elif label not in protected and _gaps_mark_a_class(column.missing(), target):
            leaks.append(Leak(label, True, removed_by.get(label)))
    return leaks


def _gaps_mark_a_class(missing: Mask, target: Target) -> bool:
    """Whether one class's missing rate is far from that of the others, beyond chance."""
    if not target.n_classes or not missing.any():
        return False
    codes = target.values[target.scored].astype(np.intp)
    sizes, gaps = np.bincount(codes), np.bincount(codes, missing[target.scored]).astype(np.int64)
    other_sizes, other_gaps = sizes.sum() - sizes, gaps.sum() - gaps
    return any(
        class_p_values(np.array([[gaps[c], other_gaps[c]]]), np.array([sizes[c], other_sizes[c]]))[
            0
        ]
        < _CHANCE
        for c in np.flatnonzero(abs(gaps / sizes - other_gaps / other_sizes) >= _LEAKING_GAP)
    )
