import pandas as pd
import pytest
from pandera.errors import SchemaErrors

import prepchecks as prep
from tests.support.engines import cells
from tests.support.helpers import findings, fixed, statuses

pytestmark = pytest.mark.usefixtures("engine")


def test_numbers_are_read_where_nothing_is_lost():
    table = {"kg": ["70.5", " 82", "?", None], "zip": ["01234", "90210"] * 2, "w": list("abcd")}
    result = fixed(table, prep.no_numbers_as_text())
    assert cells(result.data) == table | {"kg": [70.5, 82, None, None]}


@pytest.mark.parametrize("odd", ["$1,200.50", "12%", "1.234,5", "trace"])
def test_other_spellings_are_found_and_left_to_the_user(odd):
    table = {"a": [*map(str, range(30)), odd]}
    assert findings(table, prep.no_numbers_as_text())["a"].remedy.endswith("yourself")
    with pytest.raises(SchemaErrors, match="numbers stored as text"):
        fixed(table, prep.no_numbers_as_text())


@pytest.mark.parametrize(
    "texts",
    [
        ["2020-02-01", "2020-12-25"],
        ["01/02/2020", "25/12/2020"],
        ["02/01/2020", "12/25/2020"],
        ["1 Feb 2020", "25 Dec 2020"],
    ],
)
def test_dates_are_read_in_their_own_format(texts):
    result = fixed({"seen": [*texts, "", None]}, prep.no_dates_as_text())
    wanted = [pd.Timestamp("2020-02-01"), pd.Timestamp("2020-12-25"), None, None]
    assert cells(result.data) == {"seen": wanted}
    with pytest.raises(prep.PrepchecksError, match="the plan expects dates as"):
        result.plan.apply(pd.DataFrame({"seen": ["soon"]}))


def test_a_day_that_could_be_a_month_is_never_guessed():
    table = {"seen": ["01/02/2020", "03/04/2020"]}
    with pytest.raises(SchemaErrors, match="the day and the month could be either"):
        fixed(table, prep.no_dates_as_text())


def test_other_text_is_no_date():
    table = {"a": ["room 1204 b", "2020"], "b": ["1.2.3456789", "10-20"], "c": [1, 2]}
    assert set(statuses(table, prep.no_dates_as_text()).values()) == {"passed"}


def test_blank_text_counts_together_with_missing_values():
    table = {"note": ["", "  ", None, "late"], "gaps": [None, None, None, "x"], "n": range(4)}
    assert fixed(table, prep.max_blank_share(0.7)).plan.dropped == {"note": "max_blank_share"}
    assert statuses(table, prep.max_blank_share(0.75))["note"] == "passed"
