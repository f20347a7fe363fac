"""Checking the names of the files that a command is to write."""

from collections.abc import Sequence
from pathlib import Path

from prepchecks.cli.request import Request
from prepchecks.errors import PrepchecksError
from prepchecks.files import formats
from prepchecks.files.writing import Output
from prepchecks.plans.file import FORMAT

_START_BYTES = 64


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy something."""
    taken = {path: "an input" for path in inputs if path and path != formats.STANDARD_STREAM}
    for path in filter(None, outputs):
        if path == formats.STANDARD_STREAM:
            raise PrepchecksError(
                "only the data can go to standard output; name a file for the rest"
            )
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


def refuse_other_content(page: Path | None, plan: Path | None = None) -> None:
    """With two arguments swapped, as in `--report *.csv`, such a path names the user's data."""
    for path, what, mark in ((page, "page", b"<!doctype html>"), (plan, "plan", FORMAT.encode())):
        if path and path.is_file():
            with path.open("rb") as file:
                start = file.read(_START_BYTES).lower()
            if start and mark not in start:
                raise PrepchecksError(
                    f"{path} exists and is no {what}; choose another name, or delete it"
                )


def _same(one: Path, other: Path) -> bool:
    both_exist = one.exists() and other.exists()
    return one.samefile(other) if both_exist else one.resolve() == other.resolve()


def data_output(
    request: Request, others: Sequence[Path | None], inputs: Sequence[Path | None]
) -> Output:
    """Where the data goes, and as what, once it and the `others` prove to be safe to write."""
    path, asked = request.output, request.output_format
    if path == formats.STANDARD_STREAM:
        check_outputs(others, inputs)
        return Output(path, asked or "csv")
    check_outputs([path, *others], inputs)
    in_parts = all(p.is_dir() or formats.format_of(p) == "parquet" for p in request.data)
    in_parts = in_parts and (len(request.data) > 1 or request.data[0].is_dir())
    if in_parts and asked in (None, "parquet") and not path.suffix and not path.is_file():
        return Output(path, "parquet", is_folder=True)
    found = asked or formats.format_of(path)
    if found is None and formats.suffix(path) == formats.suffix(request.data[0]):
        found = request.reading.format or "csv"
    if path.is_dir() or found in (None, "xlsx"):
        raise PrepchecksError(
            f"cannot write the data to {path}; name a file that ends in .csv, .tsv, .jsonl or "
            f".parquet, with {', '.join(formats.COMPRESSIONS)} after that to compress it"
        )
    return Output(path, str(found))
