"""A finding as a sentence and a picture, for a reader who does not know the rules."""

from prepchecks.labels import counted, show
from prepchecks.report.privacy import wording
from prepchecks.report.report import Report
from prepchecks.report.sentences import EXPLAINERS, outliers
from prepchecks.rules.bounds.fixed import BoundsRule
from prepchecks.rules.findings import Explanation, Finding
from prepchecks.rules.pictures import bars, is_number
from prepchecks.wording import beside_limit, percent, rounded

_RANKING_RULES = ("top_features", "min_relevance")
_COUNTING_RULES = (
    "no_placeholders",
    "labelled_rows",
    "max_row_nan_share",
    "no_multivariate_outliers",
)
_METHODS = {
    "mutual_info": "mutual information",
    "anova": "ANOVA",
    "chi2": "chi-square",
    "extra_trees": "extra trees",
}


class Explainer:
    """Explains a report's failures and warnings. Some take the rest of the report for scale."""

    def __init__(self, report: Report) -> None:
        self._n_rows = report.shape[0]
        self._rankings: dict[int, list[Finding]] = {}
        ranked = [f for f in report.findings if f.rule in _RANKING_RULES and "rank" in f.evidence]
        for finding in sorted(ranked, key=lambda finding: finding.evidence["rank"]):
            if finding.status == "passed":
                self._rankings.setdefault(id(finding.source), []).append(finding)

    def explain(self, finding: Finding) -> Explanation:
        """Explain one finding. A user's own rule, or one of Pandera's, speaks by its message."""
        if finding.source is None:
            return _any_rule(finding)
        if isinstance(finding.source, BoundsRule) and "n_outliers" in finding.evidence:
            return outliers(finding)
        if finding.rule in _RANKING_RULES:
            return self._ranked(finding)
        if finding.rule in _COUNTING_RULES:
            return self._counted(finding)
        return EXPLAINERS.get(finding.rule, _any_rule)(finding)

    def _ranked(self, finding: Finding) -> Explanation:
        rule, evidence = finding.source, finding.evidence
        about = f"by what it says about {show(rule.target)}"
        limit = None
        if finding.rule == "top_features":
            sentence = (
                f"It ranks number {evidence['rank']:,} {about}, and the best {rule.k:,} stay."
            )
        elif rule.limit is None:
            limit = None if "binned" in evidence else finding.limit
            sentence = f"It says no more about {show(rule.target)} than a shuffled column would."
        else:
            limit = finding.limit
            measured, needed = beside_limit(evidence["score"], limit, rounded)
            sentence = f"It scores {measured} {about}, and at least {needed} is needed."
        kept = self._rankings.get(id(rule), [])
        shown = {f.evidence["rank"]: f for f in (*kept[:1], *kept[-1:], finding)}
        lines = [
            (f"{rank:,}. {show(f.column)}", score, rounded(score), f is finding)
            for rank, f in sorted(shown.items())
            if is_number(score := f.evidence["score"])
        ]
        caption = f"Score by {_METHODS.get(evidence['method'], evidence['method'])}"
        caption += ", with the best and last kept" if len(lines) > 2 else ""
        if not is_number(limit):
            return Explanation(sentence, bars(caption, lines))
        return Explanation(sentence, bars(f"{caption}; the line is the limit", lines, limit=limit))

    def _counted(self, finding: Finding) -> Explanation:
        rule, n = finding.source, finding.evidence.get("n_rows", finding.observed)
        rows, one = counted(n, "row"), n == 1
        if finding.rule == "no_placeholders":
            sentence = f"In {rows} it holds a text that stands for a missing value."
        elif finding.rule == "labelled_rows":
            label = "label" if rule.target is None else show(rule.target)
            sentence = f"{rows} {'has' if one else 'have'} no {label} to learn from."
        elif finding.rule == "max_row_nan_share":
            sentence = f"In {rows}, over {percent(rule.limit)} of the cells are missing."
        else:
            sentence = (
                f"{rows} {'lies' if one else 'lie'} far from the others when the numeric columns "
                "are taken together."
            )
        share = n / self._n_rows
        caption = f"Share of the {counted(self._n_rows, 'row')} that came in"
        return Explanation(sentence, bars(caption, [(rows, share, percent(share), True)], top=1))


def _as_sentence(finding: Finding) -> str:
    text = wording(finding)
    if finding.action and finding.repair:  # the card names the action by itself
        text = text.removesuffix(f"; fix {finding.repair.remedy}")
    elif "; " in text:  # the rule's advice, or that a warning changes nothing
        text = text.removesuffix("; left as it is").removesuffix("; check the batch's source")
    first = text.partition(" ")[0]
    # The first word may be a name from the user's code, which has to keep its spelling.
    return f"{text[:1].upper() if first.isalpha() else text[:1]}{text[1:].rstrip('.')}."


def _any_rule(finding: Finding) -> Explanation:
    if finding.rule != "batch_column":
        return finding.evidence.explain(finding)
    observed, limit = finding.observed, finding.limit
    if not (is_number(observed) and is_number(limit)):
        return Explanation(_as_sentence(finding))
    measured, allowed = beside_limit(observed, limit, rounded)
    lines = [("Measured", observed, measured, True), ("Limit", limit, allowed, False)]
    return Explanation(_as_sentence(finding), bars("Measured against the limit", lines))
