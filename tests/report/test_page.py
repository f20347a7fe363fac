import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prepchecks as prep
from benchmarks import workloads
from benchmarks.workloads import five_rules
from examples.quickstart import lab_table
from prepchecks.report import rendering
from tests.report.pages import (
    OBJECTIONS,
    card_of,
    cards,
    lab_report,
    numbers,
    page_of,
    parse,
    raw_table,
    text,
    why,
)
from tests.rules.test_missing import MANY_CLASSES, by_class
from tests.support.engines import ENGINES
from tests.support.helpers import capping_schema

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


def funnel(page):
    """Each line's two numbers."""
    rows = page.findall(".//table/tbody/tr")
    return {text(row[0]).split()[-1]: (text(row[2]), text(row[3])) for row in rows}


def bars(card):
    """Each bar's label, and where its stretches start and end."""
    parts = [part for part in card.find(".//figure")[1:] if part.get("class") != "bounds"]
    found = {}
    for label, track in zip(parts[::3], parts[1::3], strict=False):
        styles = [span.get("style").replace("%", "").split(";") for span in track.iter("i")]
        spans = [[float(part.partition(":")[2]) for part in style] for style in styles]
        found[text(label)] = [(start, start + width) for start, width in spans]
    return found


def test_a_fix_opens_with_its_verdict_and_funnel():
    rules = (prep.iqr_bounds(action="drop_rows"), prep.not_constant(), prep.max_nan_share())
    data = {"a": [1, 2, 3, 4, 5, 60], "b": 7, "c": 7, "d": [1, 2] + [None] * 4}
    page = page_of(data, *rules, verb=prep.fix)
    assert text(page.find(".//h1")) == "Fixed 3 of 4 columns dropped; 1 of 6 rows dropped."
    minus = "\N{MINUS SIGN}"
    assert list(funnel(page).items()) == [
        ("In", ("4", "6")),
        ("not_constant", (f"{minus}2", "0")),
        ("max_nan_share", (f"{minus}1", "0")),
        ("iqr_bounds", ("0", f"{minus}1")),
        ("Out", ("1", "5")),
    ]


def test_a_rule_that_stands_twice_counts_each_column_once():
    rules = (prep.max_nan_share(0.9), prep.max_nan_share(0.3, raise_warning=True))
    page = page_of({"a": [1, 2, 3], "b": [1, 2, 3]}, *rules)
    (line,) = (text(row) for row in page.findall(".//table/tbody/tr") if "max_nan" in text(row))
    assert line.endswith("max_nan_share 02")  # none failed, and two passed


def test_the_funnel_counts_what_a_strict_schema_filters():
    options = {"columns": {"a": pa.Column()}, "strict": "filter"}
    page = page_of({"a": [1, 2], "b": [3, 4]}, prep.not_constant(), verb=prep.fix, **options)
    assert list(funnel(page)) == ["In", "strict", "Out"]
    assert text(page.find(".//tfoot")) == "Checked, and not found: One value only"
    assert funnel(page)["Out"] == ("1", "2")


@pytest.mark.parametrize(
    ("values", "check", "verb", "verdict"),
    [
        ([1, 2], prep.not_constant(), prep.audit, "Passed No check failed."),
        ([1, 2], prep.not_constant(), prep.fix, "Passed Nothing needed repair."),
        ([1, 1], prep.not_constant(), prep.audit, "Failed 1 column failed a check."),
        ([1, 1], prep.not_constant(raise_warning=True), prep.audit, "Warned No check failed; 1 w"),
        (["x", "y"], prep.iqr_bounds(), prep.audit, "Not checked Every check was skipped."),
        ([1, 2], pa.Check(lambda table: False), prep.audit, "Failed 1 check of the whole table"),
        ([1, 2], pa.Check(lambda table: True), prep.audit, "Passed No check failed."),
    ],
)
def test_verdicts(values, check, verb, verdict):
    assert text(page_of({"a": values}, check, verb=verb).find(".//h1")).startswith(verdict)


def test_cards_give_the_numbers_that_pandas_gives(lab):
    table, found = lab_table(), cards(lab)
    assert list(found) == ["site", "ferritin", "lactate", "glucose_mg", "weight_kg"]

    gaps = table["ferritin"].isna()
    assert f"({gaps.sum():,} of 2,000)" in why(found["ferritin"])
    assert bars(found["ferritin"])["Missing"] == [(0, pytest.approx(100 * gaps.mean(), abs=0.06))]

    rates = table["lactate"].isna().groupby(table["outcome"]).mean()
    assert f"{rates['died']:.1%} of the rows where outcome is “died”" in why(found["lactate"])
    for name, rate in rates.items():
        assert bars(found["lactate"])[name] == [(0, pytest.approx(100 * rate, abs=0.06))]

    assert "dropped, and glucose_mmol was kept" in why(found["glucose_mg"])

    q1, q3 = table["weight_kg"].quantile([0.25, 0.75])
    low, high = q1 - 3 * (q3 - q1), q3 + 3 * (q3 - q1)
    n_above = (table["weight_kg"] > high).sum()
    assert f"{n_above} values" in why(found["weight_kg"])
    assert f"which ends at {high:.4g}" in why(found["weight_kg"])
    inside = (0, pytest.approx(100 * (high - low) / (1200 - low), abs=0.06))
    assert bars(found["weight_kg"]) == {"Before": [inside, (inside[1], 100)], "After": [inside]}


