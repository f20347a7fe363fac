"""The evidence and the wording of the rule on rows that are far from the others."""

from dataclasses import dataclass
from typing import Any

from prepchecks.labels import counted
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import ShareOfRows
from prepchecks.wording import percent, rounded


@dataclass(frozen=True)
class FarRows(Evidence):
    """How many rows score above the detector's threshold.

    Attributes:
        examples: The labels and the scores of the first few.
        sampled_rows: How many rows the detector was fitted on, if not on all.
    """

    n_rows: int
    method: str
    examples: tuple[tuple[Any, float], ...]
    threshold: Unlisted[float]
    table_rows: Unlisted[int]
    n_columns: Unlisted[int]
    sampled_rows: int | None = None

    def statement(self, finding: Finding) -> str:
        text = (
            f"{self.n_rows:,} of {self.table_rows:,} rows "
            f"({percent(self.n_rows / self.table_rows)}) score above {self.threshold:.4g} "
            f"by {self.method} on {counted(self.n_columns, 'column')}"
        )
        if self.sampled_rows is not None:
            text += f" (fitted on a sample of {self.sampled_rows:,} rows)"
        return text

    def explain(self, finding: Finding) -> Explanation:
        return Explanation(
            f"{counted(self.n_rows, 'row')} {'lies' if self.n_rows == 1 else 'lie'} far from the "
            "others when the numeric columns are taken together, with a score above the limit of "
            f"{rounded(self.threshold)}.",
            ShareOfRows(self.n_rows),
        )
