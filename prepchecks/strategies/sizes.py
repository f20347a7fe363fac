"""Finding out how many rows a schema's frames can have, which also proves that there are any."""

import math
from fractions import Fraction
from typing import NamedTuple

from prepchecks.labels import counted
from prepchecks.rules.missing.rules import MaxNanShare
from prepchecks.strategies.blueprint import Blueprint
from prepchecks.strategies.builder import Builder, Recipe
from prepchecks.strategies.draft import Style
from prepchecks.strategies.refusals import CannotGenerateError

_LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 21, 30, 40, 60, 100, 200, 500, 1200)
_USUAL_ROWS = 60
_TRIES = 4
_LONGEST_EXACT = 200


class Sizes(NamedTuple):
    """A recipe that is known to work, and the numbers of rows to draw from."""

    proof: Recipe
    choices: list[int]
    most: int


def find_sizes(builder: Builder, n_made_up: int, size: int | None) -> Sizes:
    """Try plain frames with this many made-up columns, from the shortest up."""
    blueprint = builder.blueprint
    absent = blueprint.made_up[n_made_up:]
    styles = {label: Style() for label in blueprint.slots if label not in absent}
    room, problems = _most_unique(blueprint), {}

    def works(n_rows: int, tries: int) -> Recipe | None:
        for turn in range(tries):
            recipe = Recipe(n_rows, styles, seed=turn, victim=turn, far=turn > 1)
            data, problems[n_rows] = builder.attempt(recipe, confirm=True)
            if data is not None:
                return recipe
        return None

    if size and size > room:
        raise CannotGenerateError(
            f"the columns that are unique have values for only {counted(int(room), 'row')}; "
            "ask for a smaller size, or allow more values"
        )
    ladder = [size] if size else sorted({int(min(n_rows, room)) for n_rows in _LADDER})
    usual = size or int(min(_USUAL_ROWS, room))
    proofs = (works(n_rows, _TRIES if n_rows == usual else 1) for n_rows in ladder)
    proof = next(filter(None, proofs), None)
    if proof is None:
        remedy = "try another size" if size else "if it takes a longer table, pass size="
        raise CannotGenerateError(
            f"with {counted(usual, 'row')}, {problems[usual]}; "
            f"loosen the checks that conflict, or {remedy}"
        )
    least = proof.n_rows
    if size:
        return Sizes(proof, [size], size)
    most = int(min(max(usual, 2 * least), room))
    if least < usual and not works(usual, _TRIES):  # only a short table will do
        shorter = (n_rows for n_rows in reversed(ladder) if least < n_rows < usual)
        room = most = next((n_rows for n_rows in shorter if works(n_rows, 1)), least)
    choices = list(range(least, most + 1))
    # A column can only be exactly on a gap limit at some lengths, so those come often.
    for limit in {rule.limit for rule in blueprint.rules if isinstance(rule, MaxNanShare)}:
        unit = Fraction(limit).limit_denominator(_LONGEST_EXACT).denominator
        if exact := [n for n in range(unit, max(most, unit) + 1, unit) if least <= n <= room]:
            choices += exact * ((most - least) // (2 * len(exact)))
    return Sizes(proof, sorted(choices), int(min(room, 4 * max(choices))))


def _most_unique(blueprint: Blueprint) -> float:
    """How many rows the unique columns and keys have values for."""
    specs = [slot.specs[0] for slot in (*blueprint.slots.values(), *blueprint.levels)]
    keys = [[blueprint.slots[label].specs[0] for label in key] for key in blueprint.keys]
    keys += [[spec] for spec in specs if spec.unique]
    return min((math.prod(spec.domain.size for spec in key) for key in keys), default=math.inf)
