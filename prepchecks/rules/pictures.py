"""Pictures of evidence: a few labelled bars, placed from 0 to 100 along their track."""

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from prepchecks.labels import counted
from prepchecks.wording import beside_limit, number, percent, rounded


class Span(NamedTuple):
    """A stretch of a track. `flagged` is the part that the rule objects to."""

    start: float
    width: float
    flagged: bool


class Bar(NamedTuple):
    """One line of a picture."""

    label: str
    spans: Sequence[Span]
    value: str


class Bound(NamedTuple):
    """A bound that values cross, drawn as a line with its `text` on the side of those values."""

    place: float
    text: str
    side: Literal["low", "high"]


class Picture(NamedTuple):
    """Bars on one scale, with a limit drawn across them, or ranges between two named `ends`."""

    caption: str
    bars: Sequence[Bar]
    ends: tuple[str, str] | None = None
    limit: float | None = None
    bounds: Sequence[Bound] = ()


class Line(NamedTuple):
    """A value to draw as a bar, with its `text` beside it. A `flagged` one is drawn in red."""

    label: str
    value: float
    text: str
    flagged: bool = True


class ShareOfRows(NamedTuple):
    """Some rows, which the page draws as a share of all the rows that came in."""

    n_rows: int

    def among(self, total: int) -> Picture:
        """The picture for a table of `total` rows."""
        share = self.n_rows / total
        line = Line(counted(self.n_rows, "row"), share, percent(share))
        return bars(f"Share of the {counted(total, 'row')} that came in", [line], top=1)


def is_number(value: Any) -> bool:
    """Whether a value can be drawn."""
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return real and abs(value) < 1e300


def _span(start: float, end: float, flagged: bool) -> Span:
    return Span(round(100 * start, 1), round(100 * (end - start), 1), flagged)


def bars(
    caption: str,
    lines: Sequence[Line],
    *,
    top: float | None = None,
    limit: float | None = None,
) -> Picture:
    """Bars from zero, on a scale that ends at `top` or else at the largest value."""
    values = [0.0, *(float(line.value) for line in lines), float(limit or 0)]
    low = min(values)
    extent = (max(values) if top is None else top) - low or 1.0
    drawn = []
    for label, value, text, flagged in lines:
        start, end = ((end - low) / extent for end in sorted((0.0, float(value))))
        drawn.append(Bar(label, [_span(start, end, flagged)] if value else [], text))
    place = None if limit is None else round(100 * (float(limit) - low) / extent, 1)
    return Picture(caption, drawn, limit=place)


def gauge(
    caption: str,
    label: str,
    value: float,
    limit: float,
    words: Callable[[float, int], str] = percent,
) -> Picture:
    """One value between 0 and 1, with its limit drawn across it."""
    measured, allowed = beside_limit(value, limit, words)
    caption = f"{caption}; the line is the limit, {allowed}"
    return bars(caption, [Line(label, value, measured)], top=1, limit=limit)


def against_limit(observed: Any, limit: Any) -> Picture | None:
    """A measured value and its limit as two bars, if both are numbers."""
    if not (is_number(observed) and is_number(limit)):
        return None
    measured, allowed = beside_limit(observed, limit, rounded)
    lines = [Line("Measured", observed, measured), Line("Limit", limit, allowed, flagged=False)]
    return bars("Measured against the limit", lines)


def bounded(
    low: float, high: float, least: float, most: float, n_outside: int, *, repaired: bool
) -> Picture | None:
    """The range of a column's values against its bounds, before and after their repair.

    The extremes are values of single rows, so each tail is drawn out to a round number.
    """
    known = [float(end) for end in (low, high, least, most) if is_number(end)]
    if not (is_number(least) and is_number(most) and max(known) - min(known) > 1e-300):
        return None
    step = _round_step((max(known) - min(known)) / 6)
    left, right = (
        (math.ceil(min(known) / step) - 1) * step,
        (math.floor(max(known) / step) + 1) * step,
    )
    left = left if least < low or not is_number(low) else low
    right = right if most > high or not is_number(high) else high
    if not left < right:
        return None
    start, end = ((min(max(side, left), right) - left) / (right - left) for side in (low, high))
    inside = _span(start, end, False)
    tails = [_span(a, b, True) for a, b in ((0, start), (end, 1)) if a < b]
    lines = [Bar("Before" if repaired else "Values", [inside, *tails], f"{n_outside:,} outside")]
    if repaired:
        lines.append(Bar("After", [inside], "0 outside"))
    low_text, high_text = bounds_in_words(low, high)
    bounds = [Bound(round(100 * start, 1), low_text, "low")] if least < low else []
    bounds += [Bound(round(100 * end, 1), high_text, "high")] if most > high else []
    caption = "Within the bounds (grey), and roughly how far values reach"
    return Picture(caption, lines, bounds_in_words(left, right), bounds=bounds)


def bounds_in_words(low: float, high: float) -> tuple[str, str]:
    """Two bounds, with more digits if it takes those to tell them apart."""
    if high - low > 0.02 * max(abs(low), abs(high)) or math.isinf(high - low):
        return rounded(low), rounded(high)
    return (number(low), number(high)) if number(low) != number(high) else (str(low), str(high))


def _round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
