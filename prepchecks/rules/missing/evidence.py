"""The evidence and the wording of the rules on missing values."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from prepchecks.labels import counted, show
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import Line, bars, gauge
from prepchecks.wording import beside_limit, percent

_CLASSES_SHOWN = 6


def _missing(share: str, n_missing: int, table_rows: int) -> str:
    return f"{share} missing ({n_missing:,} of {table_rows:,})"


class Use(Enum):
    """What a column with many missing values says about the target, as the end of a sentence."""

    NONE = "and neither its values nor its gaps say anything about the target"
    VALUES = "but its values say something about the target"
    GAPS = "but where it is missing says something about the target"
    FULL_WHERE_LABELLED = "but it is within the limit in the rows that have a label"
    UNKNOWN = "and without a target there is no telling whether it is of use"


@dataclass(frozen=True)
class MissingShare(Evidence):
    """How many of a column's values are missing."""

    n_missing: int
    table_rows: Unlisted[int]
    use: Unlisted[Use | None] = None

    @property
    def _ending(self) -> str:
        return "" if self.use is None else f", {self.use.value}"

    def statement(self, finding: Finding) -> str:
        measured, allowed = beside_limit(finding.observed, finding.limit, percent)
        return (
            f"{_missing(measured, self.n_missing, self.table_rows)}, limit {allowed}" + self._ending
        )

    def explain(self, finding: Finding) -> Explanation:
        measured, allowed = beside_limit(finding.observed, finding.limit, percent)
        return Explanation(
            f"It is missing in {measured} of the rows ({self.n_missing:,} of {self.table_rows:,}), "
            f"and at most {allowed} is allowed{self._ending}.",
            gauge("Share of rows", "Missing", finding.observed, finding.limit, percent),
        )


class Balance(Enum):
    """How a column's missing rates compare across the classes."""

    TOO_FEW_MISSING = "too few values are missing to judge"
    EVEN = "every ratio is within the limits"
    SMALL_DIFFERENCE = "the rates differ by less than `min_gap`"
    NOT_SIGNIFICANT = "the difference is not significant at `alpha`"
    UNEVEN_MAYBE_BY_CHANCE = "the difference is not significant, and no `alpha` asks for that"
    UNEVEN = "the difference is significant"

    @property
    def fails(self) -> bool:
        """Whether the column fails."""
        return self in (Balance.UNEVEN, Balance.UNEVEN_MAYBE_BY_CHANCE)


def rate_elsewhere(gaps: list[int], sizes: list[int], at: int) -> float:
    """The missing rate of all the classes but one."""
    return (sum(gaps) - gaps[at]) / (sum(sizes) - sizes[at])


@dataclass(frozen=True)
class ClassGaps(Evidence):
    """How many of a column's values are missing in each class.

    Attributes:
        worst_pair: The two classes whose ratio of missing rates is the observed one.
        uneven_class: Among three or more classes, the one that makes a failure significant.
    """

    p_value: float
    class_gaps: dict[Any, int]
    class_sizes: dict[Any, int]
    n_unlabelled: int
    n_missing: Unlisted[int]
    table_rows: Unlisted[int]
    balance: Unlisted[Balance]
    worst_pair: Unlisted[tuple[Any, Any]]
    uneven_class: Any = None

    def rate(self, name: Any) -> float:
        """The missing rate of one class."""
        return self.class_gaps[name] / self.class_sizes[name]

    def statement(self, finding: Finding) -> str:
        rule = finding.source
        share, least = beside_limit(self.n_missing / self.table_rows, rule.min_share, percent)
        text = _missing(share, self.n_missing, self.table_rows)
        if self.balance is Balance.TOO_FEW_MISSING:
            text += f", too little to judge (up to {least} passes)"
        else:
            text += f": {self._rates(finding)}"
        match self.balance:
            case Balance.SMALL_DIFFERENCE:
                text += f", but the rates are under {rule.min_gap * 100:g} points apart"
            case Balance.NOT_SIGNIFICANT:
                text += ", but that could be chance"
            case Balance.UNEVEN_MAYBE_BY_CHANCE:
                text += ", which could be chance (alpha=0.05 would keep it)"
        if self.n_unlabelled:
            text += f"; {counted(self.n_unlabelled, 'unlabelled row')} left out"
        return text

    def _rates(self, finding: Finding) -> str:
        """The rates of the uneven class and of the rest, or else those of the worst pair."""
        ratio, _ = beside_limit(finding.observed, finding.limit, _ratio)
        band = f"ratio {ratio}, limits {finding.source.lower:g} to {finding.source.upper:g}"
        chance = "p < 1e-300" if self.p_value < 1e-300 else f"p = {self.p_value:.2g}"
        if self.uneven_class is None:
            first, second = map(self._rate_in_words, self.worst_pair)
            return f"{first}, {second}, {band} ({chance})"
        return (
            f"{self._rate_in_words(self.uneven_class)}, {percent(self._rate_of_others())} of the "
            f"other classes ({chance}), worst {band}"
        )

    def _rate_in_words(self, name: Any) -> str:
        return f"{percent(self.rate(name))} of class {show(name)}"

    def _rate_of_others(self) -> float:
        at = list(self.class_sizes).index(self.uneven_class)
        return rate_elsewhere([*self.class_gaps.values()], [*self.class_sizes.values()], at)

    def explain(self, finding: Finding) -> Explanation:
        rule = finding.source
        target = show(rule.target)
        order = sorted(self.class_sizes, key=self.rate, reverse=True)
        if self.uneven_class is None:
            cited = order[0]
            contrast = f"{percent(self.rate(order[-1]))} where it is “{show(order[-1])}”"
        else:
            cited = self.uneven_class
            contrast = f"{percent(self._rate_of_others())} of the rows of the other classes"
        sentence = (
            f"It is missing in {percent(self.rate(cited))} of the rows where {target} is "
            f"“{show(cited)}”, but in {contrast}. So a gap in itself hints at {target}. "
            f"One class's rate may be {rule.lower:g} to {rule.upper:g} times another's."
        )
        if rule.drop_gap is not None:
            sentence += f" It takes a clear difference of {rule.drop_gap * 100:g} points to fail."
        if self.balance is Balance.UNEVEN_MAYBE_BY_CHANCE:
            sentence += " With this few rows, the difference could be chance."
        caption = f"Missing, by {target}"
        if len(order) > _CLASSES_SHOWN:
            caption += f": the highest and lowest of {len(order):,} classes"
            shown = {cited, *order[: _CLASSES_SHOWN // 2], *order[-_CLASSES_SHOWN // 2 :]}
            order = [name for name in order if name in shown]
        lines = []
        for name in order:
            rate = self.rate(name)
            text = f"{percent(rate)} of {self.class_sizes[name]:,}"
            lines.append(Line(show(name), rate, text, flagged=rate == self.rate(cited)))
        return Explanation(sentence, bars(caption, lines, top=1))


def _ratio(value: float, extra: int) -> str:
    return f"{value:.{3 + extra}g}"
