import pandas as pd
import pytest

import prepchecks as prep
from prepchecks.testing import PlanSnapshot
from tests.testing.test_assertions import SCHEMA, TABLE, failure


def plan(table=TABLE, schema=SCHEMA):
    return prep.fix(table, schema).plan


@pytest.fixture
def changes(tmp_path):
    """The lines of the diff between two plans, or none."""

    def compare(old, new, **options):
        PlanSnapshot(tmp_path, "test", flag="--flag", accept=print)(old)
        try:
            PlanSnapshot(tmp_path, "test", flag="--flag")(new, **options)
        except AssertionError as error:
            return str(error).splitlines()[1:-1]
        return []

    return compare


def test_other_measurements_with_the_same_decisions_pass(changes):
    new = plan(TABLE.assign(note=[None] * 5 + [1], dose=[1, 2, 3, 4, 5, 70]))
    assert new != plan()
    assert changes(plan(), new) == []


def test_a_column_that_now_goes(changes):
    assert changes(plan(), plan(TABLE.assign(dose=TABLE["note"]))) == [
        "- dose: kept as integer, cap(low=-1, high=8) by iqr_bounds",
        "+ dose: dropped by max_nan_share",
        "    66.7% missing (4 of 6), limit 50%; fix drops the column",
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (TABLE.assign(ward="a"), ["+ ward: kept as text"]),
        (TABLE.drop(columns="note"), ["- note: dropped by max_nan_share"]),
        (TABLE.iloc[:, ::-1], ["- (order): dose, age", "+ (order): age, dose"]),
    ],
)
def test_columns_that_come_go_or_move(changes, table, expected):
    assert changes(plan(), plan(table)) == expected


def test_another_action_or_target(changes):
    blanking = prep.build_schema(
        prep.max_nan_share(0.5), prep.iqr_bounds(action="set_nan"), exclude=["y"]
    )
    lines = changes(plan(), plan(schema=blanking))
    assert "+ dose: kept as integer, set_nan(low=-1, high=8) by iqr_bounds" in lines
    assert lines[-2:] == ["- y: the target", "+ y: excluded"]


@pytest.mark.parametrize(
    ("low", "high", "tolerance", "same"),
    [
        (1e-16, 10.0, 0, True),
        (0.0, 10.0000001, 0, False),
        (0.4, 9.6, 0.05, True),
        (0.6, 10.0, 0.05, False),
        (0.0, None, 1000, False),
    ],
)
def test_bounds_may_move_by_the_tolerance(changes, low, high, tolerance, same):
    table = pd.DataFrame({"a": [1.0, 2.0]})
    old = plan(table, prep.build_schema(prep.within_bounds(0.0, 10.0)))
    new = plan(table, prep.build_schema(prep.within_bounds(low, high)))
    lines = changes(old, new, tolerance=tolerance)
    assert (not lines) == same
    assert same or lines[0][1:] != lines[1][1:]


def test_steps_that_stay_the_same_are_left_out(changes):
    rules = [prep.no_placeholders(), prep.max_nan_share(0.5)]
    old, new = (prep.build_schema(*rules, prep.iqr_bounds(k, columns="dose")) for k in (1.5, 3))
    assert changes(plan(schema=old), plan(schema=new)) == [
        "- dose: kept as integer, cap(low=-1, high=8) by iqr_bounds",
        "+ dose: kept as integer, cap(low=-5, high=12) by iqr_bounds",
        "    1 of 6 values (16.7%) outside [-5, 12]; fix caps them",
    ]


def test_a_rule_on_whole_rows(changes):
    old, new = (prep.build_schema(prep.max_row_nan_share(limit)) for limit in (0.5, 0.2))
    minus, plus, reason = changes(plan(schema=old), plan(schema=new))
    assert minus.startswith("- (table): drop_sparse_rows(")
    assert plus.endswith("limit=0.2) by max_row_nan_share")
    assert reason.startswith("    4 of 6 rows are missing over 20%")


def test_labels_of_any_type_match_their_saved_form(changes):
    labels = pd.Index([3, ("a", 1), float("nan"), "y"], tupleize_cols=False)
    assert changes(*[plan(TABLE.set_axis(labels, axis=1))] * 2) == []


def test_a_long_diff_is_cut(changes):
    wide = TABLE.join(pd.DataFrame("a", index=TABLE.index, columns=range(30)))
    assert changes(plan(), plan(wide))[20:] == ["and 10 more (-v lists them all)"]


def test_every_test_and_name_gets_its_own_file_in_the_folder(tmp_path):
    tests = ["t[a/b]", "t[a_b]", "t[a]", "t[A]", "t[../../a]", f"t[{'a' * 400}]", "t[é]"]
    for test in tests:
        snapshot = PlanSnapshot(tmp_path, test, flag="", accept=print)
        snapshot(plan())
        snapshot(plan(), "../raw")
    assert len({path.name.lower() for path in tmp_path.glob("*.json")}) == 2 * len(tests)


def test_a_damaged_snapshot_fails_until_it_is_replaced(tmp_path):
    (tmp_path / "t.json").write_text("<<<<<<< HEAD")
    assert "damaged" in failure(PlanSnapshot(tmp_path, "t", flag=""), plan())[0]
    PlanSnapshot(tmp_path, "t", flag="", accept=print)(plan())
    assert prep.Plan.load(tmp_path / "t.json") == plan()


def test_misuse(tmp_path):
    snapshot = PlanSnapshot(tmp_path, "t", flag="", accept=print)
    with pytest.raises(prep.PrepchecksError, match=r"got FixResult; pass fix\(...\).plan"):
        snapshot(prep.fix(TABLE, SCHEMA))
    with pytest.raises(prep.PrepchecksError, match="tolerance must be"):
        snapshot(plan(), tolerance=float("nan"))
    snapshot(plan())
    with pytest.raises(prep.PrepchecksError, match="give each a name"):
        snapshot(plan())
