import io

import openpyxl
import pytest

import prepchecks as prep
from prepchecks.files.workbook import sheet_as_csv


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in (["a", "total"], *enumerate(cells, 1)):
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(("cells", "first"), [(["=A2*2", "=A3*2"], "B2"), ([2, "=A3*2"], "B3")])
def test_formulas_without_results_are_not_taken_for_gaps(cells, first):
    with pytest.raises(prep.PrepchecksError, match=f"without their results.*first in {first};"):
        sheet_as_csv(workbook(data=cells), None, ".")


def test_formulas_on_another_sheet_do_not_matter():
    content = workbook(sums=["=A2*2", "=A3*2"], data=[None, None])
    assert sheet_as_csv(content, "data", ".").split() == [b"a,total", b"1,", b"2,"]
