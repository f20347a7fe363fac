"""What a rule found: its verdict, its evidence, and how these read on a terminal and on a page."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cache
from typing import Any, Literal, NamedTuple, get_origin, get_type_hints

from prepchecks.actions import Action
from prepchecks.labels import Label, show
from prepchecks.rules.pictures import Picture, ShareOfRows, against_limit
from prepchecks.wording import as_sentence, as_title

Status = Literal["passed", "failed", "warned", "skipped"]
_LINES_PER_GROUP = {"failed": 10, "warned": 5, "skipped": 3, "passed": 10}

type Unlisted[T] = T
"""Marks a field of `Evidence` that serves only its wording, and is not among its keys."""

LEFT_AS_IT_IS = "left as it is"
"""The remedy of a warning."""


class Concern(IntEnum):
    """What is at stake in a finding, the worst first. Reports list findings in this order."""

    GIVES_AWAY = 1
    """The column holds the answer."""
    BIASED_GAPS = 2
    """Where values are missing depends on the class."""
    WRONG_VALUES = 3
    MISLEADS = 4
    """A model, or its score, would rest on ids or on repeated or unlabelled rows."""
    WRONG_TYPE = 5
    OTHER = 6
    MISSING = 7
    REDUNDANT = 8
    """The column adds little or nothing, and does no harm."""


class Explanation(NamedTuple):
    """Why a rule objects, for a reader of the page who does not know the rule."""

    sentence: str
    picture: Picture | ShareOfRows | None = None


class Evidence(Mapping[str, Any]):
    """What a rule measured, with its wording. Subclass it as a frozen dataclass.

    It reads as a mapping of its fields, which go into `to_frame()` and plan files. That leaves out
    a field of type `Unlisted[...]`, and an optional one while it is `None`.

    Three keys mean the same for every rule: `partner` is the column that is kept in this one's
    place, `n_rows` is the number of rows that fail a rule on the whole table, and `examples` holds
    pairs of a row's label and its value, which stay out of pages and plans.
    """

    @property
    def topic(self) -> str | None:
        """The heading on the page, if it is not the rule's own `topic`."""
        return None

    @property
    def checked_in_part(self) -> bool:
        """For a skip, whether the rule did run some of its tests on the column."""
        return False

    def statement(self, finding: Finding) -> str:
        """The measured value and the limit in words, without the column's name or the remedy."""
        raise NotImplementedError(f"{type(self).__name__} needs a statement method")

    def explain(self, finding: Finding) -> Explanation:
        """The page's sentence and picture for a failure or a warning.

        By default they are the statement, and `observed` against `limit` if both are numbers.
        """
        shared = finding.without_error()
        # The card itself says what a fix does, and that a warning changes nothing.
        advises = finding.error is not None or (finding.status == "failed" and not finding.action)
        sentence = as_sentence(shared.text if advises else shared.statement)
        return Explanation(sentence, against_limit(finding.observed, finding.limit))

    def concern(self, finding: Finding) -> Concern:
        """What is at stake; by default the rule's own `concern`."""
        return Concern.OTHER if finding.source is None else Concern(finding.source.concern)

    def __init_subclass__(cls) -> None:
        # `dataclass` keeps this method. Its own would never find a `dict` equal.
        cls.__eq__ = Mapping.__eq__  # type: ignore[method-assign]

    def _listed(self) -> Mapping[str, Any]:
        return {
            name: value
            for name, optional in _keys(type(self))
            if (value := getattr(self, name)) is not None or not optional
        }

    def __getitem__(self, key: str) -> Any:
        return self._listed()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self._listed())

    def items(self) -> ItemsView[str, Any]:
        """The keys with their values."""
        return self._listed().items()


@cache
def _keys(kind: Any) -> tuple[tuple[str, bool], ...]:
    """The listed fields of a class of evidence, each with whether it is optional."""
    types = get_type_hints(kind)
    for taken in types.keys() & {"get", "items", "keys", "values", "statement", "explain", "topic"}:
        raise TypeError(f"the field {taken!r} of {kind.__name__} hides a method; rename it")
    return tuple(
        (each.name, each.default is None)
        for each in fields(kind)
        if get_origin(types[each.name]) is not Unlisted
    )


@dataclass(frozen=True, repr=False)
class PlainValues(Evidence):
    """The evidence of a finding whose statement was given as text."""

    given: Mapping[str, Any] = field(default_factory=dict)

    def _listed(self) -> Mapping[str, Any]:
        return self.given

    def __repr__(self) -> str:
        return repr(self.given)


NO_EVIDENCE = PlainValues(frozendict())


