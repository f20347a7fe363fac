"""Check, repair, explain and replay the preparation of a table for machine learning.

Importing this package registers its rules with Pandera, so that they work by name in `Field`,
in `Config` and in schema files.
"""

from importlib import import_module
from types import ModuleType

from prepchecks.actions import (
    Action,
    AddAction,
    Blank,
    Cap,
    CellAction,
    DropColumn,
    DropRows,
    FillAction,
    RowAction,
)
from prepchecks.auditing import audit
from prepchecks.bridge.model_fields import allow_options_in_fields
from prepchecks.bridge.registration import register
from prepchecks.errors import PrepchecksError, SkippedColumnWarning
from prepchecks.fixer import FixResult, Plan, fix
from prepchecks.plans.batch_schema import batch_schema
from prepchecks.profile import Profile
from prepchecks.progress import show_progress
from prepchecks.report.report import Report
from prepchecks.rules import pictures
from prepchecks.rules.base import Rule, Scope, Stage
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.schemas import catalog
from prepchecks.schemas.builders import build_schema
from prepchecks.schemas.catalog import *  # noqa: F403
from prepchecks.schemas.files import load_schema
from prepchecks.schemas.preset import recommended_schema
from prepchecks.scoring.measuring import impact
from prepchecks.scoring.results import Impact
from prepchecks.stats.base import Statistic

allow_options_in_fields()

__version__ = "0.1.0"

__all__ = [
    "Action",
    "AddAction",
    "Blank",
    "Cap",
    "CellAction",
    "DropColumn",
    "DropRows",
    "Evidence",
    "Explanation",
    "FillAction",
    "Finding",
    "FixResult",
    "Impact",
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
    "Unlisted",
    "audit",
    "batch_schema",
    "build_schema",
    "fix",
    "impact",
    "load_schema",
    "pictures",
    "recommended_schema",
    "register",
    "show_progress",
]
__all__ += catalog.__all__

_FRONT_ENDS = ("plots", "sklearn", "strategies", "testing")


def __getattr__(name: str) -> ModuleType:
    """Import a front end when it is first used, as each needs an extra."""
    if name in _FRONT_ENDS:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
