import datetime as dt
import uuid
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import prepchecks as prep
from tests.support.engines import ENGINES, cells, in_partitions, to_pandas

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = [None, *range(1, 20), *range(20)]


def each(make):
    return [None if n is None else make(n) for n in N]


TEXTS, LISTS = each(lambda n: str(n) if n else "?"), each(lambda n: [n, 1])
ARROW = {
    "uuid": pa.array(each(lambda n: uuid.UUID(int=n).bytes), pa.uuid()),
    "json": pa.array(each(str), pa.json_()),
    "bool8": pa.array(each(lambda n: n % 2), pa.int8()).cast(pa.bool8()),
    "string_view": pa.array(TEXTS, pa.string_view()),
    "binary_view": pa.array(each(bytes), pa.binary_view()),
    "binary": pa.array(each(bytes)),
    "null": pa.nulls(len(N)),
    "half": pa.array(N, pa.float32()).cast(pa.float16()),
    "decimal32": pa.array(each(Decimal), pa.decimal32(5, 2)),
    "decimal256": pa.array(each(Decimal), pa.decimal256(60, 30)),
    "date64": pa.array(each(lambda n: dt.date(2020, 1, n + 1)), pa.date64()),
    "time32": pa.array(N, pa.time32("s")),
    "time64": pa.array(N, pa.time64("ns")),
    "duration": pa.array(N, pa.duration("ns")),
    "interval": pa.array(each(lambda n: (n, 0, 0)), pa.month_day_nano_interval()),
    "dictionary": pa.array(TEXTS).dictionary_encode(),
    "run_end": pc.run_end_encode(pa.array(N)),
    "list": pa.array(LISTS),
    "list_view": pa.array(LISTS, pa.list_view(pa.int64())),
    "tensor": pa.fixed_shape_tensor(pa.int64(), [2]).wrap_array(
        pa.array(LISTS, pa.list_(pa.int64(), 2))
    ),
    "struct": pa.array(each(lambda n: {"n": n})),
    "map": pa.array(each(lambda n: [("n", n)]), pa.map_(pa.string(), pa.int64())),
}
POLARS = {
    "Int128": pl.Series(N, dtype=pl.Int128),
    "UInt128": pl.Series(N, dtype=pl.UInt128),
    "Float16": pl.Series(N).cast(pl.Float16),
    "Decimal": pl.Series(each(Decimal)),
    "Time": pl.Series(N).cast(pl.Time),
    "Date": pl.Series(N).cast(pl.Date),
    "Duration": pl.Series(N).cast(pl.Duration("ns")),
    "Binary": pl.Series(each(bytes)),
    "Null": pl.Series([None] * len(N)),
    "Enum": pl.Series(TEXTS, dtype=pl.Enum(sorted(set(TEXTS[1:])))),
    "List": pl.Series(LISTS),
    "Array": pl.Series(LISTS, dtype=pl.Array(pl.Int64, 2)),
    "Struct": pl.Series(each(lambda n: {"n": n})),
    "Object": pl.Series(each(lambda n: object()), dtype=pl.Object),
    "uuid": pl.Series(ARROW["uuid"]),
}
OBJECTS = {"lists": LISTS, "records": each(lambda n: {"n": n}), "arrays": each(np.arange)}
OTHERS = pd.DataFrame({"x": [*range(39), 500], "y": [0, 1] * 20})


def frames():
    for name, array in ARROW.items():
        frame = OTHERS.assign(a=pd.arrays.ArrowExtensionArray(array))
        yield pytest.param(frame, id=f"arrow {name}")
    for name, series in POLARS.items():
        yield pytest.param(pl.from_pandas(OTHERS).with_columns(a=series), id=f"polars {name}")
    for name, values in OBJECTS.items():
        yield pytest.param(in_partitions(OTHERS.assign(a=values), [1, 20]), id=f"dask {name}")
    for name in ("list", "uuid", "json"):
        frame = OTHERS.assign(a=pd.arrays.ArrowExtensionArray(ARROW[name]))
        yield pytest.param(in_partitions(frame, [1, 20]), id=f"dask arrow {name}")


