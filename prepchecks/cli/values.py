"""From columns of text cells to the values that the rules judge."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.cli.cells import (
    TEXT_WEIGHT,
    Cells,
    all_match,
    among,
    blanked,
    first_true,
    quote_cell,
)
from prepchecks.cli.header import Named, refuse_doubtful_top
from prepchecks.cli.numbers import Survey, decimal_mark, survey
from prepchecks.cli.options import ReadOptions, chosen_columns
from prepchecks.cli.wanted import Wanted
from prepchecks.errors import PrepchecksError
from prepchecks.labels import counted, require_columns, show, show_some
from prepchecks.parallel import each
from prepchecks.tables.base import Kind

_MOST_NOTES = 5


def read_values(
    table: Named,
    wanted: Sequence[Wanted],
    options: ReadOptions,
    delimiter: str,
    note: Callable[[str], None],
) -> tuple[list[Cells], str]:
    """Each column's values, and the file's decimal mark."""
    texts = chosen_columns(options.text, table.names)
    require_columns(texts, table.names, "--text: the column")
    wanted = [
        replace(want, kind=Kind.TEXT) if name in texts else want
        for name, want in zip(table.names, wanted, strict=True)
    ]
    missing, n_rows = [word.strip() for word in options.missing], table.cells.num_rows
    columns = list(zip(table.cells.columns, wanted, strict=True))
    surveys = each(lambda c: _survey(c[0], c[1], missing), columns, rows=TEXT_WEIGHT * n_rows)
    if options.header_rows is None and n_rows:
        refuse_doubtful_top(table.names, surveys, options.header_height)
    pairs = list(zip(surveys, wanted, strict=True))
    numeric = {want.label: found for found, want in pairs if want.judged and _numeric(found, want)}
    mark = options.decimal or decimal_mark(numeric, delimiter)
    pairs = [(found.under(mark) if _numeric(found, want) else found, want) for found, want in pairs]
    _mention_words(pairs, note)
    return each(lambda pair: _values(pair[0], pair[1], mark), pairs, rows=n_rows), mark


def _survey(cells: Cells, want: Wanted, missing: Sequence[str]) -> Survey:
    found = survey(cells, missing, want.placeholders)
    if _numeric(found, want):
        _ = found.marks, found.whole  # worked out here, in a thread, and remembered
    return found


def _numeric(found: Survey, want: Wanted) -> bool:
    """Whether the column is one of numbers, mistakes aside."""
    if want.kind is None:
        if not found.mostly_numbers or found.codes:
            return False
        # Nobody is asked what "1,234" means in a column that no rule judges, so it stays text.
        return want.judged or found.floats is not None or found.two_readings < 0
    return want.kind in (Kind.INTEGER, Kind.FLOAT) or (
        want.kind is Kind.BOOLEAN and found.mostly_numbers
    )


def _mention_words(pairs: Sequence[tuple[Survey, Wanted]], note: Callable[[str], None]) -> None:
    """Say which words were read as gaps, and stop at any that turns numbers into text."""
    gaps: dict[str, int] = {}
    mistakes = []
    for found, want in pairs:
        if not (want.judged and _numeric(found, want)):
            continue
        if found.strays is not None and (row := first_true(found.strays)) >= 0:
            cell = quote_cell(found.words, row)
            mistake = f"{show(want.label)} should hold numbers, but has {cell}"
            if want.kind is None:
                raise PrepchecksError(
                    f"{show(want.label)} holds numbers, but also {cell}; correct that cell, pass "
                    "--missing with it if it stands for a gap, or name the column in --text"
                )
            mistakes.append(f"{mistake}; see --missing and --decimal")  # the rules fail the column
        elif found.figures.null_count > found.words.null_count:
            for word in pc.unique(found.words.filter(found.figures.is_null())).to_pylist():
                if word is not None and word.lower() not in want.placeholders:
                    gaps[word] = gaps.get(word, 0) + 1
    for mistake in mistakes[:_MOST_NOTES]:
        note(mistake)
    if gaps:
        words = show_some([f"{word!r} in {counted(n, 'column')}" for word, n in gaps.items()])
        note(f"read as gaps among numbers: {words}")


def _values(found: Survey, want: Wanted, mark: str) -> Cells:
    values = None
    if _numeric(found, want) and (found.strays is None or first_true(found.strays) < 0):
        values = _numbers(found, want, mark)
    elif want.kind in (None, Kind.BOOLEAN):
        values = _booleans(found.words, sure=want.kind is Kind.BOOLEAN)
    elif want.kind is Kind.TIME:
        values = _times(found.words)
    if values is None:  # macOS spells an accent as a character of its own
        ascii_only = pc.all(pc.string_is_ascii(found.words), min_count=0).as_py()
        return found.words if ascii_only else pc.utf8_normalize(found.words, "NFC")
    return values


def _numbers(found: Survey, want: Wanted, mark: str) -> Cells | None:
    if want.placeholders:
        left = among(pc.utf8_lower(found.words), want.placeholders)
        if pc.any(left).as_py():
            return pc.if_else(left, found.words, found.plain(mark))
    numbers = found.numbers(mark, floats=want.kind is Kind.FLOAT)
    if numbers is None and want.kind is not None:
        return found.numbers(mark, floats=True)
    return numbers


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
