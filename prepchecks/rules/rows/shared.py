"""The rule on rows that a table shares with another."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from prepchecks.actions.repeats import DropSharedRows
from prepchecks.engines import engine_of, open_table
from prepchecks.engines.tables import Part
from prepchecks.labels import Label, show_some
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, Stage
from prepchecks.rules.calls import parameters
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.rows.evidence import SharedRows
from prepchecks.stats.known_rows import KnownRows

_EXAMPLES = 3


class OtherTable:
    """The other table, with its digests for each set of columns that was asked for."""

    def __init__(self, frame: Any) -> None:
        self.table = open_table(frame).surveyed()
        self._digests: dict[tuple[Label, ...], KnownRows] = {}

    def digests(self, features: Collection[Label]) -> KnownRows | None:
        """The digests in those of the features that it has; `None` if it has none of them."""
        columns = tuple(label for label in self.table.columns if label in features)
        if columns and columns not in self._digests:
            self._digests[columns] = KnownRows.of(self.table, columns)
        return self._digests.get(columns)


@dataclass(frozen=True, eq=False)
class NoSharedRows(Rule):
    """Fail if rows are in `other` too, by the features that both tables have; the fix drops them.

    Attributes:
        other: The training set, on any engine. A schema file or a pickle holds only digests of
            its rows, in all of its features.

    >>> import pandas as pd, prepchecks as prep
    >>> train = pd.DataFrame({"a": [1, 2], "b": ["x", "y"], "y": [0, 1]})
    >>> test = pd.DataFrame({"a": [2.0, 2.0], "b": ["x", "y"]})
    >>> prep.fix(test, prep.build_schema(prep.no_shared_rows(train))).data.index.tolist()
    [0]
    """

    name = "no_shared_rows"
    concern = Concern.MISLEADS
    topic = "Rows that the other table has too"
    actions = ("drop_rows",)
    stage, turn = Stage.CLEAN, -1  # the other table gets none of the repairs
    across_columns = idle_if_passed = True
    reveals_values = False

    other: Any

    def check_parameters(self) -> None:
        other = self.other
        if engine := engine_of(other):
            # pandas copies on writing, so this keeps later changes to the frame out.
            self._set(other=OtherTable(other.copy(deep=False) if engine == "pandas" else other))
        elif not isinstance(other, OtherTable | KnownRows):
            try:
                self._set(other=KnownRows.from_plain(other))
            except TypeError, LookupError, ValueError:
                got = "damaged digests" if isinstance(other, Mapping) else type(other).__name__
                self.refuse(f"other must be a table, such as a pandas DataFrame, got {got}")

    def parameter(self, name: str) -> Any:
        return self.saved_digests().plain() if name == "other" else super().parameter(name)

    def __eq__(self, rule: object) -> bool:
        if not isinstance(rule, NoSharedRows):
            return NotImplemented
        return (parameters(self), self.raise_warning) == (parameters(rule), rule.raise_warning)

    def __hash__(self) -> int:
        return hash(self.saved_digests())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"other": self.saved_digests()}

    def saved_digests(self) -> KnownRows:
        """The digests in every feature of the other table."""
        if isinstance(self.other, KnownRows):
            return self.other
        columns = self.other.table.columns.keys()
        # With a misspelt name no feature may be left, and judging a table is to report that.
        return self._digests((columns & (self.named or columns)) - self.left_out or columns)

    def _digests(self, features: Collection[Label]) -> KnownRows:
        if isinstance(self.other, OtherTable):
            return self.other.digests(features) or self.give_up(
                "the two tables have no feature in common; give their columns the same names"
            )
        known: KnownRows = self.other
        if lacking := [label for label in known.columns if label not in features]:
            self.give_up(
                f"the saved digests cover {show_some(lacking)}, which this table does not have as "
                "features; exclude such columns, or name the target, before saving the schema"
            )
        return known

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        known = self._digests(set(scope.features))
        n_rows, rows = profile.table.reduce(partial(_shared, known), _merged)
        evidence = SharedRows(n_rows, profile.n_rows, len(known.columns))
        if n_rows:
            evidence = replace(evidence, examples=tuple((row, "a match") for row in rows))
        repair = DropSharedRows(None, known.columns, known.exact, known.rounded)
        yield self.verdict(None, n_rows > 0, evidence, observed=n_rows, limit=0, repair=repair)


def _shared(known: KnownRows, part: Part) -> tuple[int, list[Any]]:
    """The number of shared rows, and the labels of the first few."""
    rows = known.found_in(part).nonzero()[0]
    return len(rows), [part.row_label(row) for row in rows[:_EXAMPLES].tolist()]


def _merged(first: tuple[int, list[Any]], second: tuple[int, list[Any]]) -> tuple[int, list[Any]]:
    return first[0] + second[0], (first[1] + second[1])[:_EXAMPLES]
