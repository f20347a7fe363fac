"""Fitting a schema to columns that it was not written for: a target, or those that a fix added."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.layout import clone, column_class, matches
from prepchecks.labels import Label


def with_undeclared_target(schema: Any, features: Sequence[Label], target: Label) -> Any:
    """A schema for the features alone, changed so that it lets a target column pass.

    Pandera's own frame-level checks cannot be kept off one column, so they are taken out. Run
    `frame_checks` on the features instead.
    """
    schema = _applying_only_to(schema, features, [target])
    if schema.strict is True:
        schema.columns[target] = _any_column(schema, target)
    return clone(schema, checks=[check for check in schema.checks if isinstance(check, RuleCheck)])


def frame_checks(schema: Any) -> Any:
    """A schema with nothing but Pandera's own frame-level checks; `None` if there are none."""
    checks = [check for check in schema.checks if not isinstance(check, RuleCheck)]
    return type(schema)(checks=checks) if checks else None


def with_last_column(schema: Any, label: Label) -> Any:
    """The schema with this column declared last, which matters under `ordered=True`."""
    return clone(schema, columns=dict(sorted(schema.columns.items(), key=lambda c: c[0] == label)))


def with_added_columns(schema: Any, labels: Sequence[Label], added: Collection[Label]) -> Any:
    """The schema with each added column declared, at the place that it has among the labels."""
    given = [label for label in labels if label not in added]
    schema = _applying_only_to(schema, given, added)
    present = set(labels)
    key_of = {c: key for key, spec in schema.columns.items() for c in matches(key, spec, present)}
    following: dict[Any, list[Label]] = {}
    key = None
    for label in labels:
        if label in key_of:
            key = key_of[label]
            # No order of declarations can put a column between two that match one pattern.
            schema.ordered = schema.ordered and key not in following
        elif label in added:
            following.setdefault(key, []).append(label)
    columns = {}
    for key in (None, *schema.columns):
        if key is not None:
            columns[key] = schema.columns[key]
        columns |= {label: _any_column(schema, label) for label in following.get(key, ())}
    return clone(schema, columns=columns)


def _any_column(schema: Any, label: Label) -> Any:
    return column_class(schema)(nullable=True, name=label)


def _applying_only_to(schema: Any, labels: Sequence[Label], extra: Collection[Label]) -> Any:
    """A copy of the schema whose patterns and frame-wide dtype do not reach the extra columns."""
    columns = dict(schema.columns)
    for at, (key, column) in enumerate(schema.columns.items()):
        if isinstance(key, str) and column.regex and matches(key, column, extra):
            found = "|".join(re.escape(str(label)) for label in matches(key, column, labels))
            pattern = f"^(?P<pattern{at}>{found})$"  # named, so that two cannot become one key
            columns = {pattern if k == key else k: c for k, c in columns.items()}
            columns[pattern] = clone(column, name=pattern)
    if schema.dtype is not None:
        declared = {c for item in columns.items() for c in matches(*item, labels)}
        others = [] if schema.strict else [label for label in labels if label not in declared]
        coerce = any(column.coerce for column in columns.values())
        columns |= {label: _any_column(schema, label) for label in others}
        columns = {k: clone(c, dtype=schema.dtype, coerce=coerce) for k, c in columns.items()}
    return clone(schema, columns=columns, dtype=None)
