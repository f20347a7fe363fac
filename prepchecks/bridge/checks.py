"""Rules as Pandera checks.

This module relies on two undocumented parts of Pandera: subclassing `Check` with
our own `__call__`, and `Check.REGISTERED_CUSTOM_CHECKS`. The documented `register_check_method`
does not pickle, and cannot say which column failed.
"""

import dataclasses
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
import yaml
from pandera.api.base.checks import CheckResult
from pandera.api.checks import Check
lazy import narwhals.stable.v1 as narwhals

from prepchecks.bridge.call_context import Call, current_call, native
from prepchecks.engines import engine_of, open_table
from prepchecks.errors import ParameterError
from prepchecks.labels import Label, as_label, suggest
from prepchecks.rules.base import Rule
from prepchecks.rules.bounds.fixed import WithinBounds
from prepchecks.rules.calls import COMMON_OPTIONS, describe, parameters
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import Placed, emit_warnings, start_profile
lazy from prepchecks.engines.polars import check_result

RULES: dict[str, type[Rule]] = {}
"""Every registered rule by name."""

_CHECK_OPTIONS = ("n_failure_cases", "title", "description")
# Gaps are what most of these rules are about, and files find a check by its name.
_IGNORED_OPTIONS = ("ignore_na", "name", "error")
# Pandera adds to these for each failing column, which takes longer on an index of pandas' strings.
_CASE_FIELDS = pd.Index(["column", "failure_case", "index"], dtype=object)


def _judged_by_rule(_: object) -> bool:
    raise NotImplementedError  # Pandera compares checks by this function's bytecode, only


def _switched_off(_: object) -> bool:
    return True


def is_switched_off(check: Check) -> bool:
    """Whether the check stands for a rule that was given as `False`."""
    return check.name in RULES and not isinstance(check, RuleCheck)


@dataclasses.dataclass
class FieldOptions:
    """A rule's parameters as a model's `Field` was given them; see `schemas/model_fields.py`."""

    given: dict[str, Any]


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
    statistics = _fixed(lambda self: {k: _guarded(k, v) for k, v in parameters(self.rule).items()})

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
        return RuleCheck(rule, **{name: getattr(self, name) for name in _CHECK_OPTIONS})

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
        cases = self.failure_cases(failures) if failures else None
        result: tuple[Any, Any, Any] = not failures, not failures, cases
        if engine_of(data) == "polars":
            result = check_result([] if cases is None else [*cases["failure_case"]])
        if call.through_narwhals:
            result = _for_narwhals(*result)
        return CheckResult(result[0], result[1], check_obj, result[2])

    def failure_cases(self, failures: Sequence[Finding]) -> pd.DataFrame:
        """Pandera's table of failure cases, one for each finding."""
        failures = failures[: self.n_failure_cases or None]
        cells = np.empty((len(failures), len(_CASE_FIELDS)), dtype=object)
        for row, finding in zip(cells, failures, strict=True):
            row[0], row[1] = finding.column, str(finding)
        return pd.DataFrame(cells, columns=_CASE_FIELDS.view(), dtype=object, copy=False)


def _for_narwhals(output: Any, passed: Any, cases: Any) -> tuple[Any, Any, Any]:
    """Pandera's narwhals backend wants all three as its own frames."""
    wrap = narwhals.from_native
    if isinstance(passed, bool):
        output = pd.DataFrame({"check_output": [passed] * (1 if passed else len(cases))})
        passed, cases = output[:1], None if passed else cases[["failure_case"]]
    return wrap(output), wrap(passed), None if cases is None else wrap(cases)


def _columns_meant(data: Any, column: Any) -> tuple[Label, ...] | None:
    """The columns of a column check. For Polars, Pandera passes a pattern on as it is."""
    if column is None:
        return None
    if engine_of(data) == "polars" and column.startswith("^") and column.endswith("$"):
        return tuple(data.select(column).collect_schema())
    return (as_label(column),)


class _Guarded:
    """A number that survives Pandera's files on a timedelta column.

    There Pandera saves `value` in place of each parameter that has one, and loads numbers as
    nanoseconds, which would turn a limit of 0.35 into 0. Text loads as it was saved.
    """

    @property
    def value(self) -> str:
        return repr(self)


