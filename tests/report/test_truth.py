"""What the command's pages claim, against what pandas finds in the files."""

import pandas as pd
import pytest

from tests.report.pages import WARD_RULES, numbers, parse, text, ward_table, why
from tests.support import files

FEATURES = ["dose", "twin", "pulse", "unit", "sparse", "uneven", "age", "ward"]


@pytest.fixture
def command(run):
    """Runs a command on a table. Gives the page, and the files before and after by their ids."""
    files.schema(*WARD_RULES)
    ward_table(1200, 0).to_csv("train.csv", index=False)

    def call(line, code=0, data="train.csv"):
        roles = "" if "p.json" in line.split()[:4] else "--schema s.yaml --target y --exclude id"
        assert run(f"{line} {roles} --report r.html").code == code
        paths = [data, "out.csv"] if "out.csv" in line else [data]
        return parse(files.text("r.html")), *(pd.read_csv(p, index_col="id") for p in paths)

    return call


def changed_cells(before, after):
    old = before.loc[after.index, after.columns]
    old = old.apply(lambda c: c.map(lambda v: v if v == "?" or c.name != "pulse" else float(v)))
    counts = ((old != after) & ~(old.isna() & after.isna())).sum()
    return counts[counts > 0].to_dict()


def header(page):
    return text(page.find(".//h1")), text(page.find(".//p[@id='notes']"))


def funnel(page):
    """For each line, its rule or its name, and its cells."""
    rows = page.findall(".//table[@id='funnel']/tbody/tr")
    return {text(row[0]).split()[-1]: tuple(map(text, row[2:])) for row in rows}


def chips(page, key):
    return [text(chip) for chip in page.findall(f".//*[@id='{key}']//li")]


def by_name(page):
    return {card.find("h2/span").text: card for card in page.iter("article")}


def figures(page):
    """The numbers in the sentences of each card, rule by rule."""
    return {
        (name, reason.get("data-rule")): numbers(text(reason.find("p")))
        for name, card in by_name(page).items()
        for reason in card.findall("div")
    }


def expected_figures(raw, rows):
    """The same from pandas, where the rules after `labelled_rows` see only these rows."""
    found = {
        ("2 rows", "labelled_rows"): [raw["y"].isna().sum()],
        ("pulse", "no_placeholders"): [(raw["pulse"] == "?").sum()],
        ("unit", "not_constant"): [],
    }
    gaps = rows["sparse"].isna()
    found["sparse", "max_nan_share"] = [gaps.mean(), gaps.sum(), len(rows), 0.5]
    rates = rows["uneven"].isna().groupby(rows["y"]).mean()
    found["uneven", "nan_class_balance"] = [rates["died"], rates["lived"], 0.7, 1.3]
    for name in ("dose", "twin"):
        high = fence(rows[name])
        found[name, "iqr_bounds"] = [(rows[name] > high).sum(), (rows[name] > high).mean(), high]
    found["twin", "max_correlation"] = [rows["dose"].corr(rows["twin"]), 0.9]
    return {key: pytest.approx(values, rel=0.003) for key, values in found.items()}


def fence(values):
    low, high = values.quantile([0.25, 0.75])
    return high + 3 * (high - low)


def test_the_page_of_check(command):
    page, raw = command("check train.csv", 1)
    assert figures(page) == expected_figures(raw, raw)
    failed = [name for name in FEATURES if name in by_name(page)]
    assert header(page) == (
        f"Failed {len(failed)} columns failed a check; 1 check of the whole table failed.",
        "1,200 rows and 9 of 10 columns were checked. Nothing was changed. "
        "4 columns failed a rule that drops columns.",
    )
    assert sum("would drop the column" in why(card) for card in page.iter("article")) == 4
    n_numeric = len(raw[FEATURES].select_dtypes("number").columns)
    words = [name for name in FEATURES if raw[name].dtype != float]
    skipped = f"{len(words)} skipped"
    assert funnel(page) == {
        "no_placeholders": ("1", str(len(FEATURES)), ""),  # it reads the target too
        "labelled_rows": ("1", "0", ""),
        **dict.fromkeys(("not_constant", "max_nan_share", "nan_class_balance"), ("1", "7", "")),
        "iqr_bounds": ("2", str(n_numeric - 2), skipped),
        "max_correlation": ("1", str(n_numeric - 1), skipped),
    }
    assert chips(page, "skipped") == 2 * words
    assert chips(page, "passed") == [name for name in FEATURES if name not in failed]
    assert chips(page, "protected") == ["y target", "id excluded"]


