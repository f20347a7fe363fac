"""Exact arithmetic on single decimals."""

from collections.abc import Iterable
from decimal import MAX_PREC, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Any

import numpy as np

_EXACT = Context(prec=MAX_PREC)  # the caller's own context may hold few digits


def as_decimal(number: Any) -> Decimal:
    """A number as it is written, so that the float 0.1 is one tenth."""
    if isinstance(number, Decimal):
        return number
    return Decimal(str(number) if isinstance(number, float | np.floating) else int(number))


def scale_of(number: Any) -> int:
    """The digits after the point of a decimal; 0 for any other cell."""
    exponent = number.as_tuple().exponent if isinstance(number, Decimal) else 0
    return max(-exponent, 0) if isinstance(exponent, int) else 0


def at_scale(number: Any, scale: int, rounding: str) -> Decimal:
    """The number with exactly `scale` digits after the point. An infinity stays as it is."""
    exact = as_decimal(number)
    if not exact.is_finite():
        return exact
    rounded = exact.quantize(Decimal((0, (1,), -scale)), rounding, _EXACT)
    return rounded if rounded else rounded.copy_abs()


def next_at_scale(number: Decimal, scale: int) -> Decimal:
    """The first decimal of this scale that is above the number."""
    return _EXACT.add(at_scale(number, scale, ROUND_FLOOR), Decimal((0, (1,), -scale)))


def to_decimals(numbers: Iterable[Any], scale: int | None) -> list[Decimal]:
    """The nearest decimals of this scale or, with none, the numbers as they are written."""
    if scale is None:
        return list(map(as_decimal, numbers))
    return [at_scale(number, scale, ROUND_HALF_EVEN) for number in numbers]
