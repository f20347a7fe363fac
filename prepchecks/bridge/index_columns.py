"""A schema's named index as columns, for a table that has no index, such as a CSV file."""

from collections.abc import Sequence
from typing import Any

from pandera.pandas import Column, MultiIndex

from prepchecks.bridge.attributes import index_levels
from prepchecks.bridge.layout import clone
from prepchecks.labels import Label, as_label

_SHARED = ("dtype", "checks", "parsers", "nullable", "unique", "report_duplicates", "default")


def index_names(schema: Any) -> tuple[Label, ...]:
    """The names of the levels of the schema's index; none unless every level has one."""
    names = tuple(level.name for level in index_levels(schema))
    return () if None in names else tuple(map(as_label, names))


def with_index_as_columns(schema: Any, order: Sequence[Label]) -> Any:
    """The schema with a column in place of each level, where the table's `order` has it.

    They are optional, so that a plan made by this schema also takes frames that have the index.
    """
    if not index_names(schema):
        return schema
    columns = list(schema.columns.items())
    for level in sorted(index_levels(schema), key=lambda level: order.index(level.name)):
        settings = {name: getattr(level, name) for name in _SHARED}
        coerce = level.coerce or schema.index.coerce
        column = Column(**settings, coerce=coerce, name=level.name, required=False)
        earlier = order[: order.index(level.name)]
        at = max((at + 1 for at, (key, _) in enumerate(columns) if key in earlier), default=0)
        columns.insert(at, (level.name, column))
    unique = schema.unique
    if isinstance(schema.index, MultiIndex) and schema.index.unique:
        unique = [unique, schema.index.unique] if unique else schema.index.unique
    return clone(schema, columns=dict(columns), index=None, unique=unique)
