"""Tests of categories: new, respelt and vanished ones, and their shares."""

import re
import unicodedata

import scipy  # its submodules load on first use

from prepchecks.gate.cells import Form, checksum
from prepchecks.gate.limits import Chance, Reading, share_reading
from prepchecks.gate.of_any_column import COMPARABLE, ShareTest
from prepchecks.gate.past import ColumnTest, Past
from prepchecks.gate.pictures import beside_history, shares
from prepchecks.gate.pools import Pool
from prepchecks.gate.roles import FEWEST_BATCHES, Role
from prepchecks.gate.sketches import Sketch
from prepchecks.rules.pictures import Picture
from prepchecks.wording import percent

_TEXT = (Form.TEXT,)
_NO_LETTER = re.compile(r"[\W_]+")


def _unseen(batch: Sketch, pool: Pool) -> dict[float, int]:
    known = pool.counts
    return {key: count for key, count in batch.counts.items() if key not in known}


class NewCategory(ShareTest):
    """One category that the history lacks is common."""

    name, topic = "categories", "A new category"
    forms, roles, margin = _TEXT, COMPARABLE, 0.1
    tail = 3  # a new customer or place tends to come with a whole group of rows

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.n_values:
            return None
        unseen = _unseen(batch, pool)
        if not unseen:
            return Reading(0, 0, 1)
        key = max(unseen, key=unseen.__getitem__)
        rivals = (batch.n_values + pool.n_values) / (unseen[key] + pool.n_next)
        chance = Chance(unseen[key], batch.n_values, pool.n_next, pool.n_values, rivals)
        return Reading(unseen[key] / batch.n_values, 0, chance, key)

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        counts = f"{batch.counts[reading.subject]:,} of {batch.n_values:,}"
        return f"{percent(reading.observed)} {self.what(reading, batch, past)} ({counts})"

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        name = past.name(reading.subject, batch)
        return f"are {name or 'one category'}, which the history does not have"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return shares(batch, past) or super().picture(reading, batch, past)


class NewCategories(ShareTest):
    """Many values are of categories that the history lacks."""

    name, topic = "categories", "New categories"
    forms, roles, margin = _TEXT, COMPARABLE, 0.4

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.n_values:
            return None
        uncounted = batch.n_values - sum(batch.counts.values())
        hits = sum(_unseen(batch, pool).values())
        # What is too rare to be counted cannot be told from what is new.
        return share_reading(hits, batch.n_values, pool.n_rare, pool.n_values, uncounted)

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return "are of new categories"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return shares(batch, past) or super().picture(reading, batch, past)


def _folded(text: str) -> str:
    """The text without its case, accents, spaces and punctuation."""
    return _NO_LETTER.sub("", unicodedata.normalize("NFKD", text).casefold()) or text


class Respelt(ShareTest):
    """Known categories come in another spelling, which a model would take for new ones."""

    name, topic = "categories", "Categories are spelt otherwise"
    forms, roles, margin, warns_only = _TEXT, (*COMPARABLE, Role.CALENDAR), 0.04, ()

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        unseen = _unseen(batch, pool)
        if not (unseen and batch.texts):
            return None
        common = {_folded(text): key for key, text in past.column.names.items()}
        respelt = {}
        for key in unseen:
            text = batch.texts[key]
            # Of a rare category only the checksum is known, so its likely spellings are tried.
            tried = map(checksum, (text.lower(), text.upper(), text.title(), text.strip()))
            known = common.get(_folded(text)) or next((k for k in tried if k in pool.counts), None)
            if known is not None:
                respelt[key] = known
        if not respelt:
            return None
        hits, first = sum(unseen[key] for key in respelt), max(respelt, key=unseen.__getitem__)
        chance = Chance(hits, batch.n_values, pool.n_rare, pool.n_values)
        return Reading(hits / batch.n_values, 0, chance, (first, respelt[first]))

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        new, old = reading.subject
        usual = past.column.names.get(old)
        example = "" if usual is None else f", such as {batch.texts[new]!r} for {usual!r}"
        return f"{percent(reading.observed)} {self.what(reading, batch, past)}{example}"

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return "are known categories in a new spelling"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return shares(batch, past) or super().picture(reading, batch, past)


