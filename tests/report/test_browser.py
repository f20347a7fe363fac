"""The page in headless Chromium, opened as a local file."""

import shutil

import pytest

import prepchecks as prep
from benchmarks.workloads import five_rules, lab_table
from tests.report.pages import ODD_NAMES, lab_report, odd_report

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
# Playwright adds --headless and a new, empty --user-data-dir.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="pip install playwright")
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. Every test fails on a console message, a dialog or a further request."""
    path, requests, complaints = tmp_path / "report.html", [], []
    context = browser.new_context(offline=True)
    page = context.new_page()
    context.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))

    def open_page(html, width=1100):
        path.write_text(html, "utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert complaints == []
    assert requests == [path.as_uri()]


def shown(page, selector="article .name"):
    return page.locator(f"{selector}:visible").all_inner_texts()


def test_search(visit, lab):
    page = visit(lab.to_html())
    page.fill("#search", " GLUCOSE")
    assert shown(page) == ["glucose_mg"]
    assert shown(page, "li") == ["glucose_mmol"]
    assert page.inner_text("#count") == "1 of 5 cards"
    page.fill("#search", "died")
    assert shown(page) == ["lactate"]
    page.fill("#search", "patient_id")  # which every line to paste names
    assert shown(page) == []
    page.fill("#search", "no such thing")
    page.click("#reset")
    assert len(shown(page)) == 5
    assert not page.is_visible("#nothing")


def test_filters(visit):
    page = visit(lab_report(prep.audit).to_html())
    page.select_option("#rule", "iqr_bounds")
    assert set(shown(page)) == {"ferritin", "lactate", "weight_kg"}
    page.select_option("#status", "skipped")
    assert (shown(page), set(shown(page, "li"))) == ([], {"ward", "site"})
    page.select_option("#status", "warned")
    assert page.is_visible("#nothing")
    page.select_option("#rule", "")
    assert shown(page) == ["site"]
    page.select_option("#status", "passed")
    assert shown(page, "li") == ["age", "ward", "glucose_mmol", "sodium"]
    page.select_option("#status", "")
    page.click("#funnel button[value=max_correlation]")
    assert shown(page) == ["glucose_mg"]


def test_names_stay_text(visit):
    page = visit(odd_report().to_html(title="</title><script>alert(1)</script>"))
    script, bold, image, braces = ODD_NAMES
    assert shown(page) == [script, bold]
    assert {image, braces} <= set(shown(page, "li"))
    assert shown(page, "figure > span") == ["<i>ill</i>", "</span></figure>well", image]
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    page.fill("#search", bold)
    assert shown(page) == [bold]


def test_copying_a_line(visit, lab):
    page = visit(lab.to_html())
    page.locator(".paste button").first.click()
    page.focus("#search")
    page.keyboard.press("ControlOrMeta+V")
    assert page.input_value("#search") == "keep=['site']"


def test_many_cards_come_in_two_steps_and_are_all_searched(visit):
    page = visit(prep.audit(lab_table(200, 120), five_rules()).to_html())
    assert len(shown(page)) == 50
    last = page.locator("article .name").last.text_content()
    page.fill("#search", last)
    assert last in shown(page)
    page.fill("#search", "")
    page.click("#more")
    assert len(shown(page)) == page.locator("article").count() > 100


def test_a_phone_needs_no_scrolling_sideways(visit):
    table = lab_table(200, 20).rename(columns=lambda name: name if name == "outcome" else name * 12)
    page = visit(prep.fix(table, five_rules()).report.to_html(), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_in_a_notebook_it_works_and_leaves_the_rest_alone(visit, lab):
    head = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'
    page = visit(f"{head}<article>mine</article>{lab._repr_html_() * 2}")
    first, second = page.frames[1:]
    first.fill("#search", "ferritin")
    assert (shown(first), len(shown(second))) == (["ferritin"], 5)
    border = "getComputedStyle(document.querySelector('article')).borderLeftStyle"
    assert (page.evaluate(border), first.evaluate(border)) == ("none", "solid")
    assert page.evaluate("typeof update") == "undefined"
