import datetime
import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest

import prepchecks as prep
from tests.support.engines import ENGINES
from tests.support.helpers import fixed

TRAIN = pd.DataFrame(
    {
        "a": [1, 2, 3, 4, 5, 987654],
        "twin": [1, 2, 3, 4, 5, 987654],
        "clean": [0.3, 0.5, 0.4, 0.6, 0.35, 0.45],
        "text": list("uvwxyz"),
        "y": [0, 1] * 3,
    },
    index=[f"patient{at}" for at in range(6)],
)
NEW = pd.DataFrame({"text": ["q"], "extra": [1e9], "a": [100], "clean": [9.0]})


@pytest.fixture
def plan():
    return fixed(TRAIN, prep.iqr_bounds(), prep.max_correlation(), target="y").plan


@pytest.fixture
def path(plan, tmp_path):
    plan.save(tmp_path / "plan.json")
    return tmp_path / "plan.json"


def test_new_data_gets_the_training_bounds_clean_columns_too(plan):
    expected = {"text": ["q"], "extra": [1e9], "a": [8], "clean": [plan.bounds["clean"][1]]}
    assert plan.apply(NEW).to_dict("list") == expected
    assert pickle.loads(pickle.dumps(plan)).apply(NEW).to_dict("list") == expected
    assert plan.apply(NEW[:0]).shape == (0, 4)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_a_single_record_with_a_gap(plan, gap):
    assert plan.apply(pd.DataFrame([{"a": gap, "clean": 0.5, "text": gap}]))["a"].isna().all()


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (NEW.rename(columns={"clean": "Clean"}), r"'clean' is not in .*did you mean 'Clean'"),
        (NEW.assign(a="100"), "a: the plan expects numbers, but the column holds text"),
        (NEW.assign(clean=2), "no int64 value lies within"),
        (NEW.to_numpy(), "got ndarray"),
    ],
)
def test_bad_new_data(plan, data, problem):
    with pytest.raises(prep.PrepchecksError, match=problem):
        plan.apply(data)


def test_explain(plan):
    assert "twin is dropped by max_correlation" in plan.explain("twin")
    assert "r = 1 with a" in plan.explain("twin")
    assert "outside [-1, 8]" in plan.explain("a")
    assert "stands in for twin" in plan.explain("a")
    assert plan.explain("text") == "text is kept as it is."
    assert "the target" in plan.explain("y")
    with pytest.raises(prep.PrepchecksError, match="did you mean 'twin'"):
        plan.explain("twn")


@pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_explain_gives_the_warning_about_a_copy_of_the_target(engine, tmp_path):
    data = pd.DataFrame({"copy": [0, 1] * 30, "fair": [0, 0, 1, 1] * 15, "y": [0, 1] * 30})
    schema = prep.build_schema(prep.no_target_leakage(raise_warning=True), target="y")
    result = prep.fix(ENGINES[engine](data), schema)
    (warning,) = (f.message for f in result.report.findings if f.status == "warned")
    result.plan.save(tmp_path / "plan.json")
    for plan in (result.plan, prep.Plan.load(tmp_path / "plan.json")):
        assert plan.explain("copy").splitlines() == [
            "copy is kept, with 1 warning.",
            f"  no_target_leakage warns: {warning.removeprefix('copy: ')}",
        ]
        assert plan.explain("fair") == "fair is kept as it is."


@pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
def test_explain_gives_a_warning_beside_a_repair():
    rules = prep.max_correlation(raise_warning=True), prep.iqr_bounds()
    lines = fixed(TRAIN, *rules, target="y").plan.explain("twin").splitlines()
    assert [line.partition(":")[0] for line in lines[1:]] == [
        "  iqr_bounds",
        "  max_correlation warns",
    ]


def test_a_plan_without_warnings_has_no_such_key(path):
    assert "warnings" not in json.loads(path.read_text())


def test_the_file_is_strict_json_without_rows(path):
    text = path.read_text()
    assert json.loads(text, parse_constant=pytest.fail)["version"] == 2
    assert "patient" not in text
    assert "987654" not in text


@pytest.mark.parametrize(
    "label",
    [
        *(7, "7", 2.5, True, ("a", (1, None)), b"x", float("inf"), "\udc80"),
        *(pd.Timestamp("2020-01-01", tz="UTC"), datetime.date(2020, 1, 1), pd.Timedelta(5)),
        *(pd.Period("2020-01"), pd.Interval(0, 1)),
    ],
    ids=ascii,
)
def test_labels_survive_the_file(label, tmp_path):
    data = TRAIN[["a", "y"]].set_axis(
        pd.Index([label, "y"], dtype=object, tupleize_cols=False), axis=1
    )
    fixed(data, prep.iqr_bounds(), target="y").plan.save(tmp_path / "plan.json")
    (loaded,) = prep.Plan.load(tmp_path / "plan.json").bounds
    assert (loaded, type(loaded)) == (label, type(label))


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1]", "not a plan file"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "version 3, newer"),
        (lambda text: text.replace('"steps"', '"stops"'), "damaged"),
        (lambda text: text.replace('"high": 8', '"high": "8"'), "damaged"),
        (lambda text: text.replace('"high": 8', '"high": -8'), "hold no value"),
        (lambda text: text.replace('"high": 8', '"high": NaN'), "hold no value"),
        (lambda text: text.replace('"steps"', '"warnings": 1, "steps"'), "damaged"),
        (lambda text: text.replace('"steps"', '"warnings": [{"rule": "a"}], "steps"'), "damaged"),
        (lambda text: text.replace('"cap"', '"exec"'), "'exec' is unknown"),
        (
            lambda text: text.replace('{"column": "a", "low"', '{"column": "b", "low"'),
            "neither kept",
        ),
    ],
)
def test_a_bad_file_names_the_cause(path, damage, problem):
    path.write_text(damage(path.read_text()))
    with pytest.raises(prep.PrepchecksError, match=problem):
        prep.Plan.load(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor(plan, path, encoding):
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert prep.Plan.load(path) == plan


def test_a_failed_save_leaves_the_old_file_whole(plan, path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(prep.PrepchecksError, match="No space left"):
        plan.save(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
