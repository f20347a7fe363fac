"""Rules for raw tables: placeholders, unlabelled and sparse rows, and unwanted columns."""

import fnmatch
import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from prepchecks.actions import BlankNumbers, BlankText, DropSparseRows, DropUnlabelled
from prepchecks.engines.base import Kind
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, Stage, as_labels
from prepchecks.rules.cleanup.evidence import (
    ForbiddenName,
    Placeholders,
    SparseRows,
    UnlabelledRows,
)
from prepchecks.rules.findings import Concern, Finding
from prepchecks.stats.text import (
    PLACEHOLDERS,
    TEXTUAL,
    FindPlaceholders,
    numbers_among,
    placeholder_text,
)


@dataclass(frozen=True)
class NoPlaceholders(Rule):
    """Fail a column in which text such as `?` stands for missing; the fix blanks those cells.

    If every other value then reads as a number with nothing lost, the column becomes numeric.
    The target is cleaned too.

    Attributes:
        values: The placeholders, in place of the default ones. Outer spaces and case are ignored.
            A number, such as `-999` or `"-999"`, matches in numeric columns too.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"pulse": ["66", "?", "88.5"], "zip": ["01234", "n/a", "90210"]})
    >>> prep.fix(table, prep.build_schema(prep.no_placeholders())).data.dropna().to_dict("list")
    {'pulse': [66.0, 88.5], 'zip': ['01234', '90210']}
    """

    name = "no_placeholders"
    concern = Concern.WRONG_VALUES
    topic = "Placeholders for gaps"
    warns_of = "a column in which text such as `?` stands for missing"
    stage = Stage.CLEAN
    actions = ("set_nan",)
    cleans_target = idle_if_passed = True

    values: Any = PLACEHOLDERS

    def check_parameters(self) -> None:
        texts = [placeholder_text(value) for value in as_labels(self.values)]
        if not texts or None in texts:
            self.refuse(f"values must be one or more texts or numbers, got {self.values!r}")
        self._set(values=tuple(dict.fromkeys(texts)))

    @property
    def placeholders(self) -> tuple[Any, ...]:
        return tuple(self.values)

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        values = tuple(self.values)
        kinds = {label: profile.kind(label) for label in scope.columns}
        numbers = bool(numbers_among(values))
        read = [c for c, kind in kinds.items() if kind in TEXTUAL or (numbers and kind.numeric)]
        found = profile.measure(read, FindPlaceholders(frozenset(values)))
        for label, kind in kinds.items():
            if label not in found and not kind.numeric:
                yield self.skip(label, f"neither text nor numbers ({kind.value})")
                continue
            total = found[label].counts.total() if label in found else 0
            if scope.brief and not total:
                continue
            # Floats would lose the digits of decimals.
            dtype = "float64" if kind.numeric and kind is not Kind.DECIMAL else None
            text: str | Placeholders = "no placeholders"
            if total:
                if kind in (Kind.TEXT, Kind.OTHER):
                    dtype = found[label].dtype
                text = Placeholders(sorted(found[label].counts), profile.n_rows)
            # Clean columns get the repair too: new data can have placeholders anywhere.
            repair = (BlankNumbers if numbers else BlankText)(label, values, dtype)
            finding = self.verdict(label, total > 0, text, observed=total, limit=0, repair=repair)
            if kind.numeric and finding.action:  # do not promise to make a numeric column numeric
                finding.remedy = f"fix {replace(repair, dtype=None).remedy}"
            yield finding


