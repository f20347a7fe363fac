"""Files as people save them give the clean file's result, or a message with the option."""

import bz2
import datetime
import gzip
import lzma
import zipfile

import openpyxl
import pyarrow as pa
import pytest

from tests.support.files import write

CELLS = [
    ["name", "dose", "n"],
    ["Zoë", "1.5", "1"],
    ["b", "2.5", "2"],
    ["c", "", "3"],
    ["d", "3.5", "4"],
    ["e", "4.5", "5"],
    ["f", "1200.5", "6"],
]
# Q1 is 2.5 and Q3 is 4.5, so the upper fence is 7.5.
FIXED = {
    "name": ["Zoë", "b", "c", "d", "e", "f"],
    "dose": [1.5, 2.5, None, 3.5, 4.5, 7.5],
    "n": [1, 2, 3, 4, 5, 6],
}


def spelt(delimiter=",", cell="{}", end="\n"):
    return "".join(delimiter.join(map(cell.format, row)) + end for row in CELLS)


CLEAN = spelt()
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = spelt(";").replace(".", ",")


SAME = {
    "clean": CLEAN,
    "semicolons": spelt(";"),
    "tabs": spelt("\t"),
    "bars": spelt("|"),
    "decimal commas": GERMAN,
    "grouped thousands": GERMAN.replace("1200", "1.200"),
    "thousands with spaces": GERMAN.replace("1200", "1\u202f200"),
    "thousands with plain spaces": GERMAN.replace("1200", "1 200"),
    "quoted thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": spelt(end="\r\n"),
    "CR": spelt(end="\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3),
    "spaces after commas": spelt(", "),
    "spaces before quotes": spelt(", ", '"{}"'),
    "empty rows": "\n" + CLEAN.replace("c,", "\n,,\n  \nc,") + ",,\n\n",
    "title": "Ward 3\n\n" + CLEAN,
    "padded title": "Ward 3,,\n,,\n" + CLEAN,
    "line for Excel": "sep=;\n" + GERMAN,
    "trailing delimiter": spelt(end=",\n"),
    "exponents": CLEAN.replace("1200.5", "1.2005E+03"),
    **{f"gap as {word}": CLEAN.replace(",,", f",{word},") for word in ("NA", "nan", "?", "#N/A")},
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_same_as_the_clean_file(content, fixed):
    write("in.csv", content)
    assert fixed("in.csv") == FIXED


IN_DOUBT = {
    "Windows text": (CLEAN.encode("cp1252"), "line 2", "--encoding cp1252"),
    "no header": (BODY, "the number 1.5", "--names name,dose,n"),
    "other names": ("a,b,c\n" + BODY, "'b' above", "--header-rows 1", "--names", "name,dose,n"),
    "export details": ("Exported,today\n" + CLEAN, "line 2 has 3 cells", "--skip-rows 1"),
    "group names": ("Who,What,\n" + CLEAN, "'dose' above", "--skip-rows 1"),
    "units": (f"{HEADER}\n,mg,-\n{BODY}", "'mg' above", "--header-rows 2"),
    "totals": (CLEAN + "Total,1212.5,21\n\n", "'Total'", "--skip-footer 1"),
    "footer": (CLEAN + "6 rows\n", "line 8 has 1 cell", "--skip-footer 1"),
    "word for a gap": (CLEAN.replace(",,", ",refused,"), "'refused' in row 3", "--missing refused"),
}


@pytest.mark.parametrize("case", IN_DOUBT.values(), ids=IN_DOUBT)
def test_doubt_names_its_cause_and_the_option_that_settles_it(case, run, fixed):
    content, cause, remedy, *given = case
    write("in.csv", content)
    outcome = run("check in.csv", *given)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
    assert remedy.split()[0] in outcome.err
    assert fixed("in.csv", *remedy.split(), *given) == FIXED


@pytest.mark.parametrize(
    ("content", "point", "comma"),
    [
        ("a;b\n1.234;x\n2.500;y\n", [1.234, 2.5], [1234, 2500]),
        ('a,b\n"1,234",x\n"2,500",y\n', [1234, 2500], [1.234, 2.5]),
        ("a;b\n1.234;0,5\n2.500;1\n", [1.234, 2.5], [1234, 2500]),
        ("a;b\n1.234;0.5\n2.500;1\n", [1.234, 2.5], [1234, 2500]),
        ("a;b\n1.5;x\n2,5;y\n", ["1.5", "2,5"], ["1.5", "2,5"]),
    ],
)
def test_two_readings_of_a_number(content, point, comma, run, fixed):
    write("in.csv", content)
    outcome = run("check in.csv")
    assert outcome.code == 2
    assert "in row 1" in outcome.err
    assert "--decimal" in outcome.err
    assert fixed("in.csv", "--decimal", ".")["a"] == point
    assert fixed("in.csv", "--decimal", ",")["a"] == comma


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("a,b\n1.234,x\n2.500,y\n", [1.234, 2.5]),
        ("a;b\n1.5;2,5\n2.5;3,5\n", [1.5, 2.5]),
        ("a;b\n1.234;x\n2,5;y\n", [1234.0, 2.5]),
        ('a,b\n"1,234,567",x\n"2,500",y\n', [1234567, 2500]),
        ("a;b\n1\u00a0234;x\n950;y\n", [1234, 950]),
        ("a,b\n1e17,x\n100000000000000000.0,y\n", [1e17, 1e17]),
        ("a,b\n00123,x\n456,y\n", ["00123", "456"]),
        ("a,b\n+4930123456,x\n+4930123457,y\n", ["+4930123456", "+4930123457"]),
        ("a,b\n+1,x\n\u22122,y\n", [1, -2]),
        ("a,b\n0x10,x\n0x11,y\n", ["0x10", "0x11"]),
        ("a,b\n9007199254740993,x\n,y\n", [9007199254740993, None]),
        ("a,b\n123456789012345678901,x\n1,y\n", ["123456789012345678901", "1"]),
        ("a,b\nNA,1\nDE,2\n", ["NA", "DE"]),
        ("a,b\nTRUE,1\nNA,2\nfalse,3\n", [True, None, False]),
        ('a,b\n"x, ""y""\nz",1\n5" nail,2\n', ['x, "y"\nz', '5" nail']),
        ('b, a\n1, "Lee, Al"\n2, Ann\n', ["Lee, Al", "Ann"]),
        ("a\n1\n\n2\n\n", [1, None, 2]),
    ],
)
def test_values(content, values, fixed):
    write("in.csv", content)
    assert repr(fixed("in.csv")["a"]) == repr(values)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ('a,b\n1,"x\n2,y\n3,z\n', "line 2 has a quote"),
        ('a,b\n1,"x\n2,"y\n3,z\n', "line 2 has a quote"),
        ('a,b\n1,x\n2,"Big" Joe\n', "line 3 has a quote"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "line 4 has 2 cells"),
        ("a,b\n" + "".join(f"{n},x\n<0.1,y\n" for n in range(12)), "'<0.1' in row 2"),
        ("tags\na|b\nc|d\ne|f\n", "--delimiter"),
        ("a,b,a\n1,2,3\n", "several columns are named a"),
        ("red,x\nblue,y\nred,z\n", "--no-header"),
        ("w, kg;h, cm\n1,5;2,5\n3,5;4,5\n", "--delimiter"),
    ],
)
def test_refused(content, cause, run):
    write("in.csv", content)
    outcome = run("check in.csv")
    assert outcome.code == 2
    assert cause in outcome.err


