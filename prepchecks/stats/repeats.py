"""Finding the rows of a table that equal others, and telling how many would by chance."""

import math
import operator
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy.special import pdtrc

from prepchecks.engines.base import Array, Column, Kind, Mask
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label
from prepchecks.stats.hashes import cell_keys, hash_rows, term

# Near copies underestimate the chance of a copy where columns depend on each other. With this
# allowance, 1 of 45 public tables of flags and categories raised an alarm.
_ALLOWANCE, _FALSE_ALARM = 5, 0.001


class Repeats(NamedTuple):
    """The rows that equal some other row, in the table's order.

    Attributes:
        positions: Where each stood in the input.
        partitions: Where its partition starts.
        hashes: The hash of its values.
        labels: The key of its value in the target, or 0 without a target.
        labelled: Whether it has a value there.
    """

    positions: Array
    partitions: Array
    hashes: Array
    labels: Array
    labelled: Mask


def find_repeats(table: Table, columns: Sequence[Label], target: Label = None) -> Repeats:
    """The rows that are equal in these columns. The target is reported, and is not compared."""
    if not table.partitioned:
        pieces = table.reduce(partial(_in_memory, columns, target), operator.add)
    elif len(repeated := _repeated_hashes(table, columns)):
        pieces = table.reduce(partial(_having, repeated, columns, target), operator.add)
    else:
        return Repeats(*(np.zeros(0, dtype) for dtype in (int, int, np.uint64, np.uint64, bool)))
    return Repeats(*map(np.concatenate, zip(*pieces, strict=True)))


def repeated_rows(part: Part, columns: Sequence[Label]) -> tuple[Array, Array]:
    """The rows of one partition that equal another in these columns, and their hashes.

    A row that is unique in a few columns is unique in all, so most tables are hardly read.
    """
    rows, hashes = np.arange(part.n_rows), np.zeros(part.n_rows, dtype=np.uint64)
    # Numbers go first, because they are faster to hash than text.
    order = sorted(enumerate(columns), key=lambda pair: not part.columns[pair[1]].kind.numeric)
    for done, (place, label) in enumerate(order, 1):
        column = part.columns[label]
        if column.kind is Kind.TEXT:  # counting texts is faster than hashing them
            codes = _at(column, rows).codes()[0] + 1
            repeats = np.bincount(codes)[codes] > 1
            rows, hashes = rows[repeats], hashes[repeats]
        hashes += term(cell_keys(_at(column, rows)), place)
        if done.bit_count() == 1 or done == len(order):
            repeats = pd.Index(hashes).duplicated(keep=False)
            rows, hashes = rows[repeats], hashes[repeats]
        if not len(rows):
            break
    return rows, hashes


def _at(column: Column, rows: Array) -> Column:
    return column if len(rows) == len(column) else column.take(rows)


def _in_memory(columns: Sequence[Label], target: Label, part: Part) -> list[Repeats]:
    return [_described(part, *repeated_rows(part, columns), target)]


def _repeated_hashes(table: Table, columns: Sequence[Label]) -> Array:
    hashes = np.concatenate(table.reduce(partial(_hashes, columns), operator.add))
    hashes.sort()
    return np.unique(hashes[1:][hashes[1:] == hashes[:-1]])


def _hashes(columns: Sequence[Label], part: Part) -> list[Array]:
    return [hash_rows(part, columns)]


def _having(wanted: Array, columns: Sequence[Label], target: Label, part: Part) -> list[Repeats]:
    hashes = hash_rows(part, columns)
    rows = np.isin(hashes, wanted).nonzero()[0]
    return [_described(part, rows, hashes[rows], target)]


def _described(part: Part, rows: Array, hashes: Array, target: Label) -> Repeats:
    labels, labelled = np.zeros(len(rows), dtype=np.uint64), np.zeros(len(rows), dtype=bool)
    if target is not None:
        column = part.columns[target].take(rows)
        labels, labelled = cell_keys(column), ~column.missing()
    return Repeats(part.positions()[rows], np.full(len(rows), part.start), hashes, labels, labelled)


def first_equal(hashes: Array) -> Array:
    """For each hash, the place of the first that equals it."""
    _, first, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return first[groups]


def repeats_by_chance(sample: Part, n_rows: int) -> float:
    """How many pairs of rows would be equal by nature, in a table of `n_rows` with this sample.

    Where rows repeat by nature, others nearly repeat: they differ in one column only. The chance
    that two rows agree in that column then tells how many equal pairs to expect. The estimate is
    never below that for independent columns.
    """
    columns = enumerate(sample.columns.values())
    terms = [term(cell_keys(column), place) for place, column in columns]
    hashes, all_pairs = np.sum(terms, axis=0), math.comb(sample.n_rows, 2)
    equal, independent, from_near_copies = _equal_pairs(hashes), float(all_pairs), 0.0
    for column in terms:
        agree = _equal_pairs(column) / all_pairs
        independent *= agree
        if 0 < agree < 1:
            near_copies = _equal_pairs(hashes - column) - equal
            from_near_copies = max(from_near_copies, near_copies * agree / (1 - agree))
    return max(independent, from_near_copies) * math.comb(n_rows, 2) / all_pairs


def _equal_pairs(hashes: Array) -> int:
    counts = np.unique_counts(hashes).counts
    return int((counts * (counts - 1) // 2).sum())


def is_beyond_chance(n_repeats: int, expected: float) -> bool:
    """Whether there are clearly more repeats than `repeats_by_chance` expects."""
    return bool(pdtrc(n_repeats - 1, _ALLOWANCE * expected) < _FALSE_ALARM)
