"""Running the part of a schema that is Pandera's own, on any engine.

A pandas schema meets a Polars frame converted to pandas, and a Dask frame one partition at a time.
"""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from pandera.config import ValidationDepth, config_context, get_config_context
from pandera.errors import SchemaError, SchemaErrorReason, SchemaErrors
from pandera.pandas import DataFrameSchema

from prepchecks.errors import PrepchecksError
from prepchecks.findings import Finding
from prepchecks.labels import as_label, counted, show
from prepchecks.schemas.layout import Layout, clone, for_polars, map_checks
from prepchecks.tables import engine_of, open_table
from prepchecks.tables.base import Part, Table

_WARNS = "_prepchecks_warns"
_WHOLE = {
    "column_in_dataframe": "required by the schema, but not in the table",
    "column_in_schema": "not declared in the schema, which is strict",
    "column_ordered": "out of the schema's order",
}


def validate_plainly(schema: Any, data: Any, **options: Any) -> Any:
    """Pandera's `validate`, also for a schema of our subclass."""
    if isinstance(schema, DataFrameSchema):
        return DataFrameSchema.validate(schema, data, **options)
    return schema.validate(data, **options)


def run_pandera(schema: Any, data: Any) -> Any:
    """Validate lazily and in full, even where Pandera is configured to skip checks."""
    config, full = get_config_context(), ValidationDepth.SCHEMA_AND_DATA
    as_it_is = config.validation_enabled and config.validation_depth in (None, full)
    with nullcontext() if as_it_is else config_context(True, full):
        return validate_plainly(schema, data, lazy=True)


def _frame_for(schema: Any, part: Part) -> Any:
    return part.source.native() if for_polars(schema) else part.source.to_pandas()


def transformed(schema: Any, table: Table) -> Any:
    """What Pandera makes of the table, as a frame of its own engine, whether it passes or not."""
    return table.export(partial(_transformed, schema))


def _transformed(schema: Any, part: Part) -> Any:
    try:
        result = run_pandera(schema, _frame_for(schema, part))
    except SchemaErrors as errors:
        result = errors.data
    return result if for_polars(schema) else part.source.from_pandas(result)


def _strict(layout: Layout) -> Any:
    """The schema's own part, set to report invalid rows where it would drop them by label."""
    own = clone(layout.own, drop_invalid_rows=False)
    if not layout.series:
        own.columns = {key: clone(c, drop_invalid_rows=False) for key, c in own.columns.items()}
    return own


def own_findings(layout: Layout, table: Table, *, strict: bool = True) -> list[Finding]:
    """A finding for each of Pandera's own checks that fails or warns on an unedited table."""
    if layout.own is None:
        return []
    parts = (layout.own, *layout.columns.values(), layout.own.index)
    if table.partitioned and any(getattr(part, "unique", None) for part in parts):
        raise PrepchecksError(
            "Pandera judges unique= one partition at a time, so it would miss duplicates; "
            "remove it from the schema, and check uniqueness with Dask"
        )

    def collected(_: Any, check: Any) -> Any:
        return clone(check, raise_warning=False, **{_WARNS: True}) if check.raise_warning else check

    schema = map_checks(_strict(layout) if strict else layout.own, collected)
    return [_finished(finding) for finding in table.reduce(partial(_run, schema), _merge).values()]


def own_errors(layout: Layout, data: Any) -> list[SchemaError]:
    """Pandera's errors on the data, with no row dropped."""
    if layout.own is None:
        return []
    if engine_of(data) != "pandas":
        return as_errors(own_findings(layout, open_table(data)))
    try:
        run_pandera(_strict(layout), data)
    except SchemaErrors as errors:
        return list(errors.schema_errors)
    return []


def as_errors(findings: list[Finding]) -> list[SchemaError]:
    """Errors again, for failures that were found on another engine or in another process."""
    return [
        SchemaError(
            DataFrameSchema(),
            None,
            str(found),
            failure_cases=pd.DataFrame(
                [{"column": found.column, "failure_case": str(found), "index": None}]
            ),
            check=found.rule,
            reason_code=SchemaErrorReason.DATAFRAME_CHECK,
        )
        for found in findings
        if found.status == "failed"
    ]


_Found = dict[Any, Finding]


def _run(schema: Any, part: Part) -> _Found:
    try:
        run_pandera(schema, _frame_for(schema, part))
    except SchemaErrors as errors:
        found = [(_finding(error), error.check_index) for error in errors.schema_errors]
        return {(f.rule, f.column, f.message, index): f for f, index in found}
    return {}


def _merge(first: _Found, second: _Found) -> _Found:
    merged = {**first, **{key: found for key, found in second.items() if key not in first}}
    for key in first.keys() & second.keys():
        if first[key].observed is not None:
            merged[key] = replace(first[key], observed=first[key].observed + second[key].observed)
    return merged


def _finding(error: SchemaError) -> Finding:
    """The message is only its middle, until the partitions' counts have been added up."""
    check, cases = error.check, error.failure_cases
    described = check if isinstance(check, str) else check.error or check.name
    rule = described.partition("(")[0] if isinstance(check, str) else check.name
    column = getattr(error, "column_name", None)
    if rule in _WHOLE:
        column = cases
    elif column is None and not hasattr(error.schema, "columns"):
        column = error.schema.name
    observed, evidence, text = None, {}, _WHOLE.get(rule) or f"failed {described}"
    if engine_of(cases) and hasattr(cases, "shape"):
        observed = len(cases)
        if isinstance(cases, pd.DataFrame) and {"index", "failure_case"} <= set(cases.columns):
            first = cases.head(3)
            evidence["examples"] = tuple(zip(first["index"], first["failure_case"], strict=True))
    elif rule == "dtype":
        text = f"has dtype {cases}, expected {described[7:-2]}"
    elif error.reason_code is SchemaErrorReason.CHECK_ERROR:
        text = f"{described} could not run: {cases}"
    status: Any = "warned" if getattr(check, _WARNS, False) else "failed"
    return Finding(show(rule), as_label(column), status, observed, None, None, text, evidence)


def _finished(finding: Finding) -> Finding:
    text = finding.message
    if finding.observed is not None:
        text = f"{counted(finding.observed, 'value')} {text}"
    text += "; left as it is" if finding.status == "warned" else "; correct the data or the schema"
    where = "" if finding.column is None else f"{show(finding.column)}: "
    return replace(finding, message=where + show(text))