@dataclass(slots=True)
class Finding:
    """One rule's verdict on one column, or on the table if `column` is `None`.

    Attributes:
        observed: The measured value, where the rule measured one.
        action: The name of what `fix` does about a failure.
        statement: The measured value and the limit in words, or the reason for a skip.
        evidence: The rule's further numbers, such as `partner` or `p_value`.
        repair: What goes into the plan. A passing column can have one: bounds for new data.
        source: The `Rule` that found it; `None` for one of Pandera's own checks.
        remedy: What `fix` does about a failure, or else what the user can do.
        error: What one of Pandera's checks raised. No other part of the message quotes a cell.
    """

    rule: str
    column: Label
    status: Status
    observed: Any = None
    limit: Any = None
    action: str | None = None
    statement: str = ""
    evidence: Evidence = field(default_factory=lambda: NO_EVIDENCE)
    repair: Action | None = None
    source: Any = field(default=None, repr=False, compare=False)
    remedy: str = ""
    error: str | None = None

    @property
    def text(self) -> str:
        """The message without the column's name."""
        text = f"skipped, {self.statement}" if self.status == "skipped" else self.statement
        if self.error is not None:
            text = f"{text}: {self.error}"
        return f"{text}; {self.remedy}" if self.remedy else text

    @property
    def message(self) -> str:
        """The column, the measured value, the limit and the remedy."""
        return self.text if self.column is None else f"{show(self.column)}: {self.text}"

    @property
    def topic(self) -> str:
        """What the rule objects to, in a few words."""
        return (
            self.evidence.topic or (self.source and self.source.topic) or as_title(show(self.rule))
        )

    def as_warning(self, remedy: str = LEFT_AS_IT_IS) -> Finding:
        """A failure as a mere warning, for a rule that repairs only what it is sure of."""
        return replace(self, status="warned", action=None, repair=None, remedy=remedy)

    def sampled(self, n_rows: int | None) -> Finding:
        """The finding, saying that its verdict rests on a sample of this many rows, if on one."""
        if n_rows is None:
            return self
        return replace(self, statement=f"{self.statement} (judged by a sample of {n_rows:,} rows)")

    def repaired_by(self, repair: Action | None, advice: str) -> Finding:
        """A failure with this repair, or if there is none, with this advice in its place."""
        if repair is None:
            return replace(self, action=None, repair=None, remedy=advice)
        return replace(self, repair=repair, remedy=f"fix {repair.remedy}")

    def without_error(self) -> Finding:
        """The finding for a page or a log, which must not show the cell that an error may quote."""
        if self.error is None:
            return self
        return replace(self, error=None, remedy="print the report to see its error")

    @property
    def shareable(self) -> str:
        """The message without the text of a check's error."""
        return self.without_error().message

    def __str__(self) -> str:
        examples = self.evidence.get("examples")
        if not examples:
            return self.message
        shown = ", ".join(f"{show(value)} in row {show(row)}" for row, value in examples)
        return f"{self.message} (such as {shown})"


def rules_of(findings: Iterable[Finding]) -> list[Any]:
    """The rules behind these findings, each once."""
    return list({id(f.source): f.source for f in findings if f.source is not None}.values())


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Failures that no fix repairs, then all else by its concern, and leaks by their score."""

    def place(finding: Finding) -> tuple[bool, int, bool, float]:
        concern = finding.evidence.concern(finding)
        score = finding.observed if concern is Concern.GIVES_AWAY else None
        failed = finding.status == "failed"
        return not (failed and finding.action is None), concern, not failed, -(score or 0)

    return sorted(findings, key=place)


def unchecked(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings of each rule that skipped everything it was given."""
    by_rule: dict[int, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(id(finding.source), []).append(finding)
    return [found for found in by_rule.values() if all(f.status == "skipped" for f in found)]


class TextLine(NamedTuple):
    """A line of a printed report. For a rule's total, `heading` is the status that it counts."""

    text: str
    heading: Status | None = None


def grouped_lines(findings: Iterable[Finding], *, examples: bool = True) -> Iterator[TextLine]:
    """Each rule's total, and then its first few findings. Only `examples` quote any rows."""
    groups: dict[tuple[str, Status], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.status), []).append(finding)
    for (rule, status), members in groups.items():
        yield TextLine(f"{rule}: {len(members):,} {status}", status)
        most = _LINES_PER_GROUP[status]
        for finding in members[:most]:
            yield TextLine(f"  {finding if examples else finding.shareable}")
        if len(members) > most:
            yield TextLine(f"  and {len(members) - most:,} more")


def grouped(findings: Iterable[Finding], *, examples: bool = True) -> list[str]:
    """The text of `grouped_lines`."""
    return [line.text for line in grouped_lines(findings, examples=examples)]
