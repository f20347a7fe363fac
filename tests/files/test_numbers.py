"""Text that is not plainly a number stays text, and each column is read on its own."""

from pathlib import Path

import pandas as pd
import pytest

from prepchecks.files.expected import Expected
from prepchecks.files.opening import open_source
from prepchecks.files.options import ReadOptions
from tests.support.files import rows, schema, text, write


def table(delimiter=",", **columns):
    lines = [columns, *zip(*columns.values(), strict=True)]
    quoted = ([f'"{cell}"' if delimiter in cell else cell for cell in line] for line in lines)
    write("in.csv", "".join(delimiter.join(line) + "\n" for line in quoted))


@pytest.mark.parametrize(
    "other", [["1,2", "3", "2,4"], ["192.168.100.200", "192.168.100.201", "10.100.100.100"]]
)
def test_a_neighbour_does_not_turn_a_point_into_thousands(other, fixed):
    table(dose=["2.911", "3.120", "2.345"], other=other)
    assert fixed("in.csv") == {"dose": [2.911, 3.12, 2.345], "other": other}


def test_nor_does_it_in_a_batch(run):
    table(dose=["2.1", "2.5", "2.9", "2.2", "2.6", "90"], picks=["a", "1,2", "b", "c", "1,3", "d"])
    schema("iqr_bounds: 1.5")
    assert run("fix in.csv --schema s.yaml -o out.csv --plan p.json").code == 0
    write("batch.csv", 'dose,picks,new\n2.345,"1,2","1,2"\n')
    assert run("apply p.json batch.csv -o out.csv --force").code == 0
    assert rows("out.csv")[1][:2] == ["2.345", "1,2"]
    write("batch.csv", 'dose,picks\n2.345,a\n"2,5",b\n')
    outcome = run("apply p.json batch.csv -o out.csv")
    assert (outcome.code, "dose has '2,5' in row 2" in outcome.err) == (1, True)


NOT_NUMBERS = {
    "rounded id": [*(str(10**17 + n) for n in range(1, 40)), "1.00000E+17"],
    "ids with a point": [f"{10**17 + n}.0" for n in range(9)],
    "beyond floats": ["1e1000", "2e5", "3e7"],
    "telephones": [*(f"61{n} 748 992" for n in range(9)), "934 896 602"],
    "tax numbers": ["51 824 753 556", "8 824 753 556"],
    "dates": [*(f"202401{day:02}" for day in range(1, 29)), "20231231"],
    "dates with the year last": ["31122023", "15012024", "28022024"],
    "months": [*(f"2024{month:02}" for month in range(1, 13)), "202312"],
    "addresses": [*(f"192.168.100.20{n}" for n in range(9)), "10.100.100.100"],
    "lists": ["101,102,103", "101", "104,105"],
}


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("cells", NOT_NUMBERS.values(), ids=NOT_NUMBERS)
def test_digits_that_are_no_quantity_stay_text(cells, delimiter, run, fixed):
    table(delimiter, a=cells, n=["1"] * len(cells))
    assert fixed("in.csv")["a"] == cells
    outcome = run("fix in.csv --schema s.yaml -o out.csv")
    assert "not all cells are plainly numbers: a has" in outcome.err
    assert text("out.csv") == text("in.csv")


def test_a_schema_or_an_option_says_that_they_are_numbers(run, fixed):
    table(a=["1,5", "2,5"], b=["1 200", "950"])
    assert fixed("in.csv", "--decimal", ",") == {"a": [1.5, 2.5], "b": ["1 200", "950"]}
    schema(columns="{a: {dtype: float64}, b: {dtype: int64}}")
    assert run("fix in.csv --schema s.yaml -o typed.parquet").code == 0
    assert fixed("typed.parquet") == {"a": [1.5, 2.5], "b": [1200, 950]}


def test_a_cap_is_spelt_with_the_mark_of_its_column(run):
    cells = [f"{n}.5" for n in (1, 2, 3, 4, 60)]
    table(";", a=cells, b=[cell.replace(".", ",") for cell in cells])
    schema("iqr_bounds: 1.5")
    assert run("fix in.csv --schema s.yaml -o out.csv").code == 0
    assert text("out.csv").endswith("\n7.5;7,5\n")


def test_a_word_that_is_a_gap_only_among_numbers_gets_a_note(run):
    write("in.csv", "a,land,empty,ward\n1,NA,NA,x\nNA,DE,NA,y\n3,FR,NA,z\n")
    schema("max_nan_share: 0.9")
    assert "'NA' stays a word in land, empty; if it" in run("check in.csv --schema s.yaml").err
    outcome = run("check in.csv --schema s.yaml --missing NA")
    assert (outcome.code, outcome.err) == (1, "")


@pytest.mark.parametrize(
    ("usual", "last", "read"),
    [("x", "y", "y"), ("x", " y ", "y"), ("x", "-", None), ("x", "7", "7"), ("NA", "7", 7)],
)
def test_the_last_cell_of_a_long_column_of_categories(usual, last, read, run):
    write("in.csv", "a,n\n" + f"{usual},1\n" * 20_000 + f"{last},2\n")
    source = open_source([Path("in.csv")], ReadOptions(missing=("-",)), print)
    found = source.load([Expected("a"), Expected("n")])["a"].iloc[-1]
    assert (None if pd.isna(found) else found) == read
