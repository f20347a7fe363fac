"""The batch gate: is a raw batch like the training data, allowing for chance?"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from prepchecks.actions import Action
from prepchecks.actions.entries import read_action
from prepchecks.bridge.registration import register
from prepchecks.engines.base import Kind
from prepchecks.gate.evidence import (
    ANOTHER_VALUE,
    MISSING,
    ONE_VALUE,
    Drift,
    Trait,
    Usability,
    outside,
)
from prepchecks.json_values import decode
from prepchecks.labels import Label, as_label, suggest
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope
from prepchecks.rules.findings import Evidence, Finding
from prepchecks.stats.baseline import SAMPLE_ROWS, Baseline, baselines, without_range
from prepchecks.stats.significance import hypergeometric_tails


def measure_baselines(profile: Profile, labels: Sequence[Label]) -> dict[Label, Baseline]:
    """Describe these columns, for the gate to compare."""
    gaps, sample = profile.missing(labels), profile.sample(labels, SAMPLE_ROWS)
    found = baselines(profile.n_rows, list(gaps.values()), list(sample.columns.values()))
    return dict(zip(labels, found, strict=True))


def _family(kind: Kind) -> str:
    """One name for the kinds that a file reader may swap from one batch to the next."""
    return "numeric" if kind.numeric else "text" if kind is Kind.CATEGORY else kind.value


class _Test(NamedTuple):
    """`hits` of `n` in the batch against `known_hits` of `known` in training."""

    trait: Trait
    column: Label
    hits: int
    n: int
    known_hits: int
    known: int
    spare_hits: int = 0
    rivals: float = 1


def _commonest(label: Label, batch: Baseline, known: Baseline) -> _Test:
    """The batch's commonest value, against the most that this value can have had in training."""
    other = known.top_key is not None and batch.top_key not in (None, known.top_key)
    usual = known.n_second if other else known.n_top
    # The value was picked for being common, so correct for how many could have been picked.
    rivals = max((known.n_sampled - known.n_top * other) / max(usual, 1), 1)
    counts = batch.n_top, batch.n_sampled, usual, known.n_sampled
    return _Test(ANOTHER_VALUE if other else ONE_VALUE, label, *counts, rivals=rivals)


@dataclass(frozen=True)
class BatchGate(Rule):
    """Fail a batch that differs from the training data. `plan.batch_schema()` makes it.

    Attributes:
        false_alarm: The highest chance that a healthy batch fails.
        margin: A share must also have risen by more than this.
        training: For each column its label, its kind and the fields of its `Baseline`.
        cleaning: The plan's conversions of raw cells, as JSON.
    """

    name = "batch_gate"
    no_repair = "Check the batch's source."
    can_be_overruled = False  # it describes a batch, and changes nothing
    actions = ()
    whole_table = True

    false_alarm: float = 0.01
    margin: float = 0.02
    training: Any = None
    cleaning: Any = None

    def check_parameters(self) -> None:
        self.require_number("false_alarm", 0, 1, above=True)
        self.require_number("margin", 0, 1)
        try:
            self._set(training=as_label(self.training or ()), cleaning=tuple(self.cleaning or ()))
            self._expected()
            self._conversions()
        except (TypeError, ValueError, LookupError) as error:
            self.refuse(f"its training statistics are damaged ({error}); use plan.batch_schema()")

    def _expected(self) -> dict[Label, tuple[Kind, Baseline]]:
        return {c: (Kind(kind), Baseline(*rest).checked()) for c, kind, *rest in self.training}

    def _conversions(self) -> list[Action]:
        return [read_action(decode(json.loads(text))) for text in self.cleaning]

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        expected = self._expected()
        profile, refused = profile.after_conversions(self._conversions())
        present = [label for label in expected if label in profile.table.columns]
        gaps, sound = profile.missing(present), {}
        for label, (kind, baseline) in expected.items():
            wanted = _family(kind)
            if label not in gaps:
                unknown = [other for other in profile.table.columns if other not in expected]
                problem = f"absent from the batch{suggest(label, unknown)}"
            elif label in refused:
                problem = refused[label]
            else:
                found = _family(profile.kind(label))
                empty = gaps[label] == profile.n_rows or baseline.n_missing == baseline.n_rows
                problem = (
                    ""
                    if found == wanted or empty or kind is Kind.OTHER
                    else f"{found}, but {wanted} in training"
                )
            if not problem:
                sound[label] = baseline
            evidence = Usability(problem or f"present, {wanted}")
            yield self._finding("batch_column", label, bool(problem), evidence)
        yield from self._compare(list(self._tests(profile, sound)))

    def _tests(self, profile: Profile, sound: dict[Label, Baseline]) -> Iterator[_Test]:
        batches = measure_baselines(profile, list(sound))
        # Decimals that were not read as numbers in training are not read as numbers now.
        for label, kind, *_ in self.training:
            if label in sound and kind == Kind.OTHER and profile.kind(label) is Kind.DECIMAL:
                sample = profile.sample([label], SAMPLE_ROWS).columns[label]
                batches[label] = without_range(batches[label], sample)
        ranges = {
            label: (known.low, known.high)
            for label, known in sound.items()
            if known.low is not None and known.high is not None and profile.kind(label).numeric
        }
        outliers = profile.outliers(ranges)
        for label, known in sound.items():
            batch = batches[label]
            counts = batch.n_missing, batch.n_rows, known.n_missing, known.n_rows
            yield _Test(MISSING, label, *counts)
            if not batch.n_sampled or not known.n_sampled:
                continue
            if label in ranges:
                counts = (
                    outliers[label].n,
                    batch.n_rows - batch.n_missing,
                    known.n_outside,
                    known.n_sampled,
                )
                # The range was fitted to the training sample, so allow for one more value outside.
                yield _Test(outside(*ranges[label]), label, *counts, spare_hits=1)
            yield _commonest(label, batch, known)

    def _compare(self, tests: list[_Test]) -> Iterator[Finding]:
        """One-sided Fisher tests, with Bonferroni's correction over all of them."""
        hits, n, known_hits, known, spare, rivals = (
            np.array([t[2:] for t in tests]).reshape(-1, 6).T
        )
        marked = hits + np.minimum(known_hits + spare, known)
        p_values = np.minimum(hypergeometric_tails(hits, n + known, marked, n)[1] * rivals, 1)
        for test, p_value in zip(tests, p_values.tolist(), strict=True):
            share, usual = test.hits / test.n, test.known_hits / test.known
            risen = share - usual > self.margin + 1e-12
            failed = risen and p_value * len(tests) <= self.false_alarm
            evidence = Drift(p_value, usual, test.trait, test.hits, test.n, risen)
            numbers = {"observed": share, "limit": usual + self.margin}
            yield self._finding(test.trait.rule, test.column, failed, evidence, **numbers)

    def _finding(
        self, rule: str, column: Label, failed: bool, evidence: Evidence, **numbers: Any
    ) -> Finding:
        advice = "check the batch's source"
        finding = self.verdict(column, failed, evidence, advice=advice, **numbers)
        finding.rule = rule
        return finding


batch_gate = register(BatchGate)
