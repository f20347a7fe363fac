"""The commands and their options. The work is imported only when a command runs."""

import gc
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import click
from click import argument, option

lazy from prepchecks import cli

_Decorator = Callable[[Any], Any]
_PATH = click.Path(path_type=Path)
_FORMATS = ("csv", "tsv", "jsonl", "parquet")
_COUNT = click.IntRange(min=0)


def _together(*decorators: _Decorator) -> _Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _several(name: str, metavar: str, text: str) -> _Decorator:
    return option(name, metavar=metavar, multiple=True, help=f"{text} Can be repeated.")


_roles = _together(
    option("--target", metavar="COLUMN", help="The label column, which is never changed."),
    _several("--exclude", "COLUMNS", "Columns to leave alone, such as ids: a,b,c."),
    _several("--keep", "COLUMNS", "Features that no rule may drop."),
)
_schema = option(
    "--schema", type=_PATH, metavar="FILE", help="A schema file. [default: the recommended schema]"
)
_data = argument("data", type=_PATH, nargs=-1, required=True)
_output = _together(
    option(
        "-o",
        "--output",
        type=_PATH,
        required=True,
        metavar="OUT",
        help="Where the data goes: .csv, .jsonl, .parquet, .csv.gz and so on, or - for a pipe.",
    ),
    option(
        "--output-format",
        type=click.Choice(_FORMATS),
        help="The format of OUT. [default: by its name, and csv for -]",
    ),
)
_gate = _together(
    option(
        "--false-alarm",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        metavar="SHARE",
        help="How often the gate may fail a random sample of good rows. [default: 0.01]",
    ),
    _several("--margin", "[WHAT=]NUMBER", "The gate's margin for a COLUMN, TEST or COLUMN:TEST."),
    _several("--skip", "WHAT", "Switch off the gate for a COLUMN, TEST or COLUMN:TEST."),
    option("--no-stored-options", is_flag=True, help="Do not read DATA as the plan's was read."),
)
_impact = option(
    "--impact",
    is_flag=True,
    help="Measure what each rule does to a model's score. Needs a target and the sklearn extra.",
)
_results = _together(
    option("--report", type=_PATH, metavar="FILE.html", help="Also write the report as a page."),
    option("--fail-on-warnings", is_flag=True, help="Treat data that gets a warning as bad data."),
    option("--json", "as_json", is_flag=True, help="Print the result as one JSON object."),
)
_reading = _together(
    option(
        "--format",
        type=click.Choice([*_FORMATS, "xlsx"]),
        help="The format of DATA. [default: by its name, and csv for -]",
    ),
    option("--names", metavar="A,B,C", help="Column names, for a file with no header."),
    option("--no-header", is_flag=True, help="There is no header: use column_1, column_2, ..."),
    option("--header-rows", type=_COUNT, metavar="N", help="Rows in the header; the first names."),
    _several("--missing", "TEXT", "Text that stands for a missing value, such as '?'."),
    _several("--text", "COLUMNS", "Columns that hold text, however they look."),
    option("--decimal", type=click.Choice([".", ","]), metavar="MARK", help="'.' or ','."),
    option("--delimiter", metavar="CHAR", help="What separates cells: a character, or 'tab'."),
    option("--quote", metavar="CHAR", help="What encloses cells, or 'none'. [default: \"]"),
    option("--encoding", metavar="NAME", help="For a file that is not Unicode, such as cp1252."),
    option("--skip-rows", type=_COUNT, metavar="N", help="Lines to leave out above the table."),
    option("--skip-footer", type=_COUNT, metavar="N", help="Lines to leave out below the table."),
    option("--keep-empty-rows", is_flag=True, help="Read a row of empty cells as a row of gaps."),
    option("--pad-rows", is_flag=True, help="Fill up short rows with gaps at the end."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
)


@cache
def _runner() -> Callable[[str, dict[str, Any]], int]:
    """Import the command. Its modules hold no garbage, so spare the searches, now and at exit."""
    gc.disable()
    try:
        run = cli.run
    finally:
        gc.freeze()
        gc.enable()
    return run


def _run(verb: str, options: dict[str, Any]) -> None:
    try:
        sys.exit(_runner()(verb, options))
    except KeyboardInterrupt:  # Click would exit with 1, which means bad data
        click.echo("Interrupted.", err=True)
        sys.exit(130)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="prepchecks")
def commands() -> None:
    """Check a table for machine learning, repair it, and replay the repairs on new data.

    DATA is CSV, TSV, JSON Lines, Parquet or xlsx: one file or several, a pattern, a folder of
    Parquet files, or - for standard input. The exit code is 0 for good data or a finished fix, 1
    for bad data, and 2 for bad usage or an unreadable file.
    """


@commands.command()
@_data
@_together(_roles, _schema, _impact)
@option("--plan", type=_PATH, metavar="FILE", help="Gate DATA as a new batch for this plan.")
@_together(_gate, _results, _reading)
def check(**options: Any) -> None:
    """Judge DATA, and change nothing."""
    _run("check", options)


@commands.command()
@_data
@_output
@option("--plan", type=_PATH, metavar="FILE", help="Save the plan here, for apply and explain.")
@option("--by", metavar="COLUMN[:PERIOD]", help="What tells batches apart, such as created:day.")
@_together(_roles, _schema, _impact, _results, _reading)
def fix(**options: Any) -> None:
    """Repair DATA, and save the plan of the repairs."""
    _run("fix", options)


@commands.command()
@argument("plan", type=_PATH)
@_data
@_output
@option("--force", is_flag=True, help="Write the output even if the batch fails the gate.")
@option("--drop-rows", is_flag=True, help="Also drop the rows that the plan's row rules name.")
@option("--schema", type=_PATH, metavar="FILE", help="Run this schema's checks in the gate.")
@_together(_gate, _results, _reading)
def apply(**options: Any) -> None:
    """Gate a new batch, then repair it as PLAN says."""
    _run("apply", options)


@commands.command()
@argument("plan", type=_PATH)
@argument("column")
def explain(**options: Any) -> None:
    """Say what PLAN does to COLUMN, and why."""
    _run("explain", options)


@commands.command()
@_data
@option("-o", "--output", type=_PATH, default="schema.yaml", show_default=True, metavar="FILE")
@option("--force", is_flag=True, help="Replace the file if it exists.")
@_together(_roles, _reading)
def init(**options: Any) -> None:
    """Write a schema file for DATA, to edit."""
    _run("init", options)
