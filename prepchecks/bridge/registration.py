"""Making a rule known to Pandera by its name, for models and schema files.

This adds to the undocumented `Check.REGISTERED_CUSTOM_CHECKS`. The documented
`register_check_method` makes checks that do not pickle, and cannot say which column failed.
"""

import dataclasses
import inspect
import re
from collections.abc import Callable
from typing import Any, cast

from pandera.api.checks import Check

from prepchecks.bridge.checks import (
    CHECK_OPTIONS,
    RuleCheck,
)
from prepchecks.bridge.file_parameters import as_loaded
from prepchecks.errors import ParameterError
from prepchecks.labels import suggest
from prepchecks.rules.base import Rule

RULES: dict[str, type[Rule]] = {}
"""Every registered rule by name."""

# Most rules are about missing values, and a schema file finds a check by its name.
_IGNORED_OPTIONS = ("ignore_na", "name", "error")


def _switched_off(_: object) -> bool:
    return True


def is_switched_off(check: Check) -> bool:
    """Whether the check stands for a rule that was given as `False`."""
    return check.name in RULES and not isinstance(check, RuleCheck)


@dataclasses.dataclass
class FieldOptions:
    """A rule's parameters as a model's `Field` was given them; see `model_fields.py`."""

    given: dict[str, Any]


def register[**P](rule: Callable[P, Rule]) -> Callable[P, RuleCheck]:
    """Make a rule class known to Pandera, and return the function that makes its checks.

    The rule then also works by name in `Field`, in `Config` and in schema files.

    >>> from dataclasses import dataclass
    >>> import pandas as pd, prepchecks as prep
    >>> @dataclass(frozen=True)
    ... class ShortNames(prep.Rule):
    ...     name = "short_names"
    ...     def judge(self, profile, scope):
    ...         for column in scope.columns:
    ...             yield self.verdict(column, len(column) > 3, f"{len(column)} letters, limit 3")
    >>> short_names = prep.register(ShortNames)
    >>> table = pd.DataFrame({"age": [1], "height": [2]})
    >>> prep.fix(table, prep.build_schema(short_names())).plan.dropped
    {'height': 'short_names'}
    """
    if not (isinstance(rule, type) and issubclass(rule, Rule) and hasattr(rule, "name")):
        raise ParameterError(f"register takes a subclass of Rule that sets `name`, got {rule!r}")
    kind: type[Rule] = rule
    earlier = RULES.get(kind.name)
    # A notebook cell that runs again defines the same class again.
    again = earlier and (earlier.__module__, earlier.__name__) == (kind.__module__, kind.__name__)
    if hasattr(Check, kind.name) and not again:
        raise ParameterError(f"a check named {kind.name!r} exists already; choose another name")
    signature = inspect.signature(kind)

    def make(*args: Any, **kwargs: Any) -> RuleCheck:
        if args and isinstance(args[0], FieldOptions):
            args, kwargs = args[1:], kwargs | args[0].given
        if len(args) == 1 and args[0] is False:  # as in Field(not_constant=False)
            return cast(
                "RuleCheck", Check(_switched_off, name=kind.name, statistics={"value": False})
            )
        options = {name: kwargs.pop(name) for name in CHECK_OPTIONS if name in kwargs}
        kwargs = {k: v for k, v in kwargs.items() if k not in _IGNORED_OPTIONS}
        if len(args) == 1 and args[0] is True:  # as in Field(not_constant=True)
            args = ()
        for name in kwargs.keys() - signature.parameters.keys():
            hint = suggest(name, signature.parameters)
            raise ParameterError(f"{kind.name}: there is no option {name!r}{hint}")
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise ParameterError(f"{kind.name}: {error}") from None
        loaded = {k: as_loaded(kind, signature.parameters[k], v) for k, v in given.items()}
        return RuleCheck(kind(**loaded), **options)

    make.__name__ = make.__qualname__ = kind.name
    make.__doc__ = re.sub(r"(?m)^(\s*)Attributes:$", r"\1Args:", kind.__doc__ or "")
    make.__signature__ = signature.replace(return_annotation="RuleCheck")  # type: ignore[attr-defined]
    RULES[kind.name] = kind
    Check.REGISTERED_CUSTOM_CHECKS[kind.name] = make
    return make