def test_what_the_schema_itself_changes_is_a_repair():
    columns = {name: pa.Column(float, default=0.0) for name in ("gappy", "full", "absent")}
    data = {"gappy": [1, 2, 3, None], "full": [1.0, 2, 3, 4]}
    options = {"columns": columns, "add_missing_columns": True}
    page = page_of(data, prep.max_nan_share(), verb=prep.fix, **options)
    assert text(page.find(".//h1")) == "Fixed 1 column added; values changed in 1 kept column."
    assert text(page.find(".//p[@id='notes']")) == (
        "Before any rule ran, the schema added absent. "
        "The schema's defaults filled the gaps in gappy."
    )


def test_a_column_that_only_pandera_checks_counts_as_checked():
    page = page_of({"a": [1, 2], "b": [3, 4]}, columns={"a": pa.Column(int)})
    assert "2 rows and 1 of 2 columns were checked." in text(page.find(".//header"))


@pytest.mark.parametrize("engine", ["polars", "dask"])
def test_every_engine_gives_the_same_page(engine, lab):
    schema = capping_schema(target="outcome", exclude=["patient_id"])
    assert prep.fix(ENGINES[engine](lab_table()), schema).report.to_html() == lab.to_html()


def test_an_audit_says_what_a_fix_would_do():
    card = cards(lab_report(prep.audit))["ferritin"]
    assert text(card.find("h2")).endswith("Failed")
    assert "A fix would drop the column" in why(card)
    assert "was dropped" not in why(card)


@pytest.mark.parametrize("verb", [prep.audit, prep.fix])
@pytest.mark.parametrize("name", OBJECTIONS)
def test_the_words_and_the_picture_of_a_rule_on_a_raw_table(name, verb):
    options, column = OBJECTIONS[name]
    schema = prep.build_schema(getattr(prep, name)(**options), target="y", exclude=["id"])
    found = verb(raw_table(), schema)
    report = getattr(found, "report", found)
    card = card_of(report, column)
    finding = next(f for f in report.findings if f.column == column and f.status == "failed")
    assert finding.statement[1:] not in why(card)
    assert finding.text in text(card.find(".//details"))
    if name != "forbidden_columns":
        spans = [span for stretches in bars(card).values() for span in stretches]
        assert spans
        assert all(0 <= start <= end <= 100.1 for start, end in spans)


def test_rows_that_go_in_two_rounds_share_a_card():
    # The second row has a third of its cells missing, and half once the copy has gone.
    table = pd.DataFrame({"a": [None, 2, 3, 4], "copy": [None, 2, 3, 4], "b": [1, None, 5, 2]})
    schema = prep.build_schema(prep.max_row_nan_share(0.4), prep.no_duplicate_columns())
    assert "Again, after other repairs" in why(cards(prep.fix(table, schema).report)["2 rows"])


def test_a_batch_is_shown_beside_its_training_data():
    plan = prep.fix(lab_table(), prep.recommended_schema("outcome", ["patient_id"])).plan
    batch = lab_table(500, seed=1).drop(columns="ward")
    batch = batch.assign(sodium=np.nan, age=50, weight_kg=batch["weight_kg"] * 2.2)
    report = prep.audit(batch, plan.batch_schema())
    found = cards(report)
    assert set(found) == {"ward", "sodium", "age", "weight_kg"}
    assert "Absent from the batch" in why(found["ward"])
    assert "100% are missing (500 of 500), against 20% in the history" in why(found["sodium"])
    assert bars(found["sodium"]) == {"History": [(0, 20)], "This batch": [(0, 100)]}
    assert "exclude" not in text(found["sodium"])
    for finding in (f for f in report.findings if f.status == "failed" and f.limit):
        shown = numbers(why(found[finding.column]).partition("The limit is")[2])
        assert shown == [pytest.approx(finding.limit, rel=0.01)]


@dataclass(frozen=True)
class _Flipped(prep.CellAction):
    name = "report_test_flip"
    remedy = "flips the sign"

    def edit(self, column):
        return column.stored().put(abs(column.numbers()), lambda: column.numbers() < 0)


