"""Checking the sizes that the strategies are asked for."""

import numbers
from typing import Any

from prepchecks.errors import ParameterError

MAX_ROWS = 100_000
MAX_COLUMNS = 1000
MAX_CELLS = 2_000_000


def require_small(size: int | None, n_columns: int) -> None:
    """Refuse frames that would take far too long to build by the hundred."""
    if (size or 0) * n_columns > MAX_CELLS:
        raise ParameterError(
            f"{size:,} rows of {n_columns:,} columns is over the limit of {MAX_CELLS:,} cells; "
            "ask for a smaller size"
        )


def require_count(name: str, value: Any, most: int, least: int = 1) -> None:
    """Refuse an option unless it is `None` or a whole number in range."""
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if value is not None and not (whole and least <= value <= most):
        raise ParameterError(
            f"{name} must be a whole number from {least} to {most:,}, got {value!r}"
        )
