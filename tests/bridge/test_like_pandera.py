"""On a schema without our rules, `validate`, `audit` and `fix` agree with plain Pandera."""

import copy
import datetime
import warnings
from decimal import Decimal

import pandas as pd
import pandera.pandas as pa
import pandera.polars as pp
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandera.engines import pandas_engine
from pandera.errors import SchemaError, SchemaErrors
from polars.testing import assert_frame_equal

import prepchecks as prep
from prepchecks.bridge import attributes
from prepchecks.bridge.polars_schema import PolarsPrepSchema
from prepchecks.schemas.prep_schema import PrepSchema

DAY_FIRST = {"dayfirst": True}
DATES = ["01/02/2020", "03/04/2021", "05/06/2022"]
DAY = datetime.date(2020, 1, 1)
# Each is a dtype, a default, and the columns of cells that it may be given.
PANDAS_TYPES = [
    (int, 7, [[1, 2, 3], ["1", "2", "3"], [1.0, 2.0, 3.0], ["1", "x", "3"]]),
    (int, None, [pd.array([1, 2, 3])]),
    ("Int64", 7, [[1, 2, 3], [1.0, 2.0, 3.0]]),
    (float, 0.5, [[1.5, 2.5, -3.0], ["1.5", "2", "3"], [1, 2, 3]]),
    (str, "none", [["a", "b", "c"], [1, 2, 3]]),
    (bool, False, [[True, False, True], [0, 1, 1]]),
    ("category", "z", [["a", "b", "a"]]),
    (pd.CategoricalDtype(["b", "a"], ordered=True), "a", [["a", "b", "a"], ["a", "b", "c"]]),
    (pandas_engine.Date(to_datetime_kwargs=DAY_FIRST), DAY, [DATES]),
    (pandas_engine.DateTime(to_datetime_kwargs=DAY_FIRST, tz="Asia/Tokyo"), None, [DATES]),
    (pandas_engine.Decimal(5, 1, "ROUND_DOWN"), Decimal("0.5"), [["1.29", "2.55", "3"]]),
    (None, None, [[1, 2, 3], ["a", "b", "c"]]),
]
POLARS_TYPES = [
    (pl.Int64, 7, [[1, 2, 3], ["1", "2", "3"], [1.5, 2.0, 3.0], ["1", "x", "3"]]),
    (pl.Float32, 0.5, [[1.5, float("nan"), -3.0], [1, 2, 3]]),
    (pl.String, "none", [["a", "b", "c"], [1, 2, 3]]),
    (pl.Enum(["b", "a"]), "a", [["a", "b", "a"], ["a", "b", "c"]]),
    (pl.Date, DAY, [["2020-02-01", "2021-04-03", "2022-06-05"]]),
    (pl.Decimal(5, 1), None, [["1.2", "2.5", "3"], [1.25, 2.5, 3.0]]),
    (pl.List(pl.Int32), None, [[[1], [2, 3], []]]),
    (None, None, [[1, 2, 3]]),
]
INDEXES = [
    (None, pd.Index([5, 5, 2])),
    (pa.Index(int, coerce=True), pd.Index(["3", "1", "2"])),
    (pa.Index(int), pd.Index(["3", "1", "2"])),
    (pa.Index(int, pa.Check.gt(1), name="row"), pd.Index([3, 2, 4], name="row")),
    (pa.Index(int, unique=True), pd.Index([5, 5, 2])),
    (
        pa.MultiIndex([pa.Index(str, name="p"), pa.Index(float, name="q", coerce=True)]),
        pd.MultiIndex.from_arrays([["a", "b", "c"], [1, 2, 3]], names=["p", "q"]),
    ),
]
often = st.sampled_from([True, True, True, False])
seldom = often.map(lambda value: not value)


@st.composite
def cases(draw, api):
    """A schema or model of this API, and a frame that it may or may not accept."""
    columns, cells = {}, {}
    for name in draw(st.lists(st.sampled_from("abcd"), min_size=1, max_size=3, unique=True)):
        dtype, default, choices = draw(st.sampled_from(PANDAS_TYPES if api is pa else POLARS_TYPES))
        regex = draw(seldom)
        columns[rf"{name}\d" if regex else name] = {
            "dtype": dtype,
            "regex": regex,
            "coerce": draw(often),
            "nullable": draw(st.booleans()),
            "required": draw(often),
            "default": default if draw(st.booleans()) else None,
        }
        for label in [f"{name}1", f"{name}1_share"] if regex else [name]:
            if draw(often):
                values = draw(st.sampled_from(choices))
                # Pandera turns NaN into True, which `fix` refuses to do; see the test of that.
                gappy = draw(seldom) and dtype is not bool
                cells[label] = [*values[:2], None] if gappy else values
    if not cells or draw(st.booleans()):
        cells["other"] = [0.5, 1.5, None]
    cells = dict(draw(st.permutations(list(cells.items())))) if draw(seldom) else cells
    options = {
        "strict": draw(st.sampled_from([False, False, "filter", True])),
        "ordered": draw(seldom),
        "coerce": draw(seldom),
        "add_missing_columns": draw(st.booleans()),
    }
    index, labels = draw(st.sampled_from(INDEXES)) if api is pa and draw(seldom) else (None, None)
    frame = pd.DataFrame(cells, index=labels) if api is pa else pl.DataFrame(cells)
    if index is None and draw(seldom) and all(c["dtype"] is not None for c in columns.values()):
        return model(api, columns, options), frame
    columns = {key: api.Column(**column) for key, column in columns.items()}
    return api.DataFrameSchema(columns, index=copy.deepcopy(index), **options), frame


