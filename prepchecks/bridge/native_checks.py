"""Running the part of a schema that is Pandera's own, on any engine.

A pandas schema meets any other frame converted to pandas, and a long table one partition at a time.
`unique` and the user's own code may look at other rows, so they get whole columns. On a cluster
`unique` is judged by hashes, and the user's code sees one partition.
"""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandera.config import ValidationDepth, config_context, get_config_context
from pandera.errors import SchemaError, SchemaErrorReason, SchemaErrors
from pandera.pandas import DataFrameSchema

from prepchecks.bridge.attributes import components, index_levels
from prepchecks.bridge.check_demands import built_in_name
from prepchecks.bridge.errors import schema_error
from prepchecks.bridge.layout import (
    Layout,
    clone,
    for_polars,
    library_of,
    map_checks,
    matches,
    other_library,
    pandera_class,
)
from prepchecks.bridge.unique_keys import (
    has_unique_index,
    joint_keys,
    repeated_keys,
    unique_columns,
)
from prepchecks.engines import engine_of, open_table
from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, as_label, counted, show
from prepchecks.rules.findings import LEFT_AS_IT_IS, Finding, PlainValues
lazy from prepchecks.engines.queries import as_memtable

FULL = ValidationDepth.SCHEMA_AND_DATA
_EXAMPLES = 3
_WARNS = "_prepchecks_warns"
_WHOLE = {
    "column_in_dataframe": "required by the schema, but not in the table",
    "column_in_schema": "not declared in the schema, which is strict",
    "column_ordered": "out of the schema's order",
}


def validate_plainly(schema: Any, data: Any, **options: Any) -> Any:
    """Pandera's `validate`, also for a schema of our subclass."""
    return pandera_class(type(schema)).validate(schema, data, **options)


def run_pandera(schema: Any, data: Any, depth: ValidationDepth = FULL, **options: Any) -> Any:
    """Validate lazily and to this depth, even where Pandera is configured to skip checks."""
    config = get_config_context()
    as_it_is = config.validation_enabled and (config.validation_depth or FULL) is depth
    with nullcontext() if as_it_is else config_context(True, depth):
        return validate_plainly(schema, data, lazy=True, **options)


def frame_for(schema: Any, part: Part) -> Any:
    """The partition's source as the kind of frame that the schema takes."""
    library = library_of(schema)
    if library == "pandas":
        return part.source.to_pandas()
    frame = part.source.native()
    if (library == "polars") != (engine_of(frame) == "polars") or engine_of(frame) == "pandas":
        raise other_library(schema)
    return as_memtable(frame) if library == "ibis" else frame


def transformed(schema: Any, table: Table, depth: ValidationDepth) -> Any:
    """What Pandera makes of a table that has passed, as a frame of the table's engine."""
    if library_of(schema) == "ibis" or any(map(_sees_other_rows, components(schema))):
        table = table.in_one_piece()
    return table.export(partial(_transformed, schema, depth), retypes=True)


def _transformed(schema: Any, depth: ValidationDepth, part: Part) -> Any:
    given = frame_for(schema, part)
    try:
        result = run_pandera(schema, given, depth)
    except SchemaErrors as errors:  # in rows that were not sampled, or in Dask's empty frame
        result = errors.data
    return part.source.as_given(result, given)


def _strict(layout: Layout) -> Any:
    """The schema's own part, set to report invalid rows where it would drop them by label."""
    own = clone(layout.native, drop_invalid_rows=False)
    if not layout.series:
        own.columns = {key: clone(c, drop_invalid_rows=False) for key, c in own.columns.items()}
    return own


