"""The commands. Each takes its options by name and returns its exit code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from pandera.errors import SchemaErrors

import prepchecks as prep
from prepchecks.bridge.layout import Layout, protect
from prepchecks.cli.expectations import by_plan, by_schema
from prepchecks.cli.outputs import check_outputs, is_folder
from prepchecks.cli.pages import page_writer, what_was_applied, why_stopped
from prepchecks.cli.request import BadDataError, Request, StopError
from prepchecks.cli.template import schema_text
from prepchecks.cli.terminal import Terminal
from prepchecks.errors import ParameterError, PrepchecksError
from prepchecks.files.opening import open_source
from prepchecks.files.options import chosen_columns, matched
from prepchecks.files.sources import Source, TextFile
from prepchecks.labels import Label, counted, require_columns, show
from prepchecks.report.runs import Run
from prepchecks.safe_files import write_all
from prepchecks.schemas.prep_schema import PrepSchema


def check(request: Request, terminal: Terminal) -> int:
    """Judge the data by a schema, or as a batch for a plan."""
    check_outputs([request.report], [request.data, request.plan, request.schema])
    if request.plan is None:
        if request.false_alarm is not None or request.margin or request.skip:
            raise PrepchecksError(
                "--false-alarm, --margin and --skip are for the batch gate; pass --plan too"
            )
        _, frame, schema = _training(request, terminal)
    elif request.impact:
        raise PrepchecksError("--impact measures a schema on training data; leave out --plan")
    elif request.target is not None or request.exclude or request.keep:
        raise PrepchecksError(
            "a plan brings its own target and exclusions; leave out either --plan, or "
            "--target, --exclude and --keep"
        )
    else:
        _, frame, schema = _batch(request, _plan(request), terminal)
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
    check_outputs([request.output, request.plan, request.report], [request.data, request.schema])
    is_folder(request.output, request.data)
    source, frame, schema = _training(request, terminal)
    unwritten = f"{request.output} was not written"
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
    writers = {request.output: _data_writer(request, source, result.data, result.plan)}
    if request.plan:
        writers[request.plan] = result.plan.save
    impact = _impact(request, frame, schema, terminal)
    _finish(request, result.report, Run(output=request.output), writers, terminal, impact)
    return 0


def apply(request: Request, terminal: Terminal) -> int:
    """Gate a batch, and write it with the plan's repairs."""
    assert request.plan is not None
    check_outputs([request.output, request.report], [request.data, request.plan, request.schema])
    is_folder(request.output, request.data)
    plan = _plan(request)
    source, frame, gate = _batch(request, plan, terminal)
    with terminal.step("Checking"):
        report = prep.audit(frame, gate)
    run, unwritten = Run(plan=request.plan), f"{request.output} was not written"
    reason = _fatal_warnings(request, report) if report.passed else "the batch fails the gate"
    if reason and not request.force:
        refusal = BadDataError(f"{unwritten}: {reason}; --force would write it all the same")
        _stop(request, report, run, terminal, refusal)
    try:
        with terminal.step("Applying the plan"):
            repaired = plan.apply(frame, drop_rows=request.drop_rows)
            if request.data.is_dir() and not report.passed:
                repaired.head(1)  # Dask is lazy: meet a column of the wrong kind now
    except PrepchecksError as error:
        _stop(request, report, run, terminal, BadDataError(unwritten, error))
    writers = {request.output: _data_writer(request, source, repaired, plan)}
    with terminal.step("Counting the changes"):
        changed = plan.changed_cells(frame, drop_rows=request.drop_rows)
        lost = report.shape[0] - len(repaired) if request.drop_rows and request.report else 0
    applied = what_was_applied(plan, frame, repaired, changed, lost)
    run = run._replace(output=request.output, applied=applied)
    _finish(request, report, run, writers, terminal)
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
    check_outputs([output], [request.data])
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise PrepchecksError(f"init writes YAML, so {output} has to end in .yaml")
    if output.exists() and not request.force:
        raise PrepchecksError(f"{output} exists; choose another name with -o, or pass --force")
    source, frame, schema = _training(request, terminal)
    text = schema_text(schema, frame, with_dtypes=isinstance(source, TextFile))
    write_all({output: lambda draft: draft.write_text(text, encoding="utf-8")})
    terminal.wrote([output])
    return 0


