"""Cells come out as they went in, and no file is harmed."""

import csv
import datetime
import decimal
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.files import rows, schema, text, write

SPELLINGS = """\
zip,country,visits,day,price, note ,dose,same
00123,NA,1,01/02/2024,1.50,"a, b",1,k
00124,DE,,2024-2-1,2e0, x ,+2,k
00125,,3,1 Feb 24,NA,"say ""hi""\",3,k
10126,NA,4,,3.000,=1+1,4,k
00127,FR,5,01/03/2024,2.50,"two
lines",5,k
00128,NA,2,01/04/2024,.5,null,60,k
"""


def test_only_the_named_cells_change(run):
    write("in.csv", SPELLINGS)
    schema("not_constant: ", "iqr_bounds: 1.5")
    assert run("fix in.csv --schema s.yaml -o out.csv --plan p.json").code == 0
    assert run("apply p.json in.csv -o again.csv").code == 0
    expected = SPELLINGS.replace(",same", "").replace(",k", "").replace(",60", ",8")
    assert text("out.csv") == text("again.csv") == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_dialect_is_kept(encoding, run):
    content = "name; dose\r\n" + "".join(f"é{n}; {n},50\r\n" for n in (1, 2, 3, 4, 60))
    write("in.csv", content, encoding)
    schema("iqr_bounds: 1.5")
    run("fix in.csv --schema s.yaml -o out.csv", *["--encoding", encoding] * (encoding == "cp1252"))
    assert Path("out.csv").read_bytes() == content.replace("60,50", "7,5").encode(encoding)


@pytest.mark.parametrize(
    ("action", "last"), [("cap", "5,8\n"), ("set_nan", "5,\n"), ("drop_rows", "")]
)
def test_each_action(action, last, run):
    head = "id,a\n0,1\n1,2\n"
    write("in.csv", head + "5,60\n2,3\n3,4\n4,5\n")
    schema(f"iqr_bounds: {{action: {action}}}")
    run("fix in.csv --schema s.yaml --exclude id -o out.csv --plan p.json")
    run("apply p.json in.csv --drop-rows -o again.csv")
    assert text("out.csv") == text("again.csv") == head + last + "2,3\n3,4\n4,5\n"


@pytest.mark.parametrize("mark", ".,")
def test_placeholders_are_blanked_and_the_other_cells_keep_their_spelling(mark, run):
    content = (
        "dose;n;ward\n1.50;1;a\n?;-999;n/a\n2.0;3;NA\n3;4;b\nNA;2;a\n4e0;2;b\n5;3;a\n60.00;1;b\n"
    )
    write("in.csv", content.replace(".", mark))
    schema("no_placeholders: {values: ['?', n/a, '-999']}", "iqr_bounds: 1.5")
    assert "no_placeholders: 3 failed" in run("check in.csv --schema s.yaml").out
    assert run("fix in.csv --schema s.yaml -o out.csv --plan p.json").code == 0
    assert run("apply p.json in.csv -o again.csv").code == 0
    expected = content.replace("?;-999;n/a", ";;").replace("60.00", "8.5").replace(".", mark)
    assert text("out.csv") == text("again.csv") == expected


def test_a_converted_parquet_column_stays_converted(run):
    pd.DataFrame({"a": pd.array(["1", "?", "3"], dtype="string")}).to_parquet("in.parquet")
    schema("no_placeholders: ")
    run("fix in.parquet --schema s.yaml -o out.parquet")
    assert pd.read_parquet("out.parquet")["a"].sum() == 4


