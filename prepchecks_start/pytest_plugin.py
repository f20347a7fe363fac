"""The pytest plugin: the `plan_snapshot` fixture, and the flag that accepts a changed plan.

It loads in every test run of everyone who installs prepchecks, so it imports nothing but pytest
until a test asks for the fixture.
"""

from typing import TYPE_CHECKING

import pytest

# Not `lazy import`: pytest reads every name in a plugin, which would carry out the import.
if TYPE_CHECKING:
    from prepchecks.testing import PlanSnapshot

_FLAG = "--accept-plans"
_ACCEPTED = "prepchecks_accepted_plan"


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the flag."""
    parser.getgroup("prepchecks").addoption(
        _FLAG,
        action="store_true",
        help="save new and changed plans as the snapshots of the tests that use plan_snapshot",
    )


@pytest.fixture
def plan_snapshot(request: pytest.FixtureRequest) -> PlanSnapshot:
    """Call it with a prepchecks plan; the test fails with a diff when the decisions change."""
    from prepchecks.testing import PlanSnapshot

    item = request.node
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]

    def accept(change: str) -> None:
        # Properties travel with the test's report, also from a pytest-xdist worker.
        item.user_properties.append((_ACCEPTED, change))

    return PlanSnapshot(
        request.path.parent / "plan_snapshots" / request.path.stem,
        ".".join([*classes, item.name]),
        flag=_FLAG,
        accept=accept if request.config.getoption(_FLAG) else None,
        verbose=request.config.getoption("verbose") > 0,
    )


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """Show what the flag accepted, so that no change goes by unseen."""
    if not terminalreporter.config.getoption(_FLAG):
        return
    changes = [
        str(change)
        for reports in terminalreporter.stats.values()
        for report in reports
        if isinstance(report, pytest.TestReport) and report.when == "teardown"
        for name, change in report.user_properties
        if name == _ACCEPTED
    ]
    terminalreporter.section(f"plans accepted: {len(changes)}")
    for change in sorted(changes):
        terminalreporter.line(change)
