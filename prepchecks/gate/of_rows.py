"""Tests of a batch's rows: how many there are, and whether they repeat or were seen before."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from statistics import median

import numpy as np
import scipy  # its submodules load on first use

from prepchecks.engines.base import Array
from prepchecks.gate.history import Batch, History, Origin
from prepchecks.gate.limits import Chance, Limits, learn_limits
from prepchecks.gate.pictures import beside_history
from prepchecks.gate.roles import FEWEST_BATCHES
from prepchecks.gate.verdicts import Difference, Settings
from prepchecks.labels import counted
from prepchecks.wording import percent

ROW_TESTS = ("rows", "repeats", "seen")
_ROWS_MARGIN, _REPEATS_MARGIN, _SEEN_MARGIN = 1.5, 0.25, 0.6


class PastRows:
    """The rows of past batches, ready to judge by."""

    def __init__(self, history: History) -> None:
        self.batches = history.batches
        self.sizes = [b.n_rows for b in self.batches if b.origin is Origin.GIVEN]
        self.n_hashed = sum(batch.n_hashed for batch in self.batches)
        self.n_repeated = sum(batch.n_repeated for batch in self.batches)
        self.marked = [batch for batch in self.batches if batch.marks]

    def differences(
        self, n_rows: int, hashes: Array | None, settings: Settings
    ) -> Iterator[Difference]:
        """How the rows of a batch differ from those of the history."""
        if len(self.sizes) >= FEWEST_BATCHES and settings.runs(None, "rows"):
            yield from self._count(n_rows, settings)
        if hashes is None or not len(hashes) or not self.n_hashed:
            return
        distinct, counts = np.unique(hashes, return_counts=True)
        if settings.runs(None, "repeats"):
            yield from self._repeats(int(counts[counts > 1].sum()), len(hashes), settings)
        if self.marked and settings.runs(None, "seen"):
            yield from self._seen(distinct, n_rows, settings)

    def not_run(self, hashes: Array | None) -> Iterator[tuple[str, str]]:
        """Each of these tests that cannot run, with the reason."""
        if len(self.sizes) < FEWEST_BATCHES:
            yield (
                "rows",
                f"the number of rows is unknown; name {FEWEST_BATCHES} or more batches with "
                "by= or --by",
            )
        if hashes is None and self.n_hashed:
            for test in ("repeats", "seen"):
                yield test, "the batch lacks a column by which its rows are told apart"

    def _count(self, n_rows: int, settings: Settings) -> Iterator[Difference]:
        usual = median(self.sizes)
        sign = 1 if n_rows > usual else -1
        excess = sign * math.log(n_rows / usual)
        chosen = settings.margin(None, "rows")
        margin = math.log1p(_ROWS_MARGIN if chosen is None else chosen)
        earlier = [sign * math.log(size / usual) for size in self.sizes]
        # A feed may grow or have a holiday, so the room does not shrink as the history settles.
        most, high = max(earlier), float(np.quantile(earlier, 0.9))
        limits = Limits(
            most + margin / 4, most + margin if sign > 0 else max(high + margin, most + margin / 4)
        )
        if excess <= limits.warning:
            return
        tail = (
            scipy.special.pdtr(n_rows, usual)
            if sign < 0
            else scipy.special.pdtrc(n_rows - 1, usual)
        )
        if status := settings.status(excess, limits, float(tail)):
            text = f"the batch has {counted(n_rows, 'row')}, and past batches had "
            text += f"{min(self.sizes):,} to {max(self.sizes):,}"
            picture = beside_history("Rows", n_rows, usual, self.sizes, "{:,.0f}".format)
            topic = "Too many rows" if sign > 0 else "Too few rows"
            limit = usual * math.exp(sign * limits.failure)
            figures = n_rows, usual, limit, float(tail), counted(round(limit), "row")
            yield Difference("rows", None, status, topic, text, picture, *figures)

    def _repeats(self, hits: int, n: int, settings: Settings) -> Iterator[Difference]:
        if not hits:
            return
        # Among more rows, more are equal by chance. A batch that is loaded twice gets no such room.
        growth = max(n / max(batch.n_hashed for batch in self.batches), 1)
        growth = growth if hits < n or growth > 3 else 1
        usual = self.n_repeated / self.n_hashed
        expected = min((self.n_repeated + 2) * growth, self.n_hashed)
        least = self.n_hashed / len(self.batches) / 4
        alone = [b for b in self.batches if b.origin is not Origin.POOLED and b.n_hashed >= least]
        earlier = [batch.n_repeated / batch.n_hashed for batch in alone]
        chosen = settings.margin(None, "repeats")
        margin = _REPEATS_MARGIN if chosen is None else chosen
        limits = learn_limits(
            [share - usual for share in earlier], margin, chosen=chosen is not None
        )
        excess = hits / n - expected / self.n_hashed
        if excess <= limits.warning:
            return
        # Rows repeat in pairs, so two of them are one event.
        p_value = Chance(hits // 2, n // 2, expected / 2, -(-self.n_hashed // 2)).p_value()
        if status := settings.status(excess, limits, p_value):
            text = f"{percent(hits / n)} of the rows equal another row of the batch, against "
            text += f"{percent(usual)} in the history"
            picture = beside_history(
                "Share of the rows that equal another", hits / n, usual, earlier
            )
            limit = expected / self.n_hashed + limits.failure
            figures = hits / n, usual, limit, p_value, percent(limit)
            yield Difference("repeats", None, status, "Repeated rows", text, picture, *figures)

    @cached_property
    def _marks(self) -> tuple[Array, Array]:
        """All marks, and where those of each batch start."""
        sizes = [len(batch.marks) for batch in self.marked]
        return np.concatenate([b.marks for b in self.marked]), np.cumsum([0, *sizes[:-1]])

    @cached_property
    def _recurring(self) -> float:
        """The share of a past batch's marks that other past batches had too, at its highest."""
        times = Counter(mark for batch in self.marked for mark in batch.marks)
        shares = [sum(times[mark] > 1 for mark in b.marks) / len(b.marks) for b in self.marked]
        # One or two may have been sent twice, which is no reason to expect it.
        return float(np.quantile(shares, 0.8))

    def _seen(self, distinct: Array, n_rows: int, settings: Settings) -> Iterator[Difference]:
        marks, starts = self._marks
        found = distinct[np.minimum(distinct.searchsorted(marks), len(distinct) - 1)] == marks
        if not found.any():
            return
        hits = np.add.reduceat(found.astype(np.int64), starts).tolist()
        growth = max(n_rows / sum(batch.n_rows for batch in self.batches), 1)
        within = (self.n_repeated + 2) / self.n_hashed if len(self.sizes) < FEWEST_BATCHES else 0
        usual = min(max(self._recurring, within, 2 / self.n_hashed) * growth, 1)
        tails = scipy.special.bdtrc(
            np.subtract(hits, 1), [len(b.marks) for b in self.marked], usual
        )
        at = int(tails.argmin())
        batch, p_value = self.marked[at], min(float(tails[at]) * len(self.marked), 1)
        share, chosen = hits[at] / len(batch.marks), settings.margin(None, "seen")
        margin = _SEEN_MARGIN * (1 - usual) if chosen is None else chosen
        status = settings.status(share - usual, Limits(margin / 4, margin), p_value)
        if not status:
            return
        if found.mean() > 0.9 and batch.origin is not Origin.GIVEN:
            return  # this is the training table itself, which may be put through its own plan
        amount = "all" if share == 1 else f"about {percent(round(share, 1))}"
        text = f"the batch holds {amount} of the rows of {self._name(batch)}"
        picture = beside_history("Share of those rows that come again", share, self._recurring)
        status = "warned" if batch.origin is Origin.POOLED else status
        figures = share, usual, usual + margin, p_value, percent(usual + margin)
        yield Difference("seen", None, status, "Rows seen before", text, picture, *figures)

    def _name(self, batch: Batch) -> str:
        if batch.origin is not Origin.GIVEN:
            return "the history" if batch.origin is Origin.POOLED else "one period of the history"
        back = next(n for n, each in enumerate(reversed(self.batches)) if each is batch)
        return f"a past batch, {back} before the latest" if back else "the latest past batch"
