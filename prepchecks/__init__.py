"""Check, repair, explain and replay the preparation of a table for machine learning.

Importing this package registers its rules with Pandera, so that they work by name in `Field`,
in `Config` and in schema files.
"""

from importlib import import_module
from types import ModuleType

from prepchecks.actions import Action, Blank, Cap, CellAction, DropColumn, DropRows, RowAction
from prepchecks.auditing import audit
from prepchecks.catalog import (
    forbidden_columns,
    iqr_bounds,
    labelled_rows,
    mad_bounds,
    max_correlation,
    max_nan_share,
    max_row_nan_share,
    min_relevance,
    nan_class_balance,
    near_zero_variance,
    no_duplicate_columns,
    no_linear_combinations,
    no_multivariate_outliers,
    no_placeholders,
    no_target_leakage,
    not_constant,
    percentile_bounds,
    std_bounds,
    top_features,
    within_bounds,
)
from prepchecks.checks import register
from prepchecks.errors import PrepchecksError, SkippedColumnWarning
from prepchecks.findings import Finding, Report
from prepchecks.fixer import FixResult, Plan, fix
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, Stage
from prepchecks.schemas.builders import build_schema, recommended_schema
from prepchecks.schemas.files import load_schema
from prepchecks.schemas.model_fields import allow_options_in_fields
from prepchecks.stats.base import Statistic

allow_options_in_fields()

__version__ = "0.1.0"

__all__ = [
    "Action",
    "Blank",
    "Cap",
    "CellAction",
    "DropColumn",
    "DropRows",
    "Finding",
    "FixResult",
    "Plan",
    "PrepchecksError",
    "Profile",
    "Report",
    "RowAction",
    "Rule",
    "Scope",
    "SkippedColumnWarning",
    "Stage",
    "Statistic",
    "audit",
    "build_schema",
    "fix",
    "forbidden_columns",
    "iqr_bounds",
    "labelled_rows",
    "load_schema",
    "mad_bounds",
    "max_correlation",
    "max_nan_share",
    "max_row_nan_share",
    "min_relevance",
    "nan_class_balance",
    "near_zero_variance",
    "no_duplicate_columns",
    "no_linear_combinations",
    "no_multivariate_outliers",
    "no_placeholders",
    "no_target_leakage",
    "not_constant",
    "percentile_bounds",
    "recommended_schema",
    "register",
    "std_bounds",
    "top_features",
    "within_bounds",
]

_FRONT_ENDS = ("plots", "sklearn", "strategies", "testing")


def __getattr__(name: str) -> ModuleType:
    """Import a front end when it is first used, as each needs an extra."""
    if name in _FRONT_ENDS:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
