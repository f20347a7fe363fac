"""Relevance, duplicates and detectors: python -m benchmarks.selection [ROWS COLUMNS]"""

import sys

import numpy as np
from feature_engine.selection import DropDuplicateFeatures
from sklearn import covariance, ensemble, linear_model, neighbors, svm
from sklearn import feature_selection as selection
from sklearn.preprocessing import scale

import prepchecks as prep
from benchmarks.measuring import duration, header, row, timed
from benchmarks.workloads import TARGET, signal_table
from prepchecks.parallel import thread_count
from prepchecks.stats.outlier_detectors import FIT_ROWS
from prepchecks.stats.relevance.models import TREES, lasso_penalty, leaf_rows


def peers(table):
    """For each rule, the bare calls that it needs, with the same settings, on ready-made arrays."""
    features, y, jobs = table.drop(columns=TARGET), table[TARGET].to_numpy(), thread_count()
    x, scaled = features.to_numpy(), scale(features)
    n_rows, n_columns = x.shape
    trees = ensemble.ExtraTreesClassifier(TREES, min_samples_leaf=leaf_rows(n_rows), n_jobs=jobs)
    lasso = linear_model.Lasso(lasso_penalty(n_rows, n_columns), fit_intercept=False)
    label = scale(y)
    yield prep.top_features(10, "mutual_info"), lambda: selection.mutual_info_classif(x, y)
    yield prep.top_features(10, "anova"), lambda: selection.f_classif(x, y)
    yield prep.top_features(10, "chi2"), lambda: selection.chi2(x, y)
    yield prep.no_duplicate_columns(), lambda: DropDuplicateFeatures().fit(features)
    yield prep.top_features(10, "extra_trees"), lambda: trees.fit(x, y).feature_importances_
    yield prep.top_features(10, "lasso"), lambda: lasso.fit(scale(x), label)
    forest_rows = min(n_rows, FIT_ROWS["isolation_forest"])
    detectors = {
        "isolation_forest": ensemble.IsolationForest(max_samples=forest_rows, n_jobs=jobs),
        "elliptic_envelope": covariance.EllipticEnvelope(support_fraction=0.9),
        "one_class_svm": svm.OneClassSVM(nu=0.1, gamma=0.25 / n_columns),
        "lof": neighbors.LocalOutlierFactor(50, novelty=True),
    }
    for method, model in detectors.items():
        rows = np.random.default_rng(0).permutation(n_rows)[: FIT_ROWS[method]]
        yield (
            prep.no_multivariate_outliers(method),
            lambda model=model, rows=rows: model.fit(scaled[rows]).score_samples(scale(x)),
        )


if __name__ == "__main__":
    data = signal_table(*map(int, sys.argv[1:] or (40_000, 200)))
    header("Rule", "`audit`", "Peer", "Speed-up")
    for check, peer in peers(data):
        schema = prep.build_schema(check, target=TARGET)
        ours, _ = timed(lambda schema=schema: prep.audit(data, schema), budget=3)
        theirs, _ = timed(peer, budget=3)
        row(f"`{check.error}`", duration(ours), duration(theirs), f"{theirs / ours:.2f}×")
