"""The evidence and the wording of the batch gate's findings."""

from dataclasses import dataclass
from typing import NamedTuple

from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import Line, bars
from prepchecks.wording import as_sentence, number, percent


@dataclass(frozen=True)
class Usability(Evidence):
    """Whether a column is in the batch, and holds the kind of values that it held in training."""

    state: Unlisted[str]

    @property
    def topic(self) -> str:
        return "Unusable in this batch"

    def statement(self, finding: Finding) -> str:
        return self.state

    def explain(self, finding: Finding) -> Explanation:
        return Explanation(as_sentence(self.state))


class Trait(NamedTuple):
    """What a test counts the values by.

    Attributes:
        rule: The name that its findings go by.
        in_message: The words that follow a share in the message.
        on_page: The words that follow a share in the page's sentence.
    """

    rule: str
    topic: str
    in_message: str
    on_page: str


MISSING = Trait(
    "batch_missing", "More gaps than in training", "missing", "of its cells are missing"
)
ONE_VALUE = Trait(
    "batch_commonest", "Stuck on one value", "are one value", "of its values are one and the same"
)
ANOTHER_VALUE = ONE_VALUE._replace(in_message="are one value, and not the usual one")


def outside(low: float, high: float) -> Trait:
    """The trait of lying outside the range that was usual in training."""
    return Trait(
        "batch_range",
        "Values have shifted",
        f"outside [{number(low)}, {number(high)}]",
        "of its values lie outside its usual range",
    )


@dataclass(frozen=True)
class Drift(Evidence):
    """The share of a batch's values that have a trait, against the share in training.

    Attributes:
        expected: The share in training.
        risen: Whether the share has risen by more than the gate's margin.
    """

    p_value: float
    expected: float
    trait: Unlisted[Trait]
    hits: Unlisted[int]
    n: Unlisted[int]
    risen: Unlisted[bool]

    @property
    def topic(self) -> str:
        return self.trait.topic

    def statement(self, finding: Finding) -> str:
        text = (
            f"{percent(finding.observed)} {self.trait.in_message} ({self.hits:,} of {self.n:,}), "
            f"{percent(self.expected)} in training"
        )
        if finding.status != "passed":
            return f"{text}, which is beyond chance"
        return f"{text}, which could be chance" if self.risen else text

    def explain(self, finding: Finding) -> Explanation:
        share, usual = percent(finding.observed), percent(self.expected)
        lines = [
            Line("Training", self.expected, usual, flagged=False),
            Line("Batch", finding.observed, share),
        ]
        return Explanation(
            f"In this batch {share} {self.trait.on_page}, against {usual} in training. "
            "Chance does not explain such a rise.",
            bars("Share in training and in this batch", lines, top=1),
        )
