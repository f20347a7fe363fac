"""A sheet of a workbook as delimited text, so that both are read by the same rules."""

import csv
import io
import posixpath
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any
from xml.etree import ElementTree

import python_calamine as calamine

from prepchecks.errors import PrepchecksError
from prepchecks.labels import show_some, suggest

# A formula cell with no value, other than one whose result is the empty text.
_UNCOMPUTED = re.compile(
    rb'<c (?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_UNREADABLE = (calamine.CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError)


def sheet_as_csv(content: bytes, sheet: str | None, decimal: str) -> bytes:
    """The cells of the sheet, or of the only one with any, with a line for each of its rows."""
    try:
        found = _sheet(calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)), sheet)
        source = _sheet_xml(content, found.name) if found else b""
    except _UNREADABLE as error:
        raise PrepchecksError(
            f"it is not a readable workbook ({error}); save it again, or correct its name"
        ) from error
    if found is None:
        return b""
    if cell := _UNCOMPUTED.search(source):
        place = re.search(rb' r="(\w+)"', cell[0])
        raise PrepchecksError(
            "it has formulas that were saved without their results, so they would read as gaps"
            f"{f', the first in {place[1].decode()}' if place else ''}; "
            "open it in a spreadsheet and save it again"
        )
    rows = _unmerged(found)
    columns = [_spelt(column, decimal) for column in zip(*rows, strict=True)]
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns[(found.start or (0, 0))[1] :], strict=True))
    return text.getvalue().encode()


def _sheet_xml(content: bytes, name: str) -> bytes:
    """The source of an xlsx sheet, which calamine does not show; nothing for other formats."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return b""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        parts = {f"/{part.lower()}": part for part in book.namelist()}  # case does not count
        if "/xl/workbook.xml" not in parts:
            return b""
        sheets, links = (
            ElementTree.fromstring(book.read(parts[part]).strip())
            for part in ("/xl/workbook.xml", "/xl/_rels/workbook.xml.rels")
        )
        sheet = {one.get("name"): one for one in sheets.iterfind(".//{*}sheet")}[name]
        link_id = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
        target = {link.get("Id"): link for link in links}[link_id].attrib["Target"]
        return book.read(parts[posixpath.join("/xl", target).lower()])


def _sheet(book: calamine.CalamineWorkbook, sheet: str | None) -> calamine.CalamineSheet | None:
    if sheet is not None and sheet not in book.sheet_names:
        raise PrepchecksError(
            f"it has no sheet {sheet!r}{suggest(sheet, book.sheet_names)}; "
            f"its sheets are {show_some(book.sheet_names)}"
        )
    visible = (calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet)
    shown = [about.name for about in book.sheets_metadata if (about.visible, about.typ) == visible]
    names = [sheet] if sheet else shown
    sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    filled = [candidate for candidate in sheets if candidate.height]
    if len(filled) > 1:
        listed = show_some([candidate.name for candidate in filled])
        raise PrepchecksError(f"it has several sheets ({listed}); choose one with --sheet")
    return filled[0] if filled else None


def _unmerged(sheet: calamine.CalamineSheet) -> list[list[Any]]:
    """The rows, with the value of a merged cell in each place that it covers."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    used = {at for row in rows for at, cell in enumerate(row) if cell != ""}
    with suppress(calamine.MergedCellsNotSupported):
        for (top, left), (bottom, right) in sorted(sheet.merged_cell_ranges):
            if top < len(rows) and left in used:
                is_title = sum(cell != "" for cell in rows[top]) == 1
                for at in used.intersection([left] if is_title else range(left, right + 1)):
                    for row in rows[top : bottom + 1]:
                        row[at] = rows[top][left]
    return rows


def _spelt(column: Sequence[Any], decimal: str) -> list[Any]:
    """The cells as text, with all times in one form. Calamine gives midnight as a bare date."""
    times = [cell for cell in column if isinstance(cell, datetime)]
    precision = "microseconds" if any(cell.microsecond for cell in times) else "seconds"

    def spelt(cell: Any) -> Any:
        if isinstance(cell, float):  # a workbook holds every number as a float
            return repr(cell).removesuffix(".0").replace(".", decimal)
        if times and isinstance(cell, date):
            return datetime.fromisoformat(cell.isoformat()).isoformat(" ", precision)
        return str(cell).upper() if isinstance(cell, bool) else cell

    return [spelt(cell) for cell in column]
