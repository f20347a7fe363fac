"""A table's measurements: taken on demand, remembered for one call, and shared by the rules."""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np

from prepchecks.actions import Action, ColumnError, apply_actions, repaired
from prepchecks.engines.base import Array, Kind, Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.stats.base import Statistic, measure
from prepchecks.stats.classes import Classes, gaps_by_class
from prepchecks.stats.counts import Frequencies, MissingCount, frequencies
from prepchecks.stats.exact import EXACT, OutsideExactly, Scale, clock_between
from prepchecks.stats.moments import ColumnMoments, Moments
from prepchecks.stats.pair_search import PairSearch
from prepchecks.stats.pearson import PearsonSearch
from prepchecks.stats.quantiles import Quantile, quantiles
from prepchecks.stats.random_numbers import generator
from prepchecks.stats.ranges import Outliers, Outside
from prepchecks.stats.rank_correlation import KendallSearch, SpearmanSearch

_SAMPLE_ROWS, _LEAST_SAMPLE_ROWS, _SAMPLE_CELLS = 100_000, 5000, 1 << 24
_GAPS, _FREQUENCIES, _INSIDE = "gaps", "frequencies", "inside"


class Profile:
    """Measurements of one table. Ask for all columns at once: each request is one pass."""

    def __init__(self, table: Table) -> None:
        self.table = table = table.surveyed()
        self.passed: set[object] = set()
        """The rules that this very table has passed, which need not run on it again."""
        self._known: dict[Label, dict[Hashable, Any]] = {label: {} for label in table.columns}
        self._searches: dict[Hashable, PairSearch] = {}
        self._rows_dropped: dict[Action, int] = {}
        self._edits: Counter[Label] = Counter()

    @cached_property
    def n_rows(self) -> int:
        """The number of rows."""
        if not self.table.counted:  # nearly every rule wants the gaps, and one pass gives both
            self.missing(self.table.columns)
        return self.table.n_rows

    def kind(self, label: Label) -> Kind:
        """What the column holds."""
        return self.table.columns[label].kind

    def measure[R](self, labels: Iterable[Label], statistic: Statistic[Any, R]) -> dict[Label, R]:
        """Any statistic, for each of these columns."""
        return self._remember(
            labels, statistic, lambda new: measure(self.table, dict.fromkeys(new, statistic))
        )

    def missing(self, labels: Iterable[Label]) -> dict[Label, int]:
        """Each column's number of gaps."""
        return self._remember(
            labels, (_GAPS,), lambda new: measure(self.table, dict.fromkeys(new, MissingCount()))
        )

    def moments(self, labels: Iterable[Label]) -> dict[Label, Moments]:
        """The count, mean and spread of each numeric column's finite values."""
        return self.measure(labels, ColumnMoments())

    def quantiles(self, labels: Iterable[Label], *shares: float) -> dict[Label, list[Quantile]]:
        """Quantiles of each numeric column's finite values; an empty list if it has none."""
        return self._remember(
            labels, shares, lambda new: quantiles(self.table, shares, dict.fromkeys(new))
        )

    def frequencies(self, labels: Sequence[Label], most: int) -> dict[Label, Frequencies]:
        """Distinct and top counts, exact for a column with at most `most` distinct values."""
        for label in labels:
            known = self._known[label].get(_FREQUENCIES)
            if known and not known.exact and known.distinct <= most:
                del self._known[label][_FREQUENCIES]
        return self._remember(labels, _FREQUENCIES, lambda new: frequencies(self.table, new, most))

    def outliers(self, bounds: Mapping[Label, tuple[Any, Any]]) -> dict[Label, Outliers]:
        """What lies outside the bounds of each column of numbers or times."""
        statistics = {
            label: (OutsideExactly if self.kind(label) in EXACT else Outside)(*pair)
            for label, pair in bounds.items()
        }
        new = {label: stat for label, stat in statistics.items() if stat not in self._known[label]}
        for way in (Outside, OutsideExactly):
            alike = {label: stat for label, stat in new.items() if type(stat) is way}
            for label, found in measure(self.table, alike).items():
                self._known[label][new[label]] = found
        return {label: self._known[label][stat] for label, stat in statistics.items()}

    def scales(self, labels: Iterable[Label]) -> dict[Label, int]:
        """The scale of each of these columns that holds decimals."""
        return self.measure([c for c in labels if self.kind(c) is Kind.DECIMAL], Scale())

    def held_within(self, label: Label, low: float, high: float) -> bool:
        """Whether an action has already brought the column within these bounds."""
        return (low, high) in self._known[label].get(_INSIDE, ())

    def class_gaps(self, labels: Sequence[Label], target: Label, classes: Classes) -> Array:
        """The number of gaps, one row for each column and one column for each class."""

        def count(new: list[Label]) -> dict[Label, Array]:
            return dict(zip(new, gaps_by_class(self.table, new, target, classes), strict=True))

        found = self._remember(labels, (_GAPS, target, self._edits[target]), count)
        return np.array(list(found.values()), dtype=np.int64).reshape(-1, len(classes.sizes))

    def rows_dropped_by(self, action: Action) -> int:
        """How many rows the action would drop."""
        if action not in self._rows_dropped:
            self._rows_dropped[action] = self.table.reduce(
                partial(_count_rows, action), operator.add
            )
        return self._rows_dropped[action]

    def sample(self, labels: Sequence[Label], n_rows: int, seed: int = 0) -> Part:
        """At most `n_rows` rows in memory, in order; the same rows on every engine."""
        if self.n_rows <= n_rows:
            return self.table.gather(labels, None)
        rows = generator(seed).choice(self.n_rows, n_rows, replace=False)
        return self.table.gather(labels, np.sort(rows))

    def in_memory(self, labels: Sequence[Label], seed: int = 0) -> Part:
        """All rows for a statistic that cannot be merged; of a partitioned table, a sample."""
        size = min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // max(len(labels), 1), _LEAST_SAMPLE_ROWS))
        return self.sample(labels, size if self.table.partitioned else self.n_rows, seed)

    def pairs(
        self, labels: Sequence[Label], focus: int, method: str, limit: float, overlap: int
    ) -> PairSearch:
        """The correlated pairs that involve the first `focus` of these varying numeric columns."""
        key = (method, limit, overlap)
        known = self._searches.get(key)
        if (
            known is None
            or not set(labels) <= set(known.labels)
            or not set(labels[:focus]) <= set(known.labels[: known.focus])
        ):
            known = self._searches[key] = self._search(labels, focus, method, limit, overlap)
        return known

    def _search(
        self, labels: Sequence[Label], focus: int, method: str, limit: float, overlap: int
    ) -> PairSearch:
        if method == "pearson":
            moments = self.moments(labels)
            return PearsonSearch(self.table, self.n_rows, moments, limit, overlap, focus)
        part = self.in_memory(labels)
        searcher = SpearmanSearch if method == "spearman" else KendallSearch
        search = searcher(part, limit, overlap, focus)
        search.sampled_rows = part.n_rows if part.n_rows < self.n_rows else None
        return search

    def after(self, actions: Sequence[Action]) -> Profile:
        """The profile of the table once repaired, with whatever the repairs left true."""
        if not actions:
            return self
        after = Profile(repaired(self.table, actions))
        same_rows = after.n_rows == self.n_rows
        carried: dict[Label, dict[Hashable, Any]] = {
            label: known if same_rows else {_INSIDE: known.get(_INSIDE, ())}
            for label, known in self._known.items()
        }
        edited: set[Label] = set()
        for action in actions:
            edited.update(action.writes)
            for label in action.adds:
                carried[label] = {}
            for label in action.writes:
                carried[label] = _still_true(carried.get(label, {}), action)
            if (bounds := action.bounds) and action.column in after._known:
                carried[action.column] = _now_within(carried[action.column], *bounds)
        for label, fresh in after._known.items():  # counting the rows may have counted the gaps
            after._known[label] = carried[label] | fresh if fresh else carried[label]
        after._edits = self._edits + Counter(edited) if edited else self._edits
        if same_rows:
            after._searches = {
                key: found
                for key, found in self._searches.items()
                if edited.isdisjoint(found.labels)
            }
        return after

    def after_conversions(self, actions: Sequence[Action]) -> tuple[Profile, dict[Label, str]]:
        """The profile after the conversions that the data allows, and why each other one failed."""
        if not actions or not self.table.partitioned:  # in memory, any error is raised here
            with suppress(PrepchecksError):
                return self.after(actions), {}
        refused = self.table.reduce(partial(_refusals, actions), operator.or_)
        return self.after([action for action in actions if action.column not in refused]), refused

    def _remember[R](
        self,
        labels: Iterable[Label],
        key: Hashable,
        compute: Callable[[list[Label]], Mapping[Label, R]],
    ) -> dict[Label, R]:
        memories = {label: self._known[label] for label in labels}
        new = [label for label, known in memories.items() if key not in known]
        for label, result in compute(new).items() if new else ():
            memories[label][key] = result
        return {label: known[key] for label, known in memories.items()}


