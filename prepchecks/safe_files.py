"""Reading small text files within a limit, and writing any file atomically."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` only once it is written in full."""
    final = Path(path).resolve()
    draft = final.with_name(f".{uuid.uuid4().hex[:12]}.{final.name}")
    try:
        draft.touch(exist_ok=False)
        if final.is_file():
            shutil.copymode(final, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        raise PrepchecksError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if draft.exists():
            draft.unlink()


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
