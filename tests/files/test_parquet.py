"""Parquet files and folders keep their times, their index and their partition keys."""

import datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.files import rows, schema


def folder(parts, **options):
    for name, columns in parts.items():
        Path("in", name).mkdir(parents=True)
        pq.write_table(pa.table(columns), Path("in", name, "part.parquet"), **options)


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        (["00123", "10115"], ["00123", "10115"]),
        (["9", "10"], [9, 10]),
        (["7", "__HIVE_DEFAULT_PARTITION__"], [7, None]),
        (["__HIVE_DEFAULT_PARTITION__", "a%2Fb"], [None, "a/b"]),
        (["__HIVE_DEFAULT_PARTITION__"], [None]),
    ],
)
def test_partition_keys(names, keys, run, fixed):
    folder({f"zip={name}": {"n": [1]} for name in names})
    assert fixed("in")["zip"] == keys
    assert run("fix in --schema s.yaml -o out").code == 0
    assert {path.name for path in Path("out").iterdir()} == {f"zip={name}" for name in names}
    assert fixed("out")["zip"] == keys


@pytest.mark.parametrize("names", [["a=1", "a=2/b=1"], ["a=1/b=1", "a=2"]])
def test_partitions_of_uneven_depth(names, run):
    folder({name: {"n": [1]} for name in names})
    outcome = run("check in")
    assert outcome.code == 2
    assert "type of b; write all the files with one schema and the same partitions" in outcome.err


FAR = pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1, 0, 0, 0, 5), None])
FINE = pa.array([1_700_000_000_123_456_789, -1, None], pa.timestamp("ns"))


@pytest.mark.parametrize("name", ["in", "in/a/part.parquet"])
@pytest.mark.parametrize("times", [FAR, FINE], ids=["far", "fine"])
def test_int96_times(times, name, fixed):
    columns = {"until": times, "all": pa.ListArray.from_arrays([0, 1, 2, 3], times), "n": [1, 2, 3]}
    folder({"a": columns}, use_deprecated_int96_timestamps=True, store_schema=False)
    assert fixed(name) == pa.table(columns).to_pydict()


def test_int96_times_that_no_unit_holds(run):
    folder({"a": {"t": FAR}, "b": {"t": FINE}}, use_deprecated_int96_timestamps=True)
    assert "both nanoseconds and far years" in run("check in").err


@pytest.mark.parametrize("action", ["cap", "drop_rows"])
@pytest.mark.parametrize("source", ["in/0.parquet", "in"])
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(101, 107, name="id"),
        pd.MultiIndex.from_product([["p", "q"], [7, 8, 9]], names=["site", "id"]),
        pd.MultiIndex.from_arrays([list("pppqqq"), range(6)], names=["site", "id"]),
    ],
    ids=["range", "levels", "a range among levels"],
)
def test_a_named_index_is_kept(index, source, action, run):
    frame = pd.DataFrame({"a": [1, 2, 60, 3, 4, 5]}, index)
    Path("in").mkdir()
    if source == "in":
        frame.iloc[4:].to_parquet("in/1.parquet")
    frame.iloc[: 4 if source == "in" else None].to_parquet("in/0.parquet")
    schema(f"iqr_bounds: {{action: {action}}}")
    expected = (frame.clip(upper=8) if action == "cap" else frame[frame.a < 60]).reset_index()
    for output in ["out.parquet", "out.csv", *["out"] * (source == "in")]:
        assert run("fix --schema s.yaml -o", output, source).code == 0
        out = pd.read_csv(output) if output == "out.csv" else pd.read_parquet(output).reset_index()
        assert out.to_dict("list") == expected.to_dict("list")


def test_ids_that_pandas_left_out_of_its_partitions(run, fixed):
    frame = pd.DataFrame({"a": [1, 2, 3], "k": ["x", "y", "x"]}).rename_axis("id")
    frame.to_parquet("in", partition_cols=["k"])
    assert "do not hold the index id; write them with index=True" in run("check in").err
    frame.to_parquet("indexed", partition_cols=["k"], index=True)
    assert fixed("indexed")["id"] == [0, 2, 1]


def test_an_index_that_one_file_lacks(run):
    Path("in").mkdir()
    pd.DataFrame({"a": [1, 2]}).rename_axis("id").to_parquet("in/0.parquet")
    pd.DataFrame({"a": [1, 2]}).to_parquet("in/1.parquet")
    assert "presence or type of id" in run("check in").err


def test_an_unnamed_index_in_a_folder_is_left_out(run):
    Path("in").mkdir()
    pd.DataFrame({"a": [1, 2, 3]}, index=[7, 3, 5]).to_parquet("in/0.parquet")
    pd.DataFrame({"a": [4]}).to_parquet("in/1.parquet")
    assert run("fix in -o out.csv").code == 0
    assert rows("out.csv") == [["a"], ["1"], ["2"], ["3"], ["4"]]


@pytest.mark.parametrize("output", ["out", "out.parquet"])
def test_pandas_can_read_what_a_folder_becomes(output, run):
    ward = pa.array(["a"]).dictionary_encode()
    folder({"a": {"ward": ward, "tags": [[1]], "price": [Decimal("1.10")]}})
    schema("max_nan_share: 1")
    assert run("fix in --schema s.yaml -o", output).code == 0
    out = pd.read_parquet(output).iloc[0]
    assert (out["ward"], list(out["tags"]), out["price"]) == ("a", [1], Decimal("1.10"))
