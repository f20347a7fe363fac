"""The rule on running numbers, unique keys and free text, with its wording."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from prepchecks.engines.base import Column, Kind
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import GLANCE_ROWS, UNCOUNTABLE, Rule, Scope
from prepchecks.rules.findings import Concern, Evidence, Explanation, Finding
from prepchecks.stats.identifiers import LEAST_VALUES, identifier, may_identify


def identifiers(
    profile: Profile, labels: Sequence[Label]
) -> tuple[dict[Label, str], dict[Label, int]]:
    """The identifiers with their kinds in words, and the rows of any sample that had to decide."""
    glance = profile.sample(labels, GLANCE_ROWS).columns if labels else {}
    suspects = [label for label, column in glance.items() if may_identify(column)]
    columns = profile.in_memory(suspects).columns if suspects else {}
    found = {label: identifier(label, column) for label, column in columns.items()}
    kinds = {label: kind.value for label, kind in found.items() if kind}
    return kinds, sample_sizes(profile, columns)


def sample_sizes(profile: Profile, columns: Mapping[Label, Column]) -> dict[Label, int]:
    """The length of each of these columns that is only a sample of the table's."""
    return {label: len(cells) for label, cells in columns.items() if len(cells) < profile.n_rows}


@dataclass(frozen=True)
class Identifies(Evidence):
    """The way in which a column tells rows apart."""

    identifier: str

    def statement(self, finding: Finding) -> str:
        return f"it is {self.identifier}, so keep it from a model"

    def explain(self, finding: Finding) -> Explanation:
        return Explanation(
            f"It is {self.identifier}: nearly every row has its own value. A model can only learn "
            "it by heart, or learn the order in which the rows were collected."
        )


@dataclass(frozen=True)
class NoIdColumns(Rule):
    """Fail a running number, a unique key or free text; the fix drops the column.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"order": range(2001, 2041), "items": [1, 2, 2, 5] * 10})
    >>> prep.fix(table, prep.build_schema(prep.no_id_columns())).plan.dropped
    {'order': 'no_id_columns'}
    """

    name = "no_id_columns"
    warns_of = "running numbers, unique keys and free text"
    topic = "Names the rows"
    concern = Concern.MISLEADS
    reveals_values = False

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None  # once rows are dropped, another column may happen to be unique

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        n_missing = profile.missing(scope.columns)
        found, sampled = identifiers(profile, scope.columns)
        for label in scope.columns:
            if label in found:
                yield self.verdict(label, True, Identifies(found[label])).sampled(
                    sampled.get(label)
                )
            elif profile.kind(label) is Kind.NESTED:
                yield self.skip(label, UNCOUNTABLE)
            elif profile.n_rows - n_missing[label] < LEAST_VALUES:
                yield self.skip(label, f"it has fewer than {LEAST_VALUES} values")
            elif not scope.brief:
                text = "it is no running number, key or free text"
                yield self.verdict(label, False, text).sampled(sampled.get(label))
