"""The batch gate as a rule: is a raw batch usable, within its contract, and like its history?"""

import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from prepchecks.bridge.registration import register
from prepchecks.gate import version_1
from prepchecks.gate.cells import family, same_family
from prepchecks.gate.evidence import BatchEvidence, NotRun
from prepchecks.gate.learning import observe_later
from prepchecks.gate.options import TESTS
from prepchecks.gate.reference import EXCLUDED, Reference
from prepchecks.gate.roles import Role
from prepchecks.gate.verdicts import Difference, Settings
from prepchecks.labels import Label, as_label, suggest
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope
from prepchecks.rules.findings import Finding

_UNUSABLE = "Unusable in this batch"
_COMPARED = (Role.STEADY, Role.WANDERING, Role.CONSTANT)


@dataclass(frozen=True)
class BatchGate(Rule):
    """Fail a batch that is broken, and warn of one that has shifted. `batch_schema` makes it.

    Attributes:
        false_alarm: The highest chance that a random sample of the history's source fails.
        margin: In place of each test's own margin.
        margins: Triples of a column, a test and a margin, where `None` stands for any.
        switched_off: Pairs of a column and a test, likewise.
        reference: What the batch is held against, or the text of that in a schema file.
        training: With `cleaning`, what a schema file of version 1 has in place of `reference`.
    """

    name = "batch_gate"
    no_repair = "Check the batch's source."
    can_be_overruled = False  # it describes a batch, and changes nothing
    actions = ()
    whole_table = True

    false_alarm: float = 0.01
    margin: float | None = None
    _: KW_ONLY
    margins: Any = None
    switched_off: Any = None
    reference: Any = None
    training: Any = None
    cleaning: Any = None

    def check_parameters(self) -> None:
        self.require_number("false_alarm", 0, 1, above=True)
        self.require_number("margin", 0, optional=True)
        self._set(
            margins=as_label(self.margins or ()), switched_off=as_label(self.switched_off or ())
        )
        try:
            for _, test in (*self.all_margins(), *self.switched_off):
                if test not in (None, *TESTS):
                    raise ValueError(f"there is no test {test!r}")
            if isinstance(self.reference, str):
                self._set(reference=Reference.from_text(self.reference))
            elif not isinstance(self.reference, Reference):
                old = Reference.from_version_1(as_label(self.training or ()), self.cleaning or ())
                self._set(reference=old, training=None, cleaning=None)
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
            self.refuse(f"its statistics are damaged ({error}); make it again with batch_schema")
        for margin in self.all_margins().values():
            if isinstance(margin, bool) or not isinstance(margin, numbers.Real) or not margin >= 0:
                self.refuse(f"a margin must be a number of at least 0, got {margin!r}")

    def all_margins(self) -> dict[tuple[Label, str | None], float]:
        """The margins that the user chose, by column and test."""
        margins = {(column, test): margin for column, test, margin in self.margins}
        return margins if self.margin is None else {(None, None): self.margin, **margins}

    def with_margins(self, margins: Mapping[tuple[Label, str | None], float]) -> BatchGate:
        """The gate with these margins as well as its own."""
        chosen = {**self.all_margins(), **margins}
        return replace(self, margin=None, margins=[(*key, each) for key, each in chosen.items()])

    def announce(self, profile: Profile, scope: Scope) -> Iterator[None]:
        if self.reference.cleaning:
            profile.expect_conversions(self.reference.cleaning)
        yield

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        reference: Reference = self.reference
        alpha = self.false_alarm / reference.comparison.n_tests
        settings = Settings(alpha, self.all_margins(), frozenset(self.switched_off))
        profile, refused = profile.after_conversions(reference.cleaning)
        watched = [label for label in reference.kinds if label not in self.left_out]
        unusable = {f.column: f for f in self._unusable(profile, watched, refused, settings)}
        usable = [label for label in watched if label not in unusable]
        compare = self._differences_later(profile, usable, settings)
        objections = self._contract(profile, [*unusable, *refused], settings)
        differences, not_run = compare()
        odd = {each.column for each in differences}
        named = {f.column for f in objections if f.status != "skipped" or f.repair}
        return [
            *unusable.values(),
            *objections,
            *map(self._finding, differences),
            *(self._no_difference(label, settings) for label in usable if label not in odd),
            *(self._skip(test, None, reason) for test, reason in not_run.items()),
            *self._unwatched(profile, {*watched, *named}),
        ]

    def _unusable(
        self,
        profile: Profile,
        labels: list[Label],
        refused: Mapping[Label, str],
        settings: Settings,
    ) -> Iterator[Finding]:
        """A finding for each column that is absent or of another kind, and so gets no test."""
        kinds, columns = self.reference.kinds, profile.table.columns
        other = [c for c in labels if c in columns and not same_family(profile.kind(c), kinds[c])]
        gaps = profile.missing(other)
        for label in labels:
            if label not in columns and label in self.reference.optional:
                yield self._skip("column", label, "it is optional, and absent from the batch")
                continue
            if label not in columns:
                unknown = [each for each in columns if each not in kinds]
                problem = f"absent from the batch{suggest(label, unknown)}"
            elif label in refused:
                problem = refused[label]
            elif label in gaps and gaps[label] < profile.n_rows:
                problem = (
                    f"{family(profile.kind(label))}, but {family(kinds[label])} in the history"
                )
            else:
                continue
            if settings.runs(label, "column"):
                yield self._finding(Difference("column", label, "failed", _UNUSABLE, problem))
            else:
                yield self._skip("column", label, problem)

    def _differences_later(
        self, profile: Profile, labels: list[Label], settings: Settings
    ) -> Callable[[], tuple[list[Difference], dict[str, str]]]:
        """How the batch differs from the past, and why any test of its rows could not run.

        The function that gives them shares its pass over the batch with the schema's own checks.
        """
        reference: Reference = self.reference
        if reference.baselines:
            known = {label: reference.baselines[label] for label in labels}
            reason = (
                "this gate has the few figures of format version 1; run fix again for all tests"
            )
            found = version_1.differences(profile, known, self.false_alarm, settings)
            return lambda: (list(found), {"distribution": reason})
        history, comparison = reference.history, reference.comparison
        forms = {label: history.columns[label].form for label in labels}
        observed = observe_later(profile, forms, history.hashed)

        def compare() -> tuple[list[Difference], dict[str, str]]:
            batch = observed()
            not_run = comparison.rows.not_run(batch.hashes)
            wanted = {test: why for test, why in not_run if settings.runs(None, test)}
            return comparison.differences(batch, settings), wanted

        return compare

    def _contract(
        self, profile: Profile, unusable: list[Label], settings: Settings
    ) -> list[Finding]:
        reference: Reference = self.reference
        if not reference.contract or not settings.runs(None, "schema"):
            return []
        table = profile.table
        found = reference.contract.objections(table, {*reference.kinds, *reference.unwatched})
        gone = {*unusable, *reference.dropped, *(f.column for f in found if f.repair)}
        labels = [c for c in table.columns if c not in gone and settings.runs(c, "schema")]
        left_out = [c for c in (*reference.kinds, *reference.unwatched) if c not in labels]
        lacks = any(c not in reference.dropped for c in left_out)
        for finding in reference.contract.cells.findings(table, dict.fromkeys(labels)):
            if finding.column is None and finding.error is not None and lacks:
                reason = "it could not run without the columns that the batch lacks"
                finding = Finding(finding.rule, None, "skipped", statement=reason)
            if finding.column not in left_out:
                found.append(finding)
        return found

    def _no_difference(self, label: Label, settings: Settings) -> Finding:
        past = self.reference.comparison.columns.get(label)
        if not settings.runs(label, "column") and (label, None) in settings.skipped:
            return self._skip("column", label, "its tests are switched off")
        if past is None or past.role in _COMPARED:
            return self._finding(
                Difference("column", label, "passed", "Like the history", "like its history")
            )
        reason = f"{past.role.value}; it is still checked for missing values"
        return self._skip("distribution", label, reason, others_ran=True)

    def _unwatched(self, profile: Profile, reported: set[Label]) -> Iterator[Finding]:
        for label in profile.table.columns:
            if label not in reported:
                unknown = EXCLUDED if label in self.left_out else "it is not in the history"
                yield self._skip("column", label, self.reference.unwatched.get(label, unknown))

    def _skip(self, test: str, column: Label, reason: str, *, others_ran: bool = False) -> Finding:
        evidence = NotRun(test, others_ran)
        return replace(self.skip(column, reason), rule=f"batch_{test}", evidence=evidence)

    def _finding(self, found: Difference) -> Finding:
        evidence = BatchEvidence(
            found.topic,
            found.statement,
            found.picture,
            found.expected,
            found.p_value,
            found.limit_in_words,
        )
        figures: dict[str, Any] = {"observed": found.observed, "limit": found.limit}
        objects = found.status != "passed"
        finding = self.verdict(
            found.column, objects, evidence, advice="check the batch's source", **figures
        )
        finding.rule = f"batch_{found.test}"
        if found.status == "warned":
            finding.status, finding.remedy = "warned", "this may be a natural change"
        return finding


batch_gate = register(BatchGate)
