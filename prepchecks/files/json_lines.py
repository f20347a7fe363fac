"""JSON Lines as cells of text, so that it is read by the same rules as CSV, and back again.

Arrow's own reader would turn text that looks like a date into a time, and long ids into floats.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.errors import PrepchecksError
from prepchecks.files.blocks import Cells, Grid, repeated
from prepchecks.files.cells import all_match, first_match
from prepchecks.files.header import Named
from prepchecks.files.partitions import Keys, is_integer, refuse_disagreement
from prepchecks.labels import show, show_some


def with_folder_keys(block: pa.Table, keys: Keys) -> pa.Table:
    """The block with a column for each key of its file's folders that it does not hold itself."""
    for name, text in keys.items():
        if name in block.column_names:
            refuse_disagreement(name, _unquoted(block[name]), text)
        else:
            cell = text if text is None or is_integer(text) else encode_basestring(text)
            block = block.append_column(name, repeated(cell, block.num_rows))
    return block


def in_order(block: pa.Table, names: Sequence[str]) -> pa.Table:
    """The block with these columns, and gaps for those that it lacks."""
    held, gaps = set(block.column_names), repeated(None, block.num_rows)
    return pa.table({name: block[name] if name in held else gaps for name in names})


def named_cells(as_json: Grid, keys: Sequence[str]) -> Named:
    """The cells as text. A column of strings is marked, so that digits in it stay text."""
    names = [key.strip() for key in keys]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise PrepchecksError(f"several keys are spelt {show_some(twice)} but for spaces")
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
    texts = pc.if_else(strings, pc.utf8_slice_codeunits(cells, 1, -1), cells)
    escaped = pc.and_(strings, pc.match_substring(cells, "\\")).fill_null(False)
    if not pc.any(escaped).as_py():
        return texts
    decoded = pa.array(json.loads(f"[{','.join(cells.filter(escaped).to_pylist())}]"), pa.string())
    return pa.chunked_array(
        [pc.replace_with_mask(texts.combine_chunks(), escaped.combine_chunks(), decoded)]
    )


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
