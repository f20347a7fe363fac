import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pandera.errors import SchemaWarning

import prepchecks as prep
from prepchecks.stats import repeats
from prepchecks.strategies import invalid_frames, valid_frames
from tests.strategies.sampling import drawn
from tests.support.engines import ENGINES, cells, in_partitions

every_engine = pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")

DISTINCT = prep.build_schema(prep.no_duplicate_rows(), target="y")


def survey(n_rows=300, seed=0):
    """A table in which many rows repeat, with missing values in each kind of column."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "size": rng.choice([0.1, 2, 3.5, np.nan], n_rows),
            "town": rng.choice(np.array(["Bath", "Ely", "", None]), n_rows),
            "day": pd.to_datetime(rng.choice(np.array(["2020-01-01", "2021-05-06", None]), n_rows)),
            "count": rng.integers(4, size=n_rows),
            "y": rng.integers(2, size=n_rows),
        }
    )


def measurements(n_rows=500, n_columns=4):
    values = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return pd.DataFrame(values).add_prefix("x").assign(y=np.arange(n_rows) % 2)


def statuses(data, schema):
    return [finding.status for finding in prep.audit(data, schema).findings]


class TestDuplicateRows:
    @every_engine
    def test_it_agrees_with_pandas(self, engine):
        table = survey()
        with pytest.warns(SchemaWarning, match="have equal features but differ in y"):
            result = prep.fix(engine(table), DISTINCT)
        assert cells(result.data) == cells(table.drop_duplicates())
        reason = "no_duplicate_rows: a copy of an earlier row"
        assert cells(result.dropped_rows) == cells(
            table[table.duplicated()].assign(drop_reason=reason)
        )
        copies, conflicts = result.report.findings
        groups = table.groupby(list(table.columns[:-1]), dropna=False)["y"]
        assert copies.observed == table.duplicated().sum()
        assert conflicts.evidence["n_conflicting"] == (groups.transform("nunique") > 1).sum()
        assert conflicts.evidence["n_groups"] == (groups.nunique() > 1).sum()

    @every_engine
    def test_the_plan_drops_the_copies_in_new_data(self, engine):
        plan, new = prep.fix(survey().drop_duplicates(), DISTINCT).plan, survey(seed=1)
        assert cells(plan.apply(engine(new))) == cells(new)
        assert cells(plan.apply(engine(new), drop_rows=True)) == cells(new.drop_duplicates())

    def test_identical_partitions_and_a_selection_of_them(self):
        table = measurements(10)
        result = prep.fix(dd.concat([dd.from_pandas(table, 1)] * 3), DISTINCT)
        assert_frame_equal(result.data.compute(), table)
        assert [len(result.data.partitions[at].compute()) for at in range(3)] == [10, 0, 0]
        assert len(result.dropped_rows.partitions[1:].compute()) == 20

    @pytest.mark.parametrize("filesystem", ["fsspec", "arrow"])
    def test_files_that_dask_reads_as_fewer_partitions(self, filesystem, tmp_path):
        table = survey().assign(**{f"unread{at}": at for at in range(20)})
        dd.from_pandas(table, 12).to_parquet(tmp_path)
        data = dd.read_parquet(tmp_path, ["size", "count", "y"], filesystem=filesystem)
        assert (data + 1).optimize().npartitions < data.npartitions
        fixed, expected = prep.fix(data, DISTINCT).data, data.compute().drop_duplicates()
        assert cells(fixed) == cells(expected)
        assert cells(fixed[["y"]]) == cells(expected[["y"]])

    def test_dropping_a_column_makes_no_copies(self):
        table = pd.DataFrame({"a": [1, 1, 2], "sparse": [5, None, None], "y": [0, 0, 1]})
        schema = prep.build_schema(prep.max_nan_share(), prep.no_duplicate_rows(), target="y")
        result = prep.fix(table, schema)
        assert result.schema.validate(result.data).shape == (3, 2)

    def test_ids_are_left_out_and_lists_are_compared(self):
        table = pd.DataFrame({"id": [1, 2, 3], "tags": [[1], [2], [1]]}, index=list("pqr"))
        result = prep.fix(table, prep.build_schema(prep.no_duplicate_rows(), exclude="id"))
        assert result.data["id"].tolist() == [1, 2]
        assert str(result.report.findings[0]).endswith("(such as a copy of row p in row r)")

    def test_the_card_tells_copies_from_conflicts(self):
        page = prep.fix(survey(), DISTINCT).report.to_html()
        assert "Equal rows with different labels" in page
        assert "Again, after other repairs" not in page

    def test_a_missing_label_is_no_conflict(self):
        assert statuses(pd.DataFrame({"a": [1, 1], "y": [0, None]}), DISTINCT) == ["passed"]

    def test_beyond_chance(self):
        schema = prep.build_schema(prep.no_duplicate_rows(beyond_chance=True), target="y")
        assert statuses(survey(), schema) == ["passed", "passed"]
        assert len(prep.fix(survey(), schema).plan.apply(survey(), drop_rows=True)) == 300
        table = measurements()
        assert statuses(pd.concat([table, table[:1]]), schema) == ["failed"]
        assert statuses(pd.concat([table, table[:1].assign(y=1)]), schema) == ["passed", "warned"]

    def test_distinct_rows_are_ruled_out_from_one_column(self, monkeypatch):
        read, cell_keys = [], repeats.cell_keys
        monkeypatch.setattr(repeats, "cell_keys", lambda c: read.append(len(c)) or cell_keys(c))
        assert statuses(measurements(500, 100), DISTINCT) == ["passed"]
        assert sum(read) == 500


class TestSharedRows:
    TRAIN, TEST = survey(60), survey(80, seed=1)
    FEATURES = ("size", "town", "day", "count")

    def unseen(self, features=FEATURES):
        joined = self.TEST.merge(self.TRAIN[[*features]].drop_duplicates(), "left", indicator=True)
        return self.TEST[joined["_merge"] == "left_only"]

    @every_engine
    @pytest.mark.parametrize("other", ["arrow", "lazy", "dask"])
    def test_it_agrees_with_a_join(self, engine, other):
        schema = prep.build_schema(prep.no_shared_rows(ENGINES[other](self.TRAIN)), target="y")
        assert 0 < len(self.unseen()) < len(self.TEST)
        assert cells(prep.fix(engine(self.TEST), schema).data) == cells(self.unseen())

    @pytest.mark.parametrize(
        "dtypes", [{"size": "float32"}, {"count": str, "day": str}, {"town": "category"}], ids=str
    )
    def test_dtypes_and_the_order_of_columns_make_no_difference(self, dtypes):
        for train, test in (
            (self.TRAIN.astype(dtypes), self.TEST),
            (
                self.TRAIN,
                self.TEST.astype(dtypes),
            ),
        ):
            schema = prep.build_schema(prep.no_shared_rows(train.iloc[:, ::-1]), target="y")
            assert prep.fix(test, schema).data.index.equals(self.unseen().index)

    def test_only_the_features_that_both_have_count(self):
        schema = prep.build_schema(prep.no_shared_rows(self.TRAIN.drop(columns="y")))
        fixed = prep.fix(self.TEST.drop(columns="count"), schema).data
        assert fixed.index.equals(self.unseen(self.FEATURES[:-1]).index)
        with pytest.raises(prep.PrepchecksError, match="no feature in common"):
            prep.audit(self.TEST[["y"]], schema)

    def test_files_and_pickles_hold_digests(self, tmp_path):
        schema = prep.build_schema(prep.no_shared_rows(self.TRAIN), target="y")
        schema.to_yaml(tmp_path / "schema.yaml")
        # The plan's gate names the common categories of the table that was fixed.
        elsewhere = self.TEST.replace("Bath", "Wells")
        prep.fix(elsewhere, schema).plan.save(tmp_path / "plan.json")
        for content in (pickle.dumps(schema), *(file.read_bytes() for file in tmp_path.iterdir())):
            assert b"Bath" not in content
        for loaded in (
            pickle.loads(pickle.dumps(schema)),
            prep.load_schema(tmp_path / "schema.yaml"),
        ):
            assert prep.fix(self.TEST, loaded).data.index.equals(self.unseen().index)
            with pytest.raises(prep.PrepchecksError, match="the saved digests cover count"):
                prep.audit(self.TEST.drop(columns="count"), loaded)

    def test_a_later_change_to_the_other_table_is_not_seen(self):
        train = pd.DataFrame({"a": [1, 2]})
        schema = prep.build_schema(prep.no_shared_rows(train))
        train.loc[0, "a"] = 3
        assert prep.fix(pd.DataFrame({"a": [1, 3]}), schema).data["a"].tolist() == [3]

    @pytest.mark.parametrize("other", ["train.csv", None, {"columns": ["a"], "rounded": "?"}])
    def test_other_has_to_be_a_table(self, other):
        with pytest.raises(prep.PrepchecksError, match="other must be a table"):
            prep.no_shared_rows(other)


class TestMinClassSize:
    @every_engine
    @pytest.mark.parametrize("names", [list("abcd"), [0, 1, 2, 3]], ids=["text", "numbers"])
    def test_small_classes_go_and_unlabelled_rows_stay(self, engine, names):
        labels = pd.Series([*names, None]).repeat([10, 3, 2, 1, 1])
        table = pd.DataFrame({"a": range(17), "y": labels.array})
        result = prep.fix(engine(table), prep.build_schema(prep.min_class_size(3), target="y"))
        assert cells(result.data)["a"] == [*range(13), 16]
        assert result.report.findings[0].evidence["class_sizes"] == {names[3]: 1, names[2]: 2}

    def test_a_class_that_other_repairs_shrink_goes_too(self):
        table = pd.DataFrame({"a": [1, 2, 3, 4, 5, 99], "y": list("aabbcc")})
        rules = prep.min_class_size(2), prep.within_bounds(0, 10, action="drop_rows")
        fixed = prep.fix(in_partitions(table, [3]), prep.build_schema(*rules, target="y")).data
        assert cells(fixed)["y"] == list("aabb")

    def test_a_run_of_codes_may_lose_one(self):
        table = pd.DataFrame({"a": 1, "y": np.repeat(range(30), [9] * 10 + [1] + [9] * 19)})
        fixed = prep.fix(table, prep.build_schema(prep.min_class_size(2), target="y")).data
        assert set(fixed["y"]) == set(range(30)) - {10}

    @pytest.mark.parametrize("target", [None, "x0"])
    def test_without_classes(self, target):
        optional = prep.build_schema(prep.min_class_size(5, optional=True), target=target)
        assert statuses(measurements(), optional) == ["skipped"]
        with pytest.raises(prep.PrepchecksError, match=r"no target is set|is continuous"):
            prep.audit(measurements(), prep.build_schema(prep.min_class_size(5), target=target))


@pytest.mark.parametrize("name", ["no_duplicate_rows", "no_shared_rows", "min_class_size"])
def test_the_strategies_meet_and_break_the_rules_together(name):
    train = survey().dropna().astype({"town": object})
    rules = prep.no_duplicate_rows(), prep.no_shared_rows(train), prep.min_class_size(4)
    schema = prep.build_schema(*rules, target="y")
    for frame in drawn(valid_frames(schema), 5):
        assert not frame.duplicated().any()
        assert frame["y"].value_counts().loc[lambda sizes: sizes > 0].min() >= 4
    for frame in drawn(invalid_frames(schema, rule=name), 5):
        findings = prep.audit(frame, schema).findings
        assert {f.rule for f in findings if f.status == "failed"} == {name}