class OtherCase(ColumnTest):
    """A key has changed its letter case, which is all that is known of its values."""

    name, topic = "categories", "The letter case has changed"
    forms, roles, margin = _TEXT, (Role.KEY,), 0.0

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        usual = {found.case for found in pool.sketches} - {""}
        seen = {case.removeprefix("mostly ") for case in usual}
        if not usual or batch.case not in {"upper", "lower"} - seen:
            return None
        return Reading(1, 0, 0.5 ** min(batch.n_distinct, 100), min(usual))

    def excesses(self, reading: Reading, past: Past) -> list[float]:
        return []

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return f"its text is in {batch.case} case, against {reading.subject} case in the history"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return beside_history(f"Share of the batches in {batch.case} case", 1, 0)


class Vanished(ColumnTest):
    """A value that every past batch had is gone, as when one source of several drops out."""

    name, topic = "categories", "A category has vanished"
    forms, roles, margin = (Form.TEXT, Form.NUMBERS), (Role.STEADY,), 0.1

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.n_values or batch.n_next > 1:
            return None
        gone = [key for key, _ in pool.commonest if key not in batch.counts]
        if not gone or (batch.n_next and past.form is Form.TEXT):
            return None
        key = max(gone, key=lambda key: min(self._earlier(key, past)))
        n, others = batch.n_values, pool.n_values - pool.counts[key]
        chance = Chance(n - batch.n_next, n, others, pool.n_values, len(pool.commonest))
        return Reading(min(self._earlier(key, past)), 0, chance, key)

    @staticmethod
    def _earlier(key: float, past: Past) -> list[float]:
        batches = [found for found in past.batches if found.n_values]
        if len(batches) < FEWEST_BATCHES:  # a real batch may well have half of the overall share
            return [past.pool.counts[key] / past.pool.n_values / 2]
        return [found.counts.get(key, 0) / found.n_values for found in batches]

    def excesses(self, reading: Reading, past: Past) -> list[float]:
        return []

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        usual = percent(past.pool.counts[reading.subject] / past.pool.n_values)
        name = past.name(reading.subject, batch) or "a category"
        return f"{name} has vanished, and was {usual} of the history"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return shares(batch, past)


class OtherShares(ColumnTest):
    """The common categories have other shares."""

    name, topic = "distribution", "The shares of the categories have changed"
    forms, roles, margin = _TEXT, (Role.STEADY,), 0.6

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        n, known = batch.n_values, pool.n_values
        if not n:
            return None
        # The chi-square test needs five rows to be expected of each; the rest count as one.
        pairs = [
            (batch.counts.get(k, 0), c) for k, c in pool.commonest if c * min(n / known, 1) >= 5
        ]
        rest = n - sum(now for now, _ in pairs), known - sum(usual for _, usual in pairs)
        moved = sum(abs(now / n - usual / known) for now, usual in (*pairs, rest)) / 2
        if rest[1] * min(n / known, 1) >= 5:
            pairs.append(rest)
        if len(pairs) < 2:
            return Reading(moved, 0, 1)
        score = sum((a * known - b * n) ** 2 / (a + b) for a, b in pairs) / (n * known)
        return Reading(moved, 0, float(scipy.special.chdtrc(len(pairs), score)))

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        pool = past.pool
        both = {
            k: (batch.counts.get(k, 0) / batch.n_values, c / pool.n_values)
            for k, c in pool.commonest
        }
        key = max(both, key=lambda key: abs(both[key][0] - both[key][1]))
        now, usual = map(percent, both[key])
        return (
            f"{percent(reading.observed)} of its values have moved between categories: "
            f"{past.name(key, batch) or 'one'} is {now}, against {usual} in the history"
        )

    def limit_in_words(self, limit: float) -> str:
        return f"{percent(limit)} moved"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return shares(batch, past)
