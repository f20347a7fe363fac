"""What a schema itself does to a frame, apart from converting and filtering single columns.

Before our rules judge, it runs parsers, adds missing columns and converts the index. After they
have seen the missing values, it fills in defaults. Pandera does each, from a schema that has
been cut down to that one job.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd
from pandera.api.parsers import compile_column_parsers
from pandera.errors import SchemaErrorReason, SchemaErrors
from pandera.pandas import Column, DataFrameSchema, Index, MultiIndex

from prepchecks.bridge.attributes import components, index_levels
from prepchecks.bridge.dtypes import describe
from prepchecks.bridge.layout import clone, for_polars, library_of, matches
from prepchecks.bridge.native_checks import frame_for, run_pandera
from prepchecks.engines import engine_of, open_table
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, as_label, show

_NO_CHECKS: dict[str, Any] = {"checks": [], "unique": None, "drop_invalid_rows": False}


@dataclass(frozen=True, eq=False)
class FrameEdits:
    """The edits of one schema. Each of the two is a frame schema, or `None` if it has no work.

    Attributes:
        first: Runs parsers, adds missing columns and converts the index.
        last: Fills in defaults.
        lost_code: For edits read from a file, the code that the file could not hold, in words.
    """

    first: Any = None
    last: Any = None
    lost_code: str | None = None

    @classmethod
    def of(cls, schema: Any) -> FrameEdits:
        """The edits that this frame or series schema makes."""
        if not hasattr(schema, "columns"):
            names = ("dtype", "parsers", "coerce", "default", "nullable")
            column = Column(**{name: getattr(schema, name) for name in names})
            schema = DataFrameSchema({"series": column}, index=schema.index)
        return cls(_first(schema), _last(schema))

    def __bool__(self) -> bool:
        return (self.first, self.last, self.lost_code) != (None, None, None)

    def without_adding(self, label: Label) -> FrameEdits:
        """The edits, except that they never make up this column."""
        if label not in self.added:
            return self
        columns = {**self.first.columns, label: clone(self.first.columns[label], required=False)}
        return replace(self, first=clone(self.first, columns=columns))

    def without_index(self) -> FrameEdits:
        """The edits, for a table that holds the levels of the index as columns."""
        return replace(self, first=self.first and clone(self.first, index=None))

    def prepare(self, data: Any, *, replaying: bool = False, opened: Table | None = None) -> Any:
        """The data as our rules are to see it.

        What cannot be converted stays as it is, for Pandera to report; in a replay, it raises.
        Where the data has been `opened` already, a query does not run again.
        """
        if self.lost_code:
            raise PrepchecksError(
                f"the plan was made with {self.lost_code}, which is code that its file cannot "
                "hold; load it together with its schema: Plan.load(path, schema=schema)"
            )
        return _edited(self.first, data, replaying, opened, filling=False)

    def fill(self, data: Any, *, replaying: bool = False) -> Any:
        """The prepared and converted data with its defaults filled in."""
        return _edited(self.last, data, replaying, filling=True)

    def defaulted(self, labels: Collection[Label]) -> set[Label]:
        """Those of the labels whose missing values get a default."""
        columns = self.last.columns.items() if self.last else ()
        return {label for key, column in columns for label in matches(key, column, labels)}

    def touches(self, label: Label) -> list[str]:
        """What the edits do to this column, in words."""
        parsed = self.first is not None and has_parsers(self.first)
        said = {
            "its parsers run first": parsed or self.lost_code,
            "it is added where it is absent": label in self.added,
            "missing values get the default": self.defaulted([label]),
        }
        return [words for words, true in said.items() if true]

    @cached_property
    def added(self) -> Collection[Label]:
        """The columns that are added to a frame that lacks them."""
        columns = {} if self.first is None else self.first.columns
        return [as_label(key) for key, c in columns.items() if c.required and not c.regex]


def has_parsers(schema: Any) -> bool:
    """Whether the schema runs the user's own code on the data before checking it."""
    derives = hasattr(schema, "columns") and compile_column_parsers(schema)
    return bool(derives) or any(part.parsers for part in components(schema))


def without_parsers(schema: Any) -> Any:
    """The schema for data that has been parsed already."""

    def plain(part: Any) -> Any:
        twin = clone(part, parsers=[])
        if hasattr(part, "build_parse_context"):  # a `ParsedColumn`
            twin.__class__ = plain_class(part)
        return twin

    if not has_parsers(schema):
        return schema
    twin = plain(schema)
    if hasattr(schema, "columns"):
        twin.columns = {key: plain(column) for key, column in schema.columns.items()}
    if isinstance(schema.index, MultiIndex):
        twin.index = clone(schema.index, indexes=list(map(plain, schema.index.indexes)))
    elif schema.index is not None:
        twin.index = plain(schema.index)
    return twin


def has_default(component: Any) -> bool:
    """Whether a column fills its missing cells."""
    default = getattr(component, "default", None)
    return default is not None and pd.isna(default) is not True


def _needs_code(schema: Any, component: Any) -> bool:
    """Whether it converts to a dtype that plain values cannot describe, such as a model."""
    converts = component.dtype is not None and (component.coerce or schema.coerce)
    return bool(converts) and describe(component.dtype) is None


