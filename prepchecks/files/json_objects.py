"""Cutting JSON Lines into cells, each exactly as it is spelt.

A decoder would make a Python object of every cell, which is slow and forgets the spelling. So the
text is cut at the punctuation of the outer objects, and then each part is checked to be JSON.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from prepchecks.errors import PrepchecksError
from prepchecks.files.blocks import worked_ahead
from prepchecks.files.cells import all_match, blanked
from prepchecks.files.lines import count_lines
from prepchecks.labels import show
from prepchecks.progress import report_step

_REMEDY = "JSON Lines has one whole object on each line, with a key for each column"
_BLANK = b" \t\r\n\x1a"
_IS_MARK = bytes(code in b'"{}[],:' for code in range(256))
_DEEPER = np.array([(code in b"{[") - (code in b"}]") for code in range(256)], np.int8)
_NUMBER = r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?"
_STRING = r'"([^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-cefA-CEF][0-9a-fA-F]{3})*"'  # no surrogates
_SIMPLE_VALUE = rf"^:[ \t]*({_NUMBER}|{_STRING}|true|false|null)[ \t]*$"


def read_objects(pieces: Iterable[bytes]) -> Iterator[pa.Table]:
    """Blocks of rows with each cell as JSON."""

    def numbered() -> Iterator[tuple[bytes, int]]:
        above = 0
        for piece in pieces:
            report_step(f"line {above + 1:,}")
            yield piece, above
            above += count_lines(piece)

    found = worked_ahead(lambda pair: _checked_columns(*pair), numbered())
    return (pa.table(columns) for columns in found if columns)


def _checked_columns(piece: bytes, above: int) -> dict[str, pa.StringArray]:
    try:
        return _columns(content + b"\n") if (content := piece.strip(_BLANK)) else {}
    except ValueError, RecursionError:
        for number, line in enumerate(piece.splitlines(), above + 1):
            if reason := _fault(line.strip(_BLANK)):
                raise PrepchecksError(f"line {number:,}: {reason}; {_REMEDY}") from None
        raise


def _fault(line: bytes) -> str | None:
    """Why a line that is not blank is no row."""
    try:
        if line and not (isinstance(row := _decoded(line.decode()), tuple) and row):
            return "it is no object with keys"
    except (ValueError, RecursionError) as error:
        return str(getattr(error, "msg", error))
    counts = Counter(key for key, _ in row) if line else Counter()
    return next((f"the key {show(key)} is there twice" for key in counts if counts[key] > 1), None)


_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_int=len, parse_float=len)


def _decoded(text: str) -> Any:
    """The shape of some JSON on one line, with pairs for an object and no true numbers."""
    value = _DECODER.decode(text)
    if "\\ud" in text.lower():
        json.dumps(value, ensure_ascii=False).encode()  # half of a surrogate pair is no text
    _require("\n" not in text and "\r" not in text)
    return value


def _require(sound: Any) -> None:
    if not sound:
        raise ValueError("the lines are no objects")


def _cuts(content: bytes) -> NDArray[np.intp]:
    """The places of the outer objects' braces, and of the commas and colons of their members."""
    if b"\\" in content:
        content = content.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    places = np.flatnonzero(np.frombuffer(content.translate(_IS_MARK), bool))
    marks = np.frombuffer(content, np.uint8)[places]
    quotes = marks == ord('"')
    outside = np.flatnonzero(~(np.logical_xor.accumulate(quotes) | quotes))
    steps = _DEEPER[marks[outside]]
    depths = np.cumsum(steps, dtype=np.int32) + (steps < 0)
    return places[outside[depths <= 1]]


def _columns(content: bytes) -> dict[str, pa.StringArray]:
    """The cells under each key. It raises `ValueError` unless every line is a sound object."""
    cuts = _cuts(content)
    marks = np.frombuffer(content, np.uint8)[cuts]
    outline = pc.match_substring_regex(pa.scalar(marks.tobytes()), r"^(\{:(,:)*\})+$")
    _require(outline.as_py() and cuts[0] == 0)
    # Each part starts with its mark: `{"a"`, `: 1`, `, "b"`, `: 2`, and `}` with the line end.
    edges = pa.py_buffer(np.append(cuts, len(content)).astype(np.int32))
    parts = pa.StringArray.from_buffers(len(cuts), edges, pa.py_buffer(content))
    ends, colons = np.flatnonzero(marks == ord("}")), np.flatnonzero(marks == ord(":"))
    _require(all_match([parts.take(ends)], r"^\}[ \t\x1a]*[\r\n][ \t\r\n\x1a]*$"))
    rows = np.cumsum(marks == ord("}"), dtype=np.int32)[colons]

    spelt = parts.take(colons - 1).dictionary_encode()
    keys = [_decoded(part[1:]) for part in spelt.dictionary.to_pylist()]
    _require(all(isinstance(key, str) for key in keys))
    place_of = {key: at for at, key in enumerate(dict.fromkeys(keys))}
    owners = np.array([place_of[key] for key in keys])[spelt.indices.to_numpy()]
    members = np.full((len(place_of), len(ends)), -1, np.int32)
    members[owners, rows] = colons
    _require(np.count_nonzero(members >= 0) == len(colons))  # or a key is there twice
    return {
        key: _values(parts.take(pa.array(found, mask=found < 0)))
        for key, found in zip(place_of, members, strict=True)
    }


def _values(parts: pa.StringArray) -> pa.StringArray:
    for part in parts.filter(pc.invert(pc.match_substring_regex(parts, _SIMPLE_VALUE))).to_pylist():
        _decoded(part[1:])
    cells = pc.ascii_trim(parts, ": \t")
    return blanked(cells, pc.equal(cells, "null"))
