"""Judging `unique=` on a partitioned table, of which Pandera sees one partition at a time."""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from prepchecks.bridge.attributes import index_levels
from prepchecks.bridge.layout import matches
from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label, as_label, counted, show_some
from prepchecks.rules.findings import Finding
from prepchecks.stats.hashes import hash_rows

JOINT_KEY = "multiple_fields_uniqueness"


def joint_keys(schema: Any) -> list[list[Label]]:
    """The groups of a frame schema's columns that are unique together."""
    unique = schema.unique
    groups = unique if unique and isinstance(unique[0], list) else [unique] if unique else []
    return [[as_label(label) for label in group] for group in groups]


def unique_columns(columns: Mapping[Any, Any], labels: Collection[Label]) -> list[Label]:
    """Those of the labels that one of these columns of a schema declares unique."""
    found = (matches(key, column, labels) for key, column in columns.items() if column.unique)
    return list(dict.fromkeys(chain.from_iterable(found)))


def has_unique_index(schema: Any) -> bool:
    """Whether the schema's index, or one of its levels, is declared unique."""
    return any(part.unique for part in (*index_levels(schema), schema.index) if part)


def repeated_keys(
    table: Table, columns: Sequence[Label], joint: Sequence[Sequence[Label]]
) -> Callable[[], list[Finding]]:
    """A function that gives a failure, under Pandera's name, for each key whose values repeat.

    It joins the next pass, and takes eight bytes of memory for each row of each key.
    """
    keys = [*([label] for label in columns), *joint]
    if not keys:
        return list
    pieces = table.reduce_later(partial(_hashes, keys), operator.add, list(chain(*keys)))
    return lambda: _failures(keys, len(columns), pieces())


def _failures(
    keys: Sequence[Sequence[Label]], n_single: int, pieces: list[list[Array]]
) -> list[Finding]:
    found = []
    for at, key in enumerate(keys):
        counts = np.unique_counts(np.concatenate([piece[at] for piece in pieces])).counts
        if not (n_rows := int(counts[counts > 1].sum())):
            continue
        if at < n_single:
            rule, label, text = "field_uniqueness", key[0], counted(n_rows, "value")
        else:
            rule, label = JOINT_KEY, None
            text = f"{counted(n_rows, 'row')} of {show_some(key)}"
        statement, remedy = f"{text} failed {rule}", "correct the data or the schema"
        found.append(Finding(rule, label, "failed", n_rows, statement=statement, remedy=remedy))
    return found


def _hashes(keys: Sequence[Sequence[Label]], part: Part) -> list[list[Array]]:
    return [[hash_rows(part, key) for key in keys]]
