"""The evidence and the wording of the rules on columns that hardly vary."""

from dataclasses import dataclass

from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import Line, bars
from prepchecks.wording import beside_limit, percent, rounded

_NO_OTHER = Line("Any other", 0, "0%", flagged=False)
_ALL_MISSING = Explanation(
    "It is missing in every row, so its values tell a model nothing.",
    bars("Share of rows", [Line("Missing", 1, "100%"), _NO_OTHER]),
)


def _same(where: str) -> Explanation:
    return Explanation(
        f"It is the same {where}, so its values tell a model nothing.",
        bars("Share of its values", [Line("One value", 1, "100%"), _NO_OTHER]),
    )


@dataclass(frozen=True)
class Constant(Evidence):
    """A column has the same value in every row, or is missing in every row."""

    table_rows: Unlisted[int]
    all_missing: Unlisted[bool]

    def statement(self, finding: Finding) -> str:
        state = "are missing" if self.all_missing else "hold one value"
        return f"all {self.table_rows:,} rows {state}, at least 2 values are needed"

    def explain(self, finding: Finding) -> Explanation:
        return _ALL_MISSING if self.all_missing else _same("in every row")


@dataclass(frozen=True)
class NoSecondValue(Evidence):
    """A column has one value or none, so there is no ratio of frequencies."""

    n_distinct: int

    def statement(self, finding: Finding) -> str:
        return "has only one value" if self.n_distinct else "has no values"

    def explain(self, finding: Finding) -> Explanation:
        return _same("wherever it is filled in") if self.n_distinct else _ALL_MISSING


@dataclass(frozen=True)
class FrequencyRatio(Evidence):
    """How often a column's commonest value occurs, and how often the next one does."""

    n_distinct: int
    n_commonest: Unlisted[int]
    n_next: Unlisted[int]
    table_rows: Unlisted[int]

    def statement(self, finding: Finding) -> str:
        measured, allowed = beside_limit(finding.observed, finding.limit)
        return (
            f"the commonest value is {measured} times as frequent as the next "
            f"({self.n_commonest:,} to {self.n_next:,}), limit {allowed}, with "
            f"{self.n_distinct:,} distinct values ({percent(self.n_distinct / self.table_rows)})"
        )

    def explain(self, finding: Finding) -> Explanation:
        measured, allowed = beside_limit(finding.observed, finding.limit, rounded)
        lines = [
            Line("Commonest", finding.observed, f"{measured}×"),
            Line("Next", 1, "1×", flagged=False),
        ]
        caption = f"How often each occurs; the line is the limit, {allowed}×"
        return Explanation(
            f"Its commonest value occurs {measured} times as often as the next, "
            f"and at most {allowed} times is allowed.",
            bars(caption, lines, limit=finding.limit),
        )
