"""Building schemas from rules."""

from typing import Any

from pandera.pandas import Check, DataFrameSchema

from prepchecks.bridge.layout import Layout, for_polars, protect
from prepchecks.bridge.registration import RULES
from prepchecks.errors import ParameterError
from prepchecks.labels import Label, as_label
from prepchecks.rules.base import Labels, as_labels
from prepchecks.schemas.prep_schema import PrepSchema


def build_schema(
    *checks: Check,
    target: Label = None,
    exclude: Labels = None,
    keep: Labels = None,
    **options: Any,
) -> PrepSchema:
    """A Pandera schema with these frame-level checks.

    Args:
        *checks: Our rules, and any of Pandera's own checks.
        target: The label column. Rules inherit it, and it is never judged, dropped or capped.
        exclude: Further columns to leave alone, such as ids.
        keep: Features that no rule drops. They are still judged, repaired and watched by the gate.
        **options: Anything that `DataFrameSchema` takes, such as `columns=` or `coerce=`.

    >>> import pandas as pd, prepchecks as prep
    >>> schema = prep.build_schema(prep.max_nan_share(0.5), prep.not_constant(), target="y")
    >>> schema.validate(pd.DataFrame({"a": [1, 2, None], "y": [0, 0, 0]})).shape
    (3, 2)
    """
    for check in checks:
        if not isinstance(check, Check):
            name = getattr(check, "__name__", None)
            remedy = f"call it: {name}()" if name in RULES else "pass each as its own argument"
            raise ParameterError(f"build_schema takes checks, got {name or check!r}; {remedy}")
    try:
        target = as_label(target)
        protected = as_labels([*([] if target is None else [target]), *as_labels(exclude)])
        kept = as_labels(keep)
    except TypeError:
        raise ParameterError(
            "target, exclude and keep take column labels, not the data itself"
        ) from None
    if any(map(for_polars, (options.get("columns") or {}).values())):
        raise ParameterError(
            "build_schema takes the columns of pandera.pandas, which work on every engine; "
            "for those of pandera.polars, put the checks in its DataFrameSchema"
        )
    try:
        plain = DataFrameSchema(checks=list(checks), **options)
    except TypeError as error:
        raise ParameterError(f"build_schema: {error}") from None
    return PrepSchema.adopt(Layout(protect(plain, target, protected, kept)).schema)
