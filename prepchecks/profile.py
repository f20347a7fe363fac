"""A table's measurements: taken on demand, remembered for one call, and shared by the rules."""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from prepchecks.actions import Action, apply_actions, repaired
from prepchecks.actions.applying import count_dropped, refusals
from prepchecks.engines.base import Array, Kind
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.stats.base import Statistic, measure, measure_later
from prepchecks.stats.classes import Classes, gaps_by_class
from prepchecks.stats.counts import Frequencies, MissingCount, first_counts, frequencies
from prepchecks.stats.exact import EXACT, OutsideExactly, Scale, clock_between
from prepchecks.stats.moments import ColumnMoments, Moments
from prepchecks.stats.pair_search import PairSearch
from prepchecks.stats.pearson import GUESSING_ROWS, PearsonSearch, likely_pairs
from prepchecks.stats.quantiles import Quantile, Sketched, quantiles, second_pass
from prepchecks.stats.ranges import Outliers, Outside
from prepchecks.stats.rank_correlation import KendallSearch, SpearmanSearch
from prepchecks.stats.samples import NESTED_ROWS, Sample, draw_later

_LEAST_SAMPLE_ROWS, _SAMPLE_CELLS = 5000, 1 << 24
_GAPS, _FREQUENCIES, _INSIDE, _EXPECTED = "gaps", "frequencies", "inside", "expected"


class _Held(NamedTuple):
    """A sample of all columns, with the default seed, that smaller samples are taken from."""

    size: int
    sample: Callable[[], Sample]


class Profile:
    """Measurements of one table. Ask for all columns at once: each request is one pass.

    On a partitioned table, what a rule says that it will `expect` shares a pass with other work.
    """

    def __init__(self, table: Table) -> None:
        self.table = table = table.surveyed()
        self.passed: set[object] = set()
        """The rules that this very table has passed, which need not run on it again."""
        self._known: dict[Label, dict[Hashable, Any]] = {label: {} for label in table.columns}
        self._searches: dict[Hashable, PairSearch] = {}
        self._rows_dropped: dict[Action, int] = {}
        self._edits: Counter[Label] = Counter()
        self._held: _Held | None = None
        self._tried: tuple[Sequence[Action], Callable[[], dict[Label, str]]] | None = None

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
        for by_label in first_counts(self.table, labels, most):
            self._expect(by_label)

    def frequencies(self, labels: Sequence[Label], most: int) -> dict[Label, Frequencies]:
        """Distinct and top counts, exact for a column with at most `most` distinct values."""
        for label in labels:
            known = self._known[label].get(_FREQUENCIES)
            if known and not known.exact and known.distinct <= most:
                del self._known[label][_FREQUENCIES]
        return self._remember(
            labels, _FREQUENCIES, lambda new: frequencies(self.table, self._measure, new, most)
        )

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

    def rows_dropped_by(self, action: Action) -> int:
        """How many rows the action would drop."""
        if action not in self._rows_dropped:
            self._rows_dropped[action] = self.table.reduce(
                partial(count_dropped, action), operator.add, action.reads
            )
        return self._rows_dropped[action]

    def sample(self, labels: Sequence[Label], n_rows: int, seed: int = 0) -> Part:
        """At most `n_rows` rows in memory, in order; the same rows on every ordered engine.

        Where the table has no order, their values choose the rows and put them in order.
        """
        return self.sample_later(labels, n_rows, seed)()

    def sample_later(
        self, labels: Sequence[Label], n_rows: int, seed: int = 0
    ) -> Callable[[], Part]:
        """A function that gives the `sample`, which the next pass draws if it has to."""
        size = min(n_rows, self.n_rows)
        if not seed:
            self.expect_sample(size)
        held = self._held if not seed and self._held and size <= self._held.size else None
        drawn = held.sample if held else draw_later(self.table, labels, size, seed)
        return lambda: drawn().first(labels, size)

    def expect_sample(self, n_rows: int) -> None:
        """Let the next pass draw a sample that serves every `sample` of up to this many rows."""
        table, size = self.table, min(n_rows, self.n_rows)
        costly = table.partitioned or not table.ordered
        fits = size <= _sample_rows(len(table.columns))
        if costly and fits and (self._held is None or self._held.size < size):
            self._held = _Held(size, cache(draw_later(table, list(table.columns), size, 0)))

    def in_memory(self, labels: Sequence[Label], seed: int = 0) -> Part:
        """All rows for a statistic that cannot be merged; of a partitioned table, a sample."""
        size = _sample_rows(len(labels)) if self.table.partitioned else self.n_rows
        return self.sample(labels, size, seed)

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
            likely = []
            if self.table.partitioned:
                likely = likely_pairs(self.sample(labels, GUESSING_ROWS), limit, focus)
            return PearsonSearch(self.table, self.n_rows, moments, limit, overlap, focus, likely)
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
            after._held = self._held and _repaired_sample(self._held, actions)
        return after

    def after_conversions(self, actions: Sequence[Action]) -> tuple[Profile, dict[Label, str]]:
        """The profile after the conversions that the data allows, and why each other one failed."""
        if not actions or not self.table.partitioned:  # in memory, any error is raised here
            with suppress(PrepchecksError):
                return self.after(actions), {}
        refused = self.expect_conversions(actions)()
        return self.after([action for action in actions if action.column not in refused]), refused

    def expect_conversions(self, actions: Sequence[Action]) -> Callable[[], dict[Label, str]]:
        """Let the next pass try the actions, for `after_conversions`."""
        if self._tried is None or self._tried[0] != actions:
            self._tried = (
                actions,
                self.table.reduce_later(partial(refusals, actions), operator.or_),
            )
        return self._tried[1]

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


def _sample_rows(n_columns: int) -> int:
    return min(NESTED_ROWS, max(_SAMPLE_CELLS // max(n_columns, 1), _LEAST_SAMPLE_ROWS))


def _repaired_sample(held: _Held, actions: Sequence[Action]) -> _Held | None:
    """The sample after actions that dropped no row; `None` if some need more than its rows."""
    edits = [action for action in actions if not action.drops_rows]
    if any(a.needs_positions or a.adds or (a.writes and not a.keeps_dtype) for a in edits):
        return None

    @cache
    def sample() -> Sample:
        return replace(held.sample(), part=apply_actions(edits, held.sample().part))

    return _Held(held.size, sample)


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
