"""Tests of a numeric column: missing codes, units, far values, its distribution and precision."""

import math

import numpy as np

from prepchecks.gate.cells import Form
from prepchecks.gate.limits import Chance, Reading, share_reading
from prepchecks.gate.of_any_column import VARYING, ShareTest
from prepchecks.gate.past import ColumnTest, Past
from prepchecks.gate.pictures import beside_history, ranges
from prepchecks.gate.pools import Pool, distribution_of
from prepchecks.gate.roles import Role
from prepchecks.gate.sketches import LARGEST, MOST_POINTS, Sketch
from prepchecks.rules.pictures import Picture
from prepchecks.wording import number, percent, rounded

_NUMBERS = (Form.NUMBERS,)
_FAR = 4
"""A value is far if it lies this many times the width of the usual range beyond that range."""


def _fences(pool: Pool) -> tuple[float, float]:
    low, high = pool.span
    if pool.codes[0.0] > 0.01 * pool.n_values or low == high:
        low, high = min(low, 0), max(high, 0)
    return low - _FAR * (high - low), high + _FAR * (high - low)


def _ranges(batch: Sketch, past: Past) -> Picture:
    return ranges(distribution_of([batch]), past.pool.numbers, rounded)


class MissingCodes(ShareTest):
    """An infinity or a code such as -999 stands where the history had nothing like it."""

    name, topic = "codes", "Stand-ins for missing values"
    forms, margin, warns_only = _NUMBERS, 0.005, ()
    roles = tuple(role for role in Role if role is not Role.EMPTY)

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.n_values:
            return None
        code = max(
            (code for code in batch.codes if code and self._stands_out(code, batch, pool)),
            key=batch.codes.__getitem__,
            default=None,
        )
        if code is None:
            return Reading(0, 0, 1)
        hits, known = batch.codes[code], pool.codes[code]
        reading = share_reading(hits, batch.n_values, known, pool.n_values, code)
        # No long tail explains a long code that was never seen, so one cell of it is proof.
        certain = not known and (code <= -999 or code >= 9999)
        return reading._replace(chance=0.0) if certain else reading

    @staticmethod
    def _stands_out(code: float, batch: Sketch, pool: Pool) -> bool:
        """Whether the code lies far from the history, and is not just one of many such values."""
        if code < 0 and pool.n_negative == sum(n for c, n in pool.codes.items() if c < 0):
            return batch.codes[code] > batch.n_negative / 2
        if not pool.n_pointed:
            return False
        low, high = _fences(pool)
        far = float(np.mean((batch.points < low) | (batch.points > high)))
        return not low <= code <= high and batch.codes[code] > far * batch.n_pointed / 4

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        if abs(reading.subject) == LARGEST:
            return "are infinite"
        return f"are {number(int(reading.subject))}, which looks like a code for missing"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        code = "infinite" if abs(reading.subject) == LARGEST else int(reading.subject)
        caption = f"Share of the values that are {code}"
        return beside_history(caption, reading.observed, reading.usual, self.earlier(reading, past))


class Zeros(ShareTest):
    """Zeros have taken the place of values, as when something fills the missing ones."""

    name, topic = "codes", "More zeros than usual"
    forms, roles, margin = _NUMBERS, (*VARYING, Role.COUNTER, Role.KEY), 0.14

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.n_values or past.pool.codes[0.0] > 0.4 * past.pool.n_values:
            return None  # zero is this column's ordinary value
        return share_reading(
            batch.codes.get(0.0, 0), batch.n_values, pool.codes[0.0], pool.n_values
        )

    def margin_for(self, past: Past, chosen: float | None) -> float:
        usual = past.pool.codes[0.0] / past.pool.n_values
        return min(self.margin + usual, 0.3) if chosen is None else chosen

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return "are 0"


