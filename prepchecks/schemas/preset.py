"""The schema that the command and the transformer use when nobody chooses one."""

from collections.abc import Mapping
from typing import Any

from pandera.pandas import Check

from prepchecks.bridge.registration import RULES
from prepchecks.labels import Label
from prepchecks.rules.base import Labels
from prepchecks.schemas import catalog
from prepchecks.schemas.builders import build_schema
from prepchecks.schemas.prep_schema import PrepSchema


def _rules() -> list[Check]:
    """What is wrong or useless on the evidence is repaired. What is suspicious gets a warning."""
    return [
        catalog.no_duplicate_rows(beyond_chance=True, raise_warning=True),
        catalog.no_placeholders(raise_warning=True),
        catalog.no_missing_codes(),
        catalog.labelled_rows(raise_warning=True, optional=True),
        catalog.min_class_size(10, raise_warning=True, optional=True),
        catalog.no_numbers_as_text(raise_warning=True),
        catalog.no_dates_as_text(raise_warning=True),
        catalog.no_target_leakage(0.95, raise_warning=True, optional=True),
        catalog.no_id_columns(raise_warning=True),
        catalog.not_constant(),
        catalog.nan_class_balance(
            alpha=0.05, min_share=0, min_gap=0.05, drop_gap=0.5, optional=True
        ),
        catalog.max_nan_share(0.35, if_useless=True),
        catalog.max_blank_share(raise_warning=True),
        catalog.no_gross_errors(),
        catalog.no_duplicate_columns(),
        catalog.no_relabelled_copies(),
        catalog.max_correlation(0.999999),
        catalog.max_correlation(0.95, raise_warning=True),
    ]


def recommended_schema(
    target: Label = None, exclude: Labels = None, *, keep: Labels = None, **options: Any
) -> PrepSchema:
    """A preset that changes only what is wrong or useless on the evidence, and drops no rows.

    It blanks missing codes and gross errors. It drops constants, copies, columns whose gaps sit in
    one class, and mostly missing columns that say nothing about the target. Of all else it warns.

    Args:
        target: The label column, if there is one.
        exclude: Further columns to leave alone, such as ids.
        keep: Features that no rule drops.
        **options: Anything that `DataFrameSchema` takes, and rules by name. Each such rule takes
            the place of the preset's, with the exact meaning that it has alone. Give its first
            parameter, a dictionary of parameters, `True`, or `False` to leave it out.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 5, 2, 4], "b": [7, 7, 7, 7]})
    >>> prep.fix(table, prep.recommended_schema()).plan.dropped
    {'b': 'not_constant'}
    >>> prep.fix(table, prep.recommended_schema(not_constant=False)).plan.dropped
    {}
    """
    changes = {name: options.pop(name) for name in list(options) if name in RULES}
    checks, unplaced = [], dict(changes)
    for check in _rules():
        if check.name not in changes:
            checks.append(check)
        elif check.name in unplaced:
            checks += _made(check.name, unplaced.pop(check.name))
    checks += [*_made(name, given) for name, given in unplaced.items()]
    return build_schema(*checks, target=target, exclude=exclude, keep=keep, **options)


def _made(name: str, given: Any) -> list[Check]:
    if given is False or given is None:
        return []
    if isinstance(given, Check):
        return [given]
    make = getattr(Check, name)
    return [make(**given) if isinstance(given, Mapping) else make(given)]
