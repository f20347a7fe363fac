"""From columns of text cells to the values that the rules judge. Each is read on its own."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.engines.base import Kind
from prepchecks.errors import PrepchecksError
from prepchecks.files.blocks import Blocks, Cells, Keep
from prepchecks.files.cells import (
    TEXT_WEIGHT,
    all_match,
    among,
    blanked,
    first_match,
    occurrences,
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

    values: Blocks[Cells]
    mark: str | None = None
    gap_words: Sequence[str] = ()
    doubt: str = ""


def read_values(
    table: Named,
    expected: Sequence[Expected],
    options: ReadOptions,
    delimiter: str,
    keep: Keep,
    note: Note,
) -> list[Reading]:
    """Read each column, and say which words became gaps and which digits stayed text."""
    texts = chosen_columns(options.text, table.names)
    if "text" not in options.stored:  # a batch may lack the columns that its plan drops
        require_columns(texts, table.names, "--text: the column")
    expected = [
        replace(known, kind=Kind.TEXT) if name in texts else known
        for name, known in zip(table.names, expected, strict=True)
    ]
    missing = [word.strip() for word in options.missing]
    work = TEXT_WEIGHT * table.cells.n_rows
    surveys = each(
        lambda at: survey(table.cells.columns[at], missing, expected[at].placeholders, keep),
        range(len(expected)),
        rows=work,
    )
    if table.header_in_doubt and work:
        refuse_doubtful_top(table.names, surveys, options.header_height)

    def read(at: int) -> Reading:
        found, known, name = surveys[at], expected[at], table.names[at]
        if name in table.quoted and known.kind is None:
            doubt = _place(found, known, found.figures) if found.mostly_numbers else ""
            return Reading(_other_values(found, Kind.TEXT, keep), doubt=doubt)
        return _read(found, known, options.decimal, options.marks.get(name), delimiter, keep)

    readings = each(read, range(len(expected)), rows=work)
    judged = [reading for reading, known in zip(readings, expected, strict=True) if known.judged]
    if gaps := Counter(word for reading in judged for word in reading.gap_words):
        words = show_some([f"{word!r} in {counted(n, 'column')}" for word, n in gaps.items()])
        note(f"read as gaps among numbers: {words}")
    for word in gaps:
        left = [
            known.label
            for reading, known in zip(readings, expected, strict=True)
            if known.judged
            and word.lower() not in known.placeholders
            and _holds(reading.values, word)
        ]
        if left:
            note(
                f"{word!r} stays a word in {show_some(left)}; if it stands for a gap there too, "
                f"pass --missing {shlex.quote(word)}"
            )
    if doubts := [reading.doubt for reading in judged if reading.doubt]:
        note(
            f"read as text, because not all cells are plainly numbers: {show_some(doubts)}; "
            "if they are numbers, see --decimal and --missing, or give a dtype in a schema"
        )
    return readings


def _holds(values: Blocks[Cells], word: str) -> bool:
    texts = takewhile(lambda block: pa.types.is_string(block.type), values)
    return any(occurrences([block], word) for block in texts)


def _place(found: Survey, known: Expected, cells: Blocks[Cells], sign: str = "[^0-9]|^0.") -> str:
    word = first_match(cells, sign) or first_match(cells, "") or ""
    return f"{show(known.label)} has {quote_cell(found.words, word)}"


def _read(
    found: Survey,
    known: Expected,
    given_mark: str | None,
    training_mark: str | None,
    delimiter: str,
    keep: Keep,
) -> Reading:
    declared = known.kind in (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL)
    if not (declared or (known.kind in (None, Kind.BOOLEAN) and found.mostly_numbers)):
        return Reading(_other_values(found, known.kind, keep))
    place = partial(_place, found, known)

    def as_text(cells: Blocks[Cells]) -> Reading:
        return Reading(_other_values(found, known.kind, keep), doubt=place(cells))

    mark = given_mark or found.decimal_mark(delimiter) or training_mark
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
    if plain.tally.strays and known.kind is None and known.judged and plain.mostly_numbers:
        raise PrepchecksError(
            f"{place(plain.strays)} among numbers; correct that cell, pass --missing with it if it "
            "stands for a gap or --decimal if it is a number, or name the column in --text"
        )
    if plain.tally.strays:  # if numbers were declared, the rules fail the column
        return as_text(plain.strays)
    if (reading := _numbers(plain, known, keep)) is None:
        return as_text(found.figures)
    return replace(reading, mark=None if found.whole else mark)


def _numbers(plain: Survey, known: Expected, keep: Keep) -> Reading | None:
    """The numbers, or their text if a rule has to see words among them; `None` if inexact."""
    values = plain.numbers(as_floats=known.kind in (Kind.FLOAT, Kind.DECIMAL))
    if values is None:
        return None
    others = dict.fromkeys(word for scan in plain.scans for word in scan.gap_words)
    gap_words = [word for word in others if word.lower() not in known.placeholders]

    def left(words: Cells) -> Cells:
        return among(pc.utf8_lower(words), known.placeholders)

    if known.placeholders and any(pc.any(left(words)).as_py() for words in plain.words):
        pairs = zip(plain.words, plain.figures, strict=True)
        values = Blocks([keep(pc.if_else(left(words), words, figures)) for words, figures in pairs])
    return Reading(values, gap_words=gap_words)


def _other_values(found: Survey, kind: Kind | None, keep: Keep) -> Blocks[Cells]:
    words = found.words

    def converted(convert: Callable[[Cells], Cells]) -> Blocks[Cells]:
        return Blocks([keep(convert(block)) for block in words])

    is_boolean = kind is Kind.BOOLEAN or kind is None
    is_boolean = is_boolean and all_match(words, "^(?i:true|false|na)$")
    if is_boolean and (kind is Kind.BOOLEAN or first_match(words, "^(?i:true|false)$")):
        return converted(_booleans)
    if kind is Kind.TIME:
        with suppress(ValueError):
            zoned = first_match(words, r":\d\d.*(Z|[+-][\d:]+)$") is not None
            return _in_finest_unit(converted(partial(_times, zoned=zoned)), keep)
    if all(pc.all(pc.string_is_ascii(block), min_count=0).as_py() for block in words):
        return words
    return converted(partial(pc.utf8_normalize, form="NFC"))  # macOS spells an accent on its own


def _booleans(words: Cells) -> Cells:
    lower = pc.ascii_lower(words)
    return pc.equal(blanked(lower, among(lower, ["na"])), "true")


def _times(words: Cells, *, zoned: bool) -> Cells:
    """Only ISO dates: whether 01/02/2024 is in January is for the schema's coercion to say."""
    times = pd.to_datetime(words.to_pandas(), format="ISO8601", utc=zoned)
    return pa.chunked_array([pa.array(times)])


def _in_finest_unit(times: Blocks[Cells], keep: Keep) -> Blocks[Cells]:
    types = {block.type for block in times}
    finest = max(types, key=lambda kind: ["s", "ms", "us", "ns"].index(kind.unit))
    return times if len(types) == 1 else Blocks([keep(block.cast(finest)) for block in times])