class Units(ColumnTest):
    """The small, the middling and the large values have all changed size by a like factor."""

    name, topic = "range", "The units may have changed"
    forms, roles, margin, two_sided = _NUMBERS, (*VARYING, Role.CONSTANT), math.log(1.7), True
    warning_share = 0.75  # a smaller change is better told as a shift

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not (len(batch.points) and pool.n_pointed):
            return None
        sizes = np.sort(np.abs(batch.points))
        own = [sizes.item(int(share * len(sizes))) for share in (0.1, 0.5, 0.9)]
        usual = pool.middle_sizes
        factors = [math.log(a / b) for a, b in zip(own, usual, strict=True)]
        # Weather stretches one tail. Other units move every part, so the least move counts.
        least = min(factors) if factors[1] > 0 else max(factors)
        if least * factors[1] <= 0:
            return Reading(0, 0, 1)
        if least > 0:
            hits, share = np.mean(sizes >= own[0]), 1 - float(pool.sizes.below(own[0]))
        else:
            hits, share = np.mean(sizes <= own[2]), float(pool.sizes.up_to(own[2]))
        n, known = batch.n_pointed, pool.n_pointed
        chance = Chance(float(hits) * n, n, (share + pool.coarseness) * known, known, rivals=2)
        return Reading(least, 0, chance, (own[1], usual[1]))

    def margin_for(self, past: Past, chosen: float | None) -> float:
        if chosen is not None:
            return math.log1p(chosen)
        return self.margin * (2.5 if past.drifts else 1)

    def is_breakage(self, reading: Reading, batch: Sketch, past: Past) -> bool:
        """Values of a size that the history knows well may be nature, short of a tenfold change."""
        now, usual = reading.subject
        low, high = past.pool.sizes.quantiles(0.05, 0.95)
        next_count = past.decimals[1] <= 0 and abs(now - usual) <= 2
        strange = abs(reading.observed) > math.log(10) or not (low <= now <= high or next_count)
        return strange and super().is_breakage(reading, batch, past)

    def figures(self, reading: Reading, room: float) -> tuple[float, float, float]:
        return math.exp(reading.observed), 1, math.exp(math.copysign(room, reading.observed))

    def limit_in_words(self, limit: float) -> str:
        return f"{max(limit, 1 / limit):.3g} times"

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        now, usual = reading.subject
        size = f"{rounded(float(f'{max(now / usual, usual / now):.2g}'))} times"
        return (
            f"its values are about {size} {'larger' if now > usual else 'smaller'} than usual: "
            f"the middle size is {rounded(now)}, against {rounded(usual)} in the history"
        )

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return _ranges(batch, past)


class FarValues(ShareTest):
    """Some values lie far from any that are usual."""

    name, topic = "range", "Values far outside the usual range"
    forms, roles, margin = _NUMBERS, VARYING, 0.06
    warns_only = (Role.WANDERING,)

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not (len(batch.points) and pool.n_pointed):
            return None
        low, high = _fences(pool)
        points, known = batch.points, pool.points
        if low <= points[0] and points[-1] <= high:
            return Reading(0, 0, 1)
        hits = np.mean((points < low) | (points > high)) * batch.n_pointed
        usual = float(known.below(low) + 1 - known.up_to(high)) * pool.n_pointed
        chance = Chance(
            hits, batch.n_values, usual + pool.coarseness * pool.n_values / 2, pool.n_values
        )
        return Reading(float(hits) / batch.n_values, max(usual, 0) / pool.n_values, chance)

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return f"about {percent(round(reading.observed, 2))} {self.what(reading, batch, past)}"

    def what(self, reading: Reading, batch: Sketch, past: Past) -> str:
        low, high = map(rounded, past.pool.numbers.quantiles(0.01, 0.99))
        return f"lie far outside the usual range, {low} to {high}"


def distance(batch: Sketch, pool: Pool) -> tuple[float, float]:
    """Kolmogorov's distance between the two, and the batch's mean rank in the pool, from 0 to 1."""
    own, usual = distribution_of([batch]), pool.numbers
    below, up_to = usual.below(own.values), usual.up_to(own.values)
    gap = max((own.up_to(own.values) - up_to).max(), (below - own.below(own.values)).max())
    return float(gap), float((below + up_to) @ own.weights) / 2


