"""The evidence and the wording of the rules on missing codes and gross errors."""

import math
from dataclasses import dataclass
from typing import Any

from prepchecks.labels import counted
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import ShareOfRows
from prepchecks.wording import rounded


@dataclass(frozen=True)
class HoldsCodes(Evidence):
    """The numbers that stand for missing, or if not `certain`, that may."""

    codes: tuple[str, ...]
    certain: Unlisted[bool]

    def statement(self, finding: Finding) -> str:
        held = f"{' or '.join(self.codes)} in {counted(finding.observed, 'row')}"
        if self.certain:
            return f"{held}, far from its other values, stands for missing"
        return f"{held} lies apart from its other values, so check whether it stands for missing"

    def explain(self, finding: Finding) -> Explanation:
        meaning = "stands for a missing value, and a model would take it for a measurement"
        if not self.certain:
            meaning = "may stand for a missing value or a ceiling. Check the data's documentation"
        return Explanation(
            f"In {counted(finding.observed, 'row')} it holds {' or '.join(self.codes)}, which lies "
            f"apart from its other values and {meaning}.",
            ShareOfRows(finding.observed),
        )


@dataclass(frozen=True)
class HoldsErrors(Evidence):
    """The values whose size is above the fence, which is infinite if only they are.

    Attributes:
        fence: The size above which a value counts as an error.
        factor: About how many times the column's typical size they are, to one digit.
    """

    certain: Unlisted[bool]
    examples: Any
    fence: float
    factor: float | None = None

    def _what(self, finding: Finding) -> str:
        values = f"{counted(finding.observed, 'value')} {'is' if finding.observed == 1 else 'are'}"
        if self.factor is None or math.isinf(self.fence):
            return f"{values} infinite"
        return f"{values} about {rounded(self.factor)} times the usual size"

    def statement(self, finding: Finding) -> str:
        doubt = "" if self.certain else ", so check whether that is real"
        far = "" if self.factor is None else ", far beyond all others"
        return f"{self._what(finding)}{far}{doubt}"

    def explain(self, finding: Finding) -> Explanation:
        cause = "A slip of the decimal point, or another unit, looks like this."
        if self.factor is None:
            cause = "A division by zero gives such values, and most models refuse them."
        elif not self.certain:
            cause = "They may be real, so check them at their source."
        limit = "" if math.isinf(self.fence) else f", and larger than {rounded(self.fence)}"
        return Explanation(
            f"Against the rest, {self._what(finding)}{limit}. {cause}",
            ShareOfRows(finding.observed),
        )
