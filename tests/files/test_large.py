"""A table that is read in blocks gives what it gives in memory: values, notes and refusals."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from prepchecks.files import blocks
from tests.cli.test_output_equals_library import SCHEMAS, TABLE
from tests.files.test_json_lines import LINES
from tests.files.test_layout import UNEVEN
from tests.files.test_numbers import NOT_NUMBERS
from tests.files.test_reading import IN_DOUBT, SAME
from tests.files.test_writing import SPELLINGS
from tests.support.files import schema, text, write


@pytest.fixture
def same(run):
    """Run a line in memory and in blocks, and give the outcome if the two agree."""

    def once(line, output, more):
        outcome = run(line, *more, *(["-o", output] if output else []))
        if not (output and Path(output).exists()):
            return outcome, None
        in_parquet = "." not in output or output.endswith(".parquet")
        written = (
            repr(pq.read_table(output).to_pydict()) if in_parquet else Path(output).read_bytes()
        )
        (shutil.rmtree if Path(output).is_dir() else Path.unlink)(Path(output))
        return outcome, written

    def call(line, output=None, *more, block_bytes=16):
        expected = once(line, output, more)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PREPCHECKS_WHOLE_MB", "0")
            patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
            patch.setattr("prepchecks.engines.streams._MOST_ROWS", max(4, block_bytes // 10))
            assert once(line, output, more) == expected
        return expected[0]

    schema("iqr_bounds: 1.5")
    return call


def late(usual, *last):
    """A column whose last cells change how all of it is read."""
    cells = [*(usual.format(n) for n in range(1, 14)), *last]
    return "a;n\n" + "".join(f"{cell};{at}\n" for at, cell in enumerate(cells))


FILES = {
    **SAME,
    **{name: case[0] for name, case in (IN_DOUBT | UNEVEN).items()},
    **{name: "a;n\n" + "".join(f"{c};1\n" for c in cells) for name, cells in NOT_NUMBERS.items()},
    "spellings": SPELLINGS,
    "a late fraction": late("{}", "2.5"),
    "a late leading zero": late("{}", "007"),
    "a late word": late("{}", "high"),
    "a late gap word": late("{}", "n/a", ""),
    "a late decimal comma": late("{}.250", "1,5"),
    "a late doubt": late("{}", "1.250"),
    "a late long integer": late("{}", "9007199254740993"),
    "a late boolean": late("", "true"),
    "no boolean after all": late("true", "maybe"),
    "a late byte": late("{}", "é").encode("cp1252"),
    "a late open quote": late('"{}\n"', '"x', "y"),
    "late short rows": "a,b,c\n" + "1,2,x\n" * 9 + "3,4\n5,6\n",
    "gaps in one column": "a\r\n" + "1\r\n\r\n\r\n2\r\n" * 9 + "\r\n",
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_text(content, same):
    write("in.csv", content)
    if same("fix in.csv --schema s.yaml", "out.csv").code == 0:
        same("fix in.csv --schema s.yaml", "out.parquet")


@pytest.mark.parametrize("case", IN_DOUBT.values(), ids=IN_DOUBT)
def test_options(case, same):
    content, _, remedy, *more = case
    write("in.csv", content)
    assert same(f"fix in.csv --schema s.yaml {remedy}", "out.csv", *more).code == 0


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from([*'x1 ,"\n', "\r\n", ",", '""', "é", "\n1,2\n"]), max_size=25),
    st.integers(4, 9),
)
def test_a_block_may_end_anywhere(same, pieces, block_bytes):
    write("in.csv", "a,b\n1,2\n3,4\n" + "".join(pieces))
    schema("max_nan_share: 1")
    same("fix in.csv --schema s.yaml --delimiter ,", "out.csv", block_bytes=block_bytes)


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.parquet"])
def test_json_lines(output, same):
    write("in.jsonl", LINES + '{"late": 1, "a": 3}\n')
    assert same("fix in.jsonl --schema s.yaml", output).code == 0


@pytest.mark.parametrize("name", SCHEMAS)
@pytest.mark.parametrize("data", ["in.csv", "in.parquet"])
def test_added_and_filled_columns(name, data, same):
    TABLE.to_csv("in.csv", index=False)
    TABLE.to_parquet("in.parquet")
    SCHEMAS[name].to_yaml("s.yaml")
    assert same(f"fix {data} --schema s.yaml --plan p.json", "out.parquet").code == 0
    assert same(f"apply p.json {data} --drop-rows", "out.csv").code == 0


@pytest.fixture
def visits(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "dose": rng.lognormal(0, 1, 200).round(2),
            "count": pd.array([*rng.integers(0, 50, 199), None], "Int64"),
            "n": rng.integers(0, 50, 200),
            "ok": rng.random(200) < 0.5,
            "ward": rng.choice(["a", "b", "c"], 200),
            "day": pd.date_range("2024-01-01", periods=200),
            "y": rng.integers(0, 2, 200),
        }
    )
    table = pd.concat([table, table[:5]], ignore_index=True)
    table.to_csv("in.csv", index=False)
    table.to_parquet("in", partition_cols=["ward"], index=False)


@pytest.mark.parametrize(
    ("data", "output"), [("in.csv", "out.csv"), ("in", "out"), ("in", "o.csv")]
)
def test_dropped_rows_and_the_gate(data, output, visits, same):
    schema("no_duplicate_rows: ", "iqr_bounds: {action: drop_rows}")
    size = {"block_bytes": 500}
    assert same(f"check {data} --target y", **size).code == 0
    assert same(f"fix {data} --schema s.yaml --plan p.json", output, **size).code == 0
    assert same(f"apply p.json {data} --drop-rows --report r.html", output, **size).code == 0
    assert same(f"check {data} --target y --impact", **size).code == 0


def test_the_dtypes_of_a_schema(visits, same):
    assert same("init in.csv", "s.yml", block_bytes=500).code == 0
    columns = "count: {dtype: Int64, nullable: true}, n: {dtype: Int16}, ok: {dtype: boolean}"
    more = "ward: {dtype: category}, dose: {dtype: float32}, day: {dtype: 'datetime64[ns]'}"
    schema("iqr_bounds: 1.5", columns=f"{{{columns}, {more}}}")
    assert same("fix in.csv --schema s.yaml", "out.csv", block_bytes=500).code == 0
    most = pd.read_csv("in.csv")["dose"].max()
    schema(columns=f"{{dose: {{less_than: {most}}}, count: {{dtype: int64, nullable: true}}}}")
    assert same("check in.csv --schema s.yaml", block_bytes=500).code == 1


def test_a_parquet_file_keeps_its_types_and_its_index(same):
    frame = pd.DataFrame({"a": [1, 2, 3, None, 4, 5, 60]}, pd.RangeIndex(7, 14, name="id"))
    table = pa.Table.from_pandas(frame).append_column("tags", pa.array([None] * 6 + [[1]]))
    pq.write_table(table, "in.parquet")
    assert same("fix in.parquet --schema s.yaml", "out.parquet").code == 0


def test_a_batch_that_the_plan_cannot_repair_is_bad_data(same, run):
    write("in.csv", late("{}", "90"))
    run("fix in.csv --schema s.yaml -o fixed.csv --plan p.json")
    write("in.csv", late("{}", "high"))
    assert same("apply p.json in.csv --force", "out.csv").code == 1
    assert text("fixed.csv").endswith("\n20;13\n")
