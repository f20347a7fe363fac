"""What a file's name says about its format and compression."""

import bz2
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from prepchecks.errors import PrepchecksError

STANDARD_STREAM = Path("-")
PARQUET = (".parquet", ".parq", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_FORMATS = {
    **dict.fromkeys(PARQUET, "parquet"),
    **dict.fromkeys(WORKBOOKS, "xlsx"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".txt"), "csv"),
    ".tsv": "tsv",
}
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zip")
_DAMAGED = (EOFError, RuntimeError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile)


def compression(path: Path) -> str | None:
    """The suffix that names the file's compression, if it has one."""
    return path.suffix.lower() if path.suffix.lower() in COMPRESSIONS else None


def suffix(path: Path) -> str:
    """The suffix that names the file's format: `.csv` for `a.CSV.gz`."""
    return Path(path.stem if compression(path) else path.name).suffix.lower()


def format_of(path: Path) -> str | None:
    """The format that the file's name gives, as `--format` spells it."""
    return _FORMATS.get(suffix(path))


def read_pieces(path: Path, size: int) -> Iterator[bytes]:
    """The content of a file or of standard input, decompressed, so many bytes at a time."""
    try:
        with ExitStack() as stack:
            piped = path == STANDARD_STREAM
            file = sys.stdin.buffer if piped else stack.enter_context(opened(path, "r", like=path))
            while piece := file.read(size):
                yield piece
    except OSError as error:
        raise PrepchecksError(f"{error.strerror or error}; check the file and its name") from error
    except _DAMAGED as error:
        raise PrepchecksError(f"it does not decompress ({error}); get a new copy") from error


@contextmanager
def opened(path: Path, mode: str, *, like: Path) -> Iterator[Any]:
    """A binary file to read ("r") or write ("w"), compressed as the name of `like` says."""
    with ExitStack() as stack:
        file: Any = stack.enter_context(path.open(f"{mode}b"))
        match compression(like):
            case ".gz":  # with no name or time inside, the same data gives the same file
                file = gzip.GzipFile("", f"{mode}b", 6, file, mtime=0)
            case ".bz2":
                file = bz2.open(file, mode)  # noqa: SIM115
            case ".xz":
                file = lzma.open(file, mode)  # noqa: SIM115
            case ".zst":
                file = zstd.ZstdFile(file, "r") if mode == "r" else zstd.ZstdFile(file, "w")
            case ".zip" if mode == "r":
                file = _only_member(stack.enter_context(zipfile.ZipFile(file)))
            case ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED))
                file = archive.open(like.stem, "w", force_zip64=True)
        yield stack.enter_context(file)


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith("__MACOSX")]
    if len(names) != 1:
        raise PrepchecksError(f"the archive holds {len(names)} files; unpack it and pass one")
    return archive.open(names[0])
