"""When a batch differs enough: by more than past batches did, and by more than chance allows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from prepchecks.gate.roles import FEWEST_BATCHES
from prepchecks.stats.significance import hypergeometric_tails

WARNING_SHARE = 1 / 8
"""The margin of a warning, as a share of the margin of a failure."""

_WITHOUT_BATCHES = 1.25


class Chance(NamedTuple):
    """`hits` of `n` in the batch, against `known_hits` of `known` in the history.

    Attributes:
        rivals: Where the batch itself chose what counts as a hit, how many choices it had.
    """

    hits: float
    n: int
    known_hits: float
    known: int
    rivals: float = 1

    def p_value(self) -> float:
        """Fisher's one-sided test, times the number of rivals."""
        hits, known_hits = int(self.hits), min(int(np.ceil(self.known_hits)), self.known)
        tail = hypergeometric_tails(hits, self.n + self.known, hits + known_hits, self.n)[1]
        return min(float(tail) * self.rivals, 1.0)


class Reading(NamedTuple):
    """What one test measured in one batch.

    Attributes:
        observed: The batch's figure, such as a share.
        usual: The same figure in the history.
        chance: What gives the probability of such a batch among the history's rows, or that itself.
        subject: What the test found the figure for, such as the value that is too common.
    """

    observed: float
    usual: float
    chance: Chance | float
    subject: Any = None

    @property
    def excess(self) -> float:
        """By how much the batch exceeds what is usual."""
        return self.observed - self.usual

    def p_value(self) -> float:
        """The probability that rows like those of the history give such a figure."""
        return self.chance.p_value() if isinstance(self.chance, Chance) else self.chance


def share_reading(
    hits: float, n: int, known_hits: float, known: int, subject: Any = None
) -> Reading:
    """The reading of a plain share."""
    return Reading(hits / n, known_hits / known, Chance(hits, n, known_hits, known), subject)


class Limits(NamedTuple):
    """The excess above which a batch gets a warning, and that above which it fails."""

    warning: float
    failure: float


def learn_limits(
    excesses: Sequence[float], margin: float, *, chosen: bool = False, tail: float = 1.5
) -> Limits:
    """The limits that follow from the excess of each past batch over the others.

    Nothing fails that the history has shown. The room beyond that grows with how much ordinary
    batches vary, which is read from the 90th percentile so that one incident does not widen it.

    Args:
        excesses: One for each past batch.
        margin: The least room.
        chosen: Whether the user chose the margin. If not, it is widened for a short history.
        tail: How many times the greatest excess may still be nature.
    """
    most = max([0.0, *excesses])
    if len(excesses) < FEWEST_BATCHES:
        room = margin if chosen else margin * _WITHOUT_BATCHES
        return Limits(most + margin * WARNING_SHARE, most + room)
    middle, high = np.quantile(excesses, [0.5, 0.9]).tolist()
    spread = high - middle
    warning = most + max(margin * WARNING_SHARE, spread / 2)
    rare = min(tail * most, most + (tail - 0.5) * margin)
    return Limits(warning, max(max(high, 0) + max(margin, 2 * spread), rare, warning))
