"""Gaps in each class of the target."""

import math
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, counted
from prepchecks.plots import canvas
from prepchecks.plots.measuring import is_flagged, judged
from prepchecks.profile import Profile
from prepchecks.rules.findings import Finding
from prepchecks.schemas import catalog

NO_GAPS = "No column has gaps."
# Okabe and Ito's colours, which stay apart for colour-blind readers, each with its own shape.
_CLASS_STYLES = tuple(
    zip(("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"), "oDs^vP", strict=True)
)


def _rates(finding: Finding) -> list[float]:
    gaps, sizes = finding.evidence["class_gaps"], finding.evidence["class_sizes"]
    return [gaps[name] / size for name, size in sizes.items()]


def uneven_first(data: Any, target: Label, options: Any) -> tuple[Profile, list[Finding]]:
    """The class balance of the columns with gaps: failures first, then the clearest differences."""
    profile, findings = judged(data, catalog.nan_class_balance(target, **options))
    if findings and findings[0].status == "skipped":
        reason = findings[0].statement
        raise PrepchecksError(f"{reason}; a plot by class needs two classes or more")
    gaps = profile.missing(finding.column for finding in findings)
    return profile, sorted(
        (finding for finding in findings if gaps[finding.column]),
        key=lambda f: (not is_flagged(f), f.evidence["p_value"], -np.ptp(_rates(f))),
    )


def class_gaps(
    data: Any, target: Label, *, top: int = 25, ax: Axes | None = None, **options: Any
) -> Axes:
    """Each column's missing share in each class. Failing columns are named in red.

    Args:
        data: The frame.
        target: The class column.
        top: The most columns to show.
        ax: Where to draw.
        **options: Those of `nan_class_balance`, such as `exclude` or `alpha`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"a": [None, None, 3, 4], "b": [1, 2, 3, 4], "y": [0, 0, 1, 1]})
    >>> [label.get_text() for label in class_gaps(table, "y").get_yticklabels()]
    ['a']
    """
    heading = f"Gaps by {canvas.name(target)}"
    _, findings = uneven_first(data, target, options)
    shown = canvas.first(findings, top)
    if not shown:
        return canvas.nothing(ax, heading, NO_GAPS)
    ax = canvas.axes(ax, lines=len(shown) + 1)
    rates, lines = np.array([_rates(finding) for finding in shown]), np.arange(len(shown))
    ax.hlines(lines, rates.min(axis=1), rates.max(axis=1), color="#c9d0d9", linewidth=2, zorder=1)
    sizes = shown[0].evidence["class_sizes"].items()
    entries = [
        (
            ax.scatter(shares, lines, s=36, color=colour, marker=shape, alpha=0.85, clip_on=False),
            f"{canvas.name(label)} ({counted(size, 'row')})",
        )
        for shares, (label, size), (colour, shape) in zip(
            rates.T, sizes, _CLASS_STYLES, strict=False
        )
    ]
    if rest := (others := rates[:, len(entries) :]).shape[1]:
        dots = ax.scatter(others.ravel(), lines.repeat(rest), s=10, color=canvas.PLAIN, zorder=1)
        entries.append((dots, f"{rest:,} more"))
    ax.set_xlim(0, min(1.05 * rates.max(), 1) or 1)
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    ax.set_xlabel("share of the class's rows that are missing")
    ax.grid(axis="x", alpha=0.3)
    canvas.list_columns(ax, [finding.column for finding in shown])
    canvas.flag(ax.get_yticklabels(), map(is_flagged, shown))
    if any(map(is_flagged, shown)):
        heading += " (failing columns in bold red)"
    canvas.legend(ax, entries)
    canvas.title(ax, heading, len(shown), len(findings), among="with gaps")
    return ax


def class_ratios(
    data: Any, target: Label, *, top: int = 25, ax: Axes | None = None, **options: Any
) -> Axes:
    """Each column's most uneven ratio of two classes' missing rates, against the allowed band.

    Args:
        data: The frame.
        target: The class column.
        top: The most columns to show.
        ax: Where to draw.
        **options: Those of `nan_class_balance`; `lower` and `upper` are the band.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"a": [None, None, None, 4], "y": [0, 0, 1, 1]})
    >>> [note.get_text() for note in class_ratios(table, "y").texts]
    ['2']
    """
    heading = f"Balance of gaps across {canvas.name(target)}"
    _, findings = uneven_first(data, target, options)
    findings.sort(key=lambda f: (not is_flagged(f), -_imbalance(f.observed)))
    shown = canvas.first(findings, top)
    if not shown:
        return canvas.nothing(ax, heading, NO_GAPS)
    ax = canvas.axes(ax, lines=len(shown) + 1)
    rule, lines = shown[0].source, np.arange(len(shown))
    ratios, failing = np.array([f.observed for f in shown]), np.array(list(map(is_flagged, shown)))
    finite = [d for d in map(_imbalance, (*ratios, rule.lower, rule.upper)) if d < math.inf]
    edge = math.exp(1.15 * max(0.7, *finite))
    places = ratios.clip(1 / edge, edge)
    ax.set_xscale("log")
    band = ax.axvspan(max(rule.lower, 1 / edge), rule.upper, color=canvas.BAND, zorder=0)
    entries: list[tuple[Any, str]] = [(band, f"allowed: {rule.lower:g} to {rule.upper:g}")]
    ax.axvline(1, color=canvas.PLAIN, linewidth=0.8)
    ax.hlines(lines, 1, places, color=np.where(failing, canvas.FLAGGED, canvas.PLAIN).tolist())
    inside = (rule.lower <= ratios) & (ratios <= rule.upper)
    for chosen, edge_colour, fill, words in (
        (failing, canvas.FLAGGED, canvas.FLAGGED, "fails"),
        (~failing & inside, canvas.PLAIN, canvas.PLAIN, "passes"),
        (~failing & ~inside, canvas.PLAIN, "white", "passes: too few gaps, or too little evidence"),
    ):
        if chosen.any():
            style: dict[str, Any] = {"edgecolor": edge_colour, "facecolor": fill, "clip_on": False}
            entries.append((ax.scatter(places[chosen], lines[chosen], zorder=3, **style), words))
    steps = (2, 5, 10, 20) if edge < 40 else [10**power for power in range(1, 10)]
    ticks = [tick for step in steps if step < edge for tick in (1 / step, step)]
    ax.set_xticks([1, *ticks], [f"{tick:g}" for tick in (1, *ticks)])
    ax.set_xticks([], minor=True)
    ax.set_xlim(1 / edge, edge)
    ax.set_xlabel("missing rate of the larger class ÷ that of the smaller")
    canvas.list_columns(ax, [finding.column for finding in shown])
    canvas.annotate_lines(ax, [f"{ratio:.3g}".replace("inf", "∞") for ratio in ratios])
    canvas.legend(ax, entries)
    canvas.title(ax, heading, len(shown), len(findings), among="with gaps")
    return ax


def _imbalance(ratio: float) -> float:
    return abs(math.log(ratio)) if ratio else math.inf
