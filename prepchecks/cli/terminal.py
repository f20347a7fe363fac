"""What a command prints. Results go to standard output unless the data does."""

import io
import json
import math
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click
lazy from rich.console import Console
lazy from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from prepchecks.labels import Label, as_label, counted, show, show_some
from prepchecks.progress import show_progress
from prepchecks.report.report import FIELDS, Report, text_lines
from prepchecks.scoring.results import Impact

_COLOURS = {"failed": "red", "warned": "yellow"}


def harmless(text: str) -> str:
    """The text with control characters escaped, so that a terminal only prints them."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


class Terminal:
    """The output of one command: lines for people, or with `as_json`, one object at the end."""

    def __init__(self, as_json: bool, *, data_on_stdout: bool = False) -> None:
        self.as_json, self.data_on_stdout = as_json, data_on_stdout
        self.result: dict[str, Any] = {"notes": [], "written": []}
        self._held: list[str] | None = None
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")

    @contextmanager
    def step(self, doing: str) -> Iterator[None]:
        """Show what is going on, and for how long, if a person is watching."""
        if not sys.stderr.isatty():
            yield
            return
        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False)
        progress = Progress(
            *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True
        )
        task = progress.add_task(harmless(doing), total=None)

        def show_line(line: str) -> None:
            progress.update(task, description=harmless(f"{doing}: {line}"))

        self._held = []
        try:
            with progress, show_progress(show_line):
                yield
        finally:
            held, self._held = self._held, None
            for line in held:
                self._aside(line)

    def say(self, text: str) -> None:
        """Print a result."""
        if not self.as_json:
            self._print(harmless(text))

    def note(self, text: str) -> None:
        """Mention something that was decided on the way."""
        self.result["notes"].append(text)
        self._aside(f"Note: {text}")

    def error(self, text: str) -> None:
        """Say why the command stops."""
        self.result["error"] = text
        self._aside(f"Error: {text}")

    def wrote(self, paths: Sequence[Path]) -> None:
        """Name the files that were written."""
        self.result["written"] += map(str, paths)
        for path in paths:
            self.say(f"Wrote {path}")

    def has_written(self, path: Path) -> bool:
        """Whether `wrote` has named this file."""
        return str(path) in self.result["written"]

    def changed(self, cells: Mapping[Label, int]) -> None:
        """Say how many cells a plan changed, and in which columns most."""
        total = self.result["changed_cells"] = sum(cells.values())
        most = sorted(cells, key=cells.__getitem__, reverse=True)
        where = show_some([f"{cells[label]:,} in {show(label)}" for label in most])
        self.say(f"Changed {counted(total, 'cell')}{f': {where}' if cells else ''}")

    def report(self, report: Report, *, passed: bool) -> None:
        """Print the findings, and in JSON also the command's verdict on them."""
        if self.as_json:
            self.result = {"passed": passed, **_document(report), **self.result}
            return
        for line, heading in text_lines(report):
            text = harmless(line)
            if heading and not os.environ.get("NO_COLOR"):
                text = click.style(text, _COLOURS.get(heading), bold=True)
            self._print(text)

    def impact(self, impact: Impact) -> None:
        """Print what the schema does to a model's score."""
        fields = ("metric", "before", "after", "harmful", "notes")
        effects = impact.to_frame().to_dict("records")
        self.result["impact"] = _plain(
            {**{f: getattr(impact, f) for f in fields}, "effects": effects}
        )
        self.say(f"\n{impact}")

    def close(self) -> None:
        """Print the JSON object, if that was asked for."""
        if self.as_json:
            self._print(json.dumps(self.result, allow_nan=False))

    def send(self, data: Path) -> None:
        """Copy a file to standard output."""
        with data.open("rb") as file, _reader_may_leave(sys.stdout):
            shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.flush()

    def _print(self, text: str) -> None:
        with _reader_may_leave(sys.stderr if self.data_on_stdout else sys.stdout):
            click.echo(text, err=self.data_on_stdout)

    def _aside(self, line: str) -> None:
        if self._held is None:
            click.echo(harmless(line), err=True)
        else:
            self._held.append(line)


@contextmanager
def _reader_may_leave(stream: TextIO) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # a reader such as `head` closed the pipe; still set the exit code
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _document(report: Report) -> dict[str, Any]:
    blank = dict.fromkeys([*FIELDS, *(key for f in report.findings for key in f.evidence)])
    findings = [
        blank | _plain({**finding.evidence, **{name: getattr(finding, name) for name in FIELDS}})
        for finding in report.findings
    ]
    document = {
        "unchecked": list(report.unchecked),
        "rows": report.shape[0],
        "columns": report.shape[1],
    }
    if report.losses is not None:
        document["losses"] = _plain([loss._asdict() for loss in report.losses])
    return {**document, "findings": findings}


def _plain(value: Any) -> Any:
    """A value as strict JSON has it: NaN is null, and an infinity is the text "inf" or "-inf"."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = as_label(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if isinstance(value, str | int | float | None) else str(value)