@pytest.mark.parametrize("data", list(frames()))
def test_any_dtype_gets_a_verdict_or_a_skip(data):
    rules = [
        *(prep.no_placeholders(["?", 3]), prep.labelled_rows(), prep.max_row_nan_share(0.9)),
        *(prep.std_bounds(), prep.mad_bounds(), prep.percentile_bounds()),
        *(prep.within_bounds(0, 10), prep.within_bounds(dt.date(2000, 1, 1))),
        *(prep.no_linear_combinations(), prep.no_multivariate_outliers("elliptic_envelope")),
        *(prep.top_features(1), prep.min_relevance(method="anova"), prep.forbidden_columns("z")),
    ]
    assert prep.audit(data, prep.build_schema(*rules, target="y")).findings
    assert prep.fix(data, prep.recommended_schema("y")).report.findings
    rules = [prep.no_placeholders(), prep.iqr_bounds(action="drop_rows", columns="x")]
    result = prep.fix(data, prep.build_schema(*rules, target="y"))
    assert (len(result.data), len(result.dropped_rows)) == (39, 1)
    assert prep.audit(data, result.plan.batch_schema()).passed


def duplicates(data):
    return list(prep.fix(data, prep.build_schema(prep.no_duplicate_columns())).plan.dropped)


@pytest.mark.parametrize("form", [lambda frame: frame, lambda frame: in_partitions(frame, [1])])
def test_numbers_are_duplicates_in_any_dtype(form):
    whole = [1, 2, 2**60 + 1]
    data = {"a": whole, "category": pd.Categorical(whole), "decimal": list(map(Decimal, whole))}
    data |= {"rounded": [Decimal(1), Decimal(2), Decimal(2**60)], "text": list(map(str, whole))}
    data |= {"tenths": [0.1, 0.2, None], "exact": [Decimal("0.10"), Decimal("0.2"), None]}
    data["longer"] = [Decimal("0.10000000000000000001"), Decimal("0.2"), None]
    assert duplicates(form(pd.DataFrame(data))) == ["category", "decimal", "exact"]


@pytest.mark.parametrize("engine", ENGINES)
def test_one_instant_is_a_duplicate_in_any_zone_and_unit(engine):
    naive = pd.to_datetime(["2020-01-01 10:00", None, "2020-07-01 00:00"])
    utc = naive.tz_localize("UTC")
    data = {"utc": utc, "tokyo": utc.tz_convert("Asia/Tokyo").as_unit("ns"), "naive": naive}
    data["same wall clock"] = naive.tz_localize("Asia/Tokyo")
    assert duplicates(ENGINES[engine](pd.DataFrame(data))) == ["tokyo"]


def test_polars_duplicates_are_exact():
    data = pl.DataFrame({"a": [1000, 2000], "b": [1001, 2001], "c": [1000, 2000]})
    assert duplicates(data.cast(pl.Time)) == ["c"]
    assert duplicates(data.cast({"c": pl.Decimal(10, 2)})) == ["c"]
    assert duplicates(data.cast({"c": pl.Int128})) == ["c"]


@dataclass(frozen=True)
class FillGaps(prep.CellAction):
    name = "dtypes_test_fill"
    remedy = "fills them"
    value: float

    def edit(self, column):
        gaps = column.missing()
        return column.stored().put(np.where(gaps, self.value, column.floats()), lambda: gaps)


@dataclass(frozen=True)
class NoGaps(prep.Rule):
    name = "dtypes_test_no_gaps"
    actions = ("dtypes_test_fill",)
    value: float = 1

    def judge(self, profile, scope):
        for column, gaps in profile.missing(scope.columns).items():
            yield self.verdict(column, gaps > 0, "gaps", repair=FillGaps(column, self.value))


no_gaps = prep.register(NoGaps)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_users_action_fills_gaps(engine):
    data = {"float": [0.5, None, 2], "large": pd.array([2**60 + 1, None, 3], dtype="Int64")}
    data["flag"] = pd.array([False, None, False], dtype="boolean")
    data["arrow"] = pd.array([7, None, 8], dtype="int8[pyarrow]")
    data["money"] = pd.array([Decimal("1.25"), None, 2], dtype=pd.ArrowDtype(pa.decimal128(5, 2)))
    given = ENGINES[engine](pd.DataFrame(data))
    filled = prep.fix(given, prep.build_schema(no_gaps())).data
    assert cells(filled) == {c: [v[0], 1, v[2]] for c, v in cells(given).items()}
    assert to_pandas(filled).dtypes.equals(to_pandas(given).dtypes)


def test_a_users_action_cannot_truncate():
    with pytest.raises(prep.PrepchecksError, match="cannot hold"):
        prep.fix(pl.DataFrame({"a": [1, None]}), prep.build_schema(no_gaps(2.5)))
