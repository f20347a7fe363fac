import pytest

from tests.report.pages import lab_report
from tests.support.command import run

__all__ = ["run"]


@pytest.fixture(autouse=True)
def fixed_time(monkeypatch):
    """Pages that are compared with each other must not differ in their time."""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")


@pytest.fixture(scope="session")
def lab():
    """The quick start's fix."""
    return lab_report()
