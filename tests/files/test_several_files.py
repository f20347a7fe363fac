"""Several files, or a pattern, are one table."""

from pathlib import Path

import pandas as pd
import pytest

from tests.support.files import schema, text, write

FIXED = {"zip": ["10115", "10117", "10119", "01067", "10178", "10179"], "a": [1, 2, 3, 4, 5, 8]}


@pytest.fixture
def days(run):
    Path("days").mkdir()
    write("days/day2.csv", "zip,a\n10115,1\n10117,2\n10119,3")
    write("days/day3.csv", "zip,a\n")
    write("days/day10.csv", "Export\n\na,zip\r\n4,01067\r\n5,10178\r\n60,10179\r\n")


@pytest.mark.parametrize("given", ["days/*.csv", "**/day*.csv", "days/day2.csv days/day10.csv"])
def test_the_cells_of_all_files_decide_what_a_column_holds(given, days, fixed):
    assert fixed(*given.split()) == FIXED


def test_a_note_names_its_file(days, run):
    assert "days/day10.csv: left out the title" in run("check days/*.csv").err


def test_a_file_whose_name_looks_like_a_pattern(fixed):
    write("in[1].csv", "a\n1\n")
    write("in1.csv", "a\n2\n")
    assert fixed("in[1].csv") == {"a": [1]}


def test_json_lines(fixed):
    write("1.jsonl", '{"a": 1}')
    write("2.jsonl", '{"b": "x", "a": 2}\n')
    assert fixed("*.jsonl") == {"a": [1, 2], "b": [None, "x"]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("day4.csv", "zip,b\n1,2\n", "only one of days/day2.csv and days/day4.csv has a, b"),
        ("day4.csv", "zip;a\n1;2.345\n", "days/day4.csv has ';'"),
        ("day4.csv", "zip,a\n1,2\n3", "days/day4.csv: line 3 has 1 cell"),
        ("day4.csv", "zip,a\n1,2\nTotal,2\n", "days/day4.csv: the last row begins with 'Total'"),
        ("day4.jsonl", '{"zip": 1, "a": 2}', "differ in format"),
    ],
)
def test_a_file_that_does_not_fit_is_named(name, content, cause, days, run):
    write(f"days/{name}", content)
    outcome = run("check days/*")
    assert (outcome.code, cause in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check days/*.tsv", "no file matches days/*.tsv"),
        ("check days", "pass a pattern such as 'days/*.csv'"),
        ("check days/*.csv days/day2.csv", "given twice"),
        ("fix days/*.csv -o days/day10.csv", "which is an input"),
    ],
)
def test_refused(line, cause, days, run):
    outcome = run(line)
    assert (outcome.code, cause in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize("given", ["in", "in/*/*/*.parquet", "in/year=2023 in/year=2024"])
def test_a_partitioned_folder_is_written_back_with_its_partitions(given, run):
    table = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60], "year": [2023] * 3 + [2024] * 3})
    table["site"] = ["a/b", "c", "c"] * 2
    table.to_parquet("in", partition_cols=["year", "site"])
    schema("iqr_bounds: 1.5")
    assert run(f"fix {given} --schema s.yaml -o out --plan p.json").code == 0
    assert run(f"apply p.json {given} -o again").code == 0
    for output in ("out", "again"):
        folders = [{f.parent.relative_to(p) for f in Path(p).rglob("*.*")} for p in ("in", output)]
        assert folders[0] == folders[1]
        pd.testing.assert_frame_equal(pd.read_parquet(output), pd.read_parquet("in").replace(60, 8))


def test_a_partition_column_that_the_fix_drops(run):
    pd.DataFrame({"a": [1, 2], "day": "mon"}).to_parquet("in", partition_cols=["day"])
    schema("not_constant: ")
    assert run("fix in --schema s.yaml -o out").code == 0
    assert pd.read_parquet("out").to_dict("list") == {"a": [1, 2]}
    assert run("fix in --schema s.yaml -o kept --keep day").code == 0
    assert [path.name for path in Path("kept").iterdir()] == ["day=mon"]
    assert run("fix in --schema s.yaml -o out.csv").code == 0
    assert text("out.csv") == "a\n1\n2\n"


@pytest.mark.parametrize(
    ("suffix", "spelt"), [("csv", "a\n{}\n"), ("jsonl", '{{"a": {}}}\n')], ids=["csv", "jsonl"]
)
def test_the_keys_of_folders_are_columns(suffix, spelt, fixed):
    folders = [
        "year=2023/zip=01067",
        "year=2024/zip=10115",
        "year=2025/zip=__HIVE_DEFAULT_PARTITION__",
    ]
    for at, folder in enumerate(folders):
        Path("in", folder).mkdir(parents=True)
        write(f"in/{folder}/part.{suffix}", spelt.format(at))
    assert fixed(f"in/**/*.{suffix}") == {
        "a": [0, 1, 2],
        "year": [2023, 2024, 2025],
        "zip": ["01067", "10115", None],
    }


@pytest.mark.parametrize(
    ("suffix", "spelt"),
    [("csv", "a,k\n1,{}\n"), ("jsonl", '{{"a": 1, "k": "{}"}}\n')],
    ids=["csv", "jsonl"],
)
def test_a_file_may_repeat_the_key_of_its_folder_but_not_contradict_it(suffix, spelt, fixed, run):
    for key in "xy":
        Path(f"k={key}").mkdir()
        write(f"k={key}/part.{suffix}", spelt.format(key))
    assert fixed(f"k=*/*.{suffix}") == {"a": [1, 1], "k": ["x", "y"]}
    write(f"k=y/part.{suffix}", spelt.format("z"))
    assert "differs from its folder's key" in run(f"check k=*/*.{suffix}").err


def test_a_key_that_a_whole_file_lacks_gets_a_note(run):
    write("1.jsonl", '{"a": 1, "age": 30}')
    write("2.jsonl", '{"a": 2}\n{"age": 31}\n')
    assert run("check *.jsonl").err == ""
    write("2.jsonl", '{"a": 2}\n')
    assert "2.jsonl: no object has age, read as gaps\n" in run("check *.jsonl").err
