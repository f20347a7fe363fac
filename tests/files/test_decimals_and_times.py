"""Decimals and times are judged, and their caps reach the output."""

from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.files import schema, text, write

LARGE = 10**20  # no float tells one cent from the next here


def money(cells):
    return pa.table(
        {"a": pa.array([cell and Decimal(cell) for cell in cells], pa.decimal128(30, 2))}
    )


@pytest.mark.parametrize("source", ["in/0.parquet", "in"])
@pytest.mark.parametrize(("high", "over"), [(10, "99999.00"), (LARGE, f"{LARGE}.01")])
def test_a_cap_keeps_the_precision_and_scale(high, over, source, run):
    Path("in").mkdir()
    pq.write_table(money(["1.10", None, over]), "in/0.parquet")
    schema(f"within_bounds: {{low: 0, high: {high}, action: cap}}")
    assert run("check --schema s.yaml", source).code == 1
    assert run("fix --schema s.yaml -o out.parquet", source).code == 0
    assert pq.read_table("out.parquet") == money(["1.10", None, high])
    assert run("fix --schema s.yaml -o out.csv", source).code == 0
    assert text("out.csv") == f'a\n1.10\n""\n{high}.00\n'


def test_a_text_batch_for_a_plan_of_decimals(run):
    pq.write_table(money(["1.10", "2.20", "99.00"]), "in.parquet")
    schema("within_bounds: {low: 0, high: 10.5, action: cap}")
    assert run("fix in.parquet --schema s.yaml -o out.parquet --plan p.json").code == 0
    write("batch.csv", "a\n2\n50\n")
    assert run("apply p.json batch.csv -o out.csv").code == 0
    assert text("out.csv") == "a\n2\n10.5\n"


@pytest.mark.parametrize("coerce", ["true", "false"])
def test_a_capped_time_is_written(coerce, run):
    write("in.csv", "a,n\n2024-01-05,1\n,2\n2031-01-01,3\n")
    dtype = f"{{a: {{dtype: 'datetime64[ns]', nullable: true, coerce: {coerce}}}}}"
    schema("within_bounds: {high: 2025-01-01, columns: [a], action: cap}", columns=dtype)
    expected = pd.to_datetime(["2024-01-05", None, "2025-01-01"]).tolist()
    assert run("fix in.csv --schema s.yaml -o out.csv").code == 0
    assert text("out.csv").startswith("a,n\n2024-01-05,1\n,2\n2025-01-01")
    pd.read_csv("in.csv", parse_dates=["a"]).astype({"a": "M8[ns]"}).to_parquet("in.parquet")
    assert run("fix in.parquet --schema s.yaml -o out.parquet").code == 0
    assert pd.read_parquet("out.parquet")["a"].tolist() == expected
