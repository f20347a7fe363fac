"""Letting a rule in a model's `Field` carry its own `raise_warning`.

`Field` calls a check with `**given, **its_own_options`, so Python refuses an option that is in
both before the check can see it, and Pandera has no hook there. `Field` does call the private
`_check_dispatch` first, so we wrap that and hand such options over as one argument.
"""

import sys
from typing import Any

from pandera.api.dataframe import model_components

from prepchecks.bridge.registration import RULES, FieldOptions

_panderas_dispatch: Any = model_components._check_dispatch


def _dispatch() -> Any:
    given = sys._getframe(1).f_locals.get("kwargs", {})
    for name in given.keys() & RULES.keys():
        if isinstance(given[name], dict):
            given[name] = FieldOptions(given[name])
    return _panderas_dispatch()


def allow_options_in_fields() -> None:
    """Make `Field(max_nan_share={"limit": 0.2, "raise_warning": True})` work."""
    model_components._check_dispatch = _dispatch
