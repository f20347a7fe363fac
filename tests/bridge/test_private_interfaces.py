"""Each undocumented part of Pandera that the bridge relies on.

If one of these fails after an upgrade, its message names the module that has to follow.
"""

import inspect

import dask.dataframe as dd
import pandas as pd
import pandera.pandas as pa
import pandera.polars as pp
import polars as pl
import pytest
from pandera.api.base.checks import CheckResult
from pandera.api.dataframe import model_components
from pandera.api.parsers import compile_column_parsers
from pandera.backends.base import BaseSchemaBackend
from pandera.engines import pandas_engine
from pandera.errors import SchemaErrors

from prepchecks.bridge.call_context import current_call
from prepchecks.bridge.layout import clone

FRAME = pd.DataFrame({"a": [1, 2], "b": [3, 4]})


class Spy(pa.Check):
    def __init__(self):
        super().__init__(bool, name="spy")
        self.calls = []

    def __deepcopy__(self, memo):
        return self

    def __call__(self, check_obj, column=None):
        self.calls.append((check_obj, column))
        return CheckResult(True, True, check_obj, None)


def test_a_subclass_of_check_gets_the_frame_and_the_column():
    spy = Spy()
    pa.DataFrameSchema({"a": pa.Column(checks=spy)}).validate(FRAME)
    seen = [(list(frame), column) for frame, column in spy.calls]
    assert seen == [(["a", "b"], "a")], "checks.py: Pandera calls a check in another way"
    fields = ("check_output", "check_passed", "checked_object", "failure_cases")
    assert CheckResult._fields == fields, "checks.py: a check's result has changed"


def test_registered_checks_are_found_by_name(monkeypatch):
    monkeypatch.setitem(pa.Check.REGISTERED_CUSTOM_CHECKS, "spy", lambda *_, **__: Spy())
    problem = "registration.py: Pandera keeps its custom checks elsewhere"
    assert isinstance(pa.Check.spy(), Spy), problem
    assert isinstance(pa.Field(spy=True).checks[0], Spy), problem


def test_field_asks_for_its_checks_before_it_reads_their_options():
    source = inspect.getsource(model_components.Field)
    problem = "model_fields.py: Field no longer calls _check_dispatch before it reads kwargs"
    assert -1 < source.find("_check_dispatch()") < source.find("kwargs.get("), problem


def calls_seen(run):
    seen = []
    # The search starts at the first frame that is not ours, so this has to count as ours.
    scope = {"__name__": "prepchecks.spy", "seen": seen, "current_call": current_call}
    run(pa.Check(eval("lambda _: not seen.append(current_call())", scope)))
    return seen


def test_the_stack_shows_a_backend_that_would_drop_rows():
    (call,) = calls_seen(
        lambda check: pa.DataFrameSchema(checks=check, drop_invalid_rows=True)(FRAME, lazy=True)
    )
    assert call.dropping, "call_context.py: backends no longer hold `self` and `schema`"
    backend = call.dropping[0][0]
    assert isinstance(backend, BaseSchemaBackend)
    parameters = list(inspect.signature(backend.drop_invalid_rows).parameters)
    assert len(parameters) == 2, "call_context.py: drop_invalid_rows takes other arguments"


def test_the_stack_shows_a_dask_partition():
    frame = dd.from_pandas(FRAME, npartitions=1)
    calls = calls_seen(lambda c: pa.DataFrameSchema(checks=c)(frame).compute(scheduler="sync"))
    assert calls[-1].on_partition, "call_context.py: Dask no longer calls through apply_and_enforce"


def test_a_backend_is_not_shared_between_calls():
    schema = pa.DataFrameSchema()
    problem = "call_context.py: replacing drop_invalid_rows on a backend would reach other calls"
    assert schema.get_backend(FRAME) is not schema.get_backend(FRAME), problem


def test_a_schema_keeps_all_its_state_in_its_dictionary():
    schema = pa.DataFrameSchema({"a": pa.Column(int)}, coerce=True)
    twin = clone(schema, coerce=False)
    assert (schema.coerce, twin.coerce) == (True, False), "layout.py: clone shares state"
    assert clone(schema) == schema, "layout.py: clone loses state"


def test_parsed_columns_become_parsers():
    column = pa.ParsedColumn(parser=abs, source="a")
    schema = pa.DataFrameSchema({"a": pa.Column(), "c": column})
    problem = "frame_edits.py: a ParsedColumn is told in another way"
    assert len(compile_column_parsers(schema)) == 1, problem
    assert hasattr(column, "build_parse_context"), problem


@pytest.mark.parametrize(("api", "frame"), [(pa, FRAME), (pp, pl.from_pandas(FRAME))])
def test_a_lazy_failure_holds_the_edited_frame(api, frame):
    columns = {"a": api.Column(int, api.Check.gt(5)), "c": api.Column(int, default=0)}
    with pytest.raises(SchemaErrors) as caught:
        api.DataFrameSchema(columns, add_missing_columns=True).validate(frame, lazy=True)
    assert "c" in caught.value.data.columns, "frame_edits.py: `data` is no longer the edited frame"


def test_panderas_own_failures_have_the_names_that_we_read():
    columns = {"b": pa.Column(str), "a": pa.Column(), "c": pa.Column()}
    with pytest.raises(SchemaErrors) as caught:
        pa.DataFrameSchema(columns, strict=True, ordered=True)(FRAME.assign(d=0), lazy=True)
    names = {error.check.partition("(")[0] for error in caught.value.schema_errors}
    wanted = {"column_in_dataframe", "column_in_schema", "column_ordered", "dtype"}
    assert names == wanted, "native_checks.py: Pandera names its own checks in another way"


def test_a_polars_column_has_a_selector():
    assert pp.Column(name="x.", regex=True).selector == "^x.$", "layout.py: `selector` has changed"


def test_dtypes_are_registered_dataclasses():
    problem = "dtypes.py: Pandera keeps its dtypes in another way"
    assert pandas_engine.Date in pandas_engine.Engine.get_registered_dtypes(), problem
    assert "to_datetime_kwargs" in pandas_engine.Date.__dataclass_fields__, problem


def test_a_file_holds_the_value_of_a_parameter_on_a_duration_column():
    number = type("Number", (), {"value": "kept"})()
    schema = pa.DataFrameSchema({"a": pa.Column("timedelta64[ns]", pa.Check.ne(number))})
    assert "kept" in schema.to_yaml(), "file_parameters.py: the guard no longer has any effect"
