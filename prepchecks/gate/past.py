"""One column's history, made ready to judge by, and what a test of a column is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property
from statistics import median
from typing import ClassVar

from prepchecks.gate.cells import Form
from prepchecks.gate.history import Batch, ColumnHistory, Origin, is_common, may_show
from prepchecks.gate.limits import WARNING_SHARE, Reading
from prepchecks.gate.pools import Pool
from prepchecks.gate.roles import Role, drifts, role_of
from prepchecks.gate.sketches import Sketch
from prepchecks.labels import Label
from prepchecks.rules.pictures import Picture
from prepchecks.stats.identifiers import named_like_a_code
from prepchecks.wording import number

_FOLDS = 4


class Past:
    """What is usual for a column, and how its past batches differed from that."""

    def __init__(self, label: Label, column: ColumnHistory, batches: Sequence[Batch]) -> None:
        self.label, self.column, self.form = label, column, column.form
        had = [
            (b.origin, s) for b, s in zip(batches, column.sketches, strict=True) if s and s.n_rows
        ]
        self.pool = Pool([found for _, found in had])
        self.given = [found for origin, found in had if origin is Origin.GIVEN]
        alone = [found for origin, found in had if origin is not Origin.POOLED]
        # A sliver of a batch, as at the start of a table, shows chance and not nature.
        least = median(found.n_rows for found in alone) / 4 if alone else 0
        self.batches = [found for found in alone if found.n_rows >= least]
        is_key = column.identifies and self.pool.n_values
        self.role = Role.KEY if is_key else role_of(label, self.form, self.pool, self.batches)
        self._readings: dict[ColumnTest, list[Reading]] = {}

    @cached_property
    def _held_out(self) -> list[tuple[Sketch, Pool]]:
        """Each past batch with the rest of the history.

        Its neighbours are left out too, since they are more like it than a later batch will be.
        """
        size, pairs = max(-(-len(self.batches) // _FOLDS), 1), []
        for start in range(0, len(self.batches), size):
            fold = self.batches[start : start + size]
            others = Pool([found for found in self.pool.sketches if found not in fold])
            pairs += [(found, others) for found in fold if others.n_values]
        return pairs

    @cached_property
    def decimals(self) -> tuple[int | None, int]:
        """The fewest decimals that a varied past batch mostly needed, and the most that any did."""
        varied = [found.decimals[0] for found in self.pool.sketches if found.n_distinct >= 8]
        return min(varied, default=None), max(found.decimals[1] for found in self.pool.sketches)

    @cached_property
    def drifts(self) -> bool:
        """Whether the level may go on to where the history has not been."""
        return self.role is Role.WANDERING or drifts(self.pool, self.batches)

    def readings(self, test: ColumnTest) -> list[Reading]:
        """What the test reads in each past batch."""
        if test not in self._readings:
            found = (test.read(batch, others, self) for batch, others in self._held_out)
            self._readings[test] = [reading for reading in found if reading]
        return self._readings[test]

    def name(self, key: float, batch: Sketch) -> str | None:
        """A value as a message may show it; `None` if it is too rare to be shown."""
        if named_like_a_code(self.label):
            return None
        if key in self.column.names:
            return repr(self.column.names[key])
        count = 0 if self.role is Role.KEY else batch.counts.get(key, 0)
        if self.form is Form.TEXT:
            text = batch.texts.get(key, "")
            return repr(text) if may_show(text, count, batch.n_values) else None
        usual = is_common(self.pool.counts[key], self.pool.n_values)
        return number(key) if usual or is_common(count, batch.n_values) else None


class ColumnTest(ABC):
    """One way in which a column of a batch can differ from its history."""

    name: ClassVar[str]
    """The findings' name, less `batch_`. Several tests may share one."""
    topic: ClassVar[str]
    forms: ClassVar[Collection[Form]]
    roles: ClassVar[Collection[Role]]
    margin: ClassVar[float]
    """The least excess, beyond what past batches showed, that is breakage."""
    warns_only: ClassVar[Collection[Role]] = (Role.CONSTANT,)
    warning_share: ClassVar[float] = WARNING_SHARE
    tail: ClassVar[float] = 1.5
    """How many times the greatest excess of a past batch may still be nature."""
    two_sided: ClassVar[bool] = False

    @abstractmethod
    def read(self, batch: Sketch, pool: Pool, past: Past) -> Reading | None:
        """Measure a batch against the pool; `None` if there is nothing to measure."""

    @abstractmethod
    def statement(self, reading: Reading, batch: Sketch, past: Past) -> str:
        """The reading in words."""

    @abstractmethod
    def picture(self, reading: Reading, batch: Sketch, past: Past) -> Picture | None:
        """The batch beside its history."""

    def margin_for(self, past: Past, chosen: float | None) -> float:
        """The margin on this column, on the scale of the readings."""
        return self.margin if chosen is None else chosen

    def excesses(self, reading: Reading, past: Past) -> list[float]:
        """How far each past batch went in the direction of this reading."""
        sign = -1 if reading.excess < 0 else 1
        return [sign * each.excess for each in past.readings(self)]

    def figures(self, reading: Reading, room: float) -> tuple[float, float, float]:
        """The observed figure, the usual one and the limit, as a finding gives them."""
        return reading.observed, reading.usual, reading.usual + room

    def limit_in_words(self, limit: float) -> str | None:
        """The limit of `figures` for the page, if the statement has a figure to hold it against."""
        return None

    def is_breakage(self, reading: Reading, batch: Sketch, past: Past) -> bool:
        """Whether a reading beyond the limit fails the batch, where it might only warn."""
        return past.role not in self.warns_only
