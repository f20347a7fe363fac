"""The measurements of single columns, and which of them a repair leaves true."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from prepchecks.actions import Action
from prepchecks.engines.base import Array, Kind
from prepchecks.engines.tables import Table
from prepchecks.labels import Label
from prepchecks.stats.base import Statistic, measure, measure_later
from prepchecks.stats.classes import Classes, gaps_by_class
from prepchecks.stats.counts import Frequencies, MissingCount, first_counts, frequencies
from prepchecks.stats.exact import EXACT, OutsideExactly, Scale, clock_between
from prepchecks.stats.moments import ColumnMoments, Moments
from prepchecks.stats.quantiles import Quantile, Sketched, quantiles, second_pass
from prepchecks.stats.ranges import Outliers, Outside

_GAPS, _FREQUENCIES, _INSIDE, _EXPECTED = "gaps", "frequencies", "inside", "expected"


class ColumnProfile:
    """The part of a `Profile` that measures each column on its own."""

    def __init__(self, table: Table) -> None:
        self.table = table = table.surveyed()
        self._known: dict[Label, dict[Hashable, Any]] = {label: {} for label in table.columns}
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
            labels, statistic, lambda new: self._measure(dict.fromkeys(new, statistic))
        )

    def expect(self, labels: Iterable[Label], statistic: Statistic[Any, Any]) -> None:
        """Let the next pass take this statistic too, so that `measure` needs none of its own."""
        self._expect(dict.fromkeys(labels, statistic))

    def _expect(self, by_label: Mapping[Label, Statistic[Any, Any]]) -> None:
        new = {c: stat for c, stat in by_label.items() if (_EXPECTED, stat) not in self._known[c]}
        if new:
            results = cache(measure_later(self.table, new))
            for label, statistic in new.items():
                self._known[label][_EXPECTED, statistic] = results

    def _measure[R](self, by_label: Mapping[Label, Statistic[Any, R]]) -> dict[Label, R]:
        if not self.table.partitioned:
            return measure(self.table, by_label)
        self._expect(by_label)
        return {c: self._known[c][_EXPECTED, statistic]()[c] for c, statistic in by_label.items()}

    def missing(self, labels: Iterable[Label]) -> dict[Label, int]:
        """Each column's number of gaps."""
        return self._remember(
            labels, (_GAPS,), lambda new: self._measure(dict.fromkeys(new, MissingCount()))
        )

    def moments(self, labels: Iterable[Label]) -> dict[Label, Moments]:
        """The count, mean and spread of each numeric column's finite values."""
        return self.measure(labels, ColumnMoments())

    def quantiles(self, labels: Iterable[Label], *shares: float) -> dict[Label, list[Quantile]]:
        """Quantiles of each numeric column's finite values; an empty list if it has none."""
        return self._remember(
            labels, shares, lambda new: self.distances(dict.fromkeys(new), *shares)
        )

    def distances(
        self, centres: Mapping[Label, float | None], *shares: float
    ) -> dict[Label, list[Quantile]]:
        """As `quantiles`, of the absolute distances from each column's centre, if it has one."""
        return quantiles(self.table, self._measure, shares, centres)

    def expect_quantiles(self, labels: Iterable[Label], *shares: float) -> Iterator[None]:
        """Let the next two passes find these quantiles. It yields between the two."""
        sketches = dict.fromkeys(labels, Sketched(shares, None))
        self._expect(sketches)
        yield
        self._expect(second_pass(self._measure(sketches)))

    def expect_frequencies(self, labels: Sequence[Label], most: int) -> None:
        """Let the next pass do the counting for `frequencies`."""
        for by_label in first_counts(self.table, partial(self.missing, labels), labels, most):
            self._expect(by_label)

    def frequencies(self, labels: Sequence[Label], most: int) -> dict[Label, Frequencies]:
        """Distinct and top counts, exact for a column with at most `most` distinct values."""
        for label in labels:
            known = self._known[label].get(_FREQUENCIES)
            if known and not known.exact and known.distinct <= most:
                del self._known[label][_FREQUENCIES]

        def count(new: list[Label]) -> dict[Label, Frequencies]:
            first = first_counts(self.table, partial(self.missing, new), new, most)
            return frequencies(first, self._measure, most)

        return self._remember(labels, _FREQUENCIES, count)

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
        self.expect_class_gaps(labels, target, classes)
        key = (_GAPS, target, self._edits[target])
        found = [self._known[label][key]()[label] for label in labels]
        return np.array(found, dtype=np.int64).reshape(-1, len(classes.sizes))

    def expect_class_gaps(self, labels: Sequence[Label], target: Label, classes: Classes) -> None:
        """Let the next pass do the counting for `class_gaps`."""

        def later(new: list[Label]) -> dict[Label, Callable[[], dict[Label, Array]]]:
            return dict.fromkeys(new, cache(gaps_by_class(self.table, new, target, classes)))

        self._remember(labels, (_GAPS, target, self._edits[target]), later)

    def _carry_over(self, after: ColumnProfile, actions: Sequence[Action]) -> None:
        """Tell the profile of the repaired table whatever the actions left true."""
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
