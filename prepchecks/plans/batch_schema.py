"""Making a batch gate, from past data or from a plan."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.engines import engine_of, open_table
from prepchecks.errors import ParameterError, PrepchecksError
from prepchecks.gate.cells import Form
from prepchecks.gate.contract import Contract
from prepchecks.gate.learning import TrainingRows, learn_batches, learn_by
from prepchecks.gate.merging import merged
from prepchecks.gate.options import read_choice
from prepchecks.gate.reference import EXCLUDED, Reference
from prepchecks.gate.rule import BatchGate
from prepchecks.gate.splitting import By, require_rows
from prepchecks.labels import Label, require_columns
from prepchecks.plans.steps import Decisions
from prepchecks.profile import Profile
from prepchecks.rules.base import Labels, as_labels
from prepchecks.schemas.builders import build_schema
from prepchecks.schemas.prep_schema import PrepSchema

type Margin = float | Mapping[Any, float] | None


def batch_schema(
    history: Any,
    by: Any = None,
    *,
    false_alarm: float | None = None,
    margin: Margin = None,
    exclude: Labels = None,
    skip: Any = None,
) -> PrepSchema:
    """A gate that is learned from past data. It fails a broken batch, and warns of a shifted one.

    Args:
        history: A list of batches, oldest first, or one table. The list may begin with an
            earlier gate, which is then refreshed with the batches and keeps its settings.
        by: For one table, the column that tells its batches apart, or a time column and a
            period, as in `"created:day"`.
        false_alarm: The highest chance that a random sample of the history's source fails;
            0.01 by default.
        margin: How far beyond its history a batch must go to fail, in place of each test's own
            margin: one number, or a mapping from `"column"`, `"test"` or `"column:test"`.
        exclude: Columns to leave out. Nothing of their values is stored.
        skip: The tests to switch off, each as `"test"` or `"column:test"`.

    >>> import numpy as np, pandas as pd, prepchecks as prep
    >>> rng = np.random.default_rng(0)
    >>> *past, today = (pd.DataFrame({"hours": rng.normal(40, 8, 200)}) for _ in range(15))
    >>> gate = prep.batch_schema(past)
    >>> prep.audit(today, gate).passed, prep.audit(today * 60, gate).passed
    (True, False)
    """
    excluded = as_labels(exclude)
    if engine_of(history):
        rule, edits = BatchGate(reference=_of_table(history, by, excluded)), None
    else:
        rule, edits = _of_list(history, by, excluded)
    if not rule.reference.kinds:
        raise ParameterError("batch_schema: no column is left to learn from; exclude fewer")
    return _gate(rule, edits, false_alarm, margin, excluded, skip)


def _profile(data: Any) -> Profile:
    profile = Profile(open_table(data))
    if not profile.n_rows:
        raise PrepchecksError("batch_schema: a table of the history has no rows; leave it out")
    return profile


def _of_table(data: Any, by: Any, excluded: tuple[Label, ...]) -> Reference:
    profile = _profile(data)
    columns = profile.table.columns
    require_columns(excluded, columns, "batch_schema: the excluded column")
    labels = [label for label in columns if label not in excluded]
    if by is None:
        require_rows([profile.n_rows])
        return Reference(TrainingRows.of(profile, labels, excluded).history())
    batches = By.read(by, columns)
    history = learn_by(profile, labels, batches, profile)
    # A column such as `file` was added to join the batches, and a single one does not have it.
    named = history.columns.get(batches.column)
    optional = (batches.column,) if named and named.form is not Form.TIMES else ()
    return Reference(history, contract=Contract(optional=optional))


def _of_list(
    history: Any, by: Any, excluded: tuple[Label, ...]
) -> tuple[BatchGate, FrameEdits | None]:
    if isinstance(history, str | bytes | Mapping) or not isinstance(history, Iterable):
        raise ParameterError(
            f"batch_schema takes a table or a list of batches, got {type(history).__name__}"
        )
    if by is not None:
        raise ParameterError("by tells the batches of one table apart; leave it out for a list")
    items = list(history)
    if not items:
        raise ParameterError("batch_schema: the history is empty; pass at least one batch")
    gates, edits = [], None
    while items and (found := _gate_in(items[0])):
        gates.append(found)
        given = items.pop(0).plan_edits
        edits = edits or given
    if any(isinstance(item, PrepSchema | Decisions) for item in items):
        raise ParameterError(
            "batch_schema takes gates first and then batches; for a plan, pass plan.batch_schema()"
        )
    rule = merged(gates) if gates else BatchGate(reference=Reference())
    reference: Reference = rule.reference
    past = reference.history
    profiles = [_cleaned(batch, reference, edits) for batch in items]
    if not gates:
        require_rows(profile.n_rows for profile in profiles)
    met = dict.fromkeys(label for profile in profiles for label in profile.table.columns)
    known = {*met, *past.columns, *reference.unwatched}
    require_columns(excluded, known, "batch_schema: the excluded column")
    # Behind a plan's gate, a new column is no feature, and may be one that the schema forbids.
    labels = [c for c in met if c in reference.kinds or not reference.of_plan]
    labels = [c for c in labels if c not in excluded and c not in reference.unwatched]
    past = learn_batches(profiles, labels, past) if profiles else past
    return replace(rule, reference=replace(reference, history=past)), edits


def _gate_in(item: Any) -> BatchGate | None:
    checks = item.checks if isinstance(item, PrepSchema) else ()
    rules = (check.rule for check in checks if isinstance(check, RuleCheck))
    return next((rule for rule in rules if isinstance(rule, BatchGate)), None)


def _cleaned(batch: Any, reference: Reference, edits: FrameEdits | None) -> Profile:
    return _profile(edits.prepare(batch) if edits else batch).after(reference.cleaning)


def gate_of_plan(
    plan: Decisions, false_alarm: float, margin: Margin, exclude: Labels, skip: Any
) -> PrepSchema:
    """The plan's gate. It carries all that it needs, so it survives schema files and pickle."""
    excluded, inputs, dropped = as_labels(exclude), plan.inputs, plan.dropped
    known = {*plan.kept, *plan.sources, *plan.protected}
    require_columns(excluded, known, "batch_schema: the excluded column")
    unwatched = {c: f"the plan drops it ({rule})" for c, rule in dropped.items() if c not in inputs}
    gone = tuple(unwatched)
    unwatched |= {c: "it is the target" if c == plan.target else EXCLUDED for c in plan.protected}
    actions = (step.action for step in plan.steps)
    cleaning = tuple(action for action in actions if action.cleans and action.column not in gone)
    baselines = {c: (inputs[c], known) for c, known in plan.baselines.items() if c in inputs}
    reference = Reference(plan.history, baselines, cleaning, plan.contract, unwatched, gone, True)
    edits = plan.edits if plan.edits.first is not None or plan.edits.lost_code else None
    return _gate(BatchGate(reference=reference), edits, false_alarm, margin, excluded, skip)


def _gate(
    rule: BatchGate,
    edits: FrameEdits | None,
    false_alarm: float | None,
    margin: Margin,
    excluded: tuple[Label, ...],
    skip: Any,
) -> PrepSchema:
    """The schema for this rule, with these settings. Margins are added to its own."""
    reference = rule.reference.without(excluded) if excluded else rule.reference
    labels = {*reference.kinds, *reference.unwatched}
    changes: dict[str, Any] = {"reference": reference}
    if false_alarm is not None:
        changes["false_alarm"] = false_alarm
    if margin is not None:
        given = margin if isinstance(margin, Mapping) else {None: margin}
        rule = rule.with_margins(
            {(None, None) if k is None else read_choice(k, labels): v for k, v in given.items()}
        )
    if skip is not None:
        changes["switched_off"] = [read_choice(each, labels) for each in as_labels(skip)]
    gate = build_schema(RuleCheck(replace(rule, **changes)))
    if edits is not None:
        gate.plan_edits = edits
    return gate
