import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import fisher_exact

import prepchecks as prep
from tests.support.helpers import findings, fixed, on_every_engine, statuses


def by_class(*classes):
    """A frame from (label, gaps, size) for each class."""
    values = [np.nan if at < gaps else at for _, gaps, size in classes for at in range(size)]
    return {"a": values, "y": [label for label, _, size in classes for _ in range(size)]}


def balance(data, **options):
    return findings(data, prep.nan_class_balance(**options), target="y")["a"]


@on_every_engine
def test_the_message_gives_column_value_limit_and_remedy():
    found = findings({"abdomen": [None] * 118 + [1] * 181}, prep.max_nan_share(0.35))["abdomen"]
    assert found.message == "abdomen: 39.5% missing (118 of 299), limit 35%; fix drops the column"


@on_every_engine
@pytest.mark.parametrize(
    "column",
    [
        pd.arrays.ArrowExtensionArray(pa.array([float("nan"), None, 1, 2], from_pandas=False)),
        pd.arrays.FloatingArray(np.array([np.nan, 0, 1, 2]), np.array([False, True, False, False])),
        pd.Series([None, pd.NA, pd.NaT, np.nan, "a", 1, 2.5, True], dtype=object),
        pd.to_datetime([None, "2020-01-01"]),
        pd.Categorical([None, "a"]),
    ],
)
def test_every_spelling_of_missing_counts(column):
    assert findings({"a": column}, prep.max_nan_share())["a"].observed == 0.5


@on_every_engine
@pytest.mark.parametrize(("gaps", "size", "limit"), [(3, 10, 0.3), (1, 3, 1 / 3), (57, 100, 0.57)])
def test_a_share_on_the_limit_passes(gaps, size, limit):
    column = [None] * gaps + [1] * (size - gaps)
    assert statuses({"a": column, "b": [None, *column[:-1]]}, prep.max_nan_share(limit)) == {
        "a": "passed",
        "b": "failed",
    }


@on_every_engine
@pytest.mark.parametrize(
    ("classes", "status"),
    [
        ([("p", 35, 67), ("q", 50, 67)], "passed"),  # exactly 0.7
        ([("p", 34, 67), ("q", 50, 67)], "failed"),
        ([("p", 50, 67), ("q", 35, 67)], "failed"),  # ties go by label, so this is 1.43
        ([("p", 20, 50), ("q", 30, 100)], "passed"),  # the larger class first: 0.75, not 1.33
        ([("p", 40, 100), ("q", 15, 50)], "failed"),
        ([("p", 40, 100), ("q", 0, 50)], "failed"),
        ([("p", 0, 100), ("q", 50, 50)], "failed"),
        ([("p", 0, 100), ("q", 10, 10)], "passed"),  # under min_share
        ([("p", 40, 100), ("q", 45, 90), ("r", 26, 80)], "failed"),  # only the last two
    ],
)
def test_the_band(classes, status):
    assert balance(by_class(*classes)).status == status


@on_every_engine
def test_the_band_agrees_with_trying_every_pair():
    rng = np.random.default_rng(0)
    y = rng.choice(15, 3000, p=np.arange(10, 25) / 255)
    frame = pd.DataFrame(np.where(rng.random((3000, 80)) < 0.5, np.nan, 1.0))
    order = pd.Series(y).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    rates = frame.isna().groupby(y).mean().loc[order.index].to_numpy()
    ratios = np.array([rates[a] / rates[b] for b in range(15) for a in range(b)])
    expected = ((ratios < 0.7) | (ratios > 1.3)).any(axis=0)
    found = statuses(frame.assign(y=y), prep.nan_class_balance(), target="y")
    assert 0 < expected.sum() < 80
    assert [status == "failed" for status in found.values()] == expected.tolist()


@on_every_engine
def test_a_near_miss_gets_enough_digits_to_differ_from_its_limit():
    data = {"a": [None] * 1051 + [1] * 1949}
    assert "35.03% missing (1,051 of 3,000), limit 35%" in (
        findings(data, prep.max_nan_share(0.35))["a"].message
    )
    assert "ratio 1.301, limits 0.7 to 1.3" in (
        balance(by_class(("p", 1301, 2000), ("q", 1000, 2000))).message
    )


# Tiny classes with all or none of their cells missing have the worst ratio, and show nothing.
MANY_CLASSES = [*((f"c{at}", 20, 200) for at in range(8)), ("none", 0, 3), ("all", 1, 1)]


