"""The page that `--report` asks for, also when the command fails."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import prepchecks as prep
from prepchecks.cli.outputs import check_outputs, refuse_other_content
from prepchecks.cli.request import Request, StopError
from prepchecks.cli.terminal import Terminal
from prepchecks.engines import open_table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.report.results import Results
from prepchecks.report.runs import Applied, Change, Run, Stopped
from prepchecks.safe_files import write_all
lazy from prepchecks.report import rendering


def page_writer(
    request: Request, results: Results, run: Run, impact: prep.Impact | None = None
) -> Callable[[Path], None]:
    """What writes the page to a path."""
    run = run._replace(schema=request.schema)
    return partial(rendering.write, results, title=request.data_name, run=run, impact=impact)


def why_stopped(error: Exception) -> Stopped:
    """As much of the error as a page may show."""
    if isinstance(error, StopError):
        return Stopped(error.summary, has_cause=error.cause is not None)
    return Stopped("the command stopped with an error", has_cause=True)


def write_failed_page(request: Request, error: Exception, terminal: Terminal) -> None:
    """Put a failed page in place of the last run's, unless this run has written its own."""
    path = request.report
    if path is None or terminal.has_written(path):
        return
    try:
        check_outputs([path], request.other_paths)
        refuse_other_content(path)
        nothing = Results((), (0, 0))
        write_all({path: page_writer(request, nothing, Run(stopped=why_stopped(error)))})
    except (PrepchecksError, OSError) as refusal:
        if str(refusal) != str(error):
            terminal.note(f"no page was written: {refusal}")
    else:
        terminal.wrote([path])


def what_was_applied(
    plan: prep.Plan, batch: Any, repaired: Any, changed: Mapping[Label, int], rows_dropped: int
) -> Applied:
    """How the repaired frame differs from the batch."""
    repairs: dict[Label, list[str]] = {label: [] for label in changed}
    for action in (step.action for step in plan.steps):
        for label in repairs.keys() & set(action.writes):
            repairs[label].append(action.words.badge)
    for label in plan.edits.defaulted(repairs):
        repairs[label].append("Filled")
    before, after = open_table(batch).columns, open_table(repaired).columns
    return Applied(
        {label: Change(changed[label], badges) for label, badges in repairs.items()},
        [label for label in before if label not in after],
        [label for label in after if label not in before],
        rows_dropped,
    )
