"""`fix`: repair a table, and return the data with its plan, report and schema."""

import logging
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pandera.errors import SchemaError

from prepchecks.actions import Action
from prepchecks.actions.applying import name_taken
from prepchecks.bridge.errors import combined
from prepchecks.bridge.layout import Layout, for_polars, library_of
from prepchecks.bridge.native_checks import native_errors
from prepchecks.bridge.preparation import PreparedTable, prepare_index, prepare_table
from prepchecks.bridge.result_schema import frozen_schema, sparing_defaults
from prepchecks.bridge.validation import schema_errors
from prepchecks.engines import engine_of, header_of, open_table
from prepchecks.fixer.progress import Progress
from prepchecks.fixer.stages import cleaned_first, run_stages, settled_columns
from prepchecks.gate.contract import Contract
from prepchecks.gate.deferred import DeferredHistory
from prepchecks.gate.learning import TrainingRows, learn_by, sample_size
from prepchecks.gate.splitting import By
from prepchecks.labels import Label
from prepchecks.plans.plan import LOGGER, Plan
from prepchecks.plans.quarantine import quarantine
from prepchecks.plans.steps import Step, column_actions, column_warnings, columns_read, contract_for
from prepchecks.profile import Profile
from prepchecks.report.report import Report
from prepchecks.report.results import Loss
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import emit_warnings
from prepchecks.schemas.prep_schema import PrepSchema


@dataclass(frozen=True, eq=False)
class FixResult:
    """What `fix` returns.

    Attributes:
        data: The repaired table, of the kind that was given.
        plan: The repairs, to replay on new data.
        report: What each rule found, on the table as that rule met it.
        schema: A schema that `data` passes: the given one without the dropped columns, with
            the added ones, and with learned bounds frozen to numbers.
    """

    data: Any = field(repr=False)
    plan: Plan
    report: Report = field(repr=False)
    schema: Any = field(repr=False)
    _dropped_rows: Any = field(repr=False)
    _header: Any = field(repr=False)

    @cached_property
    def dropped_rows(self) -> Any:
        """The rows that were dropped, as they came in, with a `drop_reason` column."""
        if self._header is None:
            return self._dropped_rows
        return quarantine(open_table(self._header), ())  # no row was dropped


