import numpy as np
import pytest

import prepchecks as prep
from tests.support.helpers import findings, fixed, statuses

pytestmark = pytest.mark.usefixtures("engine")
RNG, N = np.random.default_rng(0), 600


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("a", np.arange(2001, 2001 + N), "a running number"),
        ("a", RNG.permutation(N) + 0.0, "a running number"),
        ("a", np.sort(RNG.choice(10 * N, N, replace=False)), "a running number"),
        ("a", RNG.choice(10 * N, N, replace=False), "a unique key"),
        ("PatientID", RNG.choice(10**12, N), "a unique key"),
        ("a", [f"K-{at:04}" for at in range(N)], "a unique key"),
        ("a", [f"seen again on day {at}" for at in range(N)], "free text"),
    ],
)
def test_an_identifier_is_named_and_dropped(name, values, kind):
    table = {name: values, "ward": RNG.integers(0, 5, N)}
    assert findings(table, prep.no_id_columns())[name].evidence["identifier"] == kind
    assert fixed(table, prep.no_id_columns()).plan.dropped == {name: "no_id_columns"}


def test_measurements_that_happen_to_be_unique_pass():
    table = {
        "population": np.sort(RNG.lognormal(15, 1, N).astype(int)),
        "weight": RNG.normal(75, 12, N),
        "price": RNG.integers(100, 900, N),
        "town": RNG.integers(0, 200, N).astype(str),
        "seen": np.datetime64("2020-01-01T00:00:00") + np.arange(N),
    }
    assert set(statuses(table, prep.no_id_columns()).values()) == {"passed"}


def test_a_short_column_is_not_judged():
    assert statuses({"a": range(10)}, prep.no_id_columns()) == {"a": "skipped"}
