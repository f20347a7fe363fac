"""The lines that overrule a finding: in Python, or on a page of the command, for a shell."""

import json
import shlex
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from prepchecks.labels import Label, show
from prepchecks.report.results import Results, dropped_columns, is_undeclared
from prepchecks.rules.base import Rule, as_labels
from prepchecks.rules.calls import arguments, as_call, as_code

# Every card repeats its rule's call, lists of columns included, which can make a page huge.
# Where a call is longer than this, the card gives only the part to add.
_LONGEST = 240


class Overrule(NamedTuple):
    """What to do, and the code to paste there."""

    advice: str
    code: str


class Overruler(Protocol):
    """Writes the lines for one rule's findings."""

    def keep(self, column: Label) -> Overrule:
        """What stops all rules from dropping the column."""

    def exclude(self, column: Label) -> Overrule:
        """What makes all rules leave the column alone."""

    def by_rule(self, column: Label) -> Overrule | None:
        """What stops only this rule from failing the column, or with `None`, the table."""


class InShell:
    """Options to add to the command, and settings for its schema file if it was given one."""

    def __init__(self, rule: Rule, schema_file: Path | None) -> None:
        self._rule, self._schema_file = rule, schema_file

    def keep(self, column: Label) -> Overrule:
        return Overrule("To keep it, add to the command", f"--keep {_quoted(column)}")

    def exclude(self, column: Label) -> Overrule:
        return Overrule("To leave it alone, add to the command", f"--exclude {_quoted(column)}")

    def by_rule(self, column: Label) -> Overrule | None:
        if self._schema_file is None:
            return None
        where = f"{self._rule.name} in {show(self._schema_file)}"
        if column is None or self._rule.named:
            return Overrule(f"To make this only a warning, give {where}", "raise_warning: true")
        advice = f"To overrule only this rule, give {where}"
        names = json.dumps([*self._rule.excluded, column], ensure_ascii=False, default=str)
        if len(names) > _LONGEST or not names.isprintable():
            advice = f"To overrule only this rule, add to the exclude of {where}"
            return Overrule(advice, json.dumps(column, default=str))
        return Overrule(advice, f"exclude: {names}")


def _quoted(column: Label) -> str:
    """A name as one word for a POSIX shell. Control characters are spelt as escapes."""
    name = str(column)
    if name.isprintable():
        return shlex.quote(name)
    plain = (c if c.isprintable() and c not in "'\\!" else _octal(c) for c in name)
    return f"$'{''.join(plain)}'"


def _octal(character: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in character.encode(errors="backslashreplace"))


class InPython:
    """Arguments for a schema's builder, and calls of the rule."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._named = rule, set(rule.named or ())
        self._lists = {"exclude": list(as_labels(rule.protect)), "keep": list(rule.kept)}
        self._long = {key for key, held in self._lists.items() if len(as_code(held)) > _LONGEST}
        self._given = arguments(rule)
        # Bounds by column are statistics of other columns, and those may be private.
        self._spelt_out = (
            "by_column" not in self._given
            and _is_plain(list(self._given.values()))
            and len(self._call({})) <= _LONGEST
        )

    def keep(self, column: Label) -> Overrule:
        return self._argument("To keep it", "keep", column)

    def exclude(self, column: Label) -> Overrule:
        return self._argument("To leave it alone", "exclude", column)

    def _argument(self, purpose: str, key: str, column: Label) -> Overrule:
        if key in self._long:
            return Overrule(f"{purpose}, add this to the schema's {key}", as_code(column))
        code = f"{key}={as_code([*self._lists[key], column])}"
        return Overrule(f"{purpose}, build the schema with", code)

    def by_rule(self, column: Label) -> Overrule:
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
