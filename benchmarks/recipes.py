"""Each rule as people write it without prepchecks, in pandas, NumPy or scikit-learn.

A recipe takes the features and the target and returns a `Repair`, which `Repair.apply` carries out.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pandera.pandas as pa
from sklearn import ensemble, feature_selection

from benchmarks.peers import unbalanced
from benchmarks.workloads import TARGET

PLACEHOLDERS = ["", "?", "n/a"]


@dataclass
class Repair:
    drop: list = field(default_factory=list)
    bounds: tuple | None = None
    blank: list = field(default_factory=list)
    rows: pd.Series | None = None
    clean: bool = True

    @property
    def passed(self):
        return self.clean and not len(self.drop) and not self.blank

    def apply(self, table):
        table = table.drop(columns=self.drop)
        if self.bounds:
            low, high = self.bounds
            table = table.assign(
                **{name: table[name].clip(low[name], high[name]) for name in low.index}
            )
        table = table.assign(**{n: table[n].mask(table[n].isin(PLACEHOLDERS)) for n in self.blank})
        return table if self.rows is None else table[~self.rows]


def numeric(x):
    return x.select_dtypes("number")


def where(flags):
    return Repair(list(flags.index[flags.to_numpy(dtype=bool)]))


def near_zero(column):
    counts = column.value_counts().to_numpy()
    return len(counts) < 2 or (counts[0] > 19 * counts[1] and len(counts) <= 0.1 * len(column))


def bounded(x, low, high):
    low, high = low[low < high].astype(float), high[low < high].astype(float)
    x = x[low.index]
    if any(dtype.kind in "iu" for dtype in x.dtypes):
        low, high = np.ceil(low), np.floor(high)
    return Repair(
        bounds=(low, high), clean=not ((x < low) | (x > high)).to_numpy(na_value=False).any()
    )


def iqr(x, y):
    q1, q3 = (row for _, row in numeric(x).quantile([0.25, 0.75]).iterrows())
    return bounded(x, q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))


def std(x, y):
    mean, spread = numeric(x).mean(), numeric(x).std()
    return bounded(x, mean - 3 * spread, mean + 3 * spread)


def percentile(x, y):
    return bounded(x, *(row for _, row in numeric(x).quantile([0.05, 0.95]).iterrows()))


def mad(x, y):
    median = numeric(x).median()
    reach = 3.5 * 1.4826 * (numeric(x) - median).abs().median()
    return bounded(x, median - reach, median + reach)


def above(matrix):
    conflicts, keep = np.triu(matrix.abs().to_numpy() > 0.9, 1), np.ones(len(matrix), dtype=bool)
    for at in range(len(matrix)):
        if keep[at]:
            keep &= ~conflicts[at]
    return list(matrix.columns[~keep])


def duplicates(x, y):
    hashes = {
        name: pd.util.hash_pandas_object(c, index=False).to_numpy().tobytes()
        for name, c in x.items()
    }
    return where(pd.Series(hashes, dtype=object).duplicated())


def combinations(x, y):
    x = numeric(x).dropna().astype(float)
    if len(x) < x.shape[1]:
        return Repair()
    residuals = np.abs(np.linalg.qr(x.to_numpy(), mode="r").diagonal())
    return Repair(list(x.columns[residuals <= 1e-7 * np.linalg.norm(x, axis=0)]))


def filled(x):
    """What scikit-learn needs: codes for categories, and no gaps."""
    text = x.columns.difference(numeric(x).columns)
    x = x.assign(**{name: pd.factorize(x[name])[0] for name in text}).astype(float)
    return x.fillna(x.mean()).fillna(0)


def top_by_information(x, y):
    scores = feature_selection.mutual_info_classif(filled(x), y)
    return Repair(list(x.columns[np.argsort(-scores)[10:]]))


def significant(x, y):
    return Repair(
        list(x.columns[~(feature_selection.f_classif(filled(x), y)[1] < 0.05 / x.shape[1])])
    )


def leaks(x, y):
    """Each column's AUC from its ranks, which is the quickest screen in use."""
    positive = (y == 1).to_numpy(dtype=bool)
    auc = (filled(x).rank()[positive].mean() - (positive.sum() + 1) / 2) / (~positive).sum()
    return where((auc - 0.5).abs() > 0.48)


def dropping(rows):
    return Repair(rows=rows, clean=not rows.any())


def forest(x, y):
    model = ensemble.IsolationForest(
        max_samples=min(len(x), 50_000), n_jobs=-1, contamination=0.002
    )
    return dropping(pd.Series(model.fit_predict(filled(x)) < 0, index=x.index))


def placeholders(x, y):
    text = x.select_dtypes(exclude="number")
    return Repair(
        blank=[n for n, c in text.items() if c.str.strip().str.lower().isin(PLACEHOLDERS).any()]
    )


RECIPES = {
    "max_nan_share": lambda x, y: where(x.isna().mean() > 0.35),
    "nan_class_balance": lambda x, y: where(unbalanced(x.isna(), y)),
    "not_constant": lambda x, y: where(x.nunique(dropna=False) <= 1),
    "near_zero_variance": lambda x, y: Repair([name for name, c in x.items() if near_zero(c)]),
    "iqr_bounds": iqr,
    "std_bounds": std,
    "percentile_bounds": percentile,
    "mad_bounds": mad,
    "max_correlation": lambda x, y: Repair(above(numeric(x).corr(min_periods=30))),
    "no_duplicate_columns": duplicates,
    "no_linear_combinations": combinations,
    "top_features": top_by_information,
    "min_relevance": significant,
    "no_target_leakage": leaks,
    "no_multivariate_outliers": forest,
    "no_placeholders": placeholders,
    "labelled_rows": lambda x, y: dropping(y.isna()),
    "max_row_nan_share": lambda x, y: dropping(x.isna().mean(axis=1) > 0.95),
    "forbidden_columns": lambda x, y: Repair([name for name in x if name.lower() == "lab_00001"]),
}
ONE_COLUMN_AT_A_TIME = [*list(RECIPES)[:8], "no_placeholders"]


def judge(name, table):
    return RECIPES[name](table.drop(columns=TARGET), table[TARGET])


def fix(name, table):
    return judge(name, table).apply(table)


def gate(table, low, high):
    table = table[low.index]
    top = [column.value_counts().max() for _, column in table.items()]
    return table.isna().mean(), ((table < low) | (table > high)).mean(), top


def report(name, table):
    """The least that a page can hold: each column's verdict."""
    return (
        pd.Series(table.columns.isin(judge(name, table).drop), table.columns).to_frame().to_html()
    )


def frame_lambda(name):
    return pa.Check(lambda table: judge(name, table).passed)


def column_lambda(name, y):
    return pa.Check(lambda column: RECIPES[name](column.to_frame(), y).passed, ignore_na=False)
