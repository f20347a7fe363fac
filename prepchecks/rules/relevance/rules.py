"""Rules that keep the columns that say most about the target."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from prepchecks.engines.base import Kind
from prepchecks.engines.blocks import in_blocks
from prepchecks.labels import Label
from prepchecks.parallel import each
from prepchecks.profile import Profile
from prepchecks.rules.base import UNCOUNTABLE, Rule, Scope, Stage
from prepchecks.rules.findings import Finding
from prepchecks.rules.relevance.evidence import (
    AgainstALimit,
    AgainstShuffledCopies,
    AmongTheBest,
    Place,
    Ranked,
)
from prepchecks.rules.targets import Labelled, TargetRule, labelled
from prepchecks.stats.relevance.anova import anova, chi2
from prepchecks.stats.relevance.information import mutual_information
from prepchecks.stats.relevance.models import model_scores
from prepchecks.stats.relevance.variables import FALSE_KEEP, Score, Variable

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
    """The score in ten digits, so that the order of summation cannot break a tie."""
    if isinstance(score, str):
        return score
    return Score(*(float(f"{value:.10g}") for value in score if value is not None))


class _Ranking(NamedTuple):
    """The features' scores and ranks, and the reason why each of the others has none."""

    scores: dict[Label, Score]
    ranks: dict[Label, int]
    reasons: dict[Label, str]
    method: str
    sampled_rows: int | None


@dataclass(frozen=True)
class _Relevance(TargetRule):
    stage = Stage.CROSS
    turn = 2
    across_columns = True

    seed: int = field(default=0, kw_only=True)

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None

    def _rank(self, profile: Profile, scope: Scope, method: str, bars: bool) -> _Ranking | str:
        """The ranking of all the features, or the reason for skipping the rule."""
        data = labelled(self, profile, scope.features, numbers=method != "chi2", seed=self.seed)
        if isinstance(data, str):
            return data
        found = score_columns(data, scope.features, method, self.seed, bars)
        scores = {c: score for c in scope.features if isinstance(score := found[c], Score)}
        reasons = {label: reason for label, reason in found.items() if isinstance(reason, str)}
        best_first = sorted(scores, key=lambda label: -scores[label].value)
        ranks = {label: rank for rank, label in enumerate(best_first, 1)}
        return _Ranking(scores, ranks, reasons, method, data.sampled_rows)

    def _findings(
        self,
        scope: Scope,
        ranking: _Ranking,
        passing: Collection[Label],
        limits: Mapping[Label, float | None],
        kind: type[Ranked],
    ) -> Iterable[Finding]:
        scores, ranks, reasons, method, sampled_rows = ranking
        places = sorted(Place(ranks[c], c, scores[c].value) for c in scope.columns if c in passing)
        kept = (*places[:1], *places[-1:])
        for label in scope.columns:
            if label in reasons:
                yield self.skip(label, reasons[label])
                continue
            value, _, binned = scores[label]
            evidence = kind(value, ranks[label], method, len(ranks), kept, sampled_rows, binned)
            failed = label not in passing
            yield self.verdict(label, failed, evidence, observed=value, limit=limits[label])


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
    topic = "Not among the best"

    k: int = 10
    method: str = "mutual_info"

    def check_parameters(self) -> None:
        self.require_number("k", 1, whole=True)
        self.require_choice("method", METHODS)
        self.require_seed()

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        ranking = self._rank(profile, scope, self.method, bars=False)
        if isinstance(ranking, str):
            return self.skip_all(scope, ranking)
        best = {label for label, rank in ranking.ranks.items() if rank <= self.k}
        limit = min((ranking.scores[label].value for label in best), default=None)
        limits = dict.fromkeys(ranking.scores, limit)
        return self._findings(scope, ranking, best, limits, AmongTheBest)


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
    topic = "Says little about the target"

    limit: float | None = None
    method: str = "mutual_info"

    def check_parameters(self) -> None:
        self.require_number("limit", 0, optional=True)
        self.require_choice("method", METHODS)
        self.require_seed()

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        ranking = self._rank(profile, scope, self.method, bars=self.limit is None)
        if isinstance(ranking, str):
            return self.skip_all(scope, ranking)
        scores = ranking.scores
        passing = {label for label, score in scores.items() if not self._too_low(score)}
        if self.limit is not None:
            limits = dict.fromkeys(scores, self.limit)
            return self._findings(scope, ranking, passing, limits, AgainstALimit)
        reached = {label: score.threshold for label, score in scores.items()}
        return self._findings(scope, ranking, passing, reached, AgainstShuffledCopies)

    def _too_low(self, score: Score) -> bool:
        if self.limit is not None:
            return score.value < self.limit
        return (score.value if score.binned is None else score.binned) <= score.threshold
