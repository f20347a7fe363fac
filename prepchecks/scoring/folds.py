"""One fold: rules are fitted to its training rows, replayed on its held-out rows, and scored."""

import hashlib
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import rankdata
lazy from sklearn import model_selection  # type: ignore[import-untyped]

from prepchecks.actions import Action, ColumnError, apply_actions
from prepchecks.engines.base import Array, Kind
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.fixer.stages import run_stages
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import Placed
from prepchecks.scoring.features import Feature
from prepchecks.scoring.leaks import Leak
from prepchecks.scoring.models import Model
from prepchecks.scoring.sample import Target

FOLDS = 5
MOST_FEATURES = 100


def fit_rules(
    table: Table, rules: Sequence[Placed], protected: Collection[Label]
) -> tuple[Finding, ...]:
    """The findings whose repairs a fix with these rules makes, in order."""
    return run_stages(Profile(table), rules, frozenset(protected), ()).repaired


@dataclass(frozen=True)
class Experiment:
    """What all folds share.

    Attributes:
        rules: The schema's rules that repair.
        protected: The columns that no model sees.
    """

    table: Table
    target: Target
    rules: Sequence[Placed]
    protected: Collection[Label]
    models: Sequence[Model]

    def folds(self, repeats: int, seed: int) -> Iterator[Fold]:
        """Each repeat holds every scored row out once. Other rows are always there for the fix."""
        kind = model_selection.RepeatedKFold
        splitter = (model_selection.RepeatedStratifiedKFold if self.target.n_classes else kind)(
            n_splits=FOLDS, n_repeats=repeats, random_state=seed
        )
        scored = self.target.scored
        for _, held_out in splitter.split(scored, self.target.values[scored]):
            yield Fold(self, scored[held_out])


class Fold:
    """One split of the rows. No fix and no model is fitted to it twice.

    Attributes:
        not_replayed: The columns whose repairs were left out, because held-out rows refused them.
    """

    def __init__(self, experiment: Experiment, held_out: Array) -> None:
        self.not_replayed: list[Label] = []
        self._experiment = experiment
        table = experiment.table
        self._train = table.edit(partial(_copy, np.delete(np.arange(table.n_rows), held_out)))
        self._test = table.edit(partial(_copy, held_out))
        self._repairs: dict[frozenset[str], tuple[Finding, ...]] = {}
        self._scores: dict[bytes, Array] = {}
        self._features: dict[Hashable, tuple[Feature, float] | None] = {}

    def repairs(self, names: frozenset[str]) -> tuple[Finding, ...]:
        """What the rules with these names decide from the training rows."""
        if names not in self._repairs:
            rules = [placed for placed in self._experiment.rules if placed.rule.name in names]
            try:
                self._repairs[names] = fit_rules(self._train, rules, self._experiment.protected)
            except PrepchecksError as error:
                raise PrepchecksError(
                    f"impact fitted {', '.join(sorted(names))} to the training rows of a fold, "
                    f"and that failed: {error}"
                ) from error
        return self._repairs[names]

    def scores(self, names: frozenset[str], hidden: Collection[Leak]) -> Array:
        """Each model's score after the repairs of these rules, without the `hidden` leaks."""
        rows = self._repaired(names)
        ranked = self._ranked_features(rows, hidden)
        best = set(sorted(ranked, key=lambda label: -ranked[label][1])[:MOST_FEATURES])
        features = [feature for label, (feature, _) in ranked.items() if label in best]
        target = self._experiment.target
        y_train, y_test = (target.values[part.positions()] for part in (rows.train, rows.test))
        y_train = y_train[~np.isnan(y_train)]
        digest = hashlib.sha256(y_train.tobytes())
        for feature in features:
            digest.update(np.concatenate([feature.train, feature.test, [feature.levels]]).tobytes())
        if (key := digest.digest()) not in self._scores:
            models = self._experiment.models
            self._scores[key] = np.array(
                [model.score(features, y_train, y_test, target.n_classes) for model in models]
            )
        return self._scores[key]

    def relevance(self) -> dict[Label, float]:
        """How much each feature alone says about the target, before any repair."""
        ranked = self._ranked_features(self._repaired(frozenset()), ())
        return {label: relevance for label, (_, relevance) in ranked.items()}

    def _repaired(self, names: frozenset[str]) -> _Repaired:
        """The rows after the repairs. No held-out row is dropped, as each needs its prediction."""
        actions = [finding.repair for finding in self.repairs(names) if finding.repair]
        train, test = (t.gather(list(t.columns), None) for t in (self._train, self._test))
        while True:
            try:
                replayed = apply_actions([a for a in actions if not a.drops_rows], test)
                return _Repaired(apply_actions(actions, train), replayed, actions)
            except ColumnError as error:
                # Such as a word among numbers: a fix that had seen it would not convert them.
                others = [a for a in actions if a.drops or error.column not in a.reads]
                if len(others) == len(actions):
                    raise
                actions = others
                self.not_replayed.append(error.column)

    def _ranked_features(
        self, rows: _Repaired, hidden: Collection[Leak]
    ) -> dict[Label, tuple[Feature, float]]:
        """Each column that a model may see and can learn from, with its relevance."""
        unseen = {*self._experiment.protected, *(x.column for x in hidden if not x.by_gaps)}
        gapless = {leak.column for leak in hidden if leak.by_gaps}
        positions = rows.train.positions()
        y = self._experiment.target.values[positions]
        labelled = np.flatnonzero(~np.isnan(y))
        if not len(labelled):
            return {}
        outcomes = _outcomes(y[labelled], self._experiment.target.n_classes)
        ranked, histories, kept_rows = {}, _histories(rows.actions), positions.tobytes()
        for label, column in rows.train.columns.items():
            if label in unseen or column.kind is Kind.NESTED:
                continue
            key = label, histories.get(label), kept_rows, label in gapless
            if key not in self._features:
                feature = Feature.of(column.take(labelled), rows.test.columns[label])
                feature = feature.without_gaps() if label in gapless else feature
                self._features[key] = (
                    (feature, feature.relevance(outcomes)) if feature.varies else None
                )
            if found := self._features[key]:
                ranked[label] = found
        return ranked


class _Repaired(NamedTuple):
    train: Part
    test: Part
    actions: Sequence[Action]


def _histories(actions: Sequence[Action]) -> dict[Label, Hashable]:
    """For each changed column, the actions that decide its cells. Equal ones give equal cells."""
    histories: dict[Label, Hashable] = {}
    for action in actions:
        history = action, tuple(histories.get(label) for label in action.reads)
        histories |= dict.fromkeys((*action.writes, *action.adds), history)
    return histories


def _copy(rows: Array, part: Part) -> Part:
    """These rows in memory of their own, because they are read many times."""
    part = part.select(rows)
    return replace(part, columns={label: c.stored() for label, c in part.columns.items()})


def _outcomes(y: Array, classes: int) -> Array:
    """The target's ranks, or a flag for each class, as standardised rows."""
    rows = np.array([y == c for c in range(classes)] if classes else [rankdata(y)], dtype=float)
    rows -= rows.mean(axis=1, keepdims=True)
    spread = rows.std(axis=1, keepdims=True)
    return np.asarray(rows / np.where(spread, spread, 1))
