from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import prepchecks as prep
from tests.support.engines import cells
from tests.support.helpers import findings, fixed, statuses

pytestmark = pytest.mark.usefixtures("engine")
RNG = np.random.default_rng(0)
WEIGHTS = RNG.normal(75, 12, 400).round(1)
PULSES = RNG.integers(55, 99, 400)


def planted(values, value, rows=(3, 50, 77)):
    values = np.array(values)
    values[list(rows)] = value
    return values


def blanked(result, column):
    return [at for at, cell in enumerate(cells(result.data)[column]) if cell is None]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (WEIGHTS, -999),
        (WEIGHTS, 999.9),
        (WEIGHTS.astype("float32"), 999.9),
        (PULSES, -9),
        (PULSES, 9999),
        (RNG.integers(0, 21, 400), 99),
        (RNG.normal(0, 20, 400), -999),
    ],
)
def test_a_code_is_blanked(values, code):
    result = fixed({"a": planted(values, code)}, prep.no_missing_codes())
    assert blanked(result, "a") == [3, 50, 77]


def test_codes_at_both_ends_and_beyond_each_other_go_together():
    values = planted(planted(planted(PULSES, 999), 9999, [5]), -99, [8, 9])
    assert blanked(fixed({"a": values}, prep.no_missing_codes()), "a") == [3, 5, 8, 9, 50, 77]


@pytest.mark.parametrize(
    "values",
    [
        planted(PULSES, 99),
        np.tile([92, 95, 99], 100),  # years
        planted(RNG.integers(-98, 50, 400), -99),
        np.tile([0, 99], 100),
    ],
)
def test_a_nine_among_its_like_is_a_measurement(values):
    assert statuses({"a": values}, prep.no_missing_codes()) == {"a": "passed"}


@pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
def test_the_ceiling_of_a_long_tail_is_only_suspect():
    gains = planted(np.r_[np.zeros(380), np.geomspace(100, 41310, 20).round()], 99999)
    assert statuses({"gain": gains}, prep.no_missing_codes()) == {"gain": "warned"}
    assert blanked(fixed({"gain": gains}, prep.no_missing_codes()), "gain") == []


def test_ids_are_left_alone_unless_named():
    table = {"store_id": planted(PULSES, 9999), "row": np.r_[1:399, 9999, 9999]}
    assert set(statuses(table, prep.no_missing_codes()).values()) == {"skipped"}
    assert statuses(table, prep.no_missing_codes(columns="store_id")) == {"store_id": "failed"}


def test_a_plan_blanks_only_the_codes_that_it_saw():
    plan = fixed({"a": planted(PULSES, -999)}, prep.no_missing_codes()).plan
    assert cells(plan.apply(pd.DataFrame({"a": [-999, 99, 999]}))) == {"a": [None, 99, 999]}


def test_other_codes_can_be_given():
    table = {"a": planted(PULSES, -1)}
    assert statuses(table, prep.no_missing_codes()) == {"a": "passed"}
    assert findings(table, prep.no_missing_codes([-1]))["a"].observed == 3
    with pytest.raises(prep.PrepchecksError, match="codes must be"):
        prep.no_missing_codes(["n/a"])


@pytest.mark.parametrize("factor", [100, 1000, 10**6])
def test_slipped_decimals_are_blanked_and_later_extremes_are_not(factor):
    values = WEIGHTS.copy()
    values[[3, 50, 77]] *= factor
    result = fixed({"kg": values}, prep.no_gross_errors())
    assert blanked(result, "kg") == [3, 50, 77]
    later = pd.DataFrame({"kg": [300.0, 80.0 * factor]})
    assert cells(result.plan.apply(later)) == {"kg": [300, None]}
    assert result.plan.bounds["kg"][1] not in values


def test_slips_within_reach_of_a_long_tail_are_told_by_their_zeros():
    votes = np.geomspace(1, 90_000, 2000).round() + 7
    votes[1500:1520:2] *= 1000
    votes[:40] *= 1000
    result = fixed({"votes": np.tile(votes, 2) + 0.0}, prep.no_gross_errors())
    assert {*blanked(result, "votes")} <= {*range(1500, 1520, 2), *range(3500, 3520, 2)}
    assert blanked(result, "votes")


@pytest.mark.parametrize("seed", range(3))
def test_long_tails_and_real_groups_stay(seed):
    rng = np.random.default_rng(seed)
    table = {
        "income": rng.lognormal(10, 2.5, 1000),
        "delay": rng.pareto(1.2, 1000) * 10 - 5,
        "density": np.r_[rng.lognormal(-2.5, 1, 980), rng.uniform(100, 110, 20)],
    }
    assert "failed" not in statuses(table, prep.no_gross_errors()).values()


def test_infinities_are_blanked():
    result = fixed({"ratio": planted(WEIGHTS, np.inf)}, prep.no_gross_errors())
    assert blanked(result, "ratio") == [3, 50, 77]


def test_decimals_keep_their_digits():
    prices = [Decimal(f"{value:.2f}") for value in planted(WEIGHTS, -999)]
    result = fixed({"price": prices}, prep.no_missing_codes(), prep.no_gross_errors())
    assert cells(result.data)["price"][:5] == [*prices[:3], None, prices[4]]


def test_a_slip_by_ten_is_only_suspect():
    table = {"kg": planted(WEIGHTS, 780)}
    assert statuses(table, prep.no_gross_errors()) == {"kg": "warned"}


def test_far_values_in_a_row_or_in_one_class_are_only_suspect():
    fraud = np.arange(400) % 40 == 0
    table = {
        "index": np.r_[WEIGHTS[:-3], 9e4, 3e5, 8e5],
        "amount": WEIGHTS * np.where(fraud, 1000, 1),
        "never": np.where(np.arange(400) % 3, WEIGHTS, np.inf),
        "y": fraud,
    }
    assert set(statuses(table, prep.no_gross_errors(), target="y").values()) == {"warned"}


def test_a_price_that_ends_in_nines_like_the_others_is_no_code():
    table = {"a": np.tile([9.99, 19.99, 29.99, 99.99], 20), "b": np.tile([9, 19, 49, 999], 20)}
    assert set(statuses(table, prep.no_missing_codes()).values()) == {"passed"}
