"""Applying a list of actions to a partition or a table, by what each of them declares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, groupby
from operator import attrgetter

import numpy as np

from prepchecks.actions.base import Action, ColumnError
from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.parallel import each

type Recorder = Callable[[Action, Array], None]

_MASKS_AT_ONCE = 64  # a mask for every column of a wide table would take too much memory


def repaired(table: Table, actions: Sequence[Action]) -> Table:
    """The table after the actions."""
    return _edited(*across_partitions(table, actions))


def across_partitions(table: Table, actions: Sequence[Action]) -> tuple[Table, Sequence[Action]]:
    """The table and the actions, such that each partition can be repaired without the others."""
    if not (table.partitioned and any(action.needs_positions for action in actions)):
        return table, actions
    table = table.positioned()
    ready: list[Action] = []
    for action in actions:
        if action.needs_positions:
            action = action.for_partitions(_edited(table, tuple(ready)))
        ready.append(action)
    return table, ready


def _edited(table: Table, actions: Sequence[Action]) -> Table:
    drops_rows = any(action.drops_rows for action in actions)
    return table.edit(
        partial(apply_actions, actions), same_rows=not drops_rows, needs=partial(_needs, actions)
    )


def _needs(actions: Sequence[Action], wanted: set[Label]) -> set[Label]:
    """The columns from which the actions make the wanted ones, or choose the rows to drop."""
    needed = set(wanted)
    for action in reversed(actions):
        if action.drops_rows or not needed.isdisjoint((*action.writes, *action.adds)):
            needed.update(action.reads)
    return needed


def apply_actions(actions: Sequence[Action], part: Part, record: Recorder | None = None) -> Part:
    """The partition after the actions, in order. One that lacks a column does nothing.

    `record` is told which of the source's rows each action drops.
    """
    for drops_rows, group in groupby(actions, attrgetter("drops_rows")):
        run = list(group)
        part = _drop_rows(run, part, record) if drops_rows else _change_columns(run, part)
    return part


def count_dropped(action: Action, part: Part) -> int:
    """How many of the partition's rows the action would drop."""
    rows = action.rows(part)
    return 0 if rows is None else int(np.count_nonzero(rows))


def refusals(actions: Sequence[Action], part: Part) -> dict[Label, str]:
    """For each column whose action raises on this partition, the reason."""
    refused = {}
    for action in actions:
        try:
            part = apply_actions([action], part)
        except ColumnError as error:
            refused[action.column] = error.problem
        except PrepchecksError as error:
            refused[action.column] = str(error)
    return refused


def name_taken(action: Action, label: Label) -> ColumnError:
    """The error for an action that adds a column under a name that the table has already."""
    return ColumnError(
        label,
        f"{action.name} adds a column of this name, but the table has one already; "
        "rename or drop that column first",
    )


def _drop_rows(actions: Iterable[Action], part: Part, record: Recorder | None) -> Part:
    dropped = np.zeros(part.n_rows, dtype=bool)
    for batch in batched(actions, _MASKS_AT_ONCE, strict=False):
        masks = each(lambda action: action.rows(part), batch, rows=part.n_rows)
        for action, rows in zip(batch, masks, strict=True):
            if rows is not None:
                dropped |= rows
                if record:
                    record(action, rows.nonzero()[0] if part.rows is None else part.rows[rows])
    return part.select((~dropped).nonzero()[0]) if dropped.any() else part


def _change_columns(actions: Sequence[Action], given: Part) -> Part:
    if blanked := {label for a in actions if not a.keeps_gaps for label in a.writes}:
        given = replace(given, source=given.source.allowing_gaps(blanked))
    # All actions share one dictionary, because a copy for each would be slow on a wide table.
    columns = dict(given.columns)
    part = replace(given, columns=columns)
    followers: dict[Label, tuple[Label, ...]] = {}
    for action in actions:
        for label in action.reads:
            if label not in columns:
                break
        else:
            for label in (added := action.adds):
                if label in columns:
                    raise name_taken(action, label)
            if added:
                followers[action.column] = (*added, *followers.get(action.column, ()))
            columns.update(action.apply(part))
            for label in action.drops:
                del columns[label]
    if not followers:
        return part
    order = dict.fromkeys([*_with_followers(given.columns, followers), *columns])
    return replace(part, columns={label: columns[label] for label in order if label in columns})


def _with_followers(
    labels: Iterable[Label], followers: dict[Label, tuple[Label, ...]]
) -> Iterator[Label]:
    """Each label, and after it the labels of the columns that were made from it."""
    for label in labels:
        yield label
        yield from _with_followers(followers.pop(label, ()), followers)
