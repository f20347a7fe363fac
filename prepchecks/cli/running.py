"""Running a command, so that whatever happens ends in a message and an exit code."""

import os
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any, NoReturn

from prepchecks.cli import commands
from prepchecks.cli.pages import write_failed_page
from prepchecks.cli.request import BadDataError, Request
from prepchecks.cli.terminal import Terminal
from prepchecks.errors import PrepchecksError
from prepchecks.files.formats import STANDARD_STREAM
from prepchecks.files.inputs import expanded
from prepchecks.files.options import ReadOptions


def run(verb: str, options: Mapping[str, Any]) -> int:
    """Run a command with the options of its command line, and return the exit code."""
    given = dict(options)
    piped = given.get("output") == STANDARD_STREAM
    terminal = Terminal(given.pop("as_json", False), data_on_stdout=piped)
    reading = {f.name: given.pop(f.name) for f in fields(ReadOptions) if f.name in given}
    request = Request(ReadOptions(), **given)
    try:
        with _tidy_on_termination(), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the rules' warnings are in the report
            request = replace(request, reading=ReadOptions(**reading), data=expanded(request.data))
            code: int = getattr(commands, verb)(request, terminal)
    except Exception as error:
        write_failed_page(request, error, terminal)
        if os.environ.get("PREPCHECKS_TRACEBACK"):
            raise
        terminal.error(_reason(error))
        code = 1 if isinstance(error, BadDataError) else 2
    try:
        terminal.close()
    except OSError as error:
        terminal.error(_reason(error))
        return 2
    return code


def _reason(error: Exception) -> str:
    if isinstance(error, PrepchecksError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "the data does not fit in memory; free some, or pass fewer columns"
    return (
        f"unexpected {type(error).__name__}: {error}; set PREPCHECKS_TRACEBACK=1 to see where, "
        "and report it"
    )


@contextmanager
def _tidy_on_termination() -> Iterator[None]:
    """A scheduler stops a job with SIGTERM, which by default would leave the drafts behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def leave(number: int, _: object) -> NoReturn:
        raise SystemExit(128 + number)

    earlier = signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
