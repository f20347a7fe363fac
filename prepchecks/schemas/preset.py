"""The schema that the command and the transformer use when nobody chooses one."""

from typing import Any

from prepchecks.labels import Label
from prepchecks.rules.base import Labels
from prepchecks.schemas import catalog
from prepchecks.schemas.builders import build_schema
from prepchecks.schemas.prep_schema import PrepSchema


def recommended_schema(target: Label = None, exclude: Labels = None, **options: Any) -> PrepSchema:
    """A cautious preset that drops no rows.

    It drops constants, duplicates, columns over 35% missing, columns whose gaps clearly depend on
    the class, and correlations over 0.95. It caps at 3 IQR, except in heavy-tailed columns. Those,
    near-zero variance, placeholders and leakage get a warning.

    Args:
        target: The label column, if there is one.
        exclude: Further columns to leave alone, such as ids.
        **options: Anything that `DataFrameSchema` takes.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 5, 2, 4], "b": [7, 7, 7, 7], "y": [0, 1, 1, 0]})
    >>> prep.fix(table, prep.recommended_schema(target="y")).plan.dropped
    {'b': 'not_constant'}
    """
    return build_schema(
        catalog.no_placeholders(raise_warning=True),
        catalog.no_target_leakage(raise_warning=True, optional=True),
        catalog.not_constant(),
        catalog.max_nan_share(0.35),
        catalog.nan_class_balance(alpha=0.05, min_share=0, min_gap=0.05, optional=True),
        catalog.near_zero_variance(raise_warning=True),
        catalog.iqr_bounds(3, heavy_tail=0.05),
        catalog.no_duplicate_columns(),
        catalog.max_correlation(0.95),
        target=target,
        exclude=exclude,
        **options,
    )
