"""A Hypothesis strategy for schemas that mix the rules."""

from hypothesis import strategies as st

import prepchecks as prep
from prepchecks.rules.relevance.rules import METHODS
from prepchecks.stats.outlier_detectors import FIT_ROWS

_BOUNDS = {
    "action": st.sampled_from(["cap", "cap", "drop_rows", "set_nan"]),
    "tail": st.sampled_from(["both", "both", "lower", "upper"]),
    "max_share": st.sampled_from([0, 0, 0.1]),
}


def _made(rule, **options):
    return st.fixed_dictionaries(options).map(lambda chosen: rule(**chosen))


RULES = [
    _made(prep.max_nan_share, limit=st.sampled_from([0, 0.35, 0.7])),
    _made(prep.nan_class_balance, alpha=st.sampled_from([None, 0.5])),
    _made(prep.not_constant),
    _made(prep.near_zero_variance, freq_cut=st.sampled_from([3, 19]), count_nan=st.booleans()),
    _made(prep.iqr_bounds, **_BOUNDS),
    _made(prep.std_bounds, k=st.sampled_from([1, 3]), **_BOUNDS),
    _made(prep.percentile_bounds, **_BOUNDS),
    _made(prep.mad_bounds, **_BOUNDS),
    _made(
        prep.max_correlation,
        limit=st.sampled_from([0.3, 0.9]),
        method=st.sampled_from(["pearson", "spearman", "kendall"]),
        prefer=st.sampled_from(["most", "first", "target"]),
    ),
    _made(prep.no_placeholders, values=st.just(["v1", "v20"])),
    _made(prep.labelled_rows),
    _made(prep.max_row_nan_share, limit=st.sampled_from([0.2, 0.5])),
    _made(prep.forbidden_columns, names=st.just(["a", 0])),
    _made(prep.no_duplicate_columns),
    _made(prep.no_linear_combinations),
    _made(prep.no_target_leakage, limit=st.sampled_from([0.4, 0.98])),
    _made(prep.top_features, k=st.just(2), method=st.sampled_from(METHODS)),
    _made(prep.min_relevance, limit=st.sampled_from([None, 0.01]), method=st.sampled_from(METHODS)),
    _made(prep.no_multivariate_outliers, method=st.sampled_from(list(FIT_ROWS))),
]


def rule_mixes():
    rules = st.lists(st.one_of(RULES), min_size=1, max_size=5)
    return rules.map(lambda checks: prep.build_schema(*checks, target="y"))
