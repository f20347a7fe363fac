"""The evidence and the wording of the rules for raw tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from prepchecks.labels import Label, counted, show
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import ShareOfRows
from prepchecks.wording import percent


@dataclass(frozen=True)
class Placeholders(Evidence):
    """The placeholders that were found in a column."""

    found: Unlisted[Sequence[str]]
    table_rows: Unlisted[int]

    def statement(self, finding: Finding) -> str:
        listed = ", ".join(map(repr, self.found))
        cells = f"{finding.observed:,} of {self.table_rows:,} cells"
        return f"{cells} hold a placeholder ({listed}), limit 0"

    def explain(self, finding: Finding) -> Explanation:
        rows = counted(finding.observed, "row")
        return Explanation(
            f"In {rows} it holds a text that stands for a missing value.",
            ShareOfRows(finding.observed),
        )


@dataclass(frozen=True)
class UnlabelledRows(Evidence):
    """How many rows have no value in the column of labels."""

    n_rows: int
    table_rows: Unlisted[int]
    column: Unlisted[Label]

    def statement(self, finding: Finding) -> str:
        rows = f"{self.n_rows:,} of {self.table_rows:,} rows"
        return f"{rows} have no label in {show(self.column)}, limit 0"

    def explain(self, finding: Finding) -> Explanation:
        label = "label" if finding.source.target is None else show(self.column)
        have = "has" if self.n_rows == 1 else "have"
        return Explanation(
            f"{counted(self.n_rows, 'row')} {have} no {label} to learn from.",
            ShareOfRows(self.n_rows),
        )


@dataclass(frozen=True)
class SparseRows(Evidence):
    """How many rows are missing too many of the features."""

    n_rows: int
    table_rows: Unlisted[int]
    n_features: Unlisted[int]

    def statement(self, finding: Finding) -> str:
        return (
            f"{self.n_rows:,} of {self.table_rows:,} rows are missing over "
            f"{percent(finding.source.limit)} of {counted(self.n_features, 'feature')}"
        )

    def explain(self, finding: Finding) -> Explanation:
        rows, allowed = counted(self.n_rows, "row"), percent(finding.source.limit)
        return Explanation(
            f"In {rows}, over {allowed} of the cells are missing.", ShareOfRows(self.n_rows)
        )


@dataclass(frozen=True)
class ForbiddenName(Evidence):
    """The forbidden name or pattern that a column's label matches."""

    matches: Unlisted[Any]

    def statement(self, finding: Finding) -> str:
        return f"forbidden, as it matches {self.matches!r}"

    def explain(self, finding: Finding) -> Explanation:
        return Explanation("Its name is on the schema's list of columns that must not be there.")