def _first(schema: Any) -> Any:
    columns = {key: _column_for_first(schema, c) for key, c in schema.columns.items()}
    index = _index_for_first(schema)
    works = any((c.required and not c.regex) or c.coerce for c in columns.values())
    converts = schema.dtype is not None and any(part.coerce for part in components(schema))
    # A frame-wide conversion comes before the parsers of columns.
    early = converts and (
        describe(schema.dtype) is None or any(c.parsers for c in columns.values())
    )
    if not (works or early or index is not None or has_parsers(schema)):
        return None
    first = plain_class(schema)(
        parsers=schema.parsers,
        parser_source=schema.parser_source,
        dtype=schema.dtype if early else None,
        coerce=early,
        add_missing_columns=schema.add_missing_columns,
    )
    return clone(first, columns=columns, index=index)


def _column_for_first(schema: Any, column: Any) -> Any:
    addable = schema.add_missing_columns and column.required and not column.regex
    addable = addable and (column.nullable or has_default(column))
    coerce = schema.dtype is None and _needs_code(schema, column)
    return clone(
        column,
        **_NO_CHECKS,
        nullable=True,
        on_missing=None,
        required=bool(addable or (column.regex and column.required)),  # this orders added columns
        coerce=coerce,
        dtype=column.dtype if addable or coerce else None,
        default=column.default if addable or coerce or column.parsers else None,
    )


def _index_for_first(schema: Any) -> Any:
    levels = index_levels(schema)
    if not levels or not (schema.coerce or schema.index.coerce or any(i.parsers for i in levels)):
        return None
    coerce = schema.coerce or schema.index.coerce
    bare = [
        Index(i.dtype, parsers=i.parsers, nullable=True, coerce=coerce, name=i.name) for i in levels
    ]
    several = isinstance(schema.index, MultiIndex)
    return MultiIndex(bare, ordered=schema.index.ordered) if several else bare[0]


def _last(schema: Any) -> Any:
    coerce_all = schema.dtype is not None and any(part.coerce for part in components(schema))
    columns = {
        key: plain_class(column)(
            column.dtype if schema.dtype is None else schema.dtype,
            nullable=True,
            required=False,
            regex=column.regex,
            coerce=bool(coerce_all or schema.coerce or column.coerce),
            default=column.default,
        )
        for key, column in schema.columns.items()
        if has_default(column) and (for_polars(schema) or not column.parsers)
    }
    return plain_class(schema)(columns) if columns else None


def plain_class(component: Any) -> Any:
    """Pandera's own `DataFrameSchema` or `Column`, for the component's engine."""
    return next(
        kind
        for kind in type(component).__mro__
        if kind.__module__.startswith("pandera.") and kind.__name__ in ("DataFrameSchema", "Column")
    )


def _edited(
    schema: Any, data: Any, raising: bool, opened: Table | None = None, *, filling: bool
) -> Any:
    if schema is None:
        return data
    if isinstance(data, pd.Series):
        frame = _edited(schema, data.to_frame("series"), raising, filling=filling)
        return frame["series"].rename(data.name)
    if for_polars(schema) and engine_of(data) != "polars":
        raise PrepchecksError("the schema of this plan is for Polars frames; pass one")
    table = opened or open_table(data)
    # A parser may look at other rows, as filling with the median does. Ibis takes no threads.
    if has_parsers(schema) or library_of(schema) == "ibis":
        table = table.in_one_piece()
    return table.export(partial(_run, schema, raising, filling), retypes=True)


def _run(schema: Any, raising: bool, filling: bool, part: Part) -> Any:
    given = frame = frame_for(schema, part)
    if filling:
        schema, frame = _for_filling(schema, frame, part.columns)
    else:
        schema = clone(schema, columns=_without_early_defaults(schema, part.columns))
    try:
        frame = run_pandera(schema, frame)
    except SchemaErrors as errors:
        unconverted = [
            error.schema
            for error in errors.schema_errors
            if error.reason_code is SchemaErrorReason.DATATYPE_COERCION
        ]
        if unconverted and raising:
            raise PrepchecksError(
                f"{show(unconverted[0].name or 'the table')}: some of its values cannot be "
                f"read as {unconverted[0].dtype}; correct those values"
            ) from errors
        frame = given if unconverted and filling else errors.data
    return part.source.as_given(frame, given)


def _without_early_defaults(schema: Any, labels: Collection[Label]) -> dict[Any, Any]:
    """A default is needed this early only to add its column, or by code that reads the column."""

    def needs_default(key: Any, column: Any) -> bool:
        absent = not matches(key, column, labels)
        return bool(
            column.required and not column.regex if absent else column.parsers or column.coerce
        )

    return {
        key: column if needs_default(key, column) else clone(column, default=None)
        for key, column in schema.columns.items()
    }


def _for_filling(schema: Any, frame: Any, labels: Collection[Label]) -> tuple[Any, Any]:
    columns = {key: c for key, c in schema.columns.items() if matches(key, c, labels)}
    if library_of(schema) == "pandas":
        # Pandera fills before it converts, so a default need not be of the column's dtype yet.
        converted = [
            c for key, spec in columns.items() if spec.coerce for c in matches(key, spec, labels)
        ]
        frame = frame.astype(dict.fromkeys(converted, object))
    return clone(schema, columns=columns), frame
