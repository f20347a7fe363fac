"""Scoring a schema with and without each of its rules, and the verdicts that follow."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from prepchecks.engines.base import Array
from prepchecks.labels import Label
from prepchecks.rules.findings import Finding
from prepchecks.scoring.effects import Effect, Repair, Verdict
from prepchecks.scoring.estimates import NEGLIGIBLE, Estimate
from prepchecks.scoring.folds import FOLDS, Experiment, Fold
from prepchecks.scoring.leaks import Leak

_NO_RULES: frozenset[str] = frozenset()


class Comparison:
    """The differences in score, gathered fold by fold, so that only one fold is in memory.

    Args:
        experiment: The rows, the rules and the models.
        leaks: The leaks that the schema removes. They are hidden on both sides of each difference,
            because beside a leak no other column seems to matter.
    """

    def __init__(self, experiment: Experiment, leaks: Sequence[Leak]) -> None:
        self._names = list(dict.fromkeys(placed.rule.name for placed in experiment.rules))
        self._models = [model.name for model in experiment.models]
        self._leaks = leaks
        self._before: list[Array] = []
        self._overall: list[Array] = []
        self._change: dict[str, list[Array]] = defaultdict(list)
        self._alone: dict[str, list[Array]] = defaultdict(list)
        self._leaked: dict[str, list[Array]] = defaultdict(list)
        self._repairs: dict[str, Counter[tuple[str, Label]]] = defaultdict(Counter)
        self._overlaps: dict[str, set[str]] = defaultdict(set)
        self._relevance: dict[Label, float] = {}

    def add(self, fold: Fold) -> None:
        """Score one more fold."""
        every, leaks = frozenset(self._names), self._leaks
        before, after = fold.scores(_NO_RULES, leaks), fold.scores(every, leaks)
        self._before.append(before)
        self._overall.append(after - before)
        self._relevance = self._relevance or fold.relevance()
        repaired = fold.repairs(every)
        acting = {finding.rule for finding in repaired}
        for name in acting:
            self._repairs[name].update(_done(f for f in repaired if f.rule == name).keys())
        masked = set()
        for name in filter(acting.__contains__, self._names):
            for other in _taking_over(name, repaired, fold.repairs(every - {name})):
                masked.add(other)
                self._overlaps[name].add(other)
                self._overlaps[other].add(name)
        for name in self._names:
            without = fold.scores(every - {name}, leaks) if name in acting else after
            alone = fold.scores(frozenset([name]), leaks) if name in acting | masked else before
            self._change[name].append(after - without)
            self._alone[name].append(alone - before)
            if any(leak.rule == name for leak in leaks):
                rest = [leak for leak in leaks if leak.rule != name]
                self._leaked[name].append(before - fold.scores(_NO_RULES, rest))

    @property
    def before(self) -> dict[str, float]:
        """Each model's mean score with no rule."""
        return dict(zip(self._models, np.mean(self._before, axis=0).tolist(), strict=True))

    @property
    def overall(self) -> Effect:
        """The effect of all the rules together."""
        change = self._estimates(self._overall)
        return Effect(None, _verdict([e.direction for e in change.values()]), change, change)

    def effects(self) -> list[Effect]:
        """The effect of each rule that changed something, worst first."""
        found = [*filter(None, map(self._effect, self._names)), *map(self._leak, self._leaked)]
        return sorted(found, key=lambda e: (list(Verdict).index(e.verdict), _lowest_change(e)))

    def _effect(self, name: str) -> Effect | None:
        hidden = {leak.column for leak in self._leaks if not leak.by_gaps}
        repairs = self._ranked(r for r in self._all_repairs(name) if r.column not in hidden)
        change, alone = self._estimates(self._change[name]), self._estimates(self._alone[name])
        directions = [estimate.direction for estimate in change.values()]
        # Where another rule would do the same, leaving this one out changes nothing. What it does
        # alone then counts, if the whole schema moves the score in the same direction.
        directions += [
            alone[model].direction
            for model, overall in self.overall.change.items()
            if not change[model].direction and alone[model].direction * overall.change >= NEGLIGIBLE
        ]
        verdict = _verdict(directions)
        if verdict is Verdict.UNCLEAR and not repairs and not np.any(self._change[name]):
            return None
        overlaps = tuple(other for other in self._names if other in self._overlaps[name])
        return Effect(name, verdict, change, alone, repairs, overlaps)

    def _leak(self, name: str) -> Effect:
        change = self._estimates(self._leaked[name])
        kinds = {
            True: "Gives the target away by its missing values",
            False: "Gives the target away",
        }
        repairs = self._ranked(
            Repair(kinds[leak.by_gaps], leak.column, len(self._before))
            for leak in self._leaks
            if leak.rule == name
        )
        return Effect(name, Verdict.LEAK, change, change, repairs)

    def _all_repairs(self, name: str) -> list[Repair]:
        return [Repair(*done, folds) for done, folds in self._repairs[name].items()]

    def _ranked(self, repairs: Iterable[Repair]) -> tuple[Repair, ...]:
        return tuple(sorted(repairs, key=lambda r: -self._relevance.get(r.column, -np.inf)))

    def _estimates(self, differences: Sequence[Array]) -> Mapping[str, Estimate]:
        by_model = zip(self._models, np.transpose(differences), strict=True)
        return {model: Estimate.of(found, FOLDS) for model, found in by_model}


def _done(repaired: Iterable[Finding]) -> dict[tuple[str, Label], None]:
    """The kind and the column of each repair to the training rows, once each and in order."""
    return {
        (f.repair.words.badge, f.column): None
        for f in repaired
        if f.repair and f.status == "failed"
    }


def _taking_over(name: str, repaired: Sequence[Finding], without: Sequence[Finding]) -> set[str]:
    """The rules that make one of this rule's repairs once it is left out."""
    own = _done(finding for finding in repaired if finding.rule == name)
    return {finding.rule for finding in without if _done([finding]).keys() & own.keys()}


def _verdict(directions: Collection[int]) -> Verdict:
    if -1 in directions:
        return Verdict.HARMS
    return Verdict.HELPS if 1 in directions else Verdict.UNCLEAR


def _lowest_change(effect: Effect) -> float:
    return min(estimate.change for estimate in (*effect.change.values(), *effect.alone.values()))
