"""Each rule as people write it without prepchecks, in pandas, NumPy or scikit-learn.

A recipe takes the features and the target and returns a `Repair`, which holds all that it takes to
repair this table or another.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import pandera.pandas as pa
from pandas.tseries.api import guess_datetime_format
from sklearn import ensemble, feature_selection

from benchmarks.peers import unbalanced
from benchmarks.workloads import TARGET

PLACEHOLDERS = ["", "?", "n/a"]
CODES = [-9, *(sign * (10**digits - 1) for digits in range(2, 8) for sign in (1, -1))]
SHARED_ROWS = 1000
"""`no_shared_rows` compares a table with this many of its own first rows."""


@dataclass
class Repair:
    """Columns to drop, bounds to cap at, a function for each column to edit, and rows to drop.

    `find_rows` marks the rows of any table, and `rows` are those of the table that was judged.
    """

    drop: list = field(default_factory=list)
    bounds: dict = field(default_factory=dict)
    edits: dict = field(default_factory=dict)
    find_rows: Callable | None = None
    rows: np.ndarray | None = None
    clean: bool = True

    @property
    def passed(self):
        return self.clean and not self.drop and not self.edits

    def apply(self, table, *, copy, replay=False):
        """The repaired table. With `copy`, each column that would be shared is copied, once."""
        if self.find_rows:
            rows = np.asarray(self.find_rows(table)) if replay else self.rows
            if rows.any():
                return table[~rows]
        table = table.drop(columns=self.drop)
        new = {name: table[name].clip(*bounds) for name, bounds in self.bounds.items()}
        new |= {name: edit(table[name]) for name, edit in self.edits.items()}
        if not new:
            return table.copy(deep=copy)
        columns = {
            name: new[name] if name in new else table[name].copy(deep=copy) for name in table
        }
        return pd.DataFrame(columns, copy=False)


def text(x):
    return x.select_dtypes(["str", "object", "category"])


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
    outside = ((x < low) | (x > high)).to_numpy(na_value=False).any()
    return Repair(bounds={name: (low[name], high[name]) for name in x}, clean=not outside)


def fixed_bounds(x, y):
    names = numeric(x).columns
    return bounded(x, pd.Series(0, names), pd.Series(1000, names))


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
    others = x.columns.difference(numeric(x).columns)
    x = x.assign(**{name: pd.factorize(x[name])[0] for name in others}).astype(float)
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


def dropping(find):
    """The recipe that drops the rows that `find` marks, given the features and the target."""

    def recipe(x, y):
        rows = np.asarray(find(x, y))
        return Repair(find_rows=partial(_split, find), rows=rows, clean=not rows.any())

    return recipe


def _split(work, table):
    return work(table.drop(columns=TARGET), table[TARGET])


def forest(x, y):
    """Like a plan, it keeps the rows that it dropped, and no model."""
    model = ensemble.IsolationForest(
        max_samples=min(len(x), 50_000), n_jobs=-1, contamination=0.002
    )
    rows = model.fit_predict(filled(x)) < 0
    return dropping(lambda x, y: rows)(x, y)


def shared_rows(x, y):
    known = pd.util.hash_pandas_object(x[:SHARED_ROWS], index=False)
    return dropping(lambda x, y: pd.util.hash_pandas_object(x, index=False).isin(known))(x, y)


def small_classes(x, y):
    sizes = y.value_counts()
    return dropping(lambda x, y: y.isin(sizes.index[sizes < 10]))(x, y)


def blanking(marks, columns):
    """Blank the cells that `marks` finds, in those of the columns that have any."""
    names = [name for name, column in columns.items() if marks(column).any()]
    return Repair(edits=dict.fromkeys(names, lambda column: column.mask(marks(column))))


def placeholders(x, y):
    return blanking(lambda column: column.str.strip().str.lower().isin(PLACEHOLDERS), text(x))


def missing_codes(x, y):
    x = numeric(x)
    return blanking(lambda c: c.isin(CODES), x.loc[:, x.min().isin(CODES) | x.max().isin(CODES)])


def gross_errors(x, y):
    sizes = numeric(x).abs()
    limits = 80 * sizes.median()
    far = limits[((limits > 0) & (sizes.max() > limits)).to_numpy(dtype=bool, na_value=False)]
    return Repair(edits={n: lambda c, top=top: c.mask(c.abs() > top) for n, top in far.items()})


def ids(x, y):
    x = x.select_dtypes(["integer", "str", "object", "category"])
    return where(x.nunique() > 0.9 * x.count())


def relabelled(x, y):
    codes = {name: pd.factorize(column)[0] for name, column in x.items()}
    few = {name: c.tobytes() for name, c in codes.items() if 4 * c.max() < len(x)}
    return where(pd.Series(few, dtype=object).duplicated())


def converting(reader_of):
    """The recipe that converts the text columns which `reader_of(first value)` mostly reads."""

    def recipe(x, y):
        edits = {}
        for name, column in text(x).items():
            counts = column.value_counts()
            read = reader_of(str(counts.index[0])) if len(counts) else None
            if read and counts[read(counts.index.astype(str)).notna()].sum() > 0.9 * counts.sum():
                edits[name] = read
        return Repair(edits=edits)

    return recipe


def date_reader(example):
    layout = guess_datetime_format(example)
    return layout and partial(pd.to_datetime, format=layout, errors="coerce")


def blanks(x, y):
    return Repair(
        [n for n, c in text(x).items() if ((c.str.strip() == "") | c.isna()).mean() > 0.9]
    )


_PRESET_REPAIRS = [
    *("no_missing_codes", "no_gross_errors", "not_constant", "no_duplicate_columns"),
    *("no_relabelled_copies", "nan_class_balance", "max_nan_share"),
]
_PRESET_WARNS = [
    *("no_duplicate_rows", "no_placeholders", "labelled_rows", "min_class_size", "no_id_columns"),
    *("no_numbers_as_text", "no_dates_as_text", "no_target_leakage", "max_blank_share"),
    "max_correlation",
]


def preset(x, y):
    """The recipe of each of the preset's rules, once. It runs none of the preset's tests."""
    repairs = [RECIPES[name](x, y) for name in _PRESET_REPAIRS]
    drop = list({*repair.drop for repair in repairs})
    edits = {n: edit for repair in repairs for n, edit in repair.edits.items() if n not in drop}
    kept = x.drop(columns=drop)
    warnings = [name for name in _PRESET_WARNS if not RECIPES[name](kept, y).passed]
    return Repair(drop, edits=edits, clean=not warnings)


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
    "labelled_rows": dropping(lambda x, y: y.isna()),
    "max_row_nan_share": dropping(lambda x, y: x.isna().mean(axis=1) > 0.95),
    "forbidden_columns": lambda x, y: Repair([name for name in x if name.lower() == "lab_00001"]),
    "within_bounds": fixed_bounds,
    "no_missing_codes": missing_codes,
    "no_gross_errors": gross_errors,
    "no_id_columns": ids,
    "no_relabelled_copies": relabelled,
    "no_numbers_as_text": converting(lambda _: partial(pd.to_numeric, errors="coerce")),
    "no_dates_as_text": converting(date_reader),
    "max_blank_share": blanks,
    "no_duplicate_rows": dropping(lambda x, y: x.assign(**{TARGET: y}).duplicated()),
    "no_shared_rows": shared_rows,
    "min_class_size": small_classes,
    "preset": preset,
}
ONE_COLUMN_AT_A_TIME = [*list(RECIPES)[:8], "no_placeholders"]


def judge(name, table):
    return _split(RECIPES[name], table)


def fix(name, table, *, copy=False):
    return judge(name, table).apply(table, copy=copy)


def gate(table, low, high):
    """Each column's missing share, its commonest value's count, and its share out of range."""
    top = [column.value_counts().max() for _, column in table.items()]
    numbers = table[low.index]
    return table.isna().mean(), ((numbers < low) | (numbers > high)).mean(), top


def report(name, table):
    """The least that a page can hold: each column's verdict."""
    return (
        pd.Series(table.columns.isin(judge(name, table).drop), table.columns).to_frame().to_html()
    )


def frame_lambda(name):
    return pa.Check(lambda table: judge(name, table).passed)


def column_lambda(name, y):
    return pa.Check(lambda column: RECIPES[name](column.to_frame(), y).passed, ignore_na=False)
