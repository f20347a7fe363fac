"""Arrow tables and data sets, DuckDB, Ibis and lazy Polars, in one partition and in several."""

import datetime
import pickle
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from decimal import Decimal

import duckdb
import ibis
import numpy as np
import pandas as pd
import pandera.pandas as pa
import polars as pl
import pyarrow
import pyarrow.dataset as ds
import pytest
from pandera.engines import pandas_engine
from pandera.errors import SchemaError

import prepchecks as prep
from benchmarks.workloads import TARGET, five_rules, lab_table
from prepchecks import profile
from prepchecks.engines import open_table, streams
from prepchecks.engines.record_batches import RecordBatches
from tests.support.engines import arrow_table, cells


def small_files(table):
    folder = tempfile.TemporaryDirectory()
    with pyarrow.ipc.new_file(f"{folder.name}/0.arrow", table.schema) as writer:
        writer.write_table(table)
    FOLDERS.append(folder)
    return ds.dataset(folder.name, format="arrow")


FOLDERS = []  # each is deleted when the tests end
SOURCES = {
    "table": lambda table: table,
    "dataset": ds.dataset,
    "files": small_files,
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
    "ibis": ibis.memtable,
    "lazy": lambda table: pl.from_arrow(table).lazy(),
}
LABS = lab_table(1500, 20)


@pytest.fixture(params=[100_000, 400], ids=["short", "long"])
def length(request, monkeypatch):
    monkeypatch.setattr(streams, "_MOST_ROWS", request.param)


@pytest.fixture(params=SOURCES)
def source(request, length):
    return lambda frame: SOURCES[request.param](arrow_table(pd.DataFrame(frame)))


def values(data):
    return cells(pyarrow.table(data.collect() if isinstance(data, pl.LazyFrame) else data))


def decisions(plan):
    return plan.dropped, plan.bounds, [(step.rule, step.action.name) for step in plan.steps]


def test_a_fix_equals_that_of_pandas_and_replays(source):
    data, expected = source(LABS), prep.fix(LABS, five_rules())
    result = prep.fix(data, five_rules())
    assert decisions(result.plan) == decisions(expected.plan)
    assert type(result.data) is (RecordBatches if isinstance(data, ds.Dataset) else type(data))
    assert values(result.data) == values(expected.plan.apply(data)) == cells(expected.data)
    assert values(result.schema.validate(result.data)) == cells(expected.data)
    assert values(result.dropped_rows) == {label: [] for label in [*LABS, "drop_reason"]}


def test_the_gate_passes_a_like_batch_and_fails_another_unit(source):
    gate = prep.fix(source(LABS), five_rules()).plan.batch_schema(skip="seen")
    assert prep.audit(source(LABS[:900]), gate).passed
    with pytest.raises(SchemaError, match="lab_00000"):
        gate.validate(source(LABS[:900].assign(lab_00000=LABS["lab_00000"] * 1000)))


def test_the_gate_runs_the_schemas_own_checks(source):
    ages = {"age": [20 + n % 50 for n in range(1000)]}
    schema = prep.build_schema(prep.iqr_bounds(), columns={"age": pa.Column(int, pa.Check.ge(0))})
    gate = prep.fix(pd.DataFrame(ages), schema).plan.batch_schema(skip="seen")
    report = prep.audit(source({"age": [*ages["age"], -1]}), gate)
    failed = [(f.rule, f.observed) for f in report.findings if f.status == "failed"]
    assert failed == [("greater_than_or_equal_to", 1)]


def test_dropped_rows_come_back_with_their_reason(source):
    frame = pd.DataFrame({"a": [*range(999), 3], "b": [*map(str, range(999)), "3"]})
    result = prep.fix(source(frame), prep.build_schema(prep.no_duplicate_rows()))
    assert values(result.data) == cells(frame[:999])
    reason = "no_duplicate_rows: a copy of an earlier row"
    assert values(result.dropped_rows) == {"a": [3], "b": ["3"], "drop_reason": [reason]}


def test_types_and_values_stay_where_nothing_is_repaired(source):
    rows = np.arange(1000)
    frame = pd.DataFrame(
        {
            "big": rows + 2**60,
            "money": [Decimal(int(n)).scaleb(-2) for n in rows],
            "day": [datetime.date(2020, 1, 1 + n % 28) for n in rows],
            "shop": pd.Categorical.from_codes(rows % 3, ["north", "east", "south"]),
            "open": pd.array([True, False, None, True] * 250),
            "tags": [["a"], []] * 500,
        }
    )
    data = source(frame)
    result = prep.fix(data, prep.build_schema(prep.max_nan_share(0.5), prep.not_constant()))
    assert values(result.data) == values(
        data if not isinstance(data, ds.Dataset) else data.to_table()
    )
    assert types(result.data) == types(data)


