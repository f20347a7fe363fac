"""Checking the names of the files that a command is to write."""

from collections.abc import Sequence
from pathlib import Path

from prepchecks.errors import PrepchecksError
from prepchecks.files import formats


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
