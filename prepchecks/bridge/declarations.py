"""What a schema's components declare, as plain values for the strategies."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandera import dtypes
from pandera.pandas import MultiIndex

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.registration import is_switched_off
from prepchecks.drafting import storage
from prepchecks.drafting.storage import Storage
from prepchecks.engines.base import Kind


class Declaration(NamedTuple):
    """What all the components that describe one column say together.

    Attributes:
        dtype: Pandera's dtype, or `None` if any will do.
        checks: The checks that are not our rules.
    """

    dtype: Any
    checks: list[Any]
    nullable: bool
    unique: bool
    required: bool


def declaration_of(components: list[Any]) -> Declaration:
    """Join the `Column`, `Index` or `SeriesSchema` components that apply to one column."""
    unique = any(part.unique for part in components)
    # Pandera fills in the default before it checks, and that value could repeat.
    default_repeats = unique and any(getattr(p, "default", None) is not None for p in components)
    return Declaration(
        next((part.dtype for part in components if part.dtype), None),
        [check for part in components for check in pandera_checks(part)],
        all(part.nullable for part in components) and not default_repeats,
        unique,
        any(getattr(part, "required", True) for part in components),
    )


def pandera_checks(component: Any) -> list[Any]:
    """The checks of a schema or column that are not our rules."""
    return [c for c in component.checks if not (isinstance(c, RuleCheck) or is_switched_off(c))]


def has_multi_index(schema: Any) -> bool:
    """Whether the schema declares a `MultiIndex`, even one of a single level."""
    return isinstance(schema.index, MultiIndex)


def storages_of(declared: Any) -> list[Storage]:
    """The ways to store one of Pandera's dtypes. Only `object` has several."""
    dtype = declared.type
    if isinstance(declared, dtypes.Decimal):
        return [storage.of_decimals(dtype, declared.precision, declared.scale)]
    if str(declared).startswith(("date32", "date64")) or str(declared) == "date":
        return [storage.of_dates(dtype)]
    if not isinstance(dtype, np.dtype | pd.api.extensions.ExtensionDtype):
        return [Storage(storage.OBJECT, Kind.NESTED)]
    if str(declared) == "object":
        return list(storage.OBJECTS)
    return [storage.of_pandas(dtype)]
