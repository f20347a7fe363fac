"""Spark, on a local session that listens on the loopback interface only."""

import datetime
import os
import shutil
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pandera.pandas as pa
import pytest
from pyspark import TaskContext
from pyspark.ml.functions import array_to_vector
from pyspark.sql import DataFrame, SparkSession

import prepchecks as prep
from benchmarks.workloads import TARGET, five_rules, lab_table
from prepchecks.engines import spark as adapter
from tests.support.engines import arrow_table, cells

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java on PATH")
LABS = lab_table(3000, 20)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("PYTHONPATH", str(Path(prep.__file__).parents[1]), prepend=os.pathsep)
        options = {
            "spark.master": "local[2, 2]",  # two threads, and two attempts for each task
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.session.timeZone": "Asia/Tokyo",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        session = SparkSession.builder.config(map=options).getOrCreate()
        yield session
        session.stop()


def on(spark, frame):
    return spark.createDataFrame(arrow_table(pd.DataFrame(frame)))


def decisions(plan):
    return plan.dropped, plan.bounds, [step.observed for step in plan.steps]


def test_a_fix_equals_that_of_pandas_and_stays_on_the_executors(spark, monkeypatch):
    data, expected = on(spark, LABS), prep.fix(LABS, five_rules())
    with monkeypatch.context() as patch:
        for method in ("toPandas", "toArrow", "toLocalIterator"):
            patch.setattr(type(data), method, None)
        result = prep.fix(data, five_rules())
    assert isinstance(result.data, DataFrame)
    assert decisions(result.plan) == decisions(expected.plan)
    assert cells(result.data.toArrow()) == cells(expected.data)
    gate = result.plan.batch_schema(skip="seen")
    assert prep.audit(data, gate).passed
    assert not prep.audit(data.withColumn("lab_00001", data.lab_00001 * 1000), gate).passed


def test_a_lost_task_changes_nothing(spark, monkeypatch):
    def lost_once(batches):
        for batch in batches:
            yield batch
            if TaskContext.get().partitionId() == 1 and TaskContext.get().attemptNumber() == 0:
                raise ConnectionError("this attempt is lost")

    monkeypatch.setattr(adapter, "_FAN_IN", 1)  # so that summaries merge on the executors too
    data, schema = on(spark, LABS), prep.build_schema(prep.max_nan_share(), prep.std_bounds())
    spark.sparkContext.setLogLevel("OFF")
    found, expected = (
        [f.observed for f in prep.audit(table, schema).findings]
        for table in (data.mapInArrow(lost_once, data.schema), LABS)
    )
    assert found == expected


@pytest.mark.parametrize("shuffled", [False, True])
def test_copies_in_other_partitions_are_dropped(spark, shuffled):
    frame = pd.DataFrame({"a": [*range(500), *range(20)], TARGET: 1})
    data = on(spark, frame).repartition(3) if shuffled else on(spark, frame)
    result = prep.fix(data, prep.build_schema(prep.no_duplicate_rows(), target=TARGET))
    assert sorted(row.a for row in result.data.coalesce(1).collect()) == list(range(500))
    assert sorted(row.a for row in result.dropped_rows.collect()) == list(range(20))


def test_a_sorted_frame_may_be_cut_anew_in_each_pass(spark):
    schema = prep.build_schema(prep.iqr_bounds(columns="lab_00001"))
    spark.conf.set("spark.sql.adaptive.enabled", False)  # it would join these small partitions
    try:
        plan = prep.fix(on(spark, LABS).orderBy("lab_00001"), schema).plan
        twice = on(spark, {"a": [*range(50_000)] * 2}).orderBy("a")
        with pytest.raises(prep.PrepchecksError, match="persist"):  # or it would drop other rows
            prep.fix(twice, prep.build_schema(prep.no_duplicate_rows()))
    finally:
        spark.conf.unset("spark.sql.adaptive.enabled")
    assert plan.bounds == prep.fix(LABS, schema).plan.bounds


def test_a_plan_from_pandas_keeps_sparks_types(spark):
    noon = datetime.datetime(2020, 1, 1, 12)
    frame = pd.DataFrame(
        {
            "price": [Decimal("1.50"), Decimal("2.50"), None],
            "naive": [noon] * 3,
            "zoned": [noon.replace(tzinfo=datetime.UTC)] * 3,
            "tags": [["a"], [], None],
            "shop": ["x", None, "z"],
        }
    )
    rules = [
        prep.within_bounds(0, 2, columns="price"),
        prep.max_nan_share(0.1, columns="shop", action="flag"),
    ]
    plan = prep.fix(frame, prep.build_schema(*rules)).plan
    data = on(spark, frame)
    data = data.withColumn("naive", data.naive.cast("timestamp_ntz"))
    repaired = plan.apply(data)
    assert repaired.dtypes == [*data.dtypes, ("shop_missing", "boolean")]
    changed = {"price": [Decimal("1.50"), Decimal(2), None], "shop_missing": [False, True, False]}
    assert cells(repaired.toArrow()) == cells(data.toArrow()) | changed


def test_odd_names_vectors_and_required_fields_come_back(spark):
    cells = ["id AS `dose.mg`", "id AS a", "-id AS A", "collate('x', 'UTF8_LCASE') AS ward"]
    data = spark.range(4).selectExpr(*cells, "array(id) AS parts")
    data = data.withColumn("parts", array_to_vector("parts"))
    schema = prep.build_schema(prep.within_bounds(0, 2, columns="dose.mg"))
    repaired = prep.fix(data, schema).data
    assert repaired.schema == data.schema
    assert list(map(tuple, repaired.collect())) == [
        (min(row[0], 2), *row[1:]) for row in data.collect()
    ]
    with pytest.raises(prep.PrepchecksError, match=r"term: .* interval year"):
        prep.audit(data.selectExpr("INTERVAL 1 YEAR AS term"), schema)


def test_panderas_own_checks_run_on_each_partition(spark):
    data = on(spark, {"age": [-1, 5, 7, -3]})
    schema = prep.build_schema(columns={"age": pa.Column(int, pa.Check.ge(0))})
    assert [f.observed for f in prep.audit(data, schema).findings] == [2]
    keyed = prep.build_schema(columns={"age": pa.Column(int, unique=True)})
    assert [f.observed for f in prep.audit(on(spark, {"age": [1, 2, 3, 1]}), keyed).findings] == [2]
    with pytest.raises(prep.PrepchecksError, match="no rows"):
        prep.audit(data.limit(0), schema)
