"""How the decisions of two plans differ. Their measurements and reasons may differ freely."""

import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from prepchecks.actions import Action
from prepchecks.labels import Label, show, show_some
from prepchecks.plans.plan import Plan
from prepchecks.plans.steps import Step
from prepchecks.wording import number

# The last digits of a float depend on the machine's arithmetic.
_ROUNDING = 1e-12
# Checksums only recognise the rows that an action names by position.
_NO_SETTINGS = ("column", "checksums")


class _Fate(NamedTuple):
    """What a plan does with one column, or with the whole table."""

    outcome: str
    steps: list[Step]

    def text(self, digits: Callable[[Any], str]) -> str:
        edits = [step for step in self.steps if not step.action.drops]
        calls = (f"{_call(step.action, digits)} by {show(step.rule)}" for step in edits)
        return ", ".join(filter(None, [self.outcome, *calls]))


def differences(old: Plan, new: Plan, tolerance: float) -> list[list[str]]:
    """For each change: the old decision after `-`, the new one after `+`, and then its reasons."""
    before, after = _fates(old), _fates(new)
    changes = []
    for label in {**before, **after}:
        was, now = before.get(label), after.get(label)
        digits: Callable[[Any], str] = number
        if was and now:
            was, now = _less_common_steps(was, now, tolerance)
            if was.outcome == now.outcome and not was.steps and not now.steps:
                continue
            if was.text(number) == now.text(number):
                digits = repr
        name = "(table)" if label is None else show(label)
        sides = [(sign, fate) for sign, fate in (("-", was), ("+", now)) if fate]
        lines = [f"{sign} {name}: {fate.text(digits)}" for sign, fate in sides]
        reasons = [step.text for step in (now.steps if now else ())]
        changes.append(lines + [f"    {show(reason)}" for reason in reasons])
    return changes + _reordering(old, new)


def _fates(plan: Plan) -> dict[Label, _Fate]:
    dropped = plan.dropped
    unused = dropped.keys() - plan.sources.keys()
    outcomes = {label: f"kept as {kind.value}" for label, kind in plan.kept.items()}
    outcomes |= {label: f"dropped by {show(rule)}" for label, rule in dropped.items()}
    outcomes |= {c: "the target" if c == plan.target else "excluded" for c in plan.protected}
    fates = {label: _Fate(outcome, []) for label, outcome in outcomes.items()}
    for step in plan.steps:
        action = step.action
        # Edits to the cells of a column that is then dropped do not reach the output.
        if not (action.writes and unused.issuperset(action.writes)):
            fates.setdefault(action.column, _Fate("", [])).steps.append(step)
    return fates


def _less_common_steps(was: _Fate, now: _Fate, tolerance: float) -> tuple[_Fate, _Fate]:
    """Both fates without the steps that they begin or end with alike."""
    old, new = list(was.steps), list(now.steps)
    for end in (0, -1):
        while old and new and _same_step(old[end], new[end], tolerance):
            del old[end], new[end]
    return _Fate(was.outcome, old), _Fate(now.outcome, new)


def _reordering(old: Plan, new: Plan) -> list[list[str]]:
    """A model reads its features by position, so their order is a decision too."""
    was, now = [c for c in old.kept if c in new.kept], [c for c in new.kept if c in old.kept]
    if was == now:
        return []
    at = next(at for at, label in enumerate(was) if label != now[at])
    lead = "(order): ..., " if at else "(order): "
    return [[f"- {lead}{show_some(was[at:])}", f"+ {lead}{show_some(now[at:])}"]]


def _settings(action: Action) -> dict[str, Any]:
    names = [field.name for field in fields(action) if field.name not in _NO_SETTINGS]
    return {name: getattr(action, name) for name in names}


def _call(action: Action, digits: Callable[[Any], str]) -> str:
    def written(value: Any) -> str:
        if isinstance(value, int | float):
            return digits(value)
        return repr(value) if digits is repr else reprlib.repr(value)

    shown = [f"{k}={written(v)}" for k, v in _settings(action).items() if v not in (None, {})]
    return f"{action.name}({', '.join(shown)})"


def _same_step(old: Step, new: Step, tolerance: float) -> bool:
    alike = (old.rule, old.action.name) == (new.rule, new.action.name)
    slack = _slack(old.action, tolerance)
    return alike and _close(_settings(old.action), _settings(new.action), slack)


def _slack(action: Action, tolerance: float) -> float:
    """How far a bound may move. Going by its own size would pin a bound that lies near zero."""
    if action.bounds is None:
        return 0
    sides = [side for side in action.bounds if math.isfinite(side)]
    scale = sides[1] - sides[0] if len(sides) == 2 else sum(map(abs, sides))
    return (tolerance + _ROUNDING) * scale


def _close(old: Any, new: Any, slack: float) -> bool:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return old.keys() == new.keys() and all(_close(old[k], new[k], slack) for k in old)
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return len(old) == len(new) and all(map(_close, old, new, [slack] * len(old), strict=True))
    if isinstance(old, int) and isinstance(new, int):
        return abs(old - new) <= slack
    if isinstance(old, int | float) and isinstance(new, int | float):
        return math.isclose(old, new, rel_tol=_ROUNDING, abs_tol=slack)
    return bool(old == new)