@dataclass(frozen=True)
class LeastMean(prep.Rule):
    name = "least_mean"
    actions = ("report_test_flip",)
    limit: float = 1

    def judge(self, profile, scope):
        for column, found in profile.moments(scope.columns).items():
            words, failed = f"mean {found.mean:g}, at least {self.limit:g}", found.mean < self.limit
            numbers = {"observed": found.mean, "limit": self.limit, "worst_row": "row-77"}
            yield self.verdict(column, failed, words, repair=_Flipped(column), **numbers)


least_mean = prep.register(LeastMean)


def test_a_users_own_rule_gets_a_card():
    report = prep.fix(pd.DataFrame({"a": [-2, -4]}), prep.build_schema(least_mean())).report
    card = cards(report)["a"]
    assert why(card) == "Least mean. Mean -3, at least 1. The fix flips the sign."
    assert bars(card) == {"Measured": [(0, 75)], "Limit": [(75, 100)]}
    assert "least_mean(exclude=['a'])" in text(card)
    assert "row-77" not in report.to_html()


def test_panderas_own_checks_get_cards():
    columns = {"age": pa.Column(int, pa.Check.ge(0)), "absent": pa.Column()}
    found = cards(prep.audit(pd.DataFrame({"age": [3, -1]}), pa.DataFrameSchema(columns)))
    assert "1 value failed greater_than_or_equal_to(0)" in why(found["age"])
    assert "not in the table" in why(found["absent"])


def test_skipped_checks_show_with_their_reasons_in_plain_words():
    data = {"ward": ["a", "b"] * 10, "bed": ["c", "d"] * 10, "flag": [True, False] * 10}
    groups = page_of(data, prep.iqr_bounds()).findall(".//section[@id='skipped']/div")
    found = {text(group[0]): list(map(text, group[1])) for group in groups}
    assert found == {
        "Extreme values: not numeric (text)": ["ward", "bed"],
        "Extreme values: boolean": ["flag"],
    }


@settings(max_examples=40)
@given(st.lists(st.floats(), min_size=3, max_size=8), st.sampled_from(["both", "lower", "upper"]))
def test_any_numbers_can_be_drawn(values, tail):
    rules = (prep.iqr_bounds(0.1, tail=tail), prep.within_bounds(-1e308, 0), prep.not_constant())
    report = prep.audit(pd.DataFrame({"a": values}), prep.build_schema(*rules))
    page = parse(report.to_html())
    assert len(page.findall(".//*[@class='reason']")) == sum(
        finding.status == "failed" for finding in report.findings
    )
    styles = " ".join(span.get("style") for span in page.iter("i"))
    assert not any(bad in styles for bad in ("nan", "inf", ":-"))


def test_two_thousand_columns_fit_in_five_megabytes_with_the_worst_first():
    table = workloads.lab_table(300, 2000)
    # Lists of columns in a rule must not be repeated on every card.
    many = list(table.columns[:-301])
    rules = (prep.max_nan_share(), prep.iqr_bounds(columns=many), prep.nan_class_balance())
    report = prep.audit(
        table, prep.build_schema(*rules, target="outcome", exclude=table.columns[-301:-1])
    )
    assert len(report.to_html().encode()) < 5_000_000
    assert next(iter(cards(report))) == table[many].isna().mean().idxmax()


def test_a_notebook_gets_only_a_sandboxed_frame(lab):
    frame = parse(lab._repr_html_())
    assert (frame.tag, frame.get("sandbox"), len(frame)) == ("iframe", "allow-scripts", 0)
    assert frame.get("srcdoc") == lab.to_html()


def test_a_notebook_says_when_it_leaves_cards_out():
    report = prep.audit(workloads.lab_table(200, 300), five_rules())
    page = parse(parse(report._repr_html_()).get("srcdoc"))
    assert len(page.findall(".//article")) == 200
    assert f"first 200 of {len(cards(report))} cards" in text(page)


def test_without_jinja_a_notebook_falls_back_to_text(lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    rendering._template.cache_clear()
    assert lab._repr_html_() is None
    with pytest.raises(prep.PrepchecksError, match=r"prepchecks\[report\]"):
        lab.to_html()


def test_the_file_is_the_page_in_utf8(lab, tmp_path):
    assert lab.to_html(tmp_path / "r.html", title="Größe <1>") is None
    written = (tmp_path / "r.html").read_text("utf-8")
    assert written == lab.to_html(title="Größe <1>")
    assert parse(written).find(".//title").text == "Fixed: Größe <1>"
    with pytest.raises(prep.PrepchecksError, match="cannot write"):
        lab.to_html(tmp_path / "no such folder" / "r.html")


def test_the_card_cites_the_class_that_caused_the_failure():
    data = pd.DataFrame(by_class(*MANY_CLASSES, ("cause", 90, 150)))
    report = prep.audit(data, prep.build_schema(prep.nan_class_balance("y", min_share=0)))
    assert "60% of the rows where y is “cause”, but in 10% of the" in why(cards(report)["a"])
