"""Failed findings as Pandera's errors. Every error that we raise for bad data is built here."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandera.errors import SchemaError, SchemaErrorReason, SchemaErrors
from pandera.pandas import DataFrameSchema

from prepchecks.rules.findings import Finding, grouped

# Pandera adds to these for each failing column, which takes longer on an index of pandas' strings.
_CASE_FIELDS = pd.Index(["column", "failure_case", "index"], dtype=object)


def failure_cases(failures: Sequence[Finding], most: int | None = None) -> pd.DataFrame:
    """Pandera's table of failure cases, with a row for each of the first `most` findings."""
    failures = failures[: most or None]
    cells = np.empty((len(failures), len(_CASE_FIELDS)), dtype=object)
    for row, finding in zip(cells, failures, strict=True):
        row[0], row[1] = finding.column, str(finding)
    return pd.DataFrame(cells, columns=_CASE_FIELDS.view(), dtype=object, copy=False)


def schema_error(
    failures: Sequence[Finding], owner: Any, data: Any, check: Any, check_index: int | None = None
) -> SchemaError:
    """The error of one check.

    Args:
        failures: What the check found.
        owner: The schema or column in which the check stands.
        data: The frame.
        check: The check, or the name of one that ran in another process.
        check_index: Its place among the owner's checks.
    """
    named_only = isinstance(check, str)
    return SchemaError(
        owner,
        data,
        "\n".join(map(str, failures) if named_only else grouped(failures)),
        failure_cases=failure_cases(failures, None if named_only else check.n_failure_cases),
        check=check,
        check_index=check_index,
        check_output=False,
        reason_code=SchemaErrorReason.DATAFRAME_CHECK,
    )


def combined(schema: Any, errors: list[SchemaError], data: Any) -> SchemaErrors:
    """Several errors as one, with failure cases in a pandas frame whatever the data is.

    `SchemaErrors` picks the form of its failure cases by the schema and data that it is made with.
    """
    together = SchemaErrors(DataFrameSchema(name=schema.name), errors, pd.DataFrame())
    together.schema, together.data = schema, data
    return together
