"""Judging by the few figures that plans and gates of format version 1 hold for each column.

They have no batches to learn from, so these tests allow for chance alone, as they did then.
"""

import math
import numbers
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Column, Kind
from prepchecks.gate.limits import Chance
from prepchecks.gate.pictures import beside_history
from prepchecks.gate.verdicts import Difference, Settings
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.wording import number, percent

_SAMPLE_ROWS, _COMMON_ROWS, _MARGIN = 2500, 5, 0.02


class Baseline(NamedTuple):
    """One column in training.

    Attributes:
        n_sampled: The values that the remaining fields describe.
        n_top: How often the commonest value occurs.
        n_second: How often the next one does.
        top_key: A checksum of the commonest value, unless that is rare or shares its place.
        low: The 1st percentile of a numeric column.
        high: The 99th percentile.
        n_outside: The values outside those two.
    """

    n_rows: int
    n_missing: int
    n_sampled: int = 0
    n_top: int = 0
    n_second: int = 0
    top_key: int | None = None
    low: float | None = None
    high: float | None = None
    n_outside: int = 0

    def checked(self) -> Baseline:
        """Itself, if it can describe a column; else raise `ValueError`."""
        sound = (
            all(type(count) is int and 0 <= count < 2**53 for count in (*self[:5], self.n_outside))
            and self.n_rows >= max(self.n_missing, self.n_sampled, 1)
            and self.n_sampled >= max(self.n_top, self.n_outside)
            and self.n_top >= self.n_second
            and bool(self.n_top) == bool(self.n_sampled)
        )
        if self.low is not None or self.high is not None:
            sound = sound and -math.inf < self.low <= self.high < math.inf  # type: ignore[operator]
        if not sound:
            raise ValueError(f"the training statistics {tuple(self)} contradict each other")
        return self


type Baselines = Mapping[Label, tuple[Kind, Baseline]]


def read_baselines(entries: list[list[object]]) -> Baselines:
    """From a list that gives each column's label, its kind and its figures."""
    return {c: (Kind(kind), Baseline(*rest).checked()) for c, kind, *rest in entries}  # type: ignore[arg-type]


def differences(
    profile: Profile, columns: Baselines, false_alarm: float, settings: Settings
) -> Iterator[Difference]:
    """Each share that has risen beyond the margin and beyond chance."""
    tests = list(_tests(profile, columns))
    for label, test, topic, what, chance, spare in tests:
        share, usual = chance.hits / chance.n, chance.known_hits / chance.known
        chosen = settings.margin(label, test)
        limit = usual + (_MARGIN if chosen is None else chosen)
        if not settings.runs(label, test) or share <= limit + 1e-12:
            continue
        p_value = chance._replace(known_hits=chance.known_hits + spare).p_value()
        if p_value * len(tests) <= false_alarm:
            text = f"{percent(share)} {what} ({chance.hits:,} of {chance.n:,}), against "
            text += f"{percent(usual)} in training"
            picture = beside_history(f"Share of the cells that {what}", share, usual)
            yield Difference(
                test, label, "failed", topic, text, picture, share, usual, limit, p_value
            )


def _tests(
    profile: Profile, columns: Baselines
) -> Iterator[tuple[Label, str, str, str, Chance, int]]:
    gaps, sample = profile.missing(columns), profile.sample(list(columns), _SAMPLE_ROWS).columns
    ranges = {
        label: (known.low, known.high)
        for label, (_, known) in columns.items()
        if known.low is not None and known.high is not None and profile.kind(label).numeric
    }
    outliers = profile.outliers(ranges)
    for label, (kind, known) in columns.items():
        chance = Chance(gaps[label], profile.n_rows, known.n_missing, known.n_rows)
        yield label, "missing", "More missing values than usual", "are missing", chance, 0
        n, n_top, key = _commonest(sample[label], kind)
        if not n or not known.n_sampled:
            continue
        if label in ranges:
            what = "lie outside [{}, {}]".format(*map(number, ranges[label]))
            chance = Chance(
                outliers[label].n, chance.n - gaps[label], known.n_outside, known.n_sampled
            )
            # The range was fitted to the training sample, so allow for one more value outside.
            yield label, "range", "Values outside the usual range", what, chance, 1
        other = known.top_key is not None and key not in (None, known.top_key)
        usual = known.n_second if other else known.n_top
        rivals = max((known.n_sampled - known.n_top * other) / max(usual, 1), 1)
        chance = Chance(n_top, n, usual, known.n_sampled, rivals)
        yield label, "commonest", "Stuck on one value", "are one value", chance, 0


def _commonest(column: Column, trained_as: Kind) -> tuple[int, int, int | None]:
    """The number of values, how often the commonest occurs, and its checksum if it stands out."""
    if column.kind is Kind.NESTED:
        return 0, 0, None
    as_numbers = column.kind.numeric and (column.kind, trained_as) != (Kind.DECIMAL, Kind.OTHER)
    codes, values = column.codes()
    counts = Counter(dict(enumerate(np.bincount(codes[codes >= 0]).tolist())))
    (at, top), (_, second), *_ = *counts.most_common(2), (0, 0), (0, 0)
    if top == second or top < min(counts.total(), _COMMON_ROWS):
        return counts.total(), top, None
    value = values[at]
    text = repr(float(value) + 0.0) if as_numbers or isinstance(value, numbers.Real) else str(value)
    return counts.total(), top, zlib.crc32(text.encode(errors="replace"))
