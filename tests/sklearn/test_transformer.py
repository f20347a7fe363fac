import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.errors import SchemaErrors
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import estimator_checks, estimator_html_repr

import prepchecks as prep
from benchmarks.workloads import five_rules
from prepchecks.bridge.checks import RuleCheck
from prepchecks.sklearn import PrepTransformer
from tests.support.datasets import horse_colic

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")

# The gaps of `leak` are all in one class, and those of `fair` are even.
X = pd.DataFrame(
    {
        "dose": [1, 2, 3, 4, 5, 60],
        "leak": [None, None, None, 4, 5, 6],
        "fair": [None, 2, 3, None, 5, 6],
        "ward": pd.Categorical(list("ababab")),
    },
    index=[5, 5, 3, 2, 1, 0],
)
Y = [0, 0, 0, 1, 1, 1]
REPAIRED = X.drop(columns="leak").assign(dose=[1, 2, 3, 4, 5, 8])


def step(*checks, **options):
    checks = (prep.nan_class_balance(), prep.iqr_bounds(), *checks)
    return PrepTransformer(prep.build_schema(*checks, **options))


ESTIMATORS = [PrepTransformer(), PrepTransformer(five_rules()), step()]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=["default", "five_rules", "no_target"])
class TestScikitLearnsChecks:
    def test_the_estimator_checks(self, estimator):
        results = estimator_checks.check_estimator(estimator, on_skip=None)
        # That one runs only where SCIPY_ARRAY_API was set before SciPy was imported.
        not_run = {result["check_name"] for result in results if result["status"] != "passed"}
        assert len(results) > 40
        assert not_run <= {"check_array_api_input"}

    @pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
    @pytest.mark.parametrize(
        "name",
        [
            "check_dataframe_column_names_consistency",
            "check_get_feature_names_out_error",
            "check_transformer_get_feature_names_out",
            "check_transformer_get_feature_names_out_pandas",
            "check_set_output_transform",
            "check_set_output_transform_pandas",
            "check_global_output_transform_pandas",
            "check_set_output_transform_polars",
            "check_global_set_output_transform_polars",
        ],
    )
    def test_the_checks_on_frames_and_names(self, estimator, name):
        getattr(estimator_checks, name)("PrepTransformer", estimator)


