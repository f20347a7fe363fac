"""Each line to paste is pasted, and has to overrule its decision."""

import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from examples.quickstart import lab_table
from tests.report.pages import OBJECTIONS, card_of, cards, lines, parse, raw_table, shell_words
from tests.support import files
from tests.support.helpers import capping_schema

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


def pasted(code):
    return eval(code, {"prep": prep, "pd": pd})


def failures(table, schema):
    return {f.column for f in prep.audit(table, schema).findings if f.status == "failed"}


@pytest.mark.parametrize("column", ["site", "ferritin", "lactate", "glucose_mg", "weight_kg"])
def test_the_line_for_a_schema_of_frame_rules(lab, column):
    (line,) = lines(cards(lab)[column], "schema")
    table, given = lab_table(), {"exclude": ["patient_id"]} | pasted(f"dict({line})")
    result = prep.fix(table, capping_schema(target="outcome", **given))
    if column == "weight_kg":  # the one that is capped, and not dropped
        pd.testing.assert_series_equal(result.data[column], table[column])
    else:
        assert column in result.plan.kept
    assert "patient_id" in result.plan.protected


@pytest.mark.parametrize("name", OBJECTIONS)
def test_the_lines_for_each_rule(name):
    (options, column), table = OBJECTIONS[name], raw_table()
    check = getattr(prep, name)(**options)
    schema = prep.build_schema(check, target="y", exclude=["id"])
    card = card_of(prep.fix(table, schema).report, column)
    (line,) = lines(card, "rule")
    # The line stands by itself, even where no builder supplies the target and the exclusions.
    schemas = [pa.DataFrameSchema(checks=pasted(line))]
    change = {"exclude": [column]} if column else {"raise_warning": True}
    meant = getattr(prep, name)(**options, **change, target="y", protect=["id"])
    assert pasted(line).rule == meant.rule
    if column:
        (line,) = lines(card, "schema")
        given = {"exclude": ["id"]} | pasted(f"dict({line})")
        schemas.append(prep.build_schema(check, target="y", **given))
    for overruled in schemas:
        assert column not in failures(table, overruled)
        kept = prep.fix(table, overruled).data
        # Other columns' outliers may still cost rows, but the planted one has to stay.
        rows = kept.index.union([9]) if name == "std_bounds" else table.index
        pd.testing.assert_series_equal(kept[column or "id"], table.loc[rows, column or "id"])


GAPPY = pd.DataFrame({"a": [1, None, None], "b": [1, None, None], "c": [1, 2, 3]})


@pytest.mark.parametrize(
    ("options", "left"),
    [({"columns": ["a", "b"]}, {"b"}), ({"columns": ["a"]}, set()), ({"exclude": ["b"]}, set())],
)
def test_a_rule_that_names_columns(options, left):
    card = cards(prep.audit(GAPPY, prep.build_schema(prep.max_nan_share(**options))))["a"]
    assert failures(GAPPY, prep.build_schema(pasted(*lines(card, "rule")))) == left
    assert bool(lines(card, "schema")) == ("exclude" in options)


def test_a_check_in_a_column():
    def schema(check):
        return pa.DataFrameSchema({"a": pa.Column(checks=check, nullable=True)})

    card = cards(prep.fix(GAPPY, schema(prep.max_nan_share(0.5))).report)["a"]
    assert lines(card, "schema") == []
    assert "a" in prep.fix(GAPPY, schema(pasted(*lines(card, "rule")))).data


def test_placeholders_in_the_target():
    table = pd.DataFrame({"a": [1, 2, 3], "y": ["?", "ill", "well"]})
    card = cards(prep.fix(table, prep.build_schema(prep.no_placeholders(), target="y")).report)["y"]
    assert lines(card, "schema") == []
    assert failures(table, prep.build_schema(pasted(*lines(card, "rule")))) == set()


@pytest.mark.parametrize(
    "label",
    [7, 2.5, float("nan"), ("lab", 1), 'it\'s "x"\\\n', "two  spaces", pd.Timestamp("2020-01-01")],
    ids=repr,
)
def test_any_label(label):
    table = pd.DataFrame([[7, 1], [7, 2]], columns=pd.Index([label, "b"], tupleize_cols=False))
    (card,) = cards(prep.audit(table, prep.build_schema(prep.not_constant()))).values()
    (for_schema,), (for_rule,) = lines(card, "schema"), lines(card, "rule")
    assert not failures(table, pasted(f"prep.build_schema(prep.not_constant(), {for_schema})"))
    assert not failures(table, prep.build_schema(pasted(for_rule)))


def test_long_lists_are_not_repeated():
    ids = [f"identifier_{at}" for at in range(40)]
    table = GAPPY.assign(**dict.fromkeys(ids, 0))
    card = cards(prep.audit(table, prep.build_schema(prep.max_nan_share(), keep=ids)))["a"]
    assert lines(card, "schema") == lines(card, "rule") == ["'a'"]


def command_lines(kind):
    return lines(parse(files.text("r.html")), kind)


@pytest.mark.parametrize(
    "name",
    ["Age", "two  words", "it's $(echo x) `y` *", "a,b", "--json", "größe", "two\nlines'!\\\x1b"],
    ids=repr,
)
def test_the_commands_line_keeps_a_column_of_any_name(name, run):
    pd.DataFrame({name: "same", "a": ["x", "y", "z"]}).to_parquet("in.parquet")
    line = "fix in.parquet -o out.parquet --report r.html"
    run(line)
    (copied,) = command_lines("schema")
    assert copied.startswith("--keep ")
    assert copied.isprintable()
    assert command_lines("rule") == []
    assert list(pd.read_parquet("out.parquet")) == ["a"]
    assert run(line, *shell_words(copied)).code == 0
    assert list(pd.read_parquet("out.parquet")) == [name, "a"]


@pytest.mark.parametrize("name", OBJECTIONS)
def test_the_commands_lines_for_each_rule(name, run):
    options, column = OBJECTIONS[name]
    raw_table().to_parquet("in.parquet")
    settings = ", ".join(f"{key}: {value}" for key, value in options.items())
    line = "check in.parquet --schema s.yaml --target y --exclude id --json"

    def fails(more_settings="", *words):
        files.schema(f"{name}: {{{', '.join(filter(None, [settings, more_settings]))}}}")
        findings = run(line, *words).json["findings"]
        return any(f["column"] == column and f["status"] == "failed" for f in findings)

    assert fails("", "--report", "r.html")
    names = [column] if column else ["row", "rows"]
    card = next(
        card
        for card in parse(files.text("r.html")).iter("article")
        if card.find("h2/span").text.split()[-1] in names
    )
    assert "prep." not in files.text("r.html")
    assert not fails(*lines(card, "rule"))
    if column:
        assert not fails("", *shell_words(*lines(card, "schema")))
