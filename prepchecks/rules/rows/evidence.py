"""The evidence and the wording of the rules on repeated rows, shared rows and small classes."""

from dataclasses import dataclass
from typing import Any

from prepchecks.labels import Label, counted, show
from prepchecks.rules.findings import Evidence, Explanation, Finding, Unlisted
from prepchecks.rules.pictures import Line, ShareOfRows, bars
from prepchecks.wording import percent

_CLASSES_SHOWN = 6

type Examples = tuple[tuple[Any, str], ...]


def _some_rows(n_rows: int, table_rows: int) -> str:
    share = f" ({percent(n_rows / table_rows)})" if n_rows else ""
    return f"{n_rows:,} of {counted(table_rows, 'row')}{share}"


def _beside_chance(finding: Finding, by_chance: float | None) -> str:
    if by_chance is None:
        return ", limit 0"
    if finding.status == "passed":
        return ", which could be chance, as the columns have few combinations of values"
    return ", far more than chance explains"


@dataclass(frozen=True)
class RepeatedRows(Evidence):
    """How many rows equal an earlier one.

    Attributes:
        by_chance: The pairs of rows that would be equal by nature, if the rule asked for that.
    """

    n_rows: int
    table_rows: Unlisted[int]
    n_features: Unlisted[int]
    by_chance: float | None = None
    examples: Examples | None = None

    def statement(self, finding: Finding) -> str:
        verb = "repeats" if self.n_rows == 1 else "repeat"
        target = "" if finding.source.target is None else " and the target"
        return (
            f"{_some_rows(self.n_rows, self.table_rows)} {verb} an earlier row in "
            f"{counted(self.n_features, 'feature')}{target}"
            f"{_beside_chance(finding, self.by_chance)}"
        )

    def explain(self, finding: Finding) -> Explanation:
        verb = "repeats" if self.n_rows == 1 else "repeat"
        return Explanation(
            f"{counted(self.n_rows, 'row')} {verb} an earlier row. If copies fall on both sides "
            "of a split, a model is tested on rows that it has seen.",
            ShareOfRows(self.n_rows),
        )


@dataclass(frozen=True)
class ConflictingLabels(Evidence):
    """How many rows agree with another in every feature and differ from it in the target.

    Attributes:
        n_groups: The sets of equal features that those rows form.
    """

    n_conflicting: int
    n_groups: int
    table_rows: Unlisted[int]
    by_chance: float | None = None
    examples: Examples | None = None

    @property
    def topic(self) -> str:
        return "Equal rows with different labels"

    def statement(self, finding: Finding) -> str:
        return (
            f"{_some_rows(self.n_conflicting, self.table_rows)}, in "
            f"{counted(self.n_groups, 'group')}, have equal features but differ in "
            f"{show(finding.source.target)}{_beside_chance(finding, self.by_chance)}"
        )

    def explain(self, finding: Finding) -> Explanation:
        return Explanation(
            f"{counted(self.n_conflicting, 'row')} agree with another row in every feature, but "
            f"differ from it in {show(finding.source.target)}. Either a label is wrong, or the "
            "features lack what tells these rows apart.",
            ShareOfRows(self.n_conflicting),
        )


@dataclass(frozen=True)
class SharedRows(Evidence):
    """How many rows the other table has too, by the features that both have."""

    n_rows: int
    table_rows: Unlisted[int]
    n_features: int
    examples: Examples | None = None

    def statement(self, finding: Finding) -> str:
        verb = "is" if self.n_rows == 1 else "are"
        return (
            f"{_some_rows(self.n_rows, self.table_rows)} {verb} in the other table too, "
            f"by {counted(self.n_features, 'feature')}, limit 0"
        )

    def explain(self, finding: Finding) -> Explanation:
        verb = "is" if self.n_rows == 1 else "are"
        return Explanation(
            f"{counted(self.n_rows, 'row')} {verb} in the other table too. A model that learns "
            "from one table and is tested on the other scores too well.",
            ShareOfRows(self.n_rows),
        )


@dataclass(frozen=True)
class SmallClasses(Evidence):
    """The classes that have too few rows, the smallest first, each with its number of rows."""

    n_rows: int
    class_sizes: dict[Any, int]
    target: Unlisted[Label]

    def statement(self, finding: Finding) -> str:
        target, n_classes = show(self.target), len(self.class_sizes)
        if not n_classes:
            smallest = counted(finding.observed, "row")
            return f"the smallest class of {target} has {smallest}, limit {finding.limit:,}"
        shown = list(self.class_sizes.items())[:_CLASSES_SHOWN]
        listed = ", ".join(f"{show(name)} has {size:,}" for name, size in shown)
        if n_classes > len(shown):
            listed += f", and {n_classes - len(shown):,} more"
        verb = "is in a class" if self.n_rows == 1 else "are in a class"
        return (
            f"{counted(self.n_rows, 'row')} {verb} of {target} with fewer than "
            f"{finding.limit:,} rows ({listed})"
        )

    def explain(self, finding: Finding) -> Explanation:
        n_classes, shown = len(self.class_sizes), list(self.class_sizes.items())[:_CLASSES_SHOWN]
        classes = "One class" if n_classes == 1 else f"{n_classes:,} classes"
        sentence = (
            f"{classes} of {show(self.target)} {'has' if n_classes == 1 else 'have'} fewer than "
            f"{finding.limit:,} rows, which is too few to learn from and to test on."
        )
        caption = f"Rows in the smallest classes; the line is the limit, {finding.limit:,}"
        lines = [Line(show(name), size, f"{size:,}") for name, size in shown]
        return Explanation(sentence, bars(caption, lines, limit=finding.limit))
