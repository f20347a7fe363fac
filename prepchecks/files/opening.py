"""Opening an input as the kind of source that its name calls for."""

from pathlib import Path

from prepchecks.files import formats
from prepchecks.files.options import Note, ReadOptions
from prepchecks.files.sources import ParquetFile, Source, TextFile
lazy from prepchecks.files.folder import Folder


def open_source(path: Path, options: ReadOptions, note: Note) -> Source:
    """The input at this path, by its name."""
    if path.is_dir():
        return Folder(path, options, note)
    if formats.suffix(path) in formats.PARQUET:
        return ParquetFile(path, options)
    return TextFile(path, options, note)
