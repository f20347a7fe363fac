"""What a schema or a plan already knows about a file's columns, so that none of it is guessed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from prepchecks.bridge.dtypes import rebuild
from prepchecks.bridge.layout import Layout, matches
from prepchecks.engines.base import Kind
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.files.expected import Expected
from prepchecks.files.options import matched
from prepchecks.labels import Label
from prepchecks.plans.plan import Plan


def by_schema(schema: Any, names: Sequence[str]) -> list[Expected]:
    """The columns as a schema declares them."""
    layout = Layout(schema)
    labels = matched(names, [*layout.columns, *layout.protected])
    known = dict.fromkeys(labels)
    declared = {
        label: column
        for key, column in layout.columns.items()
        for label in matches(key, column, known)
    }
    words: dict[Label, frozenset[str]] = dict.fromkeys(labels, frozenset())
    for placed, _ in layout.place(known):
        if placed.rule.placeholders and not placed.rule.raise_warning:
            for label in placed.scope(known).columns:
                words[label] |= set(placed.rule.placeholders)
    expected = []
    for label in labels:
        column = declared.get(label)
        dtype = layout.schema.dtype or (column and column.dtype)
        coerced = layout.schema.coerce or (column and column.coerce)
        judged = label == layout.target or label not in layout.protected
        kind = _kind(dtype, coerced)
        expected.append(Expected(label, kind, None if coerced else dtype, judged, words[label]))
    return expected


def by_plan(plan: Plan, names: Sequence[str]) -> list[Expected]:
    """The columns as they were in training."""
    labels = matched(names, [*plan.kept, *plan.dropped, *plan.protected])
    inputs = plan.inputs
    expected = {
        label: Expected(label, inputs.get(label), judged=label in inputs) for label in labels
    }
    for action in (step.action for step in plan.steps if step.action.column in expected):
        known = expected[action.column]
        if action.conversion:
            kind = _kind(rebuild(*action.conversion), True)
            expected[known.label] = replace(known, kind=kind)
        elif action.placeholders:
            expected[known.label] = replace(
                known, placeholders=known.placeholders | {*action.placeholders}
            )
    return [expected[label] for label in labels]


def _kind(dtype: Any, coerced: object) -> Kind | None:
    if dtype is None:
        return None
    if (categories := getattr(dtype, "categories", None)) is not None:
        return PandasColumn.of(pd.Series(list(categories))).kind
    try:
        kind = PandasColumn.of(pd.Series(dtype=dtype.type)).kind
    except TypeError:  # one of Pandera's own types, such as Decimal
        return Kind.TEXT
    # The schema's own conversion reads dates, because it may have a format for them.
    return Kind.TEXT if coerced and kind is Kind.TIME else kind