def test_coercion_alone_changes_no_spelling(run):
    content = "day,n,kind\n1 Feb 2024,007,1\n2 Feb 2024,8,2\n"
    write("in.csv", content)
    dtypes = {"day": "'datetime64[ns]'", "n": "float64", "kind": "category"}
    columns = ", ".join(f"{name}: {{dtype: {d}, coerce: true}}" for name, d in dtypes.items())
    schema("not_constant: ", columns=f"{{{columns}}}")
    run("fix in.csv --schema s.yaml -o out.csv --plan p.json")
    assert text("out.csv") == content
    assert run("apply p.json in.csv -o out.parquet").code == 0
    first = pq.read_table("out.parquet").to_pylist()[0]
    assert (first["day"], first["n"]) == (datetime.datetime(2024, 2, 1), 7)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(*[st.text('ab01 .,;"\t\r\né')] * 2), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_text_survives(run, cells, delimiter):
    table = [["id", "p", "q"], *([str(n), *row] for n, row in enumerate(cells))]
    with open("in.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(table)
    schema("max_nan_share: 1")
    line = "fix in.csv --schema s.yaml -o out.csv --text p,q --header-rows 1 --delimiter"
    assert run(line, delimiter).code == 0
    assert rows("out.csv", delimiter=delimiter) == table


@pytest.mark.parametrize(
    "name", ["o.tsv", "o.csv.gz", "o.csv.bz2", "o.tsv.xz", "o.csv.zip", "o.csv.zst", "o.parquet.gz"]
)
def test_formats(name, run):
    write("in.csv", 'a,b\n1,"x,\ty"\n2,z\n')
    assert run("fix in.csv -o", name).code == run("fix -o back.csv", name).code == 0
    assert text("back.csv") == text("in.csv")
    if not name.endswith((".zst", ".parquet.gz")):
        read = pd.read_csv(name, sep="\t" if ".tsv" in name else ",")
        assert read.to_dict("list") == {"a": [1, 2], "b": ["x,\ty", "z"]}


def test_parquet_keeps_its_types(run):
    table = pa.table(
        {
            "small": pa.array([1, 2, 3, 4, 5, 60, None], pa.int8()),
            "single": pa.array([1, 2, 3, 4, 5, 60, None], pa.float32()),
            "large": [2**60 + n for n in range(6)] + [None],
            "flag": [True, False, None, True, False, True, True],
            "money": [decimal.Decimal(f"{n}.10") for n in range(7)],
            "when": pa.array(range(7), pa.timestamp("ms", "Europe/Paris")),
            "tags": [[n] for n in range(7)],
            "ward": pa.array(list("abababa")).dictionary_encode(),
        },
        metadata={"origin": "lab"},
    )
    pq.write_table(table, "in.parquet")
    schema("iqr_bounds: {exclude: [large]}")
    assert run("fix in.parquet --schema s.yaml -o out.parquet").code == 0
    out = pq.read_table("out.parquet")
    assert out.schema.equals(table.schema, check_metadata=False)
    assert out.schema.metadata == {b"origin": b"lab"}
    capped = {"small": [1, 2, 3, 4, 5, 8, None], "single": [1, 2, 3, 4, 5, 8.5, None]}
    assert out.to_pydict() == table.to_pydict() | capped
    assert "tags holds list" in run("fix in.parquet --schema s.yaml -o out.csv").err


def test_a_pandas_index_is_carried_and_not_judged(run):
    frame = pd.DataFrame({"a": [1, 2, 3, 60, 4, 5], "k": 0}, index=[7, 7, 7, 7, 7, 9000])
    frame.to_parquet("in.parquet")
    schema("not_constant: ", "iqr_bounds: {action: drop_rows}")
    run("fix in.parquet --schema s.yaml -o out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), frame[frame.a < 60][["a"]])


@pytest.mark.parametrize(
    "line",
    [
        "fix in.csv -o in.csv",
        "fix in.csv -o link.csv",
        "fix in.csv -o hard.csv",
        "fix in.csv -o out.csv --plan in.csv",
        "fix in.csv -o out.csv --plan out.csv",
        "fix in.csv -o out.csv --schema s.yaml --plan s.yaml",
        "fix in.csv -o out.csv --plan pipe",
        "fix in.csv -o out.csv --plan absent/p.json",
        "fix in.csv -o out.xlsx",
        "check in.csv --report in.csv",
        "init in.csv -o s.yaml",
    ],
)
def test_harmful_outputs_are_refused(line, run):
    write("in.csv", SPELLINGS)
    schema("not_constant: ")
    os.symlink("in.csv", "link.csv")
    os.link("in.csv", "hard.csv")
    os.mkfifo("pipe")
    before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
    assert run(line).code == 2
    assert {path: path.is_file() and path.read_bytes() for path in Path().iterdir()} == before


# The output takes 20 kB, and the plan less than 2 kB.
LONG = "a,b\n" + "".join(f"{n},{n * 7919 % 1000}\n" for n in range(2500))
OLD = {"out.csv": "old data", "p.json": '{"format": "prepchecks-plan"}'}


def left():
    return {path.name: path.read_text() for path in Path().iterdir() if path.name != "in.csv"}


@pytest.fixture
def old_outputs(run):
    for name, content in {"in.csv": LONG, **OLD}.items():
        write(name, content)


@pytest.mark.usefixtures("old_outputs")
def test_a_write_that_runs_out_of_room_leaves_the_old_files():
    code = (
        "import resource, prepchecks.cli, prepchecks_start.command as command;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192));"
        "command.main('fix in.csv -o out.csv --plan p.json'.split())"
    )
    python = [sys.executable, "-Wignore::FutureWarning"]  # PySpark's, on this early import
    done = subprocess.run([*python, "-Bc", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "Error: cannot write out.csv: File too large\n")
    assert left() == OLD


@pytest.mark.usefixtures("old_outputs")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_an_interruption_after_the_data_leaves_both_old_files(name, code, run, monkeypatch):
    monkeypatch.setattr(
        "prepchecks.Plan.save", lambda *_: signal.raise_signal(signal.Signals[name])
    )
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored in background jobs
    assert run("fix in.csv -o out.csv --plan p.json").code == code
    signal.signal(signal.SIGINT, earlier)
    assert left() == OLD