@contextmanager
def _reading(request: Request, terminal: Terminal) -> Iterator[None]:
    try:
        with terminal.step(f"Reading {request.data.name}"):
            yield
    except PrepchecksError as error:
        raise StopError(f"cannot read {request.data}", error) from error


def _open(request: Request, terminal: Terminal) -> Source:
    with _reading(request, terminal):
        source = open_source(request.data, request.reading, terminal.note)
    if not source.n_rows:
        raise BadDataError(f"{request.data} has no rows; check the step that produced it")
    return source


def _training(request: Request, terminal: Terminal) -> tuple[Source, Any, Any]:
    """The data, its frame, and the schema that the options describe."""
    given = request.schema and prep.load_schema(request.schema)
    source = _open(request, terminal)
    targets = matched([] if request.target is None else [request.target], source.names)
    excluded = chosen_columns(request.exclude, source.names)
    kept = chosen_columns(request.keep, source.names)
    require_columns(kept, source.names, "the kept column")
    require_columns(targets, source.names, "the target")
    require_columns(excluded, source.names, "the excluded column")
    target = next(iter(targets), None)
    if given is None:
        schema = prep.recommended_schema(target, excluded, keep=kept)
    elif targets and (named := Layout(given).target) not in (None, target):
        raise PrepchecksError(
            f"the schema's target is {show(named)}, not {show(target)}; leave out --target"
        )
    else:
        schema = PrepSchema.adopt(protect(given, target, [*targets, *excluded], kept))
    with _reading(request, terminal):
        return source, source.load(by_schema(schema, source.names)), schema


def _plan(request: Request) -> prep.Plan:
    assert request.plan is not None
    return prep.Plan.load(request.plan, request.schema and prep.load_schema(request.schema))


def _margins(options: tuple[str, ...]) -> dict[str | None, float]:
    """From `0.3`, `age=0.3` or `age:range=0.3`."""
    margins = {}
    for option in options:
        where, _, number = option.rpartition("=")
        try:
            margins[where or None] = float(number)
        except ValueError:
            raise PrepchecksError(
                f"--margin takes a number, as in 0.3, age=0.3 or age:missing=0.3, got {option!r}"
            ) from None
    return margins


def _batch(request: Request, plan: prep.Plan, terminal: Terminal) -> tuple[Source, Any, Any]:
    """The data, its frame typed as in training, and the plan's gate."""
    rate = {} if request.false_alarm is None else {"false_alarm": request.false_alarm}
    gate = plan.batch_schema(**rate, margin=_margins(request.margin), skip=list(request.skip))
    source = _open(request, terminal)
    with _reading(request, terminal):
        return source, source.load(by_plan(plan, source.names)), gate


def _impact(request: Request, frame: Any, schema: Any, terminal: Terminal) -> prep.Impact | None:
    """What the schema does to a model's score, if that was asked for."""
    if not request.impact:
        return None
    if Layout(schema).target is None:
        raise PrepchecksError("--impact needs a target to predict; pass --target")
    with terminal.step("Measuring the impact"):
        return prep.impact(frame, schema)


def _data_writer(
    request: Request, source: Source, repaired: Any, plan: prep.Plan
) -> Callable[[Path], None]:
    actions = [step.action for step in plan.steps]
    written = [label for action in actions for label in action.writes]
    by_the_schema = [label for label in repaired.columns if plan.edits.touches(label)]
    edited: dict[Label, Any] = dict.fromkeys([*written, *by_the_schema])
    edited |= {action.column: action for action in actions if action.conversion}
    return partial(source.write, repaired, edited, like=request.output)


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
) -> None:
    """Write the files and the page. Only then print the report, so that it is true."""
    folder = request.output if writers and is_folder(request.output, request.data) else None
    if request.report:
        writers = {**writers, request.report: page_writer(request, report, run, impact)}
    if writers:
        with terminal.step("Writing"):
            write_all(writers, folder)
    terminal.report(report, passed=report.passed and not _fatal_warnings(request, report))
    if impact:
        terminal.impact(impact)
    terminal.wrote(list(writers))


def _unrepaired(errors: SchemaErrors) -> str:
    reasons = [show(str(error).partition("\n")[0][:200]) for error in errors.schema_errors[:5]]
    return "\n  ".join(["checks that have no repair still fail; correct the data", *reasons])