def types(data):
    schema = data.collect_schema() if isinstance(data, pl.LazyFrame) else getattr(data, "schema", 0)
    return data.types if schema == 0 else schema() if callable(schema) else schema


def test_unique_and_the_users_own_checks_see_whole_columns(source):
    frame = pd.DataFrame({"key": [*range(999), 0], "size": range(1000), "age": [-1] * 1000})
    columns = {
        "key": pa.Column(int, unique=True),
        "size": pa.Column(int, pa.Check(lambda size: size.mean() == 499.5)),
        "age": pa.Column(int, pa.Check.ge(0)),
    }
    report = prep.audit(source(frame), prep.build_schema(columns=columns))
    assert {f.column: f.observed for f in report.findings} == {"key": 2, "age": 1000}


def test_examples_come_from_every_partition(source):
    ages = [-row if row in (1, 450, 900, 950) else 0 for row in range(1000)]
    schema = prep.build_schema(columns={"age": pa.Column(int, pa.Check.ge(0))})
    (found,) = prep.audit(source({"age": ages}), schema).findings
    assert found.evidence["examples"] == ((1, -1), (450, -450), (900, -900))


def test_a_query_runs_once_under_a_parser(length):
    heights = []
    counting = pl.col("size").map_batches(lambda s: heights.append(len(s)) or s, pl.Int64)
    query = pl.LazyFrame({"size": range(1000)}).select(counting)
    columns = {"size": pa.Column(int, parsers=pa.Parser(abs)), "new": pa.Column(int, default=0)}
    schema = prep.build_schema(prep.iqr_bounds(), columns=columns, add_missing_columns=True)
    for call in (prep.audit, prep.fix, lambda data, schema: schema.validate(data)):
        heights.clear()
        call(query, schema)
        assert sum(heights) == 1000


@pytest.mark.parametrize("kind", ["duckdb", "ibis"])
def test_without_pyarrow_the_extra_is_named(kind, monkeypatch):
    data = SOURCES[kind](arrow_table(LABS))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match="needs the 'arrow' extra"):
        prep.audit(data, five_rules())


def test_a_parser_sees_the_whole_column(source):
    centred = pa.Column(float, parsers=pa.Parser(lambda size: size - size.mean()))
    schema = prep.build_schema(prep.not_constant(), columns={"size": centred})
    result = prep.fix(source({"size": np.arange(1001.0)}), schema)
    assert values(result.data) == {"size": list(range(-500, 501))}


def test_a_column_is_converted_alike_where_a_partition_has_no_values(source):
    money = pa.Column(pandas_engine.Decimal(9, 2), coerce=True, nullable=True)
    schema = prep.build_schema(prep.within_bounds(0, 100), columns={"price": money})
    result = prep.fix(source({"price": [None] * 900 + ["1.5", "12345.67"]}), schema)
    lenient = prep.build_schema(columns={"price": money})
    converted = lenient.validate(source({"price": [None] * 900 + ["1.5"]}))
    assert values(converted)["price"][-2:] == [None, Decimal("1.50")]
    assert values(result.data)["price"][-3:] == [None, Decimal("1.50"), Decimal("100.00")]


def test_validate_converts_text_to_categories(source):
    shops = {"shop": ["north"] * 500 + [f"kiosk {n}" for n in range(500)]}
    schema = prep.build_schema(columns={"shop": pa.Column("category", coerce=True)})
    assert values(schema.validate(source(shops))) == shops


@pytest.mark.parametrize("kind", ["duckdb", "ibis"])
def test_the_order_of_sql_rows_decides_nothing(kind, length):
    frame = LABS.assign(visit=range(len(LABS)), copy=LABS["lab_00000"])
    frame.loc[:5, "lab_00001"] *= 5000
    schemas = [
        prep.recommended_schema(target=TARGET),
        prep.build_schema(prep.no_multivariate_outliers(method="isolation_forest"), target=TARGET),
        prep.build_schema(prep.top_features(4, method="extra_trees"), target=TARGET),
    ]
    for schema in schemas:
        first, second = (
            prep.audit(SOURCES[kind](arrow_table(rows)), schema).findings
            for rows in (frame, frame.sample(frac=1, random_state=0))
        )
        assert [(f.rule, f.column, f.status) for f in first] == [
            (f.rule, f.column, f.status) for f in second
        ]
        assert [f.observed or 0 for f in first] == pytest.approx([f.observed or 0 for f in second])


