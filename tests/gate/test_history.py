"""Learning a history, merging and storing it, and setting the gate's options."""

import json
import pickle

import pandas as pd
import pytest

import prepchecks as prep
from tests.gate.feeds import day, days, found, in_share
from tests.support.engines import ENGINES

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


def stored(gate):
    return json.loads(json.loads(gate.to_json())["checks"][0]["reference"])["history"]


@pytest.fixture(scope="module")
def table():
    return pd.concat(days(14), ignore_index=True)


@pytest.mark.parametrize("by", ["placed:day", "placed:D", ("placed", "day")])
def test_a_table_with_by_equals_the_list_of_its_batches(table, by):
    assert stored(prep.batch_schema(table, by)) == stored(prep.batch_schema(days(14)))


def test_fix_stores_the_same(table):
    plan = prep.fix(table, prep.build_schema(), by="placed:day").plan
    assert stored(plan.batch_schema()) == stored(prep.batch_schema(days(14)))


def test_by_can_be_any_column_even_an_excluded_one(table):
    named = table.assign(file=table["placed"].dt.strftime("%a %d"))
    plan = prep.fix(named, prep.build_schema(exclude="file"), by="file").plan
    assert stored(plan.batch_schema()) == stored(prep.batch_schema(days(14)))


def test_a_batch_may_lack_the_column_that_only_named_the_batches(table):
    gate = prep.batch_schema(table.assign(file=table["placed"].dt.strftime("%a %d")), by="file")
    assert found(day(14), gate) == set()
    assert found(day(14), prep.batch_schema([prep.batch_schema(days(4)), gate])) == set()
    by_time = prep.batch_schema(table, by="placed:day")
    assert found(day(14).drop(columns="placed"), by_time) == {("batch_column", "placed")}


def test_a_day_ends_at_local_midnight(table):
    zoned = table.assign(placed=table["placed"].dt.tz_localize("Asia/Tokyo"))
    batches = stored(prep.batch_schema(zoned, "placed:day"))["batches"]
    assert [batch[1] for batch in batches] == [len(batch) for batch in days(14)]


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_every_engine_learns_and_judges_alike(table, engine):
    convert = ENGINES[engine]
    assert stored(prep.batch_schema(convert(table))) == stored(prep.batch_schema(table))
    gate = prep.batch_schema(convert(table), "placed:day")
    assert stored(gate) == stored(prep.batch_schema(days(14)))
    assert found(convert(day(14)), gate) == set()
    assert found(convert(day(13)), gate) == {("batch_seen", None)}


def test_a_batch_too_long_to_sketch_is_still_searched_for_repeated_rows():
    *past, today = (day(number, 40_000)[["price", "weight", "age"]] for number in range(5))
    gate = prep.batch_schema(past)
    assert found(today, gate) == set()
    assert found(pd.concat([today, today]), gate) == {("batch_repeats", None)}
    assert found(past[0], gate) == {("batch_seen", None)}


def test_merging_and_refreshing_equal_learning_at_once():
    past = days(14)
    first, expected = prep.batch_schema(past[:8]), stored(prep.batch_schema(past))
    assert stored(prep.batch_schema([first, *past[8:]])) == expected
    assert stored(prep.batch_schema([first, prep.batch_schema(past[8:])])) == expected


def test_a_refreshed_gate_keeps_its_settings_and_forgets_its_oldest_batches():
    gate = prep.batch_schema(days(60, 40), exclude="ticket", skip="age:commonest")
    gate = prep.batch_schema([gate, day(60, 40)])
    assert stored(gate) == stored(prep.batch_schema(days(61, 40)[1:], exclude="ticket"))
    assert ("batch_commonest", "age") not in found(day(61, 40).assign(age=50), gate)


def test_a_column_that_past_batches_lacked_may_be_absent():
    past = days(8)
    past[3] = past[3].drop(columns="age")
    batch = day(8).drop(columns=["age", "price"])
    assert found(batch, prep.batch_schema(past)) == {("batch_column", "price")}


def test_a_stray_column_in_one_batch_does_not_fail_the_next():
    gate = prep.batch_schema([prep.batch_schema(days(8)), day(8).assign(debug=1)])
    assert found(day(9), gate) == set()
    gate = prep.batch_schema([gate, *(day(number).assign(debug=1) for number in (9, 10, 11))])
    assert found(day(12), gate) == {("batch_column", "debug")}


def test_a_new_margin_leaves_the_others():
    gate = prep.batch_schema(days(14), margin={"price:missing": 0.01})
    slight = day(14).assign(price=lambda b: in_share(b["price"], 0.05, None))
    assert found(slight, prep.batch_schema([gate], margin={"age": 0.5})) == {
        ("batch_missing", "price")
    }