def _count_rows(action: Action, part: Part) -> int:
    rows = action.rows(part)
    return 0 if rows is None else int(np.count_nonzero(rows))


def _refusals(actions: Sequence[Action], part: Part) -> dict[Label, str]:
    refused = {}
    for action in actions:
        try:
            part = apply_actions([action], part)
        except ColumnError as error:
            refused[action.column] = error.problem
        except PrepchecksError as error:
            refused[action.column] = str(error)
    return refused


def _is_gaps(key: Any) -> bool:
    return type(key) is tuple and key[0] is _GAPS


def _still_true(known: dict[Hashable, Any], action: Action) -> dict[Hashable, Any]:
    """The measurements of a column that still hold after the action has written to it."""
    kept = {key: known[key] for key in known if _is_gaps(key)} if action.keeps_gaps else {}
    if action.bounds and _INSIDE in known:
        kept[_INSIDE] = known[_INSIDE]
    return kept


def _now_within(known: dict[Hashable, Any], low: Any, high: Any) -> dict[Hashable, Any]:
    """The measurements of a column, with the note that its numbers are within these bounds."""
    if clock_between(low, high):
        return known
    # A cap onto bounds that do not overlap the earlier ones moves values out of those.
    inside = [(a, b) for a, b in known.get(_INSIDE, ()) if a <= high and low <= b]
    return {**known, _INSIDE: [*inside, (low, high)]}