def native_findings(
    layout: Layout,
    table: Table,
    *,
    strict: bool = True,
    depth: ValidationDepth = FULL,
    rows: Array | None = None,
) -> list[Finding]:
    """A finding for each of Pandera's own checks that fails or warns on an unedited table.

    Args:
        layout: The schema.
        table: The table.
        strict: Whether to report invalid rows even where the schema would drop them.
        depth: Which kinds of check to run.
        rows: The positions of the only rows to check. All are still converted.
    """
    if layout.native is None:
        return []

    def collected(_: Any, check: Any) -> Any:
        return clone(check, raise_warning=False, **{_WARNS: True}) if check.raise_warning else check

    schema = map_checks(_strict(layout) if strict else layout.native, collected)
    if library_of(schema) in ("pyarrow", "ibis"):
        schema = _without_patterns(schema, table.columns)
    repeated: Callable[[], list[Finding]] = list
    if not table.local and any(
        getattr(p, "unique", None) for p in (*components(schema), schema.index)
    ):
        schema, repeated = _unique_by_hashes(schema, table, depth, rows)
    found: _Found = {}
    for piece, part, labels in _by_reach(schema, table):
        found |= piece.reduce(partial(_run, part, depth, rows), _merge, labels)
    return [*map(_finished, found.values()), *repeated()]


def _without_patterns(schema: Any, labels: Collection[Label]) -> Any:
    """The schema with a column for each match, as Pandera would name the pattern in a failure.

    A pattern stays if it matches nothing, or a column that another entry stands for too.
    """
    found = {key: matches(key, column, labels) for key, column in schema.columns.items()}
    claims = Counter(label for matched in found.values() for label in matched)
    columns: dict[Any, Any] = {}
    for key, column in schema.columns.items():
        if column.regex and {claims[label] for label in found[key]} == {1}:
            columns |= {label: clone(column, name=label, regex=False) for label in found[key]}
        else:
            columns[key] = column
    return clone(schema, columns=columns)


def _unique_by_hashes(
    schema: Any, table: Table, depth: ValidationDepth, rows: Array | None
) -> tuple[Any, Callable[[], list[Finding]]]:
    """The schema without `unique=`, and a function that judges that across the partitions."""
    if has_unique_index(schema) or any(part.drop_invalid_rows for part in components(schema)):
        raise PrepchecksError(
            "Pandera judges unique= one partition at a time, so it would miss duplicates; on Dask "
            "and Spark, put it on columns only, and leave out drop_invalid_rows"
        )
    columns = {key: clone(column, unique=False) for key, column in schema.columns.items()}
    bare = clone(schema, columns=columns, unique=None)
    if depth is ValidationDepth.SCHEMA_ONLY:
        return bare, list
    edits = (
        p.coerce or p.parsers or getattr(p, "default", None) is not None for p in components(schema)
    )
    if schema.add_missing_columns or any(edits):  # "1" and "01" may be one key once converted
        table = open_table(transformed(map_checks(bare, lambda *_: None), table, depth))
    if rows is not None:
        table = table.positioned().edit(partial(_only_rows, rows))
    labels = table.columns
    joint = [[label for label in key if label in labels] for key in joint_keys(schema)]
    return bare, repeated_keys(
        table, unique_columns(schema.columns, labels), list(filter(None, joint))
    )


def _only_rows(rows: Array, part: Part) -> Part:
    return part.select(np.isin(part.positions(), rows).nonzero()[0])


def _sees_other_rows(component: Any) -> bool:
    """Whether a column, an index or a frame has a part whose verdict on a row may need others."""
    names = [built_in_name(check) for check in component.checks if not check.element_wise]
    return bool(component.unique or component.parsers or {None, "unique_values_eq"} & set(names))


def _by_reach(schema: Any, table: Table) -> list[tuple[Table, Any, list[Label] | None]]:
    """Parts of the schema, each with the form of the table and the columns that it needs."""
    if library_of(schema) == "ibis":  # Ibis runs it on one connection, which threads cannot share
        return [(table.in_one_piece(), schema, None)]
    if not (table.partitioned and table.local and any(map(_sees_other_rows, components(schema)))):
        return [(table, schema, None)]
    whole = {key: column for key, column in schema.columns.items() if _sees_other_rows(column)}
    groups = any(check.groupby for column in whole.values() for check in column.checks)
    if groups or any(map(_sees_other_rows, (schema, *index_levels(schema)))):
        return [(table.in_one_piece(), schema, None)]
    bare = {key: clone(c, checks=[], unique=False) for key, c in whole.items()}
    alone = clone(schema, columns=whole, checks=[], strict=False, ordered=False, index=None)
    labels = [label for key, c in whole.items() for label in matches(key, c, table.columns)]
    return [
        (table, clone(schema, columns=schema.columns | bare), None),
        (table.in_one_piece(), alone, labels),
    ]


