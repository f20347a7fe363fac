"""The checks of one column in a schema file, in any of the forms that people and Pandera write."""

import inspect
from typing import Any

from pandera.api.checks import Check
from pandera.pandas import Column

from prepchecks.errors import PrepchecksError
from prepchecks.labels import suggest

_COLUMN_KEYS = {*inspect.signature(Column).parameters, "dtype_options"} - {"parsers"}
_OPTIONS = {"ignore_na", "raise_warning", "n_failure_cases", "groupby", "groups"}
_OPTIONS |= {"check_name", "error", "name", "title", "description"}


def _known_checks() -> set[str]:
    names = {name for name, value in vars(Check).items() if isinstance(value, classmethod)}
    return {*names, *Check.REGISTERED_CUSTOM_CHECKS} - {"from_builtin_check_name"}


def refuse_unknown(names: Any, known: set[str], what: str) -> None:
    """Raise for the first of the names that is not known, with a hint."""
    for name in names:
        if name not in known:
            raise PrepchecksError(
                f"unknown {what} {name!r}{suggest(name, known)}; correct it, or if it is a rule "
                "of your own, import its module first"
            )


def settings(spec: dict[str, Any]) -> dict[str, Any]:
    """A column's entry without its checks."""
    return {key: value for key, value in spec.items() if key in _COLUMN_KEYS and key != "checks"}


def check_entries(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """A column's checks as a list, from any of the three forms that Pandera has written."""
    known = _known_checks()
    refuse_unknown(spec, _COLUMN_KEYS | known, "check or key")
    listed: Any = spec.get("checks") or []
    named = {key: value for key, value in spec.items() if key not in _COLUMN_KEYS}
    if isinstance(listed, dict):
        listed, named = [], {**listed, **named}
    entries = []
    for entry in [*listed, *({name: value} for name, value in named.items())]:
        if "check_name" not in (entry.get("options") or {}):
            if len(entry) != 1:
                raise PrepchecksError(f"a check has no name among its keys {list(entry)}")
            ((name, value),) = entry.items()
            given = value if isinstance(value, dict) else {} if value is None else {"value": value}
            options = {key: given[key] for key in given if key in _OPTIONS}
            options |= {**(given.get("options") or {}), "check_name": name}
            entry = {key: given[key] for key in given if key not in _OPTIONS} | {"options": options}
        refuse_unknown([entry["options"]["check_name"]], known, "check")
        refuse_unknown(entry["options"], _OPTIONS, "option")
        entries.append(entry)
    return entries