@dataclass(frozen=True)
class LabelledRows(Rule):
    """Fail if a row has no label; the fix drops those rows.

    Attributes:
        target: The label column; by default the schema's, or the column that the check is on.
        optional: With no target, skip the rule instead of raising.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2, 3], "y": ["lived", None, "died"]})
    >>> prep.fix(table, prep.build_schema(prep.labelled_rows(), target="y")).data["a"].tolist()
    [1, 3]
    """

    name = "labelled_rows"
    warns_of = "rows that have no label"
    concern = Concern.MISLEADS
    topic = "Rows without a label"
    stage = Stage.CLEAN
    turn = 1  # after placeholders, which may stand for missing labels
    actions = ("drop_rows",)
    cleans_target = whole_table = idle_if_passed = True

    target: Label = None
    _: KW_ONLY
    optional: bool = False

    def check_parameters(self) -> None:
        self.require_flag("optional")

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        if self.target is None and not scope.attached:
            if not self.optional:
                self.give_up("no target is set; pass target= to the rule or to build_schema")
            yield self.skip(None, "no target is set")
            return
        for label in scope.columns if self.target is None else [self.target]:
            n_rows = profile.missing([label])[label]
            evidence, repair = UnlabelledRows(n_rows, profile.n_rows, label), DropUnlabelled(label)
            yield self.verdict(None, n_rows > 0, evidence, observed=n_rows, limit=0, repair=repair)


@dataclass(frozen=True)
class MaxRowNanShare(Rule):
    """Fail if a row's missing share over the features is above `limit`; the fix drops those rows.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, None, None], "b": [1, 2, None]})
    >>> len(prep.fix(table, prep.build_schema(prep.max_row_nan_share(0.5))).data)
    2
    """

    name = "max_row_nan_share"
    topic = "Rows with too many gaps"
    stage = Stage.ROW
    actions = ("drop_rows",)
    across_columns = idle_if_passed = True

    limit: float

    def check_parameters(self) -> None:
        self.require_number("limit", 0, 1)

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        repair = DropSparseRows(None, tuple(scope.features), self.limit)
        n_rows = profile.rows_dropped_by(repair)
        evidence = SparseRows(n_rows, profile.n_rows, len(scope.features))
        yield self.verdict(None, n_rows > 0, evidence, observed=n_rows, limit=0, repair=repair)


_REGULAR = re.compile(r"^\^|\.[*+]|\\|\$$")


@dataclass(frozen=True)
class ForbiddenColumns(Rule):
    """Fail a column that should not be there, such as personal data; the fix drops it.

    Case and outer spaces are ignored, and a forbidden column need not be present.

    Attributes:
        names: Labels, or patterns with `*` and `?`, or compiled regular expressions.
        patterns: Regular expressions, to be found anywhere in a label.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"Name": ["x"], "home_phone": ["1"], "age": [50]})
    >>> list(prep.fix(table, prep.build_schema(prep.forbidden_columns(["name", "*phone"]))).data)
    ['age']
    """

    name = "forbidden_columns"
    topic = "Forbidden"
    reveals_values = False
    makes_private = True
    judges_names = True
    turn = -1  # a forbidden column is dropped for that, whatever else it fails

    names: Any = None
    _: KW_ONLY
    patterns: Any = None

    def check_parameters(self) -> None:
        names, patterns = as_labels(self.names), as_labels(self.patterns)
        patterns += tuple(name for name in names if isinstance(name, re.Pattern))
        self._set(
            names=tuple(name for name in names if not isinstance(name, re.Pattern)),
            patterns=tuple(p.pattern if isinstance(p, re.Pattern) else p for p in patterns),
        )
        if not names and not patterns:
            self.refuse("give the names or the patterns of the columns to forbid")
        for pattern in self.patterns:
            try:
                re.compile(pattern)
            except (re.error, TypeError) as error:
                self.refuse(f"{pattern!r} is not a regular expression ({error}); * goes in names")

    def _searches(self) -> list[tuple[Any, re.Pattern[str]]]:
        searches = [(pattern, re.compile(pattern, re.IGNORECASE)) for pattern in self.patterns]
        for name in self.names:
            text = str(name).strip()
            forms = [rf"\A{re.escape(text)}\Z", rf"\A{fnmatch.translate(text)}"]
            # Taking a regular expression for a mere name would let personal data through.
            for form in [*forms, text] if _REGULAR.search(text) else forms:
                try:
                    searches.append((name, re.compile(form, re.IGNORECASE)))
                except re.error:
                    continue
        return searches

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        searches = self._searches()
        for label in scope.columns:
            name = str(label).strip()
            hits = [given for given, search in searches if search.search(name)]
            if hits or not scope.brief:
                text = ForbiddenName(hits[0]) if hits else "not forbidden"
                yield self.verdict(label, bool(hits), text, observed=int(bool(hits)), limit=0)
