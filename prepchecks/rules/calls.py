"""A rule written as the call that makes it."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from prepchecks.labels import as_label
from prepchecks.rules.base import Rule

COMMON_OPTIONS = {field.name for field in dataclasses.fields(Rule)}
_LONGEST_SHOWN = 60


def parameters(rule: Rule) -> dict[str, Any]:
    """A rule's parameters as plain values, its own before the common ones."""
    names = [field.name for field in dataclasses.fields(rule) if field.name != "raise_warning"]
    names.sort(key=lambda name: (name in COMMON_OPTIONS, _keyword_only(rule, name)))
    return {name: _plain(rule.parameter(name)) for name in names}


def _keyword_only(rule: Rule, name: str) -> bool:
    return name not in getattr(rule, "__match_args__", ())


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value] or None
    return as_label(value)


def arguments(rule: Rule, *, with_first: bool = False) -> dict[str, Any]:
    """The parameters that differ from their defaults, which is what it takes to make the rule.

    Args:
        rule: The rule.
        with_first: Whether to give the first parameter, usually the limit, even at its default.
    """
    defaults = {field.name: field.default for field in dataclasses.fields(rule) if field.init}
    if defaults["action"] == "default":
        defaults["action"] = next(iter(rule.actions), None)
    given = {}
    for at, (name, value) in enumerate(parameters(rule).items()):
        if name not in defaults or value is defaults[name] is None:
            continue
        held = getattr(rule, name)
        # An array in a user's rule compares element by element, and then counts as different.
        if (with_first and at == 0) or (held == defaults[name]) is not True:
            given[name] = held if value is None else value
    return given


def as_code(value: Any) -> str:
    """A value or a label as Python source."""
    if isinstance(value, list):
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(as_code, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, pd.Timestamp | pd.Timedelta | pd.Period | pd.Interval):
        return f"pd.{value!r}"
    return repr(value)


def as_call(name: str, given: Mapping[str, Any], write: Callable[[Any], str] = as_code) -> str:
    """A call of the function `name` with these keyword arguments."""
    return f"{name}({', '.join(f'{key}={write(value)}' for key, value in given.items())})"


def describe(rule: Rule) -> str:
    """A short call that tells the rule from others: its own arguments, and its `columns`."""
    cached = vars(rule)  # Pandera asks a dozen times for each failure
    if "_description" not in cached:
        shown = {
            name: value
            for name, value in arguments(rule, with_first=True).items()
            if value is not None and (name == "columns" or name not in COMMON_OPTIONS)
        }
        cached["_description"] = as_call(rule.name, shown, _shortened)
    return str(cached["_description"])


def _shortened(value: Any) -> str:
    return repr(value) if len(repr(value)) <= _LONGEST_SHOWN else "..."
