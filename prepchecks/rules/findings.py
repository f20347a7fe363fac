"""What the rules found."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from prepchecks.actions import Action
from prepchecks.labels import Label, show

Status = Literal["passed", "failed", "warned", "skipped"]
_LINES_PER_GROUP = 10


@dataclass(slots=True)
class Finding:
    """One rule's verdict on one column, or on the table if `column` is `None`.

    Attributes:
        observed: The measured value, where the rule measured one.
        action: The name of what `fix` does about a failure.
        message: The column, the measured value, the limit and the remedy. It quotes no row,
            except within the error that one of Pandera's checks raised.
        evidence: The rule's further numbers, such as `partner` or `p_value`.
        repair: What goes into the plan. A passing column can have one: bounds for new data.
        source: The `Rule` that found it; `None` for one of Pandera's own checks.
    """

    rule: str
    column: Label
    status: Status
    observed: Any
    limit: Any
    action: str | None
    message: str
    evidence: Mapping[str, Any] = field(default_factory=dict)
    repair: Action | None = None
    source: Any = field(default=None, repr=False, compare=False)

    @property
    def shareable(self) -> str:
        """The message without the text of a check's error, which often quotes a cell."""
        check, crashed, _ = str(self.message).partition(" could not run: ")
        if crashed and self.source is None:
            return f"{check} could not run; print the report to see its error"
        return str(self.message)

    def __str__(self) -> str:
        examples = self.evidence.get("examples")
        if not examples:
            return self.message
        shown = ", ".join(f"{show(value)} in row {show(row)}" for row, value in examples)
        return f"{self.message} (such as {shown})"


def unchecked(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings of each rule that skipped everything it was given."""
    by_rule: dict[int, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(id(finding.source), []).append(finding)
    return [found for found in by_rule.values() if all(f.status == "skipped" for f in found)]


def grouped(findings: Iterable[Finding], *, examples: bool = True) -> list[str]:
    """Lines that give each rule's total and then its first few findings."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.status), []).append(finding)
    lines = []
    for (rule, status), members in groups.items():
        lines.append(f"{rule}: {len(members):,} {status}")
        most = 3 if status == "skipped" else _LINES_PER_GROUP
        lines += [f"  {finding if examples else finding.shareable}" for finding in members[:most]]
        if len(members) > most:
            lines.append(f"  and {len(members) - most:,} more")
    return lines
