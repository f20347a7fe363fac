"""Generated tables of awkward columns come back with their values, whatever stands beside them."""

import csv
import datetime
import random
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.files import rows, schema

NEW_YEAR = datetime.datetime(2024, 1, 1)
# Each makes one cell from a generator of random numbers and the number of the row.
CELLS = {
    "count": lambda r, _: r.randint(-50, 5000),
    "long": lambda r, _: r.randint(2**60, 2**61),
    "real": lambda r, _: round(r.uniform(-9, 9), 9),
    "thousandths": lambda r, _: r.randrange(1001, 9999, 2) / 1000,
    "extreme": lambda r, _: float(f"{r.randint(11, 99)}e{r.choice([-300, -9, 30, 300])}"),
    "money": lambda r, _: Decimal(r.randint(0, 10**6)).scaleb(-2),
    "flag": lambda r, _: r.random() < 0.5,
    "day": lambda r, _: NEW_YEAR.date() + datetime.timedelta(r.randint(0, 400)),
    "moment": lambda r, n: NEW_YEAR + datetime.timedelta(r.randint(0, 9), n % 2 * 3601),
    "until": lambda r, _: r.choice([NEW_YEAR, NEW_YEAR.replace(9999)]) + datetime.timedelta(0, 1),
    "zip": lambda r, _: f"{r.randint(0, 999):05}",
    "phone": lambda r, _: " ".join(str(r.randint(100, 999)) for _ in range(3)),
    "address": lambda r, _: ".".join(str(r.randint(100, 255)) for _ in range(4)),
    "picks": lambda r, _: ",".join(map(str, r.sample(range(1, 9), 3))),
    "compact": lambda r, _: f"{r.randint(1990, 2030)}12{r.randint(10, 31)}",
    "rounded": lambda r, n: str(10**17 + r.randrange(1, 999, 2)) if n else "1.00000E+17",
    "country": lambda r, _: r.choice(["NA", "DE", "null", "nan", "None"]),
    "prose": lambda r, _: r.choice(['5" nail', "a, b; c", "two\nlines", "x\ty|z", "Zoë", "'é'"]),
}
TEXT = {"csv": (",", "."), "semicolons": (";", ","), "tabs": ("\t", ".")}
FORMS = [*TEXT, "xlsx", "parquet", "folder"]
CASES = 12


def generate(seed):
    """A table with an id, a partition key, and a few awkward columns that may have gaps."""
    r = random.Random(seed)
    n_rows = r.randint(3, 12)
    keys = sorted(r.choice(["00123", "00456", "a b/c"]) for _ in range(n_rows))
    table = {"id": list(range(n_rows)), "key": keys}
    for name in r.sample(list(CELLS), 5):
        gaps = r.choice([0, 0.3])
        table[name] = [
            None if n > 1 and r.random() < gaps else CELLS[name](r, n) for n in range(n_rows)
        ]
    return table


def spelt(cell, mark):
    return str(cell).replace(".", mark) if isinstance(cell, float | Decimal) else cell


def save(table, form, stem):
    lines = [list(table), *zip(*table.values(), strict=True)]
    if form in TEXT:
        delimiter, mark = TEXT[form]
        with open(f"{stem}.csv", "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=delimiter)
            writer.writerows([spelt(cell, mark) for cell in line] for line in lines)
        return f"{stem}.csv"
    if form == "xlsx":
        book = openpyxl.Workbook()
        for line in lines:  # a sheet holds 15 digits, so people type longer ids as text
            book.active.append([str(c) if type(c) is int and c > 10**15 else c for c in line])
        book.save(f"{stem}.xlsx")
        return f"{stem}.xlsx"
    int96 = {"use_deprecated_int96_timestamps": len(lines) % 2 == 0}
    if form == "parquet":
        pq.write_table(pa.table(table), f"{stem}.parquet", **int96)
        return f"{stem}.parquet"
    pq.write_to_dataset(pa.table(table), stem, ["key"], preserve_order=True, **int96)
    return stem


def in_a_form_without_types(cell):
    """Text has no dates or decimals: they come back as their text, and as floats."""
    if isinstance(cell, datetime.date):
        return str(cell)
    return float(cell) if isinstance(cell, Decimal) else cell


@dataclass
class Trip:
    source: str
    values: dict | None


@pytest.fixture
def trip(run):
    """Save a table and fix it with nothing to repair. A refusal has to name its cause."""
    schema("max_nan_share: 1")

    def call(table, form, stem):
        source = save(table, form, stem)
        outcome = run("fix --schema s.yaml -o out.parquet", source)
        if outcome.code == 0:
            return Trip(source, pq.read_table("out.parquet").to_pydict())
        assert outcome.code == 2
        assert form in ("semicolons", "tabs"), outcome.err
        assert "thousandths has" in outcome.err, outcome.err
        assert "--decimal" in outcome.err
        return Trip(source, None)

    return call


@pytest.mark.parametrize("form", FORMS)
def test_values_come_back_or_the_file_is_refused_with_the_cause(form, trip, run):
    read = 0
    for seed in range(CASES):
        table = generate(f"{form} {seed}")
        back = trip(table, form, f"in{seed}")
        if back.values is None:
            continue
        read += 1
        if form not in ("parquet", "folder"):
            table = {name: [*map(in_a_form_without_types, cells)] for name, cells in table.items()}
        assert back.values == table, seed
        if form in TEXT:
            assert run("fix --schema s.yaml -o out.csv", back.source).code == 0
            assert Path("out.csv").read_bytes() == Path(back.source).read_bytes(), rows("out.csv")
    assert read > CASES / 2


@pytest.mark.parametrize("form", FORMS)
def test_one_column_more_or_less_changes_no_other(form, trip):
    compared = 0
    for seed in range(CASES):
        table = generate(f"neighbours {form} {seed}")
        # The hardest neighbours look like numbers with the other decimal mark.
        cell = ["1,2", "1.5", "1.234.567", "1,234.5"][seed % 4]
        more = {**table, "extra": [cell] * len(table["id"])}
        less = dict(list(table.items())[:-1])
        whole, *others = (
            trip(one, form, f"in{seed}-{at}").values for at, one in enumerate([table, more, less])
        )
        for other in filter(None, others if whole else []):
            compared += 1
            for name in whole.keys() & other.keys():
                assert other[name] == whole[name], (seed, name)
    assert compared > CASES
