"""The commands. Each takes its options by name and returns its exit code."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from pandera.errors import SchemaErrors

import prepchecks as prep
from prepchecks.bridge.layout import Layout
from prepchecks.cli.loading import load_batch, load_plan, load_training
from prepchecks.cli.outputs import check_outputs, data_output, refuse_other_content
from prepchecks.cli.pages import page_writer, what_was_applied, why_stopped
from prepchecks.cli.request import BadDataError, Request
from prepchecks.cli.template import schema_text
from prepchecks.cli.terminal import Terminal
from prepchecks.engines import open_table
from prepchecks.errors import ParameterError, PrepchecksError
from prepchecks.files.formats import STANDARD_STREAM
from prepchecks.files.options import matched
from prepchecks.files.sources import Source
from prepchecks.files.text_files import TextFiles
from prepchecks.files.writing import Output
from prepchecks.labels import Label, counted, show
from prepchecks.report.runs import Run
from prepchecks.safe_files import write_all


def check(request: Request, terminal: Terminal) -> int:
    """Judge the data by a schema, or as a batch for a plan."""
    check_outputs([request.report], [*request.data, request.plan, request.schema])
    refuse_other_content(request.report)
    if request.plan is None:
        if request.false_alarm is not None or request.margin or request.skip:
            raise PrepchecksError(
                "--false-alarm, --margin and --skip are for the batch gate; pass --plan too"
            )
        _, frame, schema = load_training(request, terminal)
    elif request.impact:
        raise PrepchecksError("--impact measures a schema on training data; leave out --plan")
    elif request.target is not None or request.exclude or request.keep:
        raise PrepchecksError(
            "a plan brings its own target and exclusions; leave out either --plan, or "
            "--target, --exclude and --keep"
        )
    else:
        _, frame, schema = load_batch(request, load_plan(request), terminal)
    with terminal.step("Checking"):
        report = prep.audit(frame, schema)
    run = Run(plan=request.plan)
    impact = _impact(request, frame, schema, terminal)
    if report.passed and (reason := _fatal_warnings(request, report)):
        _stop(request, report, run, terminal, BadDataError(reason), impact)
    _finish(request, report, run, {}, terminal, impact)
    return 0 if report.passed else 1


def fix(request: Request, terminal: Terminal) -> int:
    """Repair the data, and write it with its plan."""
    output = data_output(request, [request.plan, request.report], [*request.data, request.schema])
    refuse_other_content(request.report, request.plan)
    source, frame, schema = load_training(request, terminal)
    unwritten = f"{request.output_name} was not written"
    try:
        with terminal.step("Fixing"):
            result = prep.fix(frame, schema, by=request.by)
    except ParameterError:
        raise
    except (SchemaErrors, PrepchecksError) as error:
        cause = _unrepaired(error) if isinstance(error, SchemaErrors) else error
        # If the rules cannot even run, which is bad usage, the audit raises the same error.
        _stop(request, prep.audit(frame, schema), Run(), terminal, BadDataError(unwritten, cause))
    if reason := _fatal_warnings(request, result.report):
        _stop(request, result.report, Run(), terminal, BadDataError(f"{unwritten}: {reason}"))
    writers = {
        request.output: _data_writer(source, result.data, result.plan, output, drop_rows=True)
    }
    if request.plan:
        writers[request.plan] = replace(result.plan, reading=source.reading).save
    impact = _impact(request, frame, schema, terminal)
    _finish(
        request, result.report, Run(output=request.output_name), writers, terminal, impact, output
    )
    return 0


def apply(request: Request, terminal: Terminal) -> int:
    """Gate a batch, and write it with the plan's repairs."""
    assert request.plan is not None
    output = data_output(request, [request.report], [*request.data, request.plan, request.schema])
    refuse_other_content(request.report)
    plan = load_plan(request)
    source, frame, gate = load_batch(request, plan, terminal)
    with terminal.step("Checking"):
        report = prep.audit(frame, gate)
    run, unwritten = Run(plan=request.plan), f"{request.output_name} was not written"
    reason = _fatal_warnings(request, report) if report.passed else "the batch fails the gate"
    if reason and not request.force:
        refusal = BadDataError(f"{unwritten}: {reason}; --force would write it all the same")
        _stop(request, report, run, terminal, refusal)
    try:
        with terminal.step("Applying the plan"):
            repaired = plan.apply(frame, drop_rows=request.drop_rows)
            if source.large and not report.passed:
                open_table(repaired).gather([], None)  # a stream is lazy: meet any error now
    except PrepchecksError as error:
        _stop(request, report, run, terminal, BadDataError(unwritten, error))
    writers = {
        request.output: _data_writer(source, repaired, plan, output, drop_rows=request.drop_rows)
    }
    with terminal.step("Counting the changes"):
        changed = plan.changed_cells(frame, drop_rows=request.drop_rows)
        lost = (
            report.shape[0] - open_table(repaired).n_rows
            if request.drop_rows and request.report
            else 0
        )
    applied = what_was_applied(plan, frame, repaired, changed, lost)
    run = run._replace(output=request.output_name, applied=applied)
    _finish(request, report, run, writers, terminal, output=output)
    terminal.changed(changed)
    return 0


