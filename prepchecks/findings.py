"""What the rules found."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, overload

import pandas as pd

from prepchecks.actions import Action
from prepchecks.errors import MissingExtraError
from prepchecks.files import PathLike
from prepchecks.labels import Label, counted, show
lazy from prepchecks import report

Status = Literal["passed", "failed", "warned", "skipped"]
FIELDS = ("rule", "column", "status", "observed", "limit", "action", "message")
_LINES_PER_GROUP = 10
_MOST_EXTRA_DIGITS = 14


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


class Loss(NamedTuple):
    """The columns and rows that one rule's repairs removed."""

    rule: str
    columns: int
    rows: int


@dataclass(frozen=True, repr=False)
class Report:
    """All findings on a table.

    Attributes:
        shape: The rows and columns of the table that was judged.
        losses: For a fix, what each rule removed, in order; `None` for an audit.
        excluded: The columns that the schema protects, other than the target.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, None, None, None], "b": [1, 2, 3, 4]})
    >>> print(prep.audit(table, prep.build_schema(prep.max_nan_share(0.5))))
    4 rows, 2 columns: 1 failed, 1 passed
    max_nan_share: 1 failed
      a: 75% missing (3 of 4), limit 50%; fix drops the column
    """

    findings: tuple[Finding, ...]
    shape: tuple[int, int]
    losses: tuple[Loss, ...] | None = None
    excluded: tuple[Label, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether nothing failed. Warnings and skipped columns do not count."""
        return all(finding.status != "failed" for finding in self.findings)

    @property
    def unchecked(self) -> tuple[str, ...]:
        """The names of the rules that could judge none of their columns."""
        return tuple(dict.fromkeys(skipped[0].rule for skipped in unchecked(self.findings)))

    def to_frame(self) -> pd.DataFrame:
        """One row for each finding: the fields that all have, then the rules' evidence."""
        extra = dict.fromkeys(key for finding in self.findings for key in finding.evidence)
        cells = {name: [getattr(finding, name) for finding in self.findings] for name in FIELDS}
        cells |= {key: [finding.evidence.get(key) for finding in self.findings] for key in extra}
        # Integer labels beside a `None` must not turn into floats.
        as_they_are = {"column", "action", "partner"}
        return pd.DataFrame(
            {
                name: pd.Series(values, dtype=object if name in as_they_are else None)
                for name, values in cells.items()
            }
        )

    @overload
    def to_html(self, path: None = None, *, title: str | None = None) -> str: ...

    @overload
    def to_html(self, path: PathLike, *, title: str | None = None) -> None: ...

    def to_html(self, path: PathLike | None = None, *, title: str | None = None) -> str | None:
        """The report as one self-contained page, with statistics and no rows of data.

        Args:
            path: The file to write, atomically. Without it, the page is returned.
            title: What to call the table on the page.

        >>> import pandas as pd, prepchecks as prep
        >>> table = pd.DataFrame({"a": [1, None, None, None], "b": [1, 2, 3, 4]})
        >>> page = prep.fix(table, prep.build_schema(prep.max_nan_share())).report.to_html()
        >>> "It is missing in 75% of the rows" in page
        True
        """
        if path is None:
            return report.render(self, title=title)
        report.write(self, path, title=title)
        return None

    def _repr_html_(self) -> str | None:
        try:
            return report.embed(self)
        except MissingExtraError:
            return None  # the notebook then shows the text form

    def __str__(self) -> str:
        return self._text(examples=True)

    def __repr__(self) -> str:
        return self._text(examples=False)  # notebooks save this, unseen, beside the page

    def _text(self, *, examples: bool) -> str:
        rows, columns = self.shape
        totals = Counter(finding.status for finding in self.findings)
        order: tuple[Status, ...] = ("failed", "warned", "skipped", "passed")
        summary = ", ".join(f"{totals[status]:,} {status}" for status in order if totals[status])
        lines = [
            f"{counted(rows, 'row')}, {counted(columns, 'column')}: {summary or 'nothing failed'}"
        ]
        for status in order[:-1]:
            lines += grouped([f for f in self.findings if f.status == status], examples=examples)
        if names := self.unchecked:
            lines.append(f"Not checked: {', '.join(names)} could judge no column")
        if self.losses is not None:
            rows -= sum(loss.rows for loss in self.losses)
            columns -= sum(loss.columns for loss in self.losses)
            lines.append(f"After the fix: {counted(rows, 'row')}, {counted(columns, 'column')}")
        return "\n".join(lines)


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


def percent(share: float, extra: int = 0) -> str:
    """A share as a percentage of three significant digits and `extra` more.

    It is never rounded to 0% or 100%.
    """
    text = f"{share * 100:.{3 + extra}g}%"
    if text == "100%" and share < 1:
        return f">99.9{'9' * extra}%"
    return "<0.01%" if 0 < share < 1e-4 and not extra else text


def figure(value: float, extra: int = 0) -> str:
    """A score or a ratio, in four significant digits and `extra` more."""
    return f"{value:.{4 + extra}g}"


def beside_limit(
    measured: float, limit: float, words: Callable[[float, int], str] = figure
) -> tuple[str, str]:
    """A measured value and its limit in `words`, with as many digits as it takes to differ.

    >>> beside_limit(1051 / 3000, 0.35, percent), beside_limit(0.97531, 0.9)
    (('35.03%', '35%'), ('0.9753', '0.9'))
    """
    for extra in range(_MOST_EXTRA_DIGITS):
        texts = words(measured, extra), words(limit, extra)
        if texts[0] != texts[1] or measured == limit:
            break
    return texts


def number(value: float) -> str:
    """A measured value for a message."""
    return str(value) if isinstance(value, int) else f"{value:.6g}"
