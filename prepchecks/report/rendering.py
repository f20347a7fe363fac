"""Filling the template, for a file or a notebook."""

import base64
import hashlib
import html
from functools import cache
from importlib import resources
from typing import Any

from prepchecks.errors import require
from prepchecks.labels import counted, show
from prepchecks.report.impact_section import HasSection
from prepchecks.report.page import Page
from prepchecks.report.results import Results
from prepchecks.report.runs import Run, page_time
from prepchecks.safe_files import PathLike, replacing

NOTEBOOK_CARDS = 200
"""A notebook stores its outputs, so it gets the first cards only."""


def _asset(name: str) -> str:
    return (resources.files("prepchecks.report") / "templates" / name).read_text("utf-8")


@cache
def _template() -> Any:
    jinja2 = require("jinja2", extra="report", feature="the HTML report")
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"counted": counted, "grouped": "{:,}".format, "show": show}
    script = _asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assets = {"style": _asset("page.css"), "script": script, "digest": digest}
    return environment.from_string(_asset("page.html"), assets)


def render(
    results: Results,
    *,
    title: str | None = None,
    impact: HasSection | None = None,
    run: Run | None = None,
    most_cards: int | None = None,
) -> str:
    """The page, with at most `most_cards` cards. With a `run`, it is a page of the command."""
    page = _template().render(
        page=Page(results, run, most_cards),
        time=page_time(),
        title=title and show(title),
        impact=impact and impact.section,
    )
    return str(page)


def write(
    results: Results,
    path: PathLike,
    *,
    title: str | None = None,
    impact: HasSection | None = None,
    run: Run | None = None,
) -> None:
    """Write the page atomically."""
    page = render(results, title=title, impact=impact, run=run)
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", errors="backslashreplace")


def embed(results: Results) -> str:
    """The page in a sandboxed frame, which keeps its styles and its script from the notebook."""
    page = html.escape(render(results, most_cards=NOTEBOOK_CARDS))
    return (
        '<iframe title="prepchecks report" sandbox="allow-scripts" '
        f'style="width:100%;height:720px;border:0;resize:vertical" srcdoc="{page}"></iframe>'
    )
