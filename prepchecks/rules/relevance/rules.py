"""Rules that keep the columns that say most about the target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from prepchecks.engines.base import Kind
from prepchecks.engines.blocks import in_blocks
from prepchecks.labels import Label
from prepchecks.parallel import each
from prepchecks.profile import Profile
from prepchecks.rules.base import UNCOUNTABLE, Rule, Scope, Stage, sample_note
from prepchecks.rules.findings import Finding
from prepchecks.rules.targets import Labelled, TargetRule, labelled
from prepchecks.stats.relevance.anova import anova, chi2
from prepchecks.stats.relevance.information import mutual_information
from prepchecks.stats.relevance.models import model_scores
from prepchecks.stats.relevance.variables import FALSE_KEEP, Score, Variable
from prepchecks.wording import beside_limit, number

METHODS = ("mutual_info", "anova", "chi2", "extra_trees", "lasso")


def score_columns(
    data: Labelled, labels: Sequence[Label], method: str, seed: int = 0, bars: bool = False
) -> dict[Label, Score | str]:
    """Each column's score, or the reason why the method cannot take it."""
    found: dict[Label, Score | str] = {}
    for label in labels:
        kind = data.part.columns[label].kind
        if kind is Kind.NESTED:
            found[label] = UNCOUNTABLE
        elif kind is Kind.TIME and method not in ("mutual_info", "extra_trees"):
            found[label] = f"{method} cannot take times; convert it to numbers, or try mutual_info"
    usable, rows = [label for label in labels if label not in found], data.part.n_rows
    if not usable:
        return found
    scores: Sequence[Score | str]
    columns = [data.part.columns[label] for label in usable]
    if method in ("anova", "chi2"):
        test = anova if method == "anova" else chi2
        alpha = FALSE_KEEP / len(usable) if bars else None
        scores = in_blocks(
            lambda places: test([columns[at] for at in places], data.y, alpha), columns, rows, 3
        )
    else:
        features = each(Variable.of, columns, rows=rows)
        if method == "mutual_info":
            scores = mutual_information(features, data.y, seed, bars)
        else:
            scores = model_scores(method, features, data.y, seed, bars)
    return found | dict(zip(usable, map(_rounded, scores), strict=True))


def _rounded(score: Score | str) -> Score | str:
    """Without the digits that summation order can touch, so that ties stay ties."""
    if isinstance(score, str):
        return score
    return Score(*(float(f"{value:.10g}") for value in score if value is not None))


class _Ranked(NamedTuple):
    """A column's score, with the words and the evidence for it."""

    column: Label
    score: Score
    text: str
    evidence: dict[str, Any]


@dataclass(frozen=True)
class _Relevance(TargetRule):
    stage = Stage.CROSS
    turn = 2
    across_columns = True

    seed: int = field(default=0, kw_only=True)

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None

    def _rank(
        self, profile: Profile, scope: Scope, method: str, bars: bool
    ) -> Iterable[Finding | _Ranked]:
        """For each column a skip, or its place in the ranking."""
        data = labelled(self, profile, scope.features, numbers=method != "chi2", seed=self.seed)
        if isinstance(data, str):
            yield from self.skip_all(scope, data)
            return
        found = score_columns(data, scope.features, method, self.seed, bars)
        scores = {c: score for c in scope.features if isinstance(score := found[c], Score)}
        ranked = sorted(scores, key=lambda label: -scores[label].value)
        ranks = {label: at for at, label in enumerate(ranked, 1)}
        note, extra = sample_note(data.sampled_rows)
        for label in scope.columns:
            if label not in scores:
                yield self.skip(label, str(found[label]))
                continue
            value = scores[label].value
            shown, _ = beside_limit(value, getattr(self, "limit", None) or value)
            text = f"{method} score {shown}{note}, rank {ranks[label]:,} of {len(ranks):,}"
            evidence = {"score": value, "rank": ranks[label], "method": method, **extra}
            if scores[label].binned is not None:
                evidence["binned"] = scores[label].binned
            yield _Ranked(label, scores[label], text, evidence)


@dataclass(frozen=True)
class TopFeatures(_Relevance):
    """Fail all but the `k` columns that score best against the target; the fix drops them.

    Attributes:
        k: How many to keep. Ties go to the earlier column; skipped columns stay and do not count.
        method: `"mutual_info"`, `"anova"`, `"chi2"`, `"extra_trees"` or `"lasso"`.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2] * 10, "b": [1] * 10 + [2] * 10, "y": [0, 1] * 10})
    >>> list(prep.fix(table, prep.build_schema(prep.top_features(1), target="y")).data)
    ['a', 'y']
    """

    name = "top_features"

    k: int = 10
    method: str = "mutual_info"

    def check_parameters(self) -> None:
        self.require_number("k", 1, whole=True)
        self.require_choice("method", METHODS)
        self.require_seed()

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        everyone = replace(scope, columns=scope.features)
        items = list(self._rank(profile, everyone, self.method, bars=False))
        ranked = [item for item in items if isinstance(item, _Ranked)]
        limit = min((r.score.value for r in ranked if r.evidence["rank"] <= self.k), default=None)
        judged = {None, *scope.columns}
        for item in items:
            if item.column not in judged:
                continue
            if isinstance(item, Finding):
                yield item
                continue
            label, score, text, evidence = item
            failed, text = evidence["rank"] > self.k, f"{text}; the best {self.k:,} stay"
            yield self.verdict(label, failed, text, observed=score.value, limit=limit, **evidence)


@dataclass(frozen=True)
class MinRelevance(_Relevance):
    """Fail a column that scores too low against the target; the fix drops it.

    Attributes:
        limit: The lowest score that passes. By default a column has to beat shuffled copies.
        method: `"mutual_info"`, `"anova"`, `"chi2"`, `"extra_trees"` or `"lasso"`.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2] * 10, "b": [1] * 10 + [2] * 10, "y": [0, 1] * 10})
    >>> prep.fix(table, prep.build_schema(prep.min_relevance(), target="y")).plan.dropped
    {'b': 'min_relevance'}
    """

    name = "min_relevance"

    limit: float | None = None
    method: str = "mutual_info"

    def check_parameters(self) -> None:
        self.require_number("limit", 0, optional=True)
        self.require_choice("method", METHODS)
        self.require_seed()

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        for item in self._rank(profile, scope, self.method, bars=self.limit is None):
            if isinstance(item, Finding):
                yield item
                continue
            label, (value, limit, binned), text, evidence = item
            if self.limit is None:
                failed = (value if binned is None else binned) <= limit
                text += "" if binned is None else f"; counted in bins {binned:.4g}"
                text += f"; shuffled copies reach {limit:.4g}"
            else:
                limit = self.limit
                failed, text = value < limit, f"{text}, limit {number(limit)}"
            yield self.verdict(label, failed, text, observed=value, limit=limit, **evidence)
