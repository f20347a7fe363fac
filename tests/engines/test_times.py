import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import prepchecks as prep
from tests.support.engines import ENGINES, cells, in_partitions, to_pandas

FORMS = {
    "numpy": lambda column: column.to_frame(),
    "object": lambda column: column.astype(object).to_frame(),
    "arrow": lambda column: column.astype(pd.ArrowDtype(pa.array(column).type)).to_frame(),
    "polars": lambda column: ENGINES["polars"](column.to_frame()),
    "lazy": lambda column: ENGINES["lazy"](column.to_frame()),
    "dask": lambda column: in_partitions(column.to_frame(), [1, 1, 3]),
}
TIMES = pd.to_datetime([None, "1900-01-01 00:00", "2020-06-01 12:30", "2200-01-01 00:00"])
START, END = dt.datetime(2020, 1, 1), dt.datetime(2021, 1, 1, 6)
DAYS = [None, dt.date(1, 1, 1), dt.date(2020, 6, 1), dt.date(9999, 12, 31)]
# The cells, the bounds, and what the first and the last value are capped to.
CASES = {
    "naive": (TIMES, (START, END), (START, END)),
    "nanoseconds": (TIMES.as_unit("ns"), ("2020-01-01", np.datetime64(END, "ns")), (START, END)),
    "zoned": (
        TIMES.tz_localize("UTC").tz_convert("Asia/Tokyo"),
        (pd.Timestamp(START, tz="Europe/Berlin"), "2021-01-01T06:00:00Z"),
        (pd.Timestamp("2019-12-31 23:00Z"), pd.Timestamp("2021-01-01 06:00Z")),
    ),
    "dates": (DAYS, (START + dt.timedelta(hours=1), END), (dt.date(2020, 1, 2), END.date())),
    "durations": (
        pd.to_timedelta([None, "-3D", "90min", "400D"]),
        (pd.Timedelta("-5min"), np.timedelta64(2, "D")),
        (dt.timedelta(minutes=-5), dt.timedelta(days=2)),
    ),
    "times of day": (
        [None, dt.time(3), dt.time(12, 30), dt.time(23)],
        (dt.time(8), "17:30"),
        (dt.time(8), dt.time(17, 30)),
    ),
}


@pytest.fixture(params=FORMS)
def table(request):
    return lambda values: FORMS[request.param](pd.Series(values, name="a"))


@pytest.mark.parametrize("action", ["cap", "set_nan", "drop_rows"])
@pytest.mark.parametrize("case", CASES)
def test_bounds_on_times_survive_schema_files_and_plans(table, case, action, tmp_path):
    values, bounds, (first, last) = CASES[case]
    data, inside = table(values), values[2]
    prep.build_schema(prep.within_bounds(*bounds, action=action)).to_yaml(tmp_path / "schema.yaml")
    result = prep.fix(data, prep.load_schema(tmp_path / "schema.yaml"))
    result.plan.save(tmp_path / "plan.json")
    replayed = prep.Plan.load(tmp_path / "plan.json").apply(data, drop_rows=True)
    expected = {
        "cap": [None, first, inside, last],
        "set_nan": [None, None, inside, None],
        "drop_rows": [None, inside],
    }
    assert list(result.plan.bounds) == ["a"]
    assert result.report.findings[0].observed == 2 / 3
    for repaired in (result.data, replayed):
        assert cells(repaired)["a"] == expected[action]
        assert to_pandas(repaired)["a"].dtype == to_pandas(data)["a"].dtype


def test_one_nanosecond_is_outside():
    data = pd.DataFrame({"a": [pd.Timestamp(END) + pd.Timedelta(1)]})
    for frame in (data, pl.from_pandas(data)):
        assert not prep.audit(frame, prep.build_schema(prep.within_bounds(high=END))).passed


def test_a_forgotten_zone_fails_and_other_columns_are_skipped():
    data = pd.DataFrame({"zoned": TIMES.tz_localize("UTC"), "span": TIMES - TIMES, "n": range(4)})
    report = prep.audit(data, prep.build_schema(prep.within_bounds(START)))
    assert [finding.status for finding in report.findings] == ["failed", "skipped", "skipped"]
    assert "holds times with a zone, not times without a zone" in report.findings[0].message


def test_a_plan_refuses_times_on_another_clock():
    result = prep.fix(pd.DataFrame({"a": TIMES}), prep.build_schema(prep.within_bounds(START)))
    assert "1900" not in result.report.to_html()
    with pytest.raises(prep.PrepchecksError, match="expects times without a zone"):
        result.plan.apply(pd.DataFrame({"a": TIMES.tz_localize("UTC")}))


def test_tolerated_times_stay_within_a_rounded_bound(table):
    rule = prep.within_bounds(high=dt.date(2019, 1, 1), max_share=0.5)
    result = prep.fix(table(TIMES[:3]), prep.build_schema(rule))
    assert cells(result.data)["a"] == [None, *TIMES[1:3]]
    assert result.plan.steps[0].action.high == dt.datetime(2020, 6, 2)


@pytest.mark.parametrize("bounds", [(0, END), (END, START), (START, dt.timedelta(1)), ("soon",)])
def test_bounds_that_cannot_be_compared_are_refused(bounds):
    with pytest.raises(prep.PrepchecksError):
        prep.within_bounds(*bounds)
