"""The parameters of a schema's rules, under the names that `get_params` gives them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.layout import FRAME, as_schema, map_checks
from prepchecks.errors import ParameterError
from prepchecks.labels import suggest
from prepchecks.rules.base import Rule
from prepchecks.rules.calls import parameters

# These describe the table, and every rule of a schema has to agree on them.
_SHARED = ("target", "protect")


def rule_parameters(schema: Any) -> dict[str, Any]:
    """Each parameter's value, by a name such as `max_nan_share__limit`."""
    return {
        f"{name}__{parameter}": getattr(rule, parameter)
        for name, rule in named_rules(schema).items()
        for parameter in (*parameters(rule), "raise_warning")
        if parameter not in _SHARED
    }


def with_parameters(schema: Any, values: Mapping[str, Any]) -> Any:
    """A copy of the schema with these parameters changed."""
    known = rule_parameters(schema)
    changes: dict[str, dict[str, Any]] = {}
    for key, value in values.items():
        if key not in known:
            raise ParameterError(
                f"PrepTransformer has no parameter {key!r}{suggest(key, ['schema', *known])}; "
                "get_params() lists them"
            )
        name, _, parameter = key.rpartition("__")
        changes.setdefault(name, {})[parameter] = value
    # A rule takes its changes together, because it checks one parameter against another.
    rules = (replace(rule, **changes.get(name, {})) for name, rule in named_rules(schema).items())
    return map_checks(
        as_schema(schema),
        lambda _, check: check.with_rule(next(rules)) if isinstance(check, RuleCheck) else check,
    )


def named_rules(schema: Any) -> dict[str, Rule]:
    """The rules in the order of `map_checks`. Namesakes are numbered, as in `make_pipeline`."""
    found: list[tuple[str, Rule]] = []

    def note(key: Any, check: Any) -> None:
        if isinstance(check, RuleCheck):
            found.append((check.name if key is FRAME else f"{key}__{check.name}", check.rule))

    map_checks(as_schema(schema), note)
    uses = Counter(name for name, _ in found)
    seen: Counter[str] = Counter()
    named = {}
    for name, rule in found:
        seen[name] += 1
        named[name if uses[name] == 1 else f"{name}-{seen[name]}"] = rule
    return named
