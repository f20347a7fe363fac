"""The files that a command writes: never an input, and all of them or none."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from prepchecks.errors import PrepchecksError
from prepchecks.files import formats
from prepchecks.safe_files import replacing


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy something."""
    taken = {path: "an input" for path in inputs if path is not None}
    for path in filter(None, outputs):
        for other, role in taken.items():
            if _same(path, other) or other.resolve() in path.resolve().parents:
                raise PrepchecksError(
                    f"writing {path} would change {other}, which is {role}; choose another name"
                )
        if path.exists() and not path.is_file() and (not path.is_dir() or any(path.iterdir())):
            raise PrepchecksError(f"{path} exists and is not a plain file; choose another name")
        if not path.resolve().parent.is_dir():
            raise PrepchecksError(f"cannot write {path}: its folder does not exist; create it")
        taken[path] = "another output"


def _same(one: Path, other: Path) -> bool:
    both_exist = one.exists() and other.exists()
    return one.samefile(other) if both_exist else one.resolve() == other.resolve()


def is_folder(output: Path, data: Path) -> bool:
    """Whether the data goes to a folder. Raises if the name is of no format that we write."""
    if data.is_dir() and not output.suffix and not output.is_file():
        return True
    asked = formats.suffix(output)
    like_input = asked == formats.suffix(data) and asked not in formats.WORKBOOKS
    if output.is_dir() or not (like_input or asked in (*formats.TEXT, *formats.PARQUET)):
        raise PrepchecksError(
            f"cannot write the data to {output}; name a file that ends in .csv, .tsv or .parquet, "
            f"with {', '.join(formats.COMPRESSIONS)} after that to compress it"
        )
    return False


def write_all(writers: Mapping[Path, Callable[[Path], object]], folder: Path | None = None) -> None:
    """Call each writer with a draft. The drafts take their places once all are complete."""
    with ExitStack() as stack:
        for path, write in writers.items():
            draft = stack.enter_context((_new_folder if path == folder else replacing)(path))
            try:
                write(draft)
            except PrepchecksError as error:
                raise PrepchecksError(str(error).replace(str(draft), str(path))) from error
            if path != folder:  # a full disk may only show now, and no file has moved yet
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())


@contextmanager
def _new_folder(path: Path) -> Iterator[Path]:
    final = path.resolve()
    draft = final.with_name(f".{uuid.uuid4().hex[:12]}.{final.name}")
    try:
        draft.mkdir()
        yield draft
        draft.replace(final)
    except OSError as error:
        raise PrepchecksError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
