"""The content of a schema file: what Pandera writes, and what it would lose without a word."""

import warnings
from typing import Any

lazy from pandera.io import pandas_io, polars_io

from prepchecks.bridge.attributes import index_levels
from prepchecks.bridge.check_entries import check_entries, settings
from prepchecks.bridge.dtypes import describe
from prepchecks.bridge.edits_file import code_in, to_plain
from prepchecks.bridge.frame_edits import has_parsers
from prepchecks.bridge.layout import clone, for_polars
from prepchecks.bridge.registration import RULES
from prepchecks.errors import PrepchecksError
from prepchecks.json_values import encode
from prepchecks.labels import show


def to_document(schema: Any, *args: Any, **options: Any) -> dict[str, Any]:
    """The schema as plain values. The arguments are those of Pandera's `serialize_schema`."""
    io: Any = polars_io if for_polars(schema) else pandas_io
    # Pandera would write the frame's dtype as an object, which neither YAML nor JSON can hold.
    document: dict[str, Any] = io.serialize_schema(clone(schema, dtype=None), *args, **options)
    if schema.dtype is not None:
        document["dtype"] = str(schema.dtype)
    columns = document.get("columns") or []
    specs = [*(columns.values() if isinstance(columns, dict) else columns)]
    specs += document.get("index") or []
    parts = [*schema.columns.values(), *index_levels(schema)]
    for spec, part in [(document, schema), *zip(specs, parts, strict=True)]:
        _keep_settings(spec, part)
    if not any(check.name in RULES for check in schema.checks):
        for spec in specs:
            _list_rules(spec)
    if has_parsers(schema):
        warnings.warn("a schema file cannot hold a parser, so it is left out", stacklevel=3)
    if schema.plan_edits is not None:
        if code := code_in(schema.plan_edits):
            raise PrepchecksError(
                f"this gate's plan was made with {code}, which is code that a file cannot hold; "
                "save the plan, and call batch_schema() once it is loaded"
            )
        document["plan_edits"] = encode(to_plain(schema.plan_edits))
    return document


def _keep_settings(spec: dict[str, Any], part: Any) -> None:
    spec |= {k: v for k in ("on_missing", "on_missing_columns") if (v := getattr(part, k, None))}
    if "default" in spec:
        spec["default"] = encode(spec["default"])  # neither YAML nor JSON holds every value
    if part.dtype is None:
        return
    described = describe(part.dtype)
    if described is None:
        warnings.warn(f"a schema file holds only the name of {show(part.dtype)}", stacklevel=4)
    elif "class" in described[1]:
        spec["dtype_options"] = encode(described[1])


def _list_rules(spec: dict[str, Any]) -> None:
    """Move a column's checks from keys of their own into its list of `checks`.

    Where prepchecks is not imported, as in `pandera validate`, Pandera skips a key that it does
    not know, and would pass any data. It raises for an unknown check in a list.
    """
    if spec.keys() & RULES.keys():
        listed = {**settings(spec), "checks": check_entries(spec)}
        spec.clear()
        spec |= listed
