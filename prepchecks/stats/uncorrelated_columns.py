"""Choosing the columns to keep so that no two of them conflict."""

from collections.abc import Iterable, Sequence

import numpy as np

from prepchecks.engines.base import Array, Mask


def keep_in_order(conflicts: Mask, order: Iterable[int], free: Mask) -> Mask:
    """Keep each `free` column in turn, unless it conflicts with one already kept."""
    free, kept = free.copy(), np.zeros_like(free)
    for at in order:
        if free[at]:
            kept[at] = True
            free &= ~conflicts[at]
    return kept


def keep_most(conflicts: Mask, free: Mask, gaps: Array, orders: Sequence[Sequence[int]]) -> Mask:
    """Keep the `free` column with the fewest conflicts first; ties go to fewer gaps, then order.

    That is nearly always the optimum. In a group of related columns where going through one of
    `orders` keeps more, that choice is taken instead.
    """
    places = (free & conflicts.any(axis=1)).nonzero()[0]
    kept = free.copy()
    if not len(places):
        return kept
    graph = conflicts.take(places, axis=0).take(places, axis=1)
    best = _fewest_conflicts_first(graph, gaps[places])
    group = _groups(graph)
    for order in orders:
        local = np.argsort(np.argsort(order)[places])
        other = keep_in_order(graph, local.tolist(), np.ones(len(places), dtype=bool))
        better = np.bincount(group, other) > np.bincount(group, best)
        best = np.where(better[group], other, best)
    kept[places] = best
    return kept


def _fewest_conflicts_first(graph: Mask, gaps: Array) -> Mask:
    size = len(graph)
    tie_break = np.argsort(np.argsort(gaps, kind="stable"))
    cost = np.count_nonzero(graph, axis=1) * size + tie_break
    free, kept = np.ones(size, dtype=bool), np.zeros(size, dtype=bool)
    while free.any():
        at = int(np.where(free, cost, size * (size + 1)).argmin())
        kept[at], free[at] = True, False
        lost = graph[at] & free
        free &= ~lost
        cost -= np.count_nonzero(graph[lost], axis=0) * size
    return kept


def _groups(graph: Mask) -> Array:
    """The connected component of each column."""
    group = np.full(len(graph), -1)
    for start in range(len(graph)):
        reached = np.array([start] if group[start] < 0 else [], dtype=np.intp)
        while len(reached):
            group[reached] = start
            reached = (graph[reached].any(axis=0) & (group < 0)).nonzero()[0]
    return group
