"""The five commands, their output and their exit codes."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prepchecks as prep
from tests.support import datasets
from tests.support.files import rows, schema, text, write
from tests.support.helpers import capping_schema

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


@pytest.fixture
def train(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": range(400),
            "dose": np.append(rng.normal(50, 5, 399).round(2), 900),
            "code": rng.choice(["A1", "007", "12"], 400),
            "rare": np.where(rng.random(400) < 0.3, np.nan, rng.normal(size=400).round(2)),
            "flag": rng.random(400) < 0.5,
            "unit": "mg",
            "y": rng.integers(0, 2, 400),
        }
    )
    frame.to_csv("train.csv", index=False)
    capping_schema(target="y", exclude="id").to_yaml("capping.yaml")
    assert run("fix train.csv --schema capping.yaml -o fixed.csv --plan p.json").code == 0
    return frame


def test_fix_agrees_with_the_library(train):
    result = prep.fix(train, capping_schema(target="y", exclude="id"))
    pd.testing.assert_frame_equal(pd.read_csv("fixed.csv"), result.data)
    plan = prep.Plan.load("p.json")
    assert (plan.dropped, plan.bounds) == ({"unit": "not_constant"}, result.plan.bounds)


def test_check_and_its_json(train, run):
    report = prep.audit(train, prep.recommended_schema("y", ["id"]))
    outcome = run("check train.csv --target y --exclude id --json")
    found, expected = pd.DataFrame(outcome.json["findings"]), report.to_frame()
    assert (outcome.code, outcome.json["passed"], outcome.json["rows"]) == (1, False, 400)
    assert list(found) == list(expected)
    assert found["message"].tolist() == expected["message"].tolist()
    assert "NaN" not in outcome.out
    assert "900.0 in row 400" in run("check train.csv").out
    assert run("check fixed.csv --target y --exclude id,dose").code == 0


def test_the_report_page(train, run):
    assert run("check train.csv --report check.html").code == 1
    outcome = run("fix train.csv -o out.csv --report fix.html --json")
    assert outcome.json["written"] == ["out.csv", "fix.html"]
    assert run("apply p.json train.csv -o out.csv --report gate.html").code == 0
    assert all("not_constant" in text(page) for page in ("check.html", "fix.html"))
    assert "batch_column" in text("gate.html")


def test_explain(train, run):
    assert run("explain p.json unit").out.startswith("unit is dropped by not_constant.\n")
    outcome = run("explain p.json doze")
    assert (outcome.code, "did you mean 'dose'" in outcome.err) == (2, True)


def test_keep_holds_for_the_preset_and_for_a_schema_file(train, run):
    for schema_option in ([], ["--schema", "capping.yaml"]):
        assert run("fix train.csv --keep UNIT -o kept.csv --plan k.json", *schema_option).code == 0
        assert "unit" in prep.Plan.load("k.json").kept
    assert "did you mean 'unit'" in run("check train.csv --keep units").err


def test_the_gate(train, run):
    batch = train.drop(columns="y").head(100)
    batch.to_csv("good.csv", index=False)
    batch.assign(dose=batch["dose"] * 1000).to_csv("bad.csv", index=False)
    assert [run(f"check {name}.csv --plan p.json").code for name in ("good", "bad")] == [0, 1]

    outcome = run("apply p.json bad.csv -o out.csv")
    assert (outcome.code, "batch_range: 1 failed" in outcome.out) == (1, True)
    assert not Path("out.csv").exists()
    assert run("apply p.json bad.csv -o out.csv --force").code == 0
    high = prep.Plan.load("p.json").bounds["dose"][1]
    assert {float(row[1]) for row in rows("out.csv")[1:]} == {high}


@pytest.mark.parametrize("content", ["dose\n50\n", "dose,code,rare,flag\nhigh,A1,0,True\n"])
def test_a_batch_that_the_plan_cannot_repair_is_bad_data(content, train, run):
    write("batch.csv", content)
    assert run("apply p.json batch.csv -o out.csv --force --header-rows 1").code == 1
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("name", ["batch.csv", "batch.parquet"])
def test_a_batch_is_typed_as_in_training(name, train, run):
    """Whole numbers, digits and empty cells say nothing about a column's kind."""
    batch = pd.DataFrame({"dose": [50, 999], "code": ["12", "12"], "rare": None, "flag": True})
    batch.to_csv("batch.csv", index=False)
    batch.to_parquet("batch.parquet")
    assert run("apply p.json -o out.parquet --skip dose:range", name).code == 0
    out, high = pd.read_parquet("out.parquet"), prep.Plan.load("p.json").bounds["dose"][1]
    assert high != int(high)
    assert (out["dose"].tolist(), out["code"].tolist()) == ([50, high], ["12", "12"])
    assert [out[column].dtype.kind for column in ("rare", "flag")] == ["f", "b"]


