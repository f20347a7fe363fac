"""What a page says of the run that made it: when that was, and what a command did."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label


class Change(NamedTuple):
    """The cells of one column that a plan changed, and the badges of its repairs there."""

    n_cells: int
    repairs: Sequence[str]


class Applied(NamedTuple):
    """How the data that `apply` wrote differs from the batch."""

    changed: Mapping[Label, Change]
    dropped: Sequence[Label]
    added: Sequence[Label]
    rows_dropped: int


class Stopped(NamedTuple):
    """Why a command failed, in words that quote no cell, and whether it printed more than these."""

    summary: str
    has_cause: bool


class Run(NamedTuple):
    """One run of the command.

    Attributes:
        schema: The schema file, if one was given.
        plan: The plan that the data was judged by, if it is a batch.
        output: The data that was written, if any was.
    """

    schema: Path | None = None
    plan: Path | None = None
    output: str | None = None
    applied: Applied | None = None
    stopped: Stopped | None = None


def page_time() -> datetime:
    """Now, or the time that `SOURCE_DATE_EPOCH` fixes for repeatable output."""
    given = os.environ.get("SOURCE_DATE_EPOCH")
    if not given:
        return datetime.now(UTC)
    try:
        return datetime.fromtimestamp(int(given), UTC)
    except ValueError, OverflowError, OSError:
        raise PrepchecksError(
            f"SOURCE_DATE_EPOCH has to be a whole number of seconds since 1970, got {given!r}"
        ) from None
