"""Reading what a command works on: its data, and its schema or its plan."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import prepchecks as prep
from prepchecks.bridge.index_columns import index_names, with_index_as_columns
from prepchecks.bridge.layout import Layout, protect
from prepchecks.cli.expectations import by_plan, by_schema
from prepchecks.cli.request import BadDataError, Request, StopError
from prepchecks.cli.terminal import Terminal
from prepchecks.errors import PrepchecksError
from prepchecks.files.opening import open_source
from prepchecks.files.options import chosen_columns, matched
from prepchecks.files.sources import Source
from prepchecks.labels import Label, require_columns, show
from prepchecks.schemas.prep_schema import PrepSchema


@contextmanager
def _reading(request: Request, terminal: Terminal) -> Iterator[None]:
    try:
        with terminal.step(f"Reading {request.data_name}"):
            yield
    except PrepchecksError as error:
        raise StopError(f"cannot read {request.data_name}", error) from error


def _open(
    request: Request, terminal: Terminal, index: Collection[Label], stored: Mapping[str, Any]
) -> Source:
    with _reading(request, terminal):
        source = open_source(
            request.data, request.reading, terminal.note, stored=stored, index=index
        )
    if not source.n_rows:
        raise BadDataError(f"{request.data_name} has no rows; check the step that produced it")
    return source


def load_training(request: Request, terminal: Terminal) -> tuple[Source, Any, Any]:
    """The data, its frame, and the schema that the options describe."""
    given = request.schema and prep.load_schema(request.schema)
    index = index_names(given) if given else ()
    source = _open(request, terminal, index, {})
    if index:
        labels = matched(source.names, [*Layout(given).columns, *index])
        require_columns(index, labels, "the schema's index")
        given = with_index_as_columns(given, labels)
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
        schema = PrepSchema.adopt(protect(given, target, [*targets, *excluded, *index], kept))
    with _reading(request, terminal):
        return source, source.load(by_schema(schema, source.names)), schema


def load_plan(request: Request) -> prep.Plan:
    """The plan, which leaves the levels of its index alone, as columns."""
    assert request.plan is not None
    plan = prep.Plan.load(request.plan, request.schema and prep.load_schema(request.schema))
    if not plan.contract.index:
        return plan
    protected = tuple(dict.fromkeys([*plan.protected, *plan.contract.index]))
    return replace(plan, protected=protected, edits=plan.edits.without_index())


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


def load_batch(request: Request, plan: prep.Plan, terminal: Terminal) -> tuple[Source, Any, Any]:
    """The data, its frame typed as in training, and the plan's gate."""
    rate = {} if request.false_alarm is None else {"false_alarm": request.false_alarm}
    gate = plan.batch_schema(**rate, margin=_margins(request.margin), skip=list(request.skip))
    stored = {} if request.no_stored_options else plan.reading
    source = _open(request, terminal, plan.protected, stored)
    with _reading(request, terminal):
        return source, source.load(by_plan(plan, source.names)), gate