class _Float(_Guarded, float):
    pass


class _Int(_Guarded, int):
    pass


yaml.SafeDumper.add_representer(_Float, lambda dumper, v: dumper.represent_float(float(v)))
yaml.SafeDumper.add_representer(_Int, lambda dumper, v: dumper.represent_int(int(v)))


def _guarded(name: str, value: Any) -> Any:
    guard = {float: _Float, int: _Int}.get(type(value))
    return guard(value) if guard and name not in COMMON_OPTIONS else value


def _unguarded(rule: type[Rule], value: Any) -> Any:
    if value is pd.NaT:
        return None
    if isinstance(value, pd.Timedelta) and issubclass(rule, WithinBounds):
        return value  # as a bound it is meant, and as a share the rule refuses it
    if isinstance(value, pd.Timedelta | pd.TimedeltaIndex):
        raise ParameterError(
            f"{rule.name}: Pandera read a parameter as a duration, because its column holds "
            "timedeltas; read the file with prepchecks.load_schema"
        )
    return value


def register[**P](rule: Callable[P, Rule]) -> Callable[P, RuleCheck]:
    """Make a rule class known to Pandera, and return the function that makes its checks.

    The rule then also works by name in `Field`, in `Config` and in schema files.

    >>> from dataclasses import dataclass
    >>> import pandas as pd, prepchecks as prep
    >>> @dataclass(frozen=True)
    ... class ShortNames(prep.Rule):
    ...     name = "short_names"
    ...     def judge(self, profile, scope):
    ...         for column in scope.columns:
    ...             yield self.verdict(column, len(column) > 3, f"{len(column)} letters, limit 3")
    >>> short_names = prep.register(ShortNames)
    >>> table = pd.DataFrame({"age": [1], "height": [2]})
    >>> prep.fix(table, prep.build_schema(short_names())).plan.dropped
    {'height': 'short_names'}
    """
    if not (isinstance(rule, type) and issubclass(rule, Rule) and hasattr(rule, "name")):
        raise ParameterError(f"register takes a subclass of Rule that sets `name`, got {rule!r}")
    kind: type[Rule] = rule
    earlier = RULES.get(kind.name)
    # A notebook cell that runs again defines the same class again.
    again = earlier and (earlier.__module__, earlier.__name__) == (kind.__module__, kind.__name__)
    if hasattr(Check, kind.name) and not again:
        raise ParameterError(f"a check named {kind.name!r} exists already; choose another name")
    signature = inspect.signature(kind)

    def make(*args: Any, **kwargs: Any) -> RuleCheck:
        if args and isinstance(args[0], FieldOptions):
            args, kwargs = args[1:], kwargs | args[0].given
        if len(args) == 1 and args[0] is False:  # as in Field(not_constant=False)
            return cast(
                "RuleCheck", Check(_switched_off, name=kind.name, statistics={"value": False})
            )
        options = {name: kwargs.pop(name) for name in _CHECK_OPTIONS if name in kwargs}
        kwargs = {k: _unguarded(kind, v) for k, v in kwargs.items() if k not in _IGNORED_OPTIONS}
        if len(args) == 1 and args[0] is True:  # as in Field(not_constant=True)
            args = ()
        for name in kwargs.keys() - signature.parameters.keys():
            hint = suggest(name, signature.parameters)
            raise ParameterError(f"{kind.name}: there is no option {name!r}{hint}")
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise ParameterError(f"{kind.name}: {error}") from None
        return RuleCheck(kind(*(_unguarded(kind, arg) for arg in args), **kwargs), **options)

    make.__name__ = make.__qualname__ = kind.name
    make.__doc__ = re.sub(r"(?m)^(\s*)Attributes:$", r"\1Args:", kind.__doc__ or "")
    make.__signature__ = signature.replace(return_annotation="RuleCheck")  # type: ignore[attr-defined]
    RULES[kind.name] = kind
    Check.REGISTERED_CUSTOM_CHECKS[kind.name] = make
    return make
