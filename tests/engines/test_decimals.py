import json
import zlib
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import prepchecks as prep
from tests.support.engines import ENGINES, cells, in_partitions, to_pandas


def decimals(*texts):
    return [None if text is None else Decimal(text) for text in texts]


def _arrow(frame):
    def typed(column):
        scale = pa.array(column).type.scale
        return column.astype(pd.ArrowDtype(pa.decimal128(38, scale)))

    return frame.assign(**{c: typed(frame[c]) for c in frame if frame[c].dtype == object})


FORMS = {
    "object": lambda frame: frame,
    "arrow": _arrow,
    "polars": lambda frame: pl.from_pandas(_arrow(frame)),
    "lazy": lambda frame: pl.from_pandas(_arrow(frame)).lazy(),
    "dask": lambda frame: in_partitions(frame, [1, 1, 3]),
    "dask arrow": lambda frame: ENGINES["dask"](_arrow(frame)),
}


@pytest.fixture(params=FORMS)
def table(request):
    return lambda **columns: FORMS[request.param](pd.DataFrame(columns))


def spelt(data):
    return [None if cell is None else str(cell) for cell in cells(data)["a"]]


def verdicts(data, *rules):
    return [finding.status for finding in prep.audit(data, prep.build_schema(*rules)).findings]


@pytest.mark.parametrize(
    ("action", "after"),
    [
        ("cap", [None, "1.10", "10.55", "0.00"]),
        ("set_nan", [None, "1.10", None, None]),
        ("drop_rows", [None, "1.10"]),
    ],
)
def test_a_repair_keeps_the_dtype_and_the_scale(table, action, after, tmp_path):
    data = table(a=decimals(None, "1.10", "99999.00", "-0.01"))
    result = prep.fix(data, prep.build_schema(prep.within_bounds(0, 10.559, action=action)))
    result.plan.save(tmp_path / "plan.json")
    replayed = prep.Plan.load(tmp_path / "plan.json").apply(data, drop_rows=True)
    assert not result.report.passed
    assert "10.5" in result.report.to_html() or "10.6" in result.report.to_html()
    for repaired in (result.data, replayed):
        assert spelt(repaired) == after
        assert to_pandas(repaired)["a"].dtype == to_pandas(data)["a"].dtype


def test_digits_that_a_float_lacks_are_compared_and_kept(table, tmp_path):
    texts = ["100000000000000000000.01", "100000000000000000000.02", "100000000000000000000.03"]
    data = table(a=decimals(*texts))
    assert verdicts(data, prep.not_constant(), prep.near_zero_variance()) == ["passed"] * 2
    prep.build_schema(prep.within_bounds(0, Decimal(texts[1]))).to_yaml(tmp_path / "schema.yaml")
    prep.fix(data, prep.load_schema(tmp_path / "schema.yaml")).plan.save(tmp_path / "plan.json")
    assert spelt(prep.Plan.load(tmp_path / "plan.json").apply(data)) == [*texts[:2], texts[1]]


def test_a_value_on_a_float_bound_passes(table):
    assert verdicts(table(a=decimals("0.1", "0.3")), prep.within_bounds(0.1, 0.3)) == ["passed"]


def test_learned_bounds_round_inward_to_the_scale(table):
    data = table(a=decimals("0.1", "0.2", "0.3", "0.4", "0.5", "6.0"))
    result = prep.fix(data, prep.build_schema(prep.iqr_bounds()))
    assert result.plan.bounds == {"a": (-0.1, 0.8)}
    assert spelt(result.data) == ["0.1", "0.2", "0.3", "0.4", "0.5", "0.8"]
    assert spelt(result.plan.apply(pd.DataFrame({"a": decimals("7", "7.000")}))) == ["0.8", "0.800"]


