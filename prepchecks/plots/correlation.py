"""The correlation heat map."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.patches import Rectangle

from prepchecks.engines import open_table
from prepchecks.engines.base import Array, Mask
from prepchecks.labels import Label
from prepchecks.plots import canvas
from prepchecks.plots.measuring import is_flagged
from prepchecks.profile import Profile
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import Placed, start_profile
from prepchecks.schemas import catalog
from prepchecks.stats.pair_search import PairSearch

_NUMBERED = 14  # the most columns whose cells have room for their r
_RANKING_ROWS, _RANKING_BLOCK = 1000, 1000


class _Watched(Profile):
    """A profile that keeps the rule's search, which knows the verdict on every pair."""

    search: PairSearch | None = None

    def pairs(self, *args: Any, **kwargs: Any) -> PairSearch:
        self.search = super().pairs(*args, **kwargs)
        return self.search


def correlations(
    data: Any, limit: float = 0.9, *, top: int = 24, ax: Axes | None = None, **options: Any
) -> Axes:
    """A heat map of r, with a frame on each pair above the limit. The closest pairs come first.

    The columns that a fix would drop are named in red. A pair with too few shared rows is grey.

    Args:
        data: The frame.
        limit: The highest |r| that passes.
        top: The most columns to show.
        ax: Where to draw.
        **options: Those of `max_correlation`, such as `method`, `target` or `exclude`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"x": [3, 1, 2], "cm": [150, 160, 185], "in": [59, 63, 73]})
    >>> [label.get_text() for label in correlations(table).get_yticklabels()]
    ['cm', 'in', 'x']
    """
    check = catalog.max_correlation(limit, **options)
    placed = Placed(check.rule)
    profile = _Watched(start_profile(open_table(data), [placed]).table)
    findings = placed.judge(profile)
    method, limit, search = check.statistics["method"], check.statistics["limit"], profile.search
    heading = f"{method.title()} correlation"
    if search is None or len(search.labels) < 2:
        return canvas.nothing(ax, heading, "There are fewer than two numeric columns that vary.")
    ranked = dict.fromkeys(_offenders(findings))
    if len(ranked) < len(canvas.first(search.labels, top)):
        ranked |= dict.fromkeys(_closest_first(profile, search.labels))
    labels = canvas.first(list(ranked), top)
    r, above = _matrix(search, labels)

    ax = canvas.axes(ax, lines=max(len(labels), 14) + 5, width=max(7.4, 0.24 * len(labels) + 3.6))
    _cells(ax, r, above)
    canvas.list_columns(ax, labels)
    names = [canvas.name(label) for label in labels]
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(labels)), names, fontsize="small", **slant, **canvas.AS_TEXT)
    ax.tick_params(length=0)
    ax.spines[["left", "bottom"]].set_visible(False)
    failing = {finding.column for finding in findings if is_flagged(finding)}
    for texts in (ax.get_xticklabels(), ax.get_yticklabels()):
        canvas.flag(texts, (label in failing for label in labels))
    verdict = f", framed above {limit:g}\ncolumns to drop in bold red"
    heading += verdict if failing else f": no pair above {limit:g}"
    if search.sampled_rows:
        heading += f"\non a sample of {search.sampled_rows:,} rows"
    canvas.title(ax, heading, len(labels), len(search.labels))
    return ax


def _offenders(findings: Sequence[Finding]) -> Iterator[Label]:
    """Each kept partner and then the columns that it stands in for, the closest pair first."""
    groups: dict[Label, list[Label]] = {}
    for finding in sorted(filter(is_flagged, findings), key=lambda finding: -finding.observed):
        groups.setdefault(finding.evidence["partner"], []).append(finding.column)
    for partner, columns in groups.items():
        yield from (partner, *columns)


def _closest_first(profile: Profile, labels: Sequence[Label]) -> Iterator[Label]:
    """Each column and the one most correlated with it, by a rough r from a sample."""
    part, moments = profile.sample(labels, _RANKING_ROWS), profile.moments(labels)
    with np.errstate(all="ignore"):
        z = np.array(
            [(part.columns[c].floats() - moments[c].mean) / moments[c].std for c in labels]
        )
        z = np.nan_to_num(z, posinf=0, neginf=0).astype(np.float32)
        z = np.nan_to_num(z / np.linalg.norm(z, axis=1, keepdims=True))
    mates, closeness = [], []
    for start in range(0, len(labels), _RANKING_BLOCK):
        block = np.abs(z[start : start + _RANKING_BLOCK] @ z.T)
        np.fill_diagonal(block[:, start:], -1)
        mates += block.argmax(axis=1).tolist()
        closeness += block.max(axis=1).round(4).tolist()
    for at in sorted(range(len(labels)), key=lambda at: -closeness[at]):
        yield from (labels[at], labels[mates[at]])


def _matrix(search: PairSearch, labels: Sequence[Label]) -> tuple[Array, Mask]:
    """The exact r among these columns, NaN where it was not judged, and the pairs that fail."""
    place = {label: at for at, label in enumerate(search.labels)}
    places = np.array([place[label] for label in labels])
    pairs = list(combinations(range(len(labels)), 2))
    values = search.correlations([(int(places[a]), int(places[b])) for a, b in pairs])
    r = np.eye(len(labels))
    for (a, b), value in zip(pairs, values, strict=True):
        r[a, b] = r[b, a] = np.nan if search.left_out(places[[a, b]]).any() else value
    return r, search.conflicts(places)


def _cells(ax: Axes, r: Array, above: Mask) -> None:
    colours = colormaps["RdBu_r"].with_extremes(bad="#b9bfc7")
    image = ax.imshow(r, cmap=colours, vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    # Every column correlates with itself, which would only draw the eye from the pairs.
    image.set_alpha(1 - np.eye(len(r)))
    ax.plot([-0.5, len(r) - 0.5], [-0.5, len(r) - 0.5], color="#c9d0d9", linewidth=0.8)
    ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0.2, 0.03, 0.6)), ticks=[-1, 0, 1])
    for y, x in np.argwhere(above).tolist():
        for colour, width in (("white", 4.5), ("black", 2)):
            frame = Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, edgecolor=colour, lw=width)
            frame.set(zorder=3 + (colour == "black"), clip_on=False)
            ax.add_patch(frame)
    for (y, x), value in np.ndenumerate(r) if len(r) <= _NUMBERED else ():
        if x != y and not np.isnan(value):
            colour = "white" if abs(value) > 0.6 else canvas.INK
            text = f"{round(value, 2) + 0:.2f}"
            ax.text(x, y, text, ha="center", va="center", color=colour, fontsize="x-small")
