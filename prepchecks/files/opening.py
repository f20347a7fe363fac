"""Opening the input as the kind of source that its format calls for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from prepchecks.engines.spool import Spool
from prepchecks.errors import PrepchecksError
from prepchecks.files import formats
from prepchecks.files.inputs import Input, files_of
from prepchecks.files.options import Note, ReadOptions, flag
from prepchecks.files.partitions import partition_keys
from prepchecks.files.sources import Source
from prepchecks.files.stored import spelt_out, stored_options, with_stored
from prepchecks.files.text_files import DelimitedFiles, JsonFiles
from prepchecks.labels import Label
lazy from prepchecks.files.parquet_files import ParquetFiles

_OF_TEXT = {"delimiter", "quote", "encoding"}
_OF_GRIDS = {"names", "no_header", "header_rows", "keep_empty_rows", "pad_rows"}
_OF_LINES = {"missing", "text", "skip_rows", "skip_footer"}
_FORMATS = {
    "csv": ("a text file", {*_OF_LINES, *_OF_GRIDS, *_OF_TEXT, "decimal"}),
    "tsv": ("a text file", {*_OF_LINES, *_OF_GRIDS, *_OF_TEXT, "decimal"}),
    "xlsx": ("a workbook", {*_OF_LINES, *_OF_GRIDS, "decimal", "sheet"}),
    "jsonl": ("JSON Lines", {"missing", "text", "encoding"}),
    "parquet": ("Parquet, which has names and types of its own", set()),
}


def input_format(files: Sequence[Path], given: str | None, usual: str = "csv") -> str:
    """The format that was given, or else the one that the files' names agree on."""
    found = {given or formats.format_of(file) or usual: file for file in files}
    if len(found) > 1:
        one, other, *_ = found.values()
        raise PrepchecksError(f"{one} and {other} differ in format; pass files of one format")
    return next(iter(found))


def open_source(
    paths: Sequence[Path],
    options: ReadOptions,
    note: Note,
    *,
    stored: Mapping[str, Any] = frozendict(),
    index: Collection[Label] = (),
) -> Source:
    """The files and folders at these paths as one table.

    Args:
        paths: The files and folders.
        options: The options of the command line.
        note: Is told what was decided in reading.
        stored: How the training file was read, if this is a batch for a plan.
        index: The levels of an index in a Parquet file that are to be read as columns.
    """
    files = files_of(paths)
    usual = stored_options(stored).get("format")
    found = input_format(files, options.format, usual if usual in _FORMATS else "csv")
    what, allowed = _FORMATS[found]
    for option in sorted(options.given.keys() - allowed - {"format"}):
        raise PrepchecksError(f"{flag(option)} does not apply to {what}; leave it out")
    options = with_stored(replace(options, format=found), stored)
    if options.stored:
        note(f"read as in training, with {spelt_out(options)}; --no-stored-options reads it afresh")
    spool = Spool()
    inputs = [
        Input(file, keys, spool, alone=[file] == list(paths))
        for file, keys in zip(files, partition_keys(files, paths), strict=True)
    ]
    if found == "parquet":
        return ParquetFiles(inputs, index, note)
    return (JsonFiles if found == "jsonl" else DelimitedFiles)(inputs, options, stored, note)
