"""A plain sentence and a picture for each built-in rule whose finding speaks for itself."""

import math
from collections.abc import Callable

from prepchecks.actions import Bounded
from prepchecks.labels import counted, show, show_some
from prepchecks.report.privacy import wording
from prepchecks.rules import pictures
from prepchecks.rules.findings import Explanation, Finding
from prepchecks.rules.pictures import bars
from prepchecks.rules.pictures import gauge as _gauge
from prepchecks.wording import beside_limit, percent, rounded


def _constant(finding: Finding) -> Explanation:
    empty = "are missing" in wording(finding) or finding.evidence.get("n_distinct") == 0
    state = "is missing in every row" if empty else "is the same wherever it is filled in"
    if finding.rule == "not_constant" and not empty:
        state = "is the same in every row"
    lines = [("Missing" if empty else "One value", 1, "100%", True), ("Any other", 0, "0%", False)]
    return Explanation(
        f"It {state}, so its values tell a model nothing.",
        bars("Share of rows" if empty else "Share of its values", lines),
    )


def _dominated(finding: Finding) -> Explanation:
    ratio, limit = finding.observed, finding.limit
    if math.isinf(ratio):
        return _constant(finding)
    measured, allowed = beside_limit(ratio, limit, rounded)
    return Explanation(
        f"Its commonest value occurs {measured} times as often as the "
        f"next, and at most {allowed} times is allowed.",
        bars(
            f"How often each occurs; the line is the limit, {allowed}×",
            [("Commonest", ratio, f"{measured}×", True), ("Next", 1, "1×", False)],
            limit=limit,
        ),
    )


def outliers(finding: Finding) -> Explanation:
    """For any rule that holds values within bounds."""
    evidence = finding.evidence
    low, high, n = evidence["low"], evidence["high"], evidence["n_outliers"]
    words = pictures.bounds_in_words(low, high)
    below, above = evidence["least"] < low, evidence["most"] > high
    where = f"outside its {'allowed' if finding.rule == 'within_bounds' else 'usual'} range, "
    # A bound that nothing comes near, such as a negative price, would only puzzle the reader.
    if math.isinf(low) or (above and not below):
        where += f"which ends at {words[1]}"
    elif math.isinf(high) or (below and not above):
        where += f"which starts at {words[0]}"
    else:
        where += f"{words[0]} to {words[1]}"
    sentence = (
        f"{counted(n, 'value')} ({percent(finding.observed)}) {'lies' if n == 1 else 'lie'} "
        f"{where}."
    )
    if evidence.get("heavy_tail"):
        sentence += " So many point to a long tail rather than to errors; a log transform may help."
    repaired = isinstance(finding.repair, Bounded)
    picture = pictures.bounded(low, high, evidence["least"], evidence["most"], n, repaired=repaired)
    return Explanation(sentence, picture)


def _correlated(finding: Finding) -> Explanation:
    partner, r = show(finding.evidence["partner"]), finding.evidence["r"]
    moves = "rises and falls with" if r > 0 else "moves opposite to"
    strength, allowed = beside_limit(abs(r), finding.limit)
    return Explanation(
        f"It {moves} {partner} so closely that one of the two is enough (correlation "
        f"{'' if r > 0 else '-'}{strength}, limit {allowed}).",
        _gauge("Strength of correlation, 0 to 1", partner, abs(r), finding.limit, rounded),
    )


def _duplicate(finding: Finding) -> Explanation:
    partner = show(finding.evidence["partner"])
    picture = bars("Share of rows that are equal", [(partner, 1, "100%", True)])
    return Explanation(f"It equals {partner} in every row, so it adds nothing.", picture)


def _combination(finding: Finding) -> Explanation:
    partners = finding.evidence["partners"]
    if not partners:
        return Explanation("It is zero in every row that has no gaps, so it adds nothing.")
    line = (counted(len(partners), "column"), 1, "100%", True)
    return Explanation(
        f"In the rows with no gaps, it can be worked out exactly from {show_some(partners)}.",
        bars("Share of it that others account for", [line]),
    )


def _leak(finding: Finding) -> Explanation:
    score, limit, target = finding.observed, finding.limit, show(finding.source.target)
    how = "Its gaps alone predict" if "its gaps mark" in wording(finding) else "Alone, it predicts"
    if (marked := finding.evidence.get("marked_class")) is not None:
        how += f" whether “{marked}” is the value of"
    return Explanation(
        f"{how} {target} almost perfectly. It may have been recorded after {target} was known, "
        "and then it will not be there when a prediction is needed.",
        _gauge(f"How well it predicts {target}", "Score", score, limit, percent),
    )


def _drift(finding: Finding) -> Explanation:
    share, usual = finding.observed, finding.evidence["expected"]
    what = {
        "batch_missing": "of its cells are missing",
        "batch_range": "of its values lie outside its usual range",
        "batch_commonest": "of its values are one and the same",
    }[finding.rule]
    lines = [("Training", usual, percent(usual), False), ("Batch", share, percent(share), True)]
    return Explanation(
        f"In this batch {percent(share)} {what}, against {percent(usual)} in training. "
        "Chance does not explain such a rise.",
        bars("Share in training and in this batch", lines, top=1),
    )


def _forbidden(finding: Finding) -> Explanation:
    return Explanation("Its name is on the schema's list of columns that must not be there.")


EXPLAINERS: dict[str, Callable[[Finding], Explanation]] = {
    "not_constant": _constant,
    "near_zero_variance": _dominated,
    "max_correlation": _correlated,
    "no_duplicate_columns": _duplicate,
    "no_linear_combinations": _combination,
    "no_target_leakage": _leak,
    "forbidden_columns": _forbidden,
    "batch_missing": _drift,
    "batch_range": _drift,
    "batch_commonest": _drift,
}
