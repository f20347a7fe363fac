"""The impact on the report's page and in the command."""

from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression

import prepchecks as prep
from tests.impact.tables import patients, schema_of, with_gaps
from tests.support.files import schema


def test_the_page_shows_the_figures_and_keeps_names_as_text():
    table = with_gaps(patients(), "lactate").rename(columns={"lactate": "<b>\x1b"})
    rules = schema_of(prep.max_nan_share(0.3))
    result = prep.impact(table, rules, model=LogisticRegression(), repeats=1)
    report = prep.fix(table, rules).report
    section = report.to_html(impact=result).partition('id="impact"')[2].partition("</section>")[0]
    assert f"<td>{result.effects[0].change['LogisticRegression']}</td>" in section
    assert "Dropped: &#39;&lt;b&gt;\\x1b&#39;." in section
    assert "\x1b" not in str(result)
    assert 'id="impact"' not in report.to_html()


@pytest.fixture
def command(run):
    with_gaps(patients(200), "lactate").to_csv("train.csv", index=False)
    schema("max_nan_share: 0.3")
    return run


def test_fix_prints_it_and_puts_it_on_the_page(command):
    outcome = command("fix train.csv --schema s.yaml --target y -o o.csv --impact --report r.html")
    assert outcome.code == 0
    for text in (outcome.out, Path("r.html").read_text("utf-8")):
        assert "The score is harmed by max_nan_share." in text


def test_check_gives_it_as_json(command):
    outcome = command("check train.csv --schema s.yaml --target y --impact --json")
    impact = outcome.json["impact"]
    assert (outcome.code, impact["metric"], impact["harmful"]) == (1, "AUC", ["max_nan_share"])
    assert impact["effects"][-1]["columns"] == ["lactate"]


@pytest.mark.parametrize(
    ("line", "remedy"),
    [("fix train.csv -o o.csv", "pass --target"), ("check train.csv --plan p", "leave out --plan")],
)
def test_bad_usage_writes_nothing(command, line, remedy):
    outcome = command(line, "--impact")
    assert (outcome.code, Path("o.csv").exists()) == (2, False)
    assert remedy in outcome.err
