"""Finding two columns that have changed places."""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import islice

import numpy as np

from prepchecks.gate.cells import Form
from prepchecks.gate.of_numbers import distance
from prepchecks.gate.past import Past
from prepchecks.gate.pictures import ranges, shares
from prepchecks.gate.pools import distribution_of
from prepchecks.gate.roles import Role
from prepchecks.gate.sketches import Sketch
from prepchecks.gate.verdicts import Difference, Settings
from prepchecks.labels import Label, show
from prepchecks.wording import rounded

_MOST_COLUMNS, _FEWEST_BATCHES = 100, 12

type _Pair = tuple[Label, Label]


class Swaps:
    """The columns of a history that could be taken for one another."""

    def __init__(self, columns: Mapping[Label, Past]) -> None:
        self.columns = {
            label: past
            for label, past in columns.items()
            if past.role in (Role.STEADY, Role.WANDERING) and past.form in (Form.NUMBERS, Form.TEXT)
        }

    def among(
        self, sketches: Mapping[Label, Sketch], odd: Collection[Label], settings: Settings
    ) -> dict[Label, Difference]:
        """The swapped columns of a batch. `odd` are those that differ from their history."""
        usable = {
            label: found
            for label, found in sketches.items()
            if label in self.columns and found.n_values and settings.runs(label, "swapped")
        }
        swapped: dict[Label, Difference] = {}
        for a, b in (*self._exchanged(usable, odd), *self._reversed(usable, settings.alpha)):
            if a not in swapped and b not in swapped:
                swapped |= {x: self._difference(x, y, usable[x]) for x, y in ((a, b), (b, a))}
        return swapped

    def _difference(self, label: Label, other: Label, batch: Sketch) -> Difference:
        past = self.columns[label]
        if past.form is Form.TEXT:
            picture = shares(batch, past)
        else:
            picture = ranges(distribution_of([batch]), past.pool.numbers, rounded)
        text = f"its values look like those of {show(other)}, and the other way round"
        return Difference("swapped", label, "failed", "Two columns are swapped", text, picture)

    def _exchanged(self, sketches: Mapping[Label, Sketch], odd: Collection[Label]) -> list[_Pair]:
        """Pairs that each fit the other's history far better than their own, the best first."""
        fits = []
        for a in islice((label for label in odd if label in sketches), _MOST_COLUMNS // 5):
            own = _distance(sketches[a], self.columns[a])
            others = dict.fromkeys(c for c in (*odd, *sketches) if c in sketches and c != a)
            for b in islice(others, _MOST_COLUMNS if own > 0.3 else 0):
                if self.columns[a].form is not self.columns[b].form:
                    continue
                if (there := _distance(sketches[a], self.columns[b])) < own / 2:
                    back = _distance(sketches[b], self.columns[a])
                    if max(2 * back, 0.3) < _distance(sketches[b], self.columns[b]):
                        fits.append((there + back, (a, b)))
        return [pair for _, pair in sorted(fits, key=lambda fit: fit[0])]

    @cached_property
    def _ordered(self) -> list[tuple[Label, Label, float, float]]:
        """Columns that move together, one always above the other, and the range of their gap.

        The seasons can hide a swap of such columns, as of a temperature and its dew point.
        """
        medians = {
            label: [found.middle for found in past.batches]
            for label, past in islice(self.columns.items(), _MOST_COLUMNS)
            if past.form is Form.NUMBERS and all(len(found.points) for found in past.batches)
        }
        most = max(map(len, medians.values()), default=0)
        labels = [c for c, each in medians.items() if len(each) == most and np.ptp(each or [0])]
        if most < _FEWEST_BATCHES or len(labels) < 2:
            return []
        levels = np.array([medians[label] for label in labels])
        gaps = levels[:, None] - levels[None]
        least, widest = gaps.min(axis=2), gaps.max(axis=2)
        pairs = np.argwhere((least > 0) & (np.corrcoef(levels) > 0.7))
        return [(labels[a], labels[b], least[a, b], widest[a, b]) for a, b in pairs]

    def _reversed(self, sketches: Mapping[Label, Sketch], alpha: float) -> Iterator[_Pair]:
        """The ordered pairs whose usual gap now points the other way."""
        for a, b, least, widest in self._ordered:
            above, below = sketches.get(a), sketches.get(b)
            if not (above and below and len(above.points) and len(below.points)):
                continue
            if least <= below.middle - above.middle <= 2 * widest:
                now, other = distribution_of([above]), distribution_of([below])
                apart = (now.up_to(now.values) - other.up_to(now.values)).max()
                if math.exp(-min(above.n_values, below.n_values) * apart**2) <= alpha:
                    yield a, b


def _distance(batch: Sketch, past: Past) -> float:
    """From 0 for a batch that is like this history, to 1 for one that has nothing in common."""
    pool = past.pool
    if past.form is Form.NUMBERS:
        return distance(batch, pool)[0]
    n, known = batch.n_values, pool.n_values
    return 1 - sum(min(count / n, pool.counts[key] / known) for key, count in batch.counts.items())
