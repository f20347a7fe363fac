"""What no repair names comes back as it was, also where Arrow cannot say all of its type."""

import duckdb
import ibis
import pandas as pd
import pandera.ibis
import polars as pl
import pyarrow
import pyarrow.dataset as ds
import pytest

import prepchecks as prep
from prepchecks.engines import streams

DOSES = [*range(29), 1000]
DROPS_LAST_ROW = prep.build_schema(prep.iqr_bounds(columns="dose", action="drop_rows"))


@pytest.fixture(autouse=True, params=[100, 5], ids=["short", "long"])
def length(request, monkeypatch):
    monkeypatch.setattr(streams, "_MOST_ROWS", request.param)


def connection_with(**columns):
    connection = duckdb.connect()
    cells = "".join(f", {sql} AS {name}" for name, sql in columns.items())
    connection.sql(
        f"CREATE TABLE t AS SELECT if(range = 29, 1000, range) AS dose {cells} FROM range(30)"
    )
    return connection


def test_a_field_stays_required_unless_a_repair_may_blank_it():
    fields = [pyarrow.field(name, pyarrow.int64(), False) for name in ("dose", "capped", "key")]
    table = pyarrow.table([DOSES] * 3, pyarrow.schema(fields))
    rules = prep.iqr_bounds(columns="dose", action="set_nan"), prep.iqr_bounds(columns="capped")
    for data in (table, ds.dataset(table)):
        repaired = pyarrow.table(prep.fix(data, prep.build_schema(*rules)).data)
        assert [field.nullable for field in repaired.schema] == [True, False, False]
        assert repaired.slice(29).to_pylist() == [{"dose": None, "capped": 43, "key": 1000}]


def test_pandas_does_not_take_a_converted_column_back():
    frame = pd.DataFrame({"kg": ["70.5", "82"], "beds": pd.array([1, None])})
    schema = prep.build_schema(prep.no_numbers_as_text())
    repaired = prep.fix(pyarrow.table(frame), schema).data.to_pandas()
    pd.testing.assert_frame_equal(repaired, frame.astype({"kg": float}))


def test_a_hive_partition_whose_key_is_missing(tmp_path):
    table = pyarrow.table({"dose": DOSES, "ward": ["a", "b", None] * 10})
    options = {"partitioning": ["ward"], "partitioning_flavor": "hive"}
    ds.write_dataset(table, tmp_path, format="parquet", **options)
    data = ds.dataset(tmp_path, partitioning=ds.HivePartitioning.discover(infer_dictionary=True))
    result = prep.fix(data, DROPS_LAST_ROW)
    assert result.data.to_table().sort_by("dose").to_pylist() == table[:29].to_pylist()
    assert result.dropped_rows.to_table()["ward"].to_pylist() == [None]
    assert prep.audit(data, prep.build_schema(prep.max_nan_share())).findings[1].observed == 1 / 3


def test_the_lists_of_text_that_polars_gives_to_arrow():
    frame = pl.DataFrame({"dose": DOSES, "tags": [["a"], None, []] * 10, "at": [{"x": "b"}] * 30})
    table = pyarrow.table(frame)
    repaired = prep.fix(table, DROPS_LAST_ROW).data
    assert (repaired.schema, repaired.to_pylist()) == (table.schema, table[:29].to_pylist())


def test_duckdbs_types_that_arrow_would_change():
    query = connection_with(
        digest="md5_number(range::TEXT)",
        opens="'12:00:00+02'::TIMETZ",
        mask="'0101'::BIT",
        keys="[md5(range::TEXT)::UUID]",
        record="{'level': 'low'::ENUM('high', 'low'), 'total': range::HUGEINT}",
        hours="['08:00:00-05'::TIMETZ]",
    ).table("t")
    repaired = prep.fix(query, DROPS_LAST_ROW).data
    assert (repaired.types, repaired.fetchall()) == (query.types, query.fetchall()[:29])


@pytest.mark.parametrize("dtype", ["DATE", "TIMESTAMP"])
def test_times_that_end_at_infinity(dtype):
    ends = f"['infinity', '-infinity', '2020-01-01'][range % 3 + 1]::{dtype}"
    query = connection_with(valid_to=ends, y="range % 2").table("t")
    result = prep.fix(query, prep.recommended_schema(target="y"))
    as_text = "valid_to::TEXT"
    assert result.data.select(as_text).fetchall() == query.select(as_text).fetchall()
    assert prep.audit(query, result.plan.batch_schema(skip="seen")).passed


def test_an_enum_grows_by_the_values_that_a_plan_fills_in():
    train = pd.DataFrame({"ward": ["St John's"] * 20 + [None] * 10})
    plan = prep.fix(train, prep.build_schema(prep.max_nan_share(0.1, action="fill"))).plan
    query = duckdb.sql("SELECT if(range = 0, 'a', NULL)::ENUM('b', 'a') AS ward FROM range(30)")
    repaired = plan.apply(query)
    assert dict(repaired.types[0].children)["values"] == ["b", "a", "St John's"]
    assert repaired.fetchall() == [("a",), *[("St John's",)] * 29]


def test_a_connection_that_cannot_take_the_result_says_so():
    query = duckdb.connect(config={"python_enable_replacements": False}).sql("FROM range(30)")
    with pytest.raises(prep.PrepchecksError, match="to_arrow_table"):
        prep.fix(query, prep.build_schema(prep.not_constant()))


def test_the_types_of_an_ibis_table():
    connection = connection_with(
        key="md5(range::TEXT)::UUID", extra="'[1]'::JSON", stay="to_days(range::INT)"
    )
    table = ibis.duckdb.from_connection(connection).table("t")
    table = table.mutate(total=table.dose.sum())  # DuckDB's sum has 128 bits
    repaired = prep.fix(table, DROPS_LAST_ROW).data
    assert repaired.schema() == table.schema()
    kept = ["dose", "key", "extra", "total"]
    assert repaired.select(kept).to_pyarrow() == table.select(kept).to_pyarrow()[:29]
    schema = pandera.ibis.DataFrameSchema({"total": pandera.ibis.Column(int)})
    assert prep.audit(table, schema).passed


def test_the_time_zone_of_an_ibis_table():
    times = pd.date_range("2020-01-01", periods=30, tz="Asia/Tokyo")
    table = ibis.memtable(pyarrow.table({"dose": DOSES, "seen": times}))
    assert prep.fix(table, DROPS_LAST_ROW).data.to_pyarrow() == table.to_pyarrow()[:29]
