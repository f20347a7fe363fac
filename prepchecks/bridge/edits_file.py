"""A schema's edits to a frame as plain values, for a plan file or a gate's schema file."""

from typing import Any

import pandera.pandas
lazy import pandera.polars as pandera_polars

from prepchecks.bridge.attributes import components, index_levels
from prepchecks.bridge.dtypes import describe, rebuild
from prepchecks.bridge.frame_edits import FrameEdits, has_default, has_parsers
from prepchecks.bridge.layout import for_polars
from prepchecks.errors import PrepchecksError
from prepchecks.json_values import through_json
from prepchecks.labels import show

_FLAGS = ("coerce", "required", "regex")


def code_in(edits: FrameEdits) -> str | None:
    """What keeps the edits from being stored, in words; `None` if they can be."""
    for schema in filter(None, (edits.first, edits.last)):
        if has_parsers(schema):
            return "a parser"
        for part in components(schema):
            if part.dtype is not None and describe(part.dtype) is None:
                return f"the dtype {show(part.dtype)}"
            try:
                through_json(_default(part))
            except PrepchecksError:
                return f"the default of {show(part.name)}"
    return edits.lost_code


def to_plain(edits: FrameEdits) -> dict[str, Any]:
    """The edits as plain values. Of edits that hold code, only that fact is stored."""
    if code := code_in(edits):
        return {"code": code}
    return {"first": _describe_schema(edits.first), "last": _describe_schema(edits.last)}


def from_plain(plain: dict[str, Any]) -> FrameEdits:
    """The edits that `to_plain` was given."""
    if "code" in plain:
        return FrameEdits(lost_code=show(plain["code"]))
    return FrameEdits(_rebuild_schema(plain["first"]), _rebuild_schema(plain["last"]))


def _describe_schema(schema: Any) -> dict[str, Any] | None:
    if schema is None:
        return None
    # The other columns matter only for the order of added ones.
    columns = {
        key: c for key, c in schema.columns.items() if schema.add_missing_columns or has_default(c)
    }
    return {
        "polars": for_polars(schema),
        "add_missing_columns": schema.add_missing_columns,
        "columns": [
            _describe_part(c, key)
            | {flag: bool(getattr(c, flag)) for flag in _FLAGS}
            | {"default": _default(c)}
            for key, c in columns.items()
        ],
        "index": [_describe_part(level, level.name) for level in index_levels(schema)],
        "levels_ordered": getattr(schema.index, "ordered", None),
    }


def _default(part: Any) -> Any:
    return part.default if has_default(part) else None


def _describe_part(part: Any, name: Any) -> dict[str, Any]:
    return {"name": name, "dtype": None if part.dtype is None else describe(part.dtype)}


def _rebuild_schema(plain: dict[str, Any] | None) -> Any:
    if plain is None:
        return None
    api: Any = pandera_polars if plain["polars"] else pandera.pandas

    def dtype(part: dict[str, Any]) -> Any:
        return part["dtype"] and rebuild(*part["dtype"], polars=plain["polars"])

    columns = {
        c["name"]: api.Column(dtype(c), nullable=True, **{k: c[k] for k in (*_FLAGS, "default")})
        for c in plain["columns"]
    }
    levels = [
        api.Index(dtype(i), nullable=True, coerce=True, name=i["name"]) for i in plain["index"]
    ]
    schema = api.DataFrameSchema(columns, add_missing_columns=plain["add_missing_columns"])
    if plain["levels_ordered"] is None:
        schema.index = next(iter(levels), None)
    else:
        schema.index = api.MultiIndex(levels, ordered=plain["levels_ordered"])
    return schema