def test_the_page_of_fix(command):
    page, raw, out = command("fix train.csv -o out.csv")
    assert figures(page) == expected_figures(raw, raw.loc[out.index])
    dropped, changed = raw.columns.difference(out.columns), changed_cells(raw, out)
    assert header(page) == (
        f"Fixed {len(dropped)} of 10 columns dropped; values changed in {len(changed)} kept "
        f"columns, and in 1 dropped later; {len(raw) - len(out)} of 1,200 rows dropped.",
        "The result is in out.csv.",
    )
    one, two = "\N{MINUS SIGN}1", "\N{MINUS SIGN}2"
    assert funnel(page) == {
        "In": (str(raw.shape[1] + 1), f"{len(raw):,}", ""),
        "no_placeholders": ("0", "0", "1 changed"),
        "labelled_rows": ("0", two, ""),
        **dict.fromkeys(("not_constant", "max_nan_share", "nan_class_balance"), (one, "0", "")),
        "iqr_bounds": ("0", "0", "2 changed (1 dropped later) 1 skipped"),
        "max_correlation": (one, "0", "1 skipped"),
        "Out": (str(out.shape[1] + 1), f"{len(out):,}", ""),
    }
    badges = {name: card.find("h2/span[2]").text for name, card in by_name(page).items()}
    assert badges == dict.fromkeys([*dropped, "2 rows"], "Dropped") | {
        "pulse": "Blanked",
        "dose": "Capped",
    }
    assert "dropped, and dose was kept" in why(by_name(page)["twin"])
    assert changed["pulse"] == out["pulse"].isna().sum()
    n_capped, _, high = figures(page)["dose", "iqr_bounds"]
    assert (changed["dose"], out["dose"].max()) == (n_capped, pytest.approx(high, abs=0.005))
    assert chips(page, "passed") == [name for name in out if name not in (*changed, "y")]


@pytest.mark.parametrize("options", ["", "--drop-rows", "--force"])
def test_the_page_of_apply(options, command):
    command("fix train.csv -o out.csv --plan=p.json")
    batch = ward_table(300, 1)
    if options == "--force":
        batch["age"] = batch["age"].mask(batch.index >= 60)
    batch.to_csv("batch.csv", index=False)
    page, raw, out = command(f"apply p.json batch.csv -o out.csv {options}", data="batch.csv")
    dropped, changed = [name for name in raw if name not in out], changed_cells(raw, out)
    n_watched = len(out.columns.drop("y"))
    lost = f"; {len(raw) - len(out)} rows dropped" if len(out) < len(raw) else ""
    assert header(page) == (
        "Failed 1 column failed a check." if options == "--force" else "Passed No check failed.",
        f"300 rows and {n_watched} of 10 columns were checked against the plan p.json. "
        f"The result is in out.csv: {sum(changed.values())} values changed in 2 columns; "
        f"{len(dropped)} columns dropped{lost}.",
    )
    assert (len(out) < len(raw)) == (options == "--drop-rows")
    assert chips(page, "changed") == [
        f"pulse {changed['pulse']} blanked or capped",
        f"dose {changed['dose']} blanked or capped",
    ]
    assert chips(page, "dropped") == dropped
    assert set(chips(page, "skipped")) == {"id", "y", *dropped}
    assert {*chips(page, "passed"), *by_name(page)} == {*out.columns.drop("y")}
    n_passed = len(chips(page, "passed"))
    assert funnel(page)["batch_column"] == ("0", str(n_passed), f"{10 - n_watched} skipped")
    if options == "--force":
        gaps = raw["age"].isna()
        assert figures(page)["age", "batch_missing"][:4] == [gaps.mean(), gaps.sum(), 300, 0]


def test_a_batch_that_is_held_back_was_not_changed(command, tmp_path):
    command("fix train.csv -o out.csv --plan=p.json")
    ward_table(300, 1).assign(age=None).to_csv("batch.csv", index=False)
    page, _ = command("apply p.json batch.csv -o new.csv", 1, "batch.csv")
    assert not (tmp_path / "new.csv").exists()
    assert header(page)[1].startswith("new.csv was not written: the batch fails the gate")
    assert header(page)[1].endswith("Nothing was changed.")
    assert page.find(".//*[@id='applied']") is None