class TestTarget:
    @pytest.mark.parametrize("target", [None, "died"])
    @pytest.mark.parametrize(
        "y",
        [
            Y,
            np.array(Y),
            np.array(Y)[:, None],
            list("aaabbb"),
            pd.Categorical(Y),
            pd.Series(Y, index=[0, 3, 1, 5, 2, 4]),
            pd.Series(Y, name="dose"),
            pd.DataFrame({"leak": Y}),
        ],
    )
    def test_y_goes_by_position_whatever_its_form_and_name(self, y, target):
        given = X.copy()
        pd.testing.assert_frame_equal(step(target=target).fit_transform(given, y), REPAIRED)
        pd.testing.assert_frame_equal(given, X)

    def test_a_feature_called_y_stays_a_feature(self):
        names = {"dose": "y", "leak": "y_"}
        repaired = step().fit_transform(X.rename(columns=names), Y)
        pd.testing.assert_frame_equal(repaired, REPAIRED.rename(columns=names))

    def test_excluded_columns_pass_through(self):
        pd.testing.assert_frame_equal(step(exclude=["dose", "leak"]).fit_transform(X, Y), X)

    def test_an_exclusion_that_no_rule_carries_is_kept(self):
        fitted = PrepTransformer(prep.build_schema(exclude=["dose"])).fit(X, Y)
        assert fitted.plan_.protected == ("y", "dose")

    def test_the_preset_uses_y(self):
        y = np.arange(200) % 4 == 0
        table = pd.DataFrame({"a": np.arange(200), "b": np.where(y, np.nan, np.arange(200) % 7)})
        assert PrepTransformer().fit(table, y).plan_.dropped == {"b": "nan_class_balance"}
        assert PrepTransformer().fit(table).plan_.dropped == {}

    def test_a_gap_among_text_labels_is_no_class(self):
        report = step().fit(X, ["a", "a", np.nan, "b", "b", "b"]).report_
        assert report.findings[0].evidence["class_sizes"] == {"b": 3, "a": 2}

    @pytest.mark.parametrize(
        "options",
        [
            {"columns": {".*": pa.Column(float, regex=True, nullable=True, coerce=True)}},
            {"columns": {c: pa.Column(nullable=True) for c in X.columns[:3]}, "strict": True},
            {"columns": {c: pa.Column(nullable=True) for c in X.columns[:3]}, "strict": "filter"},
            {"dtype": float, "coerce": True},
        ],
    )
    def test_a_schema_for_x_does_not_judge_y(self, options):
        fitted = step(pa.Check.ge(0), **options).fit(X.iloc[:, :3], list("aaabbb"))
        assert fitted.plan_.dropped == {"leak": "nan_class_balance"}
        converted = fitted.transform(X.iloc[:, :3])["dose"].dtype == float
        assert converted == ("strict" not in options)

    def test_panderas_own_checks_still_judge_x(self):
        with pytest.raises(SchemaErrors, match="less_than"):
            step(pa.Check.lt(7)).fit(X.iloc[:, :3], Y)

    def test_a_model_that_declares_the_target(self):
        class Model(pa.DataFrameModel):
            died: int = pa.Field(isin=[0, 1])
            dose: int = pa.Field(iqr_bounds=1.5)

            class Config:
                strict = ordered = True

        y = pd.Series(Y, name="died")
        assert PrepTransformer(Model).fit(X[["dose"]], y).plan_.bounds == {"dose": (-1, 8)}
        with pytest.raises(SchemaErrors, match="isin"):
            PrepTransformer(Model).fit(X[["dose"]], y + 1)

    def test_several_outputs_are_fine_if_no_rule_needs_them(self):
        fitted = PrepTransformer(prep.build_schema(prep.iqr_bounds())).fit(X, np.eye(6))
        assert fitted.plan_.target is None
        with pytest.warns(UserWarning, match="without a target"):
            assert PrepTransformer().fit(X, np.eye(6)).plan_.target is None

    @pytest.mark.parametrize(
        ("estimator", "y", "message"),
        [
            (step(), None, "requires y to be passed"),
            (step(), Y[:5], "X has 6 rows and y has 5"),
            (step(), np.eye(6), "y is not one column"),
            (step(), sparse.eye(6), "y is not one column"),
            (step(target="dose"), Y, "drop the column from X and pass it as y"),
            (PrepTransformer(prep.build_schema(target="dose")), Y, "drop the column from X"),
            (step(prep.not_constant(target="b"), target="a"), Y, "several targets"),
        ],
    )
    def test_refusals(self, estimator, y, message):
        with pytest.raises(prep.PrepchecksError, match=message):
            estimator.fit(X, y)


