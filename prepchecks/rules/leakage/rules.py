"""The rule on columns that give the target away."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.labels import Label, show
from prepchecks.parallel import each
from prepchecks.profile import Profile
from prepchecks.rules.base import UNCOUNTABLE, Rule, Scope
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.leakage.evidence import Predictiveness
from prepchecks.rules.targets import Labelled, TargetRule, labelled
from prepchecks.stats.classes import Classes
from prepchecks.stats.relevance.copies import first_copies
from prepchecks.stats.relevance.leakage import (
    LEAST_ROWS,
    Mark,
    Prediction,
    ValueGroups,
    choose_rows,
    count_marks,
    find_marks,
    is_running_number,
    predict_classes,
    predict_ranks,
    separation,
)
from prepchecks.stats.relevance.variables import Variable
from prepchecks.stats.significance import class_p_values

_ALPHA = 1e-3
_BLOCK_CELLS = 1 << 15
_RUNNING_NUMBER = (
    "it is a running number that follows the target, so a leak cannot be told from the order in "
    "which the rows were collected; keep it away from a model"
)


class _Clue(NamedTuple):
    """How well a column predicts the target, or only `marked_class`, and the p-value of that."""

    score: float
    p_value: float
    by: Literal["values", "gaps"] = "values"
    marked_class: str | None = None
    n_rows: int | None = None  # how many were scored, if only some of the labelled rows


def _one_class(hits: Array, sizes: Array, level: int) -> Prediction:
    """How well a trait, which `hits` rows of each class have, tells one class from the rest."""
    hits, sizes = (np.array([a[level], a.sum() - a[level]]) for a in (hits, sizes))
    return Prediction(
        float(separation(hits, sizes)[0]), float(class_p_values(hits[None], sizes)[0])
    )


@dataclass(frozen=True)
class NoTargetLeakage(TargetRule):
    """Fail a column that alone predicts the target almost perfectly; the fix drops it.

    Attributes:
        limit: The highest balanced accuracy on held-out rows; for a numeric target, R² of ranks.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"id": range(40), "ward": ["home", "morgue"] * 20, "y": [0, 1] * 20})
    >>> prep.fix(table, prep.build_schema(prep.no_target_leakage(), target="y")).plan.dropped
    {'ward': 'no_target_leakage'}
    """

    name = "no_target_leakage"
    concern = Concern.GIVES_AWAY
    topic = "Gives the target away"
    warns_of = "a column that alone predicts the target almost perfectly"

    limit: float = 0.98
    seed: int = field(default=0, kw_only=True)

    def check_parameters(self) -> None:
        self.require_number("limit", 0, 1)
        self.require_seed()

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        protected = set(self.protected)  # repeated rows are found by all the features
        features = [label for label in profile.table.columns if label not in protected]
        data = labelled(self, profile, features, seed=self.seed)
        if isinstance(data, str):
            yield from self.skip_all(scope, data)
            return
        by_values = self._by_values(data, scope.columns, features, profile.n_rows)
        by_gaps = self._by_gaps(profile, scope.columns, data.classes) if data.classes else {}
        for label, n_missing in profile.missing(scope.columns).items():
            if n_missing == profile.n_rows:
                by_values[label] = "it has no values"
        for label in scope.columns:
            found, gaps = by_values[label], by_gaps.get(label)
            if gaps and (isinstance(found, str) or gaps.score >= found.score * self._leaks(found)):
                found = gaps
            if isinstance(found, str):
                yield self.skip(label, found)
                continue
            evidence = Predictiveness(
                found.by, bool(data.classes), found.n_rows or data.sampled_rows, found.marked_class
            )
            score = round(found.score, 10)
            yield self.verdict(
                label, self._leaks(found), evidence, observed=score, limit=self.limit
            )

    def _leaks(self, found: _Clue) -> bool:
        return round(found.score, 10) > self.limit and found.p_value < _ALPHA

    def _by_values(
        self, data: Labelled, labels: list[Label], features: list[Label], n_rows: int
    ) -> dict[Label, _Clue | str]:
        """What each column's values give away, or the reason why that cannot be measured."""
        columns = data.part.columns
        chosen = choose_rows(data.y, self.seed)
        originals = first_copies((columns[c].take(chosen) for c in features), data.y.values[chosen])
        rows = chosen[originals]
        if data.classes:  # the only row of a class cannot be predicted from others
            rows = rows[np.bincount(data.y.values[rows])[data.y.values[rows]] > 1]
        levels, places, counts = np.unique(
            data.y.values[rows], return_inverse=True, return_counts=True
        )
        if len(rows) < LEAST_ROWS or len(levels) < 2:
            return dict.fromkeys(labels, "there are too few labelled rows to hold any out")
        y = Variable(places, len(levels))
        scored = len(chosen) if len(chosen) < len(data.y.values) else None
        ranks = (counts.cumsum() - counts / 2)[places] - len(rows) / 2

        def predict(some: Sequence[Label]) -> list[_Clue]:
            groups = ValueGroups([columns[label].take(rows).stored() for label in some])
            if not data.classes:
                return [_Clue(*found, n_rows=scored) for found in predict_ranks(groups, ranks)]
            clues = [_Clue(*found, n_rows=scored) for found in predict_classes(groups, y)]
            for at, marks in enumerate(find_marks(groups, y, self.limit)):
                if marks and not self._leaks(clues[at]):
                    marks = [Mark(int(rows[row]), int(levels[level])) for row, level in marks]
                    clues[at] = self._by_marks(data, columns[some[at]], marks) or clues[at]
            return clues

        usable = [label for label in labels if columns[label].kind is not Kind.NESTED]
        size = max(1, _BLOCK_CELLS // len(rows))
        groups = [usable[at : at + size] for at in range(0, len(usable), size)]
        clues = [clue for group in each(predict, groups, rows=size * len(rows)) for clue in group]
        found: dict[Label, _Clue | str] = dict.fromkeys(labels, UNCOUNTABLE)
        for label, clue in zip(usable, clues, strict=True):
            in_turn = self._leaks(clue) and is_running_number(columns[label], n_rows, data.y)
            found[label] = _RUNNING_NUMBER if in_turn else clue
        return found

    def _by_marks(self, data: Labelled, column: Column, marks: list[Mark]) -> _Clue | None:
        """The first value that tells one class from the rest in all rows, and is rare outside it.

        Balanced accuracy alone would blame a flag that a rare class shares with many other rows.
        """
        counts, sizes = count_marks(column, [mark.row for mark in marks], data.y)
        for hits, (_, level) in zip(counts, marks, strict=True):
            lacks_it = hits[level] / sizes[level] < hits.sum() / sizes.sum()
            marked = sizes - hits if lacks_it else hits
            score, p_value = _one_class(hits, sizes, level)
            clue = _Clue(score, p_value * len(sizes), "values", show(data.names[level]))
            if self._leaks(clue) and marked[level] > self.limit * marked.sum():
                return clue
        return None

    def _by_gaps(
        self, profile: Profile, labels: list[Label], classes: Classes
    ) -> dict[Label, _Clue]:
        """The columns in which a gap tells one class from all the others. This fits nothing."""
        gaps, sizes = profile.class_gaps(labels, self.target, classes), np.array(classes.sizes)
        scores = separation(gaps, sizes)
        if len(sizes) == 2:  # both classes score the same: name the one that has the gaps
            scores *= gaps / sizes >= (gaps / sizes)[:, ::-1]
        found = {}
        for at in (scores.max(axis=1) > self.limit).nonzero()[0]:
            level = int(scores[at].argmax())
            score, p_value = _one_class(gaps[at], sizes, level)
            clue = _Clue(score, p_value * len(sizes) / 2, "gaps", show(classes.labels[level]))
            if self._leaks(clue):
                found[labels[at]] = clue
        return found