def test_a_plan_made_in_python(run):
    days = pd.date_range("2024-01-01", periods=6)
    frame = pd.DataFrame({0: [1, 2, 3, 4, 5, 60], "day": days, "k": pd.Categorical([1, 2] * 3)})
    prep.fix(frame, prep.build_schema(prep.iqr_bounds())).plan.save("p.json")
    write("batch.csv", "99,2024-01-03,1\n")
    assert run("apply p.json batch.csv -o out.csv --names 0,day,k").code == 0
    assert text("out.csv") == "0,day,k\n8,2024-01-03,1\n"
    assert run("explain p.json 0").out.startswith("0 is kept")


def test_init_writes_the_default_schema(train, run):
    assert run("init train.csv --target y --exclude id").code == 0
    assert run("fix train.csv --schema schema.yaml -o again.csv").code == 0
    assert run("fix train.csv --target y --exclude id -o default.csv").code == 0
    assert text("again.csv") == text("default.csv")
    train.to_parquet("train.parquet")
    assert run("fix train.parquet --schema schema.yaml -o again.parquet").code == 0

    write("schema.yaml", text("schema.yaml").replace("limit: 0.35", "limit: 0.1"))
    run("fix train.csv --schema schema.yaml -o again.csv")
    assert rows("again.csv")[0] == ["id", "dose", "code", "flag", "y"]


def test_init_with_awkward_names(run):
    names = ["yes", "a: b", "#1", "two\nlines", "\x1b[2J", "é, [x]", "null"]
    pd.DataFrame([range(7), range(7, 0, -1)], columns=names).to_csv("in.csv", index=False)
    assert run("init in.csv --exclude", "é, [x]", "--target", "two\nlines").code == 0
    loaded = prep.load_schema("schema.yaml")
    assert list(loaded.columns) == names
    assert loaded.checks[0].rule.protected == ("two\nlines", "é, [x]")


def test_a_schema_says_how_columns_are_read(run):
    write("in.csv", "zip,n,x,day,ward\n123,1,1,2024-01-01,1\n456,2,2,2024-01-02,2\n")
    dtypes = {"zip": "str", "n": "int16", "x": "float32", "day": "'datetime64[ns]'"}
    columns = ", ".join(f"{name}: {{dtype: {dtype}}}" for name, dtype in dtypes.items())
    schema(columns=f"{{{columns}, ward: {{dtype: category}}}}")
    assert run("check in.csv --schema s.yaml").code == 0
    for odd in ("70000", "2.5", "two"):
        write("odd.csv", text("in.csv").replace("456,2", f"456,{odd}"))
        assert "dtype: 1 failed\n  n: " in run("check odd.csv --schema s.yaml").out


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("check absent.csv", 2, "cannot read absent.csv: No such file"),
        ("check in.csv --target yy", 2, "did you mean 'y'"),
        ("check in.csv --exclude a,z", 2, "'z' is not in the table"),
        ("check in.csv --names a", 2, "--names has 1 name, but the file has 2 columns"),
        ("check in.csv --encoding latin-99", 2, "no encoding"),
        ("check in.csv --sheet x", 2, "--sheet does not apply"),
        ("check in.csv --schema in.csv", 2, "not a usable schema"),
        ("check in.csv --plan in.csv", 2, "is damaged"),
        ("check in.csv --plan p.json --target y", 2, "a plan brings its own"),
        ("check in.csv --schema s.yaml --target a", 2, "the schema's target is y"),
        ("check in.csv --tagret y", 2, "No such option"),
        ("fix in.csv", 2, "Missing option"),
        ("fix other.csv -o out.csv --schema s.yaml", 2, "the target 'y' is not in the table"),
        ("check none.csv", 1, "has no rows"),
        ("fix in.csv -o out.csv --target y", 1, "would leave no feature"),
        ("fix in.csv -o out.csv --schema s.yaml", 1, "no repair still fail"),
    ],
)
def test_failures(line, code, message, run):
    write("in.csv", "a,y\n1,0\n1,1\n")
    write("other.csv", "a,b\n1,0\n")
    write("none.csv", "a,y\n")
    schema("not_constant: {action: null, target: y}")
    outcome = run(line)
    assert (outcome.code, message in outcome.err) == (code, True), outcome.err
    assert not Path("out.csv").exists()


