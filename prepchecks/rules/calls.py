"""A rule written as the call that makes it."""

import dataclasses
from typing import Any

from prepchecks.labels import as_label
from prepchecks.rules.base import Rule

COMMON_OPTIONS = {field.name for field in dataclasses.fields(Rule)}


def parameters(rule: Rule) -> dict[str, Any]:
    """A rule's parameters as plain values, its own before the common ones."""
    names = [field.name for field in dataclasses.fields(rule) if field.name != "raise_warning"]
    names.sort(key=lambda name: (name in COMMON_OPTIONS, _keyword_only(rule, name)))
    return {name: _plain(getattr(rule, name)) for name in names}


def _keyword_only(rule: Rule, name: str) -> bool:
    return name not in getattr(rule, "__match_args__", ())


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value] or None
    return as_label(value)


def describe(rule: Rule) -> str:
    """The call that makes the rule, with its first parameter and those off their defaults."""
    known = vars(rule)  # Pandera asks a dozen times for each failure
    if "_description" not in known:
        defaults = {field.name: field.default for field in dataclasses.fields(rule)}
        shown = [
            f"{name}={value!r}" if len(repr(value)) <= 60 else f"{name}=..."
            for at, (name, value) in enumerate(parameters(rule).items())
            if value is not None
            and (name == "columns" or name not in COMMON_OPTIONS)
            and (at == 0 or value != defaults[name])
        ]
        known["_description"] = f"{rule.name}({', '.join(shown)})"
    return str(known["_description"])
