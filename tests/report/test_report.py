import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from prepchecks.wording import beside_limit, figure, percent


def test_the_frame_has_the_common_columns_then_the_evidence():
    data = pd.DataFrame({0: [1, 2, 3], 1: [2, 4, 6]})
    table = prep.audit(data, prep.build_schema(prep.max_correlation())).to_frame()
    assert list(table)[:7] == ["rule", "column", "status", "observed", "limit", "action", "message"]
    assert table[["column", "action", "partner"]].values.tolist() == [
        [0, None, None],
        [1, "drop_column", 0],
    ]


def test_the_text_stays_short_and_holds_no_control_characters():
    data = pd.DataFrame({f"\x1b[31m{at}\n": [1, 1] for at in range(500)})
    text = str(prep.audit(data, prep.build_schema(prep.not_constant())))
    assert "\x1b" not in text
    assert text.splitlines()[1] == "not_constant: 500 failed"
    assert text.splitlines()[12:] == ["  and 490 more"]


def test_the_repr_quotes_no_row():
    report = prep.audit(
        pd.DataFrame({"a": [1, 2, 3, 4, 5, 987]}), prep.build_schema(prep.iqr_bounds())
    )
    assert "987" in str(report)
    assert "987" not in repr(report)


def test_an_exclusion_is_known_even_if_its_only_rule_sits_on_that_column():
    schema = prep.build_schema(exclude="id", columns={"id": pa.Column(checks=prep.iqr_bounds())})
    report = prep.audit(pd.DataFrame({"id": [70001, 70002, 70003, 70004, 99999]}), schema)
    assert (report.excluded, report.passed) == (("id",), False)
    assert "7000" not in report.to_html().replace(",", "")


@pytest.mark.parametrize(
    ("measured", "limit", "words", "expected"),
    [
        (0.35, 0.35, percent, ("35%", "35%")),
        (0.3500001, 0.35, percent, ("35.00001%", "35%")),
        (0.9998, 0.9996, percent, ("99.98%", "99.96%")),
        (0.999999, 0.9999, percent, (">99.99%", "99.99%")),
        (0.00003, 0.00002, percent, ("0.003%", "0.002%")),
        (0.90001, 0.9, figure, ("0.90001", "0.9")),
    ],
)
def test_a_value_beside_its_limit(measured, limit, words, expected):
    assert beside_limit(measured, limit, words) == expected


def test_the_repr_leaves_out_the_error_of_a_check():
    schema = pa.DataFrameSchema({"ssn": pa.Column(checks=pa.Check(lambda s: s.map(int) > 0))})
    report = prep.audit(pd.DataFrame({"ssn": ["123-45-6789"]}), schema)
    assert "123-45-6789" in str(report)
    assert "123-45-6789" not in repr(report)
