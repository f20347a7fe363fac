"""A card gives the limit that its column crossed, in words and in its picture."""

import pandas as pd
import pytest

import prepchecks as prep
from tests.report.pages import OBJECTIONS, card_of, cards, numbers, page_of, raw_table, text, why

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


@pytest.mark.parametrize(
    ("values", "words", "labels"),
    [
        ([-5, 1], "which starts at 0.", ["0"]),
        ([1, 15], "which ends at 10.", ["10"]),
        ([-5, 15], "range, 0 to 10.", ["0", "10"]),
    ],
)
def test_the_bounds_that_were_crossed_are_named_and_labelled(values, words, labels):
    card = page_of({"a": values}, prep.within_bounds(0, 10)).find(".//article")
    assert words in why(card)
    drawn = card.findall(".//div[@class='bounds']/span")
    assert [label.text for label in drawn] == labels
    left, right = (float(end.text) for end in card.find(".//div[@class='ends']"))
    for label in drawn:
        place = 100 * (float(label.text) - left) / (right - left)
        assert label.get("style") == f"left:{place:.1f}%"


@pytest.mark.parametrize("name", OBJECTIONS)
def test_a_card_shows_its_limit_outside_its_details(name):
    options, column = OBJECTIONS[name]
    options = options | ({"max_share": 0.002} if name == "iqr_bounds" else {})
    schema = prep.build_schema(getattr(prep, name)(**options), target="y", exclude=["id"])
    report = prep.audit(raw_table(), schema)
    finding = next(f for f in report.findings if f.column == column and f.status == "failed")
    shown = numbers(" ".join(map(text, card_of(report, column).findall("div"))))
    # Some rules allow no such row or column at all, and so have no limit to show.
    absolute = not finding.limit or name in ("not_constant", "no_linear_combinations")
    assert absolute or pytest.approx(finding.limit, rel=1e-3) in shown


def test_a_gross_error_is_shown_with_the_size_that_it_exceeds():
    data = {"kg": [60, 72, 65, 81, 77] * 8 + [74000]}
    card = page_of(data, prep.no_gross_errors()).find(".//article")
    (fence,) = numbers(why(card).partition("larger than")[2])
    assert 81 < fence < 74000


@pytest.mark.parametrize(("last", "shown"), [(-400, "-1"), (-401, "-0.9999")])
def test_only_an_exact_correlation_is_shown_as_one(last, shown):
    data = {"a": [100, 200, 300, 400], "b": [-100, -200, -300, last]}
    card = page_of(data, prep.max_correlation()).find(".//article")
    assert f"(correlation {shown}, limit" in why(card)


@pytest.mark.parametrize(
    ("data", "check", "words"),
    [
        (
            {"a": [None] * 1051 + [1] * 1949},
            prep.max_nan_share(0.35),
            "in 35.03% of the rows (1,051 of 3,000), and at most 35% is allowed",
        ),
        (
            {"a": [0] * 19_001 + [1] * 1000},
            prep.near_zero_variance(),
            "19.001 times as often as the next, and at most 19 times",
        ),
    ],
)
def test_a_near_miss_differs_from_its_limit(data, check, words):
    report = prep.audit(pd.DataFrame(data), prep.build_schema(check))
    assert words in why(cards(report)["a"])
