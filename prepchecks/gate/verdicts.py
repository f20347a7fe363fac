"""What the gate finds, and the settings by which it fails a batch or warns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from prepchecks.gate.limits import Limits
from prepchecks.labels import Label
from prepchecks.rules.findings import Status
from prepchecks.rules.pictures import Picture

_WARNINGS_PER_FAILURE = 5


class Difference(NamedTuple):
    """One way in which a batch differs from its history; `column` is `None` for its rows."""

    test: str
    column: Label
    status: Status
    topic: str
    statement: str
    picture: Picture | None = None
    observed: float | None = None
    expected: float | None = None
    limit: float | None = None
    p_value: float | None = None
    limit_in_words: str | None = None


@dataclass(frozen=True)
class Settings:
    """How strict a gate is.

    Attributes:
        alpha: The p-value at or under which one test may fail a batch.
        margins: By column and test, where `None` stands for any.
        skipped: The tests that are switched off, likewise.
    """

    alpha: float
    margins: Mapping[tuple[Label, str | None], float]
    skipped: Collection[tuple[Label, str | None]]

    def runs(self, column: Label, test: str) -> bool:
        """Whether the test is switched on."""
        off = self.skipped
        return not off or not (
            (column, test) in off or (None, test) in off or (column, None) in off
        )

    def margin(self, column: Label, test: str) -> float | None:
        """The margin that the user chose, the most specific first."""
        if not self.margins:
            return None
        keys = (column, test), (column, None), (None, test), (None, None)
        return next((self.margins[key] for key in keys if key in self.margins), None)

    def could_matter(self, p_value: float) -> bool:
        """Whether a difference is unlikely enough for a warning."""
        return p_value <= self.alpha * _WARNINGS_PER_FAILURE

    def status(self, excess: float, limits: Limits, p_value: float) -> Status | None:
        """Whether a difference fails the batch, warns, or is not worth a word."""
        if excess > limits.failure and p_value <= self.alpha:
            return "failed"
        return "warned" if excess > limits.warning and self.could_matter(p_value) else None
