"""Numbers that are not measurements: codes for a missing value, and slips of the decimal point.

Both tests ask for evidence that a careful analyst would accept, because a cell that fails one is
blanked. A value that is only unusual is a suspect at most.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column
from prepchecks.stats.base import Statistic

_GLANCE_ROWS = 256
LEAST_VALUES = 20
SLIP = 80
"""A slip of two decimal places is a factor of 100, and this allows for the values' own spread."""
_TAIL_SHARE = 0.05
_UNLIKELY = 12  # a jump that a column's own tail explains once in e**12 times


class Reach(NamedTuple):
    """How far a column's values go.

    Attributes:
        least: The least finite value, and `most` the greatest.
        small: The size of its smaller nonzero values, from a few rows; 0 if those do not tell.
        large: The size of its larger values, from the same rows.
        infinite: Whether it holds an infinity.
    """

    least: float = math.inf
    most: float = -math.inf
    small: float = math.inf
    large: float = math.inf
    infinite: bool = False

    @property
    def may_have_far_values(self) -> bool:
        """Whether `find_far_values` could find any. This asks for well under what that does."""
        size = max(-self.least, self.most)
        if size >= SLIP * self.small:
            return True
        return size >= 2 * self.large and size / self.large >= (self.large / self.small) ** 2.5


