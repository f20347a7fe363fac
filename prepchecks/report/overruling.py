"""The lines of code that overrule a finding."""

from typing import Any, NamedTuple

from prepchecks.labels import Label
from prepchecks.report.results import (
    Results,
    dropped_columns,
    is_undeclared,
)
from prepchecks.rules.base import Rule, as_labels
from prepchecks.rules.calls import arguments, as_call, as_code

# Every card repeats its rule's call, lists of columns included, which can make a page huge.
# Where a call is longer than this, the card gives only the part to add.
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
        self._short_protect = len(as_code(self._protect)) <= _LONGEST
        self._given = arguments(rule)
        # Bounds by column are statistics of other columns, and those may be private.
        self._spelt_out = (
            "by_column" not in self._given
            and _is_plain(list(self._given.values()))
            and len(self._call({})) <= _LONGEST
        )

    def by_schema(self, column: Label) -> Overrule:
        """The argument that makes all of a schema's rules leave the column alone."""
        if not self._short_protect:
            return Overrule("To leave it alone, add this to the schema's exclude", as_code(column))
        code = f"exclude={as_code([*self._protect, column])}"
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
            return Overrule(f"To overrule only this rule, {how}", as_code(column))
        if column in self._named:
            change = {"columns": [label for label in rule.named or () if label != column]}
        else:
            change = {"exclude": [*rule.excluded, column]}
        return Overrule("To overrule only this rule, write it as", self._call(change))

    def _call(self, change: dict[str, Any]) -> str:
        built_in = type(self._rule).__module__.startswith("prepchecks.")
        return as_call(f"{'prep.' if built_in else ''}{self._rule.name}", self._given | change)


def table_wide(results: Results) -> set[int]:
    """The `id` of each rule that judged all the columns it could, as a preset's rules do.

    Any other is in a `Column` or names its columns, so a schema's `exclude` cannot overrule it.
    """
    dropped = () if results.losses is None else dropped_columns(results)
    reached: dict[int, set[Label]] = {}
    for finding in results.findings:
        if (rule := finding.source) is not None:
            if id(rule) not in reached:
                reached[id(rule)] = {*dropped, *rule.excluded, *rule.protected}
            reached[id(rule)].add(finding.column)
    n_columns = results.shape[1] - sum(map(is_undeclared, results.findings))
    return {key for key, labels in reached.items() if len(labels - {None}) >= n_columns}


def _is_plain(value: Any) -> bool:
    """Whether a value can be written as code. A user's rule may hold a function, or data."""
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or type(value) in (str, int, float, bool)
