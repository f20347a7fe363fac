"""What the gate fails, what it only warns of, and what it lets pass."""

import numpy as np
import pandas as pd
import pytest
from pandera.errors import SchemaErrors, SchemaWarning
from scipy.stats import fisher_exact, ks_2samp

import prepchecks as prep
from tests.gate.feeds import day, days, found, in_share
from tests.support.datasets import adult

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


@pytest.fixture(scope="module")
def gate():
    return prep.batch_schema(days())


def changed(label, change):
    return lambda batch: batch.assign(**{label: change(batch[label])})


def swapped(a, b):
    return lambda batch: batch.assign(**{a: batch[b], b: batch[a]})


FAULTS = {
    "absent": (lambda b: b.drop(columns="age"), "column", "age", "absent from the batch"),
    "retyped": (changed("age", lambda c: c.astype(str)), "column", "age", "text, but numeric"),
    "emptier": (
        changed("weight", lambda c: in_share(c, 0.4, None)),
        "missing",
        "weight",
        "missing",
    ),
    "empty key": (changed("ticket", lambda c: None), "missing", "ticket", "100% are missing"),
    "empty times": (
        changed("placed", lambda c: in_share(c, 0.5, None)),
        "missing",
        "placed",
        "50%",
    ),
    "pounds": (changed("weight", lambda c: c * 2.2), "range", "weight", "2.2 times larger"),
    "tonnes": (changed("weight", lambda c: c / 1000), "range", "weight", "990 times smaller"),
    "kelvin": (changed("temperature", lambda c: c + 273), "range", "temperature", "larger"),
    "some grams": (
        changed("weight", lambda c: in_share(c, 0.1, c * 1e3)),
        "range",
        "weight",
        "far",
    ),
    "negated": (changed("price", lambda c: -c), "distribution", "price", "lower"),
    "code": (changed("age", lambda c: in_share(c, 0.01, -999)), "codes", "age", "1% are -999"),
    "infinite": (
        changed("price", lambda c: in_share(c, 0.01, np.inf)),
        "codes",
        "price",
        "1% are infinite",
    ),
    "zeros": (changed("price", lambda c: in_share(c, 0.3, 0)), "codes", "price", "30% are 0"),
    "blanks": (changed("shop", lambda c: in_share(c, 0.2, " ")), "codes", "shop", "blank"),
    "stuck": (changed("age", lambda c: 50), "commonest", "age", "one value, 50"),
    "default": (changed("price", lambda c: in_share(c, 0.5, 20)), "commonest", "price", "are 20"),
    "inverted": (changed("gift", lambda c: ~c), "commonest", "gift", "are 1"),
    "new": (changed("shop", lambda c: in_share(c, 0.2, "Web")), "categories", "shop", "'Web'"),
    "respelt": (
        changed("shop", lambda c: c.replace("New Town", "new_town")),
        "categories",
        "shop",
        "'new_town' for 'New Town'",
    ),
    "key's case": (
        changed("ticket", lambda c: c.str.lower()),
        "categories",
        "ticket",
        "lower case",
    ),
    "vanished": (lambda b: b[b["shop"] != "South"], "categories", "shop", "'South' has vanished"),
    "rounded": (changed("age", lambda c: c.round(-1)), "precision", "age", "multiples of 10"),
    "few": (lambda b: b.head(30), "rows", None, "30 rows, and past batches had 180 to 300"),
    "many": (lambda b: day(28, 990), "rows", None, "990 rows"),
    "twice": (lambda b: pd.concat([b, b]), "repeats", None, "100% of the rows equal another"),
    "again": (lambda b: day(27), "seen", None, "all of the rows of the latest past batch"),
    "again, read otherwise": (
        lambda b: day(27).astype({"price": "float32", "age": float, "shop": "category"}),
        "seen",
        None,
        "all of the rows of the latest past batch",
    ),
    "stale": (changed("placed", lambda c: c - pd.Timedelta(days=5)), "times", "placed", "older"),
    "1970": (
        changed("placed", lambda c: c - (c.min() - pd.Timestamp(0))),
        "times",
        "placed",
        "1970",
    ),
    "2099": (
        changed("placed", lambda c: c + pd.Timedelta(days=27_400)),
        "times",
        "placed",
        "after",
    ),
}


