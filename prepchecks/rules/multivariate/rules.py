"""The rule on rows that are far from the others."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from prepchecks.actions import DropTrainingRows
from prepchecks.engines.base import Array
from prepchecks.engines.tables import Part
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, Stage
from prepchecks.rules.bounds.learned import unfit_for_bounds
from prepchecks.rules.findings import Finding
from prepchecks.rules.multivariate.evidence import FarRows
from prepchecks.stats.digests import row_hashes
from prepchecks.stats.outlier_detectors import FIT_ROWS, MAX_COLUMNS, Detector, Scaler

_LEAST_ROWS = 20
_EXAMPLES = 3


@dataclass(frozen=True)
class NoMultivariateOutliers(Rule):
    """Fail if some rows are far from the others; the fix drops them, in training only.

    Attributes:
        method: `"isolation_forest"`, `"elliptic_envelope"`, `"one_class_svm"` or `"lof"`.
        contamination: The share of rows to flag. By default, those far beyond the bulk are.

    >>> import numpy as np, pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)))
    >>> table.iloc[7] = [0, 12]
    >>> schema = prep.build_schema(prep.no_multivariate_outliers("elliptic_envelope"))
    >>> 7 in prep.fix(table, schema).dropped_rows.index
    True
    """

    name = "no_multivariate_outliers"
    topic = "Unusual rows"
    stage = Stage.OUTLIER
    actions = ("drop_rows",)
    across_columns = True

    method: str = "isolation_forest"
    contamination: float | None = None
    _: KW_ONLY
    seed: int = 0

    def check_parameters(self) -> None:
        self.require_choice("method", tuple(FIT_ROWS))
        self.require_number("contamination", 0, 0.5, above=True, optional=True)
        self.require_seed()

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        # A rare flag lies many standard deviations out, which does not make its rows outliers.
        skips = unfit_for_bounds(self, profile, scope.features, named=self.columns is not None)
        moments = profile.moments([label for label in scope.features if label not in skips])
        skips |= {c: self.skip(c, "no spread") for c, found in moments.items() if not found.norm}
        yield from (skips[label] for label in scope.columns if label in skips)
        labels = [label for label in moments if label not in skips]
        self.require_at_most(labels, MAX_COLUMNS)
        n_rows = min(profile.n_rows, FIT_ROWS[self.method])
        least = max(_LEAST_ROWS, 5 * len(labels) if self.method == "elliptic_envelope" else 0)
        if not labels:
            yield self.skip(None, "there is no continuous column")
        elif n_rows < least:
            yield self.skip(None, f"{self.method} needs {least:,} rows here, and has {n_rows:,}")
        else:
            sample = profile.sample(labels, n_rows, self.seed)
            gappy = any(profile.missing(labels).values())
            scaler = Scaler.fit(sample, [moments[label] for label in labels], gappy)
            rows = scaler.rows(sample)
            try:
                detector = Detector.fit(self.method, scaler, rows, self.seed)
            except ValueError:
                yield self.skip(None, f"too many rows are alike to fit {self.method}")
                return
            if n_rows == profile.n_rows and not profile.table.partitioned:
                scored = _score(detector, sample, rows)
            else:
                del rows  # not held while the whole table is scored
                scored = profile.table.reduce(partial(_score, detector), _side_by_side)
            yield self._detect(profile, detector, scored, n_rows)

    def _detect(self, profile: Profile, detector: Detector, scored: Array, n_fit: int) -> Finding:
        labels = list(detector.scaler.labels)
        scores = scored[0].round(9)
        if self.contamination is None:
            bar = detector.threshold(scores, self.seed)
            if 2 * np.count_nonzero(scores == np.median(scores)) > len(scores):
                return self.skip(None, f"too many rows are alike for {self.method} to set a limit")
        else:
            bar = float(np.quantile(scores, 1 - self.contamination))
        far, hashes = scored[1:, scores > bar].astype(np.int64).tolist()
        shown = dict(zip(hashes[:_EXAMPLES], scores[scores > bar].tolist(), strict=False))
        examples = (
            profile.table.reduce(partial(_examples, labels, shown), operator.add) if far else []
        )
        evidence = FarRows(
            n_rows=len(far),
            method=self.method,
            examples=tuple(examples[:_EXAMPLES]),
            threshold=bar,
            table_rows=profile.n_rows,
            n_columns=len(labels),
            sampled_rows=n_fit if n_fit < profile.n_rows else None,
        )
        repair = DropTrainingRows(None, tuple(labels), tuple(far), tuple(hashes))
        return self.verdict(
            None,
            bool(far),
            evidence,
            observed=float(scores.max()),
            limit=round(bar, 9),
            repair=repair if far else None,
        )


def _score(detector: Detector, part: Part, rows: Array | None = None) -> Array:
    hashes = row_hashes(part, detector.scaler.labels)
    return np.array([detector.scores(part, rows), part.positions(), hashes])


def _side_by_side(first: Array, second: Array) -> Array:
    return np.hstack([first, second])


def _examples(labels: list[Label], scores: dict[int, float], part: Part) -> list[tuple[Any, float]]:
    """The label and the score of each row that has one of these hashes."""
    hashes = row_hashes(part, labels)
    rows = np.isin(hashes, list(scores)).nonzero()[0][:_EXAMPLES].tolist()
    return [(part.row_label(row), float(f"{scores[hashes[row]]:.4g}")) for row in rows]
