"""JSON Lines as cells of text, so that it is read by the same rules as CSV, and back again.

Arrow's own reader would turn text that looks like a date into a time, and long ids into floats.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.errors import PrepchecksError
from prepchecks.files.blocks import Cells, Grid
from prepchecks.files.cells import all_match, first_match
from prepchecks.files.header import Named
from prepchecks.labels import show, show_some

_ROWS_AT_ONCE = 20_000  # as Python objects, rows take many times their size in the file
_REMEDY = "JSON Lines has one whole object on each line, with a key for each column"


def read_objects(pieces: Iterable[bytes], names: dict[str, None]) -> Iterator[pa.Table]:
    """Blocks of rows with each cell as JSON. A key that is new is added to the names."""
    decode = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_object).decode
    number = 0
    for piece in pieces:
        lines, tables = piece.splitlines(), []
        for start in range(0, len(lines), _ROWS_AT_ONCE):
            rows = []
            for line in lines[start : start + _ROWS_AT_ONCE]:
                number += 1
                if not line.strip(b" \t\x1a"):
                    continue
                try:
                    rows.append(row := decode(line.decode()))
                    if not (isinstance(row, dict) and row):
                        raise ValueError("it is no object with keys")
                    if b"\\ud" in line.lower():
                        _dumps(row).encode()  # half of a surrogate pair is no text
                except (ValueError, ArithmeticError, RecursionError) as error:
                    reason = getattr(error, "msg", error)
                    raise PrepchecksError(f"line {number:,}: {reason}; {_REMEDY}") from None
                if not row.keys() <= names.keys():
                    names |= dict.fromkeys(row)
            if rows:
                tables.append(pa.table({n: _as_json(row.get(n) for row in rows) for n in names}))
        if tables:
            yield pa.concat_tables(tables, promote_options="default")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {show(key)} is there twice")
    return found


def named_cells(as_json: Grid, keys: Sequence[str]) -> Named:
    """The cells as text. A column of strings is marked, so that digits in it stay text."""
    names = [key.strip() for key in keys]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise PrepchecksError(f"several keys are spelt {show_some(repeated)} but for spaces")
    quoted = {
        name
        for name, column in zip(names, as_json.columns, strict=True)
        if all_match(column, '^"') and first_match(column, '^"')
    }
    cells = Grid([column.map(_unquoted) for column in as_json.columns], as_json.sizes)
    return Named(cells, names, list(keys), quoted=quoted)


def _unquoted(cells: Cells) -> Cells:
    strings = pc.starts_with(cells, '"')
    if not pc.any(strings).as_py():
        return cells
    if not pc.any(pc.match_substring(cells, "\\")).as_py():
        return pc.if_else(strings, pc.utf8_slice_codeunits(cells, 1, -1), cells)
    texts = [json.loads(cell) if cell and cell[0] == '"' else cell for cell in cells.to_pylist()]
    return pa.chunked_array([texts], pa.string())


def _dumps(value: Any) -> str:
    def plain(other: Any) -> Any:
        return float(other) if isinstance(other, Decimal) else str(other)

    return json.dumps(value, ensure_ascii=False, default=plain)


def _as_json(values: Iterable[Any]) -> pa.StringArray:
    spell: dict[type, Any] = {str: encode_basestring, int: str, Decimal: str}
    cells = [None if v is None else spell.get(type(v), _dumps)(v) for v in values]
    return pa.array(cells, pa.string())


def as_json(column: Cells) -> Cells:
    """Each value as JSON, and null for a gap. JSON has no infinity, so that is the text "inf"."""
    kind = column.type
    if isinstance(kind, pa.JsonType):
        return column.cast(pa.string())
    if pa.types.is_dictionary(kind):
        return as_json(column.cast(kind.value_type))
    if pa.types.is_nested(kind):
        return pa.chunked_array([_as_json(column.to_pylist())])
    text = column.cast(pa.string())
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind) or pa.types.is_boolean(kind):
        return text
    if first_match([text], r'["\\\x00-\x1f]'):
        return pa.chunked_array([_as_json(text.to_pylist())])
    quoted = pc.binary_join_element_wise('"', text, '"', "")
    if not pa.types.is_floating(kind):
        return quoted
    text = pc.replace_substring_regex(text, r"^(-?\d+)$", r"\1.0")  # or it would be an integer
    return pc.if_else(pc.is_finite(column), text, pc.if_else(pc.is_nan(column), None, quoted))


def as_objects(table: pa.Table) -> pa.StringArray:
    """The line of each row."""
    members = []
    for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        try:
            cells = as_json(column).fill_null("null").combine_chunks()
        except pa.ArrowNotImplementedError, pa.ArrowInvalid:
            raise PrepchecksError(
                f"{show(name)} holds {column.type} values, which JSON cannot; write Parquet instead"
            ) from None
        members += [f"{', ' if at else '{'}{encode_basestring(name)}: ", cells]
    return pc.binary_join_element_wise(*members, "}\n", "")
