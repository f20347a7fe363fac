"""Tests of a column of times, which is meant to move on: it must not be stale or absurd."""

from itertools import pairwise

import numpy as np

from prepchecks.engines.times import DAY, SECOND
from prepchecks.gate.cells import Form
from prepchecks.gate.limits import Chance, Reading
from prepchecks.gate.past import ColumnTest, Past
from prepchecks.gate.pictures import ranges
from prepchecks.gate.pools import Pool
from prepchecks.gate.roles import FEWEST_BATCHES, Role
from prepchecks.gate.sketches import Sketch
from prepchecks.rules.pictures import Picture
from prepchecks.wording import percent

_YEAR = 365.25 * DAY / SECOND


def date(seconds: float) -> str:
    """The day of a time, in UTC if the time has a zone."""
    return str(np.datetime64(int(seconds // (DAY // SECOND)), "D"))


class _TimeTest(ColumnTest):
    name, forms, roles = "times", (Form.TIMES,), (Role.STEADY,)

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return ranges(Pool([batch]).points, past.pool.points, date)


class Absurd(_TimeTest):
    """Times lie long before the history, or decades after it.

    No clock is read, so a gate gives the same verdict whenever it runs.
    """

    topic, margin = "Times that cannot be right", 0.02

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not (len(batch.points) and pool.n_pointed):
            return None
        first, last = pool.span
        early = batch.points < first - max((last - first) / 2, _YEAR)
        late = batch.points > last + max(last - first, 30 * _YEAR)
        share = float(np.mean(early | late))
        known = pool.coarseness * pool.n_pointed / 2 if share < 0.5 else 0
        chance = Chance(share * batch.n_pointed, batch.n_pointed, known, pool.n_pointed)
        return Reading(share, 0, chance, "before" if early.sum() >= late.sum() else "after")

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        year = date(batch.points[0 if reading.subject == "before" else -1]).rsplit("-", 2)[0]
        share = "all" if reading.observed == 1 else f"about {percent(round(reading.observed, 2))}"
        first, last = map(date, past.pool.span)
        return (
            f"{share} of its times lie long {reading.subject} the history ({first} to {last}), "
            f"such as in the year {year}"
        )


class Stale(_TimeTest):
    """Past batches got ever newer, and this one is older than the last of them."""

    topic, margin = "The batch is stale", 0.0

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        given = [found for found in past.given if len(found.points)]
        if len(given) < FEWEST_BATCHES or not len(batch.points):
            return None
        if batch.points[-1] >= given[-1].points[0]:
            return None
        if np.mean([a.middle < b.middle for a, b in pairwise(given)]) < 0.9:
            return None
        return Reading(1, 0, 0.5 ** min(batch.n_pointed, 100), given[-1])

    def excesses(self, reading: Reading, past: Past) -> list[float]:
        return []

    def margin_for(self, past: Past, chosen: float | None) -> float:
        return self.margin

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return (
            f"its times are of {date(batch.middle)}, older than those of the history's latest "
            f"batch, {date(reading.subject.middle)}"
        )
