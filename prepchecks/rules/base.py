"""What a rule is: a frozen dataclass that turns a profile into findings."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, ClassVar

from prepchecks.actions import Action, DropColumn
from prepchecks.engines.base import Kind
from prepchecks.labels import Label, as_label, show, show_some
from prepchecks.profile import Profile
from prepchecks.rules.findings import (
    LEFT_AS_IT_IS,
    NO_EVIDENCE,
    Concern,
    Evidence,
    Finding,
    PlainValues,
    Status,
)
from prepchecks.rules.parameters import ParameterChecks

Labels = Label | Iterable[Label]


GLANCE_ROWS = 512
"""The size of a sample that rules out most columns before all their rows are read."""


class Stage(IntEnum):
    """When `fix` applies a rule. Within a stage, rules go in the order listed."""

    CLEAN = 1
    COLUMN = 2
    ROW = 3
    OUTLIER = 4
    CROSS = 5


@dataclass(frozen=True)
class Scope:
    """Where a rule applies in one table.

    Attributes:
        columns: The columns to judge, in the table's order.
        named: Whether the user chose them, by `columns=` or by attaching the rule to them.
        attached: Whether the rule sits in each one's own `Column`, so that each is judged alone.
        features: For a rule that works `across_columns`, all the columns to compare.
        brief: Whether nobody will read the findings that pass, so that they may be left out.
    """

    columns: list[Label]
    named: bool = False
    attached: bool = False
    features: list[Label] = field(default_factory=list)
    brief: bool = False


def as_labels(value: Any) -> tuple[Label, ...]:
    """One label or several, as a tuple. A tuple label has to be given inside a list."""
    if value is None:
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    labels = [as_label(item) for item in value] if several else [as_label(value)]
    return tuple(dict.fromkeys(sorted(labels, key=repr) if isinstance(value, set) else labels))


UNCOUNTABLE = "its values are lists or records, which cannot be counted"


def not_numeric(kind: Kind) -> str:
    """The reason for skipping a column where a rule needs numbers."""
    return f"not numeric ({kind.value})"


def _plain(values: Mapping[str, Any]) -> Evidence:
    return PlainValues(values) if values else NO_EVIDENCE


@dataclass(frozen=True, kw_only=True)
class Rule(ParameterChecks, ABC):
    """The base of every rule, with the options that all of them take.

    Attributes:
        columns: Judge only these columns.
        exclude: Leave these columns out of this rule.
        target: The label column. It is never judged, dropped or capped.
        protect: Columns that are not features. A builder puts its `exclude` here.
        keep: Features that are never dropped. A rule that would drop one warns instead.
        action: What `fix` does about a failure: by default the first of the rule's `actions`,
            or with `None`, nothing.
        raise_warning: Warn instead of failing, and do not repair.
    """

    name: ClassVar[str]
    stage: ClassVar[Stage] = Stage.COLUMN
    actions: ClassVar[tuple[str, ...]] = ("drop_column",)
    turn: ClassVar[int] = 0
    """Within a stage, rules with a lower turn go first."""
    across_columns: ClassVar[bool] = False
    """Whether a verdict depends on the other features, even where the rule is on one column."""
    whole_table: ClassVar[bool] = False
    """Whether the rule has something to say even where no feature is left to judge."""
    cleans_target: ClassVar[bool] = False
    """Whether it judges the target too. Only a rule that cleans up labels should."""
    judges_names: ClassVar[bool] = False
    """Whether it reads no cell. A plan then holds the columns that appear later to it too."""
    idle_if_passed: ClassVar[bool] = False
    """Whether the repair of a passing finding is only for new data, so that `fix` can skip it."""

    topic: ClassVar[str | None] = None
    """What the rule objects to, as a heading on the page. By default it is made from `name`."""
    warns_of: ClassVar[str] = "what this rule finds"
    """What follows "Warn of" in the schema file of `init`, if the preset has it only warn."""
    concern: ClassVar[Concern] = Concern.OTHER
    """What is at stake where it objects, which orders the report."""
    no_repair: ClassVar[str] = "There is no automatic repair."
    """What the page says of a failure that has no repair."""
    can_be_overruled: ClassVar[bool] = True
    """Whether the page offers a line of code that overrules a failure."""
    reveals_values: ClassVar[bool] = True
    """Whether its findings can give cell values away, as bounds and the names of classes do."""
    makes_private: ClassVar[bool] = False
    """Whether the values of a column that it objects to have to stay off the page."""
    finds_copies: ClassVar[bool] = False
    """Whether a column that it objects to equals its `partner`, and so is as private as that."""

    columns: Labels = None
    exclude: Labels = None
    target: Label = None
    protect: Labels = None
    keep: Labels = None
    action: str | None = "default"
    raise_warning: bool = False

    def __post_init__(self) -> None:
        try:
            self._set(columns=None if self.columns is None else as_labels(self.columns))
            self._set(exclude=as_labels(self.exclude), protect=as_labels(self.protect))
            self._set(target=as_label(self.target), keep=as_labels(self.keep))
            hash(self.target)
        except TypeError:
            self.refuse("columns, exclude and target take column labels, not the data itself")
        if self.columns == ():
            self.refuse("columns is empty; leave it out to judge every column")
        left_out = self.left_out
        if both := [label for label in self.named or () if label in left_out]:
            self.refuse(
                f"{show_some(both)} cannot be in columns and also be the target or excluded"
            )
        if self.action == "default":
            self._set(action=next(iter(self.actions), None))
        self.require_choice("action", (*self.actions, None))
        self.require_flag("raise_warning")
        self.check_parameters()

    @classmethod
    def from_saved(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The arguments in a schema file, brought up to date if an earlier release saved them."""
        return given

    def __deepcopy__(self, memo: object) -> Rule:
        return self  # immutable, and Pandera copies schemas often

    @property
    def named(self) -> tuple[Label, ...] | None:
        """`columns` as a tuple, or `None` for all."""
        return self.columns  # type: ignore[return-value]

    @property
    def excluded(self) -> tuple[Label, ...]:
        """`exclude` as a tuple."""
        return self.exclude  # type: ignore[return-value]

    @property
    def protected(self) -> tuple[Label, ...]:
        """The target, if any, and the other columns that are not features."""
        protect: tuple[Label, ...] = self.protect  # type: ignore[assignment]
        return protect if self.target is None else (self.target, *protect)

    @property
    def kept(self) -> tuple[Label, ...]:
        """`keep` as a tuple."""
        return self.keep  # type: ignore[return-value]

    @property
    def left_out(self) -> set[Label]:
        """The columns that the rule does not judge."""
        protected = set(self.protected) - ({self.target} if self.cleans_target else set())
        return {*self.excluded, *protected}

    @property
    def needs_target(self) -> bool:
        """Whether running without a target is an error."""
        return False

    @property
    def placeholders(self) -> tuple[Any, ...]:
        """The cell values that the rule takes for missing. It sees them before any conversion."""
        return ()

    @property
    def repairs(self) -> bool:
        """Whether `fix` acts on this rule's findings."""
        return self.action is not None and not self.raise_warning

    def check_parameters(self) -> None:
        """Refuse bad parameters when the rule is made; see the `require_` methods."""

    @abstractmethod
    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        """A finding for each column in the scope, made with `verdict` or `skip`."""

    def announce(self, profile: Profile, scope: Scope) -> Iterator[None]:
        """Tell the profile what to `expect`, so that the rules share passes over partitions.

        It yields before it needs a result of those requests, or the number of rows. It changes
        no verdict, and `judge` may ask for more or for less.
        """
        return iter(())

    def likely_repairs(self, profile: Profile, scope: Scope) -> list[Action]:
        """The repairs that `judge` will probably give, if they are known before its last pass.

        That pass can then measure the repaired table too.
        """
        return []

    def parameter(self, name: str) -> Any:
        """One parameter, as a schema file is to hold it."""
        return getattr(self, name)

    def mentioned(self) -> tuple[Label, ...]:
        """The columns that the parameters name, which therefore have to exist."""
        return (*(self.named or ()), *self.excluded, *self.protected, *self.kept)

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        """The rule that the repaired table must pass; `None` if it is not to be judged again.

        Args:
            findings: What this rule found in the fix.
            single: Whether the result goes on one column, whatever its name.
        """
        return self

    def without(self, dropped: Collection[Label]) -> Rule | None:
        """The rule for a table that lacks these columns; `None` if it has nothing to judge."""
        if not any(label in dropped for label in self.mentioned()):
            return self
        columns = self.named and [label for label in self.named if label not in dropped]
        if columns == []:
            return None
        exclude = [label for label in self.excluded if label not in dropped]
        keep = [label for label in self.kept if label not in dropped]
        return replace(self, columns=columns, exclude=exclude, keep=keep)

    def renamed(self, names: Mapping[Label, Label]) -> Rule:
        """The rule for a table whose columns have these new names."""
        given = {"columns": self.named, "exclude": self.excluded, "protect": self.protect}
        given["keep"] = self.kept
        changes: Any = {k: v and [names.get(c, c) for c in as_labels(v)] for k, v in given.items()}
        return replace(self, target=names.get(self.target, self.target), **changes)

    def verdict(
        self,
        column: Label,
        failed: bool,
        text: str | Evidence,
        *,
        observed: Any = None,
        limit: Any = None,
        repair: Action | None = None,
        advice: str = "correct the data or the rule",
        **values: Any,
    ) -> Finding:
        """A passed or failed finding.

        Args:
            column: The column, or `None` for the whole table.
            failed: The verdict.
            text: The measured value and the limit in words, or the `Evidence` that words them.
                Leave rows of data out of it.
            observed: The measured value.
            limit: What it was compared with.
            repair: What goes into the plan; by default a failed column is dropped.
            advice: The remedy for a failure that `fix` does not repair.
            **values: Beside a text, further plain values for the report and the plan.
        """
        status: Status = "passed"
        action, remedy = None, ""
        if not self.repairs:
            repair = None
        if failed and self.raise_warning:
            status, remedy = "warned", LEFT_AS_IT_IS
        elif failed and self.action is None:
            status, remedy = "failed", advice
        elif failed:
            repair = repair or DropColumn(column)
            status, action, remedy = "failed", self.action, f"fix {repair.remedy}"
        if values and not isinstance(text, str):
            raise TypeError(f"make {', '.join(values)} a field of {type(text).__name__}")
        evidence = _plain(values) if isinstance(text, str) else text
        finding = Finding(
            self.name, column, status, observed, limit, action, "", evidence, repair, self, remedy
        )
        finding.statement = text if isinstance(text, str) else text.statement(finding)
        if self.keep and repair and set(repair.drops) & set(self.kept):
            if self.makes_private:
                self.give_up(f"{show(column)} is both forbidden and in keep; remove one of the two")
            return finding.as_warning("kept, as the schema asks")
        return finding

    def skip(self, column: Label, reason: str, **values: Any) -> Finding:
        """The finding for a column that this rule cannot judge."""
        return Finding(
            self.name, column, "skipped", statement=reason, evidence=_plain(values), source=self
        )

    def skip_all(self, scope: Scope, reason: str) -> list[Finding]:
        """A skip for each column, or one for the table if no target and no column was named."""
        columns = [None] if self.target is None and not scope.named else scope.columns
        return [self.skip(column, reason) for column in columns]
