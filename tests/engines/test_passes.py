"""How often, and how much of, a table in partitions is read."""

from collections import Counter

import dask
import dask.dataframe as dd
import duckdb
import fsspec
import numpy as np
import pandas as pd
import pandera.pandas as pa
import polars as pl
import pyarrow.dataset as ds
import pytest
from pyarrow.fs import FSSpecHandler, PyFileSystem

import prepchecks as prep
from benchmarks.workloads import TARGET, five_rules, lab_table
from prepchecks.engines import record_batches
from prepchecks.engines.record_batches import RecordBatches
from tests.support.engines import arrow_table
from tests.support.helpers import assert_same_plan

LONG = lab_table(140_000, 20)
TABLES = {"long": LONG, "rounded": LONG.round(1), "short": LONG[:900], "wide": lab_table(3000, 500)}


def counting_batches(frame, reads):
    table = arrow_table(frame)

    def read(names):
        reads.append(names or table.column_names)
        return table.select(reads[-1]).to_batches()

    return RecordBatches(table.schema, read)


def counting_dask(frame, reads):
    def read(first):
        reads.extend([list(frame)] * first)
        return frame[: len(frame) // 2] if first else frame[len(frame) // 2 :]

    parts = [dask.delayed(read)(first) for first in (True, False)]
    return dd.from_delayed(parts, meta=frame[:0], verify_meta=False)


on_both = pytest.mark.parametrize("counting", [counting_batches, counting_dask])


@on_both
@pytest.mark.parametrize("name", TABLES)
def test_the_five_rule_fix_reads_three_times(counting, name):
    reads, frame = [], TABLES[name]
    result = prep.fix(counting(frame, reads), five_rules())
    assert len(reads) == 3
    assert_same_plan(result.plan, prep.fix(frame, five_rules()).plan)


@pytest.mark.parametrize("size", [1e-30, 1e60])
def test_a_column_that_the_sample_scales_badly_is_still_judged(size):
    frame = LONG[["lab_00000", "lab_00001"]].assign(rare=0.0, twin=0.0)
    frame.loc[[5, 70_001], ["rare", "twin"]] = [[size, 2 * size], [3 * size, 6 * size]]
    schema = prep.build_schema(prep.max_correlation(0.9))
    assert prep.fix(counting_batches(frame, []), schema).plan.dropped == {"twin": "max_correlation"}


@pytest.mark.parametrize("n_values", [3, 5000, 13_990, 14_100, 25_000])
def test_near_zero_variance_counts_as_in_memory(n_values):
    values = np.random.default_rng(0).permutation(np.arange(len(LONG)) % n_values) / 7
    values[::20] = 0
    frame, schema = pd.DataFrame({"a": values}), prep.build_schema(prep.near_zero_variance())
    found = prep.audit(counting_dask(frame, []), schema).findings
    assert found == prep.audit(frame, schema).findings


@on_both
@pytest.mark.parametrize("declared", [False, True])
def test_the_gate_reads_at_most_twice(counting, declared):
    column = pa.Column(float, pa.Check.ge(0), nullable=True, coerce=True)
    rules = [prep.no_placeholders(), prep.iqr_bounds()]
    columns = {"lab_00000": column, "key": pa.Column(int, unique=True)} if declared else None
    frame = LONG.assign(key=range(len(LONG)))
    gate = prep.fix(frame[:5000], prep.build_schema(*rules, columns=columns)).plan.batch_schema()
    for verb in (lambda data: prep.audit(data, gate), gate.validate):
        reads = []
        verb(counting(frame[5000:], reads))
        assert 1 <= len(reads) <= 2


class CountingFiles(FSSpecHandler):
    def __init__(self):
        super().__init__(fsspec.filesystem("file"))
        self.opened = Counter()

    def open_input_file(self, path):
        self.opened[path] += 1
        return super().open_input_file(path)


@pytest.mark.parametrize(("small_bytes", "n_reads"), [(1 << 26, 1), (1000, 3)])
def test_parquet_files_are_read_once_if_they_are_small(small_bytes, n_reads, monkeypatch, tmp_path):
    monkeypatch.undo()
    monkeypatch.setattr(record_batches, "_SMALL_BYTES", small_bytes)
    for at in range(2):
        LONG[at * 70_000 :][:70_000].to_parquet(tmp_path / f"{at}.parquet", index=False)
    files = CountingFiles()
    dataset = ds.dataset(str(tmp_path), filesystem=PyFileSystem(files))
    files.opened.clear()
    result = prep.fix(dataset, five_rules())
    assert list(files.opened.values()) == [n_reads] * 2
    assert result.data.to_table().to_pandas().equals(prep.fix(LONG, five_rules()).data)


@pytest.mark.parametrize("lazy", [lambda table: pl.from_arrow(table).lazy(), duckdb.from_arrow])
def test_a_query_of_a_few_partitions_is_judged_on_all_its_rows(lazy, monkeypatch):
    monkeypatch.undo()
    schema = prep.build_schema(prep.max_correlation(0.9, "spearman"))
    found, expected = (
        prep.audit(data, schema).findings for data in (lazy(arrow_table(LONG)), LONG)
    )
    assert [finding.message for finding in found] == [finding.message for finding in expected]


def test_a_pass_reads_only_the_columns_that_it_needs():
    reads = []
    schema = prep.build_schema(prep.iqr_bounds(columns=["lab_00000"]))
    prep.audit(counting_batches(LONG, reads), schema)
    assert reads[1:] == [["lab_00000"]] * 2


def test_a_column_that_decides_which_rows_stay_is_read_with_the_others():
    frame = LONG[:2000]
    rules = [
        prep.labelled_rows(),
        prep.max_row_nan_share(0.4),
        prep.iqr_bounds(columns="lab_00000"),
    ]
    schema = prep.build_schema(*rules, target=TARGET)
    assert_same_plan(
        prep.fix(counting_batches(frame, []), schema).plan, prep.fix(frame, schema).plan
    )


def test_a_source_that_changes_between_reads_is_refused():
    table, lengths = arrow_table(LONG[:900]), iter([900, 800])
    changing = RecordBatches(table.schema, lambda _: [table[: next(lengths)]])
    with pytest.raises(prep.PrepchecksError, match="rows changed between two reads"):
        prep.audit(changing, five_rules())


def test_an_expected_statistic_that_raises_ends_only_the_call_that_asks_for_it():
    class Broken(prep.Statistic):
        def summarise(self, column):
            raise ZeroDivisionError

        merge = None

    profile, broken = prep.Profile(prep.engines.open_table(counting_dask(LONG, []))), Broken()
    profile.expect([TARGET], broken)
    assert profile.moments([TARGET])[TARGET].mean == pytest.approx(np.mean(LONG[TARGET]))
    with pytest.raises(ZeroDivisionError):
        profile.measure([TARGET], broken)


def test_progress_names_each_pass_and_rule(capsys):
    data = counting_batches(LONG[:900], reads := [])
    with prep.show_progress():
        prep.audit(data, five_rules())
    lines = capsys.readouterr().err.splitlines()
    passes = [f"reading the table, pass {at}" for at in range(1, len(reads) + 1)]
    assert [line for line in lines if "pass" in line] == passes
    assert "iqr_bounds: judging 20 columns" in lines
    prep.audit(data, five_rules())
    assert capsys.readouterr().err == ""
