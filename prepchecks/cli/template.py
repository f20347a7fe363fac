"""The schema file that `init` writes: the recommended rules and the file's columns, to edit."""

import dataclasses
import math
from typing import Any

import yaml

from prepchecks.bridge.registration import RULES
from prepchecks.engines.base import Kind
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.rules.base import Rule
from prepchecks.rules.calls import parameters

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
# own, Pandera's too: {dtype: Int64, nullable: true, greater_than: 0, max_nan_share: 0.1}
columns:"""


def schema_text(schema: Any, frame: Any, *, with_dtypes: bool) -> str:
    """The YAML of a schema of frame-level rules, with a line for each column of the frame."""
    lines = [_TOP]
    for check in schema.checks:
        summary = _summary(type(check.rule))
        if check.rule.raise_warning:
            summary = summary.partition("; the fix")[0].replace("Fail", "Warn of", 1) + "."
        lines += [f"  # {summary}", f"  - {_entry(check.rule)}"]
    used = {check.rule.name for check in schema.checks}
    lines.append("  # More rules, to add in the same way:")
    lines += [
        f"  #   {name}: {_summary(rule)}"
        for name, rule in RULES.items()
        if name not in used and rule.actions
    ]
    lines.append(_COLUMNS)
    for label in frame.columns:
        settings: dict[str, Any] = {"nullable": True}
        if with_dtypes and frame[label].notna().any():
            dtype = _DTYPES.get(PandasColumn.of(frame[label]).kind)
            settings = {"dtype": dtype, **settings} if dtype else settings
        lines.append(f"  {_line(label, settings)}")
    return "\n".join(lines) + "\n"


def _summary(rule: type[Rule]) -> str:
    return (rule.__doc__ or "").strip().partition("\n")[0]


def _entry(rule: Rule) -> str:
    """The rule with its first parameter, and any other that is off its default."""
    defaults = {field.name: field.default for field in dataclasses.fields(rule)}
    defaults["action"] = next(iter(rule.actions), None)
    given = {**parameters(rule), "raise_warning": rule.raise_warning}
    shown = {
        name: value
        for at, (name, value) in enumerate(given.items())
        if value is not None and (at == 0 or value != defaults[name])
    }
    return _line(rule.name, shown)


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
