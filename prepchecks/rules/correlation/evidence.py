"""The evidence and the wording of the rule on correlated columns."""

from dataclasses import dataclass

from prepchecks.labels import Label, show
from prepchecks.rules.findings import Evidence, Explanation, Finding
from prepchecks.rules.pictures import gauge
from prepchecks.wording import beside_limit, on_a_sample, rounded

_EXACT = 1 - 1e-9


def _method(finding: Finding) -> str:
    """The word that goes before "r". Pearson's needs none."""
    method = finding.source.method
    return "" if method == "pearson" else f"{method.title()} "


def _short_of_one(strength: float, extra: int) -> str:
    """A strength that is not exact is never rounded up to 1, which would make a copy of it."""
    return rounded(strength if strength > _EXACT else min(strength, 1 - 1e-4 / 10**extra), extra)


@dataclass(frozen=True, kw_only=True)
class Correlated(Evidence):
    """A column correlates with its `partner`, which is kept.

    Attributes:
        pairs_left_out: How many other columns share too few rows with it to be compared.
    """

    partner: Label
    r: float
    sampled_rows: int | None = None
    pairs_left_out: int

    def _beside_limit(self, finding: Finding) -> tuple[str, str]:
        strength, allowed = beside_limit(abs(self.r), finding.limit)
        return f"-{strength}" if self.r < 0 else strength, allowed

    def statement(self, finding: Finding) -> str:
        r, allowed = self._beside_limit(finding)
        return (
            f"{_method(finding)}r = {r} with {show(self.partner)}{on_a_sample(self.sampled_rows)}, "
            f"limit {allowed}"
        )

    def explain(self, finding: Finding) -> Explanation:
        partner = show(self.partner)
        strength, allowed = beside_limit(abs(self.r), finding.limit, _short_of_one)
        moves = "moves opposite to" if self.r < 0 else "rises and falls with"
        return Explanation(
            f"It {moves} {partner} so closely that one of the two is enough "
            f"(correlation {'-' * (self.r < 0)}{strength}, limit {allowed}).",
            gauge(
                "Strength of correlation, 0 to 1",
                partner,
                abs(self.r),
                finding.limit,
                _short_of_one,
            ),
        )


@dataclass(frozen=True, kw_only=True)
class Uncorrelated(Evidence):
    """A column's correlation with every kept column is within the limit."""

    sampled_rows: int | None = None
    pairs_left_out: int

    def statement(self, finding: Finding) -> str:
        return (
            f"no {_method(finding)}|r| above {finding.limit:g} with a kept column"
            f"{on_a_sample(self.sampled_rows)}"
        )
