"""The page holds statistics: no rows, and no values of excluded or forbidden columns."""

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from tests.report.pages import OBJECTIONS, cards, raw_table, why

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
# Any bound of these numbers starts with the same digits.
SECRETS = np.append(4_242_000 + np.arange(99), 4_242_999)


def assert_hidden(report, *secrets):
    page = report.to_html().replace(",", "").replace(".", "")
    assert [secret for secret in secrets if secret in page] == []


@pytest.mark.parametrize("name", OBJECTIONS)
def test_no_rule_shows_a_row_label_or_a_cell(name):
    table = raw_table().rename(index="patient-{}".format)
    table.loc["patient-9", "noise"] = 87654
    table["id"] += 4_242_000
    check = getattr(prep, name)(**OBJECTIONS[name][0])
    report = prep.audit(table, prep.build_schema(check, target="y", exclude=["id"]))
    assert not report.passed
    assert_hidden(report, "patient-", "8765", "person ", "4242", "morgue")


def test_the_widened_bounds_of_a_passing_column_show_no_cell():
    table = pd.DataFrame({"a": [*range(99), 87654]})
    report = prep.fix(table, prep.build_schema(prep.iqr_bounds(max_share=0.1))).report
    assert report.findings[0].message.endswith("[-49, 90000]")
    assert_hidden(report, "8765")


def test_a_forbidden_column_that_other_rules_judge():
    table = pd.DataFrame({"ssn": SECRETS, "copy": SECRETS})
    rules = (prep.iqr_bounds(), prep.forbidden_columns("ssn"), prep.no_duplicate_columns())
    report = prep.audit(table, prep.build_schema(*rules))
    assert "4242" in report.findings[0].message
    assert_hidden(report, "4242")
    assert "Forbidden" in why(cards(report)["ssn"])


def test_an_excluded_column_with_checks_of_its_own():
    checks = [prep.iqr_bounds(), pa.Check.isin(SECRETS[:3].tolist())]
    schema = prep.build_schema(
        prep.not_constant(), exclude=["id"], columns={"id": pa.Column(checks=checks)}
    )
    report = prep.audit(pd.DataFrame({"id": SECRETS, "a": range(100)}), schema)
    assert "4242" in str(report)
    assert_hidden(report, "4242")
    assert "97 values failed" in why(cards(report)["id"])


@pytest.mark.parametrize("optional", [False, True])
def test_the_classes_of_an_excluded_column(optional):
    table = pd.DataFrame({"a": [None, 1.0] * 20, "clinic": ["HIV unit", "other"] * 20, "y": 1})
    rules = (prep.max_nan_share(), prep.nan_class_balance("clinic", optional=optional))
    report = prep.audit(table, prep.build_schema(*rules, target="y", exclude=["clinic"]))
    assert "HIV" in str(report)
    assert_hidden(report, "HIV")


def test_panderas_failure_cases_and_exceptions():
    checks = [pa.Check.str_length(1, 3), pa.Check(lambda names: names.map(int) > 0)]
    schema = pa.DataFrameSchema({"name": pa.Column(checks=checks)})
    report = prep.audit(pd.DataFrame({"name": ["Quillfeather"]}, index=["patient-1"]), schema)
    assert str(report).count("Quillfeather") >= 2
    assert_hidden(report, "Quillfeather", "patient-")


def test_the_bounds_of_other_columns_stay_out_of_the_line_to_paste():
    bounds = prep.within_bounds(by_column={"ssn": (4242000, 4242100), "a": (0, 5)})
    schema = prep.build_schema(bounds, prep.forbidden_columns("ssn"))
    assert_hidden(prep.audit(pd.DataFrame({"ssn": SECRETS, "a": range(100)}), schema), "4242")