def test_options_for_odd_files(fixed):
    write("in.tsv", 'a\tb\n"Big" Joe\t1\n"x\t2\n')
    assert fixed("in.tsv", "--quote", "none")["a"] == ['"Big" Joe', '"x']
    write("in.csv", "id,2019\n1,V57\n2,250\n3,251\n4,252\n")
    assert fixed("in.csv", "--header-rows", 1, "--text", 2019)["2019"][:2] == ["V57", "250"]
    write("in.csv", "a,b\n1,-999\n,\n2,7\n")
    assert fixed("in.csv", "--keep-empty-rows", "--missing=-999")["b"] == [None, None, 7]
    write("in.txt", "1 x\n2 y\n")
    assert list(fixed("in.txt", "--no-header", "--delimiter", "space")) == ["column_1", "column_2"]


def test_what_was_left_out_is_mentioned(run):
    write("in.csv", "Ward 3\n" + CLEAN.replace(",,", ",?,") + ",,\n")
    title, empty, gaps = run("check in.csv --json").json["notes"]
    assert ("line 2" in title, "1 row of empty" in empty, "'?' in 1 column" in gaps) == (True,) * 3


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compressed(module, run, fixed):
    name = "in.CSV" + {gzip: ".gz", bz2: ".bz2", lzma: ".xz"}[module]
    packed = module.compress(GERMAN.encode())
    write(name, packed)
    assert fixed(name) == FIXED
    write(name, packed[:-12])
    assert run("check", name).code == 2


def test_zstandard_and_zip(fixed):
    write("in.csv.zst", pa.compress(CLEAN.encode(), "zstd", asbytes=True))
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.writestr("any.csv", CLEAN)
    assert fixed("in.csv.zst") == fixed("in.zip") == FIXED


def test_workbook(run, fixed):
    book = openpyxl.Workbook()
    more = {"code": ["00123"] * 6, "day": [datetime.date(2024, 2, 1)] * 6}
    table = {**FIXED, "dose": [*FIXED["dose"][:-1], 1200.5], **more}
    for row in [[], ["Ward 3"], [], list(table), *zip(*table.values(), strict=True)]:
        book.active.append(row)
    book.create_sheet("empty")
    book.save("in.xlsx")
    expected = {**FIXED, **more, "day": ["2024-02-01"] * 6}
    assert repr(fixed("in.xlsx")) == repr(expected)

    book.create_sheet("notes").append(["draft"])
    book.save("in.xlsx")
    assert "(Sheet, notes); choose one with --sheet" in run("check in.xlsx").err
    assert "no sheet 'sheet' (did you mean 'Sheet'?)" in run("check in.xlsx --sheet sheet").err
    assert fixed("in.xlsx", "--sheet", "Sheet", "--skip-rows", 3) == expected


def test_a_workbook_with_numbers_typed_as_text(run, fixed):
    book = openpyxl.Workbook()
    for row in [["a", "b"], ["1,5", 1.234], ["2,5", 2.345]]:
        book.active.append(row)
    book.save("in.xlsx")
    assert "a has '1,5' in row 1; if they are numbers, see --decimal" in run("check in.xlsx").err
    assert fixed("in.xlsx") == {"a": ["1,5", "2,5"], "b": [1.234, 2.345]}
    assert fixed("in.xlsx", "--decimal", ",") == {"a": [1.5, 2.5], "b": [1.234, 2.345]}


@pytest.mark.parametrize("name", ["in.xlsx", "in.parquet", "in.csv.gz", "in.csv.zst", "in.zip"])
def test_a_file_that_is_not_what_its_name_says(name, run):
    write(name, CLEAN)
    outcome = run("check", name)
    assert outcome.code == 2
    assert f"cannot read {name}" in outcome.err