class TestData:
    def test_transform_measures_nothing_and_keeps_every_row(self):
        new = X.assign(dose=[-50, 0, 1000, 1000, 1000, 1000], leak=1.0, fair=np.nan)
        expected = new.drop(columns="leak").assign(dose=[-1, 0, 8, 8, 8, 8])
        fitted = step().fit(X, Y)
        pd.testing.assert_frame_equal(fitted.transform(new), expected)
        pd.testing.assert_frame_equal(fitted.transform(new[:1]), expected[:1])

    @pytest.mark.parametrize("dtype", [np.float64, np.float32, object])
    def test_arrays(self, dtype):
        array = X.iloc[:, :3].to_numpy(dtype)
        fitted = step().fit(array, Y)
        repaired = fitted.transform(array)
        assert fitted.plan_.dropped == {1: "nan_class_balance"}
        assert fitted.get_feature_names_out().tolist() == ["x0", "x2"]
        assert fitted.get_feature_names_out(["a", "b", "c"]).tolist() == ["a", "c"]
        assert repaired.dtype == dtype
        assert repaired[:, 0].tolist() == [1, 2, 3, 4, 5, 8 if dtype is object else 8.5]
        assert repaired.flags.writeable
        assert not np.shares_memory(repaired, array)

    def test_a_blanked_integer_becomes_nan(self):
        estimator = PrepTransformer(prep.build_schema(prep.iqr_bounds(action="set_nan")))
        repaired = estimator.fit_transform(X[["dose"]].to_numpy())
        np.testing.assert_array_equal(repaired.ravel(), [1, 2, 3, 4, 5, np.nan])

    def test_numbers_in_a_mixed_list_stay_numbers(self):
        rows = [[dose, "a"] for dose in X["dose"]]
        assert step().fit_transform(rows, Y)[-1].tolist() == [8, "a"]

    def test_masked_cells_are_gaps(self):
        masked = np.ma.masked_equal(X.iloc[:, :3].fillna(-9).to_numpy(), -9)
        assert step().fit(masked, Y).plan_.dropped == {1: "nan_class_balance"}

    @pytest.mark.parametrize(
        "labels", [pd.Index([7, 3, 1, 0]), pd.MultiIndex.from_product([["y", "b"], ["", "c"]])]
    )
    def test_labels_that_are_not_text(self, labels):
        table = X.set_axis(labels, axis=1)
        fitted = step().fit(table, Y)
        expected = REPAIRED.set_axis(labels.delete(1), axis=1)
        pd.testing.assert_frame_equal(fitted.transform(table), expected)
        with pytest.raises(prep.PrepchecksError, match="the columns of fit, in order"):
            fitted.transform(table.iloc[:, ::-1])

    def test_later_steps_get_names_and_dtypes(self):
        encode = make_column_transformer((OneHotEncoder(sparse_output=False), ["ward"]))
        pipeline = make_pipeline(step(), encode).set_output(transform="pandas")
        encoded = pipeline.fit_transform(X, Y)
        assert encoded["onehotencoder__ward_b"].tolist() == [0, 1] * 3
        assert list(pipeline.get_feature_names_out()) == list(encoded.columns)

    @pytest.mark.parametrize(
        ("data", "message"),
        [(sparse.eye(6).tocsr(), "dense data is required"), (Y, "2D array"), (X[:1], "1 sample")],
    )
    def test_refusals(self, data, message):
        with pytest.raises(prep.PrepchecksError, match=message):
            step().fit(data, Y)

    def test_a_failed_fit_leaves_no_plan(self):
        fitted = step().fit(X, Y)
        with pytest.raises(prep.PrepchecksError):
            fitted.fit(X.iloc[:, :2], Y[:2])
        with pytest.raises(NotFittedError):
            fitted.transform(X.iloc[:, :2])

    def test_horse_colic_agrees_with_fix(self, data_dir):
        table = horse_colic(data_dir)
        features = table.drop(columns="outcome")
        repaired = PrepTransformer(five_rules(None)).fit_transform(features, table["outcome"])
        expected = prep.fix(table, five_rules()).data.drop(columns="outcome")
        pd.testing.assert_frame_equal(repaired, expected)


class TestRowDrops:
    @pytest.mark.parametrize(
        "check",
        [
            prep.std_bounds(100, action="drop_rows"),
            prep.labelled_rows(),
            prep.max_row_nan_share(1),
            prep.no_multivariate_outliers(),
        ],
    )
    def test_they_are_refused_even_if_no_row_would_go(self, check):
        with pytest.raises(prep.PrepchecksError, match=f"{check.name} would drop rows.*set_nan"):
            step(check).fit(X, Y)

    def test_a_rule_that_only_warns_is_accepted(self):
        estimator = step(prep.std_bounds(1, action="drop_rows", raise_warning=True))
        assert len(estimator.fit_transform(X, Y)) == 6

    def test_a_rule_of_ones_own_under_another_action_name(self):
        @dataclass(frozen=True)
        class Trim(prep.Rule):
            name = "trim"

            def judge(self, profile, scope):
                yield self.verdict("dose", False, "", repair=prep.DropRows("dose", 0, 9))

            def freeze(self, findings, single=False):
                return None

        with pytest.raises(prep.PrepchecksError, match="trim would drop rows"):
            step(RuleCheck(Trim())).fit(X, Y)


def test_a_fitted_step_pickles_and_displays():
    fitted = pickle.loads(pickle.dumps(step().set_params(iqr_bounds__tail="upper").fit(X, Y)))
    pd.testing.assert_frame_equal(fitted.transform(X), REPAIRED)
    assert "leak: 50% missing" in str(fitted.report_)
    assert "PrepTransformer" in estimator_html_repr(make_pipeline(fitted))


def test_without_scikit_learn_the_error_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; import prepchecks.sklearn"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "install prepchecks[sklearn]" in done.stderr
