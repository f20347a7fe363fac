import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from distributed import Client, LocalCluster
from pandera.errors import SchemaError, SchemaErrors

import prepchecks as prep
from benchmarks.workloads import five_rules, lab_table
from prepchecks import profile
from tests.support.engines import in_partitions
from tests.support.helpers import assert_same_plan


def counting(frame, n_partitions=4):
    """A Dask frame, and a list that grows whenever its first partition is read."""
    reads, size = [], -(-len(frame) // n_partitions)

    def read(start):
        reads.extend([start] * (start == 0))
        return frame.iloc[start : start + size]

    return dd.from_map(read, range(0, len(frame), size), meta=frame[:0]), reads


def test_the_whole_table_is_judged():
    values = np.arange(100.0)
    gaps_together = in_partitions(pd.DataFrame({"a": np.where(values < 20, np.nan, values)}), [20])
    prep.build_schema(prep.max_nan_share(0.3)).validate(gaps_together)
    noise = np.random.default_rng(0).normal(size=(100, 2))
    steps = in_partitions(pd.DataFrame(noise + 20 * (values[:, None] // 50)), [50])
    with pytest.raises(SchemaError, match=r"r = 0\.99"):
        prep.build_schema(prep.max_correlation(0.9)).validate(steps)


@pytest.mark.parametrize("n_columns", [10, 60, 300])
def test_the_number_of_passes_does_not_grow_with_the_columns(n_columns):
    data, reads = counting(lab_table(4000, n_columns))
    result = prep.fix(data, five_rules())
    assert len(reads) == 3
    result.plan.apply(data, drop_rows=True)
    assert len(reads) == 3  # the results are lazy


FLAT = pd.DataFrame({"a": [1.0, 2, 3, 4], "b": [4.0, 1, 2, 3], "flat": 0.0})


@pytest.mark.parametrize(
    "make",
    [
        lambda x: x - x.mean(),
        lambda x: dd.concat([dd.from_pandas(FLAT[["a", "b"]][:3], 2), x[["flat"]]], axis=1),
        lambda x: x.nlargest(3, "flat"),
    ],
)
def test_dropping_a_column_leaves_the_users_graph_as_it_is(make):
    data = make(dd.from_pandas(FLAT, 2))
    result = prep.fix(data, prep.build_schema(prep.not_constant()))
    assert result.data.compute().equals(data.compute()[["a", "b"]])


def test_a_partition_of_text_where_numbers_are_declared():
    parts = [FLAT, FLAT.assign(a=["1", "?", "3", "4"])]
    data = dd.from_map(lambda at: parts[at], [0, 1], meta=FLAT[:0])
    plan = prep.fix(FLAT, prep.build_schema(prep.not_constant())).plan
    with pytest.raises(prep.PrepchecksError, match="expects numbers"):
        plan.apply(data).compute()
    cleaned = prep.fix(data, prep.build_schema(prep.no_placeholders())).data.compute()
    assert cleaned["a"].fillna(-1).tolist() == [1, 2, 3, 4, 1, -1, 3, 4]


@pytest.mark.parametrize("rule", [prep.near_zero_variance(), prep.iqr_bounds()], ids=str)
@pytest.mark.parametrize("large", [2**60, 2**63])
def test_large_integers_beside_small_ones_stay_apart(rule, large):
    values = [0] * 10 + [large + at // 100 for at in range(290)]
    frame = pd.DataFrame({"large": values, "small": range(300)}, dtype="uint64")
    schema = prep.build_schema(rule)
    assert prep.fix(dd.from_pandas(frame, 30), schema).plan == prep.fix(frame, schema).plan


def test_large_tallies_are_exact_too():
    rng = np.random.default_rng(0)
    values = rng.normal(size=60_000)
    frame = pd.DataFrame(
        {
            "measured": values,
            "rounded": values.round(3),
            "mostly_zero": np.where(rng.random(60_000) < 0.91, 0, values),
            "just_varied": np.where(rng.random(60_000) < 0.89, 0, values),
            "text": np.where(rng.random(60_000) < 0.95, "x", values.astype(str)),
        }
    )
    schema = prep.build_schema(prep.near_zero_variance())
    plan = prep.fix(in_partitions(frame, range(0, 60_000, 5000)), schema).plan
    assert plan == prep.fix(frame, schema).plan
    assert list(plan.dropped) == ["mostly_zero", "text"]


@pytest.mark.parametrize(
    "rule", [prep.max_correlation(0.9, "spearman"), prep.top_features(3)], ids=str
)
def test_what_cannot_be_merged_says_that_it_sampled(rule, monkeypatch):
    monkeypatch.setattr(profile, "NESTED_ROWS", 500)
    frame, schema = lab_table(2000, 10), prep.build_schema(rule, target="outcome")
    first, second = (prep.audit(in_partitions(frame, cuts), schema) for cuts in ([700], [3, 1500]))
    assert first.findings == second.findings
    assert "on a sample of 500 rows" in first.findings[0].message


def test_far_rows_stay_dropped_in_any_order_and_any_selection():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc"))
    frame.iloc[250] = 30
    result = prep.fix(
        dd.from_pandas(frame, npartitions=3),
        prep.build_schema(prep.no_multivariate_outliers("lof")),
    )
    assert 250 not in result.data.partitions[2].compute().index
    assert 250 in result.dropped_rows.partitions[2].compute().index
    backwards = in_partitions(frame[::-1], [70])
    assert (
        result.plan.apply(backwards, drop_rows=True).compute()[::-1].equals(result.data.compute())
    )


def test_every_partition_gets_the_declared_dtypes():
    data = in_partitions(pd.DataFrame({"a": [1, 2, 3, 4, 5, 60]}), [3])
    blanked = prep.fix(data, prep.build_schema(prep.iqr_bounds(action="set_nan"))).data
    assert blanked["a"].dtype == blanked.partitions[0].compute()["a"].dtype == "Int64"


@pytest.mark.parametrize(
    "schema",
    [
        pa.DataFrameSchema(checks=prep.max_nan_share()),
        pa.DataFrameSchema({"a": pa.Column(checks=prep.max_nan_share())}),
    ],
)
def test_a_plain_schema_refuses_a_partition(schema):
    frame = pd.DataFrame({"a": [1.0, 2, 3, 4]})
    with pytest.raises(SchemaError, match="build_schema"):
        schema.validate(in_partitions(frame, [2])).compute()
    assert dask.delayed(schema.validate)(frame).compute().equals(frame)  # a whole table in a task


@pytest.mark.parametrize(
    ("options", "n_repeated"),
    [
        ({"columns": {"a": pa.Column(unique=True)}}, [2]),
        ({"columns": {"code": pa.Column(unique=True)}}, []),
        ({"columns": {"code": pa.Column(int, unique=True, coerce=True)}}, [2]),
        ({"unique": ["a", "b"]}, [2]),
        ({"unique": ["a", "code"]}, []),
    ],
)
def test_uniqueness_is_judged_across_partitions(options, n_repeated):
    frame = pd.DataFrame({"a": [1, 2, 3, 1], "b": [5, 5, 6, 5], "code": ["1", "2", "3", "01"]})
    schema, data = prep.build_schema(**options), in_partitions(frame, [2])
    found = prep.audit(data, schema).findings
    assert [f.observed for f in found] == n_repeated
    assert [f.rule for f in found] == [f.rule for f in prep.audit(frame, schema).findings]
    assert len(schema.validate(data, head=3)) == 4
    with pytest.raises(SchemaErrors) if n_repeated else nullcontext():
        schema.validate(data, lazy=True)


@pytest.mark.parametrize(
    "options",
    [{"index": pa.Index(unique=True)}, {"unique": ["a"], "drop_invalid_rows": True}],
)
def test_uniqueness_is_refused_where_it_would_pass_unseen(options):
    data = in_partitions(pd.DataFrame({"a": [1, 1]}), [1])
    with pytest.raises(prep.PrepchecksError, match="one partition at a time"):
        prep.build_schema(**options).validate(data, lazy=True)


@pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
def test_on_a_cluster(tmp_path):
    frame = lab_table(3000, 20)
    dd.from_pandas(frame, npartitions=5).to_parquet(tmp_path / "raw")
    checks = [*five_rules().checks, prep.no_multivariate_outliers("lof"), prep.no_target_leakage()]
    schema = prep.build_schema(*checks, columns={"outcome": pa.Column(int, pa.Check.isin([0, 1]))})
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "n_workers": 2,
        "threads_per_worker": 1,
    }
    with (
        dask.config.set(scheduler=None),
        LocalCluster(**options) as cluster,
        Client(cluster) as client,
    ):
        result = prep.fix(dd.read_parquet(tmp_path / "raw"), schema)
        result.data.to_parquet(tmp_path / "fixed")
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 50
    expected = prep.fix(frame, schema)
    assert_same_plan(result.plan, expected.plan)
    assert np.array_equal(pd.read_parquet(tmp_path / "fixed"), expected.data, equal_nan=True)


def test_the_example():
    example = Path(__file__).parents[2] / "examples/dask_cluster.py"
    run = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True)
    assert "After the fix: 30,000 rows, 8 columns" in run.stdout
