"""What the page shows of a report: its verdict, funnel, cards and lists."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from prepchecks.labels import Label, show
from prepchecks.report.cards import Cards, Effect
from prepchecks.report.privacy import is_withheld, private_columns
from prepchecks.report.results import (
    Loss,
    Results,
    changed_columns,
    dropped_columns,
    shape_after,
    topic,
)
from prepchecks.report.runs import Run
from prepchecks.report.verdict import verdict
from prepchecks.rules.findings import Finding, rules_of, unchecked
from prepchecks.rules.pictures import is_number


class Step(NamedTuple):
    """One rule's line in the funnel.

    Attributes:
        left: The columns that are left after it.
        counts: Its columns, and its findings on the whole table, by status.
        n_changed: For a fix, the columns in which it changed values.
        n_changed_and_dropped: Those of them that were dropped later.
    """

    rule: str
    topic: str
    loss: Loss
    left: int
    counts: Counter[str]
    n_changed: int
    n_changed_and_dropped: int

    @property
    def quiet(self) -> bool:
        """Whether every one of its findings passed."""
        return set(+self.counts) == {"passed"}


class Skipped(NamedTuple):
    """The columns that one rule skipped for one reason."""

    rule: str
    topic: str
    reason: str
    names: list[str]


class Page:
    """A report, arranged for the template."""

    def __init__(self, results: Results, run: Run | None, most_cards: int | None = None) -> None:
        self._results = results
        self.verdict = verdict(results, run or Run())
        self.by_command = run is not None
        self.applied = run and run.applied
        self.fixed = results.losses is not None
        self.rows, self.columns = results.shape
        self.rows_out, self.columns_out = shape_after(results)
        self._findings = sorted(results.findings, key=_turn)
        self._rules = rules_of(self._findings)
        self._private = private_columns(results)
        self._affected = self._group()
        self.n_cards = len(self._affected)
        cards = Cards(results, self._private, run)
        self.cards = [cards.card(group) for group in self._affected[:most_cards]]
        idle = (found[0] for found in unchecked(results.findings))
        self.unchecked = {show(finding.rule): topic(finding) for finding in idle}

    def _group(self) -> list[list[Finding]]:
        """The findings for each card: the gravest cards first, then by rule, then the worst."""
        groups: dict[object, list[Finding]] = {}
        for finding in self._findings:
            if finding.status in ("failed", "warned"):
                key = (
                    finding.column,
                    id(finding.source or finding) if finding.column is None else None,
                )
                groups.setdefault(key, []).append(finding)
        order = {rule: at for at, rule in enumerate(dict.fromkeys(f.rule for f in self._findings))}

        def place(group: list[Finding]) -> tuple[float, ...]:
            first = group[0]
            concern = first.evidence.concern(first) if first.status == "warned" else 0
            rank = first.column is not None, order[first.rule], -_excess(first)
            return Effect.of(first), concern, *rank

        return sorted((sorted(group, key=Effect.of) for group in groups.values()), key=place)

    @property
    def steps(self) -> Iterator[Step]:
        """Each rule with what it found and removed."""
        losses = {loss.rule: loss for loss in self._results.losses or ()}
        found: dict[str, list[Finding]] = {}
        for finding in self._findings:
            found.setdefault(finding.rule, []).append(finding)
        left, dropped = self.columns, dropped_columns(self._results)
        for rule, findings in found.items():
            loss = losses.get(rule, Loss(rule, 0, 0))
            left -= loss.columns
            counts = _status_counts(findings)
            changed = changed_columns(findings) if self.fixed else set()
            n_changed = len(changed), len(changed & dropped)
            yield Step(show(rule), _heading(findings), loss, left, counts, *n_changed)

    @property
    def skipped(self) -> list[Skipped]:
        """The checks that could not run, by rule and reason."""
        groups: dict[tuple[str, str, str], list[str]] = {}
        for finding in self._findings:
            if finding.status == "skipped":
                reason = finding.statement
                if is_withheld(finding, self._private):
                    reason = "the reason is left out for an excluded or forbidden column"
                names = groups.setdefault((show(finding.rule), topic(finding), reason), [])
                names += [] if finding.column is None else [show(finding.column)]
        return [Skipped(*key, list(dict.fromkeys(names))) for key, names in groups.items()]

    @property
    def passed(self) -> list[str]:
        """The columns that passed some check, and have no card."""
        others = {None, *(group[0].column for group in self._affected)}
        others.update(label for rule in self._rules for label in rule.protected)
        labels = dict.fromkeys(f.column for f in self._results.findings if f.status == "passed")
        return [show(label) for label in labels if label not in others]

    @property
    def protected(self) -> list[tuple[str, str]]:
        """The target and the excluded columns, each with its role."""
        roles: dict[Label, str] = {}
        for rule in self._rules:
            for label in rule.protected:
                roles.setdefault(label, "excluded" if label in self._private else "target")
        return [(show(label), role) for label, role in roles.items()]


def _status_counts(findings: list[Finding]) -> Counter[str]:
    """A rule may stand in a schema twice. Each column then counts once, by its worst status."""
    ranked = sorted(
        findings, key=lambda f: ("skipped", "passed", "warned", "failed").index(f.status)
    )
    of_columns = {f.column: f.status for f in ranked if f.column is not None}
    return Counter([*of_columns.values(), *(f.status for f in ranked if f.column is None)])


def _heading(findings: list[Finding]) -> str:
    """A rule's line in the funnel is named after all that it objects to, if there is anything."""
    objections = [finding for finding in findings if finding.status in ("failed", "warned")]
    judged = next((finding for finding in findings if finding.status == "passed"), findings[0])
    return " / ".join(dict.fromkeys(map(topic, objections or [judged])))


def _turn(finding: Finding) -> tuple[int, int]:
    """When a fix would come to the finding. Pandera's own checks go first."""
    return (0, 0) if finding.source is None else (finding.source.stage, finding.source.turn)


def _excess(finding: Finding) -> float:
    """How far a finding is from its limit, to put the worst of a rule first."""
    if is_number(finding.observed) and is_number(finding.limit):
        return abs(float(finding.observed) - float(finding.limit))
    return float("inf")
