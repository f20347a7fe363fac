"""The schema file that `init` writes: the recommended rules and the file's columns, to edit."""

import math
import operator
from typing import Any

import yaml

from prepchecks.bridge.registration import RULES
from prepchecks.engines import open_table
from prepchecks.engines.base import Kind
from prepchecks.engines.tables import Part
from prepchecks.labels import Label
from prepchecks.rules.base import Rule
from prepchecks.rules.calls import arguments

# Types that allow gaps, because the next file may have some.
_DTYPES = {Kind.BOOLEAN: "boolean", Kind.INTEGER: "Int64", Kind.FLOAT: "float64", Kind.TEXT: "str"}
_TOP = """\
# A prepchecks schema. Edit it, then pass it to check or fix with --schema.
#
# Every rule also takes `columns` and `exclude` (lists of names), `raise_warning: true` to only
# warn, and `action: null` to fail without a repair. No rule changes `target` or `protect`.
checks:"""
_COLUMNS = """
# Each of these columns has to be there, and is read as its dtype. A column can have checks of its
# own, Pandera's too: {dtype: Int64, nullable: true, greater_than: 0}
columns:"""


def schema_text(schema: Any, frame: Any, *, with_dtypes: bool) -> str:
    """The YAML of a schema of frame-level rules, with a line for each column of the frame."""
    lines = [_TOP]
    for check in schema.checks:
        rule = check.rule
        summary = f"Warn of {rule.warns_of}." if rule.raise_warning else _summary(type(rule))
        lines += [f"  # {summary}", f"  - {_entry(rule)}"]
    used = {check.rule.name for check in schema.checks}
    lines.append("  # More rules, to add in the same way:")
    lines += [
        f"  #   {name}: {_summary(rule)}"
        for name, rule in RULES.items()
        if name not in used and rule.actions
    ]
    lines.append(_COLUMNS)
    table = open_table(frame)
    filled = table.reduce(_filled, operator.or_) if with_dtypes else set()
    for label, column in table.columns.items():
        settings: dict[str, Any] = {"nullable": True}
        if label in filled:
            dtype = _DTYPES.get(column.kind)
            settings = {"dtype": dtype, **settings} if dtype else settings
        lines.append(f"  {_line(label, settings)}")
    return "\n".join(lines) + "\n"


def _filled(part: Part) -> set[Label]:
    return {label for label, column in part.columns.items() if not column.missing().all()}


def _summary(rule: type[Rule]) -> str:
    return (rule.__doc__ or "").strip().partition("\n")[0]


def _entry(rule: Rule) -> str:
    """The rule with its first parameter, and any other that differs from its default."""
    warning = {"raise_warning": True} if rule.raise_warning else {}
    return _line(rule.name, arguments(rule, with_first=True) | warning)


def _line(key: object, value: dict[str, Any]) -> str:
    return f"{_inline(key)}: {_inline(value)}"


def _inline(value: object) -> str:
    """A value as YAML on one line. Control characters come out as escapes."""
    plain = not isinstance(value, str) or value.isprintable()
    text = yaml.safe_dump(
        [value],
        default_flow_style=True,
        default_style=None if plain else '"',
        allow_unicode=True,
        sort_keys=False,
        width=math.inf,
    )
    return text.strip()[1:-1]
