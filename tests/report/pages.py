"""Reading a page back, and tables that the rules object to."""

import re
import subprocess
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pandas as pd

import prepchecks as prep
from examples.quickstart import lab_table
from tests.support.helpers import capping_schema

ODD_NAMES = [
    "<script>alert(1)</script>",
    "[bold]$x$",
    '"><img src=x onerror=alert(1)>',
    "{{ 7 * 7 }}",
]


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, dict(attributes))
        if tag in ("meta", "link", "input"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    return parser.tree.close()


def text(node):
    return " ".join("".join(node.itertext()).split())


def numbers(words):
    """The numbers in some words, with percentages as shares."""
    found = re.findall(r"(-?\d[\d,]*(?:\.\d+)?(?:e-\d+)?)(%?)", words)
    return [float(digits.replace(",", "")) / (100 if sign else 1) for digits, sign in found]


def page_of(data, *checks, verb=prep.audit, **options):
    found = verb(pd.DataFrame(data), prep.build_schema(*checks, **options))
    return parse(getattr(found, "report", found).to_html())


def cards(report):
    """Each card by its column's name, in the page's order."""
    return {card.find("h2/span").text: card for card in parse(report.to_html()).iter("article")}


def card_of(report, column):
    """A column's card, or with `None`, the one card of a rule on rows."""
    found = cards(report)
    return found[column or next(name for name in found if name.endswith(("row", "rows")))]


def why(card):
    return " ".join(text(reason.find("p")) for reason in card.findall("div"))


def lines(card, kind):
    """The card's lines to paste: for the "schema" or for a "rule"."""
    return [code.text for code in card.findall(f".//p[@class='paste {kind}']/code")]


def lab_report(verb=prep.fix):
    found = verb(lab_table(), capping_schema(target="outcome", exclude=["patient_id"]))
    return getattr(found, "report", found)


def odd_report():
    """Markup in the names of columns, of a partner, of the target and of its classes."""
    rng = np.random.default_rng(0)
    script, bold, image, braces = ODD_NAMES
    y, x = np.arange(200) % 2, rng.uniform(size=200)
    table = pd.DataFrame(
        {
            script: np.where(y, np.nan, x),
            image: x,
            bold: 2 * x,
            braces: "text",
            "<b>y</b>": np.where(y, "<i>ill</i>", "</span></figure>well"),
        }
    )
    rules = (prep.nan_class_balance(), prep.max_correlation())
    return prep.fix(table, prep.build_schema(*rules, target="<b>y</b>")).report


def shell_words(line):
    """The arguments that a shell makes of the line."""
    done = subprocess.run(["bash", "-c", f"printf '%s\\0' {line}"], capture_output=True, check=True)
    return done.stdout.decode().split("\0")[:-1]


WARD_RULES = (
    "no_placeholders: {}",
    "labelled_rows: {target: y}",
    "not_constant: {}",
    "max_nan_share: 0.5",
    "nan_class_balance: {min_share: 0.2}",
    "iqr_bounds: 3",
    "max_correlation: 0.9",
)


def ward_table(n, seed):
    rng = np.random.default_rng(seed)
    y, dose = rng.random(n) < 0.4, rng.normal(50, 5, n).round(2)
    dose[:3] = 95, 96, 97
    table = {
        "id": np.arange(n) + seed * 10_000,
        "dose": dose,
        "twin": (2 * dose + rng.normal(size=n)).round(2),
        "pulse": np.where(rng.random(n) < 0.05, "?", rng.uniform(60, 90, n).round(1).astype(str)),
        "unit": "mg",
        "sparse": np.where(rng.random(n) < 0.7, np.nan, rng.random(n)),
        "uneven": np.where(rng.random(n) < 0.1 + 0.5 * y, np.nan, rng.random(n)),
        "age": rng.uniform(20, 90, n).round(1),
        "ward": rng.choice(["east", "west"], n),
        "y": np.where(y, "died", "lived"),
    }
    return pd.DataFrame(table).assign(y=lambda t: t["y"].mask(t.index.isin([7, 8])))


def raw_table(n=400):
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.4
    a, b, c, noise = rng.normal(size=(4, n))
    table = pd.DataFrame(
        {
            "id": np.arange(n),
            "name": [f"person {at}" for at in range(n)],
            "signal": a + 2 * y,
            "weak": b + y,
            "total": a + b + 3 * y,
            "copy": a + 2 * y,
            "twice": 2 * (b + y) + c / 20,
            "noise": noise,
            "pulse": np.where(rng.random(n) < 0.1, "?", (80 + 9 * c + 9 * y).round().astype(str)),
            "constant": 1,
            "rare": (np.arange(n) < 4).astype(int),
            "sparse": np.where(rng.random(n) < 0.7, np.nan, rng.normal(size=n)),
            "uneven": np.where(rng.random(n) < 0.1 + 0.4 * y, np.nan, rng.normal(size=n)),
            "leak": np.where(y, "morgue", "home"),
            "y": np.where(y, "died", "lived"),
        }
    )
    table.loc[[5, 6], "y"] = None
    table.loc[9, "noise"] = 40
    return table


# Rules that object to `raw_table`, each with its parameters and the column that it objects to.
OBJECTIONS = {
    "not_constant": ({}, "constant"),
    "near_zero_variance": ({"freq_cut": 30}, "rare"),
    "max_nan_share": ({"limit": 0.5}, "sparse"),
    "nan_class_balance": ({"alpha": 0.05}, "uneven"),
    "iqr_bounds": ({"k": 3}, "noise"),
    "std_bounds": ({"action": "drop_rows"}, "noise"),
    "mad_bounds": ({"action": "set_nan", "tail": "upper"}, "noise"),
    "percentile_bounds": ({}, "noise"),
    "within_bounds": ({"high": 30}, "noise"),
    "max_correlation": ({"prefer": ["weak"]}, "twice"),
    "no_duplicate_columns": ({}, "copy"),
    "no_linear_combinations": ({}, "total"),
    "forbidden_columns": ({"names": ["na*"]}, "name"),
    "no_placeholders": ({}, "pulse"),
    "no_target_leakage": ({}, "leak"),
    "top_features": ({"k": 4, "method": "anova"}, "noise"),
    "min_relevance": ({"method": "anova"}, "noise"),
    "labelled_rows": ({}, None),
    "max_row_nan_share": ({"limit": 0.1}, None),
    "no_multivariate_outliers": ({"method": "lof"}, None),
}
