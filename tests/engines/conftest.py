import pytest

from prepchecks.engines import streams


@pytest.fixture(autouse=True)
def spooled_past_one_partition(monkeypatch):
    """So that the short tables of these tests are worked on in partitions."""
    monkeypatch.setattr(streams, "_HELD_PARTITIONS", 1)