@on_every_engine
@pytest.mark.parametrize("options", [{}, {"alpha": 0.05}])
@pytest.mark.parametrize(("gaps", "rate"), [(90, "60%"), (1, "0.667%")])
def test_the_message_cites_the_class_that_caused_the_failure(gaps, rate, options):
    found = balance(by_class(*MANY_CLASSES, ("cause", gaps, 150)), min_share=0, **options)
    assert (found.status, found.evidence["uneven_class"]) == ("failed", "cause")
    assert f": {rate} of class cause, 10% of the other classes (p = " in found.message
    assert found.message.count("of class") == 1


@on_every_engine
def test_the_cause_is_found_where_every_p_value_underflows():
    data = by_class(("p", 0, 30_000), ("q", 0, 20_000), ("r", 10_000, 10_000))
    assert balance(data).evidence["uneven_class"] == "r"


@on_every_engine
def test_no_class_is_blamed_where_only_the_band_objects():
    found = balance(by_class(*MANY_CLASSES), min_share=0)
    assert "uneven_class" not in found.evidence
    assert "0% of class none, ratio inf" in found.message


@on_every_engine
def test_no_gaps_in_either_class_is_balanced():
    data = {"a": [1, 2, 3, 4, None, None], "y": [0, 0, 1, 1, None, None]}
    found = balance(data)
    assert (found.status, found.evidence["n_unlabelled"]) == ("passed", 2)
    assert "2 unlabelled rows" in found.message


@on_every_engine
def test_evidence():
    found = balance(by_class(("p", 10, 60), ("q", 12, 30)))
    assert found.evidence["class_gaps"] == {"p": 10, "q": 12}
    assert found.evidence["class_sizes"] == {"p": 60, "q": 30}
    one_sided = fisher_exact([[10, 50], [12, 18]], alternative="less").pvalue
    assert found.evidence["p_value"] == pytest.approx(2 * one_sided)


@on_every_engine
def test_weak_evidence_is_said_and_alpha_keeps_the_column():
    weak, strong = by_class(("p", 3, 20), ("q", 4, 10)), by_class(("p", 30, 200), ("q", 40, 100))
    assert "could be chance" in balance(weak).message
    assert "could be chance" not in balance(strong).message
    assert balance(weak, alpha=0.05).status == "passed"
    assert balance(strong, alpha=0.05).status == "failed"
    assert balance(strong, min_gap=0.25).status == "failed"
    assert balance(strong, min_gap=0.26).status == "passed"


@on_every_engine
@pytest.mark.parametrize(
    "target",
    [np.linspace(0, 1, 200), np.arange(200) * 37, pd.date_range("2020", periods=200)],
    ids=["floats", "prices", "dates"],
)
def test_a_continuous_target_is_an_error(target):
    data = pd.DataFrame({"a": np.arange(200.0), "y": target})
    with pytest.raises(prep.PrepchecksError, match="target y is continuous"):
        balance(data)
    assert prep.fix(data, prep.recommended_schema(target="y")).plan.dropped == {}


@on_every_engine
@pytest.mark.parametrize(
    "labels", [[0.0, 1.0], [0.5, 1.5], [True, False], [1, "a"], list(range(40))]
)
def test_these_targets_are_classes(labels):
    data = {"a": np.ones(400), "y": pd.Series(labels * (400 // len(labels)))}
    assert len(balance(data).evidence["class_sizes"]) == len(labels)


@on_every_engine
def test_one_class_is_skipped_and_too_many_are_refused():
    assert "one class" in balance({"a": [1, None], "y": [0, 0]}).message
    with pytest.raises(prep.PrepchecksError, match="over 1,000 classes"):
        balance({"a": np.ones(1001), "y": [f"id{at}" for at in range(1001)]})


@on_every_engine
@pytest.mark.filterwarnings("ignore:no_target_leakage")
def test_the_recommended_schema_catches_gaps_that_mark_a_rare_class():
    data = pd.DataFrame(by_class((0, 0, 980), (1, 20, 20))).assign(b=np.arange(1000) % 7)
    assert fixed(data, prep.nan_class_balance(), target="y").plan.dropped == {}
    assert prep.fix(data, prep.recommended_schema("y")).plan.dropped == {"a": "nan_class_balance"}
