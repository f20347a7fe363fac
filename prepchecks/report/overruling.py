"""The lines of code that overrule a finding."""

import dataclasses
import math
from typing import Any, NamedTuple

import pandas as pd

from prepchecks.actions import DropColumn
from prepchecks.labels import Label
from prepchecks.report.report import Report
from prepchecks.rules.base import Rule, as_labels
from prepchecks.rules.calls import parameters
from prepchecks.schemas import catalog

# A line repeats the rule's lists of columns, and a page repeats the line for each column.
# Past this length, the line is only the part to add.
_LONGEST = 240


class Overrule(NamedTuple):
    """What to do, and the code to paste there."""

    advice: str
    code: str


class Overruler:
    """Writes the lines for one rule's findings."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._named = rule, set(rule.named or ())
        self._protect = list(as_labels(rule.protect))
        self._short_protect = len(_code(self._protect)) <= _LONGEST
        self._given = _off_default(rule)
        # Bounds by column are statistics of other columns, and those may be private.
        self._spelt_out = (
            "by_column" not in self._given
            and _is_plain(list(self._given.values()))
            and len(self._call({})) <= _LONGEST
        )

    def by_schema(self, column: Label) -> Overrule:
        """The argument that makes all of a schema's rules leave the column alone."""
        if not self._short_protect:
            return Overrule("To leave it alone, add this to the schema's exclude", _code(column))
        code = f"exclude={_code([*self._protect, column])}"
        return Overrule("To leave it alone, build the schema with", code)

    def by_rule(self, column: Label) -> Overrule:
        """The call of the rule that no longer fails this column, or with `None`, the table."""
        rule = self._rule
        if column is None or self._named == {column}:
            if not self._spelt_out:
                return Overrule("To make this only a warning, give the rule", "raise_warning=True")
            call = self._call({"raise_warning": True})
            return Overrule("To make this only a warning, write the rule as", call)
        if not self._spelt_out:
            how = "take this out of its columns" if column in self._named else "add to its exclude"
            return Overrule(f"To overrule only this rule, {how}", _code(column))
        if column in self._named:
            change = {"columns": [label for label in rule.named or () if label != column]}
        else:
            change = {"exclude": [*rule.excluded, column]}
        return Overrule("To overrule only this rule, write it as", self._call(change))

    def _call(self, change: dict[str, Any]) -> str:
        name = self._rule.name
        given = ", ".join(f"{key}={_code(value)}" for key, value in (self._given | change).items())
        return f"{'prep.' if hasattr(catalog, name) else ''}{name}({given})"


def table_wide(report: Report) -> set[int]:
    """The `id` of each rule that judged all the columns it could, as a preset's rules do.

    Any other sits in a `Column` or names its columns, and a schema's `exclude` does not lift it.
    """
    dropped = {f.column for f in report.findings if isinstance(f.repair, DropColumn)}
    filtered = sum(loss.columns for loss in report.losses or () if loss.rule == "strict")
    reached: dict[int, set[Label]] = {}
    for finding in report.findings:
        if (rule := finding.source) is not None:
            if id(rule) not in reached:
                gone = () if report.losses is None else dropped
                reached[id(rule)] = {*gone, *rule.excluded, *rule.protected}
            reached[id(rule)].add(finding.column)
    n_columns = report.shape[1] - filtered
    return {key for key, labels in reached.items() if len(labels - {None}) >= n_columns}


def _off_default(rule: Rule) -> dict[str, Any]:
    """The parameters that it takes to make the rule again."""
    defaults = {field.name: field.default for field in dataclasses.fields(rule) if field.init}
    if defaults["action"] == "default":
        defaults["action"] = next(iter(rule.actions), None)
    given = {}
    for name, value in parameters(rule).items():
        held, default = getattr(rule, name), defaults.get(name)
        if name in defaults and (held == default) is not True and not (value is default is None):
            given[name] = held if value is None else value
    return given


def _is_plain(value: Any) -> bool:
    """Whether a value can be written as code. A user's rule may hold a function, or data."""
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or type(value) in (str, int, float, bool)


def _code(value: Any) -> str:
    """A value or a label as Python source."""
    if isinstance(value, list):
        return f"[{', '.join(map(_code, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_code, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, pd.Timestamp | pd.Timedelta | pd.Period | pd.Interval):
        return f"pd.{value!r}"
    return repr(value)
