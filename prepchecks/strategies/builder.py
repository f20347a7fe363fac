"""Turning Hypothesis's choices into a frame that the real rules have confirmed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from prepchecks.drafting import shapes
from prepchecks.drafting.breaking import EXTENTS, Attempt, Breaker
from prepchecks.drafting.domains import Spec
from prepchecks.drafting.draft import Draft, Missing, Style
from prepchecks.drafting.shapes import Shape
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.strategies import verdicts
from prepchecks.strategies.assembly import assemble, draw_index
from prepchecks.strategies.blueprint import Blueprint
from prepchecks.strategies.breaking_checks import BrokenCheck
from prepchecks.strategies.redrawing_rows import redraw_failing_rows

_ROUNDS = 6
_ROUNDS_WHEN_TRYING = 12
_ROUNDS_FOR_WARNINGS = 2
_VARIANTS = 3
STILL_PASSES = "no column could be taken past its limit"


@dataclass(frozen=True)
class Choices:
    """Hypothesis's choices for one example.

    Attributes:
        styles: The columns that the example has, and how each is filled.
        failing: Which column is to fail, as a position among those that could.
        far: Whether it fails by much.
    """

    n_rows: int
    styles: Mapping[Label, Style]
    seed: int = 0
    failing: int = 0
    far: bool = False


class Example(NamedTuple):
    """A frame, and the choices that gave it."""

    choices: Choices
    data: Any


class Builder:
    """Builds frames that pass a schema, or that the `breaker` makes fail only one rule.

    Attributes:
        candidates: The columns that can take part in breaking it, with the dtypes that let them.
        check: What is to fail, if it is one of Pandera's own checks and no rule.
    """

    def __init__(
        self, blueprint: Blueprint, breaker: Breaker | None, check: BrokenCheck | None = None
    ) -> None:
        self.blueprint, self.breaker, self.check = blueprint, breaker, check
        self._judged = blueprint.judged_by(blueprint.broken) if blueprint.broken else []
        self.candidates: dict[Label, list[Spec]] = dict(check.candidates) if check else {}
        for label in self._judged:
            if breaker and (specs := breaker.columns.specs(blueprint.columns[label])):
                self.candidates[label] = specs

    def build(self, choices: Choices, fallback: Example, most_rows: int) -> Any:
        """The frame for these choices or, if they do not work out, for the nearest that do."""
        reseeded = replace(fallback.choices, seed=choices.seed)
        for variant in (*_variants(choices, most_rows), reseeded):
            data, _ = self.attempt(variant, confirm=self.blueprint.needs_pandera)
            if data is not None:
                return data
        return fallback.data.copy()

    def attempt(self, choices: Choices, *, confirm: bool) -> tuple[Any, str]:
        """A frame, or `None` and the reason. With `confirm`, Pandera judges it as well."""
        try:
            return self._build_in_rounds(choices, confirm)
        except PrepchecksError as error:
            return None, str(error)

    def _build_in_rounds(self, choices: Choices, confirm: bool) -> tuple[Any, str]:
        """Fill the columns, judge the frame, and fill those at fault again."""
        blueprint, to_break = self.blueprint, self._columns_to_break(choices)
        styles = {**dict.fromkeys(to_break, Style()), **choices.styles}
        draft = Draft(blueprint.columns, self._specs(styles, to_break), choices.n_rows)
        everything = set(draft.specs)
        pending, to_vary = everything, set[Label]()
        extent, reason, has_failed = 2 * choices.far, STILL_PASSES, False
        for round_ in range(_ROUNDS_WHEN_TRYING if blueprint.by_trying else _ROUNDS):
            rng = np.random.default_rng([choices.seed, round_])
            if round_ > 1:
                self._vary_dtypes(draft, (pending & to_vary).difference(to_break), round_, rng)
            self._fill(draft, pending, to_vary, styles, choices.seed, round_, rng)
            index = draw_index(blueprint, draft.n_rows, rng)
            some_rows_pass = redraw_failing_rows(blueprint, draft, index, (), rng)
            if self.breaker:
                self._break(draft, to_break, styles, choices, round_, extent % EXTENTS)
                if not draft.edited:
                    redraw_failing_rows(blueprint, draft, index, to_break, rng)
            data = assemble(blueprint, draft, index)
            verdict = verdicts.judge(
                blueprint,
                draft,
                data,
                self.check.name if self.check else None,
                confirm=confirm or bool(draft.edited),
            )
            pending = set(verdict.faults)
            if round_ < _ROUNDS_FOR_WARNINGS:
                pending |= (verdict.warned & everything).difference(to_break)
            if not pending and not verdict.still_passes:
                return data, ""
            reason = next(iter(verdict.faults.values()), reason)
            if round_ and not some_rows_pass:
                break
            has_failed |= not verdict.still_passes or bool(verdict.faults)
            if draft.edited and not has_failed and round_ + 1 == EXTENTS:
                break  # the edit has no effect on the rule, however many rows it changes
            to_vary |= verdict.to_vary if verdict.to_vary <= everything else everything
            if not pending <= everything or (verdict.still_passes and round_):
                pending = everything
            extent += verdict.still_passes or not pending.isdisjoint(to_break)
        return None, reason

    def _columns_to_break(self, choices: Choices) -> list[Label]:
        columns = self.blueprint.columns
        labels = [c for c in self.candidates if c in choices.styles or columns[c].optional]
        if self.breaker is None or not labels:
            return []
        first = choices.failing % len(labels)
        return (labels[first:] + labels[:first])[: self.breaker.columns.most]

    def _specs(self, styles: Mapping[Label, Style], to_break: list[Label]) -> dict[Label, Spec]:
        """The dtype of each column. Those to break share one choice, as they have to be alike."""
        specs = {}
        for label, column in self.blueprint.columns.items():
            if label in styles:
                options = self.candidates[label] if label in to_break else column.specs
                choice = styles[to_break[0] if label in to_break else label].dtype
                specs[label] = options[choice % len(options)]
        return specs

    def _vary_dtypes(self, draft: Draft, labels: set[Label], round_: int, rng: Generator) -> None:
        """Give these columns the simplest dtype in even rounds, and any in odd ones."""
        for label in filter(labels.__contains__, list(draft.specs)):
            options = self.blueprint.columns[label].specs
            draft.specs[label] = options[rng.integers(len(options)) if round_ % 2 else 0]

    def _fill(
        self,
        draft: Draft,
        pending: set[Label],
        to_vary: set[Label],
        styles: Mapping[Label, Style],
        seed: int,
        round_: int,
        rng: Generator,
    ) -> None:
        """Fill the pending columns: joint keys first, then targets, then the rest."""
        draft.edited.clear()
        for key in self.blueprint.keys:
            specs = [draft.specs[label] for label in key]
            if pending.intersection(key) and not any(spec.unique for spec in specs):
                columns = shapes.distinct_rows(specs, draft.n_rows, rng)
                for label, values in zip(key, columns, strict=True):
                    draft.put(label, values)
                pending = pending.difference(key)
        targets = self.blueprint.targets
        places = {label: at for at, label in enumerate(draft.specs, 1)}
        for label in sorted(pending, key=lambda label: (label not in targets, places[label])):
            # Each column has its own random numbers, so that shrinking one leaves the others.
            own = np.random.default_rng([seed, round_, places[label], *styles[label]])
            style = _plainer(styles[label], round_)
            if label in to_vary:
                _fill_differently(draft, label, style, targets, own)
            else:
                draft.fill(label, style, own)

    def _break(
        self,
        draft: Draft,
        to_break: list[Label],
        styles: Mapping[Label, Style],
        choices: Choices,
        round_: int,
        extent: int,
    ) -> None:
        assert self.breaker is not None
        if not to_break and self.breaker.columns.fewest:
            return
        label, *partners = to_break or [None]
        style = styles.get(label, Style())
        attempt = Attempt(
            draft,
            self.blueprint.broken,
            label,
            partners,
            judged=[each for each in self._judged if each in draft.specs],
            style=_plainer(style, round_),
            far=choices.far ^ (round_ % 3 == 2),
            extent=extent,
            rng=np.random.default_rng([choices.seed, round_, 0, *style]),
        )
        self.breaker.apply(attempt)


def _fill_differently(
    draft: Draft, label: Label, style: Style, targets: list[Label], rng: Generator
) -> None:
    """Fill a column in a random shape. It may follow the target or rise, as random ones do not."""
    draft.fill(label, style._replace(shape=Shape(int(rng.integers(len(Shape))))), rng)
    order = rng.random()
    if order < 0.15:
        key = np.arange(draft.n_rows, dtype=float)
    elif order < 0.75 and targets and label not in targets:
        target = draft.columns[targets[0]]
        ranks = np.unique(target.values, return_inverse=True)[1].astype(float)
        key = target.in_rows(ranks) + rng.normal(0, rng.uniform(0.1, 0.5), draft.n_rows)
    else:
        return
    cells = draft.columns[label]
    draft.put(label, np.sort(cells.values)[key[~cells.missing].argsort().argsort()], cells.missing)
    draft.reorder(label, rng)


def _variants(choices: Choices, most_rows: int) -> Iterator[Choices]:
    """The choices, then the same with more rows, another failing column and the simplest dtypes."""
    yield choices
    plain = {label: style._replace(dtype=0) for label, style in choices.styles.items()}
    for turn in range(1, _VARIANTS + 1):
        n_rows = min(choices.n_rows * (1 + turn), most_rows)
        styles = plain if turn > 1 else choices.styles
        yield Choices(n_rows, styles, choices.seed + turn, choices.failing + turn, turn % 2 == 1)


def _plainer(style: Style, round_: int) -> Style:
    """The style for a later round: first away from the limits, then even and complete."""
    if round_ < 2:
        return style._replace(on_limits=False) if round_ else style
    return Style(style.dtype, Shape.STEPS if round_ % 2 else Shape.EVEN, Missing.NONE)
