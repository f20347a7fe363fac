"""Reading small text files within a limit, and writing any file atomically."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from prepchecks.errors import PrepchecksError

PathLike = str | os.PathLike[str]


def read_limited(path: PathLike, *, what: str, megabytes: int) -> bytes:
    """The bytes of a file, refused if there are more than the limit."""
    limit = megabytes * 2**20
    try:
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise PrepchecksError(f"cannot read the {what} {path}: {error.strerror}") from error
    if len(content) > limit:
        raise PrepchecksError(f"{path} is over {megabytes} MB, the limit for a {what}")
    return content


class WriteError(PrepchecksError):
    """A file or a folder could not be written."""

    def __init__(self, path: PathLike, reason: object) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"cannot write {self.path}: {self.reason}"


@contextmanager
def replacing(path: PathLike, *, folder: bool = False) -> Iterator[Path]:
    """Give an empty file or folder that takes the place of `path` once it is written in full."""
    final = Path(path).resolve()
    draft = final.with_name(f".{uuid.uuid4().hex[:12]}.{final.name}")
    try:
        (draft.mkdir if folder else draft.touch)(exist_ok=False)
        if final.is_file():
            shutil.copymode(final, draft)
        yield draft
        _flush(draft)
        draft.replace(final)
    except OSError as error:
        raise WriteError(path, error.strerror or error) from error
    finally:
        if draft.exists():
            (shutil.rmtree if folder else os.unlink)(draft)


def write_all(writers: Mapping[Path, Callable[[Path], object]], folder: Path | None = None) -> None:
    """Call each writer with a draft. The drafts take their places once all are complete.

    Args:
        writers: For each path, the function that writes it.
        folder: The one among the paths that is a folder, if any.
    """
    with ExitStack() as stack:
        for path, write in writers.items():
            draft = stack.enter_context(replacing(path, folder=path == folder))
            try:
                write(draft)
            except WriteError as error:  # it names the draft, which the user does not know
                raise WriteError(path, error.reason) from error
            _flush(draft)  # a full disk may only show now, while no file has moved yet


def _flush(draft: Path) -> None:
    if draft.is_file():
        with draft.open("rb+") as file:
            os.fsync(file.fileno())


def check_size(document: object, *, items: int, depth: int = 32) -> None:
    """Refuse parsed content past these limits. YAML aliases can make a small file enormous."""
    level = [document]
    for _ in range(depth):
        inner: list[object] = []
        for value in level:
            if isinstance(value, dict | list):
                inner += value.values() if isinstance(value, dict) else value
                if len(inner) > items:
                    raise PrepchecksError(f"it holds over the limit of {items:,} values")
        if not inner:
            return
        level, items = inner, items - len(inner)
    raise PrepchecksError(f"it is nested over the limit of {depth} levels deep")