def test_every_rule_judges_decimals_as_it_does_floats(table):
    rng = np.random.default_rng(0)
    a, b = (rng.lognormal(5, size=200).round().astype(int) for _ in "ab")
    cents = {"a": a, "b": b, "sum": a + b, "near": 2 * a + b % 2}
    y = (a > np.median(a)) ^ (rng.random(200) < 0.2)
    exact = table(**{c: [Decimal(int(n)).scaleb(-2) for n in v] for c, v in cents.items()}, y=y)
    floats = pd.DataFrame({c: v / 100 for c, v in cents.items()}).assign(y=y)
    rules = [
        *(prep.iqr_bounds(), prep.std_bounds(), prep.mad_bounds(), prep.percentile_bounds()),
        *(prep.max_correlation(), prep.max_correlation(method="spearman")),
        *(prep.no_linear_combinations(), prep.no_multivariate_outliers("elliptic_envelope")),
        *(prep.top_features(2, "anova"), prep.min_relevance(), prep.no_target_leakage()),
    ]
    found, expected = (
        prep.audit(data, prep.build_schema(*rules, target="y")).to_frame()
        for data in (exact, floats)
    )
    assert found["status"].tolist() == expected["status"].tolist()
    np.testing.assert_allclose(found["observed"], expected["observed"], atol=1e-9)


def test_the_gate_watches_the_range(table):
    def money(factor):
        return table(a=[Decimal(n * factor).scaleb(-2) for n in range(300)])

    gate = prep.fix(money(1), prep.recommended_schema()).plan.batch_schema()
    assert prep.audit(money(1), gate).passed
    assert prep.audit(pd.DataFrame({"a": np.arange(300) / 100}), gate).passed
    failed = [f.rule for f in prep.audit(money(100), gate).findings if f.status == "failed"]
    assert failed == ["batch_range"]


def test_a_plan_that_has_decimals_under_the_kind_other(table, tmp_path):
    kept = {"column": "a", "kind": "other", "n_rows": 100, "n_missing": 0, "n_sampled": 100}
    kept |= {"n_top": 80, "n_second": 20, "top_key": zlib.crc32(b"1.50")}
    kept |= {"low": None, "high": None, "n_outside": 0}
    head = {"format": "prepchecks-plan", "version": 1, "target": None, "protected": []}
    (tmp_path / "plan.json").write_text(json.dumps({**head, "kept": [kept], "steps": []}))
    plan = prep.Plan.load(tmp_path / "plan.json")
    usual, other = (table(a=decimals(*[top] * 80, *["2.00"] * 20)) for top in ("1.50", "3.00"))
    assert spelt(plan.apply(usual)) == spelt(usual)
    assert prep.audit(usual, plan.batch_schema()).passed
    assert not prep.audit(other, plan.batch_schema()).passed


def test_objects_may_hold_infinities_and_other_numbers():
    data = pd.DataFrame({"a": [*decimals("1.5", "Infinity", "NaN", "-2.25"), 0, 7]})
    result = prep.fix(data, prep.build_schema(prep.within_bounds(0)))
    assert list(map(str, result.data["a"])) == ["1.5", "8.00", "NaN", "0.00", "0", "7"]


def test_bounds_between_two_decimals_are_an_error():
    data = pl.DataFrame({"a": decimals("1", "2")})
    with pytest.raises(prep.PrepchecksError, match="value lies within the bounds"):
        prep.fix(data, prep.build_schema(prep.within_bounds(0.2, 0.7)))


@pytest.mark.parametrize("form", ["object", "dask"])
def test_decimals_are_numbers_once_their_placeholders_are_gone(form):
    data = FORMS[form](pd.DataFrame({"a": ["?", *decimals("1.5", "2.5", "99.0")]}))
    result = prep.fix(data, prep.build_schema(prep.no_placeholders(), prep.within_bounds(0, 10)))
    assert spelt(result.data) == [None, "1.5", "2.5", "10.0"]


def test_a_target_of_many_decimal_classes(table):
    data = table(a=[None, 1.0] * 70, y=[Decimal(n // 10).scaleb(-1) for n in range(140)])
    assert prep.audit(data, prep.build_schema(prep.nan_class_balance(), target="y")).passed


def test_a_plan_made_on_floats_reads_decimals_as_floats(table):
    plan = prep.fix(pd.DataFrame({"a": [0.5]}), prep.build_schema(prep.no_placeholders())).plan
    assert spelt(plan.apply(table(a=decimals("1.50", "2.25")))) == ["1.5", "2.25"]
