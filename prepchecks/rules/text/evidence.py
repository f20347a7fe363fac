"""The evidence and the wording of the rules on text."""

from dataclasses import dataclass

from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import gauge
from prepchecks.wording import beside_limit, percent


@dataclass(frozen=True)
class StoredAsText(Evidence):
    """How many of the cells that say something spell numbers, or dates."""

    n_spelt: int
    n_filled: int
    what: Unlisted[str]

    def statement(self, finding: Finding) -> str:
        return f"{self.n_spelt:,} of {self.n_filled:,} values are {self.what} stored as text"

    def explain(self, finding: Finding) -> Explanation:
        return Explanation(
            f"It is stored as text, but {percent(finding.observed)} of its values are {self.what}. "
            "A model would take each for a category of its own, and lose their order.",
            gauge("Share of its values", self.what.capitalize(), finding.observed, finding.limit),
        )


@dataclass(frozen=True)
class BlankShare(Evidence):
    """How many cells are blank text. The finding's share counts the missing ones too."""

    n_blank: int

    def statement(self, finding: Finding) -> str:
        measured, allowed = beside_limit(finding.observed, finding.limit, percent)
        return f"{measured} blank or missing ({self.n_blank:,} blank), limit {allowed}"

    def explain(self, finding: Finding) -> Explanation:
        return Explanation(
            f"It is empty in {percent(finding.observed)} of the rows. Blank text does not count "
            "as missing, so it looks fuller than it is.",
            gauge("Share of rows", "Empty", finding.observed, finding.limit),
        )
