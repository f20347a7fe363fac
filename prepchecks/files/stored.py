"""How a training file was read, as its plan stores it, so that batches are read in the same way."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from prepchecks.errors import PrepchecksError
from prepchecks.files.options import ReadOptions, flag

_HEADER = {"names", "no_header", "header_rows"}
_OF_CELLS = {"missing", "text"}  # they hold in any format
_TYPES = {
    **dict.fromkeys(("format", "names", "decimal", "delimiter", "quote", "encoding", "sheet"), str),
    **dict.fromkeys(("no_header", "keep_empty_rows", "pad_rows"), bool),
    **dict.fromkeys(("header_rows", "skip_rows", "skip_footer"), int),
    **dict.fromkeys(_OF_CELLS, list),
}


def to_store(options: ReadOptions, delimiter: str, marks: Mapping[str, str]) -> dict[str, Any]:
    """The options, and the delimiter and the decimal marks that the file itself showed."""
    given = {name: list(v) if isinstance(v, tuple) else v for name, v in options.given.items()}
    return {"options": given, "delimiter": delimiter, "marks": dict(marks)}


def stored_options(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The options in a plan, once they are known to be sound."""
    options, marks = stored.get("options", {}), stored.get("marks", {})
    sound = isinstance(options, dict) and isinstance(marks, dict)
    sound = sound and all(type(value) is _TYPES.get(name) for name, value in options.items())
    sound = sound and all(m in (".", ",") for m in [*marks.values(), options.get("decimal", ".")])
    sound = sound and all(isinstance(w, str) for name in _OF_CELLS for w in options.get(name, ()))
    if not sound or any(type(value) is int and value < 0 for value in options.values()):
        raise PrepchecksError("the plan's reading options are damaged; restore it, or fix again")
    return {name: tuple(v) if isinstance(v, list) else v for name, v in options.items()}


def with_stored(options: ReadOptions, stored: Mapping[str, Any]) -> ReadOptions:
    """The options, with those of training where none is given, as far as they suit the format."""
    earlier = stored_options(stored)
    if options.format == "parquet":
        return options
    taken = earlier.keys() - options.given.keys() - {"decimal"}
    if earlier.get("format") != options.format:
        taken &= _OF_CELLS
    if _HEADER & options.given.keys():
        taken -= _HEADER
    return replace(options, **{name: earlier[name] for name in taken}, stored=frozenset(taken))


def with_stored_marks(
    options: ReadOptions, stored: Mapping[str, Any], delimiter: str
) -> ReadOptions:
    """The options with the decimal marks of training, if the file is of the same make."""
    earlier = stored_options(stored)
    alike = (earlier.get("format"), stored.get("delimiter")) == (options.format, delimiter)
    if options.decimal or not alike:
        return options
    if "decimal" in earlier:
        return replace(options, decimal=earlier["decimal"], stored=options.stored | {"decimal"})
    return replace(options, marks=stored.get("marks", {}))


def spelt_out(options: ReadOptions) -> str:
    """The options that come from the plan, as on a command line."""
    words = []
    for name, value in options.given.items():
        for one in (value if isinstance(value, tuple) else [value]) * (name in options.stored):
            words += [flag(name)] if one is True else [flag(name), str(one)]
    return shlex.join(words)
