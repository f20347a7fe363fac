"""Breaking one of Pandera's own checks, and naming the columns of a pattern."""

import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.errors import SchemaErrors

import prepchecks as prep
from prepchecks.strategies import invalid_frames, valid_frames
from tests.strategies.sampling import drawn, failing, smallest

Check = pa.Check
START = pd.Timestamp("2024-01-01")
VISITS = pa.DataFrameSchema(
    {
        "id": pa.Column(int, Check.gt(0), unique=True),
        "age": pa.Column(int, [Check.in_range(0, 120), Check.ne(99)]),
        "dose": pa.Column(float, [Check.ge(0), Check.lt(5)], nullable=True),
        "ward": pa.Column("category", Check.isin(["a", "b"])),
        "code": pa.Column(str, [Check.str_length(2, 4), Check.str_startswith("a")]),
        "mail": pa.Column(str, [Check.str_matches(r"[a-z]+@"), Check.notin(["no@"])]),
        "seen": pa.Column("datetime64[ns]", Check.ge(START)),
        "pairs": pa.Column(int, Check(lambda s: s % 2 == 0, name="even")),
        "score": pa.Column(
            checks=Check(lambda s: s.astype(float).mean() < 1e3, name="low_mean"), dtype=float
        ),
    }
)


def failures(frame, schema):
    """Pandera's own verdict."""
    with pytest.raises(SchemaErrors) as caught:
        schema.validate(frame, lazy=True)
    return {(getattr(e.check, "name", e.check), e.schema.name) for e in caught.value.schema_errors}


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("greater_than", "id"),
        ("field_uniqueness", "id"),
        ("in_range", "age"),
        ("not_equal_to", "age"),
        ("less_than", "dose"),
        ("greater_than_or_equal_to", "dose seen"),
        ("isin", "ward"),
        ("str_length", "code"),
        ("str_startswith", "code"),
        ("str_matches", "mail"),
        ("notin", "mail"),
        ("even", "pairs"),
        ("low_mean", "score"),
    ],
)
def test_each_check_breaks_alone(name, columns):
    found = [failures(frame, VISITS) for frame in drawn(invalid_frames(VISITS, name), 12)]
    assert {len(each) for each in found} == {1}
    assert set().union(*found) == {(name, label) for label in columns.split()}


def test_the_column_can_be_chosen():
    for frame in drawn(invalid_frames(VISITS, "not_nullable", column="seen"), 8):
        assert failures(frame, VISITS) == {("not_nullable", "seen")}


def test_it_shrinks_to_the_next_value_past_the_limit():
    class Person(pa.DataFrameModel):
        age: int = pa.Field(ge=18)

    frame = smallest(invalid_frames(Person, "greater_than_or_equal_to"), lambda frame: True)
    assert frame["age"].tolist() == [17]
    series = pa.SeriesSchema(int, Check.le(9), name="n")
    assert smallest(invalid_frames(series, "less_than_or_equal_to"), lambda s: True).tolist() == [
        10
    ]


def test_a_check_of_the_frame_breaks_while_the_rules_pass():
    columns = {label: pa.Column(int, Check.ge(0)) for label in [*"abcde", "start", "end"]}
    ordered = Check(lambda frame: frame["start"] <= frame["end"], name="ordered")
    schema = prep.build_schema(ordered, prep.not_constant(), columns=columns)
    for frame in drawn(invalid_frames(schema, "ordered"), 10):
        assert (frame["start"] > frame["end"]).any()
        assert failing(frame, schema) == {"ordered"}


LABS = prep.build_schema(
    columns={
        "lab_.+": pa.Column(float, Check.ge(0), regex=True),
        r"day\d": pa.Column(int, regex=True),
    }
)


def test_a_pattern_gets_the_names_that_it_matches():
    names = ["lab_urea", "lab_sodium"]
    for frame in drawn(valid_frames(LABS, regex_names=names, n_regex_columns=3), 5):
        assert list(LABS.validate(frame))[:2] == names
        assert (frame.shape[1], frame.filter(regex=r"^day\d").shape[1]) == (5, 3)
    assert list(LABS.example(regex_names=["day7", "lab_x"], seed=0)) == ["lab_x", "day7"]


def one(*args, **options):
    return pa.DataFrameSchema({"x": pa.Column(*args, **options)})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: valid_frames(LABS, regex_names=["urea"]), "'urea', which matches no column"),
        (lambda: valid_frames(LABS, regex_names={"lab_.+": ["lab_a"]}), "takes a list"),
        (lambda: invalid_frames(VISITS), "name one of Pandera's checks .*in_range"),
        (lambda: invalid_frames(VISITS, "inrange"), "did you mean 'in_range'"),
        (lambda: invalid_frames(VISITS, "isin", column="age"), r"one that isin judges \(ward\)"),
        (lambda: invalid_frames(prep.recommended_schema(), column="x"), "column is for one of"),
        (lambda: invalid_frames(one(int), "not_nullable"), "declare one such as Int64"),
        (
            lambda: invalid_frames(one(int, [Check.gt(0), Check.ge(5)]), "greater_than"),
            "fail only greater_than: found no value",
        ),
    ],
)
def test_what_cannot_be_done_is_refused(call, message):
    with pytest.raises(prep.PrepchecksError, match=message):
        call()
