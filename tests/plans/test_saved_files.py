"""Files that a release wrote keep opening. Add a folder for each new format; never edit one.

Release 0.1.0 wrote the files in `release_0_1_0`, and recorded what they did in `outputs.json`.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prepchecks as prep
from tests.plans.saved_tables import TABLES, objections, recorded, visits
from tests.support.engines import ENGINES, cells

FOLDER = Path(__file__).parent / "format_1"
RELEASE = Path(__file__).parent / "release_0_1_0"
OUTPUTS = json.loads((RELEASE / "outputs.json").read_text())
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


@pytest.mark.parametrize("name", OUTPUTS["plans"])
def test_a_released_plan_gives_the_same_cells_and_dtypes(name, tmp_path):
    expected = OUTPUTS["plans"][name]
    prep.Plan.load(RELEASE / name).save(tmp_path / name)
    for folder in (RELEASE, tmp_path):
        repaired = prep.Plan.load(folder / name).apply(TABLES[expected["table"]](), drop_rows=True)
        assert recorded(repaired) == expected["cells"]


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_a_released_plan_gives_the_same_cells_on_every_engine(engine):
    plan = prep.Plan.load(RELEASE / "plan_repairs.json")
    repaired = plan.apply(ENGINES[engine](visits()), drop_rows=True)
    assert cells(repaired) == cells(plan.apply(visits(), drop_rows=True))


def test_the_gate_of_a_released_plan_gives_the_same_verdicts():
    gate = prep.Plan.load(RELEASE / "plan_repairs.json").batch_schema()
    for table, expected in OUTPUTS["audits"]["schema_gate"].items():
        assert objections(prep.audit(TABLES[table](), gate)) == expected


@pytest.mark.parametrize("path", sorted(RELEASE.glob("schema_*")), ids=lambda path: path.name)
def test_a_released_schema_file_gives_the_same_verdicts_and_repairs(path):
    schema = prep.load_schema(path)
    for table, expected in OUTPUTS["audits"][path.stem].items():
        assert objections(prep.audit(TABLES[table](), schema)) == expected
    if repaired := OUTPUTS["fixes"].get(path.stem):
        assert recorded(prep.fix(TABLES[repaired["table"]](), schema).data) == repaired["cells"]
