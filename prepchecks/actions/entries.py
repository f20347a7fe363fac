"""An action as plain values, for a file, and back."""

from dataclasses import fields
from typing import Any

from prepchecks.actions.base import ACTIONS, Action
from prepchecks.errors import PrepchecksError


def action_entry(action: Action) -> dict[str, Any]:
    """An action as plain values."""
    given = {field.name: getattr(action, field.name) for field in fields(action)}
    return {"action": action.name, "with": given}


def read_action(entry: dict[str, Any]) -> Action:
    """The action that `action_entry` described."""
    if entry["action"] not in ACTIONS:
        raise PrepchecksError(
            f"the action {entry['action']!r} is unknown; if it is your own, import its module first"
        )
    return ACTIONS[entry["action"]](**entry["with"])
