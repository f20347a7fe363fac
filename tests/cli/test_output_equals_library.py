"""The command writes the frame that the library returns, with all filled and added columns."""

from pathlib import Path

import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from tests.support.engines import cells
from tests.support.own_actions import complete

TABLE = pd.DataFrame(
    {"a": [1.5, None, 3.5, 4.5, None, 60.5], "t": ["x", "y", None, "x", "y", "x"], "n": range(6)}
)
SCHEMAS = {
    "defaults": prep.build_schema(
        prep.max_nan_share(0.9),
        columns={
            "a": pa.Column(float, default=-1.0, coerce=True),
            "t": pa.Column(str, default="none", coerce=True),
        },
    ),
    "missing columns": prep.build_schema(
        prep.within_bounds(0, 10, columns="a", action="drop_rows"),
        columns={
            "a": pa.Column(nullable=True),
            "new": pa.Column(float, default=0.5),
            "t": pa.Column(nullable=True),
        },
        add_missing_columns=True,
    ),
    "marks": prep.build_schema(complete(), prep.max_nan_share(0.2)),
    "fills": prep.build_schema(
        complete(2.5, action="fill", columns="a"), complete("new", action="fill", columns="t")
    ),
}


@pytest.mark.parametrize("schema", SCHEMAS.values(), ids=SCHEMAS)
@pytest.mark.parametrize(
    ("given", "output"),
    [
        ("in.csv", "out.csv"),
        ("in.csv", "out.parquet"),
        ("in.parquet", "out.csv"),
        ("in.parquet", "out.parquet"),
        ("in", "out"),
        ("in", "out.csv"),
    ],
)
def test_fix_and_apply(run, schema, given, output):
    TABLE.to_csv("in.csv", index=False)
    TABLE.to_parquet("in.parquet")
    Path("in").mkdir()
    TABLE[:2].to_parquet("in/0.parquet")
    TABLE[2:].to_parquet("in/1.parquet")
    schema.to_yaml("s.yaml")
    expected = list(cells(prep.fix(TABLE, schema).data).items())
    read = pd.read_csv if output.endswith(".csv") else pd.read_parquet
    for name, line in (
        (f"fixed_{output}", "fix --schema s.yaml --plan p.json"),
        (f"applied_{output}", "apply p.json --drop-rows"),
    ):
        outcome = run(f"{line} {given} -o {name}")
        assert outcome.code == 0, outcome.err
        assert list(cells(read(name)).items()) == expected


def test_a_category_of_a_parquet_file_is_filled(run):
    TABLE.astype({"t": "category"}).to_parquet("in.parquet")
    SCHEMAS["fills"].to_yaml("s.yaml")
    assert run("fix in.parquet --schema s.yaml -o out.parquet").code == 0
    assert pd.read_parquet("out.parquet")["t"].tolist() == ["x", "y", "new", "x", "y", "x"]
