"""A table's measurements: taken on demand, remembered for one call, and shared by the rules."""

import operator
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from prepchecks.actions import Action, apply_actions, repaired
from prepchecks.actions.applying import count_dropped, refusals
from prepchecks.column_profile import ColumnProfile
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.stats.pair_search import PairSearch
from prepchecks.stats.pair_sums import TILE_COLUMNS
from prepchecks.stats.pearson import GUESSING_ROWS, PairSurvey, PearsonSearch
from prepchecks.stats.rank_correlation import KendallSearch, SpearmanSearch
from prepchecks.stats.samples import NESTED_ROWS, Sample, draw_later

_LEAST_SAMPLE_ROWS, _SAMPLE_CELLS = 5000, 1 << 24


class _Held(NamedTuple):
    """A sample of all columns, with the default seed, that smaller samples are taken from."""

    size: int
    sample: Callable[[], Sample]


class Profile(ColumnProfile):
    """Measurements of one table, of its columns and across them.

    Ask for all columns at once: each request is one pass. On a partitioned table, what a rule says
    that it will `expect` shares a pass with other work.
    """

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.passed: set[object] = set()
        """The rules that this very table has passed, which need not run on it again."""
        self._searches: dict[Hashable, PairSearch] = {}
        self._surveys: dict[float, PairSurvey] = {}
        self._ahead: tuple[Sequence[Action], Profile] | None = None
        self._rows_dropped: dict[Action, int] = {}
        self._held: _Held | None = None
        self._tried: tuple[Sequence[Action], Callable[[], dict[Label, str]]] | None = None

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

    def expect_pairs(self, labels: Sequence[Label], limit: float) -> PairSurvey | None:
        """Let the next pass do the work for Pearson's `pairs`, if one pass can hold all sums."""
        if not self.table.partitioned or not 1 < len(labels) <= TILE_COLUMNS:
            return None
        if limit not in self._surveys or not self._surveys[limit].columns.keys() >= set(labels):
            self._surveys[limit] = PairSurvey(self.table, self.sample(labels, GUESSING_ROWS), limit)
        return self._surveys[limit]

    def _search(
        self, labels: Sequence[Label], focus: int, method: str, limit: float, overlap: int
    ) -> PairSearch:
        if method == "pearson":
            survey = self.expect_pairs(labels, limit) if 4 * focus >= len(labels) else None
            moments = self.moments(labels)
            return PearsonSearch(self.table, self.n_rows, moments, limit, overlap, focus, survey)
        part = self.in_memory(labels)
        searcher = SpearmanSearch if method == "spearman" else KendallSearch
        search = searcher(part, limit, overlap, focus)
        search.sampled_rows = part.n_rows if part.n_rows < self.n_rows else None
        return search

    def after(self, actions: Sequence[Action]) -> Profile:
        """The profile of the table once repaired, with whatever the repairs left true."""
        if not actions:
            return self
        if self._ahead and self._ahead[0] == actions:
            return self._ahead[1]
        after = Profile(repaired(self.table, actions))
        self._carry_over(after, actions)
        if after.n_rows == self.n_rows:
            edited = {label for action in actions for label in action.writes}
            after._searches = {
                key: found
                for key, found in self._searches.items()
                if edited.isdisjoint(found.labels)
            }
            after._surveys = {
                k: s for k, s in self._surveys.items() if edited.isdisjoint(s.columns)
            }
            after._held = self._held and _repaired_sample(self._held, actions)
        return after

    def expect_repairs(self, actions: Sequence[Action]) -> Profile:
        """The profile that `after` will give for these actions, to `expect` measurements of."""
        self._ahead = actions, self.after(actions)
        return self._ahead[1]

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
