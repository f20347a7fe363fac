"""The evidence and the wording of the rules that rank columns against the target."""

from dataclasses import dataclass
from typing import NamedTuple

from prepchecks.labels import Label, show
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import Line, Picture, bars, is_number
from prepchecks.wording import beside_limit, figure, number, on_a_sample, rounded

_METHODS_IN_WORDS = {
    "mutual_info": "mutual information",
    "anova": "ANOVA",
    "chi2": "chi-square",
    "extra_trees": "extra trees",
}


class Place(NamedTuple):
    """A column's place in a ranking."""

    rank: int
    column: Label
    score: float


@dataclass(frozen=True)
class Ranked(Evidence):
    """A column's score against the target, and its rank.

    Attributes:
        kept: The best and the last of the columns that pass, to compare this one with.
        binned: The score after binning, where that is what shuffled copies are compared with.
    """

    score: float
    rank: int
    method: str
    n_ranked: Unlisted[int]
    kept: Unlisted[tuple[Place, ...]]
    sampled_rows: int | None = None
    binned: float | None = None

    def _standing(self, score: str) -> str:
        return (
            f"{self.method} score {score}{on_a_sample(self.sampled_rows)}, "
            f"rank {self.rank:,} of {self.n_ranked:,}"
        )

    def _picture(self, finding: Finding, limit: float | None) -> Picture:
        places = {*self.kept, Place(self.rank, finding.column, self.score)}
        lines = [
            Line(f"{rank:,}. {show(column)}", score, rounded(score), flagged=rank == self.rank)
            for rank, column, score in sorted(places)
            if is_number(score)
        ]
        caption = f"Score by {_METHODS_IN_WORDS.get(self.method, self.method)}"
        if len(lines) > 2:
            caption += ", with the best and last kept"
        if limit is None or not is_number(limit):
            return bars(caption, lines)
        return bars(f"{caption}; the line is the limit, {rounded(limit)}", lines, limit=limit)


class AmongTheBest(Ranked):
    """The rank is what counts."""

    def statement(self, finding: Finding) -> str:
        return f"{self._standing(figure(self.score))}; the best {finding.source.k:,} stay"

    def explain(self, finding: Finding) -> Explanation:
        return Explanation(
            f"It ranks number {self.rank:,} by what it says about {show(finding.source.target)}, "
            f"and the best {finding.source.k:,} stay.",
            self._picture(finding, None),
        )


class AgainstALimit(Ranked):
    """The score is compared with a limit that the user gave."""

    def statement(self, finding: Finding) -> str:
        measured, _ = beside_limit(self.score, finding.limit)
        return f"{self._standing(measured)}, limit {number(finding.limit)}"

    def explain(self, finding: Finding) -> Explanation:
        measured, needed = beside_limit(self.score, finding.limit, rounded)
        return Explanation(
            f"It scores {measured} by what it says about {show(finding.source.target)}, "
            f"and at least {needed} is needed.",
            self._picture(finding, finding.limit),
        )


class AgainstShuffledCopies(Ranked):
    """The score is compared with what shuffled copies of the column reach."""

    def statement(self, finding: Finding) -> str:
        text = self._standing(figure(self.score))
        if self.binned is not None:
            text += f"; counted in bins {figure(self.binned)}"
        return f"{text}; shuffled copies reach {figure(finding.limit)}"

    def explain(self, finding: Finding) -> Explanation:
        score = self.score if self.binned is None else self.binned
        measured, reached = beside_limit(score, finding.limit, rounded)
        return Explanation(
            f"It says no more about {show(finding.source.target)} than a shuffled column would: "
            f"{'it' if self.binned is None else 'counted in bins, it'} scores {measured}, and "
            f"shuffled copies reach {reached}.",
            self._picture(finding, finding.limit if self.binned is None else None),
        )
