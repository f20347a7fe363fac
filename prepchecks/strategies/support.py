"""Which rules frames can be built for, and what they rule out before any value is drawn."""

import fnmatch
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.layout import Layout
from prepchecks.engines import open_table
from prepchecks.engines.base import Kind, Mask
from prepchecks.engines.decimals import as_decimal
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope
from prepchecks.rules.bounds.fixed import BoundsRule, WithinBounds
from prepchecks.rules.calls import describe
from prepchecks.rules.cleanup.rules import ForbiddenColumns, LabelledRows, NoPlaceholders
from prepchecks.rules.correlation.rules import MaxCorrelation
from prepchecks.rules.missing.rules import NanClassBalance
from prepchecks.rules.redundancy.rules import NoLinearCombinations
from prepchecks.rules.relevance.rules import TopFeatures
from prepchecks.stats.exact import clock_between
from prepchecks.stats.text import normalised
from prepchecks.strategies import text
from prepchecks.strategies.declared import REMEDY, Spec
from prepchecks.strategies.domains import Listed, Range
from prepchecks.strategies.refusals import CannotGenerateError

BUILT = frozenset(
    {
        *("max_nan_share", "nan_class_balance", "max_row_nan_share", "labelled_rows"),
        *("no_placeholders", "forbidden_columns", "not_constant", "near_zero_variance"),
        *("iqr_bounds", "std_bounds", "mad_bounds", "percentile_bounds", "within_bounds"),
        *("max_correlation", "no_duplicate_columns", "no_linear_combinations"),
        *("top_features", "no_target_leakage"),
    }
)
_REASONS = {
    "min_relevance": "its verdict rests on scores that are estimated from the whole table",
    "no_multivariate_outliers": "its verdict rests on a model that is fitted to the whole table",
    "batch_gate": "it compares a batch with real training data",
}
_NAMES_TRIED = 20


def rules_of(layout: Layout) -> list[Rule]:
    """The schema's prepchecks rules, wherever they sit."""
    parts = (*layout.columns.values(), layout.schema)
    return [check.rule for part in parts for check in part.checks if isinstance(check, RuleCheck)]


def why_not(rule: Rule) -> str:
    """Why frames cannot be built for a rule that is not in `BUILT`."""
    reason = _REASONS.get(rule.name, "it is not a built-in rule")
    return f"frames cannot be built directly for {rule.name}, because {reason}"


def is_judged(rule: Rule) -> bool:
    """Whether frames are built for the rule. If not, it is refused unless it only warns."""
    if rule.name not in BUILT and not rule.raise_warning:
        remedy = "draw rows from that data instead" if rule.name == "batch_gate" else REMEDY
        raise CannotGenerateError(f"{why_not(rule)}; {remedy}")
    return rule.name in BUILT


def sees(rule: Rule, scope: Scope, label: Label) -> bool:
    """Whether the rule's verdicts depend on this column, other than as their target."""
    if isinstance(rule, LabelledRows) and rule.target is not None:
        return label == rule.target
    if isinstance(rule, WithinBounds) and not rule.bounds([label]):
        return False
    return label in (scope.features if rule.across_columns else scope.columns)


def needs_classes(rule: Rule) -> bool:
    """Whether the rule raises on a continuous target."""
    chi2 = isinstance(rule, TopFeatures) and rule.method == "chi2"
    return rule.needs_target and (chi2 or isinstance(rule, NanClassBalance))


def forbids(rule: Rule, label: Label) -> bool:
    """Whether the rule objects to a column of this name, whatever it holds."""
    if not isinstance(rule, ForbiddenColumns) or label in rule.left_out:
        return False
    profile = Profile(open_table(pd.Series([0], name=label)))
    return any(found.status != "passed" for found in rule.judge(profile, Scope([label])))


def forbidden_names(rule: ForbiddenColumns) -> Iterator[Label]:
    """Labels that the rule is likely to forbid."""
    for name in rule.names:
        yield name.replace("*", "x").replace("?", "x") if isinstance(name, str) else name
    for pattern in (*rule.patterns, *(name for name in rule.names if isinstance(name, str))):
        is_name = pattern not in rule.patterns
        yield from text.matching(fnmatch.translate(pattern) if is_name else pattern, _NAMES_TRIED)


def narrowed(specs: list[Spec], label: Label, rules: list[tuple[Rule, Scope]]) -> list[Spec]:
    """The specs without the dtypes and the values that the column's rules exclude."""
    for rule, scope in rules:
        chosen = scope.named or getattr(rule, "by_column", None) is not None
        if chosen and isinstance(rule, BoundsRule | MaxCorrelation | NoLinearCombinations):
            specs = [spec for spec in specs if spec.kind.numeric] or specs
        if isinstance(rule, WithinBounds | NoPlaceholders):
            inside = [_inside(spec, label, rule) for spec in specs]
            varied = [spec for spec in inside if spec.domain.size > 1]
            inside = varied or [spec for spec in inside if spec.domain.size]
            if not inside and not rule.raise_warning:
                raise CannotGenerateError(
                    f"none of the values that its dtype and checks allow passes {describe(rule)}; "
                    "loosen one of them"
                )
            specs = inside or specs
    return specs


def placeholders(domain: Listed, rule: NoPlaceholders) -> Mask:
    """Which of the listed values stand for missing."""
    texts = set(rule.values)
    return np.array([normalised(value) in texts for value in domain.cells], dtype=np.bool_)


def _inside(spec: Spec, label: Label, rule: WithinBounds | NoPlaceholders) -> Spec:
    domain = spec.domain
    if isinstance(rule, WithinBounds):
        bounds, storage = rule.bounds([label])[label], domain.storage
        timed = clock_between(*bounds) is not None
        if spec.kind.numeric and not timed:
            domain = domain.within(*bounds)
        elif isinstance(domain, Range) and timed == (spec.kind is Kind.TIME):  # or decimals
            ends = (end if timed else as_decimal(end) for end in bounds)
            domain = domain.within(
                *(float(e) if e in (-np.inf, np.inf) else storage.encode(e) for e in ends)
            )
    elif isinstance(domain, Listed):
        domain = domain.only(~placeholders(domain, rule))
    return replace(spec, domain=domain)