@dataclass(frozen=True)
class ColumnReach(Statistic[Reach, Reach]):
    """The `Reach` of a numeric column: a cheap look that clears most columns of suspicion."""

    def summarise(self, column: Column) -> Reach:
        values = column.floats()
        least, most = (end.reduce(values, initial=np.nan) for end in (np.fmin, np.fmax))
        if infinite := bool(math.isinf(least) or math.isinf(most)):
            values = values[np.isfinite(values)]
            least, most = (end.reduce(values, initial=np.nan) for end in (np.fmin, np.fmax))
        if math.isnan(least):
            return Reach(infinite=infinite)
        sizes = np.abs(values[:: max(1, len(values) // _GLANCE_ROWS)])
        sizes = np.sort(sizes[sizes > 0])
        places = [len(sizes) // 3, len(sizes) * 9 // 10]
        small, large = sizes[places].tolist() if len(sizes) >= 12 else (0, 0)
        return Reach(float(least), float(most), small, large, infinite)

    def merge(self, first: Reach, second: Reach) -> Reach:
        least, most = min(first.least, second.least), max(first.most, second.most)
        small, large = min(first.small, second.small), min(first.large, second.large)
        return Reach(least, most, small, large, first.infinite or second.infinite)


class Codes(NamedTuple):
    """The codes that a column holds for certain, and those that only look like one."""

    certain: tuple[float, ...] = ()
    suspected: tuple[float, ...] = ()


def find_codes(ordered: Array, candidates: Collection[float]) -> Codes:
    """The candidates that stand apart at either end of these sorted, finite values."""
    low = _run_of_codes(ordered, candidates, -1)
    high = _run_of_codes(ordered[::-1], candidates, 1)
    certain, suspected = [], []
    for side, codes, other_end in ((-1, low, high), (1, high, low)):
        rest = ordered[~np.isin(ordered, other_end[:1])] if other_end != codes else ordered
        # From the inside out: beyond a code, every further candidate is one too.
        for at in reversed(range(len(codes))):
            others = rest[~np.isin(rest, codes[: at + 1])]
            count = int(np.count_nonzero(ordered == codes[at]))
            strength = _strength(codes[at], count, others, side)
            if strength == 2:
                certain += codes[: at + 1]
                break
            if strength:
                suspected.append(codes[at])
    return Codes(tuple(sorted(certain)), tuple(sorted(set(suspected) - set(certain))))


def _run_of_codes(from_end: Array, candidates: Collection[float], side: int) -> list[float]:
    """The candidates with which the values start, as long as they have the sign of that end."""
    firsts = from_end[np.append(True, from_end[1:] != from_end[:-1])][: len(candidates)]
    run: list[float] = []
    for value in firsts.tolist():
        if value not in candidates or value * side < 0:
            break
        run.append(value)
    return run


def _strength(code: float, count: int, others: Array, side: int) -> int:
    """2 if the code is certain, 1 if it is suspect, and 0 if it may well be a measurement."""
    if len(others) < 5 or others[0] == others[-1]:
        return 0
    if side < 0 <= others[0]:  # negative where nothing else is
        return 2 if count > 1 or code <= -99 else 1
    nearest = others[-1] if side > 0 else others[0]
    gap, extent = abs(code - nearest), others[-1] - others[0]
    if abs(code) < 1.5 * abs(nearest):  # as the year 99 after 92 and 95
        return 0
    last_digits = np.rint(np.abs(others) * 10 ** len(f"{code:g}".partition(".")[2])) % 10
    if side > 0 and np.mean(last_digits == 9) >= 0.5:  # as the price 99.99 after 19.99 and 29.99
        return 0
    usual = float(np.ptp(np.quantile(others, [0.025, 0.975])))
    long_tail = abs(nearest - np.median(others)) > 2 * usual
    # A long tail may end in a ceiling such as 99999, which says that the value is large.
    # Nobody uses a negative ceiling, so there the usual range is the measure.
    least_gap = 2 * usual if side < 0 else extent * (1 + long_tail)
    if gap >= min(max(least_gap, extent / 2), 2 * extent):
        return 2 if count > 1 else 1
    return int(count > 2 and gap >= extent / 2)


class FarValues(NamedTuple):
    """The values whose size is above `fence`, about `factor` times the column's typical size.

    They are `certain` errors, or else only suspect.
    """

    fence: float
    factor: float
    certain: bool


def find_far_values(values: Array) -> FarValues | None:
    """The far values among these finite ones, which are in the order of their rows.

    Errors fall anywhere. Far values that follow one another, as in a price index that takes off,
    are only suspect.
    """
    found = _beyond_a_jump(values)
    if found is None or not found.certain:
        return found
    sizes = np.abs(values)
    far = sizes > found.fence
    large = np.pad(sizes >= np.sort(sizes)[-int(far.sum()) - 1], 1)
    beside_another = (large[:-2] | large[2:])[far]
    return found._replace(certain=bool(beside_another.mean() <= 0.5))


def _beyond_a_jump(values: Array) -> FarValues | None:
    """The values that stand apart from the rest by a jump that their tail does not explain.

    In a tail that follows a power law, the jump below the k-th largest logarithm is exponential,
    with the tail's scale over k as its mean. The scale is Hill's estimate from below the jump.
    """
    sizes = np.sort(np.abs(values[values != 0]))[::-1]
    if len(sizes) < LEAST_VALUES:
        return None
    logs = np.log(sizes)
    typical = float(np.median(logs))
    counts = np.arange(1, max(int(len(logs) * _TAIL_SHARE), 2) + 1)
    jumps, factors = logs[counts - 1] - logs[counts], logs[counts // 2] - typical
    window, sums = max(len(logs) // 10, 8), np.append(0, logs.cumsum())
    scales = (sums[counts + window] - sums[counts]) / window - logs[counts + window]
    surprise = counts * jumps / np.maximum(scales, 0.1)
    # A few slips by a thousand can come close to a long tail. Any others need a clear jump.
    few_and_far = (factors >= math.log(400)) & (counts <= len(logs) * _TAIL_SHARE / 2)
    apart = jumps >= np.log(np.where(few_and_far, 2, 5))
    apart &= (factors >= math.log(SLIP)) & (logs[counts - 1] - typical >= math.log(SLIP / 2))
    apart &= logs[counts // 2] - logs[counts] >= math.log(8)
    certain = [k for k in counts[apart & (surprise >= _UNLIKELY)] if _spread_like_the_rest(logs, k)]
    if not certain and (padded := _padded_with_zeros(sizes, math.exp(typical))):
        return padded
    # In a column of narrow range, a slip by ten is suspect too. A true extreme can look the same.
    body = logs[len(logs) // 10] - typical
    lone = (jumps >= max(math.log(3), 6 * body)) & (surprise >= _UNLIKELY)
    found = certain or counts[lone | (apart & (surprise >= _UNLIKELY / 2))].tolist()
    if not found:
        return None
    # The lowest clear jump parts the errors from the rest. Of narrow ones, trust only the best.
    clear = [k for k in found if jumps[k - 1] >= math.log(5)]
    count = int(max([*clear, max(found, key=lambda k: surprise[k - 1])]))
    fence = _fence_between(math.exp(logs[count]), math.exp(logs[count - 1]))
    return FarValues(fence, math.exp(min(factors[count - 1], 700)), bool(certain))


def _padded_with_zeros(sizes: Array, typical: float) -> FarValues | None:
    """Slips by a thousand that overlap a long tail. Their last three digits are always zeros.

    `sizes` fall. The largest must all end so, where hardly any of those just below them do.
    """
    top = sizes[: int(len(sizes) * _TAIL_SHARE) + LEAST_VALUES]
    for decimals in range(7):
        if _multiples(top, 10.0**-decimals).all():
            break
    else:
        return None
    padded = _multiples(top, 10.0 ** (3 - decimals))
    count = int(padded.argmin())
    if count < 3 or (max(float(padded[count:].mean()), 0.01)) ** count > math.exp(-_UNLIKELY):
        return None
    fence, factor = float(f"{10 * top[count]:.1g}"), float(top[count // 2] / typical)
    return FarValues(fence, factor, True) if factor >= 400 and top[1] > fence else None


def _multiples(values: Array, unit: float) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        units = values / unit
        return np.asarray((np.abs(units - np.rint(units)) < 1e-4) & (units < 1e11))


def _spread_like_the_rest(logs: Array, count: int) -> bool:
    """Slips come from all over the column. A tight cluster is a real group, such as one city."""
    far, rest = (np.ptp(np.quantile(part, [0.1, 0.9])) for part in (logs[:count], logs[count:]))
    return bool(count < 5 or far >= rest / 5)


def _fence_between(kept: float, far: float) -> float:
    """A round number that shows neither cell, and leaves room for larger true values later."""
    fence = min(max(math.sqrt(kept) * math.sqrt(far), 10 * kept), 0.99 * far)
    step = 10.0 ** (math.floor(math.log10(fence)) - 1)
    return float(f"{math.floor(fence / step) * step:.2g}")