@pytest.mark.parametrize(("spoil", "test", "column", "words"), FAULTS.values(), ids=FAULTS)
def test_each_fault_is_named_and_drawn(gate, spoil, test, column, words):
    report = prep.audit(spoil(day(28)), gate)
    (failure,) = [finding for finding in report.findings if finding.status == "failed"]
    assert (failure.rule, failure.column) == (f"batch_{test}", column)
    assert words in failure.message
    assert test == "column" or failure.evidence.explain(failure).picture.bars
    assert failure.topic in report.to_html()


@pytest.mark.parametrize("pair", [("price", "weight"), ("shop", "paid_by")])
def test_swapped_columns(gate, pair):
    assert found(swapped(*pair)(day(28)), gate) == {("batch_swapped", label) for label in pair}


@pytest.mark.parametrize("sides", [(False, True), (0, 1), ("no", "yes")])
@pytest.mark.parametrize("share", [0.2, 0.3])
def test_an_inverted_flag_fails_and_a_smaller_shift_warns(sides, share):
    rng = np.random.default_rng(0)

    def flags(share):
        return pd.DataFrame(
            {"flag": rng.choice(sides, 500, p=[1 - share, share]), "x": rng.random(500)}
        )

    past = [flags(share) for _ in range(14)]
    for gate in (prep.batch_schema(past), prep.batch_schema(pd.concat(past))):
        assert found(flags(share + 0.25), gate) == set()
        assert found(flags(share + 0.25), gate, "warned")
    assert found(flags(1 - share), prep.batch_schema(past)) == {("batch_commonest", "flag")}


def test_a_swap_that_the_seasons_hide():
    def weather(number):
        table = day(number)[["temperature"]]
        return table.assign(dew_point=table["temperature"].sample(frac=1, random_state=0).array - 3)

    gate = prep.batch_schema(map(weather, range(28)))
    assert found(weather(31), gate) == set()
    assert len(found(swapped("temperature", "dew_point")(weather(31)), gate)) == 2


def test_times_counters_and_ids_move_on_for_a_year(gate):
    assert [number for number in range(28, 400, 5) if found(day(number), gate)] == []


@pytest.mark.parametrize("dtype", [int, str])
def test_a_new_year_that_began_in_the_last_batch(dtype):
    def dated(number, share_of_old_year):
        batch = day(number).assign(year=2025)
        return batch.assign(year=in_share(batch["year"], share_of_old_year, 2024).astype(dtype))

    gate = prep.batch_schema([*(dated(number, 1) for number in range(27)), dated(27, 0.86)])
    assert found(dated(28, 0), gate) == set()


def test_a_shift_that_could_be_nature_only_warns(gate):
    older = day(28).assign(age=lambda batch: batch["age"] + 15)
    assert found(older, gate) == set()
    with pytest.warns(SchemaWarning, match="age: its values are higher than usual"):
        assert gate.validate(older).equals(older)
    with pytest.raises(SchemaErrors, match="age: 100% are one value"):
        gate.validate(older.assign(age=50), lazy=True)


def test_nothing_fails_that_the_history_has_shown():
    past = days()
    past[10]["weight"] = in_share(past[10]["weight"], 0.6, None)
    batch = changed("weight", lambda c: in_share(c, 0.5, None))(day(28))
    assert found(batch, prep.batch_schema(past)) == set()


def test_rows_that_recur_by_nature_are_not_taken_for_a_second_load():
    stock = day(0).drop(columns=["placed", "order"])
    dumps = [stock.sample(frac=0.95, random_state=number) for number in range(12)]
    assert found(dumps[-1], prep.batch_schema(dumps[:-1])) == set()
    answers = [day(number)[["gift", "shop"]] for number in range(12)]
    assert found(answers[-1], prep.batch_schema(answers[:-1])) == set()


@pytest.mark.parametrize("times", [lambda c: c, lambda c: c.astype(str), lambda c: c.dt.date])
def test_a_plan_of_shuffled_rows_is_fit_for_real_days(times):
    dated = changed("placed", times)
    train = dated(pd.concat(days())).sample(frac=0.8, random_state=0)
    gate = prep.fix(train, prep.build_schema()).plan.batch_schema()
    assert [number for number in range(28, 70) if found(dated(day(number)), gate)] == []
    assert found(dated(day(25)), gate) == {("batch_seen", None)}
    assert found(train, gate) == set()


