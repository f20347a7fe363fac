"""Plain names for rules and actions."""

from typing import NamedTuple

from prepchecks.actions import RowAction
from prepchecks.labels import show
from prepchecks.rules.findings import Finding

_TOPICS = {
    "not_constant": "One value only",
    "near_zero_variance": "Hardly varies",
    "max_nan_share": "Too often missing",
    "nan_class_balance": "Gaps depend on the class",
    "iqr_bounds": "Extreme values",
    "std_bounds": "Extreme values",
    "mad_bounds": "Extreme values",
    "percentile_bounds": "Extreme values",
    "within_bounds": "Out of bounds",
    "max_correlation": "Repeats another column",
    "no_duplicate_columns": "Copy of another column",
    "no_linear_combinations": "Follows from other columns",
    "forbidden_columns": "Forbidden",
    "no_placeholders": "Placeholders for gaps",
    "labelled_rows": "Rows without a label",
    "max_row_nan_share": "Rows with too many gaps",
    "no_multivariate_outliers": "Unusual rows",
    "top_features": "Not among the best",
    "min_relevance": "Says little about the target",
    "no_target_leakage": "Gives the target away",
    "batch_column": "Unusable in this batch",
    "batch_missing": "More gaps than in training",
    "batch_range": "Values have shifted",
    "batch_commonest": "Stuck on one value",
    "strict": "Not declared in the schema",
}


def topic(rule: str) -> str:
    """What a rule objects to, in a few words."""
    return _TOPICS.get(rule) or show(rule).replace("_", " ").capitalize()


class Deed(NamedTuple):
    """An action as a badge, as something done, and as something that a fix would do."""

    badge: str
    done: str
    proposed: str


_DROP_ROWS = Deed("Rows dropped", "Each such row was dropped", "A fix would drop each such row")
_DEEDS = {
    "drop_column": Deed("Dropped", "The column was dropped", "A fix would drop the column"),
    "cap": Deed(
        "Capped", "Each was set to the nearest bound", "A fix would set each to the nearest bound"
    ),
    "set_nan": Deed("Blanked", "Each was turned into a gap", "A fix would turn each into a gap"),
    "drop_rows": _DROP_ROWS,
}


def deed(finding: Finding) -> Deed:
    """The words for a finding's repair. An action of the user's own speaks by its `remedy`."""
    assert finding.repair is not None
    if finding.action not in _DEEDS:
        remedy = finding.repair.remedy
        badge = _DROP_ROWS.badge if isinstance(finding.repair, RowAction) else "Changed"
        return Deed(badge, f"The fix {remedy}", f"A fix {remedy}")
    badge, done, proposed = _DEEDS[finding.action]
    if finding.rule == "no_placeholders" and getattr(finding.repair, "dtype", None):
        return Deed(
            badge,
            f"{done}, and the rest read as numbers",
            f"{proposed}, and read the rest as numbers",
        )
    return Deed(badge, done, proposed)
