import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from tests.support.helpers import fixed


def load(tmp_path, text, name="schema.yaml"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return prep.load_schema(tmp_path / name)


def test_a_mixed_schema_loads_whole(tmp_path):
    schema = pa.DataFrameSchema(
        {
            "a": pa.Column(
                float, [pa.Check.ge(0), prep.iqr_bounds(2), pa.Check.isin([1, 2])], nullable=True
            ),
            "t.*": pa.Column(str, pa.Check.str_length(1, 5), regex=True, required=False),
        },
        checks=[prep.max_nan_share(raise_warning=True)],
        index=pa.Index(int, pa.Check.ge(0), name="row"),
        strict=True,
        coerce=True,
        name="mixed",
    )
    assert load(tmp_path, schema.to_yaml()).to_yaml() == schema.to_yaml()


def test_a_result_schema_loads(tmp_path):
    result = fixed(
        {"a": [1, 2, 3, 4, 5, 60], 7: [0.5, 1, 2, 3, 4, 5]}, prep.iqr_bounds(tail="upper")
    )
    assert load(tmp_path, result.schema.to_json(), "s.json").checks == result.schema.checks


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_written_by_hand(tmp_path, encoding):
    text = """
checks:
  - max_nan_share: 5e-1
  - not_constant:
  - nan_class_balance: {target: größe, raise_warning: true}
columns:
  a: {dtype: float64, nullable: true, iqr_bounds: {k: 3}, greater_than: 0}
"""
    schema = load(tmp_path, text.replace("\n", "\r\n").encode(encoding))
    assert schema.checks == [
        prep.max_nan_share(0.5, target="größe"),
        prep.not_constant(target="größe"),
        prep.nan_class_balance("größe", raise_warning=True),
    ]
    assert not prep.audit(pd.DataFrame({"a": [-1.0, 1], "größe": [0, 1]}), schema).passed


BOMB = "checks: []\ntitle:\n - &a0 [1]\n" + "".join(
    f" - &a{at + 1} [{', '.join([f'*a{at}'] * 9)}]\n" for at in range(12)
)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "neither"),
        ("a,b\n1,2", "neither"),
        ("checks: [", "while parsing"),
        ("checks: []\nstrikt: true", "did you mean 'strict'"),
        ("columns: {a: {nulable: true}}", "did you mean 'nullable'"),
        ("columns: {a: {dtype: flaot}}", "flaot"),
        ("checks: [{max_nan_share: 35}]", "limit must be"),
        ("checks: [{max_nan_share: {limt: 0.5}}]", "did you mean 'limit'"),
        ("checks: [{register_backend: 1}]", "unknown check"),
        ("checks: [{options: {check_name: ge, _check_fn: x}, value: 1}]", "unknown option"),
        ("checks: !!python/object/apply:os.getcwd []", "constructor"),
        ("checks: " + "[" * 5000 + "]" * 5000, "nested"),
        (BOMB, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_names_the_cause(tmp_path, text, problem):
    with pytest.raises(prep.PrepchecksError, match=problem):
        load(tmp_path, text)


def test_a_saved_correlation_limit_of_one_still_opens_and_drops_nothing(tmp_path):
    schema = load(tmp_path, "checks: [{max_correlation: {limit: 1.0, target: y}}]")
    with pytest.warns(UserWarning, match="max_correlation"):
        plan = prep.fix(pd.DataFrame(dict.fromkeys("aby", range(50))), schema).plan
    assert (plan.dropped, plan.target) == ({}, "y")


def test_an_absent_file(tmp_path):
    with pytest.raises(prep.PrepchecksError, match="cannot read the schema file"):
        prep.load_schema(tmp_path / "absent.yaml")
