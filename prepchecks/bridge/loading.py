"""Building a schema from the content of its file."""

import inspect
from typing import Any

from pandera.api.checks import Check
from pandera.pandas import DataFrameSchema, Index, MultiIndex
lazy from pandera.io import pandas_io, polars_io

from prepchecks.bridge.check_entries import check_entries, refuse_unknown, settings
from prepchecks.bridge.dtypes import rebuild
from prepchecks.bridge.edits_file import from_plain
from prepchecks.bridge.layout import Layout
from prepchecks.bridge.registration import RULES
from prepchecks.json_values import decode
from prepchecks.labels import as_label

_FILE_KEYS = {"schema_type", "version", "api", "dataframe_library", "multiindex"}
_FILE_KEYS |= {"dtype_options", "plan_edits"}

_FRAME_KEYS = {*inspect.signature(DataFrameSchema).parameters, *_FILE_KEYS} - {"parsers"}


def from_document(document: dict[str, Any]) -> Any:
    """Pandera builds everything but our checks, whose parameters it would cast to the dtype."""
    refuse_unknown(document, _FRAME_KEYS, "key")
    polars = document.get("schema_type") == "polars_dataframe"
    io: Any = polars_io if polars else pandas_io
    columns = document.get("columns") or {}
    if isinstance(columns, list):
        columns = {as_label(column["name"]): column for column in columns}
    empty = dict.fromkeys(("columns", "checks", "index", "dtype"))
    schema = io.deserialize_schema(document | empty)
    whole = _component({key: document.get(key) for key in ("dtype", "dtype_options")}, io)
    schema.dtype, schema.on_missing_columns = whole.dtype, document.get("on_missing_columns")
    schema.checks = _component({"checks": document.get("checks")}, io).checks
    for key, spec in columns.items():
        schema.columns[key] = _component({**(spec or {}), "name": None}, io).set_name(key)
    if document.get("index"):
        schema.index = _index(document["index"], document.get("multiindex"))
    if "plan_edits" in document:
        schema.plan_edits = from_plain(decode(document["plan_edits"]))
    return Layout(schema).schema


def _index(specs: list[dict[str, Any]], options: Any) -> Any:
    levels = []
    for spec in specs:
        level = _component({**spec, "name": None}, pandas_io)
        given: Any = {name: getattr(level, name) for name in inspect.signature(Index).parameters}
        levels.append(Index(**given | {"name": as_label(spec.get("name"))}))
    several = len(levels) > 1 or isinstance(options, dict)
    return MultiIndex(levels, **options or {}) if several else levels[0]


def _component(spec: dict[str, Any], io: Any) -> Any:
    entries, polars = check_entries(spec), io.__name__.endswith("polars_io")
    ours = [entry["options"]["check_name"] in RULES for entry in entries]
    theirs = [dict(entry) for entry, is_ours in zip(entries, ours, strict=True) if not is_ours]
    given = {**settings(spec), "checks": theirs or None}
    if "default" in given:
        given["default"] = decode(given["default"])
    if options := given.pop("dtype_options", None):
        given["dtype"] = rebuild(given["dtype"], decode(options), polars=polars)
    # Polars' loader takes only the name of a dtype.
    named = given | {"dtype": None} if polars and options else given
    column = io.deserialize_schema({"columns": {"column": named}}).columns["column"]
    if options:
        column.dtype = given["dtype"]
    if given.get("on_missing"):  # Pandera's loader leaves it out
        column.on_missing = given["on_missing"]
    built = iter(column.checks)
    column.checks = [
        _rule_check(entry) if is_ours else next(built)
        for entry, is_ours in zip(entries, ours, strict=True)
    ]
    return column


def _rule_check(entry: dict[str, Any]) -> Any:
    given = {**entry, **entry["options"]}
    del given["options"]
    name = given.pop("check_name")
    given = RULES[name].from_saved(given)
    make = Check.REGISTERED_CUSTOM_CHECKS[name]
    return make(given.pop("value"), **given) if "value" in given else make(**given)
