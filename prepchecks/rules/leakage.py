"""The rule on columns that give the target away."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from prepchecks.findings import Finding, percent
from prepchecks.labels import Label, show
from prepchecks.parallel import each
from prepchecks.profile import Profile
from prepchecks.relevance.leakage import (
    Prediction,
    choose_rows,
    counts_rows,
    predict_classes,
    predict_ranks,
)
from prepchecks.relevance.variables import Variable
from prepchecks.rules.base import Rule, Scope, sample_note
from prepchecks.rules.targets import Labelled, TargetRule, labelled
from prepchecks.stats.classes import Classes
from prepchecks.stats.significance import class_p_values
from prepchecks.tables.base import Kind

_CHANCE = 1e-3
_BLOCK_CELLS = 1 << 15
_LEAST_ROWS = 10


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

    limit: float = 0.98
    seed: int = field(default=0, kw_only=True)

    def check_parameters(self) -> None:
        self.require_number("limit", 0, 1)
        self.require_seed()

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        data = labelled(self, profile, scope.columns, seed=self.seed)
        if isinstance(data, str):
            yield from self.skip_all(scope, data)
            return
        by_values = self._by_values(data, scope.columns, profile.n_rows)
        if by_values is None:
            yield from self.skip_all(scope, "there are too few labelled rows to hold any out")
            return
        by_gaps = self._by_gaps(profile, scope.columns, data.classes) if data.classes else {}
        measure = "balanced accuracy" if data.classes else "R²"
        note, extra = sample_note(data.sampled_rows)
        for label in scope.columns:
            found, how = by_values[label], f"predicts {show(self.target)}{note}"
            gaps, marked = by_gaps.get(label, (Prediction(0.0), None))
            if self._leaks(gaps) and gaps.score >= found.score * self._leaks(found):
                found, how = gaps, f"its gaps mark class {show(marked)}"
            score = round(found.score, 10)
            text = f"{how} with {measure} {percent(score)}, limit {percent(self.limit)}"
            if score > self.limit and not self._leaks(found):
                text += ", but with so few rows in a class that could be chance"
            yield self.verdict(
                label, self._leaks(found), text, observed=score, limit=self.limit, **extra
            )

    def _leaks(self, found: Prediction) -> bool:
        return round(found.score, 10) > self.limit and found.chance < _CHANCE

    def _by_values(
        self, data: Labelled, labels: list[Label], n_rows: int
    ) -> dict[Label, Prediction] | None:
        rows = choose_rows(data.y, self.seed)
        part, values = data.part.select(rows), data.y.values[rows]
        if len(rows) < _LEAST_ROWS or values.min() == values.max():
            return None
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        y, ranks = (
            Variable(places, len(counts)),
            (counts.cumsum() - counts / 2)[places] - len(rows) / 2,
        )

        target = y if data.classes else Variable(values)

        def predict(some: Sequence[Label]) -> dict[Label, Prediction]:
            found, columns = dict.fromkeys(some, Prediction(0.0)), {}
            for label in some:
                if (column := part.columns[label]).kind is Kind.NESTED:
                    continue
                if not counts_rows(column := column.stored(), n_rows, target):
                    columns[label] = column
                elif data.classes:
                    found[label] = Prediction(1 / y.levels)
            if chosen := list(columns.values()):
                scores = (
                    predict_classes(chosen, y) if data.classes else predict_ranks(chosen, ranks)
                )
                found.update(zip(columns, scores, strict=True))
            return found

        size = max(1, _BLOCK_CELLS // len(rows))
        groups = [labels[at : at + size] for at in range(0, len(labels), size)]
        found = each(predict, groups, rows=size * len(rows))
        return {label: one for group in found for label, one in group.items()}

    def _by_gaps(
        self, profile: Profile, labels: list[Label], classes: Classes
    ) -> dict[Label, tuple[Prediction, object]]:
        """How well a gap tells one class from all the others. This fits nothing."""
        gaps, sizes = profile.class_gaps(labels, self.target, classes), np.array(classes.sizes)
        elsewhere = (gaps.sum(axis=1, keepdims=True) - gaps) / (sizes.sum() - sizes)
        scores = (1 + np.abs(gaps / sizes - elsewhere)) / 2
        if len(sizes) == 2:  # both classes score the same: name the one that has the gaps
            scores *= gaps / sizes >= elsewhere
        found = {}
        for at in (scores.max(axis=1) > self.limit).nonzero()[0]:
            marked = int(scores[at].argmax())
            inside = np.array([[gaps[at, marked], gaps[at].sum() - gaps[at, marked]]])
            chance = class_p_values(inside, np.array([sizes[marked], sizes.sum() - sizes[marked]]))
            prediction = Prediction(float(scores[at, marked]), float(chance[0]) * len(sizes) / 2)
            found[labels[at]] = prediction, classes.labels[marked]
        return found
