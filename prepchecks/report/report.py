"""All findings on a table, as text, as a frame or as a page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import overload

import pandas as pd

from prepchecks.errors import MissingExtraError
from prepchecks.labels import table_size
from prepchecks.report.impact_section import HasSection
from prepchecks.report.results import Results, shape_after
from prepchecks.rules.findings import Status, TextLine, grouped_lines, worst_first
from prepchecks.safe_files import PathLike
lazy from prepchecks.report import rendering

FIELDS = ("rule", "column", "status", "observed", "limit", "action", "message")
_SKIPS_LISTED = 3  # more than these are only counted, unless the user named their columns


@dataclass(frozen=True, repr=False)
class Report(Results):
    """All findings on a table.

    Attributes:
        shape: The rows and columns of the table that was judged.
        losses: For a fix, what each rule removed, in order; `None` for an audit.
        excluded: The columns that the schema protects, other than the target.
        passed_over: For an audit, the columns that no check looked at one by one.
        supplied: For a fix, the absent columns that the schema added. `shape` counts them.
        defaulted: For a fix, the columns in which the schema's default took the place of gaps.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, None, None, None], "b": [1, 2, 3, 4]})
    >>> print(prep.audit(table, prep.build_schema(prep.max_nan_share(0.5))))
    4 rows, 2 columns: 1 failed, 1 passed
    max_nan_share: 1 failed
      a: 75% missing (3 of 4), limit 50%; fix drops the column
    """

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
    def to_html(
        self, path: None = None, *, title: str | None = None, impact: HasSection | None = None
    ) -> str: ...

    @overload
    def to_html(
        self, path: PathLike, *, title: str | None = None, impact: HasSection | None = None
    ) -> None: ...

    def to_html(
        self,
        path: PathLike | None = None,
        *,
        title: str | None = None,
        impact: HasSection | None = None,
    ) -> str | None:
        """The report as one self-contained page, with statistics and no rows of data.

        Args:
            path: The file to write, atomically. Without it, the page is returned.
            title: What to call the table on the page.
            impact: The result of `prepchecks.impact`, to show as a section of the page.

        >>> import pandas as pd, prepchecks as prep
        >>> table = pd.DataFrame({"a": [1, None, None, None], "b": [1, 2, 3, 4]})
        >>> page = prep.fix(table, prep.build_schema(prep.max_nan_share())).report.to_html()
        >>> "It is missing in 75% of the rows" in page
        True
        """
        if path is None:
            return rendering.render(self, title=title, impact=impact)
        rendering.write(self, path, title=title, impact=impact)
        return None

    def _repr_html_(self) -> str | None:
        try:
            return rendering.embed(self)
        except MissingExtraError:
            return None  # the notebook then shows the text form

    def __str__(self) -> str:
        return "\n".join(line.text for line in text_lines(self))

    def __repr__(self) -> str:
        # A notebook saves this beside the page, where nobody sees that it quotes rows.
        return "\n".join(line.text for line in text_lines(self, examples=False))


def text_lines(report: Report, *, examples: bool = True) -> Iterator[TextLine]:
    """The printed report, line by line."""
    totals = Counter(finding.status for finding in report.findings)
    order: tuple[Status, ...] = ("failed", "warned", "skipped", "passed")
    summary = ", ".join(f"{totals[status]:,} {status}" for status in order if totals[status])
    yield TextLine(f"{table_size(report.shape)}: {summary or 'nothing failed'}")
    objections = (f for f in report.findings if f.status in ("failed", "warned"))
    yield from grouped_lines(worst_first(objections), examples=examples)
    skipped = [finding for finding in report.findings if finding.status == "skipped"]
    routine = [finding for finding in skipped if not (finding.source and finding.source.named)]
    if len(routine) > _SKIPS_LISTED:
        skipped = [finding for finding in skipped if finding.source and finding.source.named]
    yield from grouped_lines(skipped, examples=examples)
    if len(routine) > _SKIPS_LISTED:
        yield TextLine(f"Skipped: {len(routine):,} checks that do not apply to their column")
    if names := report.unchecked:
        yield TextLine(f"Not checked: {', '.join(names)} could judge no column")
    if report.losses is not None:
        yield TextLine(f"After the fix: {table_size(shape_after(report))}")
