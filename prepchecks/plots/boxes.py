"""Box plots before and after a plan's bounds."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.patches import Patch

from prepchecks.engines import open_table
from prepchecks.engines.base import Array
from prepchecks.errors import ParameterError
from prepchecks.labels import Label, require_columns, show_some
from prepchecks.plans.plan import Plan
from prepchecks.plots import canvas
from prepchecks.profile import Profile
from prepchecks.rules.base import Labels, as_labels
from prepchecks.rules.judging import start_profile
from prepchecks.stats.exact import clock_between
from prepchecks.wording import number

Bounds = dict[Label, tuple[float, float]]
Scale = Callable[[Any], Array]

_HEADING = "Values before and after the plan"
_ROWS_READ = 200_000
_DOTS = 300
_BOX = (0, 0.25, 0.5, 0.75, 1)


def outliers(
    data: Any, plan: Plan, *, columns: Labels = None, top: int = 12, ax: Axes | None = None
) -> Axes:
    """Box plots before and after a plan, with its bounds; the most values outside come first.

    One column is drawn in its own units. Several are each scaled to their bounds, and distances
    beyond those are compressed.

    Args:
        data: The frame before the fix, or new data.
        plan: A fix's plan.
        columns: Only these columns.
        top: The most columns to show.
        ax: Where to draw.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60]})
    >>> plan = prep.fix(table, prep.build_schema(prep.iqr_bounds())).plan
    >>> outliers(table, plan).texts[0].get_text()
    '1 outside\\n-1 to 8'
    """
    bounds = _bounds(plan, columns)
    before, after = _stages(data, plan, bounds)
    bounds = {label: pair for label, pair in bounds.items() if before.kind(label).numeric}
    found, gaps = before.outliers(bounds), before.missing(bounds)
    ranked = sorted(
        (label for label in bounds if found[label].least <= found[label].most),
        key=lambda label: -found[label].n / (before.n_rows - gaps[label]),
    )
    labels = canvas.first(ranked, top)
    if not labels:
        return canvas.nothing(ax, _HEADING, "The plan bounds no column that has values.")
    ax = canvas.axes(ax, lines=1.9 * len(labels) + 2, width=9)
    scales: list[Scale] = [
        partial(_scaled, *_ends(bounds[label], found[label].least, found[label].most))
        for label in labels
    ]
    if len(labels) == 1:
        scales = [np.asarray]
    else:
        ax.set_xticks([0, 1], ["lower bound", "upper bound"])
        ax.set_xlabel("each column on its own scale, compressed beyond its bounds")
    entries = [
        (_boxes(ax, before, labels, bounds, scales, -0.19, canvas.PLAIN), "before"),
        (_boxes(ax, after, labels, bounds, scales, 0.19, canvas.REPAIRED), "after"),
    ]
    sides = np.array(
        [
            (line, scales[line](side))
            for line, label in enumerate(labels)
            for side in bounds[label]
            if math.isfinite(side)
        ]
    ).reshape(-1, 2)
    lines, places = sides.T
    marks = ax.vlines(places, lines - 0.45, lines + 0.45, color=canvas.FLAGGED, linewidth=1.2)
    canvas.legend(ax, [*entries, (marks, "bounds")])
    canvas.list_columns(ax, labels)
    canvas.annotate_lines(
        ax, [f"{found[c].n:,} outside\n{' to '.join(map(number, bounds[c]))}" for c in labels]
    )
    canvas.title(ax, _HEADING, len(labels), len(ranked), among="with bounds")
    return ax


def _bounds(plan: Plan, columns: Labels) -> Bounds:
    if not isinstance(plan, Plan):
        raise ParameterError(
            f"outliers takes a Plan, got {type(plan).__name__}; pass fix(data, schema).plan"
        )
    bounds = {
        label: (float(low), float(high))
        for label, (low, high) in plan.bounds.items()
        if not clock_between(low, high)
    }
    if unbounded := [label for label in as_labels(columns) if label not in bounds]:
        raise ParameterError(
            f"the plan has no bounds for {show_some(unbounded)}; choose among plan.bounds"
        )
    return bounds if columns is None else {label: bounds[label] for label in as_labels(columns)}


def _stages(data: Any, plan: Plan, bounds: Bounds) -> tuple[Profile, Profile]:
    """The table just before the plan's first bounds are applied, and after the whole plan."""
    profile = start_profile(open_table(data), [])
    require_columns(bounds, profile.table.columns, "the plan's column")
    actions = [step.action for step in plan.steps]
    start = next((at for at, action in enumerate(actions) if action.bounds is not None), 0)
    before = profile.after(actions[:start])
    return before, before.after(actions[start:])


def _ends(bounds: tuple[float, float], least: float, most: float) -> tuple[float, float]:
    """The values to put at 0 and 1. On an open side, that is the furthest value."""
    low, high = bounds
    return (min(least, high) if math.isinf(low) else low), (
        max(most, low) if math.isinf(high) else high
    )


def _scaled(low: float, high: float, values: Any) -> Array:
    # Halves, because the distance between two floats can be too large for one.
    places = (np.asarray(values, dtype=float) / 2 - low / 2) / (high / 2 - low / 2 or 0.5)
    inside = places.clip(0, 1)
    beyond = places - inside
    return np.asarray(inside + np.sign(beyond) * np.log1p(4 * np.abs(beyond)) / 4)


def _boxes(
    ax: Axes,
    profile: Profile,
    labels: Sequence[Label],
    bounds: Bounds,
    scales: Sequence[Scale],
    offset: float,
    colour: str,
) -> Any:
    """Quartile boxes, whiskers as far as the bounds, and dots beyond. Returns a legend handle."""
    quantiles, part = profile.quantiles(labels, *_BOX), profile.sample(labels, _ROWS_READ)
    ax.use_sticky_edges = False
    for line, (label, scale) in enumerate(zip(labels, scales, strict=True)):
        if not quantiles[label]:
            continue
        (low, high), y = bounds[label], line + offset
        least, q1, median, q3, most = map(float, quantiles[label])
        values = np.append(part.columns[label].floats(), [least, most])
        outside = (values < low) | (values > high)
        within = np.append(values[~outside & np.isfinite(values)], [q1, q3])
        ax.hlines(y, *scale([within.min(), within.max()]), color=colour, linewidth=1.2, zorder=1)
        left, middle, right = scale([q1, median, q3])
        ax.barh(y, right - left, 0.3, left, color=colour, edgecolor=colour, zorder=2)
        ax.vlines(middle, y - 0.15, y + 0.15, color="white", linewidth=1.5, zorder=3)
        dots = _spaced(scale(values[outside & np.isfinite(values)]))
        ax.plot(dots, np.full(len(dots), y), "o", color=canvas.FLAGGED, markersize=3, alpha=0.6)
    return Patch(color=colour)


def _spaced(places: Array) -> Array:
    """One of each cluster of dots that would cover one another."""
    if len(places) <= _DOTS:
        return places
    cells = np.digitize(places, np.linspace(places.min(), places.max(), _DOTS))
    return places[np.unique(cells, return_index=True)[1]]