def test_so_is_one_without_any_time_column():
    train = (
        pd.concat(days(45)).drop(columns=["placed", "temperature"]).sample(frac=1, random_state=0)
    )
    gate = prep.fix(train, prep.build_schema()).plan.batch_schema()
    assert [number for number in range(45, 70) if found(day(number), gate)] == []


def test_a_test_set_is_one_batch():
    table = pd.concat(days()).sample(frac=1, random_state=0)
    train, test = table[:6000], table[6000:]
    gate = prep.batch_schema(train)
    assert found(test, gate) | found(test, gate, "warned") == set()
    plain = ["price", "weight", "age"]
    leaking = pd.concat([test, train[:3000]])[plain]
    assert found(leaking, prep.batch_schema(train[plain]), "warned") == {("batch_seen", None)}


def test_the_figures_agree_with_scipy(gate):
    past, batch = pd.concat(days()), day(28)
    batch = batch.assign(weight=in_share(batch["weight"], 0.1, None), age=batch["age"] + 15)
    report = prep.audit(batch, gate).to_frame().set_index(["rule", "column"]).to_dict("index")
    table = [
        [gaps.sum(), (~gaps).sum()] for gaps in (batch["weight"].isna(), past["weight"].isna())
    ]
    expected = fisher_exact(table, alternative="greater").pvalue
    assert report["batch_missing", "weight"]["p_value"] == pytest.approx(expected)
    distance = ks_2samp(batch["age"], past["age"]).statistic
    assert report["batch_distribution", "age"]["observed"] == pytest.approx(distance, abs=0.025)


@pytest.mark.parametrize(("n_train", "n_batch"), [(30, 3000), (300, 30), (3000, 3)])
def test_random_samples_of_one_source_pass(n_train, n_batch):
    rng = np.random.default_rng(0)

    def draw(size):
        columns = {
            "rounded": np.where(rng.random(size) < 0.1, np.nan, rng.normal(size=size).round(1)),
            "tailed": rng.pareto(0.7, size),
            "sparse": rng.poisson(0.05, size) * rng.integers(1, 1000, size),
            "names": rng.zipf(1.6, size).astype(str),
        }
        return pd.DataFrame(columns)

    assert (
        sum(bool(found(draw(n_batch), prep.batch_schema(draw(n_train)))) for _ in range(100)) <= 1
    )


@pytest.fixture(scope="module")
def census(data_dir):
    gate = prep.fix(adult(data_dir), prep.recommended_schema("income")).plan.batch_schema()
    test, rng = adult(data_dir, "test"), np.random.default_rng(0)
    return gate, lambda size: [test.sample(size, random_state=rng) for _ in range(40)]


@pytest.mark.parametrize("size", [1, 20, 500, 5000])
def test_healthy_census_batches_pass(census, size):
    gate, draw = census
    assert not any(found(batch, gate) for batch in draw(size))


@pytest.mark.parametrize(
    ("spoil", "column"),
    [
        (changed("occupation", lambda c: in_share(c, 0.1, "new")), "occupation"),
        (changed("workclass", lambda c: c.str.upper()), "workclass"),
        (changed("age", lambda c: c + 4), "age"),
        (changed("age", lambda c: c.round(-1)), "age"),
        (changed("capital_gain", lambda c: 0), "capital_gain"),
        (lambda batch: pd.concat([batch, batch]), None),
    ],
)
def test_changed_census_batches_are_seen(census, spoil, column):
    gate, draw = census
    reports = (prep.audit(spoil(batch), gate).findings for batch in draw(500))
    seen = [
        any(f.column == column and f.status in ("failed", "warned") for f in r) for r in reports
    ]
    assert np.mean(seen) >= 0.9


def test_a_key_may_lack_the_few_lower_case_letters_of_its_history():
    tickets = pd.DataFrame({"ticket": [f"PC {n}" if n % 40 else f"Paris {n}" for n in range(900)]})
    gate, batch = prep.batch_schema(tickets), pd.Series([f"PC {n}" for n in range(900, 1100)])
    assert prep.audit(batch.to_frame("ticket"), gate).passed
    assert not prep.audit(batch.str.lower().to_frame("ticket"), gate).passed
