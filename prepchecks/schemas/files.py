"""Reading schema files."""

import inspect
import json
from typing import Any

import yaml
from pandera.api.checks import Check
from pandera.pandas import Column, DataFrameSchema
lazy from pandera.io.pandas_io import deserialize_schema

from prepchecks.checks import RULES
from prepchecks.errors import PrepchecksError
from prepchecks.files import PathLike, check_size, read_limited
from prepchecks.labels import as_label, suggest
from prepchecks.schemas.layout import Layout
from prepchecks.schemas.prep_schema import PrepSchema

MAX_MEGABYTES = 16
_MAX_ITEMS = 2_000_000
_FILE_KEYS = {"schema_type", "version", "api", "dataframe_library", "multiindex"}
_FRAME_KEYS = {*inspect.signature(DataFrameSchema).parameters, *_FILE_KEYS} - {"parsers"}
_COLUMN_KEYS = {*inspect.signature(Column).parameters} - {"parsers"}
_OPTIONS = {"ignore_na", "raise_warning", "n_failure_cases", "groupby", "groups"}
_OPTIONS |= {"check_name", "error", "name", "title", "description"}


def load_schema(path: PathLike) -> PrepSchema:
    """Read a schema that `to_yaml` or `to_json` wrote, or that was written by hand.

    Pandera's own loaders drop a column's check if they do not know it. This refuses the file,
    and likewise for any misspelt key.

    >>> import pathlib, tempfile, prepchecks as prep
    >>> path = pathlib.Path(tempfile.mkdtemp()) / "schema.yaml"
    >>> schema = prep.build_schema(prep.max_nan_share(0.2), target="y")
    >>> schema.to_yaml(path)
    >>> prep.load_schema(path).checks
    [<Check max_nan_share: max_nan_share(limit=0.2)>]
    """
    content = read_limited(path, what="schema file", megabytes=MAX_MEGABYTES)
    try:
        is_json = str(path).lower().endswith(".json")
        document = json.loads(content) if is_json else yaml.safe_load(content)
        check_size(document, items=_MAX_ITEMS)
        if not isinstance(document, dict) or not {"checks", "columns"} & document.keys():
            raise PrepchecksError("it has neither `checks` nor `columns`")
        return PrepSchema.adopt(Layout(_build(document, deserialize_schema)).schema)
    except RecursionError:
        raise PrepchecksError(f"{path} is not a usable schema: it is nested too deeply") from None
    except Exception as error:  # Pandera passes on whatever a bad value causes, of any class
        raise PrepchecksError(f"{path} is not a usable schema: {error}") from error


def _known_checks() -> set[str]:
    names = {name for name, value in vars(Check).items() if isinstance(value, classmethod)}
    return {*names, *Check.REGISTERED_CUSTOM_CHECKS} - {"from_builtin_check_name"}


def _refuse_unknown(names: Any, known: set[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise PrepchecksError(
                f"unknown {what} {name!r}{suggest(name, known)}; correct it, or if it is a rule "
                "of your own, import its module first"
            )


def _build(document: dict[str, Any], deserialize: Any) -> Any:
    """Pandera builds everything but our checks, whose parameters it would cast to the dtype."""
    _refuse_unknown(document, _FRAME_KEYS, "key")
    columns = document.get("columns") or {}
    if isinstance(columns, list):
        columns = {as_label(column["name"]): column for column in columns}
    schema = deserialize({**document, "columns": None, "checks": None, "index": None})
    schema.checks = _component({"checks": document.get("checks")}, deserialize).checks
    for key, spec in columns.items():
        schema.columns[key] = _component({**(spec or {}), "name": None}, deserialize).set_name(key)
    if document.get("index"):
        index = [
            {**_settings(spec), "checks": _entries(spec) or None} for spec in document["index"]
        ]
        schema.index = deserialize({"index": index, "multiindex": document.get("multiindex")}).index
    return schema


def _settings(spec: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in spec.items() if key in _COLUMN_KEYS and key != "checks"}


def _entries(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """A column's checks as a list, from any of the three forms that Pandera has written."""
    known = _known_checks()
    _refuse_unknown(spec, _COLUMN_KEYS | known, "check or key")
    listed: Any = spec.get("checks") or []
    named = {key: value for key, value in spec.items() if key not in _COLUMN_KEYS}
    if isinstance(listed, dict):
        listed, named = [], {**listed, **named}
    entries = []
    for entry in [*listed, *({name: value} for name, value in named.items())]:
        if "check_name" not in (entry.get("options") or {}):
            if len(entry) != 1:
                raise PrepchecksError(f"a check has no name among its keys {list(entry)}")
            ((name, value),) = entry.items()
            given = value if isinstance(value, dict) else {} if value is None else {"value": value}
            options = {key: given[key] for key in given if key in _OPTIONS}
            options |= {**(given.get("options") or {}), "check_name": name}
            entry = {key: given[key] for key in given if key not in _OPTIONS} | {"options": options}
        _refuse_unknown([entry["options"]["check_name"]], known, "check")
        _refuse_unknown(entry["options"], _OPTIONS, "option")
        entries.append(entry)
    return entries


def _component(spec: dict[str, Any], deserialize: Any) -> Any:
    entries = _entries(spec)
    ours = [entry["options"]["check_name"] in RULES for entry in entries]
    theirs = [dict(entry) for entry, is_ours in zip(entries, ours, strict=True) if not is_ours]
    settings = {**_settings(spec), "checks": theirs or None}
    column = deserialize({"columns": {"column": settings}}).columns["column"]
    built = iter(column.checks)
    column.checks = [
        _rule_check(entry) if is_ours else next(built)
        for entry, is_ours in zip(entries, ours, strict=True)
    ]
    return column


def _rule_check(entry: dict[str, Any]) -> Any:
    given = {**entry, **entry["options"]}
    del given["options"]
    make = Check.REGISTERED_CUSTOM_CHECKS[given.pop("check_name")]
    return make(given.pop("value"), **given) if "value" in given else make(**given)
