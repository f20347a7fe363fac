"""The parts of a Pandera schema that we know. Any other is refused, so that none passes unseen.

We take a schema apart, and replay some of it without Pandera's `validate`. A new attribute or a
new kind of component could change what the schema means, so each has to be classed here first.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pandera.pandas import Index, MultiIndex

from prepchecks.errors import PrepchecksError

CHECKED_BY_PANDERA = frozenset(
    {
        *("checks", "nullable", "required", "ordered", "unique", "_unique", "unique_column_names"),
        *("report_duplicates", "drop_invalid_rows", "on_missing", "on_missing_columns"),
    }
)
"""Attributes that give a verdict, which Pandera reaches itself; see `native_checks.py`."""

REPLAYED = frozenset(
    {
        *("_dtype", "coerce", "_coerce", "strict", "default", "add_missing_columns"),
        *("parsers", "parser_source", "columns", "index", "indexes", "regex", "name"),
    }
)
"""Attributes that change the frame or say where; see `preparation.py` and `frame_edits.py`."""

DESCRIPTIVE = frozenset({"title", "description", "metadata"})

KNOWN_CLASSES = frozenset(
    f"pandera.api.{name}"
    for name in (
        "pandas.container.DataFrameSchema",
        "pandas.array.SeriesSchema",
        *(f"pandas.components.{c}" for c in ("Column", "ParsedColumn", "Index", "MultiIndex")),
        "polars.container.DataFrameSchema",
        *(f"polars.components.{c}" for c in ("Column", "ParsedColumn")),
        *(f"{library}.container.DataFrameSchema" for library in ("pyarrow", "ibis")),
        *(f"{library}.components.Column" for library in ("pyarrow", "ibis")),
        "geopandas.container.GeoDataFrameSchema",
    )
)
_OF_PARSED_COLUMN = frozenset({"parser", "source", "on_error"})  # Pandera makes parsers of these


def index_levels(schema: Any) -> list[Any]:
    """The `Index` component of each level that the schema declares."""
    index = schema.index
    return [] if index is None else list(getattr(index, "indexes", [index]))


def components(schema: Any) -> Iterator[Any]:
    """The schema, its columns and the levels of its index."""
    yield schema
    yield from getattr(schema, "columns", {}).values()
    yield from index_levels(schema)


def refuse_unknown_parts(schema: Any) -> None:
    """Raise if the schema uses a class or an attribute of Pandera's that we have not classed."""
    for component in (*components(schema), *filter(None, [schema.index])):
        for name, default in unknown_attributes(component.__class__).items():
            if getattr(component, name, default) != default:
                raise _unsupported(f"{type(component).__name__}({name}=...)")


@cache
def unknown_attributes(kind: type) -> dict[str, Any]:
    """The attributes that Pandera gives this class and that we do not know, with their defaults."""
    base: Any = next((k for k in kind.__mro__ if k.__module__.startswith("pandera.")), kind)
    if f"{base.__module__}.{base.__name__}" not in KNOWN_CLASSES:
        raise _unsupported(f"{base.__module__}.{base.__name__}")
    known = CHECKED_BY_PANDERA | REPLAYED | DESCRIPTIVE
    if base.__name__ == "ParsedColumn":
        plain, known = base(parser=str), known | _OF_PARSED_COLUMN
    else:
        plain = base([Index()]) if base is MultiIndex else base()
    return {name: value for name, value in vars(plain).items() if name not in known}


def _unsupported(what: str) -> PrepchecksError:
    return PrepchecksError(
        f"the schema uses {what}, which this release of prepchecks does not know and so could "
        "get wrong; take it out of the schema, or upgrade prepchecks"
    )
