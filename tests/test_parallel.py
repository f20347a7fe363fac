import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from prepchecks import parallel
from prepchecks.parallel import each_product


def blas_threads(_=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    if not blas_threads():
        pytest.skip("this BLAS does not let its threads be set")
    monkeypatch.setenv("PREPCHECKS_THREADS", "2")
    with threadpool_limits(2, user_api="blas"):
        yield


def test_blas_keeps_its_threads_for_few_or_small_products():
    assert each_product(blas_threads, range(3), products=10**12) == [{2}] * 3
    assert each_product(blas_threads, range(8), products=1000) == [{2}] * 8


def test_blas_has_one_thread_among_many_products_and_then_gets_its_own_back():
    assert each_product(blas_threads, range(4), products=10**12) == [{1}] * 4
    assert blas_threads() == {2}


def test_overlapping_blocks_give_blas_its_threads_back():
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        first, second = parallel.one_blas_thread(), parallel.one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() <= {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before
