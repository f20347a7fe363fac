"""JSON Lines, in and out."""

import datetime
import json
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.files import rows, schema, text, write

LINES = r"""{"zip": "10115", "a": 1.50, "day": "2024-01-05", "more": {"k": [1, 2.5]}, "ok": true}
{"zip": "10117", "a": 2.5, "day": "", "more": "say \"é\"\n", "ok": false}
{"zip": "10119", "a": null, "day": "NA", "more": 7, "ok": null}
{"zip": "10178", "a": 3.5, "day": null, "more": "7", "ok": true}
{"zip": "10179", "a": 4.5, "day": " x ", "more": 123456789012345678901, "ok": true}
{"zip": "99999", "a": 60.5, "day": "2024-01-06", "more": [], "ok": true}
"""


def objects(name):
    return [json.loads(line) for line in text(name).splitlines()]


@pytest.fixture(autouse=True)
def caps(run):
    schema("iqr_bounds: 1.5")


@pytest.mark.parametrize("name", ["in.jsonl", "in.ndjson", "in.json"])
def test_only_the_repaired_cell_changes(name, run):
    write(name, LINES)
    outcome = run("fix --schema s.yaml -o out.jsonl --plan p.json", name)
    assert "read as text, because not all cells are plainly numbers: zip" in outcome.err
    assert run("apply p.json -o again.jsonl", name).code == 0
    assert text("out.jsonl") == text("again.jsonl") == LINES.replace("60.5", "7.5")


def test_to_other_formats(run, fixed):
    write("in.jsonl", LINES)
    columns = fixed("in.jsonl")
    assert columns["zip"][-1] == "99999"
    assert columns["a"] == [1.5, 2.5, None, 3.5, 4.5, 7.5]
    assert columns["ok"] == [True, False, None, True, True, True]
    assert run("fix in.jsonl --schema s.yaml -o out.csv").code == 0
    assert rows("out.csv")[1:3] == [
        ["10115", "1.50", "2024-01-05", '{"k": [1, 2.5]}', "true"],
        ["10117", "2.5", "", 'say "é"\n', "false"],
    ]


def test_keys_in_any_order_or_absent(fixed):
    write("in.jsonl", '\ufeff{"a": 1}\r\n\r\n{"b": "x", "a": NaN}\r\n{"a": 9007199254740993}')
    assert fixed("in.jsonl") == {"a": [1, None, 9007199254740993], "b": [None, "x", None]}


def test_a_schema_says_that_strings_are_numbers_or_times(run):
    write("in.jsonl", '{"n": "7", "at": "2024-01-05"}\n{"n": "8", "at": "2024-01-06"}\n')
    schema(columns="{n: {dtype: int64}, at: {dtype: 'datetime64[ns]'}}")
    assert run("fix in.jsonl --schema s.yaml -o out.jsonl").code == 0
    assert objects("out.jsonl")[0] == {"n": 7, "at": "2024-01-05"}


def test_from_csv(run):
    write("in.csv", 'zip;a;note\n00123;1,5;"say ""hi"""\n00124;NA;\n00125;2;\\\n')
    assert run("fix in.csv --schema s.yaml -o out.jsonl.gz").code == 0
    assert run("fix in.csv --schema s.yaml -o out.jsonl").code == 0
    assert repr(objects("out.jsonl")) == repr(
        [
            {"zip": "00123", "a": 1.5, "note": 'say "hi"'},
            {"zip": "00124", "a": None, "note": None},
            {"zip": "00125", "a": 2.0, "note": "\\"},
        ]
    )
    assert pd.read_json("out.jsonl.gz", lines=True).shape == (3, 3)


def test_from_parquet(run):
    columns = {
        "x": [float("inf"), float("nan")],
        "price": [Decimal("1.10"), None],
        "day": [datetime.date(2024, 1, 5), None],
        "tags": [["a"], None],
        "ward": pa.array(["a\tb", None]).dictionary_encode(),
        "none": [None, None],
    }
    pq.write_table(pa.table(columns), "in.parquet")
    schema("max_nan_share: 1")
    assert run("fix in.parquet --schema s.yaml -o out.jsonl").code == 0
    first = ["inf", 1.1, "2024-01-05", ["a"], "a\tb", None]
    assert objects("out.jsonl") == [dict(zip(columns, first, strict=True)), dict.fromkeys(columns)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1}\n{"a": 2', "line 2: Expecting"),
        ('{"a": 1}\n{"a": 2}{"a": 3}\n', "line 2: Extra data"),
        ('[{"a": 1}, {"a": 2}]', "line 1: it is no object"),
        ('{\n  "a": 1\n}\n', "one whole object on each line"),
        ('{"a": 1, "a": 2}', "the key a is there twice"),
        ('{"a": 1, "a ": 2}', "but for spaces"),
        ('{"a": "\\ud800"}', "line 1:"),
        ('{"a": 1}\n{"a": 2}\n{"a": 3}\n{"a": "high"}\n', "'high' in row 4 among numbers"),
        ("\n", "has no rows"),
    ],
)
def test_refused(content, cause, run):
    write("in.jsonl", content)
    outcome = run("check in.jsonl")
    assert outcome.code != 0
    assert cause in outcome.err


def test_a_cell_keeps_its_spelling(run):
    line = r'{"a": 1e5, "b": {"x":1.10,"y":0.12345678901234567890}, "c": 0.00000010, "d": "\u00e9"}'
    write("in.jsonl", line)
    assert run("fix in.jsonl --schema s.yaml -o out.jsonl").code == 0
    assert text("out.jsonl") == line + "\n"
    assert run("fix in.jsonl --schema s.yaml -o out.csv").code == 0
    assert rows("out.csv")[1] == ["1e5", '{"x":1.10,"y":0.12345678901234567890}', "0.00000010", "é"]
