"""The evidence and the wording of the rules that hold values within bounds."""

import math
from dataclasses import dataclass
from typing import Any

from prepchecks.labels import counted
from prepchecks.rules.bounds.limits import span
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import bounded, bounds_in_words
from prepchecks.wording import beside_limit, percent

HEAVY_TAIL = "that is a heavy tail, left as it is (a log transform may help)"
"""The remedy for a column with so many values outside that they are not taken for errors."""


@dataclass(frozen=True, kw_only=True)
class _Outside(Evidence):
    """What numbers and times have in common.

    Attributes:
        judged_by: The bounds that the values were compared with.
        widened_to: Wider bounds for new data, if the column passes with some values outside.
    """

    n_values: Unlisted[int]
    judged_by: Unlisted[tuple[Any, Any]]
    widened_to: Unlisted[tuple[Any, Any] | None]

    def _statement(self, n_outside: int, finding: Finding) -> str:
        measured, allowed = beside_limit(finding.observed, finding.limit, percent)
        text = (
            f"{n_outside:,} of {self.n_values:,} values ({measured}) "
            f"outside {span(*self.judged_by)}"
        )
        if finding.limit:
            text += f", limit {allowed}"
        if self.widened_to and finding.repair:
            text += f"; new data is held to {span(*self.widened_to)}"
        return text


@dataclass(frozen=True)
class TimesOutside(_Outside):
    """How many of a column's dates, times or durations lie outside its bounds."""

    earliest: Any
    latest: Any
    n_outside: int
    examples: tuple[tuple[Any, Any], ...]

    def statement(self, finding: Finding) -> str:
        return self._statement(self.n_outside, finding)


@dataclass(frozen=True)
class NumbersOutside(_Outside):
    """How many of a column's numbers lie outside its bounds.

    Attributes:
        least: The smallest finite value. It and `most` are single cells, which plans leave out.
        learned: Whether the bounds come from the data, and not from the user.
    """

    low: float
    high: float
    n_outliers: int
    examples: tuple[tuple[Any, Any], ...]
    least: float
    most: float
    learned: Unlisted[bool]
    heavy_tail: bool | None = None

    def statement(self, finding: Finding) -> str:
        return self._statement(self.n_outliers, finding)

    def explain(self, finding: Finding) -> Explanation:
        n = self.n_outliers
        sentence = (
            f"{counted(n, 'value')} ({percent(finding.observed)}) {'lies' if n == 1 else 'lie'} "
            f"outside its {'usual' if self.learned else 'allowed'} range, {self._range()}."
        )
        if finding.limit:
            _, allowed = beside_limit(finding.observed, finding.limit, percent)
            sentence += f" At most {allowed} may do so."
        if self.heavy_tail:
            sentence += (
                " So many point to a long tail rather than to errors; a log transform may help."
            )
        repaired = finding.repair is not None
        return Explanation(
            sentence, bounded(self.low, self.high, self.least, self.most, n, repaired=repaired)
        )

    def _range(self) -> str:
        """The range in words, without a bound that no value crosses, such as a negative price."""
        low, high = bounds_in_words(self.low, self.high)
        below, above = self.least < self.low, self.most > self.high
        if math.isinf(self.low) or (above and not below):
            return f"which ends at {high}"
        if math.isinf(self.high) or (below and not above):
            return f"which starts at {low}"
        return f"{low} to {high}"
