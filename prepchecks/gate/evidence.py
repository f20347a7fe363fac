"""The evidence of the batch gate's findings."""

from dataclasses import dataclass

from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import Picture
from prepchecks.wording import as_sentence, as_title

_TESTS_IN_WORDS = {
    "column": "Every test",
    "distribution": "Distribution of the values",
    "rows": "Number of rows",
    "repeats": "Repeated rows",
    "seen": "Rows seen before",
}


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
    limit_in_words: Unlisted[str | None] = None

    @property
    def topic(self) -> str:
        return self.heading

    def statement(self, finding: Finding) -> str:
        return self.words

    def explain(self, finding: Finding) -> Explanation:
        sentence = as_sentence(self.words)
        # The limit is that of a failure, and says nothing of why a batch gets a warning.
        if finding.status == "failed" and self.limit_in_words:
            sentence += f" The limit is {self.limit_in_words}."
        return Explanation(sentence, self.picture)


@dataclass(frozen=True)
class NotRun(Evidence):
    """Which of the gate's tests was skipped, and whether others ran on the column."""

    test: Unlisted[str]
    others_ran: Unlisted[bool] = False

    @property
    def topic(self) -> str:
        return _TESTS_IN_WORDS.get(self.test, as_title(self.test))

    @property
    def checked_in_part(self) -> bool:
        return self.others_ran
