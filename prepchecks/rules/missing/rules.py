"""Rules on how much of a column is missing, and in which classes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from prepchecks.engines.base import Array
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.missing.evidence import Balance, ClassGaps, MissingShare, Use, rate_elsewhere
from prepchecks.rules.missing.repairs import REPAIRS, flagging_or_filling
from prepchecks.rules.targets import TargetRule, announce_class_gaps, labelled, read_target
from prepchecks.stats.association import target_groups, what_informs
from prepchecks.stats.significance import class_p_values, holm, most_uneven_class

_CHANCE = 0.05


@dataclass(frozen=True)
class MaxNanShare(Rule):
    """Fail a column whose missing share is above `limit`; the fix drops it.

    `action="flag"` adds a column that marks the gaps instead, and `action="fill"` hides them.

    Attributes:
        if_useless: Fail it only if neither its values nor its gaps say anything about the target.
            Any other column over the limit gets a warning, as do all where there is no target.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, None, None, None], "b": [1, 2, 3, None]})
    >>> prep.fix(table, prep.build_schema(prep.max_nan_share(0.35))).plan.dropped
    {'a': 'max_nan_share'}
    """

    name = "max_nan_share"
    actions = REPAIRS
    concern = Concern.MISSING
    topic = "Too often missing"
    reveals_values = False

    limit: float = 0.35
    if_useless: bool = field(default=False, kw_only=True)

    def check_parameters(self) -> None:
        self.require_number("limit", 0, 1)
        self.require_flag("if_useless")

    @flagging_or_filling
    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        n_rows = profile.n_rows
        n_missing = profile.missing(scope.columns)
        over = [label for label, gaps in n_missing.items() if self.limit < gaps / n_rows < 1]
        uses = self._uses(profile, over) if self.if_useless and over else {}
        for label, gaps in n_missing.items():
            # One correctly rounded division: a share that equals the limit compares equal to it.
            share = gaps / n_rows
            if scope.brief and share <= self.limit:
                continue
            evidence = MissingShare(gaps, n_rows, uses.get(label))
            finding = self.verdict(
                label, share > self.limit, evidence, observed=share, limit=self.limit
            )
            yield finding if evidence.use in (None, Use.NONE) else finding.as_warning()

    def _uses(self, profile: Profile, labels: list[Label]) -> dict[Label, Use]:
        """What each column says about the target, in the rows that have a label."""
        data = labelled(self, profile, labels)
        if isinstance(data, str):
            return dict.fromkeys(labels, Use.UNKNOWN)
        groups, n_rows = target_groups(data.y), data.part.n_rows

        def use(label: Label) -> Use:
            column = data.part.columns[label]
            if informs := what_informs(column, groups):
                return Use.GAPS if informs == "gaps" else Use.VALUES
            full_enough = n_rows < profile.n_rows and column.n_missing() / n_rows <= self.limit
            return Use.FULL_WHERE_LABELLED if full_enough else Use.NONE

        return dict(zip(labels, map(use, labels), strict=True))


@dataclass(frozen=True)
class NanClassBalance(TargetRule):
    """Fail a column whose gaps are spread unevenly over the target's classes; the fix drops it.

    It takes `action="flag"` and `action="fill"` too, as `max_nan_share` does.

    Attributes:
        target: The class column; by default the schema's.
        lower: The lowest ratio of two classes' missing rates, the larger class first.
        upper: The highest such ratio.
        min_share: Columns with at most this share missing pass.
        alpha: If given, a failure must also be significant at this level after Holm's correction.
        min_gap: A failure's highest and lowest rates must differ by at least this much.
        drop_gap: If given, a failure needs one class whose rate is this far from that of the rest,
            beyond chance. Any other uneven column gets a warning.
        optional: With no target or a continuous one, skip the rule instead of raising.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [None, None, 3, 4], "b": [None, 2, None, 4], "y": [0, 0, 1, 1]})
    >>> prep.fix(table, prep.build_schema(prep.nan_class_balance(), target="y")).plan.dropped
    {'a': 'nan_class_balance'}
    """

    name = "nan_class_balance"
    actions = REPAIRS
    concern = Concern.BIASED_GAPS
    topic = "Gaps depend on the class"

    target: Label = None
    lower: float = 0.7
    upper: float = 1.3
    min_share: float = 0.15
    alpha: float | None = None
    min_gap: float = 0
    drop_gap: float | None = field(default=None, kw_only=True)

    def check_parameters(self) -> None:
        self.require_number("lower", 0, 1)
        self.require_number("upper", 1)
        self.require_number("min_share", 0, 1)
        self.require_number("alpha", 0, 1, above=True, optional=True)
        self.require_number("min_gap", 0, 1)
        self.require_number("drop_gap", 0, 1, optional=True)

    def announce(self, profile: Profile, scope: Scope) -> Iterator[None]:
        return announce_class_gaps(self, profile, scope.columns)

    @flagging_or_filling
    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        classes = read_target(self, profile, numbers=False)
        if isinstance(classes, str):
            yield from self.skip_all(scope, classes)
            return
        gaps, sizes = profile.class_gaps(scope.columns, self.target, classes), classes.sizes
        missing = list(profile.missing(scope.columns).values())
        tested = np.array(missing) / profile.n_rows > self.min_share
        pairs = self._worst_pairs(gaps, sizes)
        suspect = tested & ((pairs[0] < self.lower) | (pairs[0] > self.upper))
        if scope.brief and not suspect.any():
            return
        p_values = class_p_values(gaps, np.array(sizes))
        significant = p_values <= (self.alpha or _CHANCE)
        if not scope.attached:
            significant[tested] = holm(p_values[tested], self.alpha or _CHANCE)
        names = [
            name if type(name) in (str, int, float, bool) else str(name) for name in classes.labels
        ]
        class_sizes = dict(zip(names, sizes, strict=True))
        n_unlabelled = profile.n_rows - sum(sizes)
        rows = zip(gaps.tolist(), *(array.tolist() for array in pairs), strict=True)
        for at, (counts, ratio, first, second, difference) in enumerate(rows):
            if scope.brief and not suspect[at]:
                continue
            balance = Balance.TOO_FEW_MISSING
            if tested[at]:
                balance = self._balance(ratio, difference, significant[at])
            uneven = self._uneven_class(counts, list(sizes)) if balance is Balance.UNEVEN else None
            evidence = ClassGaps(
                p_value=float(p_values[at]),
                class_gaps=dict(zip(names, counts, strict=True)),
                class_sizes=class_sizes,
                n_unlabelled=n_unlabelled,
                n_missing=missing[at],
                table_rows=profile.n_rows,
                balance=balance,
                worst_pair=(names[first], names[second]),
                uneven_class=None if uneven is None else names[uneven],
            )
            limit = self.lower if ratio < 1 else self.upper
            finding = self.verdict(
                scope.columns[at], balance.fails, evidence, observed=ratio, limit=limit
            )
            mild = balance.fails and not self._stark(gaps[at], np.array(sizes))
            yield finding.as_warning() if mild else finding

    def _stark(self, gaps: Array, sizes: Array) -> bool:
        """Whether a class is `drop_gap` from the rest, and large enough to be half that surely."""
        if self.drop_gap is None:
            return True
        rest = sizes.sum() - sizes
        apart = np.abs(gaps / sizes - (gaps.sum() - gaps) / rest)
        doubt = 1.5 * np.sqrt(1 / sizes + 1 / rest)  # three standard errors, at their largest
        return bool(((apart >= self.drop_gap) & (apart - doubt >= self.drop_gap / 2)).any())

    def _worst_pairs(self, gaps: Array, sizes: tuple[int, ...]) -> tuple[Array, ...]:
        """For each column: the worst ratio, its two classes, and the range of the rates."""
        size, columns = np.array(sizes, dtype=float), np.arange(len(gaps))
        rates = gaps / size
        ratio, excess = np.ones(len(gaps)), np.full(len(gaps), -np.inf)
        first, second, highest, lowest = np.zeros((4, len(gaps)), dtype=np.intp)
        for later in range(1, len(sizes)):
            for earlier in (highest, lowest):  # only the extremes so far can give the worst ratio
                above, below = gaps[columns, earlier] * size[later], gaps[:, later] * size[earlier]
                with np.errstate(all="ignore"):
                    candidate = np.where(above == below, 1.0, above / below)
                    out = np.fmax(candidate / self.upper, np.divide(self.lower, candidate))
                out += (candidate < self.lower) | (candidate > self.upper)
                worse = out > excess
                ratio[worse], excess[worse] = candidate[worse], out[worse]
                first[worse], second[worse] = earlier[worse], later
            highest[rates[:, later] > rates[columns, highest]] = later
            lowest[rates[:, later] < rates[columns, lowest]] = later
        apart = gaps[columns, highest] * size[lowest] - gaps[columns, lowest] * size[highest]
        return ratio, first, second, apart / (size[highest] * size[lowest])

    def _balance(self, ratio: float, difference: float, significant: bool) -> Balance:
        if self.lower <= ratio <= self.upper:
            return Balance.EVEN
        if difference < self.min_gap:
            return Balance.SMALL_DIFFERENCE
        if significant:
            return Balance.UNEVEN
        return Balance.UNEVEN_MAYBE_BY_CHANCE if self.alpha is None else Balance.NOT_SIGNIFICANT

    def _uneven_class(self, counts: list[int], sizes: list[int]) -> int | None:
        """Among three or more classes, the one that makes a failure significant.

        The worst ratio is no guide: it often belongs to a tiny class with no missing value.
        """
        if len(sizes) == 2:
            return None
        at = most_uneven_class(np.array(counts), np.array(sizes))
        rate, others = counts[at] / sizes[at], rate_elsewhere(counts, sizes, at)
        within_band = self.lower * others <= rate <= self.upper * others
        # Without `alpha` only the band fails a column, so a class within it is not the cause.
        return None if within_band and self.alpha is None else at
