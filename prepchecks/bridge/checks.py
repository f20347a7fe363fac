"""A rule as a Pandera check.

Pandera does not document subclassing `Check`. We do it to replace `__call__`, because a check
function can return only one verdict for each row, and a rule has one for each column.
"""

import dataclasses
import re
from collections.abc import Callable
from typing import Any

import pandas as pd
from pandera.api.base.checks import CheckResult
from pandera.api.checks import Check
lazy import ibis
lazy import narwhals.stable.v1 as narwhals
lazy import polars as pl
lazy import pyarrow

from prepchecks.bridge.call_context import Call, current_call, native
from prepchecks.bridge.errors import failure_cases
from prepchecks.bridge.file_parameters import for_saving
from prepchecks.engines import engine_of, open_table
from prepchecks.labels import Label, as_label
from prepchecks.rules.base import Rule
from prepchecks.rules.calls import describe, parameters
from prepchecks.rules.judging import Placed, emit_warnings, start_profile

CHECK_OPTIONS = ("n_failure_cases", "title", "description")


def _judged_by_rule(_: object) -> bool:
    raise NotImplementedError  # Pandera compares checks by this function's bytecode, only


def _fixed(read: Callable[[RuleCheck], Any]) -> Any:
    """An attribute that follows from the rule, whatever Pandera's loaders assign to it."""
    return property(read, lambda self, value: None)


class RuleCheck(Check):
    """A Pandera check that runs one rule."""

    def __init__(self, rule: Rule, **options: Any) -> None:
        self.rule = rule
        super().__init__(_judged_by_rule, raise_warning=rule.raise_warning, **options)

    name = _fixed(lambda self: self.rule.name)
    ignore_na = _fixed(lambda self: False)
    error = _fixed(lambda self: describe(self.rule))
    statistics = _fixed(
        lambda self: {k: for_saving(k, v) for k, v in parameters(self.rule).items()}
    )

    @property
    def raise_warning(self) -> bool:
        """Whether the rule warns and does not repair."""
        return self.rule.raise_warning

    @raise_warning.setter
    def raise_warning(self, value: bool) -> None:
        if value is not self.rule.raise_warning:
            self.rule = dataclasses.replace(self.rule, raise_warning=value)

    def with_rule(self, rule: Rule) -> RuleCheck:
        """The same check, running another rule."""
        return RuleCheck(rule, **{name: getattr(self, name) for name in CHECK_OPTIONS})

    def __call__(self, check_obj: Any, column: Any = None) -> CheckResult:
        """Judge the frame, or one of its columns; Pandera gives a column check the whole frame."""
        call = current_call()
        try:
            return self._judge(check_obj, column, call)
        except Exception:
            call.raise_instead_of_dropping()
            raise

    def _judge(self, check_obj: Any, column: Any, call: Call) -> CheckResult:
        rule = self.rule
        if call.on_partition:
            rule.give_up(
                "Pandera hands a check one Dask partition at a time, and this rule judges the "
                "whole table; put it in prepchecks.build_schema(...), or use audit or fix"
            )
        data = native(check_obj)
        if column is not None and engine_of(call.frame) in ("arrow", "ibis"):
            data = call.frame
        attached = _columns_meant(data, column)
        only = None if rule.across_columns or not attached else {*attached, *rule.mentioned()}
        table = open_table(data, only)
        placed = Placed(rule, tuple(table.columns) if isinstance(data, pd.Series) else attached)
        findings = placed.judge(start_profile(table, [placed]), brief=True)
        failing = "warned" if rule.raise_warning else "failed"  # Pandera gives these warnings
        if not rule.raise_warning:
            emit_warnings(findings)
        failures = [finding for finding in findings if finding.status == failing]
        if failures and call.dropping and not rule.raise_warning:
            rule.give_up(f"{failures[0].message} (drop_invalid_rows cannot repair this; use fix)")
        cases = failure_cases(failures, self.n_failure_cases) if failures else None
        result: tuple[Any, Any, Any] = not failures, not failures, cases
        messages = [] if cases is None else [*cases["failure_case"]]
        if engine_of(data) == "polars":
            result = _for_polars(messages)
        elif engine_of(data) in ("arrow", "ibis"):
            result = _for_arrow(messages, as_ibis=engine_of(data) == "ibis")
            if engine_of(data) == "ibis" and not call.through_narwhals:
                result = result[0], ibis.literal(not messages), result[2]
        if call.through_narwhals:
            result = _for_narwhals(*result)
        return CheckResult(result[0], result[1], check_obj, result[2])


def _for_polars(messages: list[str]) -> tuple[Any, Any, Any]:
    """A check's output, verdict and failure cases, as Pandera's Polars backend wants them."""
    verdict = pl.Series("check_output", [not messages] * max(len(messages), 1)).to_frame()
    cases = pl.Series("failure_case", messages, dtype=pl.String).to_frame()
    return verdict.lazy(), verdict.head(1).lazy(), cases.lazy()


def _for_arrow(messages: list[str], *, as_ibis: bool) -> tuple[Any, Any, Any]:
    """The same three as Arrow tables, or as Ibis tables."""
    verdict = pyarrow.table({"check_output": [not messages] * max(len(messages), 1)})
    cases = pyarrow.table({"failure_case": pyarrow.array(messages, pyarrow.string())})
    wrap: Any = ibis.memtable if as_ibis else pyarrow.table
    return wrap(verdict), wrap(verdict[:1]), wrap(cases)


def _for_narwhals(output: Any, passed: Any, cases: Any) -> tuple[Any, Any, Any]:
    """Pandera's narwhals backend wants all three as its own frames."""
    wrap = narwhals.from_native
    if isinstance(passed, bool):
        output = pd.DataFrame({"check_output": [passed] * (1 if passed else len(cases))})
        passed, cases = output[:1], None if passed else cases[["failure_case"]]
    return wrap(output), wrap(passed), None if cases is None else wrap(cases)


def _columns_meant(data: Any, column: Any) -> tuple[Label, ...] | None:
    """The columns of a column check. Except for pandas, Pandera passes a pattern on as it is."""
    if column is None:
        return None
    if engine_of(data) != "pandas" and column.startswith("^") and column.endswith("$"):
        if engine_of(data) == "polars":
            return tuple(data.select(column).collect_schema())
        names = data.column_names if engine_of(data) == "arrow" else data.columns
        return tuple(name for name in names if re.search(column, name))
    return (as_label(column),)
