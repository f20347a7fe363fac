"""The preset changes only what is wrong or useless on the evidence."""

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from scipy import stats

import prepchecks as prep
from prepchecks.stats import association
from tests.support.engines import ENGINES, cells

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
N = 2000


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    y, cm = rng.integers(0, 2, N), rng.normal(170, 9, N)

    def gappy(values, share):
        return np.where(rng.random(N) < share, np.nan, values)

    return pd.DataFrame(
        {
            "order": np.arange(N),
            "cm": cm,
            "inch": cm / 2.54,
            "reach": cm + rng.normal(0, 1, N),
            "delay": rng.lognormal(2, 1.5, N),
            "useful": gappy(rng.normal(y, 1), 0.7),
            "useless": gappy(rng.normal(size=N), 0.7),
            "one_class": gappy(rng.normal(size=N), np.where(y, 0.7, 0.05)),
            "uneven": gappy(rng.normal(size=N), np.where(y, 0.25, 0.1)),
            "echo": np.where(rng.random(N) < 0.03, 1 - y, y),
            "answer": np.where(y, "died", "lived"),
            "y": y,
        }
    )


def objections(report, status):
    return {(f.column, f.rule) for f in report.findings if f.status == status}


@pytest.mark.parametrize("on", ENGINES.values(), ids=ENGINES)
def test_it_drops_on_evidence_and_warns_of_the_rest(table, on):
    result = prep.fix(on(table), prep.recommended_schema(target="y"))
    assert result.plan.dropped == {
        "one_class": "nan_class_balance",
        "useless": "max_nan_share",
        "answer": "no_relabelled_copies",
        "inch": "max_correlation",
    }
    assert cells(result.data) == cells(table.drop(columns=list(result.plan.dropped)))
    assert objections(result.report, "warned") == {
        ("answer", "no_target_leakage"),
        ("echo", "no_target_leakage"),
        ("uneven", "nan_class_balance"),
        ("order", "no_id_columns"),
        ("useful", "max_nan_share"),
        ("reach", "max_correlation"),
    }


def test_the_worst_comes_first_and_routine_skips_are_counted(table):
    lines = str(
        prep.fix(table.assign(ward="a", bed="b"), prep.recommended_schema(target="y")).report
    ).splitlines()
    columns = [line.split(":")[0].strip() for line in lines if line.startswith("  ")]
    assert columns[:6] == ["answer", "answer", "echo", "one_class", "uneven", "order"]
    assert not any(": skipped, " in line for line in lines)
    assert any(line.startswith("Skipped: ") for line in lines)


def test_without_a_target_a_mostly_missing_column_is_only_warned_of(table):
    result = prep.fix(table.drop(columns=["y", "answer"]), prep.recommended_schema())
    assert list(result.plan.dropped) == ["inch"]
    assert ("useless", "max_nan_share") in objections(result.report, "warned")


def test_a_tiny_class_cannot_cost_a_column():
    y = np.r_[np.arange(997) % 2, 2, 2, 2]
    table = pd.DataFrame({"a": np.where(y == 2, np.nan, np.arange(1000) % 17), "y": y})
    assert not prep.fix(table, prep.recommended_schema(target="y")).plan.dropped


def test_a_rule_that_is_named_has_its_exact_meaning(table):
    def dropped(**changes):
        return set(prep.fix(table, prep.recommended_schema(target="y", **changes)).plan.dropped)

    usual = dropped()
    assert dropped(max_nan_share=0.9) == usual - {"useless"}
    assert dropped(max_nan_share=0.5) == usual | {"useful"}
    assert dropped(max_correlation=False) == usual - {"inch"}
    assert dropped(no_id_columns=True) == usual | {"order"}
    assert dropped(max_nan_share={"limit": 0.5, "raise_warning": True}) == usual - {"useless"}
    assert prep.recommended_schema(iqr_bounds=3).checks[-1] == prep.iqr_bounds(3)
    with pytest.raises(prep.PrepchecksError, match="max_nan_shar"):
        prep.recommended_schema(max_nan_shar=0.9)


def test_a_kept_column_stays_a_feature_and_its_rival_goes(table, tmp_path):
    prep.recommended_schema(target="y", keep=["useless", "inch"]).to_yaml(tmp_path / "s.yaml")
    result = prep.fix(table, prep.load_schema(tmp_path / "s.yaml"))
    assert set(result.plan.dropped) == {"one_class", "answer", "cm"}
    assert "kept, as the schema asks" in result.plan.explain("useless")
    assert prep.audit(result.data, result.schema).passed
    assert not prep.audit(table.drop(columns="useless"), result.plan.batch_schema()).passed


def test_keep_holds_against_a_filter_and_never_against_a_forbidden_name(table):
    options = {"columns": {"cm": pa.Column()}, "strict": "filter", "keep": "delay"}
    schema = prep.build_schema(prep.not_constant(), **options)
    assert list(prep.fix(table, schema).data) == list(schema.validate(table)) == ["cm", "delay"]
    with pytest.raises(prep.PrepchecksError, match="both forbidden and in keep"):
        prep.fix(table, prep.build_schema(prep.forbidden_columns(["cm"]), keep="cm"))
    with pytest.raises(prep.PrepchecksError, match="did you mean 'delay'"):
        prep.fix(table, prep.recommended_schema(keep="delai"))


def test_titanic(data_dir):
    table = pd.read_csv(data_dir / "titanic.csv")
    result = prep.fix(table, prep.recommended_schema(target="Survived"))
    pd.testing.assert_frame_equal(result.data, table)
    warned = {column for column, _ in objections(result.report, "warned")}
    assert warned == {"PassengerId", "Name", "Age", "Cabin"}


def test_the_tests_of_usefulness_agree_with_scipy():
    counts = np.array([[30, 12, 9], [14, 20, 11], [5, 9, 25]])
    groups = [np.repeat(np.arange(3), column) for column in counts.T]
    assert association._trend(counts) == pytest.approx(stats.kruskal(*groups).pvalue)
    assert association._independence(counts) == pytest.approx(stats.chi2_contingency(counts).pvalue)
