"""The rule on correlated columns."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from prepchecks.engines.base import Array, Mask
from prepchecks.labels import Label, counted
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, Stage, as_labels, not_numeric
from prepchecks.rules.correlation.evidence import Correlated, Uncorrelated
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.relevance.rules import score_columns
from prepchecks.rules.targets import labelled
from prepchecks.stats.moments import ColumnMoments
from prepchecks.stats.pair_search import MAX_COLUMNS, PairSearch
from prepchecks.stats.pearson import GUESSING_ROWS
from prepchecks.stats.uncorrelated_columns import keep_in_order, keep_most

_LEAST_OVERLAP = 3
_PARTNERS_COMPARED = 8
_UNDEFINED = "its correlations are undefined: on the shared rows, one of each pair does not vary"


@dataclass(frozen=True)
class MaxCorrelation(Rule):
    """Fail enough columns that no pair of the rest has |r| above `limit`; the fix drops them.

    Attributes:
        limit: The highest |r|, below 1, over the rows that both columns have.
        method: `"pearson"`, `"spearman"` or `"kendall"`.
        min_overlap: A pair that shares fewer rows is not judged. At most half the table is asked.
        prefer: Which to keep: `"most"` columns, the `"first"` in order, those most related to
            the `"target"`, or a list of favourites.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"cm": [150, 160, 185, 170], "inch": [59, 63, 73, 67]})
    >>> prep.fix(table, prep.build_schema(prep.max_correlation(0.9))).plan.dropped
    {'inch': 'max_correlation'}
    """

    name = "max_correlation"
    warns_of = "columns that are correlated above the limit"
    concern = Concern.REDUNDANT
    topic = "Repeats another column"
    stage = Stage.CROSS
    across_columns = True

    limit: float = 0.9
    method: str = "pearson"
    min_overlap: int = 30
    prefer: str | Iterable[Label] = "most"

    @classmethod
    def from_saved(cls, given: dict[str, Any]) -> dict[str, Any]:
        if 1 not in (given.get("limit"), given.get("value")):
            return given
        # Release 0.1.0 took this limit, which never fails. A warning changes no data either.
        others = {name: value for name, value in given.items() if name != "value"}
        return others | {"limit": 0.999999, "raise_warning": True}

    def check_parameters(self) -> None:
        self.require_number("limit", 0, 1)
        if self.limit == 1:
            self.refuse(
                "limit must be below 1, as no |r| is above 1 and the rule could never fail; "
                "to drop only exact linear copies, write 0.999999"
            )
        self.require_choice("method", ("pearson", "spearman", "kendall"))
        self.require_number("min_overlap", 1, whole=True)
        if isinstance(self.prefer, str) or not isinstance(self.prefer, Iterable):
            if self.prefer not in ("most", "first", "target"):
                self.refuse(
                    f"prefer must be 'most', 'first', 'target' or a list, got {self.prefer!r}"
                )
        else:
            self._set(prefer=as_labels(self.prefer) or "most")

    @property
    def _favourites(self) -> tuple[Label, ...]:
        return () if isinstance(self.prefer, str) else tuple(self.prefer)

    @property
    def needs_target(self) -> bool:
        return self.prefer == "target"

    def mentioned(self) -> tuple[Label, ...]:
        return (*super().mentioned(), *self._favourites)

    def without(self, dropped: Collection[Label]) -> Rule | None:
        rule = super().without(dropped)
        if not isinstance(rule, MaxCorrelation) or not self._favourites:
            return rule
        return replace(rule, prefer=[label for label in self._favourites if label not in dropped])

    def renamed(self, names: Mapping[Label, Label]) -> Rule:
        prefer = [names.get(label, label) for label in self._favourites] or self.prefer
        return Rule.renamed(replace(self, prefer=prefer), names)

    def announce(self, profile: Profile, scope: Scope) -> Iterator[None]:
        numeric = [label for label in scope.features if profile.kind(label).numeric]
        profile.expect(numeric, ColumnMoments())
        if self.method == "pearson" and not scope.attached:
            yield
            profile.expect_sample(GUESSING_ROWS)
            yield
            profile.expect_pairs(numeric, self.limit)

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        judged = set(scope.columns)
        in_turn = sorted(scope.features, key=lambda label: label not in judged)
        numeric = [label for label in in_turn if profile.kind(label).numeric]
        self.require_at_most(numeric, MAX_COLUMNS)
        moments = profile.moments(numeric)
        labels = [label for label in numeric if moments[label].norm]
        focus = len(judged.intersection(labels))
        found = (
            {f.column: f for f in self._judge_varying(profile, scope, labels, focus)}
            if focus
            else {}
        )
        for label in scope.columns:
            if label in found:
                yield found[label]
            elif label in moments:
                if moments[label].norm:  # it passed, and the scope is brief
                    continue
                yield self.skip(label, "its values do not vary, so its correlation is undefined")
            else:
                yield self.skip(label, not_numeric(profile.kind(label)))
        if None in found:
            yield found[None]

    def _judge_varying(
        self, profile: Profile, scope: Scope, labels: list[Label], focus: int
    ) -> Iterable[Finding]:
        overlap = max(_LEAST_OVERLAP, min(self.min_overlap, profile.n_rows // 2))
        search = profile.pairs(labels, focus, self.method, self.limit, overlap)
        place = {label: at for at, label in enumerate(search.labels)}
        places = np.array([place[label] for label in labels])
        conflicts, left_out = search.conflicts(places), search.left_out(places).tolist()
        unmeasured = search.unmeasured(places).tolist()
        kept = self._keep(profile, labels, focus, conflicts)
        partners = _partners(search, places, conflicts, kept)
        sampled, too_few = search.sampled_rows, f"fewer than {overlap} rows"
        sample = {} if sampled is None else {"sampled_rows": sampled}
        for at, label in enumerate(labels[:focus]):
            reason = None
            if at in partners:
                other, r = partners[at]
                correlated = Correlated(
                    partner=labels[other], r=r, sampled_rows=sampled, pairs_left_out=left_out[at]
                )
                yield self.verdict(label, True, correlated, observed=abs(r), limit=self.limit)
            elif len(labels) == 1:
                reason = "there is no other numeric column that varies"
            elif left_out[at] == len(labels) - 1:
                reason = f"it shares {too_few} with every other column"
            elif unmeasured[at] == len(labels) - 1:
                reason = _UNDEFINED
            elif not scope.brief:
                clear = Uncorrelated(sampled_rows=sampled, pairs_left_out=left_out[at])
                yield self.verdict(label, False, clear, limit=self.limit)
            if reason:
                yield self.skip(label, reason, **sample, pairs_left_out=left_out[at])
        if pairs := sum(left_out) // 2:
            reason = f"{counted(pairs, 'pair')} of columns with {too_few} in common"
            yield self.skip(None, reason, pairs_left_out=pairs)

    def _keep(self, profile: Profile, labels: list[Label], focus: int, conflicts: Mask) -> Mask:
        """The columns to keep. Those past `focus` are only compared with, and always stay."""
        if not conflicts.any():
            return np.ones(len(labels), dtype=bool)
        kept = np.arange(len(labels)) >= focus
        free = ~kept & ~conflicts[focus:].any(axis=0)
        place = {label: at for at, label in enumerate(labels)}
        asked = [place[label] for label in self.kept if label in place]
        if self.prefer == "first":
            order = dict.fromkeys([*asked, *range(focus)])
            return kept | keep_in_order(conflicts, list(order), free)
        preferred = self._favourites
        if self.prefer == "target":
            rivals = (free & conflicts.any(axis=1)).nonzero()[0]
            preferred = self._by_relevance(profile, [labels[at] for at in rivals])
        order = dict.fromkeys([*asked, *(place[c] for c in preferred if c in place)])
        favourites = keep_in_order(conflicts, list(order), free)
        free &= ~favourites & ~conflicts[favourites].any(axis=0)
        gaps = np.array(list(profile.missing(labels).values()))
        # Other tools go by the table's order or by name. Trying both keeps as many as they do.
        orders = (range(len(labels)), sorted(range(len(labels)), key=lambda at: str(labels[at])))
        return kept | favourites | keep_most(conflicts, free, gaps, orders)

    def _by_relevance(self, profile: Profile, labels: list[Label]) -> tuple[Label, ...]:
        """The columns by falling ANOVA score, which is steady enough to rank near-copies."""
        data = labelled(self, profile, labels)
        if isinstance(data, str):
            return ()
        found = score_columns(data, labels, "anova").items()
        scores = {label: score.value for label, score in found if not isinstance(score, str)}
        return tuple(sorted(labels, key=lambda label: -scores.get(label, 0.0)))


def _partners(
    search: PairSearch, places: Array, conflicts: Mask, kept: Mask
) -> dict[int, tuple[int, float]]:
    """For each dropped column, the most correlated of its first few kept conflicts, and their r."""
    pairs = [
        (at, other)
        for at in (~kept).nonzero()[0].tolist()
        for other in (conflicts[at] & kept).nonzero()[0][:_PARTNERS_COMPARED].tolist()
    ]
    values = search.correlations([(int(places[a]), int(places[b])) for a, b in pairs])
    partners: dict[int, tuple[int, float]] = {}
    for (at, other), r in zip(pairs, values, strict=True):
        if at not in partners or abs(r) > abs(partners[at][1]):
            partners[at] = (other, r)
    return partners
