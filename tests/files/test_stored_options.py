"""A plan remembers how its training file was read."""

import json

import pandas as pd
import pytest

import prepchecks as prep
from tests.support.files import schema, text, write

BODY = "".join(f"é{n};{n}.000\n" for n in (1, 2, 3, 4, 5, 60)) + "f;none\n"
RAW = f"Ward 3\n{BODY}Total;75.000\n"
FIXED = "who;dose\n" + BODY.replace("60.000", "8500")
OPTIONS = (
    "--skip-rows 1 --skip-footer 1 --names who,dose --decimal , --missing none --encoding cp1252"
)


@pytest.fixture
def trained(run):
    write("in.csv", RAW, "cp1252")
    schema("iqr_bounds: 1.5")
    assert run(f"fix in.csv --schema s.yaml -o out.csv --plan p.json {OPTIONS}").code == 0


def applied(run, line, encoding="cp1252"):
    outcome = run(f"apply p.json --force -o again.csv {line}")
    assert outcome.code == 0, outcome.err
    with open("again.csv", encoding=encoding) as file:
        return file.read()


def test_a_batch_needs_no_options(trained, run):
    assert applied(run, "in.csv") == applied(run, f"in.csv {OPTIONS}") == FIXED
    outcome = run("check in.csv --plan p.json")
    assert outcome.code == 0
    assert "read as in training, with --names who,dose --missing none" in outcome.err


def test_they_outlive_loading_and_saving_in_python(trained, run):
    prep.Plan.load("p.json").save("p.json")
    assert applied(run, "in.csv") == FIXED


def test_an_option_changes_only_itself(trained, run):
    write("batch.csv", "Ward 3\nwho;dose\n" + BODY, "cp1252")
    assert applied(run, "batch.csv --header-rows 1 --skip-footer 0") == FIXED


def test_all_can_be_left_out(trained, run):
    write("batch.csv", "who,dose\né,1500.5\n")
    assert applied(run, "batch.csv --no-stored-options", "utf-8") == text("batch.csv")


def test_another_format_takes_only_those_about_cells(trained, run):
    write("batch.jsonl", '{"who": "a", "dose": "none"}\n{"who": "b", "dose": 1000.125}\n')
    pd.DataFrame({"who": ["a"], "dose": [1000]}).to_parquet("batch.parquet")
    assert applied(run, "batch.jsonl") == "who,dose\na,none\nb,1000.125\n"
    assert applied(run, "batch.parquet") == "who,dose\na,1000\n"


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (f"Ward 3\n{BODY}g;2.000\n", "cp1252", "--skip-footer would leave out a row"),
        (f"{BODY}Total;75.000\n", "cp1252", "--skip-rows would leave out a row"),
        (RAW, "utf-8", "looks like UTF-8"),
    ],
)
def test_a_batch_that_they_would_harm_is_refused(content, encoding, cause, trained, run):
    write("batch.csv", content, encoding)
    outcome = run("apply p.json batch.csv -o again.csv --force")
    assert (outcome.code, cause in outcome.err) == (2, True), outcome.err


def test_nor_is_a_row_of_data_taken_for_units(run):
    write("in.csv", "a,b\nmg,kg\n1,2\n3,5\n")
    assert run("fix in.csv -o out.csv --plan p.json --header-rows 2").code == 0
    assert "--header-rows would leave out" in run("check out.csv --plan p.json").err


def test_the_decimal_mark_of_training_settles_a_doubt_in_a_file_of_the_same_make(run):
    write("in.csv", "a;b\n1,5;x\n2,5;y\n3,5;z\n")
    schema("within_bounds: {high: 10, action: cap, columns: [a]}")
    run("fix in.csv --schema s.yaml -o out.csv --plan p.json")
    write("batch.csv", "a;b\n2,345;x\n12,345;y\n")
    assert applied(run, "batch.csv") == "a;b\n2,345;x\n10;y\n"
    write("batch.csv", 'a,b\n"2,345",x\n')
    assert "pass --decimal" in run("check batch.csv --plan p.json").err


def test_standard_input_has_the_format_of_training(piped):
    lines = '{"a": 1}\n{"a": 2}\n'
    assert piped(lines, "fix - --format jsonl -o out.csv --plan p.json").code == 0
    assert piped(lines, "apply p.json - -o -").out == "a\n1\n2\n"


@pytest.mark.parametrize("options", [{"skip_rows": "1"}, {"skip_rows": -1}, {"other": 1}, []])
def test_damaged_options(options, trained, run):
    write("p.json", json.dumps(json.loads(text("p.json")) | {"reading": {"options": options}}))
    assert "reading options are damaged" in run("check in.csv --plan p.json").err
