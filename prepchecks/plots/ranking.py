"""The relevance ranking."""

import math
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from prepchecks.errors import ParameterError
from prepchecks.plots import canvas
from prepchecks.plots.measuring import is_flagged
from prepchecks.report.report import Report
from prepchecks.rules.findings import Finding


def relevance(
    report: Report, *, rule: str | None = None, top: int = 25, ax: Axes | None = None
) -> Axes:
    """The scores that `top_features` or `min_relevance` gave, the best first.

    Of a long ranking it shows the best, and the columns on either side of the cut.

    Args:
        report: An audit's or a fix's report. Scoring can be slow, so it is not done again.
        rule: The name of the rule, if the report has several rankings; by default the first.
        top: The most columns to show.
        ax: Where to draw.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1] * 10 + [2] * 10, "b": [1, 2] * 10, "y": [0, 1] * 10})
    >>> report = prep.audit(table, prep.build_schema(prep.top_features(1), target="y"))
    >>> [label.get_text() for label in relevance(report).get_yticklabels()]
    ['b', 'a']
    """
    ranked = _ranking(report, rule)
    shown = _around_the_cut(ranked, len(canvas.first(ranked, top)))
    ax = canvas.axes(ax, lines=len(shown) + 1)
    scores, lines = np.array([f.evidence["score"] for f in shown]), np.arange(len(shown))
    failing = np.array(list(map(is_flagged, shown)))
    # A perfect predictor has an infinite F.
    longest = 1.15 * max((score for score in scores if 0 < score < math.inf), default=1)
    entries: list[tuple[Any, str]] = [
        (ax.barh(lines[chosen], scores[chosen].clip(max=longest), 0.7, color=colour), words)
        for chosen, colour, words in (
            (~failing, canvas.REPAIRED, "passes"),
            (failing, canvas.FLAGGED, "fails"),
        )
        if chosen.any()
    ]
    if shown[0].rule == "min_relevance" and "binned" not in shown[0].evidence:
        limits = np.array([finding.limit for finding in shown])
        marks = ax.vlines(limits, lines - 0.5, lines + 0.5, color=canvas.INK, linewidth=1.2)
        entries.append((marks, "limit" if shown[0].source.limit is not None else "shuffled copies"))
    ranks = [finding.evidence["rank"] for finding in shown]
    for line in np.flatnonzero(np.diff(ranks) > 1):
        ax.axhline(line + 0.5, color=canvas.PLAIN, linestyle=":")
    ax.set_xlabel(f"{shown[0].evidence['method']} score", **canvas.AS_TEXT)
    ax.grid(axis="x", alpha=0.3)
    canvas.list_columns(ax, [finding.column for finding in shown])
    canvas.flag(ax.get_yticklabels(), failing)
    notes = [f"#{rank:,}: {score:.3g}" for rank, score in zip(ranks, scores, strict=True)]
    canvas.annotate_lines(ax, notes)
    canvas.legend(ax, entries)
    heading = f"Relevance to {canvas.name(shown[0].source.target)}"
    which = "best" if shown == ranked[: len(shown)] else "the best and those near the cut:"
    canvas.title(ax, heading, len(shown), len(ranked), which)
    return ax


def _ranking(report: Report, rule: str | None) -> list[Finding]:
    if not isinstance(report, Report):
        raise ParameterError(
            f"relevance takes a Report, got {type(report).__name__}; pass "
            "audit(data, build_schema(top_features(), target=...)), or a fix's report"
        )
    scored = [
        finding
        for finding in report.findings
        if finding.evidence.keys() >= {"score", "rank", "method"} and rule in (None, finding.rule)
    ]
    if not scored:
        raise ParameterError(
            f"the report has no ranking{'' if rule is None else f' by {rule!r}'}; put "
            "top_features or min_relevance in the schema, and see that it is not skipped"
        )
    same_rule = (finding for finding in scored if finding.source is scored[0].source)
    return sorted(same_rule, key=lambda finding: finding.evidence["rank"])


def _around_the_cut(ranked: list[Finding], room: int) -> list[Finding]:
    """The best, and if the first failure is not among them, a third of the room around that."""
    cut = next((at for at, finding in enumerate(ranked) if is_flagged(finding)), 0)
    if cut < room or room < 3:
        return ranked[:room]
    near = max(room // 3, 2)
    end = min(cut + near // 2, len(ranked))
    return [*ranked[: room - near], *ranked[end - near : end]]