def test_merged_gates_keep_the_exclusions_and_settings_of_each():
    past = days(14)
    first = prep.batch_schema(past[:7], skip="age:commonest")
    second = prep.batch_schema(past[7:], exclude="shop", margin={"price:missing": 0.01})
    gate = prep.batch_schema([first, second])
    assert "North" not in gate.to_json()
    batch = day(14).assign(age=50, price=lambda b: in_share(b["price"], 0.05, None))
    failures = found(batch.drop(columns="shop"), gate)
    assert ("batch_missing", "price") in failures
    assert not failures & {("batch_column", "shop"), ("batch_commonest", "age")}


ONE_ROW = day(14).head(1).assign(price=31.4159, weight=27.1828)


@pytest.mark.parametrize(
    "learn",
    [
        lambda: prep.batch_schema([*days(14), ONE_ROW]),
        lambda: prep.batch_schema([prep.batch_schema(days(14)), ONE_ROW]),
        lambda: prep.batch_schema(pd.concat([*days(14), ONE_ROW]), "placed:day"),
        lambda: prep.batch_schema(pd.concat([*days(14), ONE_ROW.assign(placed=pd.NaT)])),
        lambda: prep.fix(ONE_ROW, prep.build_schema()).plan.batch_schema(),
    ],
    ids=["list", "refreshed", "by", "the only row without a time", "plan"],
)
def test_a_batch_of_one_row_does_not_store_that_row(learn, tmp_path):
    learn().to_json(path := tmp_path / "gate.json")
    assert not [number for number in ("31.4159", "27.1828") if number in path.read_text()]
    assert found(day(15), prep.load_schema(path)) == set()


def test_ids_are_not_stored_however_common():
    ids = {
        "customer_id": [55501, 55502],
        "contact": ["ann@example.org", "bob@example.org"],
        "taxpayer": ["123-45-6789", "123-45-6780"],
    }
    *past, today = (
        batch.assign(**{label: pair * (len(batch) // 2) for label, pair in ids.items()})
        for batch in days(9)
    )
    gate = prep.batch_schema(past)
    report = prep.audit(today.assign(contact="ann@example.org"), gate)
    assert {f.column for f in report.findings if f.status == "failed"} == {"contact"}
    written = gate.to_json() + report.to_html()
    assert not [word for word in ("55501", "example.org", "123-45") if word in written]


def test_the_file_does_not_grow_with_the_rows():
    short, long = (len(prep.batch_schema(days(8, n)).to_json()) for n in (1000, 10_000))
    assert long < 1.1 * short < 40_000


def test_only_the_text_of_common_categories_is_stored(table, tmp_path):
    table = table.assign(
        shop=in_share(table["shop"], 0.002, "Rare"), faith="Private", ssn="Secret", store_id="Depot"
    )
    schema = prep.build_schema(prep.forbidden_columns("ssn"), exclude="faith")
    plan = prep.fix(table, schema).plan
    saved = [pickle.dumps(plan), plan.batch_schema().to_yaml().encode()]
    plan.save(tmp_path / "plan.json")
    for content in (*saved, (tmp_path / "plan.json").read_bytes()):
        assert b"North" in content
        assert not [
            word for word in (b"Rare", b"Private", b"Secret", b"T3X", b"Depot") if word in content
        ]
    assert "North" not in plan.batch_schema(exclude="shop").to_json()


@pytest.mark.parametrize("by", [None, "placed:day"])
def test_nor_is_that_of_a_forbidden_column_whose_rule_only_warns(table, by):
    schema = prep.build_schema(prep.forbidden_columns("shop", raise_warning=True))
    gate = prep.batch_schema([prep.fix(table, schema, by=by).plan.batch_schema(), day(14)])
    assert ("card" in gate.to_json(), "North" in gate.to_json()) == (True, False)


def test_a_rare_category_stays_off_the_page(table):
    batch = day(14, 20).assign(shop=lambda b: in_share(b["shop"], 0.4, "Ann Smith"))
    report = prep.audit(batch, prep.batch_schema(table))
    assert not report.passed
    assert "Smith" not in report.to_html() + str(report)


def test_a_plan_does_not_follow_later_edits_of_its_training_data(table):
    mine = table.copy()
    plan = prep.fix(mine, prep.build_schema()).plan
    mine.loc[:, "price"], mine.loc[:, "shop"] = 0.0, "other"
    assert stored(plan.batch_schema()) == stored(prep.batch_schema(table))


def test_the_gate_survives_files_and_pickle(table, tmp_path):
    plan = prep.fix(table, prep.build_schema(), by="placed:day").plan
    options = {"margin": {"weight": 0.01}, "skip": "age:commonest"}
    gate = plan.batch_schema(**options)
    plan.save(tmp_path / "plan.json")
    gate.to_yaml(tmp_path / "gate.yaml")
    gate.to_json(tmp_path / "gate.json")
    batch = day(14).assign(age=50, weight=lambda b: in_share(b["weight"], 0.15, None), price=0)
    for again in (
        prep.Plan.load(tmp_path / "plan.json").batch_schema(**options),
        prep.load_schema(tmp_path / "gate.yaml"),
        prep.load_schema(tmp_path / "gate.json"),
        pickle.loads(pickle.dumps(gate)),
    ):
        assert str(prep.audit(batch, again)) == str(prep.audit(batch, gate))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "upgrade prepchecks"),
        ('"300 0 ', '"300 301 ', "contradict each other"),
        ('"given"', '"taken"', "damaged"),
        (
            '"column": "age", "kind": "integer", "form"',
            '"column": "x", "kind": "integer", "form"',
            "'age'",
        ),
    ],
)
def test_a_damaged_history_is_refused(table, tmp_path, old, new, words):
    prep.fix(table, prep.build_schema(), by="placed:day").plan.save(path := tmp_path / "plan.json")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(prep.PrepchecksError, match=words):
        prep.Plan.load(path)


