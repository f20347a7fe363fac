"""Tests that suit numbers and text alike: missing values, their codes, and one value too often."""

import math
from abc import abstractmethod

from prepchecks.gate.cells import Form
from prepchecks.gate.limits import Chance, Reading, share_reading
from prepchecks.gate.past import ColumnTest, Past
from prepchecks.gate.pictures import beside_history
from prepchecks.gate.pools import Pool
from prepchecks.gate.roles import FEWEST_BATCHES, Role
from prepchecks.gate.sketches import UNREADABLE, Sketch
from prepchecks.rules.pictures import Picture
from prepchecks.wording import percent

VARYING = (Role.STEADY, Role.WANDERING)
COMPARABLE = (Role.STEADY, Role.CONSTANT)
_INVERTED_WITHIN = 0.08


class ShareTest(ColumnTest):
    """A test of the share of a column's cells that have some property."""

    @abstractmethod
    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        """The property, as the end of a sentence that begins with a share."""

    def earlier(self, reading: Reading, past: Past) -> list[float]:
        """The same share in each past batch."""
        return [each.observed for each in past.readings(self)]

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        text = f"{percent(reading.observed)} {self.what(reading, batch, past)}"
        if isinstance(reading.chance, Chance):
            text += f" ({round(reading.observed * reading.chance.n):,} of {reading.chance.n:,})"
        text += f", against {percent(reading.usual)} in the history"
        earlier = self.earlier(reading, past)
        if len(earlier) > 1 and max(earlier) > reading.usual:
            text += f" and at most {percent(max(earlier))} in a past batch"
        return text

    def limit_in_words(self, limit: float) -> str:
        return percent(limit)

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        caption = f"Share of the cells that {self.what(reading, batch, past)}"
        return beside_history(caption, reading.observed, reading.usual, self.earlier(reading, past))


class MoreMissing(ShareTest):
    """More of the cells are missing."""

    name, topic = "missing", "More missing values than usual"
    forms, roles, margin, warns_only = tuple(Form), tuple(Role), 0.2, ()

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not pool.n_rows:
            return None
        return share_reading(
            batch.n_missing, batch.n_rows, pool.n_rows - pool.n_values, pool.n_rows
        )

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return "are missing"


class Emptied(MoreMissing):
    """Every cell is missing, in a column that was mostly so already but never nearly all."""

    margin = 0.0

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        reading = super().read(batch, pool, past)
        return reading if reading and not batch.n_values and reading.usual < 0.95 else None

    def excesses(self, reading: Reading, past: Past) -> list[float]:
        return [1.0 for share in self.earlier(reading, past) if share > 0.9]

    def earlier(self, reading: Reading, past: Past) -> list[float]:
        return [found.n_missing / found.n_rows for found in past.batches]


class Blanks(ShareTest):
    """Text is blank or says "null", or stands where a date should."""

    name, topic = "codes", "Stand-ins for missing values"
    forms, margin, warns_only = (Form.TEXT, Form.TIMES), 0.08, ()
    roles = tuple(role for role in Role if role is not Role.EMPTY)

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.n_values:
            return None
        hits = batch.codes.get(UNREADABLE, 0)
        return share_reading(hits, batch.n_values, pool.codes[UNREADABLE], pool.n_values)

    def margin_for(self, past: Past, chosen: float | None) -> float:
        # A "none" that the history knows well is a category like any other.
        known = past.pool.codes[UNREADABLE] > 0.02 * past.pool.n_values
        return Commoner.margin if known and chosen is None else super().margin_for(past, chosen)

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return "are blank, or a word for missing" if past.form is Form.TEXT else "are no dates"


class Commoner(ShareTest):
    """One value has become much more common, as when a default replaces real values."""

    name, topic = "commonest", "One value is too common"
    forms, roles, margin = (Form.NUMBERS, Form.TEXT), COMPARABLE, 0.3

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.counts:
            return None
        known, scale = pool.counts, batch.n_values / pool.n_values
        key = max(batch.counts, key=lambda key: batch.counts[key] - known.get(key, 0) * scale)
        hits, usual = batch.counts[key], known.get(key, 0)
        most = usual + (sum(s.n_next for s in pool.sketches if key not in s.counts))
        # Any value might have been the one, and this many can be that common.
        rivals = (batch.n_values + pool.n_values) / (hits + most)
        chance = Chance(hits, batch.n_values, most, pool.n_values, rivals)
        return Reading(hits / batch.n_values, usual / pool.n_values, chance, key)

    def is_breakage(self, reading: Reading, batch: Sketch, past: Past) -> bool:
        """A value that was common already may be a group's, unless it has all but taken over.

        A flag whose sides have exchanged their shares is inverted.
        """
        is_flag = len(past.pool.counts) == 2 and reading.subject in past.pool.counts
        slack = _INVERTED_WITHIN + 1 / math.sqrt(batch.n_values)  # at least two standard errors
        inverted = is_flag and abs(reading.observed + reading.usual - 1) < slack
        drastic = reading.usual < 0.02 or reading.excess > 0.7 or inverted
        return drastic and super().is_breakage(reading, batch, past)

    def earlier(self, reading: Reading, past: Past) -> list[float]:
        return [s.counts.get(reading.subject, 0) / s.n_values for s in past.batches if s.n_values]

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return f"are {past.name(reading.subject, batch) or 'one value'}"


class Stuck(ShareTest):
    """Every value is the same, which no past batch came close to."""

    name, topic = "commonest", "Stuck on one value"
    forms, roles, margin = (
        (Form.NUMBERS, Form.TEXT, Form.TIMES),
        (*VARYING, Role.KEY, Role.COUNTER),
        0.03,
    )

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.n_values or batch.n_distinct > 1:
            return None
        if past.form is Form.TIMES and len(past.given) < FEWEST_BATCHES:
            return None  # a batch may be one day of a column of dates
        if past.role is Role.KEY and len(past.given) < FEWEST_BATCHES and not self._unique(pool):
            return None  # likewise, for dates in text
        return share_reading(batch.n_values, batch.n_values, self._top(pool), pool.n_values)

    @staticmethod
    def _top(pool: Pool) -> int:
        return sum(found.n_top for found in pool.sketches)

    @staticmethod
    def _unique(pool: Pool) -> bool:
        return sum(found.n_distinct for found in pool.sketches) > pool.n_values / 2

    def earlier(self, reading: Reading, past: Past) -> list[float]:
        return [found.n_top / found.n_values for found in past.batches if found.n_values]

    def excesses(self, reading: Reading, past: Past) -> list[float]:
        return [share - reading.usual for share in self.earlier(reading, past)]

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        name = next((past.name(key, batch) for key in batch.counts), None)
        return "are one value" + (f", {name}" if name else "")
