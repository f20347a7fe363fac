"""`validate` for our builders' schemas: Pandera runs its own part, the rules share a profile."""

import copy
from collections.abc import Sequence
from typing import Any

import pandas as pd
from pandera.config import ValidationDepth, get_config_context
from pandera.errors import SchemaError, SchemaErrorReason, SchemaErrors
from pandera.pandas import DataFrameSchema

from prepchecks.errors import PrepchecksError
from prepchecks.findings import Finding, grouped
from prepchecks.judging import emit_warnings
from prepchecks.schemas.layout import FRAME, Layout, Site, clone
from prepchecks.schemas.own import as_errors, own_findings, transformed, validate_plainly
from prepchecks.schemas.reading import Reading, read
from prepchecks.tables import engine_of


def validate(schema: Any, data: Any, *, lazy: bool, inplace: bool, **subset: Any) -> Any:
    """Validate as Pandera does, except that our rules always judge the whole table."""
    config = get_config_context()
    if not config.validation_enabled:
        return data
    layout = Layout(schema)
    reading = read(data, layout)
    errors: list[SchemaError] = []
    # Judged first, because validating in place would fill the gaps with defaults.
    for placed, sites in reading.placed:
        if config.validation_depth is ValidationDepth.SCHEMA_ONLY or (errors and not lazy):
            break
        findings = placed.judge(reading.profile, brief=True)
        emit_warnings(findings)
        errors += schema_errors(layout, sites, findings, data)
    if engine_of(data) == "pandas":
        own, result = _own_on_pandas(layout, data, lazy=lazy, inplace=inplace, **subset)
    else:
        own, result = _own_elsewhere(layout, reading, data)
    if errors := [*own, *errors]:
        raise collected(schema, errors, data) if lazy else errors[0]
    return result


def _own_on_pandas(layout: Layout, data: Any, **options: Any) -> tuple[list[SchemaError], Any]:
    if layout.own is None:
        return [], data if options["inplace"] else data.copy(deep=False)
    drops = any(part.drop_invalid_rows for part in (layout.own, *layout.columns.values()))
    try:
        if not drops or data.index.is_unique:
            return [], validate_plainly(layout.own, data, **options)
        if layout.own.index is not None:
            raise PrepchecksError(
                "drop_invalid_rows goes by index label, and some labels repeat; make them unique"
            )
        # Pandera drops by label, which would take good rows along with the bad.
        valid = validate_plainly(layout.own, data.reset_index(drop=True), **options)
        return [], valid.set_axis(data.index[valid.index])
    except SchemaErrors as errors:
        return list(errors.schema_errors), None


def _own_elsewhere(layout: Layout, reading: Reading, data: Any) -> tuple[list[SchemaError], Any]:
    findings = own_findings(layout, reading.source, strict=False)
    emit_warnings(findings)
    if errors := as_errors(findings):
        return errors, None
    edits = ("parsers", "add_missing_columns", "drop_invalid_rows")
    parts = (layout.schema, *layout.columns.values())
    if any(
        getattr(p, "default", None) is not None or any(getattr(p, e, None) for e in edits)
        for p in parts
    ):
        return [], transformed(layout.own, reading.source)
    return [], reading.profile.table.export() if reading.actions else copy.copy(data)


def collected(schema: Any, errors: list[SchemaError], data: Any) -> SchemaErrors:
    """Our errors as one. Their failure cases are a pandas frame, whatever the data is."""
    together = SchemaErrors(DataFrameSchema(name=schema.name), errors, pd.DataFrame())
    together.schema, together.data = schema, data
    return together


def schema_errors(
    layout: Layout, sites: Sequence[Site], findings: Sequence[Finding], data: Any
) -> list[SchemaError]:
    """Pandera's error for each place where a rule failed."""
    failed = [finding for finding in findings if finding.status == "failed"]
    by_column: dict[Any, list[Finding]] = {}
    for finding in failed:
        by_column.setdefault(finding.column, []).append(finding)
    errors = []
    for site in sites if failed else ():
        failures, owner = failed, layout.schema
        if site.key is not FRAME:
            failures = [
                f for label in (*(site.labels or ()), None) for f in by_column.get(label, ())
            ]
            owner = clone(layout.columns[site.key], name=site.key)
        if failures:
            error = SchemaError(
                owner,
                data,
                "\n".join(grouped(failures)),
                failure_cases=site.check.failure_cases(failures),
                check=site.check,
                check_index=site.index,
                check_output=False,
                reason_code=SchemaErrorReason.DATAFRAME_CHECK,
            )
            errors.append(error)
    return errors
