"""The evidence of the batch gate's findings."""

from dataclasses import dataclass

from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import Picture
from prepchecks.wording import as_sentence


@dataclass(frozen=True)
class BatchEvidence(Evidence):
    """How a batch compares with its history, in the words of the test that compared them.

    Attributes:
        expected: What `observed` is in the history.
        p_value: The probability that a random sample of the history's source differs so much.
    """

    heading: Unlisted[str]
    words: Unlisted[str]
    picture: Unlisted[Picture | None] = None
    expected: float | None = None
    p_value: float | None = None

    @property
    def topic(self) -> str:
        return self.heading

    def statement(self, finding: Finding) -> str:
        return self.words

    def explain(self, finding: Finding) -> Explanation:
        return Explanation(as_sentence(self.words), self.picture)


@dataclass(frozen=True)
class GapsOnly(Evidence):
    """The evidence of a column whose values were not compared, but whose gaps were."""

    @property
    def checked_in_part(self) -> bool:
        return True