def fix(data: Any, schema: Any, *, by: Any = None) -> FixResult:
    """Repair the data by each failing rule's action. The input is never changed.

    Args:
        data: The frame, or a series for a `SeriesSchema`.
        schema: Any Pandera schema or model.
        by: For the plan's gate, the column that tells the table's batches apart, or a time column
            and a period, as in `"created:day"`. It changes no repair.

    Raises:
        pandera.errors.SchemaErrors: A check that has no action still fails after the repairs.
        PrepchecksError: No feature or no row would be left, or the rules cannot run on the data.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60], "b": [None] * 5 + [1]})
    >>> result = prep.fix(table, prep.build_schema(prep.max_nan_share(), prep.iqr_bounds()))
    >>> result.data.to_dict("list")
    {'a': [1, 2, 3, 4, 5, 8]}
    """
    layout = Layout(schema)
    prepared = prepare_table(data, layout, postpone=cleaned_first)
    batches = None if by is None else By.read(by, prepared.source.columns)
    rules = [placed for placed, _ in prepared.placed]
    if by is None:  # the sample of the gate, which has more rows if few columns are kept
        prepared.profile.expect_sample(sample_size(len(prepared.source.columns) // 4))
    progress = run_stages(
        prepared.profile,
        rules,
        frozenset(layout.protected),
        list(map(_schema_finding, prepared.waiting)),
    )
    for action in (finding.repair for finding in progress.repaired if finding.repair):
        for label in action.adds:
            if label in prepared.source.columns:  # dropped or not, new data will have it too
                raise name_taken(action, label)
    table = progress.output.table
    sites = [sites for _, sites in prepared.placed]
    result_schema = frozen_schema(
        layout,
        list(zip(sites, progress.judged, settled_columns(progress, rules), strict=True)),
        prepared.source.columns,
        table.columns,
        _retyped(layout, prepared, progress),
    )
    repaired = prepared.edits.fill(table.export())
    _verify(result_schema, repaired, progress.output, _unrepaired(layout, prepared, progress))
    if prepared.edits.last is not None:
        result_schema = sparing_defaults(result_schema, repaired)
    if not layout.series and library_of(result_schema) == "pandas":
        result_schema = PrepSchema.adopt(result_schema)
    steps = [Step.of(finding) for finding in progress.repaired]
    contract = contract_for(layout, prepared.source.columns, steps, layout.target)
    hidden = _hidden_failures(contract, progress)
    report = _report(layout, prepared, progress, hidden)
    emit_warnings(report.findings)
    plan = _plan(layout, prepared, progress, steps, contract, hidden, batches)
    _log(plan, report)
    if progress.profile.n_rows == prepared.profile.n_rows:
        return FixResult(repaired, plan, report, result_schema, None, header_of(prepared.data))
    return FixResult(
        repaired, plan, report, result_schema, quarantine(prepared.source, plan.steps), None
    )


def _hidden_failures(contract: Contract, progress: Progress) -> list[Finding]:
    """A warning for each of the schema's own checks that passes only because of a cap or blank."""
    rules = {
        f.column: f.rule
        for f in progress.repaired
        if f.repair and f.repair.bounds and f.repair.writes and f.status == "failed"
    }
    left = {label: rule for label, rule in rules.items() if label in progress.output.table.columns}
    found = contract.cells.of_columns().findings(progress.cleaned.table, left) if left else []
    remedy = "the repair by {} hides that, and the gate will fail such a batch"
    return [
        replace(finding, status="warned", remedy=remedy.format(left[finding.column]))
        for finding in found
        if finding.status == "failed" and finding.column in left
    ]


def _history(
    prepared: PreparedTable, progress: Progress, labels: list[Label], by: By | None
) -> DeferredHistory:
    """What the gate is to know of these columns."""
    cleaned = progress.cleaned
    # A forbidden column is still there if its rule only warns.
    warned = (f for judged in progress.judged for f in judged if f.status == "warned")
    private = {finding.column for finding in warned if finding.source.makes_private}
    if by is None:
        others = [label for label in cleaned.table.columns if label in progress.protected]
        return DeferredHistory(TrainingRows.of(cleaned, labels, others), private)
    filtered = by.column not in prepared.profile.table.columns
    keys = Profile(prepared.source) if filtered else prepared.profile
    return DeferredHistory(learn_by(cleaned, labels, by, keys), private)


def _plan(
    layout: Layout,
    prepared: PreparedTable,
    progress: Progress,
    steps: list[Step],
    contract: Contract,
    hidden: list[Finding],
    by: By | None,
) -> Plan:
    columns = progress.output.table.columns
    kept = {c: column.kind for c, column in columns.items() if c not in progress.protected}
    cleaned = progress.cleaned.table.columns
    needed = columns_read(column_actions(steps)) if progress.sources else {}
    sources = {c: cleaned[c].kind for c in needed if c in cleaned and c not in columns}
    return Plan(
        (*(Step.of(_schema_finding(action)) for action in prepared.actions), *steps),
        kept,
        _history(prepared, progress, [c for c in (*kept, *sources) if c in cleaned], by),
        layout.target,
        layout.protected,
        column_warnings(finding for judged in (*progress.judged, hidden) for finding in judged),
        prepared.edits.without_adding(layout.target),
        sources,
        contract,
    )


def _log(plan: Plan, report: Report) -> None:
    if LOGGER.isEnabledFor(logging.INFO):
        for finding in report.findings:
            if finding.action:
                LOGGER.info("%s: %s", finding.rule, finding.message)
        LOGGER.info("made %r", plan)


def _schema_finding(action: Action) -> Finding:
    """The finding for a column that the schema itself converts or filters out."""
    if action.conversion:
        text = f"converted to {action.conversion[0]}, as the schema says"
        return Finding("coerce", action.column, "passed", statement=text, repair=action)
    text = 'not declared, and the schema has strict="filter"'
    return Finding(
        "strict", action.column, "failed", action=action.name, statement=text, repair=action
    )


def _retyped(layout: Layout, prepared: PreparedTable, progress: Progress) -> dict[Any, Any]:
    """The new dtype of each column in which a repair had to change it."""
    if layout.native is None:
        return {}
    before, after = prepared.profile.table.columns, progress.profile.table.columns
    edited: set[Any] = set()
    for action in (found.repair for found in progress.repaired if found.repair):
        if action.conversion:  # back to what the schema declares
            edited.discard(action.column)
        elif not action.keeps_dtype:
            edited.update(action.writes)
    dtypes = {c: after[c].stored().engine_dtype for c in edited & after.keys()}
    changed = {c: new for c, new in dtypes.items() if new != before[c].stored().engine_dtype}
    # A schema cannot name another library's dtype, so it stops asking for one.
    in_pandas = engine_of(prepared.data) in ("pandas", "dask")
    return changed if in_pandas or for_polars(layout.schema) else dict.fromkeys(changed)


def _unrepaired(layout: Layout, prepared: PreparedTable, progress: Progress) -> list[SchemaError]:
    """The failures of the rules that have no action and are left out of the result's schema."""
    errors, left = [], {None, *progress.profile.table.columns}
    for (placed, sites), findings in zip(prepared.placed, progress.judged, strict=True):
        if not placed.rule.repairs and placed.rule.freeze(findings) is None:
            errors += schema_errors(
                layout, sites, [f for f in findings if f.column in left], prepared.data
            )
    return errors


def _verify(result_schema: Any, repaired: Any, profile: Profile, errors: list[SchemaError]) -> None:
    """Keep the promise that the data passes the result's schema, or raise what it fails."""
    layout = Layout(result_schema)
    errors += native_errors(layout, repaired)
    on_index = [(part, index.profile) for part, index in prepare_index(repaired, layout)]
    for part, judged in [(layout, profile), *on_index]:
        for placed, sites in part.place(judged.table.columns):
            if not placed.rule.raise_warning:
                errors += schema_errors(part, sites, placed.failures(judged), repaired)
    if errors:
        raise combined(result_schema, errors, repaired)


def _report(
    layout: Layout, prepared: PreparedTable, progress: Progress, hidden: list[Finding]
) -> Report:
    filtered = [_schema_finding(a) for a in prepared.actions if a.drops]
    findings = list(filtered)
    findings += [finding for judged in (*progress.judged, hidden) for finding in judged]
    shape = (prepared.profile.n_rows, len(prepared.source.columns))
    losses = {"strict": Loss("strict", len(filtered), 0)} if filtered else {}
    for loss in progress.losses:
        _, columns, rows = losses.get(loss.rule, Loss(loss.rule, 0, 0))
        losses[loss.rule] = Loss(loss.rule, columns + loss.columns, rows + loss.rows)
    given = prepared.given.columns
    output = progress.output
    gaps = output.missing(prepared.edits.defaulted(output.table.columns))
    return Report(
        tuple(findings),
        shape,
        tuple(losses.values()),
        layout.excluded,
        supplied=tuple(c for c in prepared.edits.added if c not in given and not layout.series),
        defaulted=tuple(label for label in output.table.columns if gaps.get(label)),
    )
