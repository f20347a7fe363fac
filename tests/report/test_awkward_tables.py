"""Whatever the rules find in an awkward table, the page and its lines hold."""

import contextlib

import pytest
from hypothesis import given, settings
from pandera.errors import SchemaErrors

import prepchecks as prep
from prepchecks.strategies import messy_frames
from tests.report.pages import lines, parse
from tests.support.mixes import rule_mixes

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


@settings(max_examples=settings().max_examples // 2)
@given(messy_frames(target="y"), rule_mixes())
def test_every_objection_is_on_a_card_whose_lines_run(table, schema):
    reports = []
    with contextlib.suppress(prep.PrepchecksError, SchemaErrors):
        reports.append(prep.audit(table, schema))
        reports.append(prep.fix(table, schema).report)
    for report in reports:
        page = parse(report.to_html())
        objections = [f for f in report.findings if f.status in ("failed", "warned")]
        assert len(page.findall(".//*[@class='reason']")) == len(objections)
        for line in lines(page, "rule"):
            prep.build_schema(eval(line, {"prep": prep}))
        for line in lines(page, "schema"):
            (labels,) = eval(f"dict({line})").values()
            assert set(labels) <= set(table.columns)