def explain(request: Request, terminal: Terminal) -> int:
    """Say what a plan does to a column."""
    assert request.plan is not None
    plan = prep.Plan.load(request.plan)
    (label,) = matched([request.column], [*plan.kept, *plan.dropped, *plan.protected])
    terminal.say(plan.explain(label))
    return 0


def init(request: Request, terminal: Terminal) -> int:
    """Write the recommended schema, with the data's columns, as a file to edit."""
    output = request.output
    check_outputs([output], request.data)
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise PrepchecksError(f"init writes YAML, so {output} has to end in .yaml")
    if output.exists() and not request.force:
        raise PrepchecksError(f"{output} exists; choose another name with -o, or pass --force")
    source, frame, schema = load_training(request, terminal)
    text = schema_text(schema, frame, with_dtypes=isinstance(source, TextFiles))
    write_all({output: lambda draft: draft.write_text(text, encoding="utf-8")})
    terminal.wrote([output])
    return 0


def _impact(request: Request, frame: Any, schema: Any, terminal: Terminal) -> prep.Impact | None:
    """What the schema does to a model's score, if that was asked for."""
    if not request.impact:
        return None
    if Layout(schema).target is None:
        raise PrepchecksError("--impact needs a target to predict; pass --target")
    with terminal.step("Measuring the impact"):
        return prep.impact(frame, schema)


def _data_writer(
    source: Source, repaired: Any, plan: prep.Plan, output: Output, *, drop_rows: bool
) -> Callable[[Path], None]:
    actions = [step.action for step in plan.steps]
    written = [label for action in actions for label in action.writes]
    by_the_schema = [label for label in open_table(repaired).columns if plan.edits.touches(label)]
    edited: dict[Label, Any] = dict.fromkeys([*written, *by_the_schema])
    edited |= {action.column: action for action in actions if action.conversion}
    drops = drop_rows and any(action.drops_rows for action in actions)
    kept = partial(plan.kept_rows, source.data) if drops else None
    return partial(source.write, repaired, kept, edited, output=output)


def _fatal_warnings(request: Request, report: prep.Report) -> str | None:
    """Why the report's warnings fail the command, if they do."""
    n_warnings = sum(finding.status == "warned" for finding in report.findings)
    if not (request.fail_on_warnings and n_warnings):
        return None
    return f"the data got {counted(n_warnings, 'warning')}, and --fail-on-warnings allows none"


def _stop(
    request: Request,
    report: prep.Report,
    run: Run,
    terminal: Terminal,
    error: BadDataError,
    impact: prep.Impact | None = None,
) -> NoReturn:
    """Give the report and its page, and fail with no data written."""
    _finish(request, report, run._replace(stopped=why_stopped(error)), {}, terminal, impact)
    raise error


def _finish(
    request: Request,
    report: prep.Report,
    run: Run,
    writers: dict[Path, Any],
    terminal: Terminal,
    impact: prep.Impact | None = None,
    output: Output | None = None,
) -> None:
    """Write the files and the page. Only then print the report, so that it is true."""
    folder = request.output if output and output.is_folder else None
    if request.report:
        writers = {**writers, request.report: page_writer(request, report, run, impact)}
    if write_piped := writers.pop(STANDARD_STREAM, None):
        # The next program gets nothing until all is complete, or it would take a part for all.
        with TemporaryDirectory() as scratch:
            draft = Path(scratch, "data")
            with terminal.step("Writing"):
                write_piped(draft)
                write_all(writers)
            terminal.send(draft)
    elif writers:
        with terminal.step("Writing"):
            write_all(writers, folder)
    terminal.report(report, passed=report.passed and not _fatal_warnings(request, report))
    if impact:
        terminal.impact(impact)
    terminal.wrote(list(writers))


def _unrepaired(errors: SchemaErrors) -> str:
    reasons = [
        show(str(error).partition("\n")[0][:200].rstrip(":")) for error in errors.schema_errors[:5]
    ]
    return "\n  ".join(["checks that have no repair still fail; correct the data", *reasons])
