"""The levels of a schema's named index are the file's columns of those names."""

import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from tests.support.files import text, write

RAW = "a,site,id\n1,p,1\n2,p,2\n3,p,3\n4,p,4\n5,p,5\n60,p,900\n"
FIXED = RAW.replace("60,p,900\n", "")
ID = pa.Index(int, pa.Check.gt(0), name="id", unique=True, coerce=True)
INDEXES = {"one level": ID, "two levels": pa.MultiIndex([pa.Index(str, name="site"), ID])}


def saved(index, **options):
    columns = {"a": pa.Column(int), **({"site": pa.Column(str)} if index is ID else {})}
    rule = prep.iqr_bounds(action="drop_rows")
    schema = prep.build_schema(rule, columns=columns, index=index, strict=True, **options)
    schema.to_yaml("s.yaml")
    return schema


def indexed(index):
    return pd.read_csv("in.csv").set_index(index.names)


@pytest.fixture(autouse=True)
def raw(run):
    write("in.csv", RAW)


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_the_index_is_checked_and_never_repaired(index, run):
    saved(index, ordered=True)
    write("in.csv", RAW.replace("60,", "6,"))
    assert run("fix in.csv --schema s.yaml -o out.csv --plan p.json").code == 0
    assert text("out.csv") == text("in.csv")
    assert run("check in.csv --schema s.yaml").code == 0
    assert prep.audit(indexed(index), prep.Plan.load("p.json").batch_schema()).passed
    for wrong in ("5", "-1", "x"):
        write("bad.csv", text("in.csv").replace("900", wrong))
        assert run("check bad.csv --schema s.yaml").code == 1


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_a_plan_made_in_python(index, run):
    prep.fix(indexed(index), saved(index)).plan.save("p.json")
    outcome = run("apply p.json in.csv --drop-rows -o out.csv")
    assert outcome.code == 0, outcome.out
    assert text("out.csv") == FIXED


def test_the_stored_index_of_a_parquet_file(run):
    saved(ID)
    indexed(ID).to_parquet("in.parquet")
    assert run("fix in.parquet --schema s.yaml -o out.parquet").code == 0
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), indexed(ID).iloc[:5])


def test_a_file_that_lacks_the_index(run):
    saved(ID)
    write("in.csv", RAW.replace("id", "key"))
    outcome = run("check in.csv --schema s.yaml")
    assert (outcome.code, "the schema's index" in outcome.err) == (2, True)
