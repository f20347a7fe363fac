import matplotlib
import pytest
from matplotlib import pyplot

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    pyplot.close("all")  # the examples in the docs leave theirs open
    yield
    pyplot.close("all")
