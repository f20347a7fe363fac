"""All findings on a table, as text, as a frame or as a page."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, overload

import pandas as pd

from prepchecks.errors import MissingExtraError
from prepchecks.labels import Label, counted
from prepchecks.rules.findings import Finding, Status, grouped, unchecked
from prepchecks.safe_files import PathLike
lazy from prepchecks.report import rendering

FIELDS = ("rule", "column", "status", "observed", "limit", "action", "message")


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
            return rendering.render(self, title=title)
        rendering.write(self, path, title=title)
        return None

    def _repr_html_(self) -> str | None:
        try:
            return rendering.embed(self)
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
