"""Making `y` the target of a schema for the length of one fit."""

import itertools
import re
from collections.abc import Collection, Sequence
from importlib import import_module
from typing import Any

import pandas as pd

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.errors import combined
from prepchecks.bridge.layout import Layout, clone, for_polars, matches, protect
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
    schema = layout.schema if known else _for_x_alone(layout.schema, labels, label)
    columns = sorted(schema.columns.items(), key=lambda item: item[0] == label)
    schema = clone(schema, columns=dict(columns))  # the target is last, for `ordered=True`
    schema = protect(schema, label, [label, *layout.protected])
    result = fix(with_column(frame, label, values), schema)
    if not known and (checks := [c for c in layout.schema.checks if not isinstance(c, RuleCheck)]):
        repaired = result.plan.apply(frame)
        if errors := native_errors(Layout(type(schema)(checks=checks)), repaired):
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


def _for_x_alone(schema: Any, labels: Sequence[Label], target: Label) -> Any:
    """A schema that knows no target describes `X`, so keep it off the added column.

    That goes for patterns, a frame-wide dtype and `strict`. Pandera's own frame-level checks
    cannot be narrowed, so they are taken out, to run on the repaired `X`.
    """
    columns = dict(schema.columns)
    anything = import_module("pandera.polars" if for_polars(schema) else "pandera.pandas").Column
    for at, (key, column) in enumerate(schema.columns.items()):
        if isinstance(key, str) and column.regex and matches(key, column, [target]):
            found = "|".join(re.escape(str(label)) for label in matches(key, column, labels))
            pattern = f"^(?P<pattern{at}>{found})$"  # named, so that two cannot become one key
            columns = {pattern if k == key else k: c for k, c in columns.items()}
            columns[pattern] = clone(column, name=pattern)
    if schema.dtype is not None:
        declared = {c for item in columns.items() for c in matches(*item, labels)}
        others = [] if schema.strict else [label for label in labels if label not in declared]
        coerce = any(column.coerce for column in columns.values())
        columns |= {label: anything(nullable=True, name=label) for label in others}
        columns = {k: clone(c, dtype=schema.dtype, coerce=coerce) for k, c in columns.items()}
    if schema.strict is True:
        columns[target] = anything(nullable=True, name=target)
    rules = [check for check in schema.checks if isinstance(check, RuleCheck)]
    return clone(schema, columns=columns, dtype=None, checks=rules)
