"""What a schema demands of any later batch: its checks on cells, and its rules on column names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from prepchecks.actions import DropColumn
from prepchecks.bridge.cell_checks import CellChecks
from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.index_columns import index_names
from prepchecks.bridge.layout import Layout
from prepchecks.bridge.registration import RULES
from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule
from prepchecks.rules.calls import parameters
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import Placed


@dataclass(frozen=True, eq=False)
class Contract:
    """The part of a schema that holds for every batch, whatever its history.

    Attributes:
        name_rules: The rules that judge a column by its name alone.
        strict: The schema's `strict`.
        optional: The columns of the training data that the schema does not require.
        index: The names of the levels of the schema's index, which a file holds as columns.
    """

    cells: CellChecks = field(default_factory=CellChecks)
    name_rules: tuple[Rule, ...] = ()
    strict: bool | str = False
    optional: tuple[Label, ...] = ()
    index: tuple[Label, ...] = ()

    @classmethod
    def of(cls, layout: Layout, labels: Collection[Label], filled: Collection[Label]) -> Contract:
        """The contract of a schema; see `CellChecks.of`."""
        rules = [check.rule for check in layout.schema.checks if isinstance(check, RuleCheck)]
        demanded: dict[Label, bool] = {}
        for key, column in layout.columns.items():
            for label in layout.matches(key, labels):
                demanded[label] = demanded.get(label) or column.required
        return cls(
            CellChecks.of(layout, labels, filled),
            tuple(rule for rule in rules if rule.judges_names),
            False if layout.series else layout.schema.strict,
            tuple(label for label, required in demanded.items() if not required),
            index_names(layout.schema),
        )

    def __bool__(self) -> bool:
        of_names = self.name_rules or self.strict or self.index
        return bool(self.cells.schema or self.cells.lost or of_names)

    def objections(self, table: Table, known: Collection[Label]) -> list[Finding]:
        """What the schema has against the table's columns that are not among the `known` ones."""
        if not (self.name_rules or self.strict):
            return []
        new = {label: column for label, column in table.columns.items() if label not in known}
        source: Any = None  # these rules read no cell
        names = Profile(MemoryTable(Part(source, new, 0)))
        judged = (Placed(rule).judge(names, brief=True) for rule in self.name_rules)
        found = [f for findings in judged for f in findings if f.status in ("failed", "warned")]
        declared = self.cells.declared(new)
        for label in new if self.strict else ():
            if label not in declared:
                found.append(_undeclared(label, self.strict))
        return found

    def to_plain(self) -> dict[str, Any]:
        """The contract as plain values."""
        rules = [
            {"name": rule.name, "with": parameters(rule) | {"raise_warning": rule.raise_warning}}
            for rule in self.name_rules
        ]
        names = {"rules": rules, "strict": self.strict, "optional": list(self.optional)}
        return names | {"index": list(self.index)} | self.cells.to_plain()

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Contract:
        """The contract that `to_plain` was given."""
        for name in {entry["name"] for entry in plain["rules"]} - RULES.keys():
            raise PrepchecksError(f"it has the unknown rule {name!r}; import its module first")
        if plain["strict"] not in (True, False, "filter"):
            raise ValueError(f"strict cannot be {plain['strict']!r}")
        rules = tuple(RULES[entry["name"]](**entry["with"]) for entry in plain["rules"])
        optional, index = (tuple(dict.fromkeys(plain[key])) for key in ("optional", "index"))
        return cls(CellChecks.from_plain(plain), rules, plain["strict"], optional, index)


def _undeclared(label: Label, strict: bool | str) -> Finding:
    finding = Finding("strict", label, "failed", statement="not declared, and the schema is strict")
    if strict is True:
        return replace(finding, remedy="remove it, or declare it and fix again")
    text = 'not declared, and the schema has strict="filter", so the plan drops it'
    return replace(finding, status="skipped", statement=text, repair=DropColumn(label))
