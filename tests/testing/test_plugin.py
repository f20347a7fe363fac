import shutil
from pathlib import Path

import pytest

import prepchecks as prep
import prepchecks.testing  # pytester forgets the modules that an inner run is first to import

pytest_plugins = ["pytester"]

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAD = """
import pandas as pd, pytest, prepchecks as prep
from prepchecks.testing import assert_valid, each_rule

TABLE = pd.DataFrame({"dose": [1, 2, 3, 4, 5, 60], "note": [None] * 4 + [1, 1]})
SCHEMA = prep.build_schema(prep.max_nan_share(LIMIT), prep.iqr_bounds())
"""
SNAPSHOT = """
def test_plan(plan_snapshot):
    plan_snapshot(prep.fix(TABLE, SCHEMA).plan)
"""


@pytest.fixture
def run(pytester, monkeypatch):
    """Write a test module, and run it with the plugin as pytest finds it by its entry point."""
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # the module changes within a second

    def write_and_run(body, *options, limit=0.5):
        pytester.makepyfile(test_data=HEAD.replace("LIMIT", str(limit)) + body)
        return pytester.runpytest("-p", "no:hypothesispytest", *options)

    return write_and_run


def test_a_run_that_does_not_use_it_imports_nothing_heavy(pytester):
    pytester.makepyfile("""
        import sys

        def test_other_things():
            assert "prepchecks_start.pytest_plugin" in sys.modules
            assert not {"numpy", "pandas", "pandera", "prepchecks"} & sys.modules.keys()
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*plans accepted*")


def test_the_life_of_a_snapshot(run, pytester):
    file = pytester.path / "plan_snapshots" / "test_data" / "test_plan.json"
    result = run(SNAPSHOT)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E *no snapshot yet at plan_snapshots*", "E *--accept-plans"])
    assert not file.parent.exists()

    run(SNAPSHOT, "--accept-plans").assert_outcomes(passed=1)
    assert prep.Plan.load(file).dropped == {"note": "max_nan_share"}
    saved = file.read_bytes()

    # The reason changes with the limit, and the decision does not.
    run(SNAPSHOT, limit=0.6).assert_outcomes(passed=1)
    run(SNAPSHOT, "--accept-plans", limit=0.6).stdout.fnmatch_lines(["*plans accepted: 0*"])

    diff = ["*1 change since*", "*- note: dropped by max_nan_share", "*+ note: kept as float"]
    result = run(SNAPSHOT, limit=0.9)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(diff, consecutive=True)
    assert file.read_bytes() == saved

    result = run(SNAPSHOT, "--accept-plans", limit=0.9)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*plans accepted: 1*", *diff], consecutive=True)
    run(SNAPSHOT, limit=0.9).assert_outcomes(passed=1)


def test_snapshots_go_by_class_parameter_and_name(run, pytester):
    body = """
class TestLab:
    @pytest.mark.parametrize("site", ["north", "south"])
    def test_plan(self, plan_snapshot, site, monkeypatch, tmp_path):
        monkeypatch.chdir(tmp_path)
        plan_snapshot(prep.fix(TABLE, SCHEMA).plan, "raw")
"""
    run(body + SNAPSHOT, "--accept-plans").assert_outcomes(passed=3)
    assert sorted(path.name for path in pytester.path.glob("plan_snapshots/test_data/*")) == [
        "TestLab.test_plan[north]@raw.json",
        "TestLab.test_plan[south]@raw.json",
        "test_plan.json",
    ]


def test_one_item_for_each_rule(run):
    body = """
@pytest.mark.parametrize("rule", each_rule(SCHEMA, allow=["dose"]))
def test_table(rule):
    rule.assert_valid(TABLE)
"""
    run(body, "-v").stdout.re_match_lines(
        [
            r".*::test_table\[max_nan_share\] FAILED",
            r".*::test_table\[iqr_bounds\] PASSED",
            r".*::test_table\[allow\] PASSED",
        ]
    )


@pytest.mark.parametrize("style", ["long", "short"])
def test_tracebacks_hold_none_of_our_frames(run, style):
    body = """
def test_failure():
    assert_valid(TABLE, SCHEMA)

def test_item():
    each_rule(SCHEMA)[0].values[0].assert_valid(TABLE)

def test_error():
    assert_valid(TABLE, prep.build_schema(prep.not_constant(), target="absent"))

def test_bad_allow():
    assert_valid(TABLE, SCHEMA, allow={1: 2})
"""
    result = run(body + SNAPSHOT, f"--tb={style}")
    result.assert_outcomes(failed=5)
    result.stdout.fnmatch_lines(
        ["E * note *max_nan_share *0.6667 *0.5 *", "E *'absent' is not in*"]
    )
    result.stdout.no_re_match_line(r".*prepchecks[/\\]\S*\.py")


def test_the_example(pytester):
    shutil.copy(EXAMPLES / "dataset_tests.py", pytester.path)
    shutil.copytree(EXAMPLES / "plan_snapshots", pytester.path / "plan_snapshots")
    pytester.runpytest("-p", "no:hypothesispytest", "dataset_tests.py").assert_outcomes(passed=8)
