"""What one rule, or the whole schema, does to the score."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from prepchecks.labels import Label
from prepchecks.scoring.estimates import Estimate


class Verdict(StrEnum):
    """What a rule does to the score, worst first."""

    HARMS = "harms"
    LEAK = "removes a leak"
    HELPS = "helps"
    UNCLEAR = "no clear effect"


class Repair(NamedTuple):
    """One thing that a rule did: its badge, such as "Dropped", the column, and in how many folds.

    The column is `None` where the rule judges whole rows.
    """

    kind: str
    column: Label
    folds: int


@dataclass(frozen=True)
class Effect:
    """What the whole schema, or one rule, does to the score of each model.

    Attributes:
        rule: The rule's name, or `None` for the whole schema.
        change: The score with the whole schema, less the score without this rule.
        alone: The score with this rule only, less the score with no rule.
        repairs: What the rule did, with the columns that say most about the target first.
        overlaps: The rules that make some of the same repairs, or would if this one did not.
    """

    rule: str | None
    verdict: Verdict
    change: Mapping[str, Estimate]
    alone: Mapping[str, Estimate]
    repairs: tuple[Repair, ...] = ()
    overlaps: tuple[str, ...] = ()

    @property
    def columns(self) -> list[Label]:
        """The columns that the rule dropped or changed in any fold."""
        return list(dict.fromkeys(r.column for r in self.repairs if r.column is not None))
