"""The rows that a plan drops, as they came in, each with its reason."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from prepchecks.actions import Action, apply_actions
from prepchecks.actions.applying import across_partitions
from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part, Table
from prepchecks.plans.steps import Step

REASON = "drop_reason"


def quarantine(table: Table, steps: Sequence[Step]) -> Any:
    """A frame of the rows that these steps drop, with a last column that says why."""
    label = REASON
    while label in table.columns:
        label += "_"
    last = max((at for at, step in enumerate(steps) if step.action.drops_rows), default=-1)
    table, actions = across_partitions(table, [step.action for step in steps[: last + 1]])
    ready = [replace(step, action=action) for step, action in zip(steps, actions, strict=False)]
    return table.export(partial(_dropped, ready, label))


def _dropped(steps: Sequence[Step], label: str, part: Part) -> Any:
    rules = {id(step.action): step.rule for step in steps}
    reasons: dict[int, str] = {}

    def record(action: Action, rows: Array) -> None:
        reason = f"{rules[id(action)]}: {action.reason()}"
        reasons.update((row, reason) for row in rows.tolist() if row not in reasons)

    apply_actions([step.action for step in steps], part, record)
    rows = sorted(reasons)
    return part.source.extract(np.array(rows, dtype=np.intp), label, [reasons[row] for row in rows])
