import pytest

from prepchecks.engines import record_batches
from tests.support import helpers
from tests.support.engines import ENGINES, as_they_come


@pytest.fixture(params=ENGINES)
def engine(request, monkeypatch):
    """The name of each engine in turn. The helpers repeat their work on it."""
    monkeypatch.setitem(helpers.CHOSEN, "engine", request.param)
    monkeypatch.setattr(record_batches, "in_partitions", as_they_come)
    return request.param
