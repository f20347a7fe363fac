"""A sheet of a workbook as delimited text, so that both are read by the same rules."""

import csv
import io
import posixpath
import re
import zipfile
from typing import Any
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from prepchecks.errors import PrepchecksError
from prepchecks.labels import show_some, suggest

# A formula cell with no value, other than one whose result is the empty text.
_UNCOMPUTED = re.compile(
    rb'<c (?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def sheet_as_csv(content: bytes, sheet: str | None, decimal: str) -> bytes:
    """The cells of the sheet, or of the only one with any, with a line for each of its rows."""
    try:
        found = _sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), sheet)
        source = _sheet_xml(content, found.name) if found else b""
    except (
        CalamineError,
        zipfile.BadZipFile,
        ElementTree.ParseError,
        KeyError,
        StopIteration,
    ) as error:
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
    above: list[list[Any]] = [[]] * (found.start or (0, 0))[0]
    text = io.StringIO()
    csv.writer(text).writerows(
        [_spelt(cell, decimal) for cell in row] for row in above + found.to_python()
    )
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
        sheet = next(one for one in sheets.iterfind(".//{*}sheet") if one.get("name") == name)
        wanted = next(value for key, value in sheet.items() if key.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == wanted)
        return book.read(parts[posixpath.join("/xl", target).lower()])


def _sheet(book: CalamineWorkbook, sheet: str | None) -> CalamineSheet | None:
    if sheet is not None and sheet not in book.sheet_names:
        raise PrepchecksError(
            f"it has no sheet {sheet!r}{suggest(sheet, book.sheet_names)}; "
            f"its sheets are {show_some(book.sheet_names)}"
        )
    shown = [
        about.name
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    sheets = [book.get_sheet_by_name(name) for name in ([sheet] if sheet else shown)]
    filled = [candidate for candidate in sheets if candidate.height]
    if len(filled) > 1:
        names = show_some([candidate.name for candidate in filled])
        raise PrepchecksError(f"it has several sheets ({names}); choose one with --sheet")
    return filled[0] if filled else None


def _spelt(cell: Any, decimal: str) -> Any:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):  # a workbook holds every number as a float
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return cell
