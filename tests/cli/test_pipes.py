"""The command between other programs: `-` for standard input and standard output."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.support.files import schema, text, write

RAW = "id,a\n007,1\n008,2\n009,?\n010,3\n011,4\n012,5\n013,60\n"
FIXED = RAW.replace("60", "8")
COMMAND = [sys.executable, "-c", "from prepchecks_start.command import main; main()"]


@pytest.fixture(autouse=True)
def caps(run):
    schema("iqr_bounds: 1.5")


def test_only_the_data_goes_to_standard_output(piped):
    outcome = piped(RAW, "fix - -o - --schema s.yaml --plan p.json --report r.html")
    assert (outcome.code, outcome.out) == (0, FIXED)
    assert all(words in outcome.err for words in ("Note:", "iqr_bounds", "Wrote p.json"))
    assert all(words in text("r.html") for words in ("standard input", "standard output"))
    outcome = piped(RAW, "apply p.json - -o - --json")
    assert outcome.out == FIXED
    assert json.loads(outcome.err.splitlines()[-1])["changed_cells"] == 1
    assert not Path("-").exists()


def test_results_stay_on_standard_output_when_the_data_does_not_go_there(piped):
    assert piped(RAW, "check - --schema s.yaml --json").json["rows"] == 7
    assert "Wrote out.csv" in piped(RAW, "fix - --schema s.yaml -o out.csv").out


def test_a_failing_batch_sends_nothing_on(piped):
    piped(RAW, "fix - -o - --schema s.yaml --plan p.json")
    outcome = piped("id,b\n001,2\n", "apply p.json - -o -")
    assert (outcome.code, outcome.out) == (1, "")
    assert "standard output was not written" in outcome.err


def test_nor_does_a_write_that_fails_half_way(run):
    pd.DataFrame({"a": [1, 2], "tags": [[1], [2]]}).to_parquet("in.parquet")
    outcome = run("fix in.parquet -o - --schema s.yaml --plan p.json")
    assert (outcome.code, outcome.out, Path("p.json").exists()) == (2, "", False)


def test_the_format_is_csv_unless_an_option_names_another(piped):
    lines = piped(RAW, "fix - -o - --schema s.yaml --output-format jsonl").out
    assert json.loads(lines.splitlines()[-1]) == {"id": "013", "a": 8}
    assert "pass --format jsonl" in piped(lines, "check -").err
    assert piped(lines, "fix - -o - --schema s.yaml --format jsonl").out == FIXED.replace("?", "")
    tabs = piped(RAW, "fix - -o - --schema s.yaml --output-format tsv").out
    assert tabs == FIXED.replace(",", "\t")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check -", "cannot read standard input: it is empty"),
        ("check - -", "given twice"),
        ("check in.csv --report -", "only the data can go to standard output"),
        ("fix in.csv -o out.csv --plan -", "only the data can go to standard output"),
    ],
)
def test_refused(line, cause, piped):
    write("in.csv", RAW)
    outcome = piped("", line)
    assert (outcome.code, cause in outcome.err) == (2, True), outcome.err


def test_parquet_through_real_pipes():
    table = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60]})
    line = "fix - -o - --schema s.yaml --format parquet --output-format parquet"
    done = subprocess.run([*COMMAND, *line.split()], input=table.to_parquet(), capture_output=True)
    assert done.returncode == 0, done.stderr
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(done.stdout)), table.clip(upper=8))


def test_a_reader_that_leaves_early_is_no_error():
    write("in.csv", "a\n" + "1\n2\n" * 100_000)
    line = [*COMMAND, *["fix", "in.csv", "-o", "-", "--schema", "s.yaml"]]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"a\n"
        process.stdout.close()
        assert b"Broken pipe" not in process.stderr.read()
    assert process.returncode == 0


def test_a_terminal_is_shown_the_rule_that_is_running(run, monkeypatch):
    write("in.csv", RAW)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = run("check in.csv --schema s.yaml")
    assert "Checking: iqr_bounds" in outcome.err
