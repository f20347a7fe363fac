"""The evidence and the wording of the rule on columns that give the target away."""

from dataclasses import dataclass
from typing import Literal

from prepchecks.labels import show
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import gauge
from prepchecks.wording import beside_limit, on_a_sample, percent


@dataclass(frozen=True)
class Predictiveness(Evidence):
    """How well a column alone predicts the target.

    Attributes:
        by: Whether its values predict, or only where they are missing.
        marked_class: The class that it tells from the rest, if it predicts only one.
    """

    by: Unlisted[Literal["values", "gaps"]]
    of_classes: Unlisted[bool]
    sampled_rows: int | None = None
    marked_class: str | None = None

    def statement(self, finding: Finding) -> str:
        how = f"predicts {show(finding.source.target)}"
        if self.marked_class is not None:
            how = f"its {self.by} mark class {self.marked_class}"
        if self.by == "values":  # missing values are counted in every row
            how += on_a_sample(self.sampled_rows)
        measure = "balanced accuracy" if self.of_classes else "R²"
        measured, allowed = beside_limit(finding.observed, finding.limit, percent)
        text = f"{how} with {measure} {measured}, limit {allowed}"
        if finding.status == "passed" and finding.observed > finding.limit:
            text += ", but with so few rows in a class that could be chance"
        return text

    def explain(self, finding: Finding) -> Explanation:
        target = show(finding.source.target)
        how = "Its gaps alone predict" if self.by == "gaps" else "Alone, it predicts"
        if self.marked_class is not None:
            how += f" whether “{self.marked_class}” is the value of"
        return Explanation(
            f"{how} {target} almost perfectly. It may have been recorded after {target} was known, "
            "and then it will not be there when a prediction is needed.",
            gauge(f"How well it predicts {target}", "Score", finding.observed, finding.limit),
        )
