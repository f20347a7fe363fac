"""The rules in the schemas of `pandera.pyarrow` and `pandera.ibis`."""

import pandera.ibis
import pandera.pyarrow
import pyarrow
import pytest
from pandera.errors import SchemaErrors, SchemaWarning

import prepchecks as prep
from prepchecks.engines import streams
from tests.engines.test_queries import SOURCES, values
from tests.support.engines import cells


@pytest.mark.parametrize(
    ("api", "kind"), [(pandera.pyarrow, "table"), (pandera.ibis, "ibis")], ids=["pyarrow", "ibis"]
)
class TestPanderasOwnSchemas:
    TABLE = pyarrow.table({"dose_1": [1, 2, 3, 4, 5, 60], "dose_2": range(6), "site": ["a"] * 6})

    def schema(self, api, **options):
        doses = api.Column(int, [prep.iqr_bounds(), api.Check.ge(0)], regex=True)
        return api.DataFrameSchema({"dose_.": doses}, checks=prep.not_constant(**options))

    def test_validate(self, api, kind):
        good = self.TABLE.set_column(0, "dose_1", [range(6)]).drop_columns("site")
        assert values(self.schema(api).validate(SOURCES[kind](good))) == values(good)
        with pytest.raises(SchemaErrors) as caught:
            self.schema(api).validate(SOURCES[kind](self.TABLE), lazy=True)
        cases = repr(cells(caught.value.failure_cases)["failure_case"])
        assert "dose_1: 1 of 6 values" in cases
        assert "site: " in cases
        assert "CHECK_ERROR" not in caught.value.error_counts

    def test_a_warning(self, api, kind):
        schema = api.DataFrameSchema(checks=prep.not_constant(raise_warning=True))
        with pytest.warns(SchemaWarning, match="not_constant"):
            schema.validate(SOURCES[kind](self.TABLE))

    def test_fix_and_a_saved_plan(self, api, kind, tmp_path):
        data = SOURCES[kind](self.TABLE)
        result = prep.fix(data, self.schema(api))
        repaired = {"dose_1": [1, 2, 3, 4, 5, 8], "dose_2": list(range(6))}
        assert values(result.schema.validate(result.data)) == repaired
        result.plan.save(tmp_path / "plan.json")
        assert values(prep.Plan.load(tmp_path / "plan.json").apply(data)) == repaired

    def test_audit_counts_the_failures_of_panderas_checks(self, api, kind, monkeypatch):
        monkeypatch.setattr(streams, "_MOST_ROWS", 2)
        bad = SOURCES[kind](self.TABLE.set_column(1, "dose_2", [range(-2, 4)]))
        failed = [f for f in prep.audit(bad, self.schema(api)).findings if f.status == "failed"]
        assert [(f.column, f.observed) for f in failed if f.source is None] == [("dose_2", 2)]

    def test_another_librarys_frame_is_refused(self, api, kind):
        with pytest.raises(prep.PrepchecksError, match=r"this schema is for .* tables"):
            prep.audit(self.TABLE.to_pandas(), self.schema(api))
