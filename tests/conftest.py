import pytest

from tests.support import helpers
from tests.support.engines import ENGINES


@pytest.fixture(params=ENGINES)
def engine(request, monkeypatch):
    """The name of each engine in turn. The helpers repeat their work on it."""
    monkeypatch.setitem(helpers.CHOSEN, "engine", request.param)
    return request.param
