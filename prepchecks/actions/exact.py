"""Capping decimals and times. Only the cells outside are written, each exactly."""

import math
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

from prepchecks.engines.base import Column, Mask, Stored
from prepchecks.engines.decimals import as_decimal, at_scale, scale_of
from prepchecks.engines.times import like
from prepchecks.stats.exact import beyond, ticks_within


def capped_times(column: Column, low: Any, high: Any) -> Stored:
    """The times within the bounds, or `ValueError` if their dtype has none there."""
    stored = column.stored()
    ticks = stored.ticks()
    assert ticks is not None
    first, last = ticks_within(low, high, ticks)
    if first > last:
        raise ValueError("the bounds lie between two ticks")
    for where, count in zip(beyond(column, low, high), (first, last), strict=True):
        if where.any():
            time = ticks.value(count)
            stored = stored.fill(where, [like(cell, time) for cell in _cells(stored, where)])
    return stored


def capped_decimals(
    column: Column, low: Any, high: Any, extreme: float | None, scale: int | None
) -> Stored:
    """The decimals within the bounds, or `ValueError` if their dtype has none there.

    Args:
        column: The decimals.
        low: The lower bound.
        high: The upper bound.
        extreme: Where an infinity on an open side goes.
        scale: The scale in training. A Python object gets this one or its own, if that is larger.
    """
    stored = column.stored()
    sides = beyond(column, low, high)
    if low == -math.inf:
        low = -sys.float_info.max if extreme is None else min(extreme, high)
    if high == math.inf:
        high = sys.float_info.max if extreme is None else max(extreme, low)
    for where, upper in zip(sides, (False, True), strict=True):
        if not where.any():
            continue
        if stored.scale is None:
            scales = [max(scale_of(cell), scale or 0) for cell in _cells(stored, where)]
        else:
            scales = [stored.scale] * int(where.sum())
        open_ended = extreme is not None and extreme == (low if upper else high)
        ends = {
            own: _end(low, high, own, upper, open_ended, free=stored.scale is None)
            for own in set(scales)
        }
        stored = stored.fill(where, [ends[own] for own in scales])
    return stored


def _end(low: Any, high: Any, scale: int, upper: bool, open_ended: bool, *, free: bool) -> Decimal:
    """One bound, rounded inward to the scale.

    If no decimal of that scale lies within the bounds, a `free` cell, whose dtype fixes no scale,
    takes the bound with all its digits.
    """
    first, last = at_scale(low, scale, ROUND_CEILING), at_scale(high, scale, ROUND_FLOOR)
    if first <= last or open_ended:
        return last if upper else first
    if free:
        return as_decimal(high if upper else low)
    raise ValueError("the bounds lie between two decimals")


def _cells(stored: Stored, where: Mask) -> list[Any]:
    return stored.take(where.nonzero()[0]).objects()