def native_errors(layout: Layout, data: Any) -> list[SchemaError]:
    """Pandera's errors on the data, with no row dropped."""
    if layout.native is None:
        return []
    if engine_of(data) != "pandas":
        return as_errors(native_findings(layout, open_table(data)))
    try:
        run_pandera(_strict(layout), data)
    except SchemaErrors as errors:
        return list(errors.schema_errors)
    return []


def as_errors(findings: list[Finding]) -> list[SchemaError]:
    """Errors again, for failures that were found on another engine or in another process."""
    return [
        schema_error([found], DataFrameSchema(), None, found.rule)
        for found in findings
        if found.status == "failed"
    ]


_Found = dict[Any, Finding]


def _run(schema: Any, depth: ValidationDepth, rows: Array | None, part: Part) -> _Found:
    frame, head = frame_for(schema, part), None
    if rows is not None:  # the chosen rows go first, so that `head` can name them
        chosen = np.isin(part.positions(), rows)
        order, head = np.argsort(~chosen, kind="stable"), int(chosen.sum())
        frame = frame[order] if for_polars(schema) else frame.take(order)
    try:
        run_pandera(schema, frame, depth, head=head)
    except SchemaErrors as errors:
        found = [(_finding(error), error.check_index) for error in errors.schema_errors]
        return {(f.rule, f.column, f.message, index): f for f, index in found}
    return {}


def _merge(first: _Found, second: _Found) -> _Found:
    merged = {**first, **{key: found for key, found in second.items() if key not in first}}
    for key in first.keys() & second.keys():
        if first[key].observed is not None:
            both = first[key], second[key]
            examples = tuple(pair for found in both for pair in found.evidence.get("examples", ()))
            evidence = PlainValues({"examples": examples[:_EXAMPLES]} if examples else {})
            merged[key] = replace(
                first[key], observed=sum(f.observed for f in both), evidence=evidence
            )
    return merged


def _finding(error: SchemaError) -> Finding:
    """The statement lacks its count, until those of the partitions have been added up."""
    check, cases = error.check, error.failure_cases
    described = check if isinstance(check, str) else check.error or check.name
    rule = described.partition("(")[0] if isinstance(check, str) else check.name
    column = getattr(error, "column_name", None)
    if rule in _WHOLE:
        column = cases
    elif column is None and not hasattr(error.schema, "columns"):
        column = error.schema.name
    observed, evidence, text = None, {}, _WHOLE.get(rule) or f"failed {described}"
    raised = None
    if engine_of(cases) and hasattr(cases, "shape"):
        observed = len(cases)
        if isinstance(cases, pd.DataFrame) and {"index", "failure_case"} <= set(cases.columns):
            first = cases.head(_EXAMPLES)
            evidence["examples"] = tuple(zip(first["index"], first["failure_case"], strict=True))
    elif rule == "dtype":
        text = f"has dtype {cases}, expected {described[7:-2]}"
    elif error.reason_code is SchemaErrorReason.CHECK_ERROR:
        text, raised = f"{described} could not run", show(cases)
    status: Any = "warned" if getattr(check, _WARNS, False) else "failed"
    remedy = LEFT_AS_IT_IS if status == "warned" else "correct the data or the schema"
    return Finding(
        show(rule),
        as_label(column),
        status,
        observed,
        statement=show(text),
        evidence=PlainValues(evidence),
        remedy=remedy,
        error=raised,
    )


def _finished(finding: Finding) -> Finding:
    if not finding.observed:  # Pandera leaves missing values out of its failure cases
        return replace(finding, observed=None)
    return replace(finding, statement=f"{counted(finding.observed, 'value')} {finding.statement}")
