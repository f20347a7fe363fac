"""`validate` for our builders' schemas: Pandera runs its native part, the rules share a profile."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandera.config import ValidationDepth, get_config_context
from pandera.errors import SchemaError, SchemaErrors

from prepchecks.bridge.attributes import components
from prepchecks.bridge.errors import combined, schema_error
from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.bridge.layout import FRAME, Layout, Site, clone, for_polars
from prepchecks.bridge.native_checks import (
    FULL,
    as_errors,
    frame_for,
    native_findings,
    transformed,
    validate_plainly,
)
from prepchecks.bridge.preparation import (
    PreparedTable,
    check_container,
    prepare_index,
    prepare_table,
)
from prepchecks.engines import engine_of, open_table, shallow_copy
from prepchecks.engines.base import Array
from prepchecks.engines.tables import Table
from prepchecks.errors import PrepchecksError
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import announce, emit_warnings


def validate(schema: Any, data: Any, *, lazy: bool, inplace: bool, **subset: Any) -> Any:
    """Validate as Pandera does, except that our rules always judge the whole table."""
    config = get_config_context()
    if not config.validation_enabled:
        return data
    layout, depth = Layout(schema), config.validation_depth or FULL
    check_container(data, layout)
    # Judged first, because validating in place would fill the missing values with defaults.
    judging = layout.has_rules and depth is not ValidationDepth.SCHEMA_ONLY
    prepared = prepare_table(data, layout) if judging else None
    errors, result = _rule_errors(layout, prepared, data, lazy) if prepared else [], None
    try:
        if layout.native is None:
            result = data if inplace else shallow_copy(data)
        elif engine_of(data) == "pandas":
            result = _native_in_memory(layout, data, lazy=lazy, inplace=inplace, **subset)
        else:
            table = prepared.given if prepared else open_table(data)
            result = _native_on_table(layout, data, table, depth, lazy, subset)
    except SchemaErrors as native:
        if for_polars(schema) and not errors:
            raise
        errors = [*native.schema_errors, *errors]
    if errors:
        raise combined(schema, errors, data) if lazy else errors[0]
    return result


def _native_on_table(
    layout: Layout, data: Any, table: Table, depth: ValidationDepth, lazy: bool, subset: Any
) -> Any:
    if table.partitioned:
        return _native_in_partitions(layout, data, table, depth, **subset)
    part = table.gather([], None)
    given = frame_for(layout.schema, part)
    return part.source.as_given(_native_in_memory(layout, given, lazy=lazy, **subset), given)


def _rule_errors(
    layout: Layout, columns: PreparedTable, data: Any, lazy: bool
) -> list[SchemaError]:
    errors: list[SchemaError] = []
    for part, prepared in [(layout, columns), *prepare_index(columns.data, layout)]:
        announce(prepared.profile, [placed for placed, _ in prepared.placed])
        for placed, sites in prepared.placed:
            if errors and not lazy:
                break
            findings = placed.judge(prepared.profile, brief=True)
            emit_warnings(findings)
            errors += schema_errors(part, sites, findings, data)
    return errors


def _drops_rows(layout: Layout) -> bool:
    return any(part.drop_invalid_rows for part in components(layout.native))


def _native_in_memory(layout: Layout, data: Any, **options: Any) -> Any:
    if for_polars(layout.native) or not _drops_rows(layout) or data.index.is_unique:
        return validate_plainly(layout.native, data, **options)
    if layout.native.index is not None:
        raise PrepchecksError(
            "drop_invalid_rows goes by index label, and some labels repeat; make them unique"
        )
    # Pandera drops by label, which would take good rows along with the bad.
    valid = validate_plainly(layout.native, data.reset_index(drop=True), **options)
    return valid.set_axis(data.index[valid.index])


def _native_in_partitions(
    layout: Layout, data: Any, table: Table, depth: ValidationDepth, **subset: Any
) -> Any:
    rows = None
    if any(subset[name] is not None for name in ("head", "tail", "sample")):
        if _drops_rows(layout):
            raise PrepchecksError(
                "on a table in partitions, drop_invalid_rows cannot go with head=, tail= or "
                "sample=; leave one out"
            )
        rows = _chosen_rows(table.n_rows, **subset)
    findings = native_findings(layout, table, strict=False, depth=depth, rows=rows)
    emit_warnings(findings)
    if errors := as_errors(findings):
        raise combined(layout.schema, errors, data)
    converts = any(part.coerce for part in components(layout.native))
    if (
        converts
        or layout.native.strict == "filter"
        or _drops_rows(layout)
        or FrameEdits.of(layout.native)
    ):
        return transformed(layout.native, table, depth)
    return shallow_copy(data)


def _chosen_rows(
    n_rows: int, head: int | None, tail: int | None, sample: int | None, random_state: int | None
) -> Array:
    """The positions of the rows that Pandera would check in one pandas frame."""
    rows = pd.DataFrame(index=range(n_rows))
    chosen = [rows.head(head or 0), rows.tail(tail or 0)]
    if sample is not None:
        chosen.append(rows.sample(sample, random_state=random_state))
    return np.concatenate([frame.index for frame in chosen])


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
            errors.append(schema_error(failures, owner, data, site.check, site.index))
    return errors
