"""`impact`: measure what a schema does to a cross-validated score."""

import warnings
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

lazy from threadpoolctl import threadpool_limits

from prepchecks.actions import repaired
from prepchecks.bridge.layout import Layout
from prepchecks.bridge.preparation import prepare_table
from prepchecks.engines.base import Kind
from prepchecks.errors import ParameterError, PrepchecksError, require
from prepchecks.labels import Label, counted, require_columns, show, show_some
from prepchecks.scoring.comparison import Comparison
from prepchecks.scoring.folds import FOLDS, MOST_FEATURES, Experiment, fit_rules
from prepchecks.scoring.leaks import Leak, find_leaks
from prepchecks.scoring.models import chance_score, default_models, given_model, is_regressor
from prepchecks.scoring.results import Impact
from prepchecks.scoring.sample import LEAST_ROWS, draw_sample, read_target, usual_rows

_LEAST_SKILL = 0.03


def impact(
    data: Any,
    schema: Any,
    *,
    model: Any = None,
    repeats: int = 2,
    max_rows: int | None = None,
    seed: int = 0,
) -> Impact:
    """Measure what the schema, and each of its rules, does to a cross-validated score.

    In each fold the rules are fitted to the training rows and replayed on the held-out rows. The
    score is AUC for classes and R² for numbers. It needs the `sklearn` extra.

    Args:
        data: The frame, before any fix.
        schema: A schema or model that names a target.
        model: A scikit-learn classifier or regressor. By default there are two models: boosted
            trees and a linear one.
        repeats: How often the rows are split into five folds.
        max_rows: A longer table is sampled. By default 5,000, or down to 2,000 for a wide table.
        seed: It decides the sample, the folds and the models' random numbers.

    Raises:
        PrepchecksError: There is no target, or too few rows or classes to score.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2, None] * 50, "b": range(150), "y": [0, 9, 5] * 50})
    >>> prep.impact(table, prep.build_schema(prep.max_nan_share(0.5), target="y")).idle
    ('max_nan_share',)
    """
    require("sklearn", extra="sklearn", feature="impact")
    _require_whole("repeats", repeats, 1)
    _require_whole("max_rows", LEAST_ROWS if max_rows is None else max_rows, LEAST_ROWS)
    _require_whole("seed", seed, 0)
    as_numbers = model is not None and is_regressor(model)
    layout = Layout(schema)
    if (label := layout.target) is None:
        raise PrepchecksError(
            "impact needs a target to predict, and the schema names none; "
            "pass target= to build_schema or recommended_schema"
        )
    prepared = prepare_table(data, layout)
    whole = prepared.profile.table
    require_columns([label], whole.columns, "the target")
    if whole.columns[label].kind is Kind.NESTED:
        raise PrepchecksError(
            f"the target {show(label)} holds lists or records; give each row one label"
        )
    protected = list(dict.fromkeys([label, *layout.protected]))
    if not whole.columns.keys() - protected:
        raise PrepchecksError(
            "impact needs a feature, and every column is the target or excluded; exclude fewer"
        )
    table = draw_sample(whole, label, max_rows or usual_rows(len(whole.columns)), seed)
    rules = [placed for placed, _ in prepared.placed if placed.rule.repairs]
    # `fix` gives the rules' warnings once. Here every fold would repeat them, and the models' too.
    # The default models are so small that their threads would mostly wait for each other.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1 if model is None else None):
        findings = fit_rules(table, rules, protected)
        # Scores can be compared only on the same labels, so all use the labels as cleaned up.
        cleaning = [f.repair for f in findings if f.repair and label in f.repair.writes]
        target = read_target(repaired(table, cleaning), label, as_numbers=as_numbers)
        classes = target.n_classes
        models = (
            default_models(classes, seed) if model is None else [given_model(model, classes, seed)]
        )
        leaks = find_leaks(table, protected, target, findings)
        experiment = Experiment(table, target, rules, protected, models)
        comparison = Comparison(experiment, [leak for leak in leaks if leak.rule])
        not_replayed: dict[Label, None] = {}
        for fold in experiment.folds(repeats, seed):
            comparison.add(fold)
            not_replayed |= dict.fromkeys(fold.not_replayed)
    effects, overall = comparison.effects(), comparison.overall
    names = dict.fromkeys(placed.rule.name for placed, _ in prepared.placed)
    best = max(s + max(overall.change[m].change, 0) for m, s in comparison.before.items())
    return Impact(
        target=label,
        metric="AUC" if classes else "R²",
        before=comparison.before,
        overall=overall,
        effects=tuple(effects),
        idle=tuple(name for name in names if all(effect.rule != name for effect in effects)),
        n_rows=len(target.scored),
        n_folds=FOLDS * repeats,
        notes=tuple(_notes(experiment, whole.n_rows, leaks, best, list(not_replayed))),
    )


def _require_whole(name: str, value: Any, least: int) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) < 2**32
    ):
        raise ParameterError(
            f"impact: {name} must be a whole number from {least} to {2**32 - 1:,}, got {value!r}"
        )


def _notes(
    experiment: Experiment,
    n_rows: int,
    leaks: Sequence[Leak],
    best_score: float,
    not_replayed: Sequence[Label],
) -> Iterator[str]:
    """What a reader has to know before trusting the scores."""
    table, target = experiment.table, experiment.target
    if kept := [leak.column for leak in leaks if not leak.rule and not leak.by_gaps]:
        yield (
            f"The schema keeps {show_some(kept)}, from which the target can be read off. That can "
            "hide what any rule costs; exclude what will not be known when you predict."
        )
    if best_score < chance_score(target.n_classes) + _LEAST_SKILL:
        yield "No model does much better than chance, so these scores cannot show a harm."
    if table.n_rows < n_rows:
        yield (
            f"This is a sample of {table.n_rows:,} of the {n_rows:,} rows. On all of them, a rule "
            "may decide otherwise."
        )
    yield from target.notes
    if not_replayed:
        yield (
            f"In some folds the repair of {show_some(not_replayed)} did not suit the held-out "
            "rows, so it was left out. A plan would refuse such new data."
        )
    features = {c: v.kind for c, v in table.columns.items() if c not in experiment.protected}
    if nested := [label for label, kind in features.items() if kind is Kind.NESTED]:
        yield f"No model saw the lists or records in {show_some(nested)}."
    if len(features) > MOST_FEATURES:
        yield (
            f"Of {counted(len(features), 'feature')}, each model saw the {MOST_FEATURES} that say "
            "most about the target in its training rows."
        )
