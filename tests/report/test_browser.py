"""The page in headless Chromium, opened as a local file."""

import shutil
import subprocess

import pandas as pd
import pytest

import prepchecks as prep
from benchmarks.workloads import five_rules, lab_table
from tests.report.pages import (
    ODD_NAMES,
    WARD_RULES,
    lab_report,
    odd_report,
    shell_words,
    ward_table,
)
from tests.support import files

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
# Playwright adds --headless and a new, empty --user-data-dir.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
DESKTOP, PHONE = 1100, 360
at_both_widths = pytest.mark.parametrize("width", [DESKTOP, PHONE])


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

    def open_page(html, width=DESKTOP):
        path.write_text(html, "utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert complaints == []
    assert set(requests) == {path.as_uri()}


def shown(page, selector="article .name"):
    return page.locator(f"{selector}:visible").all_inner_texts()


def printed(page):
    """The words of the page as an A4 PDF."""
    if shutil.which("pdftotext") is None:
        pytest.skip("there is no pdftotext on PATH")
    command = ["pdftotext", "-raw", "-", "-"]
    done = subprocess.run(command, input=page.pdf(format="A4"), capture_output=True, check=True)
    return " ".join(done.stdout.decode().split())


def is_in_sight(locator):
    """Whether the element's first line is on the screen, with nothing over it."""
    return locator.evaluate(
        """(node) => {
            const { left, top } = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(left + 8, top + 8));
        }"""
    )


@pytest.fixture(scope="module")
def many_cards():
    return prep.audit(lab_table(200, 120), five_rules())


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


def copied(page):
    page.locator(".paste button").first.click()
    page.focus("#search")
    page.keyboard.press("ControlOrMeta+V")
    return page.input_value("#search")


def test_a_copied_line_runs_in_python_or_in_a_shell(visit, run):
    table = pd.DataFrame({"it's odd": 7, "a": [1, 2, 4]})
    line = copied(visit(prep.audit(table, prep.recommended_schema()).to_html()))
    assert "it's odd" in prep.fix(table, eval(f"prep.recommended_schema({line})")).data

    table.to_csv("in.csv", index=False)
    assert run("check in.csv --report r.html").code == 1
    line = copied(visit(files.text("r.html"), PHONE))
    assert run("fix in.csv -o out.csv", *shell_words(line)).code == 0
    assert files.text("out.csv") == files.text("in.csv")


def test_what_a_page_claims_is_seen_on_a_desktop_a_phone_and_paper(visit, run):
    table = ward_table(600, 0)
    table.assign(leak=table["y"]).to_csv("train.csv", index=False)
    ward_table(300, 1).assign(leak="died").to_csv("batch.csv", index=False)
    files.write("empty.csv", "a,b\n")
    files.schema(*WARD_RULES, "no_target_leakage: {raise_warning: true}")
    claims = {
        "fix train.csv --schema s.yaml --target y --exclude id -o out.csv --plan p.json": [
            "train.csv 2027-01-15 08:00 UTC Fixed with warnings",
            "and in 1 dropped later",
            "about leak: “Gives the target away”",
            *("2 changed (1 dropped later)", "1 warned", "2 skipped"),
            "One class's rate may be 0.7 to 1.3 times another's",
            "Extreme values: not numeric (text)",
            "--keep sparse",
        ],
        "apply p.json batch.csv -o out.csv --skip leak": ["4 of 11 columns", "dose 3 blanked"],
        "check empty.csv": ["empty.csv 2027-01-15 08:00 UTC Failed empty.csv has no rows"],
    }
    for line, wanted in claims.items():
        run(line, "--report", "r.html")
        for width in (DESKTOP, PHONE):
            page = visit(files.text("r.html"), width)
            words = " ".join(page.inner_text("main").split())
            assert [claim for claim in wanted if claim not in words] == []
            assert page.evaluate("document.documentElement.scrollWidth") == width
        words = printed(page)
        assert [claim for claim in wanted if claim not in words] == []


@at_both_widths
def test_the_labels_of_two_close_bounds_stand_apart_at_their_lines(width, visit):
    table = pd.DataFrame({"a": [-1e9, 123_456.0, 1e9]})
    schema = prep.build_schema(prep.within_bounds(100_000, 200_000))
    page = visit(prep.audit(table, schema).to_html(), width)
    assert shown(page, ".bounds span") == ["100,000", "200,000"]
    low, high = (label.bounding_box() for label in page.locator(".bounds span").all())
    line = page.locator("figure u").first.bounding_box()
    assert low["x"] + low["width"] == pytest.approx(line["x"] + line["width"], abs=1)
    assert high["x"] == pytest.approx(line["x"], abs=1)


def test_paper_has_every_card_with_its_details_and_names_a_filter(visit, many_cards):
    page = visit(many_cards.to_html())
    words = printed(page)
    details = page.locator("details > p:first-of-type").all_text_contents()
    assert len(details) > 100
    squeezed = words.replace(" ", "")
    assert [line for line in details if line.replace(" ", "") not in squeezed] == []
    assert "filter" not in words
    page.select_option("#status", "failed")
    page.fill("#search", "missing")
    count = page.inner_text("#count")
    assert not page.is_visible("#filtered")
    assert f"A filter is on: “missing”, Failed. This copy shows {count}." in printed(page)


@at_both_widths
def test_the_keyboard_goes_on_to_the_new_cards_and_stays_in_sight(width, visit, many_cards):
    page = visit(many_cards.to_html(), width)
    assert len(shown(page)) == 50
    page.focus("#more")
    page.keyboard.press("Enter")
    assert len(shown(page)) == page.locator("article").count() > 100
    page.keyboard.press("Tab")
    assert page.locator("article").nth(50).locator(":focus").count() == 1
    for _ in range(16):
        page.keyboard.press("Shift+Tab")
        assert is_in_sight(page.locator(":focus"))


@at_both_widths
def test_a_new_filter_scrolls_to_its_first_card_and_one_click_clears_it(width, visit, many_cards):
    page = visit(many_cards.to_html(), width)
    first = page.locator("article:visible").first
    assert not page.is_visible("#reset")
    page.locator("#funnel button[value=iqr_bounds]").click()
    assert is_in_sight(first)
    page.evaluate("scrollBy(0, 3000)")
    assert (is_in_sight(first), is_in_sight(page.locator("#reset"))) == (False, True)
    page.select_option("#status", "failed")
    assert is_in_sight(first)
    last = page.locator("article .name").last.text_content()
    page.fill("#search", last)
    page.click("#reset")
    assert [page.input_value(f"#{key}") for key in ("search", "rule", "status")] == [""] * 3
    assert len(shown(page)) == 50
    page.fill("#search", last)
    assert last in shown(page)


def test_search_puts_an_exact_name_first(visit):
    table = pd.DataFrame({"garage": 1, "unit": 1, "Age": 1, "paged": [1, 2], "aged": [3, 5]})
    page = visit(
        prep.audit(table.assign(it=[4, 2]), prep.build_schema(prep.not_constant())).to_html()
    )
    either = ":is(article .name, li)"
    before = shown(page, either)
    page.fill("#search", "age")
    assert shown(page, either) == ["Age", "garage", "paged", "aged"]
    page.fill("#search", "aged")
    assert shown(page, either) == ["aged", "paged"]
    page.fill("#search", "it")  # which is a word on every card
    assert shown(page, either) == ["it", "unit", "garage", "Age"]
    page.click("#reset")
    assert shown(page, either) == before


def test_a_phone_needs_no_scrolling_sideways(visit):
    table = lab_table(200, 20).rename(columns=lambda name: name if name == "outcome" else name * 12)
    page = visit(prep.fix(table, five_rules()).report.to_html(), width=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE


def test_in_a_notebook_it_works_and_leaves_the_rest_alone(visit, lab):
    head = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'
    page = visit(f"{head}<article>mine</article>{lab._repr_html_() * 2}")
    first, second = page.frames[1:]
    first.fill("#search", "ferritin")
    assert (shown(first), len(shown(second))) == (["ferritin"], 5)
    border = "getComputedStyle(document.querySelector('article')).borderLeftStyle"
    assert (page.evaluate(border), first.evaluate(border)) == ("none", "solid")
    assert page.evaluate("typeof update") == "undefined"
