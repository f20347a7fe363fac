"""What the plots share: their axes, colours, and users' names written as plain text."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

lazy from matplotlib.axes import Axes
lazy from matplotlib.transforms import ScaledTranslation

from prepchecks.errors import ParameterError, require
from prepchecks.labels import counted, show

FLAGGED, REPAIRED, PLAIN, INK, BAND = "#c43a31", "#2a6fbf", "#8d9aab", "#2b3544", "#e3efe7"
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Without these, Matplotlib reads a name such as `$x$` as a formula."""

_LONGEST_NAME = 32


def name(label: object) -> str:
    """A label short enough for an axis. Long names tend to differ at their ends."""
    text, half = show(label), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"


def first[T](ranked: Sequence[T], top: int) -> Sequence[T]:
    """The first `top` of these."""
    if isinstance(top, bool) or not isinstance(top, numbers.Integral) or top < 1:
        raise ParameterError(f"top must be a whole number of at least 1, got {top!r}")
    return ranked[:top]


def axes(ax: Axes | None, *, lines: float = 10, width: float = 8) -> Axes:
    """The given axes, or those of a new figure that is tall enough for this many lines."""
    if ax is None:
        pyplot = require("matplotlib.pyplot", extra="plots", feature="plotting")
        size = (width, 1.7 + 0.24 * max(lines, 3))
        figure, ax = pyplot.subplots(figsize=size, layout="constrained")
        figure.get_layout_engine().set(w_pad=0.12, h_pad=0.1)
        assert ax is not None
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def title(
    ax: Axes, text: str, shown: int = 0, total: int = 0, which: str = "worst", among: str = ""
) -> None:
    """Title the plot, and say if it leaves columns out."""
    if shown < total:
        text += f"\n{which} {shown:,} of {counted(total, 'column')} {among}".rstrip()
    ax.set_title(text, loc="left", fontsize="medium", **AS_TEXT)


def list_columns(ax: Axes, labels: Sequence[object]) -> None:
    """Name one column on each line, the first at the top."""
    ax.set_yticks(range(len(labels)), map(name, labels), fontsize="small", **AS_TEXT)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def flag(texts: Sequence[Any], failing: Iterable[bool]) -> None:
    """Set the names of the failing columns apart."""
    for text, fails in zip(texts, failing, strict=True):
        if fails:
            text.set(color=FLAGGED, fontweight="bold")


def annotate_lines(ax: Axes, texts: Sequence[str]) -> None:
    """Write a note to the right of each line."""
    for line, text in enumerate(texts):
        ax.annotate(
            text,
            (1, line),
            (6, 0),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            va="center",
            fontsize="small",
            **AS_TEXT,
        )


def legend(ax: Axes, entries: Sequence[tuple[Any, str]]) -> None:
    """A legend under the axes, where it hides nothing."""
    below = ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans)
    box = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),  # Matplotlib would leave out a name that starts with an underscore
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=3,
        frameon=False,
        borderaxespad=0,
        fontsize="small",
    )
    for text, (_, words) in zip(box.get_texts(), entries, strict=True):
        text.set(text=words, **AS_TEXT)


def nothing(ax: Axes | None, heading: str, reason: str) -> Axes:
    """A plot that says why it is empty."""
    ax = axes(ax, lines=0)
    title(ax, heading)
    ax.text(0.5, 0.5, reason, ha="center", va="center", transform=ax.transAxes, **AS_TEXT)
    ax.set_axis_off()
    return ax
