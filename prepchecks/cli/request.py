"""What a command is asked to do, and the errors that stop it."""

from dataclasses import dataclass
from pathlib import Path

from prepchecks.errors import PrepchecksError
from prepchecks.files.formats import STANDARD_STREAM
from prepchecks.files.inputs import described
from prepchecks.files.options import ReadOptions


class StopError(PrepchecksError):
    """The command cannot finish. A page shows the `summary`, but `cause` may quote cells."""

    def __init__(self, summary: str, cause: object = None) -> None:
        super().__init__(summary if cause is None else f"{summary}: {cause}")
        self.summary, self.cause = summary, cause


class BadDataError(StopError):
    """The file was read, and its data is why the command cannot finish."""


@dataclass(frozen=True)
class Request:
    """A command's arguments and options, by their names on the command line."""

    reading: ReadOptions
    data: tuple[Path, ...] = ()
    output: Path = Path()
    output_format: str | None = None
    plan: Path | None = None
    schema: Path | None = None
    report: Path | None = None
    target: str | None = None
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    column: str = ""
    by: str | None = None
    false_alarm: float | None = None
    margin: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    impact: bool = False
    force: bool = False
    drop_rows: bool = False
    fail_on_warnings: bool = False
    no_stored_options: bool = False

    @property
    def data_name(self) -> str:
        """What messages call the data."""
        return described(self.data)

    @property
    def output_name(self) -> str:
        """What messages call the output."""
        return "standard output" if self.output == STANDARD_STREAM else str(self.output)

    @property
    def other_paths(self) -> list[Path | None]:
        """Every file and folder that the command was given, but the page."""
        return [*self.data, self.plan, self.schema, self.output if self.output.name else None]
