"""Each private or undocumented interface that the engines and the transformer rely on.

If one fails after an upgrade, the library has changed it. The message says where we use it.
"""

import dask
import dask.dataframe as dd
import ibis
import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler


class Labelled(pd.DataFrame):
    _metadata = ["unit"]  # noqa: RUF012

    @property
    def _constructor(self):
        return Labelled


def test_pandas_gives_a_columns_array_without_a_copy():
    use = "DataFrame._get_column_array, in engines/pandas.py"
    assert hasattr(pd.DataFrame, "_get_column_array"), use
    frame = pd.DataFrame({"a": [1.5], "b": pd.array([1]), "c": pd.to_datetime(["2020-01-01"])})
    arrays = [frame._get_column_array(at) for at in range(3)]
    kinds = [np.ndarray, pd.arrays.IntegerArray, pd.arrays.DatetimeArray]
    assert list(map(type, arrays)) == kinds, use
    assert np.shares_memory(arrays[0], frame["a"].to_numpy()), use


def test_pandas_makes_a_frame_from_blocks_without_a_copy():
    use = "pandas.api.internals.create_dataframe_from_blocks, in engines/pandas.py"
    from pandas.api.internals import create_dataframe_from_blocks

    numbers, texts = np.array([[1.0], [2.0]]), np.array([["x"]], dtype=object)
    blocks = [(numbers, np.array([0, 2])), (texts, np.array([1]))]
    frame = create_dataframe_from_blocks(blocks, pd.RangeIndex(1), pd.Index(list("abc")))
    assert frame.to_dict("list") == {"a": [1], "b": ["x"], "c": [2]}, use
    assert frame["b"].dtype == object, use
    assert np.shares_memory(numbers, frame["c"].to_numpy()), use


def test_pandas_passes_on_a_subclass_and_its_metadata():
    use = "DataFrame._constructor and __finalize__, in engines/pandas.py"
    assert pd.DataFrame()._constructor is pd.DataFrame, use
    given = Labelled({"a": [1]})
    given.unit, given.attrs = "kg", {"source": "scale"}
    made = given._constructor(pd.DataFrame({"a": [2]})).__finalize__(given)
    assert (type(made), made.unit, made.attrs) == (Labelled, "kg", given.attrs), use
    assert pd.Series([1]).__finalize__(pd.Series([2], name="a")).name == "a", use


def test_a_nullable_array_keeps_its_numbers_in_numpy():
    use = "the _data of a nullable array, in engines/pandas_columns.py"
    for dtype in ("Int16", "Float32"):
        values = getattr(pd.array([7, None], dtype=dtype), "_data", None)
        assert isinstance(values, np.ndarray), use
        assert (values.dtype, len(values), values[0]) == (dtype.lower(), 2, 7), use


def test_dask_describes_its_partitions_by_an_empty_frame():
    frame = pd.DataFrame({"a": [1.5]}, index=[7])
    empty = getattr(dd.from_pandas(frame), "_meta", None)
    assert frame[:0].equals(empty), "DataFrame._meta, in engines/dask.py"


def test_dask_runs_our_tasks_on_the_scheduler_that_the_user_chose():
    use = "dask.base.get_scheduler and dask.task_spec, in engines/dask.py"
    from dask.base import get_scheduler
    from dask.task_spec import Task, TaskRef

    frame = dd.from_pandas(pd.DataFrame({"a": [1, 2, 3]}), npartitions=1).optimize()
    graph = dict(frame.__dask_graph__())
    graph["rows"] = Task("rows", len, TaskRef(frame.__dask_keys__()[0]))
    with dask.config.set(scheduler="synchronous"):
        scheduler = get_scheduler(collections=[frame])
    assert scheduler is dask.get, use
    assert list(scheduler(graph, ["rows"])) == [3], use


def test_dask_marks_categories_as_unknown():
    use = "dask.dataframe.utils.clear_known_categories, in engines/dask.py"
    from dask.dataframe.utils import clear_known_categories

    frame = pd.DataFrame({"a": ["x"], "b": ["y"]}, dtype="category")
    meta = clear_known_categories(frame[:0], cols=["a"], index=False)
    made = dd.from_pandas(frame).map_partitions(pd.DataFrame.copy, meta=meta)
    assert (made["a"].cat.known, made["b"].cat.known) == (False, True), use


def test_scikit_learn_keeps_the_choice_of_set_output_on_the_step():
    step = StandardScaler().set_output(transform="pandas")
    chosen = getattr(step, "_sklearn_output_config", None)
    assert chosen == {"transform": "pandas"}, "_sklearn_output_config, in sklearn/transformer.py"


def test_ibis_gives_the_duckdb_relation_of_a_table():
    use = "the DuckDB backend's _to_duckdb_relation, in engines/queries.py"
    table = ibis.memtable({"a": [1, 2]})
    relation = ibis.get_backend(table)._to_duckdb_relation(table.filter(table.a > 1))
    assert relation.fetchall() == [(2,)], use
