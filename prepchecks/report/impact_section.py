"""What a schema does to a model's score, as plain words and figures for the page."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class ImpactRow(NamedTuple):
    """The whole schema or one rule.

    Attributes:
        tone: The page's colour for the verdict: `"fail"`, `"warn"`, `"pass"` or `"all"`.
        figures: For each model, the change in score with its noise.
        sentences: What the rule did, and what to do about it.
    """

    name: str
    verdict: str
    tone: str
    figures: Sequence[str]
    sentences: Sequence[str]


class ImpactSection(NamedTuple):
    """The section: its conclusion, how that was measured, the rows, worst first, and notes."""

    headline: str
    method: str
    models: Sequence[str]
    rows: Sequence[ImpactRow]
    notes: Sequence[str]


class HasSection(Protocol):
    """The result of `impact`, as far as the page knows it."""

    @property
    def section(self) -> ImpactSection:
        """Its words and figures."""
