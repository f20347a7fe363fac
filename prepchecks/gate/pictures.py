"""Pictures that show a column of a batch beside its history."""

from collections.abc import Callable, Sequence

import numpy as np

from prepchecks.gate.past import Past
from prepchecks.gate.pools import Distribution
from prepchecks.gate.sketches import Sketch
from prepchecks.rules.pictures import Bar, Line, Picture, Span, bars
from prepchecks.wording import percent

_NARROWEST = 0.8
_MOST_CATEGORIES = 4


def beside_history(
    caption: str,
    observed: float,
    usual: float,
    earlier: Sequence[float] = (),
    words: Callable[[float], str] = percent,
) -> Picture:
    """A figure of the batch, beside the usual one and the nearest that a past batch came."""
    lines = [
        Line("This batch", observed, words(observed)),
        Line("History", usual, words(usual), False),
    ]
    if len(earlier) > 1:
        label, nearest = (
            ("Highest", max(earlier)) if observed >= usual else ("Lowest", min(earlier))
        )
        lines.append(Line(f"{label} past batch", nearest, words(nearest), False))
    return bars(caption, lines)


def ranges(batch: Distribution, history: Distribution, words: Callable[[float], str]) -> Picture:
    """Where most values of the batch lie, and where most of the history did."""
    ends = {"This batch": batch.quantiles(0.05, 0.95), "History": history.quantiles(0.05, 0.95)}
    low, high = float(np.min([*ends.values()])), float(np.max([*ends.values()]))
    drawn = []
    for label, (start, end) in ends.items():
        left, right = ((100 - _NARROWEST) * (x - low) / (high - low or 1) for x in (start, end))
        span = Span(round(left, 1), round(right - left + _NARROWEST, 1), label == "This batch")
        text = words(start) if start == end else f"{words(start)} to {words(end)}"
        drawn.append(Bar(label, [span], text))
    return Picture("Where the middle 90% of the values lie", drawn, (words(low), words(high)))


def shares(batch: Sketch, past: Past) -> Picture | None:
    """The values whose share has changed most, in the batch and in the history."""
    pool = past.pool
    both = {
        key: (batch.counts.get(key, 0) / batch.n_values, pool.counts[key] / pool.n_values)
        for key in (*batch.counts, *dict(pool.commonest))
        if past.name(key, batch)
    }
    lines = []
    for key in sorted(both, key=lambda key: -abs(both[key][0] - both[key][1]))[:_MOST_CATEGORIES]:
        now, usual = both[key]
        name = past.name(key, batch)
        lines.append(Line(f"{name} now", now, percent(now)))
        lines.append(Line(f"{name} before", usual, percent(usual), False))
    return bars("Share of the values, in this batch and in the history", lines) if lines else None
