"""Finding how many rows a schema's frames can have, which also proves that there are any."""

import math
from typing import NamedTuple

from prepchecks.drafting.draft import Style
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.labels import counted
from prepchecks.strategies.blueprint import Blueprint
from prepchecks.strategies.builder import Builder, Choices, Example

_LENGTHS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 21, 30, 40, 60, 100, 200, 500, 1200)
USUAL_ROWS = 60
_TRIES = 4


class RowCounts(NamedTuple):
    """The lengths that a strategy draws from.

    Attributes:
        shortest: The shortest example that was found, to fall back on.
        most: How long an example may grow if the length that was drawn does not work.
    """

    shortest: Example
    choices: list[int]
    most: int


def plain_example(builder: Builder, n_made_up: int, n_rows: int, tries: int) -> Example | str:
    """A plain frame of this size, or the reason why none was found."""
    absent = builder.blueprint.made_up[n_made_up:]
    styles = {label: Style() for label in builder.blueprint.columns if label not in absent}
    for turn in range(tries):
        choices = Choices(n_rows, styles, seed=turn, failing=turn, far=turn > 1)
        data, reason = builder.attempt(choices, confirm=True)
        if data is not None:
            return Example(choices, data)
    return reason


def find_row_counts(builder: Builder, n_made_up: int, size: int | None) -> RowCounts:
    """Try plain frames with this many made-up columns, from the shortest up."""
    room, reasons = most_unique_rows(builder.blueprint), {}

    def works(n_rows: int, tries: int) -> Example | None:
        found = plain_example(builder, n_made_up, n_rows, tries)
        if isinstance(found, Example):
            return found
        reasons[n_rows] = found
        return None

    if size and size > room:
        raise CannotGenerateError(
            f"the columns that are unique have values for only {counted(int(room), 'row')}; "
            "ask for a smaller size, or allow more values"
        )
    lengths = [size] if size else sorted({int(min(n_rows, room)) for n_rows in _LENGTHS})
    usual = size or int(min(USUAL_ROWS, room))
    examples = (works(n_rows, _TRIES if n_rows == usual else 1) for n_rows in lengths)
    shortest = next(filter(None, examples), None)
    if shortest is None:
        raise not_found(usual, reasons[usual], size)
    if size:
        return RowCounts(shortest, [size], size)
    least = shortest.choices.n_rows
    most = int(min(max(usual, 2 * least), room))
    if least < usual and not works(usual, _TRIES):  # only a short table will do
        shorter = (n_rows for n_rows in reversed(lengths) if least < n_rows < usual)
        room = most = next((n_rows for n_rows in shorter if works(n_rows, 1)), least)
    choices = list(range(least, most + 1))
    # A share can only be exactly on its limit at some lengths, so those are drawn more often.
    for unit in filter(None, {recipe.row_multiple() for recipe in builder.blueprint.recipes}):
        if exact := [n for n in range(unit, max(most, unit) + 1, unit) if least <= n <= room]:
            choices += exact * ((most - least) // (2 * len(exact)))
    return RowCounts(shortest, sorted(choices), int(min(room, 4 * max(choices))))


def not_found(n_rows: int, reason: str, size: int | None) -> CannotGenerateError:
    """The error for a search that found no frame."""
    remedy = "try another size" if size else "if it takes a longer table, pass size="
    return CannotGenerateError(
        f"with {counted(n_rows, 'row')}, {reason}; loosen the checks that conflict, or {remedy}"
    )


def most_unique_rows(blueprint: Blueprint) -> float:
    """How many rows the unique columns and keys have values for."""
    specs = [column.specs[0] for column in (*blueprint.columns.values(), *blueprint.levels)]
    keys = [[blueprint.columns[label].specs[0] for label in key] for key in blueprint.keys]
    keys += [[spec] for spec in specs if spec.unique]
    return min((math.prod(spec.domain.size for spec in key) for key in keys), default=math.inf)
