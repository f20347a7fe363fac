"""Turning Hypothesis's choices into a frame that the real rules have confirmed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from prepchecks.bridge.native_checks import native_findings
from prepchecks.bridge.preparation import read
from prepchecks.engines import open_table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, show
from prepchecks.rules.base import Rule
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import start_profile
from prepchecks.rules.relevance.rules import TopFeatures
from prepchecks.strategies import shapes
from prepchecks.strategies.blueprint import Blueprint
from prepchecks.strategies.breaking import BREAKERS
from prepchecks.strategies.breaking.base import Blow
from prepchecks.strategies.declared import Spec
from prepchecks.strategies.draft import Draft, Gaps, Style
from prepchecks.strategies.shapes import Shape

_ROUNDS = 6
_ROUNDS_FOR_WARNINGS = 2
_VARIANTS = 3


@dataclass(frozen=True)
class Recipe:
    """Hypothesis's choices for one example.

    Attributes:
        styles: The columns that the example has, and how each is filled.
        victim: Which of the columns that could fail is to fail, counted round.
        far: Whether it fails by much.
    """

    n_rows: int
    styles: Mapping[Label, Style]
    seed: int = 0
    victim: int = 0
    far: bool = False


@dataclass
class _Verdict:
    """What the checks say about a draft.

    Attributes:
        faults: The failures that are not wanted, by column; `None` is the whole table.
        warned: The columns that would give the user a warning.
        missed: Whether the rule that is to be broken still passes.
    """

    missed: bool
    faults: dict[Label, str] = field(default_factory=dict)
    warned: set[Label] = field(default_factory=set)

    def blame(self, finding: Finding) -> None:
        self.faults.setdefault(finding.column, f"{finding.rule} fails ({_cause(finding.message)})")


class Builder:
    """Builds frames that pass a schema, or that fail only the rule `broken`.

    Attributes:
        victims: The columns that can take part in breaking it, with the dtypes that let them.
    """

    def __init__(self, blueprint: Blueprint, broken: Rule | None) -> None:
        self.blueprint, self.broken = blueprint, broken
        self.victims: dict[Label, list[Spec]] = {}
        for label, slot in blueprint.slots.items():
            if broken is not None and (specs := BREAKERS[broken.name].specs(slot, broken)):
                self.victims[label] = specs

    def build(self, recipe: Recipe, proof: Recipe, most_rows: int) -> Any:
        """The example for these choices or, if they do not work out, for the nearest that do."""
        for variant in (*_variants(recipe, most_rows), replace(proof, seed=recipe.seed)):
            data, _ = self.attempt(variant, confirm=self.blueprint.unsure)
            if data is not None:
                return data
        return self.attempt(proof, confirm=False)[0]

    def attempt(self, recipe: Recipe, confirm: bool) -> tuple[Any, str]:
        """A frame, or `None` and the reason. A column at fault is built again, more plainly.

        Our rules always judge the frame; with `confirm`, so does Pandera.
        """
        victims = self._victims(recipe)
        styles = {**dict.fromkeys(victims, Style()), **recipe.styles}
        draft = Draft(self.blueprint, self._specs(styles, victims), recipe.n_rows)
        places = {label: at for at, label in enumerate(draft.specs, 1)}
        pending = set(places)
        for round_ in range(_ROUNDS):
            rng = np.random.default_rng([recipe.seed, round_])
            pending -= self._fill_keys(draft, pending, rng)
            for label in sorted(
                pending, key=lambda c: (c not in self.blueprint.targets, places[c])
            ):
                # A stream for each column, so that shrinking one leaves the others alone.
                own = np.random.default_rng([recipe.seed, round_, places[label], *styles[label]])
                draft.fill(label, _tamed(styles[label], round_), own)
            if self.broken is not None and victims:
                style, far = _tamed(styles[victims[0]], round_), recipe.far ^ (round_ % 3 == 2)
                own = np.random.default_rng([recipe.seed, round_, 0, *styles[victims[0]]])
                blow = Blow(draft, self.broken, victims[0], victims[1:], style, far, own)
                BREAKERS[self.broken.name].strike(blow)
            data = draft.frame(rng)
            try:
                verdict = self._judge(draft, data, confirm)
            except PrepchecksError as error:
                return None, _cause(str(error))
            pending = set(verdict.faults)
            if round_ < _ROUNDS_FOR_WARNINGS:
                pending |= verdict.warned.intersection(places).difference(victims)
            if not pending and not verdict.missed:
                return data, ""
            if not pending <= places.keys() or (verdict.missed and round_):
                pending = set(places)
        return None, next(iter(verdict.faults.values()), "no column could be taken past its limit")

    def _victims(self, recipe: Recipe) -> list[Label]:
        slots = self.blueprint.slots
        victims = [c for c in self.victims if c in recipe.styles or slots[c].optional]
        if self.broken is None or not victims:
            return []
        turn = recipe.victim % len(victims)
        return (victims[turn:] + victims[:turn])[: BREAKERS[self.broken.name].best]

    def _specs(self, styles: Mapping[Label, Style], victims: list[Label]) -> dict[Label, Spec]:
        """The dtype of each column. Victims share one choice, since they have to be alike."""
        specs = {}
        for label, slot in self.blueprint.slots.items():
            if label in styles:
                options = self.victims[label] if label in victims else slot.specs
                choice = styles[victims[0] if label in victims else label].spec
                specs[label] = options[choice % len(options)]
        return specs

    def _fill_keys(self, draft: Draft, pending: set[Label], rng: np.random.Generator) -> set[Label]:
        """Fill the joint keys that have a pending column, and return their columns."""
        filled: set[Label] = set()
        for key in self.blueprint.keys:
            specs = [draft.specs[label] for label in key]
            if pending.intersection(key) and not any(spec.unique for spec in specs):
                columns = shapes.distinct_rows(specs, draft.n_rows, rng)
                for label, values in zip(key, columns, strict=True):
                    draft.put(label, values)
                filled.update(key)
        return filled

    def _judge(self, draft: Draft, data: Any, confirm: bool) -> _Verdict:
        layout, broken = self.blueprint.layout, self.broken
        verdict = _Verdict(missed=broken is not None)
        for label, cells in draft.columns.items():
            if problem := cells.problem():
                verdict.faults[label] = f"{show(label)}: {problem}"
        table = open_table(data)
        if getattr(layout.schema, "strict", None) == "filter":
            profile = read(data, layout).profile
        else:
            profile = start_profile(table, self.blueprint.placed)
        wanted = broken and (broken.name, "warned" if broken.raise_warning else "failed")
        for placed in self.blueprint.placed:
            rule, scope = placed.rule, placed.scope(profile.table.columns)
            # Ranking can mean fitting a model, and with no more than k columns none can fail.
            few = isinstance(rule, TopFeatures) and len(scope.features) <= rule.k and not confirm
            if few or not (scope.columns or rule.whole_table):
                continue
            for finding in rule.judge(profile, scope):
                if (rule.name, finding.status) == wanted:
                    verdict.missed = False
                elif finding.status == "failed":
                    verdict.blame(finding)
                elif finding.status == "warned" or (finding.status == "skipped" and scope.named):
                    verdict.warned.add(finding.column)
        if confirm and not verdict.faults:
            for finding in native_findings(layout, table):
                if finding.status == "failed":
                    verdict.blame(finding)
        return verdict


def _cause(message: str) -> str:
    """A message without its remedy, which is for someone who has the data."""
    return message.rpartition("; ")[0] or message


def _variants(recipe: Recipe, most_rows: int) -> Iterator[Recipe]:
    """The recipe, then the same with more rows, another victim and the simplest dtypes."""
    yield recipe
    plain = {label: style._replace(spec=0) for label, style in recipe.styles.items()}
    for turn in range(1, _VARIANTS + 1):
        n_rows = min(recipe.n_rows * (1 + turn), most_rows)
        styles = plain if turn > 1 else recipe.styles
        yield Recipe(n_rows, styles, recipe.seed + turn, recipe.victim + turn, turn % 2 == 1)


def _tamed(style: Style, round_: int) -> Style:
    """The style for building a column again: first off the limits, then plain and complete."""
    if round_ < 2:
        return style._replace(push=False) if round_ else style
    return Style(style.spec, Shape.STEPS if round_ % 2 else Shape.EVEN, Gaps.NONE)
