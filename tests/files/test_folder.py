"""A folder of Parquet files gives what the same rows give as one file."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.files import text, write


@pytest.fixture
def table(run):
    rng = np.random.default_rng(0)
    table = pa.table(
        {
            "id": [2**60 + n for n in range(299)] + [None],
            "dose": np.append(rng.normal(50, 5, 299), 900),
            "count": [*rng.integers(0, 100, 298).tolist(), None, 5000],
            "ward": rng.choice(["007", "NA"], 300),
            "unit": ["mg"] * 300,
        }
    )
    pq.write_table(table, "one.parquet")
    Path("parts").mkdir()
    for at in range(12):
        pq.write_table(table.slice(25 * at, 25), f"parts/part.{at}.parquet")
    write("parts/_SUCCESS", "")
    Path("parts/_temporary").mkdir()
    pq.write_table(table, "parts/_temporary/part.0.parquet")
    return table


def test_same_as_one_file(table, run):
    assert run("check parts --exclude id").code == 1
    run("fix one.parquet --exclude id -o one.csv")
    assert run("fix parts --exclude id -o parts.csv --plan p.json").code == 0
    assert text("parts.csv") == text("one.csv")

    assert run("apply p.json one.parquet -o fixed.parquet").code == 0
    expected = pq.read_table("fixed.parquet").to_pydict()
    assert expected["id"] == table["id"].to_pylist()
    assert run("apply p.json parts -o joined.parquet").code == 0
    assert pq.read_table("joined.parquet").to_pydict() == expected
    assert run("apply p.json parts -o out").code == 0
    assert pq.read_table("out").to_pydict() == expected


def test_a_folder_partitioned_by_a_column(table, run):
    frame = pd.DataFrame({"year": [2023, 2024] * 20, "dose": [*range(39), 900.5]})
    frame.to_parquet("site=a", partition_cols=["year"])
    Path("site=a").rename("site=a [2]")
    write("caps.yaml", "checks: [{iqr_bounds: 3}]")
    assert run("fix -o out.csv --schema caps.yaml", "site=a [2]").code == 0
    out = pd.read_csv("out.csv")
    assert "site" not in run("check --json", "site=a [2]").out
    assert (out["year"].sum(), out["dose"].max()) == (frame["year"].sum(), 29.25 + 3 * 19.5)


@pytest.mark.parametrize("output", ["parts", "parts/more", "parts/more.parquet", "full"])
def test_no_folder_is_harmed(output, table, run):
    Path("full").mkdir()
    write("full/notes.txt", "mine")
    before = sorted(Path().rglob("*"))
    assert run("fix parts -o", output).code == 2
    assert sorted(Path().rglob("*")) == before


def test_a_batch_that_the_plan_cannot_repair_is_bad_data(table, run):
    run("fix one.parquet -o out.csv --plan p.json")
    Path("batch").mkdir()
    pq.write_table(table.set_column(1, "dose", table["unit"]), "batch/part.parquet")
    assert run("apply p.json batch -o out --force").code == 1
    assert not Path("out").exists()


def test_files_that_differ_are_refused(table, run):
    pq.write_table(table.append_column("late", table["dose"]), "parts/part.5.parquet")
    assert "in the presence or type of late" in run("check parts").err
    write("parts/part.5.parquet", "cut short")
    assert "part.5.parquet: it is not readable Parquet" in run("check parts").err


@pytest.mark.parametrize(("held", "refused"), [(7, False), (0, True)])
def test_a_key_may_be_repeated_in_the_files_but_not_contradicted(held, refused, run, tmp_path):
    (tmp_path / "in/v=007").mkdir(parents=True)
    pd.DataFrame({"v": held, "a": [1, 2, 4]}).to_parquet("in/v=007/part.parquet")
    assert ("differs from its folder's key" in run("check in").err) == refused


@pytest.mark.parametrize(
    "keys", [[1, 2], [0.5, 2.0], [True, False], [date(2024, 1, 5), date(2024, 1, 6)]], ids=str
)
def test_the_keys_of_a_batch_have_the_type_that_they_had_in_training(keys, run):
    table = pa.table({"x": np.arange(200) % 7, "key": keys * 100})
    pq.write_table(table, "train.parquet")
    pq.write_to_dataset(table, "batch", partition_cols=["key"])
    write("s.yaml", "checks: [{max_nan_share: 0.5}]")
    assert run("fix train.parquet --schema s.yaml -o clean.parquet --plan p.json").code == 0
    outcome = run("apply p.json batch -o out")
    assert outcome.code == 0, outcome.out
    assert {p.name for p in Path("out").iterdir()} == {p.name for p in Path("batch").iterdir()}
    assert run("apply p.json batch -o out.parquet").code == 0
    assert pq.read_schema("out.parquet").types == table.schema.types
