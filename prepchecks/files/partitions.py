"""The columns that the names of folders give to the files in them, such as `zip=00123`."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.engines.base import Kind
from prepchecks.errors import PrepchecksError
from prepchecks.labels import show

type Keys = Mapping[str, str | None]

_TYPES: Mapping[Kind | None, pa.DataType] = {
    Kind.INTEGER: pa.int64(),
    Kind.FLOAT: pa.float64(),
    Kind.BOOLEAN: pa.bool_(),
    Kind.TIME: pa.date32(),
}


def partition_keys(files: Sequence[Path], given: Sequence[Path]) -> list[Keys]:
    """The keys of each file. Of a single file or folder, only the folders below it count."""
    paths = [Path(os.path.abspath(path)) for path in given]
    base = Path(os.path.commonpath(paths))
    if len(paths) > 1:
        base = next(folder for folder in (base, *base.parents) if "=" not in folder.name)
    keys: list[Keys] = []
    for file in files:
        folders = Path(os.path.abspath(file)).relative_to(base).parent.parts
        pairs = (map(unquote, part.split("=", 1)) for part in folders if "=" in part)
        keys.append(
            {k: None if text == "__HIVE_DEFAULT_PARTITION__" else text for k, text in pairs}
        )
    return keys


def is_integer(key: str) -> bool:
    """Whether a key is spelt as a program spells an integer."""
    return re.fullmatch("0|-?[1-9][0-9]{0,17}", key) is not None


def as_categories(texts: Sequence[str | None]) -> pa.DictionaryArray:
    """One key of each file. They are integers only if they are all spelt as integers are."""
    cells = pa.array(texts, pa.string())
    categories = pc.unique(cells).drop_null().sort()
    if all(map(is_integer, categories.to_pylist())):
        cells, categories = cells.cast(pa.int64()), categories.cast(pa.int64())
    return pa.DictionaryArray.from_arrays(pc.index_in(cells, categories), categories)


def as_expected(keys: pa.DictionaryArray, kind: Kind | None) -> pa.Array:
    """The keys as the kind of value that a plan or a schema expects, if that respells no folder."""
    if kind in _TYPES:
        texts = keys.cast(keys.type.value_type).cast(pa.string())
        with suppress(pa.ArrowInvalid):
            if (values := texts.cast(_TYPES[kind])).cast(pa.string()) == texts:
                return values
    return keys


def refuse_disagreement(name: str, column: pa.ChunkedArray, key: str | None) -> None:
    """A file may repeat its folder's key as a column. If the two differ, one would be lost."""
    held = pc.unique(column.drop_null()).to_pylist()
    comparable = len(held) == 1 and type(held[0]) in (int, str)
    if len(held) > 1 or (comparable and str(held[0]).lstrip("0") != str(key).lstrip("0")):
        raise PrepchecksError(
            f"it has a column {show(name)} that differs from its folder's key of that name; "
            "rename one of the two"
        )
