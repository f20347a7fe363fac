"""Make the manual's pictures from the quick start's data: python -m docs.images.draw"""

import io
import os
import shutil
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import sync_playwright

import prepchecks as prep
from examples.quickstart import lab_table
from prepchecks import plots
from tests.report.test_browser import FLAGS


def _save(png: bytes, name: str) -> None:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(
        Path(__file__).with_name(name), optimize=True
    )


def _report(result: prep.FixResult) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1040, "height": 800})
        page.set_content(result.report.to_html())
        cards = page.locator("#cards").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1040, "height": cards["y"] + cards["height"] + 16}
        return page.screenshot(clip=clip, full_page=True)


def _plots(result: prep.FixResult) -> bytes:
    train, png = lab_table().drop(columns="patient_id"), io.BytesIO()
    figure = Figure((13, 10), layout="constrained")
    axes = iter(figure.subplots(3, 2).flat)
    plots.missing_shares(train, target="outcome", ax=next(axes))
    for by_class in (plots.missing_matrix, plots.class_gaps, plots.class_ratios):
        by_class(train, "outcome", ax=next(axes))
    plots.outliers(train, result.plan, ax=next(axes))
    plots.correlations(train, target="outcome", ax=next(axes))
    figure.savefig(png, dpi=80)
    return png.getvalue()


if __name__ == "__main__":
    os.environ.setdefault("SOURCE_DATE_EPOCH", "1798761600")  # the same page gives the same file
    fixed = prep.fix(lab_table(), prep.recommended_schema(target="outcome", exclude=["patient_id"]))
    _save(_report(fixed), "report.png")
    capped = prep.recommended_schema(target="outcome", exclude=["patient_id"], iqr_bounds=3)
    _save(_plots(prep.fix(lab_table(), capped)), "plots.png")
