"""The table as our rules see it: parsed, coerced and filtered as the schema says, gaps and all.

Pandera fills in `default=` before any check runs, which would hide the gaps from the rules.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from prepchecks.actions import Action, DropColumn
from prepchecks.bridge.attributes import components, index_levels
from prepchecks.bridge.coercion import Coerce
from prepchecks.bridge.dtypes import describe
from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.bridge.layout import Layout, Site, for_polars, level_label, other_library
from prepchecks.engines import engine_of, open_table
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.judging import Placed, start_profile


@dataclass(frozen=True)
class PreparedTable:
    """A table ready to be judged.

    Attributes:
        given: The user's frame as a table.
        data: The frame once the schema's `edits` have prepared it.
        source: That frame as a table.
        actions: The schema's own coercion and filtering, which led to the profile's table.
        waiting: The coercions that were postponed.
    """

    given: Table
    data: Any
    edits: FrameEdits
    source: Table
    profile: Profile
    actions: list[Action]
    placed: list[tuple[Placed, list[Site]]]
    waiting: list[Action]


def check_container(data: Any, layout: Layout) -> None:
    """Raise unless the schema is for this kind of frame."""
    if engine_of(data) is None:
        open_table(data)  # which says what is accepted
    if layout.series != isinstance(data, pd.Series):
        wanted, got = ("Series", "DataFrame") if layout.series else ("DataFrame", "Series")
        raise PrepchecksError(f"this schema is for a {wanted}, got a {got}; pass a {wanted}")
    if for_polars(layout.schema) and engine_of(data) != "polars":
        raise other_library(layout.schema)


def prepare_table(
    data: Any,
    layout: Layout,
    postpone: Callable[[list[Placed], Collection[Label]], Collection[Label]] = lambda *_: (),
) -> PreparedTable:
    """Open the data, check that the rules can run on it, and convert it as the schema says.

    `postpone` picks, from the rules and the labels, the columns that are not to be converted yet.
    """
    check_container(data, layout)
    # A gate sees a raw batch as its plan will.
    edits = getattr(layout.schema, "plan_edits", None) or FrameEdits.of(layout.schema)
    given = open_table(data)
    raw, data = data, edits.prepare(data, opened=given)
    table = given if data is raw else open_table(data)
    placed = layout.place(table.columns)
    profile = start_profile(table, [rule for rule, _ in placed])
    actions: list[Action] = []
    if not layout.series and layout.schema.strict == "filter":
        named = {*layout.protected, *layout.kept}
        named.update(c for key in layout.columns for c in layout.matches(key, table.columns))
        actions += [DropColumn(label) for label in table.columns if label not in named]
        profile = profile.after(actions)
    labels = profile.table.columns
    coercions = list(_coercions(layout, labels))
    later = postpone([rule for rule, _ in placed], labels)
    waiting = [action for action in coercions if action.column in later]
    coercions = [action for action in coercions if action.column not in later]
    # Pandera reports the columns that cannot be converted; the rules see them as they are.
    profile, refused = profile.after_conversions(coercions)
    actions += [action for action in coercions if action.column not in refused]
    return PreparedTable(given, data, edits, table, profile, actions, placed, waiting)


def prepare_index(data: Any, layout: Layout) -> list[tuple[Layout, PreparedTable]]:
    """The index of prepared data, ready for the rules that stand on it; empty if none does."""
    if layout.index is None:
        return []
    frame = open_table(data).export(partial(_index_as_frame, index_levels(layout.schema)))
    return [(layout.index, prepare_table(frame, layout.index))]


def _index_as_frame(levels: list[Any], part: Part) -> pd.DataFrame:
    index = part.source.to_pandas().index
    found = {}
    for at, level in enumerate(levels):  # Pandera reports a level that is absent
        if level.name is not None and level.name in index.names:
            found[level_label(level.name, at)] = index.get_level_values(level.name)
        elif at < index.nlevels:
            found[level_label(level.name, at)] = index.get_level_values(at)
    return pd.DataFrame(found, index=index)


def _coercions(layout: Layout, labels: Collection[Label]) -> Iterator[Action]:
    """A dtype that has no description is converted by the schema's `FrameEdits` instead."""
    schema = layout.schema
    wanted: list[tuple[Any, Collection[Label]]] = []
    if schema.dtype is None:
        wanted = [
            (column.dtype, layout.matches(key, labels))
            for key, column in layout.columns.items()
            if column.dtype is not None
            and (column.coerce or schema.coerce)
            # `pandera.polars` does not convert the columns of an optional pattern.
            and not (column.regex and not column.required and for_polars(column))
        ]
    elif schema.coerce or (not layout.series and any(p.coerce for p in components(schema))):
        wanted = [(schema.dtype, labels)]
    for dtype, converted in wanted:
        if described := describe(dtype):
            yield from (Coerce(label, *described) for label in converted)
