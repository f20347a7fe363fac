"""Uneven rows, blank names, line ends, and the layout of a sheet."""

import datetime

import openpyxl
import pandas as pd
import pytest

from tests.support.files import schema, text, write


@pytest.mark.parametrize("delimiter", ",;\t")
def test_rows_that_end_in_a_separator_that_the_header_lacks(delimiter, fixed):
    write("in.csv", "a,b\n1,x,\n2,,\n\n3,z,\n".replace(",", delimiter))
    assert fixed("in.csv") == {"a": [1, 2, 3], "b": ["x", None, "z"]}


@pytest.mark.parametrize(
    "content",
    [
        "a,b,c\n1,1.5\n2,2.5,x\n3,3.5\n4,4.5\n",
        "a;b;c\r\n1;1,5\r\n2;2,5;x\r\n3;3,5\r\n4;4,5",
        "a,b,c,\n1,1.5,\n2,2.5,x\n3,3.5,\n4,4.5,\n",
    ],
)
def test_rows_that_leave_out_their_empty_last_cell(content, run, fixed):
    write("in.csv", content)
    expected = {"a": [1, 2, 3, 4], "b": [1.5, 2.5, 3.5, 4.5], "c": [None, "x", None, None]}
    assert fixed("in.csv") == expected
    assert "short rows with gaps" in run("check in.csv").err


UNEVEN = {
    "cut off": ("a,b,c\n1,2,3\n4,5,6\n7,8", "line 4 has 2 cells"),
    "broken in two": ("a,b,c,d,e\n1,2,x\ny,4,5\n1,2,z,4,5\n", "line 2 has 3 cells"),
    "two lines of footer": ("a,b\n1,2\n3,4\nSource\nDraft\n", "line 4 has 1 cell"),
    "comma in a cell": ("a,b,c\n1,x,\n2,Lee, Al,\n3,y,\n", "line 3 has 4 cells"),
    "comma in a name": ("a,b, kg,c\n1,2,3\n4,5,6\n", "line 2 has 3 cells"),
    "row names": ("a,b\nr1,1,2\nr2,3,4\n", "line 2 has 3 cells"),
}


@pytest.mark.parametrize(("content", "cause"), UNEVEN.values(), ids=UNEVEN)
def test_rows_whose_cells_may_have_slipped_are_refused(content, cause, run):
    write("in.csv", content)
    outcome = run("check in.csv")
    assert (outcome.code, cause in outcome.err) == (2, True), outcome.err


def test_an_option_pads_any_rows(fixed):
    write("in.csv", "a,b\n1\n2,x\n3,y,z\n")
    expected = {"a": [1, 2, 3], "b": [None, "x", "y"], "column_3": [None, None, "z"]}
    assert fixed("in.csv", "--pad-rows") == expected


@pytest.mark.parametrize("options", [[], ["--header-rows", 1]])
def test_blank_names(options, run, fixed):
    write("in.csv", "a,,c, \n1,2,3,x\n4,5,6,y\n")
    expected = {"a": [1, 4], "column_2": [2, 5], "c": [3, 6], "column_4": ["x", "y"]}
    assert fixed("in.csv", *options) == expected
    assert "blank there: column_2, column_4" in run("check in.csv", *options).err


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_row_over_the_limit(quote, run):
    write("in.csv", f"a,b\n1,x\n2,{quote}{'y' * 20_000_000}{quote}\n3,z\n")
    assert "line 3 is over the limit of 8 MB" in run("check in.csv").err


@pytest.mark.parametrize("end", ["\r\n", "\n", "\r"])
@pytest.mark.parametrize("inside", ["\r\n", "\n"])
def test_the_line_end_is_not_taken_from_inside_a_name(end, inside, run):
    write("in.csv", f'"dose{inside}in mg",n{end}1,2{end}3,4{end}')
    schema("max_nan_share: 1")
    assert run("fix in.csv --schema s.yaml -o out.csv").code == 0
    assert text("out.csv") == text("in.csv")


def sheet(lines, *merged):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("in.xlsx")


def test_a_merged_cell_gives_its_value_to_each_place(fixed):
    lines = [[None, "north", "a", "b"], *([None, None, "c", "d"] for _ in range(4))]
    sheet([[], [None, "Wards"], [None, "ward", "p", "q"], *lines], "B2:D2", "B4:B8", "C8:D8")
    assert fixed("in.xlsx") == {"ward": ["north"] * 5, "p": [*"acccc"], "q": [*"bdddc"]}


def test_cells_that_are_merged_only_to_widen_a_column(fixed):
    sheet([["a", None, "b"], [1, None, 2]], "A1:B1", "A2:B2")
    assert fixed("in.xlsx") == {"a": [1], "b": [2]}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("microsecond", [0, 250_000])
def test_times_of_which_one_is_midnight(order, microsecond, run):
    times = [datetime.datetime(2024, 2, 1), datetime.datetime(2024, 2, 2, 9, 30, 0, microsecond)]
    sheet([["at", "n"], *([time, 1] for time in times[::order])])
    schema(columns="{at: {dtype: 'datetime64[ns]', coerce: true}}")
    assert run("check in.xlsx --schema s.yaml").code == 0
    assert run("fix in.xlsx --schema s.yaml -o out.parquet").code == 0
    assert pd.read_parquet("out.parquet")["at"].tolist() == times[::order]