def test_margins_and_switches_reach_only_what_they_name():
    past, batch = days(14), day(14)
    batch = batch.assign(**{c: in_share(batch[c], 0.4, None) for c in ("weight", "price")})
    both = {("batch_missing", "weight"), ("batch_missing", "price")}
    assert found(batch, prep.batch_schema(past)) == both
    for options in ({"margin": {"price": 0.5}}, {"skip": "price:missing"}, {"exclude": "price"}):
        assert found(batch, prep.batch_schema(past, **options)) == {("batch_missing", "weight")}
    for options in ({"margin": 0.5}, {"margin": {"missing": 0.5}}, {"skip": "batch_missing"}):
        assert found(batch, prep.batch_schema(past, **options)) == set()
    slight = day(14).assign(price=lambda b: in_share(b["price"], 0.05, None))
    assert found(slight, prep.batch_schema(past)) == set()
    assert len(found(slight, prep.batch_schema(past, margin={("price", "missing"): 0.01}))) == 1


def test_the_report_says_what_was_not_checked_and_why(table):
    schema = prep.build_schema(prep.not_constant(), target="gift", exclude="age")
    gate = prep.fix(table, schema).plan.batch_schema(skip=["price", "shop:categories"])
    report = prep.audit(day(14).assign(note="x"), gate)
    reasons = {f.column: f.statement for f in report.findings if f.status == "skipped"}
    expected = {
        None: "number of rows is unknown",
        "order": "meant to be new",
        "ticket": "meant to be new",
        "month": "the plan drops it (not_constant)",
        "price": "switched off",
        "age": "excluded",
        "gift": "the target",
        "note": "not in the history",
    }
    assert reasons.keys() == expected.keys()
    assert [label for label, words in expected.items() if words not in reasons[label]] == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "place:day"}, "did you mean 'placed'"),
        ({"by": "placed:fortnight"}, "the period must be one of"),
        ({"by": "placed"}, "add a period"),
        ({"by": "age:day"}, "holds no dates"),
        ({"exclude": "agee"}, "did you mean 'age'"),
        ({"skip": "age:rang"}, "did you mean 'range'"),
        ({"skip": "age:rows"}, "judges whole rows"),
        ({"skip": "nonsense"}, "neither a column nor a test"),
        ({"margin": {"age": -1}}, "a margin must be"),
        ({"false_alarm": 5}, "false_alarm must be"),
    ],
)
def test_bad_options_are_refused(table, options, words):
    with pytest.raises(prep.PrepchecksError, match=words):
        prep.batch_schema(table, **options)


@pytest.mark.parametrize(
    ("history", "words"),
    [
        ([], "is empty"),
        ("past.csv", "a table or a list"),
        ([day(0), day(1).head(0)], "no rows"),
        ([day(0).head(2), day(1).head(4)], "no batch of the history has 5 rows"),
        ([day(0), prep.batch_schema([day(1)])], "gates first and then batches"),
        ([day(0), day(1).astype({"age": str})], "age is numeric in one batch"),
    ],
)
def test_a_bad_history_is_refused(history, words):
    with pytest.raises(prep.PrepchecksError, match=words):
        prep.batch_schema(history)
