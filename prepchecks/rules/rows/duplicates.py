"""The rule on rows that repeat within one table."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from prepchecks.actions.repeats import DropRepeatedRows
from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part
from prepchecks.labels import Label, show
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, Stage
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.rows.evidence import ConflictingLabels, Examples, RepeatedRows
from prepchecks.stats.hashes import term
from prepchecks.stats.repeats import (
    Repeats,
    find_repeats,
    first_equal,
    is_beyond_chance,
    repeats_by_chance,
)

_EXAMPLES = 3
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 20_000, 64


@dataclass(frozen=True)
class NoDuplicateRows(Rule):
    """Fail if rows are equal in every feature and the target; the fix keeps the first of each.

    Rows with equal features and different labels get a warning, and stay.

    Attributes:
        beyond_chance: Object only if clearly more rows repeat than would by nature, as rows of a
            few flags and categories do.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2, 1], "b": ["x", "y", "x"]})
    >>> prep.fix(table, prep.build_schema(prep.no_duplicate_rows())).data.index.tolist()
    [0, 1]
    """

    name = "no_duplicate_rows"
    concern = Concern.MISLEADS
    topic = "Repeated rows"
    warns_of = "rows that repeat"
    actions = ("drop_rows",)
    stage, turn = Stage.CLEAN, -1  # any other repair can make different rows equal
    across_columns = idle_if_passed = True
    reveals_values = False

    _: KW_ONLY
    beyond_chance: bool = False

    def check_parameters(self) -> None:
        self.require_flag("beyond_chance")

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        repeats = find_repeats(profile.table, scope.features, self.target)
        yield self._copies(profile, scope.features, repeats)
        if conflicts := self._conflicts(profile, scope.features, repeats):
            yield conflicts

    def _copies(self, profile: Profile, features: list[Label], repeats: Repeats) -> Finding:
        columns = features if self.target is None else [*features, self.target]
        originals = first_equal(_with_labels(repeats))
        copies = (originals < np.arange(len(originals))).nonzero()[0]
        n_rows = len(copies)
        failed, by_chance = self._objects(profile, columns, n_rows)
        evidence = RepeatedRows(n_rows, profile.n_rows, len(features), by_chance)
        if failed:
            pairs = repeats.positions[np.array([copies, originals[copies]])]
            evidence = replace(evidence, examples=_examples(profile, pairs, "a copy of row"))
        repair = DropRepeatedRows(None, tuple(columns)) if failed or not n_rows else None
        return self.verdict(None, failed, evidence, observed=n_rows, limit=0, repair=repair)

    def _conflicts(
        self, profile: Profile, features: list[Label], repeats: Repeats
    ) -> Finding | None:
        """The finding on labelled rows that have equal features and different labels."""
        repeats = Repeats(*(values[repeats.labelled] for values in repeats))
        firsts = first_equal(repeats.hashes)
        differing = (repeats.labels != repeats.labels[firsts]).nonzero()[0]
        groups = np.unique(firsts[differing])
        if not len(groups):
            return None
        n_rows = int(np.count_nonzero(np.isin(firsts, groups)))
        failed, by_chance = self._objects(profile, features, len(groups))
        evidence = ConflictingLabels(n_rows, len(groups), profile.n_rows, by_chance)
        if failed:
            pairs = repeats.positions[np.array([differing, firsts[differing]])]
            evidence = replace(evidence, examples=_examples(profile, pairs, "the features of row"))
        warning = replace(self, raise_warning=True)
        return replace(
            warning.verdict(None, failed, evidence, observed=n_rows, limit=0), source=self
        )

    def _objects(
        self, profile: Profile, columns: list[Label], n_repeats: int
    ) -> tuple[bool, float | None]:
        """Whether this many repeats are too many, and how many chance gives if that matters."""
        if not (n_repeats and self.beyond_chance):
            return n_repeats > 0, None
        # Leaving columns out can only make a repeat look more natural.
        some = columns[:: -(-len(columns) // _SAMPLE_COLUMNS)]
        expected = repeats_by_chance(profile.sample(some, _SAMPLE_ROWS), profile.n_rows)
        return is_beyond_chance(n_repeats, expected), float(f"{expected:.3g}")


def _with_labels(repeats: Repeats) -> Array:
    return np.asarray(repeats.hashes + term(repeats.labels, -1))


def _examples(profile: Profile, pairs: Array, relation: str) -> Examples:
    """The first few of these rows, each with the earlier row that it repeats, by their labels."""
    pairs = pairs[:, :_EXAMPLES]
    label = profile.table.reduce(partial(_row_labels, pairs.ravel()), operator.or_)
    return tuple(
        (label[row], f"{relation} {show(label[first])}") for row, first in pairs.T.tolist()
    )


def _row_labels(wanted: Array, part: Part) -> dict[int, Any]:
    positions = part.positions()
    rows = np.isin(positions, wanted).nonzero()[0].tolist()
    return {int(positions[row]): part.row_label(row) for row in rows}
