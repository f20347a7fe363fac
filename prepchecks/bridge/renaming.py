"""Making the rules of a schema follow when its columns are renamed or removed."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.layout import map_checks
from prepchecks.labels import Label


def with_rules_renamed(schema: Any, names: Mapping[Label, Label]) -> Any:
    """A copy whose rules, target and exclusions use the new names."""

    def rename(_: Any, check: Any) -> Any:
        return check.with_rule(check.rule.renamed(names)) if isinstance(check, RuleCheck) else check

    twin = map_checks(schema, rename)
    target, protected = getattr(schema, "roles", (None, ()))
    twin.roles = names.get(target, target), tuple(names.get(c, c) for c in protected)
    return twin


def with_rules_narrowed(schema: Any, removed: Collection[Label]) -> Any:
    """A copy whose rules no longer name these columns; a rule with nothing else to judge goes."""

    def narrow(_: Any, check: Any) -> Any:
        if not isinstance(check, RuleCheck):
            return check
        rule = check.rule.without(removed)
        if rule is None:
            return None
        protect = [c for c in rule.protected if c not in removed and c != rule.target]
        target = None if rule.target in removed else rule.target
        return check.with_rule(replace(rule, target=target, protect=protect))

    twin = map_checks(schema, narrow)
    target, protected = getattr(schema, "roles", (None, ()))
    kept = tuple(c for c in protected if c not in removed)
    twin.roles = None if target in removed else target, kept
    return twin
