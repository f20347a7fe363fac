"""The table as our rules see it: parsed, coerced and filtered as the schema says, gaps and all.

Pandera fills in `default=` before any check runs, which would hide the gaps from the rules.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from prepchecks.actions import Action, Coerce, DropColumn
from prepchecks.errors import PrepchecksError
from prepchecks.judging import Placed, start_profile
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.cleanup import NoPlaceholders
from prepchecks.schemas.layout import Layout, Site, clone, for_polars, matches
from prepchecks.schemas.own import transformed
from prepchecks.tables import engine_of, open_table
from prepchecks.tables.base import Table
from prepchecks.tables.pandas_columns import describe_dtype
lazy from prepchecks.tables.polars import describe_dtype as describe_polars


@dataclass(frozen=True)
class Reading:
    """A table ready to be judged.

    Attributes:
        source: The `data` as it was given, as a table.
        actions: The schema's own coercion and filtering, which led to the profile's table.
        waiting: In a fix, the coercions that have to wait until placeholders are blanked.
    """

    data: Any
    source: Table
    profile: Profile
    actions: list[Action]
    placed: list[tuple[Placed, list[Site]]]
    waiting: list[Action]


def has_parsers(layout: Layout) -> bool:
    """Whether the schema runs the user's own code on the data before checking it."""
    return any(getattr(part, "parsers", None) for part in (layout.schema, *layout.columns.values()))


def read(data: Any, layout: Layout, *, repairing: bool = False) -> Reading:
    """Open the data, check that the rules can run on it, and convert it as the schema says."""
    source = open_table(data)
    if layout.series != isinstance(data, pd.Series):
        wanted, got = ("Series", "DataFrame") if layout.series else ("DataFrame", "Series")
        raise PrepchecksError(f"this schema is for a {wanted}, got a {got}; pass a {wanted}")
    if for_polars(layout.schema) and engine_of(data) != "polars":
        raise PrepchecksError("this schema is for Polars frames; pass one, or use build_schema")
    table = open_table(transformed(_parser(layout), source)) if has_parsers(layout) else source
    placed = layout.place(table.columns)
    profile = start_profile(table, [rule for rule, _ in placed])
    actions: list[Action] = []
    if not layout.series and layout.schema.strict == "filter":
        named = {c for rule, _ in placed for c in rule.rule.protected}
        named.update(c for item in layout.columns.items() for c in matches(*item, table.columns))
        actions += [DropColumn(label) for label in table.columns if label not in named]
        profile = profile.after(actions)
    coercions = list(_coercions(layout, profile))
    labels = profile.table.columns
    cleaners = [
        rule for rule, _ in placed if isinstance(rule.rule, NoPlaceholders) and rule.rule.repairs
    ]
    cleaned = {c for rule in cleaners for c in rule.scope(labels).columns} if repairing else set()
    waiting = [action for action in coercions if action.column in cleaned]
    coercions = [action for action in coercions if action.column not in cleaned]
    # Pandera reports the columns that cannot be converted; the rules see them as they are.
    profile, refused = profile.after_all_that_work(coercions)
    actions += [action for action in coercions if action.column not in refused]
    return Reading(data, source, profile, actions, placed, waiting)


def _parser(layout: Layout) -> Any:
    """The schema with nothing left but its parsers."""
    bare = {"checks": [], "coerce": False, "dtype": None, "unique": None, "index": None}
    cells = {"nullable": True, "default": None, "drop_invalid_rows": False}
    if layout.series:
        return clone(layout.own, **bare, **cells)
    columns = {key: clone(c, **bare, **cells) for key, c in layout.own.columns.items()}
    loose = {"strict": False, "ordered": False, "add_missing_columns": False}
    return clone(layout.own, **bare, **loose, columns=columns, drop_invalid_rows=False)


def _coerced_columns(layout: Layout, labels: Collection[Label]) -> Iterator[tuple[Label, Any]]:
    schema = layout.schema
    if schema.dtype is not None:
        if schema.coerce or any(column.coerce for column in layout.columns.values()):
            yield from ((label, schema) for label in labels)
        return
    for key, column in layout.columns.items():
        if column.dtype is not None and (column.coerce or schema.coerce):
            yield from ((label, column) for label in matches(key, column, labels))


def _coercions(layout: Layout, profile: Profile) -> Iterator[Action]:
    wanted = dict(_coerced_columns(layout, profile.table.columns))
    for label, part in wanted.items():
        if for_polars(layout.schema):
            yield Coerce(label, *describe_polars(part.dtype.type))
            continue
        yield Coerce(label, *describe_dtype(part.dtype))