class Shifted(ColumnTest):
    """The numbers are distributed otherwise."""

    name, topic = "distribution", "The distribution has changed"
    forms, roles, margin = _NUMBERS, (Role.STEADY,), 0.6

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        if not batch.n_values:
            return None
        gap, rank = distance(batch, pool)
        n = 1 / (1 / batch.n_values + 1 / pool.n_values)
        coarse = pool.coarseness + batch.n_pointed / batch.n_values / (2 * len(batch.points) or 1)
        # The distance sees any change of shape, and the mean rank sees a small shift sooner.
        by_gap = 2 * math.exp(-2 * n * max(gap - coarse, 0) ** 2)
        by_rank = math.erfc(max(abs(rank - 0.5) - coarse / 2, 0) * math.sqrt(6 * n))
        return Reading(gap, 0, min(2 * by_gap, 2 * by_rank, 1), rank)

    def is_breakage(self, reading: Reading, batch: Sketch, past: Past) -> bool:
        """A column of mostly zeros counts events, such as rain, and those come in spells."""
        return past.pool.codes[0.0] < past.pool.n_values / 2

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        now, usual = (
            " to ".join(map(rounded, each.quantiles(0.25, 0.75)))
            for each in (distribution_of([batch]), past.pool.numbers)
        )
        way = "lower" if reading.subject < 0.47 else "higher" if reading.subject > 0.53 else ""
        earlier = [each.observed for each in past.readings(self)]
        most = f", and at most {max(earlier):.2f} for a past batch" if len(earlier) > 1 else ""
        return (
            f"its values are {way or 'spread otherwise'} than usual: the middle half is {now}, "
            f"against {usual} in the history (the distance is {reading.observed:.2f}{most})"
        )

    def limit_in_words(self, limit: float) -> str:
        return f"a distance of {limit:.2f}"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return _ranges(batch, past)


def _step(decimals: int) -> str:
    if decimals > 6:
        return "7 decimals or more"
    if decimals > 0:
        return f"{decimals} decimal{'s' * (decimals > 1)}"
    return f"multiples of {10**-decimals:,}" if decimals else "whole numbers"


class Rounded(ColumnTest):
    """The numbers have lost digits."""

    name, topic = "precision", "The values have lost precision"
    forms, roles, margin = _NUMBERS, VARYING, 0.0

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        usual = past.decimals[0]
        if usual is None or batch.n_distinct < 2 or batch.decimals[1] >= usual:
            return None
        # Three quarters of each past batch's distinct values needed more digits than any of these.
        return Reading(usual - batch.decimals[1], 0, 0.25 ** min(batch.n_distinct, 40))

    def excesses(self, reading: Reading, past: Past) -> list[float]:
        return []

    def margin_for(self, past: Past, chosen: float | None) -> float:
        return self.margin

    def is_breakage(self, reading: Reading, batch: Sketch, past: Past) -> bool:
        """Rounding matters once its step is a twentieth of the usual range."""
        low, high = past.pool.span
        return 10.0 ** -batch.decimals[1] > (high - low) / 20

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        usual = _step(batch.decimals[1] + int(reading.observed))
        return (
            f"its values are rounded to {_step(batch.decimals[1])}, against {usual} in the history"
        )

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        earlier = [found.n_distinct for found in past.batches or past.pool.sketches]
        usual = float(np.median(earlier))
        return beside_history("Distinct values", batch.n_distinct, usual, earlier, "{:,.0f}".format)


class Fractions(Rounded):
    """Counts or codes have become fractions."""

    topic = "Whole numbers have become fractions"

    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        n = min(batch.n_distinct, MOST_POINTS)
        if past.decimals[1] > 0 or batch.n_fractions <= n / 4:
            return None
        known = sum(min(found.n_distinct, MOST_POINTS) for found in pool.sketches)
        return Reading(1, 0, Chance(batch.n_fractions, n, 0, known))

    def is_breakage(self, reading: Reading, batch: Sketch, past: Past) -> bool:
        return True

    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        return "many of its values are fractions, and the history has only whole numbers"

    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        return _ranges(batch, past)
