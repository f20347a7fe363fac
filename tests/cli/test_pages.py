"""The page of a run: its name and time, a run that fails, and warnings that fail a run."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.report.pages import parse
from tests.report.pages import text as text_of
from tests.support.files import schema, text, write

GOOD = "a,b\n1,5\n2,3\n4,4\n"


def header(path="r.html"):
    return text_of(parse(text(path)).find(".//header"))


def test_the_page_names_the_file_and_the_time(run, monkeypatch):
    write("in.csv", GOOD)
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    before = datetime.now(UTC).replace(microsecond=0)
    run("check in.csv --report r.html")
    made = datetime.fromisoformat(parse(text("r.html")).find(".//time").get("datetime"))
    assert before <= made <= datetime.now(UTC)

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86460")
    run("check in.csv --report r.html")
    run("check in.csv --report again.html")
    assert header().startswith("in.csv 1970-01-02 00:01 UTC ")
    assert text("r.html") == text("again.html")

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    outcome = run("check in.csv --report r.html")
    assert (outcome.code, outcome.err.count("SOURCE_DATE_EPOCH has to be")) == (2, 1)


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("check none.csv", 1, "none.csv has no rows"),
        ("fix none.csv -o out.csv", 1, "none.csv has no rows"),
        ("apply p.json none.csv -o out.csv", 1, "none.csv has no rows"),
        ("check absent.csv", 2, "Cannot read absent.csv."),
        ("check secret.csv", 2, "Cannot read secret.csv."),
        ("check in.csv --target c", 2, "The command stopped with an error."),
        ("check in.csv --no-header --header-rows 1", 2, "The command stopped with an error."),
        ("fix in.csv -o nowhere/out.csv", 2, "The command stopped with an error."),
    ],
)
def test_a_run_that_fails_early_replaces_the_last_page(line, code, words, run):
    write("in.csv", GOOD)
    write("none.csv", "a,b\n")
    write("secret.csv", "a,b\n" + "1,2\n" * 99 + "Quillfeather,2\n")
    schema("not_constant: {}")
    run("fix in.csv --schema s.yaml -o fixed.csv --plan p.json --report r.html")
    assert " Passed " in header()
    outcome = run(line, "--report", "r.html", "--json")
    assert (outcome.code, outcome.json["written"]) == (code, ["r.html"])
    assert f" Failed {words}" in header()
    assert "were checked" not in header()
    assert "Quillfeather" not in text("r.html")


@pytest.mark.parametrize("line", ["check r.html --report in.csv", "check in.csv --report in.csv"])
def test_a_failed_page_never_replaces_data(line, run):
    write("in.csv", GOOD)
    assert run(line).code == 2
    assert text("in.csv") == GOOD


def test_warnings_have_their_own_headline_and_can_fail_the_run(run):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 300)
    table = pd.DataFrame({"dose": rng.normal(size=300), "ward": y + rng.random(300) / 2, "y": y})
    table.to_csv("in.csv", index=False)
    for line in ("check in.csv", "fix in.csv -o out.csv --plan p.json"):
        outcome = run(line, "--target", "y", "--report", "r.html", "--fail-on-warnings", "--json")
        assert (outcome.code, outcome.json["passed"]) == (1, False)
        assert outcome.json["written"] == ["r.html"]
        assert " Failed " in header()
        assert "1 warning, and --fail-on-warnings allows none" in header()
        assert run(line, "--target", "y", "--report", "r.html").code == 0
        assert " Warned " in header()
        assert "The warning is about ward" in header()
        assert parse(text("r.html")).find(".//header").get("class") == "warn"
    assert run("check in.csv --target y --exclude ward --fail-on-warnings").code == 0


def test_a_warning_of_the_gate_can_hold_a_batch_back(run):
    write("in.csv", GOOD)
    schema("forbidden_columns: {names: [ssn], raise_warning: true}")
    assert run("fix in.csv --schema s.yaml -o fixed.csv --plan p.json").code == 0
    write("new.csv", "a,b,ssn\n2,4,x\n")
    line = "apply p.json new.csv -o out.csv --fail-on-warnings"
    assert (run(line).code, Path("out.csv").exists()) == (1, False)
    assert (run(line, "--force").code, Path("out.csv").exists()) == (0, True)


@pytest.mark.parametrize(
    "line",
    [
        "check --report one.csv two.csv",
        "fix --report one.csv two.csv -o out.csv",
        "fix --plan one.csv two.csv -o out.csv",
        "apply p.json --report one.csv two.csv -o out.csv",
    ],
)
def test_a_page_or_a_plan_never_replaces_data(line, run):
    write("one.csv", "a\n1\n2\n")
    write("two.csv", "a\n3\n4\n")
    for _ in range(2):
        assert run("fix two.csv -o first.csv --plan p.json --report page").code == 0
    outcome = run(line)
    assert (outcome.code, "one.csv exists and is no p" in outcome.err) == (2, True)
    assert text("one.csv") == "a\n1\n2\n"
