"""From columns of text cells to the values that the rules judge. Each is read on its own."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.engines.base import Kind
from prepchecks.errors import PrepchecksError
from prepchecks.files.cells import (
    TEXT_WEIGHT,
    Cells,
    all_match,
    among,
    blanked,
    matching,
    quote_cell,
)
from prepchecks.files.expected import Expected
from prepchecks.files.header import Named, refuse_doubtful_top
from prepchecks.files.numbers import Survey, survey
from prepchecks.files.options import Note, ReadOptions, chosen_columns
from prepchecks.labels import counted, require_columns, show, show_some
from prepchecks.parallel import each


@dataclass(frozen=True)
class Reading:
    """A column's values, its decimal mark if it shows one, and what to tell the user."""

    values: Cells
    mark: str | None = None
    gap_words: Sequence[str] = ()
    doubt: str = ""


def read_values(
    table: Named, expected: Sequence[Expected], options: ReadOptions, delimiter: str, note: Note
) -> list[Reading]:
    """Read each column, and say which words became gaps and which digits stayed text."""
    texts = chosen_columns(options.text, table.names)
    require_columns(texts, table.names, "--text: the column")
    expected = [
        replace(known, kind=Kind.TEXT) if name in texts else known
        for name, known in zip(table.names, expected, strict=True)
    ]
    missing, work = [word.strip() for word in options.missing], TEXT_WEIGHT * table.cells.num_rows
    columns = list(zip(table.cells.columns, expected, strict=True))
    surveys = each(lambda c: survey(c[0], missing, c[1].placeholders), columns, rows=work)
    if options.header_rows is None and work:
        refuse_doubtful_top(table.names, surveys, options.header_height)
    pairs = list(zip(surveys, expected, strict=True))
    readings = each(lambda c: _read(c[0], c[1], options.decimal, delimiter), pairs, rows=work)
    judged = [reading for reading, known in zip(readings, expected, strict=True) if known.judged]
    if gaps := Counter(word for reading in judged for word in reading.gap_words):
        words = show_some([f"{word!r} in {counted(n, 'column')}" for word, n in gaps.items()])
        note(f"read as gaps among numbers: {words}")
    if doubts := [reading.doubt for reading in judged if reading.doubt]:
        note(
            f"read as text, because not all cells are plainly numbers: {show_some(doubts)}; "
            "if they are numbers, see --decimal and --missing, or give a dtype in a schema"
        )
    return readings


def _read(found: Survey, known: Expected, given_mark: str | None, delimiter: str) -> Reading:
    declared = known.kind in (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL)
    if not (declared or (known.kind in (None, Kind.BOOLEAN) and found.mostly_numbers)):
        return Reading(_other_values(found.words, known))

    def place(cells: Cells, telling: str = "[^0-9]|^0.") -> str:
        word = (matching(cells, telling) or cells.drop_null())[0]
        return f"{show(known.label)} has {quote_cell(found.words, word)}"

    def as_text(cells: Cells) -> Reading:
        return Reading(_other_values(found.words, known), doubt=place(cells))

    mark = given_mark or found.decimal_mark(delimiter)
    # Between commas, "1,2" is as likely a list as a number.
    if not declared and ((mark == delimiter and not given_mark) or found.are_codes(mark)):
        return as_text(found.figures)
    if mark is None and (declared or known.judged):
        raise PrepchecksError(
            f"{place(found.figures, '[.,]')}, and the column does not show whether that marks "
            "decimals or thousands; pass --decimal . or --decimal , or name the column in --text"
        )
    if mark is None:
        return as_text(found.figures)
    plain = found.under(mark)
    if plain.strays and known.kind is None and known.judged and plain.mostly_numbers:
        raise PrepchecksError(
            f"{place(plain.strays)} among numbers; correct that cell, pass --missing with it if it "
            "stands for a gap or --decimal if it is a number, or name the column in --text"
        )
    if plain.strays:  # if numbers were declared, the rules fail the column
        return as_text(plain.strays)
    values = plain.floats if known.kind in (Kind.FLOAT, Kind.DECIMAL) else plain.exact_numbers()
    if values is None:
        return as_text(found.figures)
    others = pc.unique(plain.others).to_pylist()
    gap_words = [word for word in others if word.lower() not in known.placeholders]
    if known.placeholders:
        left = among(pc.utf8_lower(found.words), known.placeholders)
        values = pc.if_else(left, found.words, plain.figures) if pc.any(left).as_py() else values
    return Reading(values, None if found.whole else mark, gap_words)


def _other_values(words: Cells, known: Expected) -> Cells:
    values = None
    if known.kind in (None, Kind.BOOLEAN):
        values = _booleans(words, sure=known.kind is Kind.BOOLEAN)
    elif known.kind is Kind.TIME:
        values = _times(words)
    if values is None:  # macOS spells an accent as a character of its own
        ascii_only = pc.all(pc.string_is_ascii(words), min_count=0).as_py()
        return words if ascii_only else pc.utf8_normalize(words, "NFC")
    return values


def _booleans(words: Cells, *, sure: bool) -> Cells | None:
    if not all_match(words, "^(?i:true|false|na)$"):
        return None
    lower = pc.ascii_lower(words)
    values = pc.equal(blanked(lower, among(lower, ["na"])), "true")
    return values if sure or values.null_count < len(values) else None


def _times(words: Cells) -> Cells | None:
    """Only ISO dates: whether 01/02/2024 is in January is for the schema's coercion to say."""
    with suppress(ValueError):
        zoned = pc.any(pc.match_substring_regex(words, r":\d\d.*(Z|[+-][\d:]+)$")).as_py()
        times = pd.to_datetime(words.to_pandas(), format="ISO8601", utc=bool(zoned))
        return pa.chunked_array([pa.array(times)])
    return None
