"""Making the batch gate from a plan."""

import json
from collections.abc import Sequence
from typing import Any

from prepchecks.actions.entries import action_entry
from prepchecks.gate.rule import (
    batch_gate,
)
from prepchecks.json_values import encode
from prepchecks.labels import Label, require_columns
from prepchecks.plans.steps import Decisions


def gate_check(plan: Decisions, false_alarm: float, margin: float, exclude: Sequence[Label]) -> Any:
    """The plan's gate. It carries all that it needs, so it survives schema files and pickle."""
    require_columns(
        exclude, {*plan.kept, *plan.sources, *plan.protected}, "batch_schema: the excluded column"
    )
    watched = {label: kind for label, kind in plan.inputs.items() if label not in exclude}
    training = [(label, kind.value, *plan.baselines[label]) for label, kind in watched.items()]
    cleaning = [
        json.dumps(encode(action_entry(step.action)))
        for step in plan.steps
        if step.action.cleans and step.action.column in watched
    ]
    return batch_gate(false_alarm, margin, training=training, cleaning=cleaning)
