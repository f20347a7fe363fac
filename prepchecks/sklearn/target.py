"""Making `y` the target of a schema for the length of one fit."""

import itertools
from collections.abc import Collection
from typing import Any

import pandas as pd

from prepchecks.bridge.errors import combined
from prepchecks.bridge.extra_columns import frame_checks, with_last_column, with_undeclared_target
from prepchecks.bridge.layout import Layout, protect
from prepchecks.bridge.native_checks import native_errors
from prepchecks.fixer import FixResult, fix
from prepchecks.labels import Label, counted, show_some
from prepchecks.sklearn.containers import InputError, as_target, labels_of, with_column
from prepchecks.sklearn.parameters import named_rules


def requires_y(layout: Layout) -> bool:
    """Whether the schema cannot be fitted without `y`."""
    rules = named_rules(layout.schema).values()
    return layout.target is not None or any(rule.needs_target for rule in rules)


def fix_with_target(frame: Any, y: Any, layout: Layout) -> FixResult:
    """`fix`, with `y` as one more column and as the target of every rule."""
    labels = labels_of(frame)
    _check_named_targets(layout, labels)
    values = _target_values(y, len(frame), layout)
    if values is None:
        return fix(frame, layout.schema)
    label = layout.target
    if label is None:
        label = _free_label(labels, getattr(frame.columns, "nlevels", 1), values.name, layout)
    known = layout.target is not None or label in layout.columns
    schema = layout.schema if known else with_undeclared_target(layout.schema, labels, label)
    schema = with_last_column(schema, label)
    schema = protect(schema, label, [label, *layout.protected])
    result = fix(with_column(frame, label, values), schema)
    if not known and (checks := frame_checks(layout.schema)) is not None:
        repaired = result.plan.apply(frame)
        if errors := native_errors(Layout(checks), repaired):
            raise combined(layout.schema, errors, repaired)
    return result


def _target_values(y: Any, n_rows: int, layout: Layout) -> pd.Series[Any] | None:
    values = None if y is None else as_target(y)
    if values is None and requires_y(layout):
        raise InputError(
            "PrepTransformer requires y to be passed, but the target y is None; the schema "
            "names a target or has a rule that needs one, so call fit(X, y)"
            if y is None
            else "the schema needs one target, and y is not one column; pass one label for each row"
        )
    if values is not None and len(values) != n_rows:
        raise InputError(
            f"X has {counted(n_rows, 'row')} and y has {len(values):,}; pass one label for each row"
        )
    return values


def _check_named_targets(layout: Layout, labels: Collection[Label]) -> None:
    rules = named_rules(layout.schema).values()
    named = dict.fromkeys([layout.target, *(rule.target for rule in rules)])
    targets = [target for target in named if target is not None]
    if len(targets) > 1:
        raise InputError(f"the rules name several targets, {show_some(targets)}; y can be only one")
    if targets and targets[0] in labels:
        raise InputError(
            f"X has the column {targets[0]!r}, which the schema names as its target, so the model "
            "would see its own answers; drop the column from X and pass it as y"
        )


def _free_label(used: Collection[Label], levels: int, name: Any, layout: Layout) -> Label:
    """The name of `y` if it can be had, or else one that neither `X` nor the schema uses."""
    rules = named_rules(layout.schema).values()
    taken = {*used, *(label for rule in rules for label in rule.mentioned())}
    spare = (label for n in itertools.count() if (label := "y" + "_" * n) not in layout.columns)
    names = itertools.chain([name] if name and isinstance(name, str) else [], spare)
    labels = (text if levels == 1 else (text, *[""] * (levels - 1)) for text in names)
    return next(label for label in labels if label not in taken)
