import numpy as np
import pandas as pd
import pytest

import prepchecks as prep
from tests.support.engines import in_partitions
from tests.support.helpers import findings, fixed

pytestmark = pytest.mark.usefixtures("engine")
SIDE = np.random.default_rng(0).integers(0, 3, 900)
LETTERS, WORDS = np.array(list("NSE"))[SIDE], np.array(["north", "south", "east"])[SIDE]


def dropped(table, **options):
    return list(fixed(table, prep.no_relabelled_copies(), **options).plan.dropped)


def test_text_stays_and_its_copies_go():
    table = {"code": (SIDE + 1) % 3, "side": LETTERS, "name": WORDS}
    assert dropped(table) == ["code", "name"]
    assert findings(table, prep.no_relabelled_copies())["code"].evidence["partner"] == "side"


def test_a_copy_of_the_target_goes():
    table = {"fee": SIDE * 250, "ward": np.arange(900) % 7, "y": WORDS}
    assert dropped(table, target="y") == ["fee"]


def test_a_measurement_of_each_group_is_no_copy():
    assert dropped({"side": LETTERS, "size": SIDE * 250, "squared": SIDE**2 * 10}) == []


@pytest.mark.parametrize("other", ["south", None])
def test_one_row_that_differs_is_enough(other):
    words = pd.Series(WORDS)
    words[np.flatnonzero(SIDE == 0)[-1]] = other
    assert dropped({"side": LETTERS, "name": words}) == []


def test_keys_and_short_flags_match_by_nature():
    assert dropped({"id": np.arange(900), "key": np.arange(900).astype(str)}) == []
    assert dropped({"a": [0, 1] * 4, "b": list("xy") * 4}) == []


def test_labels_that_change_between_partitions_are_no_copy():
    table = pd.DataFrame({"a": list("xy") * 40, "b": list("pq") * 20 + list("qp") * 20})
    schema = prep.build_schema(prep.no_relabelled_copies())
    assert prep.audit(in_partitions(table, [40]), schema).passed
