"""Files that a release wrote keep opening. Add a folder for each new format; never edit one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prepchecks as prep

FOLDER = Path(__file__).parent / "format_1"
pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


def training():
    at = np.arange(60)
    wave = np.sin(at * 1.7).round(3)
    frame = pd.DataFrame(
        {
            "capped": np.where(at == 1, 50, wave),
            "blanked": np.where(at == 2, 50, np.cos(at * 0.9).round(3)),
            "dropping": np.where(at == 3, 50, np.sin(at * 0.4).round(3)),
            "typed": np.where(at == 4, "?", at.astype(str)),
            "count": at % 7,
            "flat": 1.0,
            "y": np.where(at == 5, np.nan, at % 2),
        }
    )
    frame.loc[6, ["capped", "blanked", "dropping", "typed"]] = None
    return frame


def test_a_plan_of_format_1_replays(tmp_path):
    plan = prep.Plan.load(FOLDER / "plan.json")
    assert len({step.action.name for step in plan.steps}) == 9  # every action of that format
    expected = pd.read_csv(FOLDER / "repaired.csv", index_col=0)
    repaired = plan.apply(training(), drop_rows=True)
    pd.testing.assert_frame_equal(repaired.astype(float), expected.astype(float))
    assert prep.audit(training(), plan.batch_schema()).passed
    assert not prep.audit(training().assign(capped=9.0), plan.batch_schema()).passed
    plan.save(tmp_path / "again.json")
    assert prep.Plan.load(tmp_path / "again.json") == plan


def test_its_schema_file_gives_the_same_decisions():
    plan = prep.fix(training(), prep.load_schema(FOLDER / "schema.yaml")).plan
    saved = prep.Plan.load(FOLDER / "plan.json")
    assert (plan.dropped, plan.kept) == (saved.dropped, saved.kept)
    assert [(s.rule, s.action.column) for s in plan.steps] == [
        (s.rule, s.action.column) for s in saved.steps
    ]