def model(api, columns, options):
    fields, types = {}, {}
    for key, column in columns.items():
        types[key[0]] = column["dtype"]
        fields[key[0]] = api.Field(alias=key, **{k: v for k, v in column.items() if k != "dtype"})
    members = {**fields, "__annotations__": types, "Config": type("Config", (), options)}
    return type("Model", (api.DataFrameModel,), members)


def outcome(run):
    try:
        return run()
    except SchemaError, SchemaErrors:
        return None


def assert_same(ours, theirs):
    assert (ours is None) == (theirs is None)
    if isinstance(theirs, pd.DataFrame):
        pd.testing.assert_frame_equal(ours, theirs)
    elif theirs is not None:
        assert_frame_equal(ours, theirs)


@pytest.mark.parametrize("api", [pa, pp], ids=["pandas", "polars"])
@settings(max_examples=max(settings().max_examples, 200))
@given(data=st.data())
def test_verdict_and_frame_are_panderas(api, data, tmp_path_factory):
    schema, frame = data.draw(cases(api))
    try:
        plain = schema.to_schema() if isinstance(schema, type) else schema
        with warnings.catch_warnings(action="ignore"):
            expected = outcome(lambda: copy.deepcopy(plain).validate(frame, lazy=True))
    except Exception:  # Pandera itself breaks down, so there is no answer to agree with
        return
    ours = (PrepSchema if api is pa else PolarsPrepSchema).adopt(plain)
    assert_same(outcome(lambda: ours.validate(frame, lazy=True)), expected)
    if expected is not None and not expected.shape[1]:
        return
    assert prep.audit(frame, schema).passed == (expected is not None)
    result = outcome(lambda: prep.fix(frame, schema))
    assert_same(result and result.data, expected)
    if result:
        path = tmp_path_factory.getbasetemp() / "like_pandera.json"
        result.plan.save(path)
        assert_same(prep.Plan.load(path).apply(frame), expected)


def test_fix_refuses_to_turn_a_missing_value_into_true():
    schema = pa.DataFrameSchema({"a": pa.Column(bool, coerce=True, nullable=True)})
    with pytest.raises(SchemaErrors, match="coerc"):
        prep.fix(pd.DataFrame({"a": [0.0, 1.0, None]}), schema)


COMPONENTS = [
    *(pa.DataFrameSchema, pa.SeriesSchema, pa.Column, pa.ParsedColumn, pa.Index, pa.MultiIndex),
    *(pp.DataFrameSchema, pp.Column, pp.ParsedColumn),
]


@pytest.mark.parametrize("kind", COMPONENTS)
def test_every_attribute_of_panderas_is_classed(kind):
    new = attributes.unknown_attributes(kind)
    assert not new, f"decide what {list(new)} mean to us, and class them in attributes.py"


@pytest.mark.parametrize("api", [pa, pp])
def test_every_component_of_panderas_is_classed(api):
    offered = {k for k in vars(api).values() if isinstance(k, type) and hasattr(k, "coerce_dtype")}
    assert offered <= set(COMPONENTS)


def test_an_attribute_that_is_not_classed_is_refused_once_it_is_used(monkeypatch):
    monkeypatch.setattr(
        attributes, "CHECKED_BY_PANDERA", attributes.CHECKED_BY_PANDERA - {"ordered"}
    )

    class Fresh(pa.DataFrameSchema):
        pass

    frame = pd.DataFrame({"a": [1]})
    assert prep.audit(frame, Fresh()).passed
    with pytest.raises(prep.PrepchecksError, match=r"Fresh\(ordered=...\), which this release"):
        prep.audit(frame, Fresh(ordered=True))


def test_a_component_that_is_not_classed_is_refused():
    novel = type("NovelColumn", (pa.Column,), {"__module__": "pandera.api.pandas.components"})
    with pytest.raises(prep.PrepchecksError, match="NovelColumn"):
        prep.audit(pd.DataFrame({"a": [1]}), pa.DataFrameSchema({"a": novel()}))
