"""The code in the README, the docs and examples/ runs, and prints what the page shows."""

import re
import runpy
import sys
import types
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A Python block, and the text block straight after it that holds its output, if there is one.
BLOCK = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_code_in_the_docs(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType(f"docs_{page.stem}")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for code, shown in BLOCK.findall(page.read_text("utf-8")):
        exec(compile(code, str(page), "exec"), vars(module))
        printed = capsys.readouterr().out
        if shown:
            assert [line.rstrip() for line in printed.splitlines()] == shown.splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def run_example(name, monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    monkeypatch.syspath_prepend(ROOT / "examples")
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return capsys.readouterr().out


def test_quick_start(monkeypatch, capsys):
    assert "lactate is dropped by nan_class_balance" in run_example(
        "quickstart.py", monkeypatch, capsys
    )


def test_etl_gate(monkeypatch, capsys):
    printed = run_example("etl_gate.py", monkeypatch, capsys)
    assert re.findall(r"(\w+): \d+ rows loaded", printed) == ["Friday", "Saturday", "Monday"]
    assert re.findall(r"(\w+): held back", printed) == ["Sunday", "Tuesday"]


@pytest.mark.parametrize(
    ("name", "file", "expected"),
    [
        ("horse_colic.py", "horse-colic.csv", "after nan_class_balance: 9"),
        ("titanic.py", "titanic_with_no_nan.csv", "805 rows left"),
        ("titanic.py", "titanic.csv", "Sex_male is dropped"),
    ],
)
def test_walk_throughs(name, file, expected, data_dir, monkeypatch, capsys):
    assert expected in run_example(name, monkeypatch, capsys, data_dir / file)