def test_a_verdict_from_a_sample_says_so(monkeypatch):
    monkeypatch.setattr(profile, "NESTED_ROWS", 2500)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(70, 5, (3000, 3)), columns=["kg", "pulse", TARGET])
    frame.loc[::100, "kg"], frame.loc[7, "pulse"], frame["visit"] = -999, 7e6, range(3000)
    rules = prep.no_missing_codes(), prep.no_gross_errors(columns="pulse"), prep.no_id_columns()
    schema = prep.build_schema(*rules, prep.no_target_leakage(columns="kg"), target=TARGET)

    def sampled(data):
        found = prep.audit(data, schema).findings
        sizes = {(f.rule, f.column): re.findall(r"a sample of (\S+)", f.message) for f in found}
        return {key: size[0] for key, size in sizes.items() if size}

    everywhere = {("no_target_leakage", "kg"): "2,000"}
    assert sampled(frame) == everywhere
    assert sampled(ds.dataset(arrow_table(frame))) == everywhere | {
        ("no_missing_codes", "kg"): "2,500",
        ("no_gross_errors", "pulse"): "2,500",
        ("no_id_columns", "visit"): "2,500",
    }


def test_a_sample_by_values_draws_equal_rows_independently(length):
    flags = pyarrow.table({"flag": [0] * 7000 + [1] * 3000})
    sample = prep.Profile(open_table(SOURCES["duckdb"](flags))).sample(["flag"], 1000)
    assert sample.n_rows == 1000
    assert sample.columns["flag"].numbers().mean() == pytest.approx(0.3, abs=0.05)


def test_a_query_runs_once_and_its_result_is_on_the_same_connection(length):
    connection = duckdb.connect()
    query = connection.sql("SELECT range AS key, random() AS x FROM range(1001)")
    result = prep.fix(query, prep.build_schema(prep.percentile_bounds(0.1, 0.9, columns="x")))
    result.data.to_table("repaired")
    _, high = result.plan.bounds["x"]
    assert connection.sql("FROM repaired").filter(f"x >= {high!r}::DOUBLE").shape[0] == 101


def test_duckdbs_own_types_come_back(length):
    query = duckdb.sql(
        """SELECT md5(range::TEXT)::UUID AS "a.b", 'low'::ENUM('high', 'low') AS "a ""b"" c",
        (range + 10 ** 18)::HUGEINT * 1001 AS total, '[1]'::JSON AS extra FROM range(900)"""
    )
    result = prep.fix(query, prep.build_schema(prep.max_nan_share()))
    assert (result.data.columns, result.data.types) == (query.columns, query.types)
    assert result.data.fetchall() == query.fetchall()


def test_an_ibis_table_of_another_backend(length, tmp_path):
    with closing(sqlite3.connect(tmp_path / "doses.db")) as connection:
        pd.DataFrame({"dose": [*range(1, 1000), 10**6]}).to_sql("doses", connection, index=False)
    table = ibis.sqlite.connect(tmp_path / "doses.db").table("doses")
    result = prep.fix(table, prep.build_schema(prep.iqr_bounds()))
    assert result.data.dose.max().execute() == 1499


def test_a_long_lazy_frame_is_never_collected(monkeypatch):
    monkeypatch.setattr(streams, "_MOST_ROWS", 400)
    lazy, heights, collect = SOURCES["lazy"](arrow_table(LABS)), [0], pl.LazyFrame.collect

    def watched(self, **options):
        heights.append((frame := collect(self, **options)).height)
        return frame

    with monkeypatch.context() as patch:
        patch.setattr(pl.LazyFrame, "collect", watched)
        result = prep.fix(lazy, five_rules())
    assert max(heights) <= 400
    expected = prep.fix(lazy.collect(), five_rules()).data.lazy()
    for query in (
        lambda f: f.head(500).filter(pl.col(TARGET) == 1).select("lab_00000"),
        lambda f: f.filter(pl.col(TARGET) == 1).head(150),
        lambda f: f.select(pl.len()),
    ):
        assert query(result.data).collect().equals(query(expected).collect())


def test_a_repaired_lazy_frame_can_be_pickled(length):
    result = prep.fix(SOURCES["lazy"](arrow_table(LABS)), five_rules())
    assert values(pickle.loads(pickle.dumps(result)).data) == values(result.data)


def test_a_reader_is_refused_unread():
    reader = arrow_table(LABS).to_reader()
    with pytest.raises(prep.PrepchecksError, match="read only once"):
        prep.audit(reader, five_rules())
    assert reader.read_all().num_rows == len(LABS)


def test_a_table_without_rows_is_refused(source):
    with pytest.raises(prep.PrepchecksError, match="no rows"):
        prep.audit(source(LABS[:0]), five_rules())


def test_a_repaired_data_set_can_be_written(tmp_path, length):
    result = prep.fix(ds.dataset(arrow_table(LABS)), five_rules())
    ds.write_dataset(result.data, tmp_path, format="parquet", preserve_order=True)
    assert values(ds.dataset(tmp_path).to_table()) == values(result.data)
    assert result.data.count_rows() == len(LABS)
