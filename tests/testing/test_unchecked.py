"""No rule passes a column that it did not measure, and a rule that judged nothing says so."""

import warnings

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.errors import SchemaWarning

import prepchecks as prep
from prepchecks.bridge.registration import RULES
from prepchecks.testing import assert_valid, each_rule
from tests.report.pages import parse, text
from tests.support.engines import ENGINES

SIZE = 60
AWKWARD = {
    "missing": np.full(SIZE, np.nan),
    "constant": np.full(SIZE, 1.5),
    "one cell": [1.5] + [np.nan] * (SIZE - 1),
    "lists": [[at] for at in range(SIZE)],
    "records": [{"key": at} for at in range(SIZE)],
    "bytes": [b"code %d" % (at % 7) for at in range(SIZE)],
    "text": list("abc") * (SIZE // 3),
}
NESTED = {"lists", "records"}
NO_NUMBERS = {"missing", "bytes", "text", *NESTED}
NO_SPREAD = {"constant", "one cell", *NO_NUMBERS}
# For each rule, the kinds of column in which it has nothing to measure. Gaps and names are always
# there to be measured, and only text can be a placeholder.
UNMEASURABLE = {
    "max_nan_share": set(),
    "nan_class_balance": set(),
    "max_row_nan_share": set(),
    "labelled_rows": set(),
    "forbidden_columns": set(),
    "no_placeholders": set(),
    "not_constant": NESTED,
    "near_zero_variance": NESTED,
    "no_duplicate_columns": NESTED,
    "top_features": NESTED,
    "min_relevance": NESTED,
    "no_target_leakage": NESTED,
    "no_duplicate_rows": set(),
    "no_shared_rows": set(),
    "min_class_size": set(),
    "no_numbers_as_text": {"missing"},
    "no_dates_as_text": {"missing"},
    "max_blank_share": NESTED,
    "no_relabelled_copies": NESTED,
    "no_id_columns": {"missing", "one cell", *NESTED},
    "no_missing_codes": NO_NUMBERS,
    "no_gross_errors": {"one cell", *NO_NUMBERS},
    "within_bounds": NO_NUMBERS - {"missing"},  # it counts no value outside, out of none
    "no_linear_combinations": NO_NUMBERS,
    "iqr_bounds": NO_SPREAD,
    "std_bounds": NO_SPREAD,
    "mad_bounds": NO_SPREAD,
    "percentile_bounds": NO_SPREAD,
    "max_correlation": NO_SPREAD,
    "no_multivariate_outliers": NO_SPREAD,
}
OPTIONS = {
    "within_bounds": {"low": 0, "high": 9},
    "max_row_nan_share": {"limit": 0.5},
    "forbidden_columns": {"names": ["secret"]},
    "no_multivariate_outliers": {"method": "lof"},
}
TEXT = pd.DataFrame({"a": list("abcd") * 10, "b": list("vwxyz") * 8, "y": [0] * 20 + [1] * 20})
every_engine = pytest.mark.parametrize("engine", ENGINES, indirect=True)


def test_every_built_in_rule_is_listed():
    assert UNMEASURABLE.keys() == RULES.keys() & set(prep.__all__)


def judged(name, kind, engine):
    """What a rule finds in an awkward column that stands beside an ordinary one."""
    at = np.arange(SIZE)
    frame = ENGINES[engine](pd.DataFrame({"a": AWKWARD[kind], "b": np.sin(at), "y": at % 2}))
    schema = prep.build_schema(getattr(prep, name)(**OPTIONS.get(name, {})), target="y")
    return [finding for finding in prep.audit(frame, schema).findings if finding.column == "a"]


@every_engine
@pytest.mark.parametrize(
    ("name", "kind"), [(name, kind) for name in UNMEASURABLE for kind in sorted(UNMEASURABLE[name])]
)
def test_a_column_is_skipped_where_there_is_nothing_to_measure(name, kind, engine):
    assert [finding.status for finding in judged(name, kind, engine)] == ["skipped"]


@every_engine
@pytest.mark.parametrize("kind", AWKWARD)
def test_gaps_are_measured_in_every_kind_of_column(kind, engine):
    gaps = pd.Series(AWKWARD[kind]).isna()
    (share,), (balance,) = (judged(n, kind, engine) for n in ("max_nan_share", "nan_class_balance"))
    assert share.observed == gaps.mean()
    assert balance.evidence["class_gaps"] == {0: gaps[::2].sum(), 1: gaps[1::2].sum()}


@every_engine
@pytest.mark.parametrize("verb", [prep.audit, lambda *given: prep.fix(*given).report])
def test_the_report_names_the_rules_that_judged_nothing(verb, engine):
    report = verb(ENGINES[engine](TEXT), prep.recommended_schema(target="y"))
    names = ("no_missing_codes", "no_gross_errors", "max_correlation")
    assert (report.passed, report.unchecked) == (True, names)
    assert f"Not checked: {', '.join(names)} could judge no column" in str(report)


def test_one_judged_column_is_enough():
    table, schema = TEXT.assign(dose=range(40)), prep.build_schema(prep.iqr_bounds(), target="y")
    assert "Not checked" not in str(prep.audit(table, schema))
    assert_valid(table, schema)


def test_the_page_names_them_beside_its_verdict():
    schema = prep.build_schema(prep.max_nan_share(), prep.iqr_bounds(), target="y")
    page = parse(prep.audit(TEXT, schema).to_html())
    assert text(page.find(".//h1")) == "Passed No check failed; 1 rule could judge no column."
    assert text(page.find(".//p[@id='unchecked']")).startswith("Not checked: Extreme values.")


@every_engine
@pytest.mark.parametrize("rule", [prep.within_bounds(0, 10), prep.max_correlation(0.95)])
def test_a_chosen_rule_that_judged_nothing_fails_the_test(rule, engine):
    schema = prep.build_schema(prep.max_nan_share(), rule, target="y")
    with pytest.raises(AssertionError, match=r"judge no column: a, b: not numeric \(text\)"):
        assert_valid(ENGINES[engine](TEXT), schema)


@pytest.mark.filterwarnings("ignore::prepchecks.SkippedColumnWarning")
def test_a_namesake_that_judged_something_does_not_hide_it():
    schema = pa.DataFrameSchema(
        {
            "a": pa.Column(checks=prep.std_bounds(3)),
            "y": pa.Column(checks=prep.std_bounds(4)),
        }
    )
    with pytest.raises(AssertionError, match="could judge no column: a: not numeric"):
        assert_valid(TEXT, schema)


def test_an_exception_accepts_it_for_as_long_as_it_is_needed():
    schema, allow = prep.build_schema(prep.iqr_bounds(), target="y"), {"iqr_bounds": None}
    assert_valid(TEXT, schema, allow=allow)
    each_rule(schema, allow=allow)[-1].values[0].assert_valid(TEXT)
    with pytest.raises(AssertionError, match="1 needless exception"):
        assert_valid(TEXT.assign(dose=range(40)), schema, allow=allow)


@every_engine
def test_the_preset_only_warns_even_when_saved_or_frozen(engine, tmp_path):
    frame, preset = ENGINES[engine](TEXT), prep.recommended_schema(target="y")
    preset.to_yaml(tmp_path / "schema.yaml")
    for schema in (
        preset,
        prep.load_schema(tmp_path / "schema.yaml"),
        prep.fix(frame, preset).schema,
    ):
        with pytest.warns(SchemaWarning, match="max_correlation: . warned\n  could judge no col"):
            assert_valid(frame, schema)


def test_a_rule_that_can_only_warn_does_so():
    schema = prep.build_schema(prep.iqr_bounds(raise_warning=True), target="y")
    with pytest.warns(SchemaWarning, match="could judge no column"):
        assert_valid(TEXT, schema)


def test_an_optional_rule_may_be_skipped_without_a_word():
    table = pd.DataFrame({"a": np.sin(range(40)), "b": np.cos(range(40))})
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert_valid(table, prep.recommended_schema())
    assert caught == []
