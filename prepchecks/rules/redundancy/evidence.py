"""The evidence and the wording of the rules on columns that add nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from prepchecks.labels import Label, counted, show, show_some
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import Line, bars


@dataclass(frozen=True)
class Duplicate(Evidence):
    """A column equals an earlier one, its `partner`."""

    partner: Label
    table_rows: Unlisted[int]

    def statement(self, finding: Finding) -> str:
        return f"equals {show(self.partner)} in all {counted(self.table_rows, 'row')}"

    def explain(self, finding: Finding) -> Explanation:
        partner = show(self.partner)
        return Explanation(
            f"It equals {partner} in every row, so it adds nothing.",
            bars("Share of rows that are equal", [Line(partner, 1, "100%")]),
        )


@dataclass(frozen=True)
class LinearCombination(Evidence):
    """A column is a linear combination of its `partners`. With none, it is all zero."""

    partners: Sequence[Label]
    complete_rows: Unlisted[int]

    def statement(self, finding: Finding) -> str:
        what = f"a linear combination of {show_some(self.partners)}"
        rows = counted(self.complete_rows, "complete row")
        return f"{what if self.partners else 'all zero'} in all {rows}"

    def explain(self, finding: Finding) -> Explanation:
        if not self.partners:
            return Explanation("It is zero in every row that has no gaps, so it adds nothing.")
        line = Line(counted(len(self.partners), "column"), 1, "100%")
        return Explanation(
            "In the rows with no gaps, it can be worked out exactly from "
            f"{show_some(self.partners)}.",
            bars("Share of it that others account for", [line]),
        )