def test_an_error_is_json_too(run):
    assert "cannot read" in run("check absent.csv --json").json["error"]


def test_names_stay_text_on_a_terminal(run):
    names = ["[bold]$x$", "<script>alert(1)</script>", "\x1b[31mred"]
    write("[red]in.csv", ",".join(names) + "\n1,1,1\n1,1,1\n")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "from prepchecks_start.command import main; main()"]
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        [*command, "check", "[red]in.csv"], stdout=theirs, stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises((OSError, EOFError)):  # noqa: PT012
            while chunk := os.read(ours, 4096):
                shown += chunk
            raise EOFError
    os.close(ours)
    assert process.returncode == 1
    for expected in ("Reading [red]in.csv", *names[:2], r"'\x1b[31mred'"):
        assert expected in shown.decode()
    assert b"\x1b[31mred" not in shown


def test_help_imports_nothing_heavy():
    code = (
        "import atexit, sys; from prepchecks_start.command import main;"
        "atexit.register(lambda: print({'numpy', 'prepchecks', 'rich'} & set(sys.modules)));"
        "main(['fix', '--help'])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "--target COLUMN" in done.stdout
    assert done.stdout.endswith("set()\n")


def test_without_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "clevercsv", None)
    outcome = run("--help")
    assert (outcome.code, "prepchecks[cli]" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "names", "target"),
    [
        ("horse-colic.csv", datasets.HORSE_COLUMNS, "outcome"),
        ("adult-train.csv", datasets.ADULT_COLUMNS, "income"),
        ("titanic.csv", None, "Survived"),
    ],
)
def test_public_data(name, names, target, data_dir, run):
    reading = [data_dir / name, *(["--names", ",".join(names), "--missing", "?"] if names else [])]
    assert run("check --target", target, *reading).code == (0 if name == "titanic.csv" else 1)
    assert run("fix -o out.csv --plan p.json --target", target, *reading).code == 0
    assert run("apply p.json -o again.csv", *reading).code == 0
    assert text("again.csv") == text("out.csv")

    options = {"na_values": "?", "skipinitialspace": True}
    raw = pd.read_csv(data_dir / name, names=names, **options)
    whole = {c: "Int64" for c in raw.select_dtypes(float) if (raw[c].dropna() % 1 == 0).all()}
    expected = prep.fix(raw.astype(whole), prep.recommended_schema(target)).data
    out = pd.read_csv("out.csv", **options)
    pd.testing.assert_frame_equal(out.astype(expected.dtypes), expected)


def test_a_header_in_another_letter_case(run):
    rows = "".join(f"{at % 7 + at / 50},{at % 2}\n" for at in range(40))
    Path("train.csv").write_text(f"Dose,Died\n{rows}")
    Path("new.csv").write_text("DOSE\n3\n")
    Path("both.csv").write_text("DOSE,dose\n3,4\n")
    assert run("fix train.csv --target died -o out.csv --plan plan.json").code == 0
    assert prep.Plan.load("plan.json").target == "Died"
    assert run("apply plan.json new.csv -o new_out.csv").code == 0
    assert Path("new_out.csv").read_text() == "DOSE\n3\n"
    doubtful = run("apply plan.json both.csv -o both_out.csv")
    assert doubtful.code
    assert "Dose: absent" in doubtful.out + doubtful.err
