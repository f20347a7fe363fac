"""The files that make up one table: named one by one, by a pattern or by their folder."""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from prepchecks.engines.spool import Spool
from prepchecks.errors import PrepchecksError
from prepchecks.files import blocks, formats
from prepchecks.files.partitions import Keys
from prepchecks.labels import counted, show


def expanded(arguments: Iterable[Path]) -> tuple[Path, ...]:
    """The paths, with its matches in place of each pattern that no shell has expanded."""
    paths = []
    for argument in arguments:
        if argument.exists() or not re.search(r"[*?\[]", str(argument)):
            paths.append(argument)
            continue
        base = next(p for p in argument.parents if not re.search(r"[*?\[]", str(p)))
        found = (Path(name) for name in glob.glob(str(argument), recursive=True))
        found = (path for path in found if _is_data(path.relative_to(base).parent))
        if not (matches := _in_order(p for p in found if p.name != "_SUCCESS")):
            raise PrepchecksError(f"no file matches {argument}; check the pattern")
        paths += matches
    return tuple(paths)


def files_of(paths: Iterable[Path]) -> list[Path]:
    """The paths, with the Parquet files in it and below it in place of each folder."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = [path]
        if path != formats.STANDARD_STREAM and path.is_dir():
            below = (file for file in path.rglob("*") if file.suffix.lower() in formats.PARQUET)
            found = _in_order(f for f in below if f.is_file() and _is_data(f.relative_to(path)))
        if not found:
            raise PrepchecksError(
                f"{path} holds no .parquet files; for other files, pass a pattern such as "
                f"'{path / '*.csv'}'"
            )
        for file in found:
            if file.resolve() in files:
                raise PrepchecksError(f"{file} is given twice, which would repeat its rows")
            files[file.resolve()] = file
    return list(files.values())


def described(paths: Sequence[Path]) -> str:
    """What messages call the input."""
    first = "standard input" if paths[0] == formats.STANDARD_STREAM else str(paths[0])
    return f"{first} and {counted(len(paths) - 1, 'other file')}" if paths[1:] else first


def _in_order(files: Iterable[Path]) -> list[Path]:
    """`part.2` comes before `part.10`."""
    return sorted(files, key=lambda f: re.sub(r"\d+", lambda n: n[0].zfill(20), f.as_posix()))


def _is_data(file: Path) -> bool:
    """Jobs leave other files in folders such as `_temporary`."""
    return not any(part.startswith((".", "_")) and "=" not in part for part in file.parts)


class Input:
    """One file, whose content can be read again even if it comes through a pipe.

    Attributes:
        keys: The columns that the names of its folders give.
        prefix: What a message about it starts with, which is its name if there are several.
        size: The number of bytes, once decompressed.
    """

    def __init__(self, path: Path, keys: Keys, spool: Spool, *, alone: bool) -> None:
        self.path, self.keys, self.name = path, keys, show(described([path]))
        self.prefix = "" if alone else f"{self.name}: "
        self.in_place = path != formats.STANDARD_STREAM and path.is_file()
        self.in_place = self.in_place and not formats.compression(path)
        self.size, self._copy = path.stat().st_size if self.in_place else 0, []
        with self.blamed():
            for piece in () if self.in_place else formats.read_pieces(path, blocks.BLOCK_BYTES):
                self._copy.append(spool.add(piece))
                self.size += len(piece)

    def pieces(self) -> Iterator[bytes]:
        """The content, a block at a time."""
        if self.in_place:
            return formats.read_pieces(self.path, blocks.BLOCK_BYTES)
        return (fetch() for fetch in self._copy)

    def whole(self) -> bytes:
        """The content."""
        return b"".join(formats.read_pieces(self.path, -1) if self.in_place else self.pieces())

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this file in an error that arises in the block."""
        try:
            yield
        except PrepchecksError as error:
            raise PrepchecksError(f"{self.prefix}{error}") from error
