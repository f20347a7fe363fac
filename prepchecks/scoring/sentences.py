"""The effects in words."""

import textwrap
from collections.abc import Iterator, Sequence

from prepchecks.labels import show, show_some
from prepchecks.report.impact_section import ImpactRow, ImpactSection
from prepchecks.scoring.effects import Effect, Verdict

_WIDTH = 100
_TONES = frozendict(
    {Verdict.HARMS: "fail", Verdict.LEAK: "warn", Verdict.HELPS: "pass", Verdict.UNCLEAR: "all"}
)


def headline(overall: Effect, effects: Sequence[Effect]) -> str:
    """The conclusion: which rules harm, if any do."""
    harmful = [effect.rule for effect in effects if effect.verdict is Verdict.HARMS]
    if harmful:
        return f"The score is harmed by {show_some(harmful)}."
    if overall.verdict is Verdict.HARMS:
        return "The rules harm the score together, though no single one does so beyond noise."
    gain = "The schema raises the score. " if overall.verdict is Verdict.HELPS else ""
    leaks = any(effect.verdict is Verdict.LEAK for effect in effects)
    aside = ", apart from what a leak seemed to add" if leaks else ""
    return f"{gain}No rule lowers the score beyond noise{aside}."


def row(effect: Effect, sentences: Sequence[str]) -> ImpactRow:
    """An effect's figures, with the sentences that go under them."""
    name = "whole schema" if effect.rule is None else show(effect.rule)
    figures = [str(estimate) for estimate in effect.change.values()]
    return ImpactRow(name, effect.verdict.value, _TONES[effect.verdict], figures, sentences)


def explain(effect: Effect, n_folds: int) -> list[str]:
    """What a rule did, what hides its effect, and what to do about it."""
    sentences = list(_repairs(effect, n_folds))
    if effect.verdict is Verdict.LEAK:
        return [
            *sentences,
            "That loss is no harm, unless you will know the same when you predict. "
            "The other figures leave this leak out.",
        ]
    if not sentences:
        sentences.append("It changed no training row.")
    if any(e.direction not in (0, effect.change[m].direction) for m, e in effect.alone.items()):
        alone = ", ".join(f"{estimate} ({model})" for model, estimate in effect.alone.items())
        sentences.append(f"With no other rule, it changes the score by {alone}.")
        if effect.overlaps:
            sentences.append(
                "The schema hides that, because the same repairs also come from "
                f"{show_some(effect.overlaps)}."
            )
    if effect.verdict is Verdict.HARMS:
        columns = effect.columns
        which = show(columns[0]) if len(columns) == 1 else "the columns that you need"
        spare = f", or leave {which} out of it" if columns else ""
        sentences.append(f"Relax the rule{spare}, and measure again.")
    return sentences


def _repairs(effect: Effect, n_folds: int) -> Iterator[str]:
    """A sentence for each kind of repair, such as "Dropped: Age (in 6 of 10 folds), Cabin." """
    by_kind: dict[str, list[str]] = {}
    for kind, column, folds in effect.repairs:
        some = f" (in {folds} of {n_folds} folds)" if folds < n_folds else ""
        if column is None:
            yield f"{kind}{some}."
        else:
            by_kind.setdefault(kind, []).append(show(column) + some)
    for kind, names in by_kind.items():
        yield f"{kind}: {show_some(names)}."


def as_text(section: ImpactSection) -> str:
    """The section as a table for a terminal."""
    cells = [("", "", *section.models), *((r.name, r.verdict, *r.figures) for r in section.rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    header, *figures = (
        "   ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in cells
    )
    lines = [*_wrapped(section.headline), *_wrapped(section.method), "", header]
    for line, each in zip(figures, section.rows, strict=True):
        lines += [line, *_wrapped(" ".join(each.sentences), "  ")]
    notes = [line for note in section.notes for line in _wrapped(note)]
    return "\n".join([*lines, "", *notes] if notes else lines)


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
