"""How much is missing, and where."""

from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import ListedColormap

from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part
from prepchecks.labels import Label, counted
from prepchecks.plots import canvas
from prepchecks.plots.classes import NO_GAPS, uneven_first
from prepchecks.plots.measuring import is_flagged, judged
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule
from prepchecks.rules.targets import read_target
from prepchecks.schemas import catalog
from prepchecks.wording import percent

_ROWS_READ = 200_000
_ROWS_DRAWN = 500  # about one for each pixel
_CLASSES_APART = 8


def missing_shares(
    data: Any, limit: float = 0.35, *, ax: Axes | None = None, **options: Any
) -> Axes:
    """The number of columns above each missing share: what each limit would drop.

    Args:
        data: The frame.
        limit: The limit to mark.
        ax: Where to draw.
        **options: Those of `max_nan_share`, such as `target` or `exclude`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"a": [1, None, None, None], "b": [1, 2, 3, None]})
    >>> missing_shares(table).texts[0].get_text()
    '1 of 2 columns above 35%'
    """
    check = catalog.max_nan_share(limit, **options)
    limit = check.statistics["limit"]
    _, findings = judged(data, check)
    shares = np.sort([finding.observed for finding in findings])
    steps = np.unique([0, *shares, 1])
    above = len(shares) - np.searchsorted(shares, steps, side="right")
    failing = sum(map(is_flagged, findings))
    ax = canvas.axes(ax)
    ax.step(steps, above, where="post", color=canvas.INK, clip_on=False)
    ax.fill_between(steps, above, step="post", color=canvas.PLAIN, alpha=0.25, linewidth=0)
    ax.axvline(limit, color=canvas.FLAGGED, linestyle="--", linewidth=1)
    ax.plot(limit, failing, "o", color=canvas.FLAGGED, clip_on=False)
    ax.annotate(
        f"{failing:,} of {counted(len(shares), 'column')} above {percent(limit)}",
        (limit, failing),
        (8 if limit < 0.6 else -8, 8),
        textcoords="offset points",
        ha="left" if limit < 0.6 else "right",
        color=canvas.FLAGGED,
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
        **canvas.AS_TEXT,
    )
    ax.set(xlim=(0, 1), ylim=(0, 1.15 * max(above[0], 1)))
    ax.set(xlabel="missing share", ylabel="columns above that share")
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    ax.locator_params(axis="y", integer=True)
    ax.grid(alpha=0.3)
    canvas.title(ax, "Columns above each missing share")
    return ax


def missing_matrix(
    data: Any, target: Label = None, *, top: int = 30, ax: Axes | None = None, **options: Any
) -> Axes:
    """Which cells are missing: a line for each column, with the rows sorted by class.

    Args:
        data: The frame. Of a long one, a seeded sample is drawn, with more of the rare classes.
        target: The class column. With it the most uneven columns come first, or else the emptiest.
        top: The most columns to show.
        ax: Where to draw.
        **options: Those of `nan_class_balance`, or without a target, of `max_nan_share`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"a": [1, None, 3, None], "y": [0, 1, 0, 1]})
    >>> missing_matrix(table, "y").images[0].get_array().tolist()
    [[0, 0, 1, 1]]
    """
    if target is None:
        profile, findings = judged(data, catalog.max_nan_share(**options))
        findings = sorted((f for f in findings if f.observed), key=lambda f: -f.observed)
    else:
        profile, findings = uneven_first(data, target, options)
    heading = "Missing cells (dark)" + ("" if target is None else f", by {canvas.name(target)}")
    labels = [finding.column for finding in canvas.first(findings, top)]
    if not labels:
        return canvas.nothing(ax, heading, NO_GAPS)
    rule = findings[0].source
    part = profile.sample(labels if target is None else [*labels, rule.target], _ROWS_READ)
    groups = [("", np.arange(part.n_rows))] if target is None else _by_class(rule, profile, part)
    drawn = [_thinned(rows, part.n_rows) for _, rows in groups]
    rows = np.concatenate(drawn)
    cells = np.array([part.columns[label].missing()[rows] for label in labels], dtype=np.uint8)

    ax = canvas.axes(ax, lines=len(labels) + 1, width=9)
    colours = ListedColormap(["#eef1f4", canvas.INK])
    ax.imshow(cells, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    ax.hlines(np.arange(1, len(labels)) - 0.5, -0.5, len(rows) - 0.5, color="white", linewidth=2)
    sizes = np.array([len(rows) for rows in drawn])
    edges = sizes.cumsum() - 0.5
    ax.vlines(edges[:-1], -0.5, len(labels) - 0.5, color=canvas.FLAGGED, linewidth=2)
    names = [text for text, _ in groups]
    crowded = any(
        len(text) > 100 * size / len(rows) for text, size in zip(names, sizes, strict=True)
    )
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    ax.set_xticks(edges - sizes / 2, names, fontsize="small", **slant, **canvas.AS_TEXT)
    ax.tick_params(axis="x", length=3 if crowded else 0)
    ax.set_xlim(-0.5, len(rows) - 0.5)
    sampled = f"a sample of {len(rows):,} of " if len(rows) < profile.n_rows else ""
    ax.set_xlabel(f"{sampled}{counted(profile.n_rows, 'row')}")
    canvas.list_columns(ax, labels)
    gaps = profile.missing(labels)
    canvas.annotate_lines(ax, [percent(gaps[label] / profile.n_rows) for label in labels])
    canvas.title(ax, heading, len(labels), len(findings), among="with gaps")
    return ax


def _by_class(rule: Rule, profile: Profile, part: Part) -> list[tuple[str, Array]]:
    """The rows of each of the largest classes, of the other classes, and with no label."""
    classes = read_target(rule, profile, numbers=False)
    codes = classes.codes(part.columns[rule.target])
    groups = [
        (canvas.name(label), np.flatnonzero(codes == code))
        for code, label in enumerate(classes.labels[:_CLASSES_APART])
    ]
    rest = np.flatnonzero(codes >= _CLASSES_APART)
    rest = rest[codes[rest].argsort(kind="stable")]
    groups.append((f"{len(classes.labels) - _CLASSES_APART:,} more", rest))
    groups.append(("no label", np.flatnonzero(codes < 0)))
    return [(text, rows) for text, rows in groups if len(rows)]


def _thinned(rows: Array, n_rows: int) -> Array:
    """A group's share of the rows to draw, in order, and enough of a rare one to be seen."""
    wanted = max(_ROWS_DRAWN * len(rows) // n_rows, _ROWS_DRAWN // 16)
    if wanted >= len(rows):
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), wanted, replace=False))]
